//! Whether a path exists at all. A network would only fail to settle, and take long about it.

use crate::Network;
use petgraph::algo::{has_path_connecting, kosaraju_scc};
use petgraph::graph::{DiGraph, NodeIndex};

pub struct Reachability {
    /// Each node's strongly connected component.
    components: Vec<NodeIndex>,
    between_components: DiGraph<(), ()>,
}

impl Reachability {
    pub fn of(network: &Network) -> Reachability {
        let graph_of = |nodes: usize, arcs: &mut dyn Iterator<Item = [NodeIndex; 2]>| {
            let mut graph = DiGraph::new();
            (0..nodes).for_each(|_| _ = graph.add_node(()));
            arcs.filter(|[tail, head]| tail != head).for_each(|[tail, head]| _ = graph.add_edge(tail, head, ()));
            graph
        };
        let arcs = || network.links.iter().filter(|link| !link.has_failed).flat_map(|link| link.ways());
        let groups = kosaraju_scc(&graph_of(network.nodes.len(), &mut arcs().map(|ends| ends.map(NodeIndex::new))));
        let mut components = vec![NodeIndex::end(); network.nodes.len()];
        for (component, members) in groups.iter().enumerate() {
            members.iter().for_each(|node| components[node.index()] = NodeIndex::new(component));
        }
        let between_components = graph_of(groups.len(), &mut arcs().map(|ends| ends.map(|node| components[node])));
        Reachability { components, between_components }
    }

    pub fn connects(&self, ends: [usize; 2]) -> bool {
        let [from, to] = ends.map(|node| self.components[node]);
        from == to || has_path_connecting(&self.between_components, from, to, None)
    }
}
