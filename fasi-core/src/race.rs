//! The fresh draws that say what a noisy search has found.

use crate::sampler::Sampler;
use crate::score::{Score, Tried, narrowed, widened};
use crate::tally::Tally;
use crate::{Error, Real, Stop};

/// The most points that race at the end of a noisy search, and the rounds that halve them.
pub(crate) const FINALISTS: usize = 8;
const ROUNDS: usize = FINALISTS.ilog2() as usize;
/// A race draws so many times the samples: once for each round, and once for the winner's mean.
pub(crate) const RACE_LENGTH: usize = ROUNDS + 1;
/// A mean must be this many standard errors past a target, or else trying again and again would reach it by luck.
const MARGIN: f64 = 2.0;
/// Between two races for a target, the search spends at least this many times what one takes.
const LEAST_GAP: u64 = 4;
/// A long search races for its target about so many times as it doubles in length.
const RACES_IN_A_DOUBLING: u64 = 8;

/// A point with the means of fresh draws.
pub(crate) struct Mean {
    pub tried: Tried,
    /// That of the first objective, if there were two draws or more.
    pub standard_error: Option<f64>,
}

/// How a noisy search ends.
#[derive(Clone, Copy)]
pub(crate) struct Race {
    /// How many evaluations it takes.
    pub draws: u64,
    /// As if the search minimised.
    pub target: Option<f64>,
}

impl Race {
    /// Whether to see now if the target has been reached. It depends on nothing that a checkpoint lacks.
    pub fn is_due<T: Real>(&self, step: u64, tally: &Tally<'_, T>) -> bool {
        let solution = &*tally.solution;
        let is_affordable = tally.limits.evaluations.is_none_or(|budget| solution.evaluations + self.draws < budget);
        let by_cost = (LEAST_GAP * self.draws).saturating_mul(step).div_ceil(solution.evaluations.max(1));
        let gap = by_cost.max(step / RACES_IN_A_DOUBLING).next_power_of_two();
        is_affordable && step.is_multiple_of(gap) && self.is_within_target(solution.score(), 0.0)
    }

    fn is_within_target(&self, score: Score, margin: f64) -> bool {
        self.target.is_some_and(|target| score.violation == 0.0 && score.value + margin <= target)
    }

    pub fn is_won_by(&self, mean: &Mean) -> bool {
        mean.standard_error.is_some_and(|error| self.is_within_target(mean.tried.score, MARGIN * error))
    }

    /// Halves the finalists by their means until one is left, and gives a fresh mean of that one.
    pub fn run<T: Real>(
        &self,
        mut finalists: Vec<Vec<f64>>,
        sampler: &mut Sampler<'_, '_, T>,
        evaluations: &mut u64,
    ) -> Result<Mean, Error> {
        let end = *evaluations + self.draws;
        let samples = self.draws as usize / RACE_LENGTH;
        finalists.truncate(samples.clamp(1, FINALISTS));
        let mut field: Vec<(Vec<T>, Vec<f64>)> = finalists.iter().map(|point| (narrowed(point), Vec::new())).collect();
        let rounds = field.len().next_power_of_two().ilog2() as usize;
        while field.len() > 1 {
            let each = ROUNDS * samples / rounds / field.len();
            let points: Vec<T> = field.iter().flat_map(|(point, _)| point.repeat(each)).collect();
            let outputs = sampler.evaluate(&points, evaluations)?;
            for ((_, draws), new) in field.iter_mut().zip(outputs.chunks(each * sampler.outputs())) {
                draws.extend(widened(new));
            }
            let score = |(point, draws): &(Vec<T>, Vec<f64>)| mean(point, draws, sampler).tried.score;
            field.sort_by(|a, b| score(a).order(&score(b)));
            field.truncate(field.len().div_ceil(2));
        }
        fresh_mean(&field[0].0, end - *evaluations, sampler, evaluations)
    }

    /// Makes a mean the search's result.
    pub fn conclude<T: Real>(&self, mean: &Mean, tally: &mut Tally<'_, T>) {
        tally.solution.take(&mean.tried);
        tally.solution.standard_error = mean.standard_error;
        if self.is_won_by(mean) {
            tally.solution.stop = Stop::Target;
        }
        tally.note();
    }
}

pub(crate) fn fresh_mean<T: Real>(
    point: &[T],
    draws: u64,
    sampler: &mut Sampler<'_, '_, T>,
    evaluations: &mut u64,
) -> Result<Mean, Error> {
    let outputs = sampler.evaluate(&point.repeat(draws as usize), evaluations)?;
    Ok(mean(point, &widened(&outputs), sampler))
}

/// The draws' outputs lie one after another.
fn mean<T: Real>(point: &[T], outputs: &[f64], sampler: &Sampler<'_, '_, T>) -> Mean {
    // A draw that failed says nothing of the mean.
    let draws: Vec<&[f64]> =
        outputs.chunks(sampler.outputs()).filter(|draw| !draw.iter().any(|x| x.is_nan())).collect();
    let count = draws.len() as f64;
    let means: Vec<f64> =
        (0..sampler.outputs()).map(|output| draws.iter().map(|draw| draw[output]).sum::<f64>() / count).collect();
    let squares: f64 = draws.iter().map(|draw| (draw[0] - means[0]).powi(2)).sum();
    let standard_error = (draws.len() > 1).then(|| (squares / ((count - 1.0) * count)).sqrt());
    Mean { tried: sampler.tried(point, &means), standard_error }
}
