//! Takes the better parts of two tours, as partition crossover does (Whitley, Hains and Howe, 2009).

use super::graph::{Graph, Node};
use crate::costs::Cost;

/// The two neighbours of each node.
type Links = Vec<[Node; 2]>;

fn links_of(order: &[Node]) -> Links {
    let mut links = vec![[0; 2]; order.len()];
    for (node, next) in order.iter().zip(order.iter().cycle().skip(1)) {
        links[*node as usize][1] = *next;
        links[*next as usize][0] = *node;
    }
    links
}

/// The loop through node 0.
fn follow(links: &Links) -> impl Iterator<Item = Node> {
    let step = |&(from, here): &(Node, Node)| {
        Some((here, links[here as usize][usize::from(links[here as usize][0] == from)])).filter(|(_, next)| *next != 0)
    };
    std::iter::successors(Some((links[0][0], 0)), step).map(|(_, here)| here)
}

/// The sets of nodes that are joined by edges which only one of the tours has.
fn differences(a: &Links, b: &Links) -> Vec<Vec<Node>> {
    let unshared = |node: usize| {
        [(a, b), (b, a)]
            .into_iter()
            .flat_map(move |(one, other)| one[node].into_iter().filter(move |next| !other[node].contains(next)))
    };
    let mut is_taken = vec![false; a.len()];
    let mut parts = Vec::new();
    for first in 0..a.len() {
        let mut part = Vec::new();
        let mut stack = Vec::from_iter(unshared(first));
        while let Some(node) = stack.pop() {
            if !std::mem::replace(&mut is_taken[node as usize], true) {
                part.push(node);
                stack.extend(unshared(node as usize));
            }
        }
        parts.extend((!part.is_empty()).then_some(part));
    }
    parts
}

/// A tour that is no longer than either.
pub fn merge(graph: &Graph, tours: [&[Node]; 2]) -> Vec<Node> {
    let links = tours.map(links_of);
    let parts = differences(&links[0], &links[1]);
    let cost = |links: &Links, part: &[Node]| -> Cost {
        part.iter().flat_map(|node| links[*node as usize].map(|next| graph.cost(*node, next))).sum()
    };
    let improved = |(base, donor): (&Links, &Links)| {
        let mut child = base.clone();
        for part in parts.iter().filter(|part| cost(donor, part) < cost(base, part)) {
            part.iter().for_each(|node| child[*node as usize] = donor[*node as usize]);
            if follow(&child).count() < child.len() {
                part.iter().for_each(|node| child[*node as usize] = base[*node as usize]);
            }
        }
        follow(&child).collect::<Vec<_>>()
    };
    [(&links[0], &links[1]), (&links[1], &links[0])]
        .map(improved)
        .into_iter()
        .min_by_key(|order| graph.length(order))
        .expect("there are two")
}
