//! Sequential quadratic programming, with Powell's damped BFGS update and a line search on an exact penalty.
//!
//! With no constraints it is BFGS with bounds.

use super::line::{Line, Verdict};
use super::qp::{Minimiser, Program};
use super::rows::{Row, are_met, leeway, magnitude};
use super::{Frame, Iterate, Need, Slopes};
use crate::algorithms::host::matrix::{Matrix, add_scaled, difference, dot, largest, norm};
use serde::{Deserialize, Serialize};
use std::borrow::Cow;

const FIRST_RADIUS: f64 = 0.3;
/// Where a line search is cheap beside a gradient, the Hessian begins at this share of the first curvature seen.
/// BFGS soon corrects a Hessian that is too small, and is slow to correct one that is too large.
const BOLD_START: f64 = 1e-6;
/// How much dearer than the objective a violation is where the tangents cannot all be met.
const ELASTIC_WEIGHT: f64 = 1e4;
/// A full step may raise the penalty to what it was this many steps ago, which lets it follow a curved constraint.
const LOOK_BACK: usize = 3;
/// The most steps that only seek to meet the constraints.
const MOST_RESTORATIONS: u32 = 12;
/// A row that is as far above 0 as its tangent is below, to within this share, has crossed a band.
const MIRROR_TOLERANCE: f64 = 0.25;

#[derive(Clone, Serialize, Deserialize)]
pub struct Sqp {
    pub at: Iterate,
    values: Vec<f64>,
    gradient: Vec<f64>,
    jacobian: Vec<f64>,
    /// There is none until a step has shown some curvature.
    hessian: Option<Matrix>,
    direction: Vec<f64>,
    multipliers: Vec<f64>,
    penalties: Vec<f64>,
    /// The value and the rows at the last few positions.
    earlier: Vec<(f64, Vec<f64>)>,
    line: Line,
    /// No variable moves further than this in a first try.
    radius: f64,
    /// The length of a step without a Hessian.
    reach: f64,
    aim: Aim,
    /// The steps that have been spent on [`Aim::Restore`].
    restorations: u32,
}

/// What the present step is for.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
enum Aim {
    Optimise,
    /// The tangents cannot all be met, so it comes as near as it can.
    Approach,
    /// The value will get no better, and the constraints are still to be met.
    Restore,
}

impl Sqp {
    pub fn new(frame: &Frame, start: Vec<f64>, reach: f64) -> Sqp {
        Sqp {
            at: Iterate::at(start),
            values: Vec::new(),
            gradient: Vec::new(),
            jacobian: Vec::new(),
            hessian: None,
            direction: Vec::new(),
            multipliers: vec![0.0; frame.rows.len()],
            penalties: vec![0.0; frame.rows.len()],
            earlier: Vec::new(),
            line: Line::default(),
            radius: FIRST_RADIUS,
            reach,
            aim: Aim::Optimise,
            restorations: 0,
        }
    }

    fn merit(&self, frame: &Frame, value: f64, values: &[f64]) -> f64 {
        let rows = frame.rows.iter().zip(values).zip(&self.penalties);
        value + rows.map(|((row, value), penalty)| penalty * row.violation(*value)).sum::<f64>()
    }

    pub fn tell_values(&mut self, frame: &mut Frame, value: f64, values: &[f64]) -> Need {
        if let Some(need) = self.at.begin(value) {
            return need;
        }
        if self.aim == Aim::Restore {
            return if value.is_finite() { Need::Slopes } else { self.at.rest() };
        }
        let is_first_try = self.line.is_first_try();
        if is_first_try && value.is_finite() && self.find_bands(frame, values) {
            return self.choose_step(frame);
        }
        let here = self.merit(frame, self.at.value, &self.values);
        let earlier = self.earlier.iter().filter(|_| is_first_try && self.aim == Aim::Optimise);
        let allowance = earlier.map(|(value, values)| self.merit(frame, *value, values) - here).fold(0.0, f64::max);
        let merit = if value.is_finite() { self.merit(frame, value, values) } else { f64::INFINITY };
        match self.line.judge(merit, allowance.min(10.0 * self.line.promise())) {
            Verdict::Accept => Need::Slopes,
            Verdict::Retry if self.place(frame) => Need::Values,
            _ => self.conclude(frame),
        }
    }

    /// Looks for inequalities that the trial step has shown to be of the form `|h| - t`.
    fn find_bands(&self, frame: &mut Frame, values: &[f64]) -> bool {
        let step = difference(&self.at.trial, &self.at.position);
        let mut has_found = false;
        for (index, normal) in self.jacobian.chunks_exact(step.len()).enumerate() {
            let tangent = self.values[index] + dot(normal, &step);
            let half = -(values[index] + tangent) / 2.0;
            let is_mirrored = values[index] > 0.0 && tangent < 0.0;
            // A smooth row bends by far less over a step this short.
            let is_sharp = values[index] - tangent > 30.0 * norm(normal) * dot(&step, &step);
            frame.rows[index] = match frame.rows[index] {
                Row::Inequality | Row::GuessedBand(_)
                    if is_mirrored && is_sharp && half > 0.0 && self.values[index] <= 0.0 =>
                {
                    Row::Band(half)
                }
                Row::Inequality if is_mirrored && half.abs() < MIRROR_TOLERANCE * values[index] => {
                    Row::GuessedBand(0.0)
                }
                _ => continue,
            };
            has_found = true;
        }
        has_found
    }

    pub fn tell_slopes(&mut self, frame: &mut Frame, value: f64, values: &[f64], slopes: Slopes<'_>) -> Need {
        let step = difference(&self.at.trial, &self.at.position);
        let length = largest(&step);
        if length == 0.0 {
            // These are better slopes at a point where it had given up.
            self.aim = Aim::Optimise;
            self.restorations = 0;
        } else if self.aim != Aim::Restore {
            if self.aim == Aim::Optimise {
                self.learn(frame, &step, slopes);
            }
            if self.line.length >= 1.0 {
                self.radius = self.radius.max(3.0 * length);
            } else if !frame.rows.is_empty() {
                self.radius = (2.0 * length).max(self.radius / 4.0);
            }
            if !frame.rows.is_empty() {
                self.earlier.insert(0, (self.at.value, std::mem::take(&mut self.values)));
                self.earlier.truncate(LOOK_BACK);
            }
        }
        self.at.accept(value);
        self.at.steepness = largest(slopes.gradient);
        values.clone_into(&mut self.values);
        slopes.gradient.clone_into(&mut self.gradient);
        slopes.jacobian.clone_into(&mut self.jacobian);
        if self.aim == Aim::Restore { self.restore(frame) } else { self.choose_step(frame) }
    }

    /// Updates the Hessian of the Lagrangian from a step and the slopes at its end.
    fn learn(&mut self, frame: &Frame, step: &[f64], slopes: Slopes<'_>) {
        let dims = step.len();
        let mut change = difference(slopes.gradient, &self.gradient);
        let normals = slopes.jacobian.chunks_exact(dims).zip(self.jacobian.chunks_exact(dims));
        for (((new, old), multiplier), row) in normals.zip(&self.multipliers).zip(&frame.rows) {
            let side = if row.is_folded() && dot(new, old) < 0.0 { -1.0 } else { 1.0 };
            add_scaled(&mut change, side * multiplier, new);
            add_scaled(&mut change, -multiplier, old);
        }
        // Slopes such as that of a root may be huge on a bound, and say nothing of the free variables.
        for (dim, x) in self.at.trial.iter().enumerate() {
            if (*x <= frame.low[dim] || *x >= frame.high[dim]) && step[dim] * change[dim] <= 0.0 {
                change[dim] = 0.0;
            }
        }
        let mut curvature = dot(step, &change);
        let boldness = if frame.has_dear_slopes && frame.rows.is_empty() { BOLD_START } else { 1.0 };
        let first_guess =
            if curvature > 0.0 { boldness * curvature / dot(step, step) } else { self.at.steepness / self.reach };
        let hessian = self.hessian.get_or_insert_with(|| Matrix::diagonal(dims, first_guess));
        let expected = hessian.times(step);
        let assumed = dot(step, &expected);
        let least_share = if frame.rows.is_empty() && curvature > 0.0 { 1e-6 } else { 0.2 };
        if curvature < least_share * assumed {
            let kept = (1.0 - least_share) * assumed / (assumed - curvature);
            change
                .iter_mut()
                .zip(&expected)
                .for_each(|(change, expected)| *change = kept * *change + (1.0 - kept) * expected);
            curvature = least_share * assumed;
        }
        if assumed.is_normal() && curvature.is_normal() {
            hessian.add_outer(-1.0 / assumed, &expected, &expected);
            hessian.add_outer(1.0 / curvature, &change, &change);
        }
    }

    /// Solves the quadratic program at the position, and says whether it had to be elastic.
    fn solve(&self, frame: &Frame, gradient: &[f64], hessian: &Matrix, radius: f64) -> Option<(Minimiser, bool)> {
        let position = &self.at.position;
        // Without a floor, the free minimum of a linear problem would be so far away that the way back lost every digit.
        let floor = 1e-10 * self.at.residual.min(largest(gradient));
        let root = [0.0, 1e-14, 1e-10, 1e-6]
            .into_iter()
            .find_map(|ridge| hessian.plus_diagonal(|dim| ridge * hessian.at(dim, dim).abs() + floor).cholesky())?;
        let low: Vec<f64> = frame.low.iter().zip(position).map(|(low, x)| (low - x).max(-radius)).collect();
        let high: Vec<f64> = frame.high.iter().zip(position).map(|(high, x)| (high - x).min(radius)).collect();
        let rounding = frame.epsilon * f64::from(1 << self.restorations);
        let limits = frame.rows.iter().zip(&self.values).zip(self.jacobian.chunks_exact(position.len()));
        let limits = limits.map(|((row, value), normal)| {
            row.limits(rounding * magnitude(normal, position)).map(|limit| limit - value)
        });
        let mut limits: Vec<[f64; 2]> = limits.collect();
        let solve = |limits: &[[f64; 2]]| {
            Program { gradient, low: &low, high: &high, jacobian: &self.jacobian, limits }.solve(&root)
        };
        if let Some(found) = solve(&limits) {
            return Some((found, false));
        }
        // The margins may be all that is in the way, as when a constraint repeats a bound.
        for ((limit, row), value) in limits.iter_mut().zip(&frame.rows).zip(&self.values) {
            *limit = match row {
                Row::Inequality => [limit[0], -value],
                _ if row.is_met(*value) => [limit[0].min(0.0), limit[1].max(0.0)],
                _ => *limit,
            };
        }
        let weight = ELASTIC_WEIGHT * (hessian.largest_on_diagonal() + largest(gradient) / radius);
        let program = Program { gradient, low: &low, high: &high, jacobian: &self.jacobian, limits: &limits };
        let is_near = limits
            .iter()
            .zip(self.jacobian.chunks_exact(position.len()))
            .all(|([low, high], normal)| low.max(-high) <= 1e-3 * norm(normal));
        is_near
            .then(|| solve(&limits))
            .flatten()
            .map(|found| (found, false))
            .or_else(|| Some((program.solve_elastic(&root, weight)?, true)))
    }

    fn choose_step(&mut self, frame: &mut Frame) -> Need {
        let dims = self.gradient.len();
        let steepness = Some(frame.free_slope(&self.at.position, &self.gradient)).filter(|slope| slope.is_normal());
        let first_guess = || Matrix::diagonal(dims, steepness.unwrap_or(1.0) / self.reach);
        let hessian = self.hessian.as_ref().map_or_else(|| Cow::Owned(first_guess()), Cow::Borrowed);
        let Some((Minimiser { step, multipliers }, is_elastic)) =
            self.solve(frame, &self.gradient, &hessian, self.radius)
        else {
            return if self.hessian.take().is_some() { self.choose_step(frame) } else { self.conclude(frame) };
        };
        let was_elastic = self.aim == Aim::Approach;
        self.aim = if is_elastic { Aim::Approach } else { Aim::Optimise };
        let mut lagrangian = self.gradient.clone();
        let mut slope = dot(&self.gradient, &step);
        let mut at_stake = slope.abs();
        for (index, normal) in self.jacobian.chunks_exact(dims).enumerate() {
            let (row, value, multiplier) = (frame.rows[index], self.values[index], multipliers[index]);
            let penalty = &mut self.penalties[index];
            *penalty = match is_elastic {
                true => multiplier.abs(),
                false if was_elastic => 1.5 * multiplier.abs(),
                false => (1.5 * multiplier.abs()).max(0.5 * *penalty),
            };
            slope += *penalty * (row.violation(value + dot(normal, &step)) - row.violation(value));
            at_stake += *penalty * row.violation(value);
            add_scaled(&mut lagrangian, multiplier, normal);
        }
        self.at.residual = if is_elastic { f64::INFINITY } else { frame.free_slope(&self.at.position, &lagrangian) };
        self.at.expected_gain = if is_elastic { f64::INFINITY } else { at_stake };
        self.at.leeway = if is_elastic { 0.0 } else { leeway(&frame.rows, &multipliers) };
        let merit = self.merit(frame, self.at.value, &self.values);
        if is_elastic && -slope < 1e-7 * (merit - self.at.value) {
            // No step brings it nearer to the constraints.
            return self.at.rest();
        }
        let is_held = is_elastic || multipliers.iter().any(|multiplier| *multiplier != 0.0);
        let latitude = match is_held {
            true => f64::INFINITY,
            false if frame.has_dear_slopes => 1.3,
            false => 4.0,
        };
        self.line = Line::new(1.0, merit, slope, latitude);
        self.direction = step;
        self.multipliers = multipliers;
        if self.place(frame) { Need::Values } else { self.conclude(frame) }
    }

    /// Sets the trial point, and says whether it is worth evaluating.
    fn place(&mut self, frame: &Frame) -> bool {
        let at = &mut self.at;
        frame.place(&mut at.trial, &at.position, self.line.length, &self.direction);
        !frame.is_negligible(self.line.promise(), at.value) && frame.are_apart(&at.position, &at.trial)
    }

    /// Follows the last step that gained anything.
    fn conclude(&mut self, frame: &mut Frame) -> Need {
        // Where the value pulls into a band whose width is a guess, a wider guess finds the other side.
        let dims = self.gradient.len();
        let pulled = (0..frame.rows.len()).filter(|index| self.multipliers[*index] < 0.0);
        let widened: Vec<(usize, f64)> = pulled
            .filter_map(|index| match frame.rows[index] {
                Row::GuessedBand(half) => {
                    Some((index, (10.0 * half).max(1e-7 * norm(&self.jacobian[index * dims..][..dims]))))
                }
                _ => None,
            })
            .collect();
        if !widened.is_empty() && are_met(&frame.rows, &self.values) {
            for (index, half) in widened {
                frame.rows[index] = Row::GuessedBand(half);
                self.multipliers[index] = 0.0;
            }
            if self.restorations < MOST_RESTORATIONS {
                self.restorations += 1;
                return self.choose_step(frame);
            }
        }
        self.restore(frame)
    }

    /// Takes the shortest step that meets the tangents, with a wider margin each time.
    fn restore(&mut self, frame: &Frame) -> Need {
        if are_met(&frame.rows, &self.values) || self.restorations >= MOST_RESTORATIONS {
            return self.at.rest();
        }
        self.aim = Aim::Restore;
        self.restorations += 1;
        let dims = self.gradient.len();
        match self.solve(frame, &vec![0.0; dims], &Matrix::diagonal(dims, 1.0), 1.0) {
            Some((Minimiser { step, .. }, false)) => {
                frame.place(&mut self.at.trial, &self.at.position, 1.0, &step);
                if self.at.trial == self.at.position { self.restore(frame) } else { Need::Values }
            }
            _ => self.at.rest(),
        }
    }
}
