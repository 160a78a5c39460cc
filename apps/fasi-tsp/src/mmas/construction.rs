//! Builds a whole tour.

use super::graph::{Graph, Node};

struct TourBuilder<'a> {
    graph: &'a Graph,
    order: Vec<Node>,
    is_visited: Vec<bool>,
    /// For each node, the step at which a search for an open one last came to it.
    seen_at: Vec<usize>,
}

/// `choose` picks one of a node's candidates that are open. Fixed edges are followed.
pub fn whole_tour(graph: &Graph, mut choose: impl FnMut(Node, &dyn Fn(Node) -> bool) -> Option<Node>) -> Vec<Node> {
    let mut walk =
        TourBuilder { graph, order: Vec::new(), is_visited: vec![false; graph.nodes], seen_at: vec![0; graph.nodes] };
    let all = graph.nodes as Node;
    let mut first_unvisited = 0;
    let mut next = (0..all).find(|node| graph.partners(*node).count() < 2).or(Some(0));
    while let Some(here) = next {
        walk.order.push(here);
        walk.is_visited[here as usize] = true;
        while first_unvisited < all && walk.is_visited[first_unvisited as usize] {
            first_unvisited += 1;
        }
        next = graph.partners(here).find(|partner| !walk.is_visited[*partner as usize]);
        next = next.or_else(|| choose(here, &|node| walk.is_open(here, node))).or_else(|| walk.nearby(here));
        next = next.or_else(|| (first_unvisited..all).find(|node| walk.is_open(here, *node)));
    }
    walk.order
}

impl TourBuilder<'_> {
    /// A path of fixed edges can be entered only at an end.
    fn is_open(&self, from: Node, node: Node) -> bool {
        !self.is_visited[node as usize] && self.graph.may_join(from, node) && self.graph.partners(node).count() < 2
    }

    /// The nearest of the open nodes that are fewest candidates away.
    fn nearby(&mut self, here: Node) -> Option<Node> {
        let graph = self.graph;
        let step = self.order.len();
        let mut frontier = vec![here];
        while !frontier.is_empty() {
            let reached = frontier.iter().flat_map(|node| graph.candidates(*node)).map(|(node, _)| *node);
            frontier =
                reached.filter(|node| std::mem::replace(&mut self.seen_at[*node as usize], step) != step).collect();
            let open = frontier.iter().copied().filter(|node| self.is_open(here, *node));
            if let Some(nearest) = open.min_by_key(|node| graph.cost(here, *node)) {
                return Some(nearest);
            }
        }
        None
    }
}
