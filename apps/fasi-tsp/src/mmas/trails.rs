//! MAX-MIN pheromone, on candidate edges only.

use super::array_tour::ArrayTour;
use super::graph::{Graph, Node};
use fasi_core::Rng;

/// The share that evaporates in an iteration. The greatest level is 1.
const EVAPORATION: f32 = 0.02;
const LEAST: f32 = 0.1;

pub struct Trails {
    levels: Vec<f32>,
    /// About one over the cost, with the nearest candidate at 1.
    closeness: Vec<f32>,
}

impl Trails {
    pub fn new(graph: &Graph) -> Trails {
        let of_node = |node| {
            // Costs may be zero.
            let list = graph.candidates(node);
            let slack = graph.candidates(node)[graph.width / 2].1 as f32 / 8.0 + 0.1;
            list.iter().map(move |(_, cost)| (list[0].1 as f32 + slack) / (*cost as f32 + slack))
        };
        let closeness: Vec<f32> = (0..graph.nodes as Node).flat_map(of_node).collect();
        Trails { levels: vec![1.0; closeness.len()], closeness }
    }

    /// Evaporates, and deposits along a tour.
    pub fn reinforce(&mut self, graph: &Graph, tour: &ArrayTour) {
        for (node, levels) in (0..).zip(self.levels.chunks_exact_mut(graph.width)) {
            let next = tour.after(node, true);
            let previous = tour.after(node, false);
            for (level, (other, _)) in levels.iter_mut().zip(graph.candidates(node)) {
                *level =
                    (*level + EVAPORATION * (f32::from((*other == next) | (*other == previous)) - *level)).max(LEAST);
            }
        }
    }

    /// A roulette over the candidates that are open.
    pub fn choose(&self, graph: &Graph, node: Node, is_open: impl Fn(Node) -> bool, rng: &mut Rng) -> Option<Node> {
        let edges =
            (node as usize * graph.width..).zip(graph.candidates(node)).filter(|(_, (other, _))| is_open(*other));
        let weighted = edges.map(|(edge, (other, _))| (*other, self.levels[edge] * self.closeness[edge]));
        let mut left = rng.f32() * weighted.clone().map(|(_, weight)| weight).sum::<f32>();
        let is_reached = |(_, weight): &(Node, f32)| {
            let before = left;
            left -= weight;
            before >= 0.0
        };
        weighted.take_while(is_reached).last().map(|(other, _)| other)
    }
}
