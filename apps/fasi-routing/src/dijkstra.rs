//! Dijkstra's algorithm. `petgraph`'s gives costs but no paths, and cannot go on to a source's next destination.

use crate::{Method, Network, Route, Status};
use rayon::ThreadPool;
use rayon::prelude::*;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// With less work than so many sources times arcs, waking a thread costs more than it saves.
const LEAST_SHARE: usize = 20_000;

/// The ways out of each node. Costs and failures are read from the links, so a change to those rebuilds nothing.
struct Adjacency {
    /// Where each node's arcs begin, and where the last one's end.
    first: Vec<u32>,
    arcs: Vec<Step>,
    is_zone: Vec<bool>,
}

/// A link, and the node at its other end.
#[derive(Clone, Copy, Default)]
struct Step {
    node: u32,
    link: u32,
}

impl Adjacency {
    fn of(network: &Network) -> Adjacency {
        let mut first = vec![0; network.nodes.len() + 1];
        for [tail, _] in network.links.iter().flat_map(|link| link.ways()) {
            first[tail + 1] += 1;
        }
        for node in 0..network.nodes.len() {
            first[node + 1] += first[node];
        }
        let mut arcs = vec![Step::default(); first[network.nodes.len()] as usize];
        let mut next = first.clone();
        for (index, link) in network.links.iter().enumerate() {
            for [tail, head] in link.ways() {
                arcs[next[tail] as usize] = Step { node: head as u32, link: index as u32 };
                next[tail] += 1;
            }
        }
        Adjacency { first, arcs, is_zone: network.nodes.iter().map(|node| node.is_zone).collect() }
    }

    fn leaving(&self, node: usize) -> &[Step] {
        &self.arcs[self.first[node] as usize..self.first[node + 1] as usize]
    }
}

/// The shortest paths from one source, grown only as far as its queries need.
struct Tree {
    source: usize,
    costs: Vec<f64>,
    parents: Vec<Step>,
    /// The nodes whose costs are finite, so that a short search in a large network is quick to clear.
    reached: Vec<u32>,
    /// Costs are never negative, so their bits are in their order.
    frontier: BinaryHeap<Reverse<(u64, u32)>>,
    path: Vec<usize>,
}

impl Tree {
    fn new(nodes: usize) -> Tree {
        Tree {
            source: 0,
            costs: vec![f64::INFINITY; nodes],
            parents: vec![Step::default(); nodes],
            reached: Vec::new(),
            frontier: BinaryHeap::new(),
            path: Vec::new(),
        }
    }

    fn start_at(&mut self, source: usize) {
        self.reached.drain(..).for_each(|node| self.costs[node as usize] = f64::INFINITY);
        self.frontier.clear();
        self.source = source;
        self.reach(source, 0.0, Step::default());
    }

    fn reach(&mut self, node: usize, cost: f64, parent: Step) {
        if self.costs[node] == f64::INFINITY {
            self.reached.push(node as u32);
        }
        self.costs[node] = cost;
        self.parents[node] = parent;
        self.frontier.push(Reverse((cost.to_bits(), node as u32)));
    }

    /// Goes on until nothing on the frontier could make the target cheaper.
    fn grow_to(&mut self, target: usize, adjacency: &Adjacency, network: &Network) {
        while let Some(&Reverse((bits, node))) = self.frontier.peek()
            && f64::from_bits(bits) < self.costs[target]
        {
            self.frontier.pop();
            let cost = f64::from_bits(bits);
            let tail = node as usize;
            if cost > self.costs[tail] || adjacency.is_zone[tail] && tail != self.source {
                continue;
            }
            for step in adjacency.leaving(tail) {
                let link = &network.links[step.link as usize];
                if !link.has_failed && cost + link.cost < self.costs[step.node as usize] {
                    self.reach(step.node as usize, cost + link.cost, Step { node, link: step.link });
                }
            }
        }
    }

    fn route_to(&mut self, target: usize, adjacency: &Adjacency, network: &Network) -> Route {
        self.grow_to(target, adjacency, network);
        if self.costs[target] == f64::INFINITY {
            return Route::without_a_path(Status::Unreachable, 0).found_by(Method::Dijkstra);
        }
        self.path.clear();
        let mut node = target;
        while node != self.source {
            self.path.push(self.parents[node].link as usize);
            node = self.parents[node].node as usize;
        }
        let links = self.path.iter().rev().copied();
        Route::along(network, [self.source, target], links, Status::Shortest, 0).found_by(Method::Dijkstra)
    }
}

pub struct Dijkstra {
    adjacency: Adjacency,
    /// Kept between calls, since making one costs more than a short search.
    tree: Tree,
}

impl Dijkstra {
    pub fn new(network: &Network) -> Dijkstra {
        Dijkstra { adjacency: Adjacency::of(network), tree: Tree::new(network.nodes.len()) }
    }

    /// Queries with one source share one search.
    pub fn routes(&mut self, network: &Network, queries: &[[usize; 2]], threads: &ThreadPool) -> Vec<Route> {
        let mut order: Vec<usize> = (0..queries.len()).collect();
        order.sort_by_key(|query| queries[*query][0]);
        let groups: Vec<_> = order.chunk_by(|a, b| queries[*a][0] == queries[*b][0]).collect();
        let adjacency = &self.adjacency;
        let answer = |tree: &mut Tree, groups: &[&[usize]]| {
            let mut routes = Vec::with_capacity(groups.iter().map(|group| group.len()).sum());
            for group in groups {
                tree.start_at(queries[group[0]][0]);
                routes.extend(group.iter().map(|query| tree.route_to(queries[*query][1], adjacency, network)));
            }
            routes
        };
        let share = groups.len().div_ceil(4 * threads.current_num_threads());
        let share = share.max(LEAST_SHARE.div_ceil(adjacency.arcs.len().max(1)));
        let routes = if groups.len() <= share || threads.current_num_threads() == 1 {
            answer(&mut self.tree, &groups)
        } else {
            let answer_share = |groups: &[&[usize]]| answer(&mut Tree::new(network.nodes.len()), groups);
            threads.install(|| groups.par_chunks(share).flat_map_iter(answer_share).collect())
        };
        if order.is_sorted() {
            return routes;
        }
        let mut numbered: Vec<_> = order.into_iter().zip(routes).collect();
        numbered.sort_unstable_by_key(|(query, _)| *query);
        numbered.into_iter().map(|(_, route)| route).collect()
    }
}
