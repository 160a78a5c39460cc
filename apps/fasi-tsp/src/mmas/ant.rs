//! A focused ant, which rebuilds only a small part of the colony's tour (after Skinderowicz, arXiv 2203.02228).

use super::array_tour::{ArrayTour, Exchange};
use super::graph::{Graph, Node};
use super::local_search::{LocalSearch, Move, MoveKind, REACH};
use super::trails::Trails;
use crate::costs::Cost;
use fasi_core::Rng;

/// How often it leaves the tour.
const DETOURS: u32 = 2;
/// After each, it follows the tour for up to this many steps.
const STRETCH: u32 = 60;
/// Most ants that gain nothing have come back to the same tour, so only one in this many is heard.
const TIES: u32 = 8;

/// What an ant would change.
pub struct Proposal {
    pub exchanges: Vec<Exchange>,
    pub gain: Cost,
}

/// One thread's copy of the tour, which its ants change and put back.
pub struct Workspace {
    pub tour: ArrayTour,
    pub search: LocalSearch,
}

impl Workspace {
    /// It proposes nothing that loses more than `allowance`.
    pub fn send_ant(&mut self, graph: &Graph, trails: &Trails, allowance: Cost, rng: &mut Rng) -> Option<Proposal> {
        let mut here = rng.below(graph.nodes as u32);
        let mut gain = 0;
        for _ in 0..DETOURS {
            let Some(detour @ Move { t, .. }) = self.detour(graph, trails, here, rng) else { continue };
            gain += (0..3)
                .map(|edge| {
                    graph.cost(t[2 * edge], t[2 * edge + 1]) - graph.cost(t[2 * edge + 1], t[(2 * edge + 2) % 6])
                })
                .sum::<Cost>();
            detour.apply(&mut self.tour);
            self.search.wake(t);
            here = t[2];
        }
        while let Some(more) = self.search.step(graph, &mut self.tour) {
            gain += more;
        }
        let is_heard = (gain != 0 || rng.below(TIES) == 0) && gain >= -allowance;
        let proposal = is_heard.then(|| Proposal { exchanges: self.tour.changes_since(0).collect(), gain });
        self.tour.undo_to(0);
        proposal
    }

    /// Goes to a node that the trails suggest, and brings along the stretch that follows it. Nothing is reversed.
    fn detour(&self, graph: &Graph, trails: &Trails, here: Node, rng: &mut Rng) -> Option<Move> {
        let tour = &self.tour;
        let side = rng.below(2) == 0;
        let forwards = [side, !side].into_iter().find(|forwards| !graph.is_fixed(here, tour.after(here, *forwards)))?;
        let is_open = |node| {
            (2..=REACH).contains(&tour.separation(here, node)) && !graph.is_fixed(node, tour.after(node, !forwards))
        };
        let first = trails.choose(graph, here, is_open, rng)?;
        let room = tour.steps(first, here, forwards) - 1;
        let stretch = std::iter::successors(Some(first), |node| Some(tour.after(*node, forwards)));
        let ends = stretch.take(room.min(2 + rng.below(STRETCH)) as usize);
        let last = ends.filter(|node| !graph.is_fixed(*node, tour.after(*node, forwards))).last()?;
        let t =
            [here, tour.after(here, forwards), last, tour.after(last, forwards), tour.after(first, !forwards), first];
        Some(Move { t, shape: MoveKind::Swap })
    }
}
