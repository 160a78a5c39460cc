//! Turns the end of a descent into a fit with its standard errors.

use super::global::Survey;
use crate::fit::data_set::Sample;
use crate::fit::lanes::End;
use crate::fit::loss::Noise;
use crate::fit::plan::{Parameter, Plan, epsilon, least_positive};
use crate::fit::result::{Factors, Fit, Standing};
use crate::fit::templates::double::RIDGE;
use crate::outcome::{Solution, Stop};
use crate::real::Real;
use std::sync::Arc;

pub fn assess<T: Real>(
    plan: &Arc<Plan<T>>,
    sample: &Sample<'_, T>,
    end: End<'_, T>,
    survey: &Survey<T>,
    predictions: &[T],
) -> Fit<T> {
    let loss = plan.settings.loss;
    let rows = sample.used();
    let freedom = if rows > plan.free() { (rows - plan.free()) as f64 } else { f64::NAN };
    let residuals = || sample.weighted_residuals(predictions.iter().copied());
    let noise = if loss.is_robust() {
        loss.robust_noise(residuals(), sample.loss_scale, freedom)
    } else {
        let variance = if plan.knows_the_noise() { 1.0 } else { end.value() / freedom };
        Noise { variance, rise: variance }
    };

    let mut factors = Factors::new(plan.dims(), end.triangle().iter().map(|cell| (*cell).into()));
    let mut norms = Vec::with_capacity(plan.dims());
    let mut standings = Vec::with_capacity(plan.dims());
    for (dim, parameter) in plan.parameters.iter().enumerate() {
        let (norm, pull) = factors.norm_and_pull(dim);
        norms.push(norm);
        standings.push(standing(parameter, end.point[dim].into(), norm, pull, end.stop));
    }
    if standings.iter().any(|standing| *standing != Standing::Estimated) {
        factors.hold(|dim| standings[dim] != Standing::Estimated);
    }
    let mut standard_errors = factors.settle(&norms, epsilon::<T>());
    for ((error, standing), parameter) in standard_errors.iter_mut().zip(&mut standings).zip(&plan.parameters) {
        let is_singular = error.is_infinite();
        *error = (*error * noise.variance).sqrt();
        let [low, high] = parameter.range();
        if *standing == Standing::Estimated && (is_singular || *error > high - low) {
            *standing = Standing::Undetermined;
        }
        if *standing != Standing::Estimated {
            *error = f64::NAN;
        }
    }

    let mut solution = Solution::start(end.point.to_vec(), plan.seed, false);
    solution.value = T::nearest(end.value());
    solution.evaluations = survey.evaluations + end.evaluations;
    solution.gradients = solution.evaluations - survey.without_gradients;
    solution.iterations = survey.iterations + end.evaluations - 1;
    solution.stop = survey.stop.filter(|_| end.stop == Stop::Converged).unwrap_or(end.stop);
    Fit {
        plan: plan.clone(),
        solution,
        is_global: survey.is_global,
        may_not_be_best: false,
        standings,
        standard_errors,
        factors,
        noise,
        by_row: by_row(plan, sample, predictions),
        rows,
        left_out: sample.left_out,
        chi_square: if loss.is_robust() { residuals().map(|residual| residual * residual).sum() } else { end.value() },
        loss_scale: sample.loss_scale,
        profile_intervals: Vec::new(),
        rivals: Vec::new(),
    }
}

/// What can be said of a parameter without regard to the others.
fn standing<T: Real>(parameter: &Parameter<T>, x: f64, norm: f64, pull: f64, stop: Stop) -> Standing {
    let [low, high] = parameter.range();
    // A descent may end a hair's breadth from the bound that its next step would cross.
    let wanted = if stop == Stop::Converged && norm > 0.0 { x + pull / norm } else { x };
    let is_near = |bound: f64| (x - bound).abs() < 1e-4 * (high - low).min(bound.abs().max((wanted - x).abs()));
    if parameter.is_fixed() {
        Standing::Fixed
    } else if parameter.is_discrete() {
        Standing::Discrete
    } else if x == low || (wanted < low && is_near(low)) {
        Standing::AtLowerBound
    } else if x == high || (wanted > high && is_near(high)) {
        Standing::AtUpperBound
    } else if norm < least_positive::<T>().max(2.0 * RIDGE) {
        Standing::Undetermined
    } else {
        Standing::Estimated
    }
}

fn by_row<T: Real>(plan: &Plan<T>, sample: &Sample<'_, T>, predictions: &[T]) -> Vec<T> {
    if !plan.model.form.predicts() {
        return predictions.to_vec();
    }
    let mut numbers = Vec::with_capacity(2 * predictions.len().max(sample.is_kept.len()));
    sample.spread(predictions.iter().copied(), &mut numbers);
    let residual = |(row, (observed, predicted)): (usize, (&T, &T))| {
        if sample.weight(row) == 0.0 { T::nearest(f64::NAN) } else { *observed - *predicted }
    };
    sample.spread(sample.observed.iter().zip(predictions).enumerate().map(residual), &mut numbers);
    numbers
}
