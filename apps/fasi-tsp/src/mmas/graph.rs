//! The symmetric problem that the colony solves.
//!
//! An asymmetric one has two nodes for each city, its way in and its way out, with a fixed edge between them
//! (Jonker and Volgenant, 1983). The only moves that keep those edges are the ones that reverse nothing.

use super::Cities;
use crate::Instance;
use crate::candidates::{bring_forward, for_each_city, varied};
use crate::costs::{Cost, Costs, GREATEST};

pub type Node = u32;

const CANDIDATES: usize = 8;
const NONE: Node = Node::MAX;

pub struct Graph {
    cities: Cities,
    costs: Costs,
    is_doubled: bool,
    pub nodes: usize,
    /// How many candidates each node has.
    pub width: usize,
    /// Nearest first, each with its cost.
    candidates: Vec<(Node, u32)>,
    /// Empty if no edge is fixed.
    partners: Vec<[Node; 2]>,
}

impl Graph {
    pub fn new(instance: &Instance, cities: Cities) -> Graph {
        let costs = Costs::new(instance, &cities.distinct);
        let is_doubled = !instance.is_symmetric();
        let len = costs.len;
        let width = CANDIDATES.min(costs.len - 1);
        let lists = for_each_city(&costs, |city, mut others| {
            if !is_doubled {
                return varied(&costs, others, width);
            }
            let mut sources: Vec<_> =
                others.iter().map(|&(_, other)| (costs.between(other as usize, city), 2 * other + 1)).collect();
            others.iter_mut().for_each(|(_, other)| *other *= 2);
            [&mut sources, &mut others].into_iter().for_each(|list| _ = bring_forward(list, width));
            [&sources[..width], &others[..width]].concat()
        });
        let candidates = lists.into_iter().flatten().map(|(cost, node)| (node, cost as u32)).collect();
        let nodes = if is_doubled { 2 * len } else { len };
        let mut graph = Graph { cities, costs, is_doubled, nodes, width, candidates, partners: Vec::new() };
        if is_doubled {
            (0..len as Node).for_each(|city| graph.fix(2 * city, 2 * city + 1));
        }
        let node_of = graph.node_of(instance.cities());
        instance
            .fixed
            .edges
            .iter()
            .for_each(|&[from, to]| graph.fix(node_of[from] + Node::from(is_doubled), node_of[to]));
        graph
    }

    /// For each city, its node or its way in. A twin has none.
    fn node_of(&self, cities: usize) -> Vec<Node> {
        let mut nodes = vec![NONE; cities];
        self.cities
            .distinct
            .iter()
            .zip(0..)
            .for_each(|(city, node)| nodes[*city] = node << Node::from(self.is_doubled));
        nodes
    }

    fn fix(&mut self, a: Node, b: Node) {
        self.partners.resize(self.nodes, [NONE; 2]);
        for (node, partner) in [(a, b), (b, a)] {
            self.partners[node as usize] = [partner, self.partners[node as usize][0]];
        }
    }

    #[inline]
    pub fn is_fixed(&self, a: Node, b: Node) -> bool {
        self.partners.get(a as usize).is_some_and(|partners| partners.contains(&b))
    }

    pub fn partners(&self, node: Node) -> impl Iterator<Item = Node> {
        self.partners.get(node as usize).into_iter().flatten().copied().filter(|partner| *partner != NONE)
    }

    /// Whether a tour may have an edge between them.
    #[inline]
    pub fn may_join(&self, a: Node, b: Node) -> bool {
        !self.is_doubled || (a ^ b) & 1 == 1
    }

    #[inline]
    pub fn cost(&self, a: Node, b: Node) -> Cost {
        match (a as usize, b as usize) {
            (a, b) if !self.is_doubled => self.costs.between(a, b),
            (a, b) if a ^ b == 1 => 0,
            (a, b) if (a ^ b) & 1 == 0 => GREATEST << 16,
            (out, into) | (into, out) if out & 1 == 1 => self.costs.between(out / 2, into / 2),
            _ => unreachable!("one of them is odd"),
        }
    }

    #[inline]
    pub fn candidates(&self, node: Node) -> &[(Node, u32)] {
        &self.candidates[node as usize * self.width..][..self.width]
    }

    pub fn length(&self, order: &[Node]) -> Cost {
        order.iter().zip(order.iter().cycle().skip(1)).map(|(a, b)| self.cost(*a, *b)).sum()
    }

    /// No tour is shorter: every node has two edges, and none is shorter than the one to its first candidate.
    pub fn lower_bound(&self) -> Cost {
        let nearest: Cost = (0..self.nodes as Node).map(|node| Cost::from(self.candidates(node)[0].1)).sum();
        if self.is_doubled { nearest / 2 } else { nearest }
    }

    pub fn nodes_along(&self, order: &[usize]) -> Vec<Node> {
        let node_of = self.node_of(order.len());
        let ways_in = order.iter().map(|city| node_of[*city]).filter(|node| *node != NONE);
        ways_in.flat_map(|node| node..=node + Node::from(self.is_doubled)).collect()
    }

    pub fn cities_along(&self, order: &[Node]) -> Vec<usize> {
        let ways_in = order.iter().filter(|node| !self.is_doubled || *node & 1 == 0);
        let mut cities: Vec<usize> =
            ways_in.map(|node| self.cities.distinct[(node >> Node::from(self.is_doubled)) as usize]).collect();
        let first_in = (order[0] & 1) as usize;
        if self.is_doubled && order[first_in + 1] != order[first_in] + 1 {
            cities.reverse();
        }
        self.cities.with_their_twins(cities)
    }
}
