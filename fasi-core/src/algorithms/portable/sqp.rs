//! Sequential quadratic programming, with Powell's damped BFGS update and a line search on an exact penalty.
//!
//! With no constraints it is BFGS with bounds.

use super::line::{Line, Verdict};
use super::matrix::Matrix;
use super::rows::{Row, magnitude};
use super::vectors::{add_scaled, dot, largest, norm, nth, nth_mut, subtract};
use super::{Frame, Iterate, Need, Numbers, Qp, Shelf, Slopes, Solver, Store, Stow, Workspace};
use serde::{Deserialize, Serialize};

const FIRST_RADIUS: f64 = 0.3;
/// Where a line search is cheap beside a gradient, the Hessian begins at this share of the first curvature seen.
/// BFGS soon corrects a Hessian that is too small, and is slow to correct one that is too large.
const BOLD_START: f64 = 1e-6;
/// How much dearer than the objective a violation is where the tangents cannot all be met.
const ELASTIC_WEIGHT: f64 = 1e4;
/// A full step may raise the penalty to what it was this many steps ago, which lets it follow a curved constraint.
const LOOK_BACK: usize = 3;
/// The most steps that only seek to meet the constraints.
const MOST_RESTORATIONS: u64 = 12;
/// A row that is as far above 0 as its tangent is below, to within this share, has crossed a band.
const MIRROR_TOLERANCE: f64 = 0.25;
/// The shares of its diagonal that are added to a Hessian in turn, until it is positive definite.
const RIDGES: [f64; 4] = [0.0, 1e-14, 1e-10, 1e-6];

#[derive(Clone, Serialize, Deserialize)]
pub struct Sqp {
    at: Iterate,
    /// No variable moves further than this in a first try.
    radius: f64,
    /// The length of a step without a Hessian.
    reach: f64,
    line: Line,
    aim: Aim,
    /// The steps that have been spent on [`Aim::Restore`].
    restorations: u64,
    values: Numbers,
    gradient: Numbers,
    jacobian: Numbers,
    /// There is no Hessian until a step has shown some curvature.
    has_hessian: bool,
    hessian: Matrix,
    direction: Numbers,
    multipliers: Numbers,
    penalties: Numbers,
    /// The value and the rows at the last few positions, in a ring, and how many have gone into that.
    earlier: Numbers,
    positions: u64,
    task: Task,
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

/// How the choice of the next step begins.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
enum Task {
    Descend,
    /// The last step that gains anything has been taken.
    Conclude,
    /// With the shortest step that meets the tangents, by a wider margin each time.
    Restore,
}

/// How a step was found.
#[derive(Clone, Copy, PartialEq)]
enum Attempt {
    WithMargins,
    WithoutMargins,
    Elastic,
}

impl Sqp {
    pub fn new(at: Iterate, rows: usize, reach: f64, store: &mut Store) -> Sqp {
        let dims = at.position.len();
        Sqp {
            at,
            radius: FIRST_RADIUS,
            reach,
            line: Line::default(),
            aim: Aim::Optimise,
            restorations: 0,
            values: store.take(rows),
            gradient: store.take(dims),
            jacobian: store.take(rows * dims),
            has_hessian: false,
            hessian: Matrix::blank(dims, store),
            direction: store.take(dims),
            multipliers: store.take(rows),
            penalties: store.take(rows),
            earlier: store.take(LOOK_BACK * (1 + rows)),
            positions: 0,
            task: Task::Descend,
        }
    }

    fn normal(&self, row: usize) -> &[f64] {
        nth(&self.jacobian, self.gradient.len(), row)
    }

    fn merit(&self, frame: &Frame, value: f64, values: &[f64]) -> f64 {
        let rows = frame.rows.iter().zip(values).zip(&self.penalties);
        value + rows.map(|((row, value), penalty)| penalty * row.violation(*value)).sum::<f64>()
    }

    /// How far the merit may rise in a first try.
    fn allowance(&self, frame: &Frame) -> f64 {
        let here = self.merit(frame, self.at.value, &self.values);
        let rise = |slot: usize| {
            let outputs = nth(&self.earlier, 1 + self.values.len(), slot);
            self.merit(frame, outputs[0], &outputs[1..]) - here
        };
        (0..LOOK_BACK.min(self.positions as usize)).map(rise).fold(0.0, f64::max)
    }

    fn next(&mut self, task: Task) -> Need {
        self.task = task;
        Need::Step
    }

    /// Looks for inequalities that the trial step has shown to be of the form `|h| - t`.
    fn find_bands(&self, frame: &mut Frame, values: &[f64], step: &[f64]) -> bool {
        let mut has_found = false;
        for (index, value) in values.iter().enumerate() {
            let normal = self.normal(index);
            let tangent = self.values[index] + dot(normal, step);
            let half = -(value + tangent) / 2.0;
            let is_mirrored = *value > 0.0 && tangent < 0.0;
            // A smooth row bends by far less over a step this short.
            let is_sharp = || value - tangent > 30.0 * norm(normal) * dot(step, step);
            let row = match frame.rows.at(index) {
                Row::Inequality | Row::GuessedBand(_)
                    if is_mirrored && half > 0.0 && self.values[index] <= 0.0 && is_sharp() =>
                {
                    Row::Band(half)
                }
                Row::Inequality if is_mirrored && half.abs() < MIRROR_TOLERANCE * value => Row::GuessedBand(0.0),
                _ => continue,
            };
            frame.rows.set(index, row);
            has_found = true;
        }
        has_found
    }

    /// Updates the Hessian of the Lagrangian from a step and the slopes at its end.
    fn learn(&mut self, frame: &Frame, Workspace { slopes, step, change, expected, .. }: &mut Workspace) {
        let dims = step.len();
        let slopes = Slopes::of(slopes, dims);
        subtract(change, slopes.gradient, &self.gradient);
        for (index, multiplier) in self.multipliers.iter().enumerate() {
            let (new, old) = (nth(slopes.jacobian, dims, index), self.normal(index));
            let side = if frame.rows.at(index).is_folded() && dot(new, old) < 0.0 { -1.0 } else { 1.0 };
            add_scaled(change, side * multiplier, new);
            add_scaled(change, -multiplier, old);
        }
        // Slopes such as that of a root may be huge on a bound, and say nothing of the free variables.
        for dim in frame.on_bounds(&self.at.trial) {
            if step[dim] * change[dim] <= 0.0 {
                change[dim] = 0.0;
            }
        }
        let mut curvature = dot(step, change);
        if !self.has_hessian {
            let boldness = if frame.has_dear_slopes && frame.rows.is_empty() { BOLD_START } else { 1.0 };
            let guess =
                if curvature > 0.0 { boldness * curvature / dot(step, step) } else { self.at.steepness / self.reach };
            self.hessian.set_diagonal(dims, guess);
            self.has_hessian = true;
        }
        self.hessian.multiply(step, expected);
        let assumed = dot(step, expected);
        let least_share = if frame.rows.is_empty() && curvature > 0.0 { 1e-6 } else { 0.2 };
        if curvature < least_share * assumed {
            let kept = (1.0 - least_share) * assumed / (assumed - curvature);
            for (change, expected) in change.iter_mut().zip(&*expected) {
                *change = kept * *change + (1.0 - kept) * expected;
            }
            curvature = least_share * assumed;
        }
        if assumed.is_normal() && curvature.is_normal() {
            self.hessian.add_outer(-1.0 / assumed, expected, expected);
            self.hessian.add_outer(1.0 / curvature, change, change);
        }
    }

    /// Factorises the task's Hessian, and gives the largest number on its diagonal.
    fn factorise(&self, frame: &Frame, qp: &mut Qp, steepness: f64) -> Option<f64> {
        let dims = self.gradient.len();
        // Without a floor, the free minimum of a linear problem would be so far away that the way back lost every digit.
        let floor = 1e-10 * self.at.residual.min(steepness);
        let mut tries = 0;
        while tries < RIDGES.len() {
            if self.task == Task::Restore {
                qp.root.set_diagonal(dims, 1.0);
            } else if self.has_hessian {
                qp.root.set_to(&self.hessian);
            } else {
                let slope = frame.free_slope(&self.at.position, &self.gradient);
                qp.root.set_diagonal(dims, (if slope.is_normal() { slope } else { 1.0 }) / self.reach);
            }
            let stiffness = qp.root.largest_on_diagonal();
            for dim in 0..dims {
                let entry = qp.root.at_mut(dim, dim);
                *entry += RIDGES[tries] * entry.abs() + floor;
            }
            if qp.root.factorise() {
                return Some(stiffness);
            }
            tries += 1;
        }
        None
    }

    /// Solves the task's quadratic program at the position.
    fn solve(&self, frame: &Frame, qp: &mut Qp) -> Option<Attempt> {
        let position = &self.at.position;
        let is_restoring = self.task == Task::Restore;
        let radius = if is_restoring { 1.0 } else { self.radius };
        let steepness = if is_restoring { 0.0 } else { self.at.steepness };
        let stiffness = self.factorise(frame, qp, steepness)?;
        for (dim, x) in position.iter().enumerate() {
            qp.gradient[dim] = if is_restoring { 0.0 } else { self.gradient[dim] };
            qp.low[dim] = (frame.low[dim] - x).max(-radius);
            qp.high[dim] = (frame.high[dim] - x).min(radius);
        }
        qp.jacobian[..self.jacobian.len()].copy_from_slice(&self.jacobian);
        let rounding = frame.epsilon * f64::from(1u32 << self.restorations);
        for (index, value) in self.values.iter().enumerate() {
            let [floor, ceiling] = frame.rows.at(index).limits(rounding * magnitude(self.normal(index), position));
            qp.floors[index] = floor - value;
            qp.ceilings[index] = ceiling - value;
        }
        let mut attempt = Attempt::WithMargins;
        loop {
            if qp.solve() {
                return Some(attempt);
            }
            if attempt == Attempt::WithMargins && self.drop_margins(frame, qp) {
                attempt = Attempt::WithoutMargins;
            } else if attempt == Attempt::Elastic || is_restoring {
                return None;
            } else {
                qp.make_elastic(ELASTIC_WEIGHT * (stiffness + steepness / radius));
                attempt = Attempt::Elastic;
            }
        }
    }

    /// Says whether the margins may have been all that was in the way, as when a constraint repeats a bound.
    fn drop_margins(&self, frame: &Frame, qp: &mut Qp) -> bool {
        let mut is_near = true;
        for (index, value) in self.values.iter().enumerate() {
            match frame.rows.at(index) {
                Row::Inequality => qp.ceilings[index] = -value,
                row if row.is_met(*value) => {
                    qp.floors[index] = qp.floors[index].min(0.0);
                    qp.ceilings[index] = qp.ceilings[index].max(0.0);
                }
                _ => {}
            }
            is_near &= qp.floors[index].max(-qp.ceilings[index]) <= 1e-3 * norm(self.normal(index));
        }
        is_near
    }

    /// Begins a line search along the program's step. Gives false if no step brings it nearer to the constraints.
    fn adopt(
        &mut self,
        frame: &Frame,
        Workspace { qp, change: lagrangian, .. }: &mut Workspace,
        is_elastic: bool,
    ) -> bool {
        let dims = self.gradient.len();
        let step = &qp.step[..dims];
        let was_elastic = self.aim == Aim::Approach;
        self.aim = if is_elastic { Aim::Approach } else { Aim::Optimise };
        lagrangian.copy_from_slice(&self.gradient);
        let mut slope = dot(&self.gradient, step);
        let mut at_stake = slope.abs();
        for (index, multiplier) in qp.multipliers.iter().enumerate() {
            let (row, value, normal) = (frame.rows.at(index), self.values[index], nth(&self.jacobian, dims, index));
            let penalty = match is_elastic {
                true => multiplier.abs(),
                false if was_elastic => 1.5 * multiplier.abs(),
                false => (1.5 * multiplier.abs()).max(0.5 * self.penalties[index]),
            };
            self.penalties[index] = penalty;
            slope += penalty * (row.violation(value + dot(normal, step)) - row.violation(value));
            at_stake += penalty * row.violation(value);
            add_scaled(lagrangian, *multiplier, normal);
        }
        self.at.residual = if is_elastic { f64::INFINITY } else { frame.free_slope(&self.at.position, lagrangian) };
        self.at.expected_gain = if is_elastic { f64::INFINITY } else { at_stake };
        self.at.leeway = if is_elastic { 0.0 } else { frame.rows.leeway(&qp.multipliers) };
        let merit = self.merit(frame, self.at.value, &self.values);
        if is_elastic && -slope < 1e-7 * (merit - self.at.value) {
            return false;
        }
        let is_held = is_elastic || qp.multipliers.iter().any(|multiplier| *multiplier != 0.0);
        let latitude = match is_held {
            true => f64::INFINITY,
            false if frame.has_dear_slopes => 1.3,
            false => 4.0,
        };
        self.line = Line::new(1.0, merit, slope, latitude);
        self.direction.copy_from_slice(step);
        self.multipliers.copy_from_slice(&qp.multipliers);
        true
    }

    fn try_step(&mut self, frame: &Frame) -> bool {
        self.at.try_step(frame, self.line.length, &self.direction, self.line.promise())
    }

    /// Where the value pulls into a band whose width is a guess, a wider guess finds the other side.
    fn widen_guesses(&mut self, frame: &mut Frame) -> bool {
        let mut has_widened = false;
        for index in 0..frame.rows.len() {
            if let Row::GuessedBand(half) = frame.rows.at(index)
                && self.multipliers[index] < 0.0
            {
                frame.rows.set(index, Row::GuessedBand((10.0 * half).max(1e-7 * norm(self.normal(index)))));
                self.multipliers[index] = 0.0;
                has_widened = true;
            }
        }
        has_widened
    }
}

impl Solver for Sqp {
    fn iterate(&self) -> &Iterate {
        &self.at
    }

    fn tell_values(&mut self, frame: &mut Frame, Workspace { outputs, step, .. }: &mut Workspace) -> Need {
        let (value, values) = (outputs[0], &outputs[1..]);
        if let Some(need) = self.at.begin(value) {
            return need;
        }
        if self.aim == Aim::Restore {
            return if value.is_finite() { Need::Slopes } else { self.at.rest() };
        }
        let is_first_try = self.line.is_first_try();
        subtract(step, &self.at.trial, &self.at.position);
        if is_first_try && value.is_finite() && self.find_bands(frame, values, step) {
            return self.next(Task::Descend);
        }
        let allowance = if is_first_try && self.aim == Aim::Optimise { self.allowance(frame) } else { 0.0 };
        let merit = if value.is_finite() { self.merit(frame, value, values) } else { f64::INFINITY };
        match self.line.judge(merit, allowance.min(10.0 * self.line.promise())) {
            Verdict::Accept => Need::Slopes,
            Verdict::Retry if self.try_step(frame) => Need::Values,
            _ => self.next(Task::Conclude),
        }
    }

    fn tell_slopes(&mut self, frame: &mut Frame, workspace: &mut Workspace) -> Need {
        subtract(&mut workspace.step, &self.at.trial, &self.at.position);
        let length = largest(&workspace.step);
        if length == 0.0 {
            // These are better slopes at a point where it had given up.
            self.aim = Aim::Optimise;
            self.restorations = 0;
        } else if self.aim != Aim::Restore {
            if self.aim == Aim::Optimise {
                self.learn(frame, workspace);
            }
            if self.line.length >= 1.0 {
                self.radius = self.radius.max(3.0 * length);
            } else if !frame.rows.is_empty() {
                self.radius = (2.0 * length).max(self.radius / 4.0);
            }
            if !frame.rows.is_empty() {
                let outputs = nth_mut(&mut self.earlier, 1 + self.values.len(), self.positions as usize % LOOK_BACK);
                outputs[0] = self.at.value;
                outputs[1..].copy_from_slice(&self.values);
                self.positions += 1;
            }
        }
        let slopes = Slopes::of(&workspace.slopes, self.gradient.len());
        self.at.accept(workspace.outputs[0]);
        self.at.steepness = largest(slopes.gradient);
        self.values.copy_from_slice(&workspace.outputs[1..]);
        self.gradient.copy_from_slice(slopes.gradient);
        self.jacobian.copy_from_slice(slopes.jacobian);
        self.next(if self.aim == Aim::Restore { Task::Restore } else { Task::Descend })
    }

    fn choose_step(&mut self, frame: &mut Frame, workspace: &mut Workspace) -> Need {
        loop {
            if self.task != Task::Descend {
                let is_feasible = frame.rows.are_met(&self.values);
                let has_widened = is_feasible && self.task == Task::Conclude && self.widen_guesses(frame);
                if (is_feasible && !has_widened) || self.restorations >= MOST_RESTORATIONS {
                    break;
                }
                self.restorations += 1;
                self.task = if has_widened { Task::Descend } else { Task::Restore };
            }
            let attempt = self.solve(frame, &mut workspace.qp);
            if self.task == Task::Restore {
                self.aim = Aim::Restore;
                if attempt.is_none() {
                    break;
                }
                frame.place(&mut self.at.trial, &self.at.position, 1.0, &workspace.qp.step);
                if self.at.trial != self.at.position {
                    return Need::Values;
                }
            } else if let Some(attempt) = attempt {
                if !self.adopt(frame, workspace, attempt == Attempt::Elastic) {
                    break;
                }
                if self.try_step(frame) {
                    return Need::Values;
                }
                self.task = Task::Conclude;
            } else if self.has_hessian {
                self.has_hessian = false;
            } else {
                self.task = Task::Conclude;
            }
        }
        self.at.rest()
    }
}

impl Stow for Sqp {
    fn stow(&mut self, shelf: &mut impl Shelf) {
        self.at.stow(shelf);
        shelf.number(&mut self.radius);
        shelf.number(&mut self.reach);
        self.line.stow(shelf);
        let mut aim = self.aim as u64;
        shelf.count(&mut aim);
        self.aim = match aim {
            0 => Aim::Optimise,
            1 => Aim::Approach,
            _ => Aim::Restore,
        };
        shelf.count(&mut self.restorations);
        shelf.numbers(&mut self.values);
        shelf.numbers(&mut self.gradient);
        shelf.numbers(&mut self.jacobian);
        shelf.flag(&mut self.has_hessian);
        shelf.numbers(&mut self.hessian.cells);
        shelf.numbers(&mut self.direction);
        shelf.numbers(&mut self.multipliers);
        shelf.numbers(&mut self.penalties);
        shelf.numbers(&mut self.earlier);
        shelf.count(&mut self.positions);
    }
}
