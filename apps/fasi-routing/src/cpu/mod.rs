//! The networks on CPU cores, with a query in each SIMD lane. A lane that is done takes the next query.

mod multipliers;
mod paper;

pub use fasi_core::simd::LANES;
pub use multipliers::Multipliers;
pub use paper::Paper;

use crate::Route;
use crate::arcs::{Arcs, NONE};
use crate::problem::Problem;
use fasi_core::Rng;
use fasi_core::simd::{F32, Isa, Simd, Tile, Vector, vectorised};

include!("../../kernels/rules.rs");

pub enum QueryState {
    Running,
    /// With the steps taken. The arcs are in the buffer that was given.
    Found(u32),
    Unsettled(u32),
}

pub trait Engine: Sized {
    fn new(arcs: &Arcs) -> Self;
    fn start(&mut self, problem: Problem<'_>, lane: usize, ends: [usize; 2]);
    /// Moves every lane on, to where each can be judged.
    fn advance<S: Simd>(&mut self, simd: S, isa: Isa, problem: Problem<'_>);
    fn judge(&mut self, problem: Problem<'_>, lane: usize, ends: [usize; 2], path: &mut Vec<u32>) -> QueryState;

    /// Fills in the routes that are missing.
    fn answer(problem: Problem<'_>, queries: &[[usize; 2]], routes: &mut [Option<Route>]) {
        let mut engine = Self::new(problem.arcs);
        let mut path = Vec::new();
        let isa = Isa::available().next().expect("there is always the portable one");
        let mut waiting = queries.iter().copied().zip(routes).filter(|(_, route)| route.is_none());
        let mut take = |engine: &mut Self, lane| waiting.next().inspect(|(ends, _)| engine.start(problem, lane, *ends));
        let mut lanes: [_; LANES] = std::array::from_fn(|lane| take(&mut engine, lane));
        while lanes.iter().any(Option::is_some) {
            vectorised!(isa, simd => engine.advance(simd, isa, problem));
            for (lane, query) in lanes.iter_mut().enumerate() {
                let Some((ends, route)) = query else { continue };
                **route = Some(match engine.judge(problem, lane, *ends, &mut path) {
                    QueryState::Running => continue,
                    QueryState::Found(steps) => problem.answer(*ends, Some(&path), steps),
                    QueryState::Unsettled(steps) => problem.answer(*ends, None, steps),
                });
                *query = take(&mut engine, lane);
            }
        }
    }
}

/// Follows each node's chosen arc, and says whether that arrives.
fn walk(arcs: &Arcs, [from, to]: [usize; 2], path: &mut Vec<u32>, choice_at: impl Fn(usize) -> u32) -> bool {
    path.clear();
    // Brent's method finds a cycle without marking nodes.
    let mut here = from;
    let mut marked = from;
    while here != to {
        let arc = choice_at(here);
        if arc == NONE || arcs.heads[arc as usize] as usize == marked {
            return false;
        }
        path.push(arc);
        here = arcs.heads[arc as usize] as usize;
        marked = if path.len().is_power_of_two() { here } else { marked };
    }
    true
}

/// The outputs that leave a node, less those that enter it, on top of `demand`.
#[inline(always)]
fn imbalance_at<S: Simd>(arcs: &Arcs, node: usize, outputs: &[Tile<f32>], demand: F32<S>) -> F32<S> {
    let simd = demand.simd();
    let mut imbalance = demand;
    for output in &outputs[arcs.leaving(node)] {
        imbalance = imbalance.add(F32::load(simd, output));
    }
    for arc in arcs.entering(node) {
        imbalance = imbalance.sub(F32::load(simd, &outputs[*arc as usize]));
    }
    imbalance
}

fn demand(node: usize, [from, to]: [usize; 2]) -> f32 {
    f32::from(node == to) - f32::from(node == from)
}
