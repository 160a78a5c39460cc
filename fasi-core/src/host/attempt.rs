//! One run of CMA-ES, with the rules that end it.

use super::chart::{Chart, Space};
use super::cma::Cma;
use super::dice::Dice;
use super::progress::{Ending, Progress};
use crate::score::Score;
use serde::{Deserialize, Serialize};

/// A run whose values vary by less than this share of its lead has chosen its basin, and needs fewer points.
const SETTLED: f64 = 0.005;

#[derive(Clone, Serialize, Deserialize)]
pub struct Attempt {
    chart: Chart,
    cma: Cma,
    progress: Progress,
    /// The best score when it began, or when its population last shrank.
    to_beat: Score,
    least_lambda: usize,
}

/// A run is given up after this many.
pub fn most_generations(dims: usize, lambda: usize) -> f64 {
    300.0 + 150.0 * (dims as f64 + 3.0).powi(2) / (lambda as f64).sqrt()
}

impl Attempt {
    pub fn new(chart: Chart, cma: Cma, to_beat: Score, least_lambda: usize) -> Attempt {
        Attempt { chart, cma, progress: Progress::default(), to_beat, least_lambda }
    }

    pub fn batch(&self) -> usize {
        self.cma.lambda
    }

    pub fn centre(&self, space: &Space) -> Vec<f64> {
        self.cma.centre(&space.rulers(self.chart))
    }

    pub fn ask(&mut self, space: &Space, dice: &mut Dice) -> Vec<f64> {
        self.cma.ask(&space.rulers(self.chart), dice)
    }

    /// `order` lists the batch's points, best first, and `rival` is the best score of any run.
    pub fn tell(&mut self, space: &Space, scores: &[Score], order: &[usize], rival: Score) -> Option<Ending> {
        let Attempt { chart, cma, progress, to_beat, least_lambda } = self;
        let (rulers, n) = (space.rulers(*chart), space.dims());
        let (best, median) = (scores[order[0]], scores[order[order.len() / 2]]);
        cma.tell(&rulers, order);
        progress.add(best, median);
        if best < *to_beat
            && best.distance(median) < SETTLED * best.distance(*to_beat)
            && cma.lambda > 2 * *least_lambda
        {
            cma.set_lambda((cma.lambda / 4).max(*least_lambda));
            *to_beat = best;
        }
        let is_overdue = cma.generation as f64 > most_generations(n, cma.lambda);
        let ending = cma.has_converged(&rulers, space.epsilon).then_some(Ending::Converged);
        let ending = ending.or((cma.is_degenerate() || is_overdue).then_some(Ending::Unfinished));
        ending.or_else(|| progress.ending((30 * n).div_ceil(cma.lambda), rival, space.epsilon))
    }
}
