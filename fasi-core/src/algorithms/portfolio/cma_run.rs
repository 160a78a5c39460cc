//! One run of CMA-ES, with the rules that end it.

use super::cma::Cma;
use super::stagnation::{Ending, ScoreHistory};
use crate::algorithms::host::{BatchRng, Scaling, Space};
use crate::outcome::Score;
use crate::stored::{portfolio as stored, stored_as};

/// A run whose values vary by less than this share of its lead has chosen its basin, and needs fewer points.
const SETTLED: f64 = 0.005;

#[derive(Clone)]
pub struct CmaRun {
    scaling: Scaling,
    cma: Cma,
    history: ScoreHistory,
    /// The best score when it began, or when its population last shrank.
    to_beat: Score,
    least_lambda: usize,
}

stored_as!(struct CmaRun => stored::CmaRun { scaling, cma, history, to_beat, least_lambda });

/// A run is given up after this many generations.
pub fn most_generations(dims: usize, lambda: usize) -> f64 {
    300.0 + 150.0 * (dims as f64 + 3.0).powi(2) / (lambda as f64).sqrt()
}

impl CmaRun {
    pub fn new(scaling: Scaling, cma: Cma, to_beat: Score, least_lambda: usize) -> CmaRun {
        CmaRun { scaling, cma, history: ScoreHistory::default(), to_beat, least_lambda }
    }

    pub fn batch(&self) -> usize {
        self.cma.lambda
    }

    pub fn centre(&self, space: &Space) -> Vec<f64> {
        self.cma.centre(&space.axes(self.scaling))
    }

    pub fn ask(&mut self, space: &Space, rng: &mut BatchRng) -> Vec<f64> {
        self.cma.ask(&space.axes(self.scaling), rng)
    }

    /// `order` lists the batch's points, best first, and `rival` is the best score of any run.
    pub fn tell(&mut self, space: &Space, scores: &[Score], order: &[usize], rival: Score) -> Option<Ending> {
        let CmaRun { scaling, cma, history, to_beat, least_lambda } = self;
        let axes = space.axes(*scaling);
        let n = space.dims();
        let best = scores[order[0]];
        let median = scores[order[order.len() / 2]];
        cma.tell(&axes, order);
        history.add(best, median);
        if best < *to_beat
            && best.distance(median) < SETTLED * best.distance(*to_beat)
            && cma.lambda > 2 * *least_lambda
        {
            cma.set_lambda((cma.lambda / 4).max(*least_lambda));
            *to_beat = best;
        }
        let is_overdue = cma.generation as f64 > most_generations(n, cma.lambda);
        let ending = cma.has_converged(&axes, space.epsilon).then_some(Ending::Converged);
        let ending = ending.or((cma.is_degenerate() || is_overdue).then_some(Ending::Unfinished));
        ending.or_else(|| history.ending((30 * n).div_ceil(cma.lambda), rival, space.epsilon))
    }
}
