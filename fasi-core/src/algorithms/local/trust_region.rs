//! A trust-region method that needs no slopes. It keeps a quadratic model of each output, and makes one evaluation a step.
//!
//! The radius follows Powell's NEWUOA: it never falls below a resolution, which is lowered only once the points are close together.

use super::model::Interpolation;
use super::program::{Minimiser, Program};
use crate::algorithms::host::matrix::{Matrix, add_scaled, difference, dot, largest, norm, scale};
use crate::algorithms::portable::rows::magnitude;
use crate::algorithms::portable::{Frame, Iterate, Need};
use serde::{Deserialize, Serialize};

/// The points that are kept for each variable, if a full quadratic has room for so many.
const POINTS_A_VARIABLE: usize = 4;
/// A step whose gain is less than this share of the predicted one has failed.
const POOR: f64 = 0.1;
const GOOD: f64 = 0.7;
/// The step towards the constraints takes at most this share of the radius.
const NORMAL_SHARE: f64 = 0.8;

#[derive(Clone, Serialize, Deserialize)]
pub struct TrustRegion {
    pub at: Iterate,
    /// Each with its value and then its rows.
    points: Vec<(Vec<f64>, Vec<f64>)>,
    /// One for each output.
    hessians: Vec<Matrix>,
    multipliers: Vec<f64>,
    penalties: Vec<f64>,
    radius: f64,
    resolution: f64,
    purpose: Purpose,
}

/// What the trial point is for.
#[derive(Clone, Copy, Serialize, Deserialize)]
enum Purpose {
    /// It is the start, or one of the two points along each variable.
    Stencil,
    /// It should gain this much.
    Gain(f64),
    /// It takes the place of this point, which is too far away.
    Geometry(usize),
}

/// The models at the best point.
struct Models {
    interpolation: Interpolation,
    gradient: Vec<f64>,
    jacobian: Vec<f64>,
}

impl TrustRegion {
    pub fn new(frame: &Frame, at: Iterate, reach: f64) -> TrustRegion {
        TrustRegion {
            hessians: vec![Matrix::diagonal(at.position.len(), 0.0); 1 + frame.rows.len()],
            at,
            points: Vec::new(),
            multipliers: vec![0.0; frame.rows.len()],
            penalties: vec![0.0; frame.rows.len()],
            radius: reach,
            resolution: reach,
            purpose: Purpose::Stencil,
        }
    }

    fn merit(&self, frame: &Frame, outputs: &[f64]) -> f64 {
        let rows = frame.rows.iter().zip(&outputs[1..]).zip(&self.penalties);
        outputs[0] + rows.map(|((row, value), penalty)| penalty * row.violation(*value)).sum::<f64>()
    }

    fn best(&self, frame: &Frame) -> usize {
        let merit = |index: &usize| self.merit(frame, &self.points[*index].1);
        (0..self.points.len()).min_by(|a, b| merit(a).total_cmp(&merit(b))).unwrap_or(0)
    }

    pub fn tell_values(&mut self, frame: &Frame, value: f64, rows: &[f64]) -> Need {
        if self.points.is_empty() && !value.is_finite() {
            return Need::Nothing;
        }
        let new = (self.at.trial.clone(), [&[value], rows].concat());
        let step = difference(&new.0, &self.at.position);
        match self.purpose {
            Purpose::Stencil if value.is_finite() => {
                self.points.push(new);
                self.place_in_stencil(frame)
            }
            Purpose::Geometry(index) if value.is_finite() => {
                self.points[index] = new;
                self.choose_step(frame, false)
            }
            // A point with no value says only that the region is too large.
            Purpose::Stencil | Purpose::Geometry(_) => {
                if self.refine(frame) {
                    self.rebuild(frame)
                } else {
                    self.at.rest()
                }
            }
            Purpose::Gain(predicted) => {
                let best = self.best(frame);
                let gain = if value.is_finite() {
                    self.merit(frame, &self.points[best].1) - self.merit(frame, &new.1)
                } else {
                    -1.0
                };
                let was_at_resolution = self.radius <= self.resolution;
                self.set_radius(match gain / predicted {
                    ratio if ratio < POOR => 0.5 * norm(&step),
                    ratio if ratio < GOOD => norm(&step).max(0.5 * self.radius),
                    _ => (2.0 * norm(&step)).max(0.5 * self.radius),
                });
                if value.is_finite() {
                    self.admit(new, &step, best, gain > 0.0);
                }
                if gain >= POOR * predicted {
                    return self.choose_step(frame, false);
                }
                self.choose_step_after_failure(frame, was_at_resolution && gain <= 0.0)
            }
        }
    }

    fn set_radius(&mut self, radius: f64) {
        self.radius = if radius <= 1.5 * self.resolution { self.resolution } else { radius };
    }

    /// Lowers the resolution, unless the function's rounding would then hide its slope.
    fn refine(&mut self, frame: &Frame) -> bool {
        self.radius = 0.5 * self.resolution;
        self.resolution *= 0.1;
        self.resolution > 1e3 * frame.epsilon * largest(&self.at.position).max(1e-3)
    }

    /// Starts the models again around the best point.
    fn rebuild(&mut self, frame: &Frame) -> Need {
        self.points = vec![self.points.swap_remove(self.best(frame))];
        self.hessians.iter_mut().for_each(|hessian| *hessian = Matrix::diagonal(self.at.position.len(), 0.0));
        self.purpose = Purpose::Stencil;
        self.place_in_stencil(frame)
    }

    fn place_in_stencil(&mut self, frame: &Frame) -> Need {
        let (centre, outputs) = &self.points[0];
        self.at.position.copy_from_slice(centre);
        self.at.value = outputs[0];
        let dim = (self.points.len() - 1) / 2;
        if dim == centre.len() {
            return self.choose_step(frame, false);
        }
        let (below, above) = (centre[dim] - frame.low[dim], frame.high[dim] - centre[dim]);
        let length = self.radius.min((below + above) / 3.0);
        let offsets = match length {
            _ if below < 0.5 * length => [length, 2.0 * length],
            _ if above < 0.5 * length => [-length, -2.0 * length],
            _ => [length, -length],
        };
        self.at.trial.copy_from_slice(centre);
        self.at.trial[dim] =
            (centre[dim] + offsets[(self.points.len() - 1) % 2]).clamp(frame.low[dim], frame.high[dim]);
        Need::Values
    }

    fn interpolation(&self) -> Option<Interpolation> {
        Interpolation::new(self.points.iter().map(|(point, _)| point.as_slice()), &self.at.position)
    }

    /// Adds a point, or puts it in the place of the one that is least missed.
    fn admit(&mut self, new: (Vec<f64>, Vec<f64>), step: &[f64], best: usize, is_better: bool) {
        let Some((values, novelty)) = self.interpolation().map(|system| system.lagrange_values(step)) else { return };
        let dims = step.len();
        let centre = if is_better { &new.0 } else { &self.at.position };
        let remoteness = |index: usize| (norm(&difference(&self.points[index].0, centre)) / self.radius).max(1.0);
        let has_room = self.points.len() < ((dims + 1) * (dims + 2) / 2).min(POINTS_A_VARIABLE * dims + 1);
        if has_room && novelty > 0.01 && (0..values.len()).all(|index| remoteness(index) < 10.0) {
            return self.points.push(new);
        }
        let worth = |index: &usize| values[*index].abs() * remoteness(*index) * remoteness(*index) * remoteness(*index);
        let replaced = (0..values.len()).filter(|index| is_better || *index != best);
        if let Some(index) = replaced.max_by(|a, b| worth(a).total_cmp(&worth(b))) {
            self.points[index] = new;
        }
    }

    /// Moves to the best point, and fits the models there.
    fn models(&mut self, frame: &Frame) -> Option<Models> {
        let (centre, outputs) = &self.points[self.best(frame)];
        self.at.position.copy_from_slice(centre);
        self.at.value = outputs[0];
        let interpolation = self.interpolation()?;
        let mut slopes = Vec::new();
        for (index, hessian) in self.hessians.iter_mut().enumerate() {
            slopes
                .extend(interpolation.fit(hessian, self.points.iter().map(|(_, other)| other[index] - outputs[index])));
        }
        let jacobian = slopes.split_off(centre.len());
        self.at.steepness = largest(&slopes);
        slopes.iter().chain(&jacobian).all(|slope| slope.is_finite()).then_some(Models {
            interpolation,
            gradient: slopes,
            jacobian,
        })
    }

    fn choose_step_after_failure(&mut self, frame: &Frame, is_resolved: bool) -> Need {
        if let Some(models) = self.models(frame)
            && self.mend_geometry(frame, &models)
        {
            return Need::Values;
        }
        self.choose_step(frame, is_resolved)
    }

    /// Aims to replace the furthest point, if it is too far.
    fn mend_geometry(&mut self, frame: &Frame, models: &Models) -> bool {
        let position = &self.at.position;
        let distances = self.points.iter().map(|(point, _)| norm(&difference(point, position)));
        let furthest = distances.enumerate().max_by(|a, b| a.1.total_cmp(&b.1));
        let limit = (2.0 * self.radius).max(10.0 * self.resolution);
        let Some((index, distance)) = furthest.filter(|(_, distance)| *distance > limit) else { return false };
        let admit = |step: &mut [f64]| {
            (0..step.len()).for_each(|dim| {
                step[dim] = step[dim].clamp(frame.low[dim] - position[dim], frame.high[dim] - position[dim])
            });
        };
        let length = (0.1 * distance).min(self.radius).max(self.resolution);
        let step = models.interpolation.replacement(index, length, admit);
        frame.place(&mut self.at.trial, position, 1.0, &step);
        self.purpose = Purpose::Geometry(index);
        true
    }

    /// `is_resolved` says that there is no more to gain at the present resolution.
    fn choose_step(&mut self, frame: &Frame, mut is_resolved: bool) -> Need {
        loop {
            if is_resolved && !self.refine(frame) {
                return self.at.rest();
            }
            let Some(models) = self.models(frame) else {
                return if self.refine(frame) { self.rebuild(frame) } else { self.at.rest() };
            };
            let best = self.best(frame);
            let (step, predicted) = self.model_step(frame, &models, best).unwrap_or_default();
            if self.best(frame) != best {
                // The penalties have grown, and made another point the best.
                is_resolved = false;
                continue;
            }
            self.at.expected_gain = predicted.max(self.at.residual * self.radius);
            let is_violated = !frame.rows.are_met(&self.points[best].1[1..]);
            let is_worth_trying = norm(&step) >= 0.5 * self.resolution || (is_violated && predicted > 0.0);
            if is_worth_trying && (is_violated || !frame.is_negligible(predicted, self.at.value)) && predicted > 0.0 {
                frame.place(&mut self.at.trial, &self.at.position, 1.0, &step);
                self.purpose = Purpose::Gain(predicted);
                return Need::Values;
            }
            self.set_radius(0.1 * self.radius);
            if self.mend_geometry(frame, &models) {
                return Need::Values;
            }
            let rises = self.points.iter().map(|(_, outputs)| (outputs[0] - self.at.value).abs());
            if !is_violated && frame.is_negligible(0.01 * rises.fold(0.0, f64::max), self.at.value) {
                return self.at.rest();
            }
            is_resolved = self.radius <= self.resolution;
        }
    }

    /// The step that the models favour within the radius, and the gain that they predict.
    fn model_step(&mut self, frame: &Frame, models: &Models, best: usize) -> Option<(Vec<f64>, f64)> {
        let Models { gradient, jacobian, .. } = models;
        let position = &self.at.position;
        let dims = position.len();
        let outputs = &self.points[best].1;
        let (low, high) = (difference(&frame.low, position), difference(&frame.high, position));
        let mut hessian = self.hessians[0].clone();
        self.hessians[1..]
            .iter()
            .zip(&self.multipliers)
            .for_each(|(bend, multiplier)| hessian.add_scaled(*multiplier, bend));
        let mut found = Minimiser { step: vec![0.0; dims], multipliers: Vec::new() };
        // The second pass allows for how the constraints bend along the first one's step.
        for _ in 0..if frame.rows.is_empty() { 1 } else { 2 } {
            let limits = jacobian.chunks_exact(dims).enumerate().map(|(index, normal)| {
                let margin = 16.0 * frame.epsilon * magnitude(normal, position)
                    + 0.01 * norm(normal) * self.resolution * self.resolution;
                let bent = outputs[1 + index] + 0.5 * self.hessians[1 + index].form(&found.step);
                frame.rows.at(index).limits(margin).map(|limit| limit - bent)
            });
            let limits = reachable(
                Program { gradient, low: &low, high: &high, jacobian, limits: &limits.collect::<Vec<_>>() },
                self.radius,
            )?;
            found = within_radius(
                Program { gradient, low: &low, high: &high, jacobian, limits: &limits },
                &hessian,
                self.radius,
            )?;
        }
        let slopes = std::iter::once(gradient.as_slice()).chain(jacobian.chunks_exact(dims));
        let change = |(slopes, hessian): (&[f64], &Matrix)| dot(slopes, &found.step) + 0.5 * hessian.form(&found.step);
        let predicted: Vec<f64> =
            slopes.zip(&self.hessians).map(change).zip(outputs).map(|(change, now)| now + change).collect();
        let mut lagrangian = gradient.clone();
        for (index, normal) in jacobian.chunks_exact(dims).enumerate() {
            add_scaled(&mut lagrangian, found.multipliers[index], normal);
            let least = if frame.rows.at(index).is_met(outputs[1 + index]) {
                0.0
            } else {
                norm(gradient).max(f64::MIN_POSITIVE.sqrt()) / norm(normal)
            };
            let wanted = (2.0 * found.multipliers[index].abs()).max(least);
            if wanted.is_finite() && self.penalties[index] < 0.75 * wanted {
                self.penalties[index] = wanted;
            }
        }
        self.at.residual = frame.free_slope(position, &lagrangian);
        self.at.leeway = frame.rows.leeway(&found.multipliers);
        self.multipliers = found.multipliers;
        Some((found.step, self.merit(frame, outputs) - self.merit(frame, &predicted)))
    }
}

/// The limits, widened so that a step well within the radius meets them.
fn reachable(program: Program<'_>, radius: f64) -> Option<Vec<[f64; 2]>> {
    let dims = program.gradient.len();
    let mut limits = program.limits.to_vec();
    if limits.iter().any(|[low, high]| *low > 0.0 || *high < 0.0) {
        let root = Matrix::diagonal(dims, 1.0);
        let nearest = Program { gradient: &vec![0.0; dims], ..program };
        let mut step = nearest.solve(&root).or_else(|| nearest.solve_elastic(&root, 1e6))?.step;
        let share = (NORMAL_SHARE * radius / norm(&step)).min(1.0);
        scale(&mut step, share);
        for ([low, high], normal) in limits.iter_mut().zip(program.jacobian.chunks_exact(dims)) {
            let reached = dot(normal, &step);
            let slack = 1e-9 * reached.abs();
            (*low, *high) = (low.min(reached - slack), high.max(reached + slack));
        }
    }
    Some(limits)
}

/// Solves a program whose Hessian may be indefinite, by adding about the least multiple of the identity that keeps the step within a radius.
fn within_radius(program: Program<'_>, hessian: &Matrix, radius: f64) -> Option<Minimiser> {
    let solve = |shift: f64| {
        let root = hessian.plus_diagonal(|_| shift).cholesky()?;
        program.solve(&root).filter(|found| norm(&found.step) <= radius)
    };
    if let Some(found) = solve(0.0) {
        return Some(found);
    }
    let widest = hessian.columns().map(|column| column.iter().map(|x| x.abs()).sum()).fold(0.0, f64::max);
    let mut enough = (2.0 * norm(program.gradient) / radius + 4.0 * widest).max(f64::MIN_POSITIVE.sqrt());
    let mut too_little = 1e-12 * enough;
    let mut found = solve(enough).or_else(|| solve(1e3 * enough))?;
    for _ in 0..16 {
        let shift = enough.sqrt() * too_little.sqrt();
        match solve(shift) {
            Some(longer) => (found, enough) = (longer, shift),
            None => too_little = shift,
        }
        if norm(&found.step) > 0.95 * radius {
            break;
        }
    }
    Some(found)
}
