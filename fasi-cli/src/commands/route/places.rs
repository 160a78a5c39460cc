//! Where to draw a network's nodes.

use crate::output::plot::embed;
use fasi_routing::Network;
use std::collections::VecDeque;

/// Gives each node a position. A node without coordinates goes among the nearest nodes that have them. If most nodes
/// have none, all are placed by the number of hops between them.
pub fn places(network: &Network) -> Vec<[f64; 2]> {
    let nodes = network.nodes();
    let mut neighbours = vec![Vec::new(); network.nodes().len()];
    for link in network.links() {
        neighbours[link.from].push(link.to);
        neighbours[link.to].push(link.from);
    }
    let hops_from = |start: usize| {
        let mut hops = vec![f64::INFINITY; nodes.len()];
        let mut queue = VecDeque::from([(start, 0.0)]);
        while let Some((node, count)) = queue.pop_front() {
            if count < hops[node] {
                hops[node] = count;
                queue.extend(neighbours[node].iter().map(|next| (*next, count + 1.0)));
            }
        }
        hops
    };
    if nodes.iter().filter(|node| node.layout.is_none()).count() > (nodes.len() / 2).min(1000) {
        return embed(nodes.len(), hops_from);
    }
    let easts = || nodes.iter().filter_map(|node| Some(node.layout?[0]));
    let spread = (easts().fold(f64::MIN, f64::max) - easts().fold(f64::MAX, f64::min)) / 30.0;
    let among_others = |node: usize| {
        let weighted =
            nodes.iter().zip(hops_from(node)).filter_map(|(other, hops)| Some((other.layout?, hops.min(1e3).powi(-4))));
        let [x, y, total] = weighted
            .fold([0.0; 3], |sums, ([x, y], weight)| [sums[0] + weight * x, sums[1] + weight * y, sums[2] + weight]);
        // Nodes with the same neighbours must not hide each other.
        let (up, across) = (2.4 * node as f64).sin_cos();
        [x / total + spread * across, y / total + spread * up]
    };
    (0..nodes.len()).map(|node| nodes[node].layout.unwrap_or_else(|| among_others(node))).collect()
}
