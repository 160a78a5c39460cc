//! Estimates the scale of a robust loss from the residuals, so that a fit does not depend on the units of its data.

use super::Progress;
use crate::fit::data_set::Sample;
use crate::fit::lanes::{Descents, Lanes};
use crate::fit::loss::Loss;
use crate::fit::plan::epsilon;
use crate::outcome::{Error, Stop};
use crate::real::Real;

const MOST_ROUNDS: usize = 20;
/// A scale has settled once a round changes it by less than this share.
const SETTLED: f64 = 1e-3;

/// The scale for a model that predicts the median, which is larger than that of any model worth having.
pub fn first_scale<T: Real>(loss: Loss, sample: &Sample<'_, T>, free: usize) -> f64 {
    let counted = sample.observed.iter().enumerate().filter(|(row, _)| sample.weight(*row) != 0.0);
    let mut observed: Vec<f64> = counted.map(|(_, y)| (*y).into()).collect();
    observed.sort_by(f64::total_cmp);
    let median = std::iter::repeat(T::nearest(observed[observed.len() / 2]));
    let scale = loss.scale_for(sample.weighted_residuals(median.clone()), free);
    let largest = sample.weighted_residuals(median).fold(0.0, |largest, residual| residual.abs().max(largest));
    // A function of residuals has no observations, and begins as least squares.
    [scale, largest].into_iter().find(|scale| *scale > 0.0).unwrap_or(epsilon::<T>().sqrt().sqrt().recip())
}

/// Fits and estimates the scale in turn, until each sample's has settled.
pub fn settle_scales<T: Real>(lanes: &mut Lanes<'_, T>, progress: &mut Progress<T>) -> Result<(), Error> {
    let loss = lanes.plan.settings.loss;
    for _ in 0..MOST_ROUNDS {
        let points: Vec<_> = progress.best.ends().map(|end| (end.sample, end.point)).collect();
        let predictions = lanes.predict(&points, false)?;
        let mut next = Descents::new(lanes.plan.dims());
        let mut has_changed = false;
        for end in progress.best.ends() {
            let sample = &mut lanes.samples[end.sample];
            let residuals = sample.weighted_residuals(predictions.get(end.sample)[1..].iter().copied());
            // Data with no noise have residuals that are only rounding errors.
            let least = 1e3 * epsilon::<T>() * (end.sensitivity() / sample.used() as f64).sqrt();
            let scale = loss.scale_for(residuals, lanes.plan.free()).max(least);
            if end.stop != Stop::Failed && scale > 0.0 && (scale / sample.loss_scale - 1.0).abs() > SETTLED {
                sample.loss_scale = scale;
                progress.surveys[end.sample].evaluations += end.evaluations;
                next.add(lanes, end.sample, end.point, None);
                has_changed = true;
            } else {
                next.adopt(&progress.best, end.sample);
            }
        }
        next.run(lanes)?;
        progress.best = next;
        if !has_changed || lanes.plan.is_interrupted() {
            break;
        }
    }
    Ok(())
}
