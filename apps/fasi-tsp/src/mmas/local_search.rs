//! Lin-Kernighan, with a sequential 3-opt move as each step. Those moves include 2-opt, Or-opt and Or-3opt.

use super::array_tour::ArrayTour;
use super::graph::{Graph, Node};
use crate::costs::Cost;
use std::collections::VecDeque;

/// The steps in a chain.
const DEPTH: usize = 5;
/// A move that may well be undone reverses no more nodes than this.
pub const REACH: u32 = 1500;

/// The nodes that are worth another look.
pub struct LocalSearch {
    queue: VecDeque<Node>,
    is_queued: Vec<bool>,
}

/// It removes `t[0] t[1]`, `t[2] t[3]` and `t[4] t[5]`, and adds `t[1] t[2]`, `t[3] t[4]` and `t[5] t[0]`.
#[derive(Clone, Copy)]
pub struct Move {
    pub t: [Node; 6],
    pub shape: MoveKind,
}

#[derive(Clone, Copy)]
pub enum MoveKind {
    /// It ends at `t[3]`.
    TwoOpt,
    /// One 2-opt move after another.
    Chained,
    /// Two stretches change places.
    Swap,
    /// Two stretches are each reversed where they lie.
    Turn,
}

impl Move {
    pub fn apply(self, tour: &mut ArrayTour) {
        let [t1, t2, t3, t4, t5, t6] = self.t;
        let exchanges: &[_] = match self.shape {
            MoveKind::TwoOpt => &[[t1, t2, t4, t3]],
            MoveKind::Chained => &[[t1, t2, t4, t3], [t1, t4, t6, t5]],
            MoveKind::Swap => &[[t1, t2, t3, t4], [t1, t3, t6, t5], [t3, t5, t2, t4]],
            MoveKind::Turn => &[[t1, t2, t6, t5], [t2, t5, t3, t4]],
        };
        exchanges.iter().for_each(|exchange| tour.exchange(*exchange));
    }
}

enum Step {
    /// With the gain of the whole chain.
    Improves(Move, Cost),
    /// With the gain before the tour is closed.
    Promises(Move, Cost),
    Ends,
}

impl LocalSearch {
    pub fn new(nodes: usize) -> LocalSearch {
        LocalSearch { queue: VecDeque::new(), is_queued: vec![false; nodes] }
    }

    pub fn wake(&mut self, nodes: impl IntoIterator<Item = Node>) {
        self.queue
            .extend(nodes.into_iter().filter(|node| !std::mem::replace(&mut self.is_queued[*node as usize], true)));
    }

    /// Looks at one node, and gives the gain. `None` once the tour is a local optimum.
    pub fn step(&mut self, graph: &Graph, tour: &mut ArrayTour) -> Option<Cost> {
        let t1 = self.queue.pop_front()?;
        let mark = tour.mark();
        self.is_queued[t1 as usize] = false;
        for forwards in [true, false] {
            let t2 = tour.after(t1, forwards);
            if let Some(gain) = (!graph.is_fixed(t1, t2)).then(|| chain(graph, tour, t1, t2)).flatten() {
                self.wake(tour.changes_since(mark).flatten());
                return Some(gain);
            }
            tour.undo_to(mark);
        }
        Some(0)
    }
}

fn chain(graph: &Graph, tour: &mut ArrayTour, t1: Node, mut t2: Node) -> Option<Cost> {
    let mut gain = graph.cost(t1, t2);
    let mut added = [[t1; 2]; 2 * DEPTH];
    for depth in 0..DEPTH {
        match best_step(graph, tour, [t1, t2], gain, &added[..2 * depth]) {
            Step::Improves(step, gain) => {
                step.apply(tour);
                return Some(gain);
            }
            Step::Promises(step @ Move { t, .. }, open) if depth + 1 < DEPTH => {
                step.apply(tour);
                added[2 * depth] = [t[1], t[2]];
                added[2 * depth + 1] = [t[3], t[4]];
                t2 = t[5];
                gain = open;
            }
            _ => break,
        }
    }
    None
}

/// The first move from this edge that shortens the tour, or else the one that leaves most to spend.
fn best_step(graph: &Graph, tour: &ArrayTour, [t1, t2]: [Node; 2], gain: Cost, added: &[[Node; 2]]) -> Step {
    let forwards = tour.after(t1, true) == t2;
    let next = |node| tour.after(node, forwards);
    let previous = |node| tour.after(node, !forwards);
    let is_new = |a, b| added.iter().any(|edge| *edge == [a, b] || *edge == [b, a]);
    let mut best = Step::Ends;
    let mut most = 0;
    for &(t3, cost) in graph.candidates(t2).iter().take_while(|(_, cost)| Cost::from(*cost) < gain) {
        if t3 == t1 || t3 == next(t2) {
            continue;
        }
        let g1 = gain - Cost::from(cost);
        let to_t3 = tour.steps(t2, t3, forwards);
        for (t4, closes) in [(previous(t3), true), (next(t3), false)] {
            if t4 == t1 || graph.is_fixed(t3, t4) {
                continue;
            }
            let g2 = g1 + graph.cost(t3, t4);
            if closes && g2 > graph.cost(t4, t1) {
                return Step::Improves(
                    Move { t: [t1, t2, t3, t4, t3, t4], shape: MoveKind::TwoOpt },
                    g2 - graph.cost(t4, t1),
                );
            }
            for &(t5, cost) in graph.candidates(t4).iter().take_while(|(_, cost)| Cost::from(*cost) < g2) {
                let is_between = tour.steps(t2, t5, forwards) < to_t3;
                if t5 == t1 || t5 == next(t4) || t5 == previous(t4) {
                    continue;
                }
                let endings: &[_] = match (closes, is_between) {
                    (true, true) => &[(next(t5), MoveKind::Chained)],
                    (true, false) => &[(previous(t5), MoveKind::Chained)],
                    (false, true) if t5 == t2 => &[(next(t5), MoveKind::Swap)],
                    (false, true) => &[(next(t5), MoveKind::Swap), (previous(t5), MoveKind::Turn)],
                    (false, false) => &[],
                };
                for &(t6, shape) in endings.iter().filter(|(t6, _)| !graph.is_fixed(t5, *t6)) {
                    let g4 = g2 - Cost::from(cost) + graph.cost(t5, t6);
                    let step = Move { t: [t1, t2, t3, t4, t5, t6], shape };
                    let nearest = Cost::from(graph.candidates(t6)[0].1);
                    if g4 >= nearest && g4 > graph.cost(t6, t1) {
                        return Step::Improves(step, g4 - graph.cost(t6, t1));
                    }
                    let is_within_reach = || tour.separation(t2, t3).max(tour.separation(t2, t5)) <= REACH;
                    if g4 > most.max(nearest) && !is_new(t3, t4) && !is_new(t5, t6) && is_within_reach() {
                        best = Step::Promises(step, g4);
                        most = g4;
                    }
                }
            }
        }
    }
    best
}
