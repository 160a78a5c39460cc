//! Watches a local solver: gives it its slopes in its own variables, and judges when it should end, and how.

use super::vectors::{largest, nth, nth_mut};
use super::{Frame, Need, Numbers, Rivals, Shelf, Solver, Store, Stow, Workspace};
use crate::outcome::Score;
use serde::{Deserialize, Serialize};

/// A step at least this long shows what a slope is away from the minimum.
pub const LONG_STEP: f64 = 1e-3;
/// The test of optimality: the slope that nothing balances must have fallen to this share of that.
const OPTIMALITY: f64 = 1e-3;
/// Minima whose values differ by less than this share of the rise over a long step are one.
const RESOLUTION: f64 = 1e-9;
/// A descent that is further than this from a minimum, in scaled variables, is not at it.
const NEAR: f64 = 1e-4;
/// An infinite slope counts as this many times the largest finite one.
const INFINITE_SLOPE: f64 = 1e3;

/// How a descent ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ending {
    /// The test of optimality holds.
    Optimal,
    /// It was stopped near a minimum that is known, or that is no better than one that is.
    Settled,
    /// It could get no further although there is a slope, as at a kink.
    Stalled,
    /// There was no slope to follow.
    Flat,
}

/// Where a solver has stopped.
#[derive(Clone, Copy)]
pub struct Rest {
    pub ending: Ending,
    /// The value at its position, which may miss a constraint.
    pub value: f64,
    /// How far apart two values can be, and still be this minimum's.
    pub resolution: f64,
    /// Whether its variables were scaled finely enough to resolve its position.
    pub is_resolved: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Course<S> {
    /// What a solver's variable is multiplied by. Each is a power of two, so that nothing is rounded.
    pub units: Numbers,
    pub frame: Frame,
    pub solver: S,
    /// The steps that it may take unless it is ahead.
    patience: u64,
    steps: u64,
    /// The steps in a row that have promised too little.
    idle_steps: u64,
    /// Where the last long step ended, the slope there, and the slope where it began.
    landmark: Numbers,
    landmark_slope: f64,
    distant_slope: f64,
}

impl<S: Solver> Course<S> {
    pub fn new(units: Numbers, frame: Frame, solver: S, patience: u64, store: &mut Store) -> Course<S> {
        let landmark = store.take(units.len());
        Course {
            units,
            frame,
            solver,
            patience,
            steps: 0,
            idle_steps: 0,
            landmark,
            landmark_slope: 0.0,
            distant_slope: 0.0,
        }
    }

    /// Takes the outputs at the trial point. `sign` makes the first of them one to minimise.
    pub fn tell_values(&mut self, outputs: &[f64], sign: f64, workspace: &mut Workspace) -> Need {
        workspace.outputs.copy_from_slice(outputs);
        workspace.outputs[0] = minimised(outputs, sign);
        self.solver.tell_values(&mut self.frame, workspace)
    }

    /// Takes the outputs at the trial point with their derivatives by the user's variables, and says if it has ended.
    ///
    /// `chain` gives a coordinate's variable, and the derivative of that by the coordinate.
    pub fn tell_exactly(
        &mut self,
        (row, user_dims): (&[f64], usize),
        sign: f64,
        chain: impl Fn(usize) -> (usize, f64),
        rivals: &Rivals,
        workspace: &mut Workspace,
    ) -> Option<Ending> {
        let (outputs, derivatives) = row.split_at(workspace.outputs.len());
        let mut need = self.tell_values(outputs, sign, workspace);
        let has_moved = need == Need::Slopes;
        if has_moved {
            self.scale_derivatives((derivatives, user_dims), sign, chain, workspace);
            need = self.give_slopes(workspace);
        }
        match self.after_choosing(need, workspace) {
            Need::Values if !has_moved => None,
            need => {
                self.note_step();
                if need == Need::Nothing { Some(self.verdict()) } else { self.give_up(rivals) }
            }
        }
    }

    /// What the solver needs once it has chosen its step, if it has one to choose.
    pub fn after_choosing(&mut self, need: Need, workspace: &mut Workspace) -> Need {
        if need == Need::Step { self.solver.choose_step(&mut self.frame, workspace) } else { need }
    }

    /// Turns derivatives by the user's variables into those by the solver's.
    fn scale_derivatives(
        &self,
        (derivatives, user_dims): (&[f64], usize),
        sign: f64,
        chain: impl Fn(usize) -> (usize, f64),
        workspace: &mut Workspace,
    ) {
        let (dims, outputs) = (self.units.len(), workspace.outputs.len());
        let (slopes, curvature) = derivatives.split_at(outputs * user_dims);
        let link = |dim: usize| {
            let (variable, stretch) = chain(dim);
            (variable, self.units[dim] * stretch)
        };
        for output in 0..outputs {
            let sign = if output == 0 { sign } else { 1.0 };
            let slopes = nth(slopes, user_dims, output);
            for (dim, slope) in nth_mut(&mut workspace.slopes, dims, output).iter_mut().enumerate() {
                let (variable, factor) = link(dim);
                *slope = sign * factor * slopes[variable];
            }
        }
        if curvature.is_empty() || workspace.curvature.is_empty() {
            return;
        }
        for row in 0..dims {
            let (first, factor) = link(row);
            for column in 0..row + 1 {
                let (second, other) = link(column);
                let entry = factor * curvature[first * (first + 1) / 2 + second] * other;
                workspace.curvature[row * (row + 1) / 2 + column] = if entry.is_finite() { sign * entry } else { 0.0 };
            }
        }
    }

    /// Makes the workspace's slopes finite, and tells the solver.
    pub fn give_slopes(&mut self, workspace: &mut Workspace) -> Need {
        for output in 0..workspace.outputs.len() {
            let gradient = nth_mut(&mut workspace.slopes, self.units.len(), output);
            if !gradient.iter().sum::<f64>().is_finite() {
                let finite = gradient.iter().filter(|slope| slope.is_finite());
                let finite = finite.fold(0.0, |most: f64, slope| most.max(slope.abs()));
                let limit = INFINITE_SLOPE * if finite > 0.0 { finite.min(1e300) } else { 1.0 };
                for slope in gradient {
                    *slope = if slope.is_nan() { 0.0 } else { slope.clamp(-limit, limit) };
                }
            }
        }
        self.solver.tell_slopes(&mut self.frame, workspace)
    }

    pub fn note_step(&mut self) {
        self.steps += 1;
        let at = self.solver.iterate();
        if self.landmark_slope == 0.0 && self.distant_slope == 0.0 {
            self.distant_slope = at.steepness;
        } else if self.landmark.iter().zip(&at.position).any(|(a, b)| (a - b).abs() > LONG_STEP) {
            self.distant_slope = self.landmark_slope;
        } else {
            return;
        }
        self.landmark.copy_from_slice(&at.position);
        self.landmark_slope = at.steepness;
    }

    /// Why to stop a descent that could go on, if there is a reason.
    pub fn give_up(&mut self, rivals: &Rivals) -> Option<Ending> {
        let at = self.solver.iterate();
        let is_ahead = rivals.is_beaten_by(at.value) && at.expected_gain.is_finite();
        if self.steps > if is_ahead { 20 * self.patience } else { self.patience } {
            return Some(self.verdict());
        }
        if !rivals.may_settle {
            return None;
        }
        let resolution = self.resolution();
        if rivals.best.violation == 0.0 && (at.value - rivals.best.value).abs().max(at.expected_gain) <= resolution {
            return Some(Ending::Settled);
        }
        self.idle_steps = if at.expected_gain < rivals.least_gain(at.value) { self.idle_steps + 1 } else { 0 };
        (self.idle_steps >= 2).then_some(Ending::Settled)
    }

    /// How it would end if it went no further.
    pub fn verdict(&self) -> Ending {
        let at = self.solver.iterate();
        let share = OPTIMALITY.max(100.0 * self.frame.epsilon.sqrt());
        match self.distant_slope {
            slope if slope == 0.0 && self.frame.rows.is_empty() => Ending::Flat,
            slope if at.residual <= share * slope.max(at.steepness) => Ending::Optimal,
            _ => Ending::Stalled,
        }
    }

    fn resolution(&self) -> f64 {
        let at = self.solver.iterate();
        let rise = LONG_STEP * self.distant_slope * RESOLUTION.max(self.frame.epsilon);
        // A start beside a pole is so steep that its slope says nothing of the values where the descent has got to.
        let rise = rise.min(NEAR * at.steepness).min(f64::MAX);
        rise + 2.0 * at.leeway + Score::rounding(at.value, self.frame.epsilon)
    }

    pub fn rest(&self, ending: Ending) -> Rest {
        let at = self.solver.iterate();
        let is_resolved =
            |(dim, x): (usize, &f64)| x.abs() > 1e-4 || *x <= self.frame.low[dim] || *x >= self.frame.high[dim];
        let is_resolved = largest(&at.position).is_finite() && at.position.iter().enumerate().all(is_resolved);
        Rest { ending, value: at.value, resolution: self.resolution(), is_resolved }
    }
}

/// The value that a solver is given for some outputs.
pub fn minimised(outputs: &[f64], sign: f64) -> f64 {
    if outputs.iter().all(|output| output.is_finite()) { sign * outputs[0] } else { f64::INFINITY }
}

impl<S: Stow> Stow for Course<S> {
    fn stow(&mut self, shelf: &mut impl Shelf) {
        shelf.count(&mut self.patience);
        shelf.count(&mut self.steps);
        shelf.count(&mut self.idle_steps);
        shelf.number(&mut self.landmark_slope);
        shelf.number(&mut self.distant_slope);
        shelf.numbers(&mut self.landmark);
        shelf.numbers(&mut self.units);
        self.frame.stow(shelf);
        self.solver.stow(shelf);
    }
}

impl Stow for Rest {
    fn stow(&mut self, shelf: &mut impl Shelf) {
        let mut ending = self.ending as u64;
        shelf.count(&mut ending);
        self.ending = match ending {
            0 => Ending::Optimal,
            1 => Ending::Settled,
            2 => Ending::Stalled,
            _ => Ending::Flat,
        };
        shelf.number(&mut self.value);
        shelf.number(&mut self.resolution);
        shelf.flag(&mut self.is_resolved);
    }
}
