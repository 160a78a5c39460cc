//! The part of a descent that moves the continuous variables. It scales them for a local solver, and gets it its slopes.

use super::differences::Differences;
use super::finding::{Ending, Rivals};
use crate::algorithms::host::matrix::largest;
use crate::algorithms::host::{Answers, Terrain};
use crate::algorithms::local::{Frame, Kind, Need, Row, Slopes, Solver};
use crate::outcome::Score;
use crate::problem::Order;
use serde::{Deserialize, Serialize};

/// A step at least this long shows what a slope is away from the minimum.
const LONG_STEP: f64 = 1e-3;
/// The test of optimality: the slope that nothing balances must have fallen to this share of that.
const OPTIMALITY: f64 = 1e-3;
/// Minima whose values differ by less than this share of the rise over a long step are one.
const RESOLUTION: f64 = 1e-9;
/// A descent that is further than this from a minimum, in scaled variables, is not at it.
const SHORT_STEP: f64 = 1e-4;
/// An infinite slope counts as this many times the largest finite one.
const INFINITE_SLOPE: f64 = 1e3;

#[derive(Clone, Serialize, Deserialize)]
pub struct Smooth {
    /// What a solver's variable is multiplied by. Each is a power of two, so that nothing is rounded.
    units: Vec<f64>,
    frame: Frame,
    kind: Kind,
    solver: Solver,
    differences: Differences,
    /// Where the last long step ended, the slope there, and the slope where it began.
    landmark: (Vec<f64>, f64),
    distant_slope: f64,
    /// The outputs at the solver's position, if slopes come from differences.
    outputs: Vec<f64>,
    steps: u64,
    /// The steps in a row that have promised too little.
    idle_steps: u32,
}

/// Memory that descents share.
#[derive(Clone, Default)]
pub struct Workspace {
    outputs: Vec<f64>,
    slopes: Vec<f64>,
    curvature: Vec<f64>,
}

/// The rows that a problem's solvers begin with.
pub fn rows(terrain: &Terrain) -> Vec<Row> {
    let outputs = terrain.scorer.outputs;
    let band = |index: usize| terrain.insight.bands.get(index).copied().flatten();
    let constraints = (0..outputs.constraints).map(|index| band(index).map_or(Row::Inequality, Row::Band));
    constraints
        .chain(std::iter::repeat_n(Row::Equality(terrain.scorer.equality_tolerance), outputs.equalities))
        .collect()
}

fn power_of_two_below(size: f64) -> f64 {
    f64::from_bits(size.clamp(1e-300, 1e300).to_bits() & f64::INFINITY.to_bits())
}

impl Smooth {
    /// `sizes` has a long step for each coordinate, and `reach` is the share of it that the first step takes.
    pub fn new(terrain: &Terrain, kind: Kind, point: &[f64], sizes: &[f64], reach: f64) -> Smooth {
        let width = |dim: &usize| terrain.extents[*dim].width();
        let zoom = terrain.continuous.iter().map(|dim| sizes[*dim] / width(dim)).fold(0.0, f64::max);
        // A few pairs cannot undo sizes that differ by chance, as a dense Hessian can.
        let size =
            |dim: &usize| if matches!(kind, Kind::Lbfgs | Kind::Lagrangian) { zoom * width(dim) } else { sizes[*dim] };
        let units: Vec<f64> = terrain.continuous.iter().map(|dim| power_of_two_below(1.4 * size(dim))).collect();
        let scaled = |of: &dyn Fn(usize) -> f64| -> Vec<f64> {
            terrain.continuous.iter().zip(&units).map(|(dim, unit)| of(*dim) / unit).collect()
        };
        let frame = Frame {
            low: scaled(&|dim| terrain.extents[dim].low),
            high: scaled(&|dim| terrain.extents[dim].high),
            rows: rows(terrain),
            epsilon: terrain.epsilon,
            has_dear_slopes: terrain.order() == Order::Values,
        };
        Smooth {
            solver: Solver::new(kind, &frame, scaled(&|dim| point[dim]), reach),
            units,
            kind,
            frame,
            differences: Differences::default(),
            landmark: (Vec::new(), 0.0),
            distant_slope: 0.0,
            outputs: Vec::new(),
            steps: 0,
            idle_steps: 0,
        }
    }

    /// Appends its next points, whose integers are those of `point`.
    pub fn ask(&self, terrain: &Terrain, point: &[f64], coordinates: &mut Vec<f64>) {
        let trial = &self.solver.iterate().trial;
        let mut append = |nudge: Option<(usize, f64)>| {
            let start = coordinates.len();
            coordinates.extend_from_slice(point);
            self.write(terrain, trial, &mut coordinates[start..]);
            if let Some((index, x)) = nudge {
                coordinates[start + terrain.continuous[index]] = x * self.units[index];
            }
        };
        if self.differences.is_waiting() {
            self.differences.ask(&self.frame, trial).map(Some).for_each(append);
        } else {
            append(None);
        }
    }

    fn write(&self, terrain: &Terrain, scaled: &[f64], point: &mut [f64]) {
        terrain.continuous.iter().zip(scaled).zip(&self.units).for_each(|((dim, x), unit)| point[*dim] = x * unit);
    }

    /// Puts the solver's position into `point`, and gives the value there as if it met the constraints.
    pub fn position(&self, terrain: &Terrain, point: &mut [f64]) -> Score {
        self.write(terrain, &self.solver.iterate().position, point);
        Score { violation: 0.0, value: self.solver.iterate().value }
    }

    /// How far apart two values can be, and still be this minimum's.
    pub fn resolution(&self) -> f64 {
        let at = self.solver.iterate();
        let rise = LONG_STEP * self.distant_slope * RESOLUTION.max(self.frame.epsilon);
        // A start beside a pole is so steep that its slope says nothing of the values where the descent has got to.
        let rise = rise.min(SHORT_STEP * at.steepness).min(f64::MAX);
        rise + 2.0 * at.leeway + Score::rounding(at.value, self.frame.epsilon)
    }

    pub fn tell(
        &mut self,
        terrain: &Terrain,
        answers: Answers<'_>,
        rivals: &Rivals,
        workspace: &mut Workspace,
    ) -> Option<Ending> {
        let width = terrain.outputs();
        workspace.outputs.clear();
        for index in 0..answers.len() {
            let row = answers.row(index);
            let is_defined = row[..width].iter().all(|output| output.is_finite());
            workspace.outputs.push(if is_defined { terrain.sign() * row[0] } else { f64::INFINITY });
            workspace.outputs.extend(&row[1..width]);
        }
        let need = if self.differences.is_waiting() {
            let trial = &self.solver.iterate().trial;
            self.outputs = self.differences.tell(&self.frame, trial, &workspace.outputs, &mut workspace.slopes)?;
            workspace.outputs.clone_from(&self.outputs);
            self.give_slopes(workspace)
        } else {
            match self.solver.tell_values(&mut self.frame, workspace.outputs[0], &workspace.outputs[1..]) {
                Need::Slopes if terrain.order() == Order::Values => {
                    self.differences.begin(&self.solver.iterate().trial, &workspace.outputs);
                    return None;
                }
                Need::Slopes => {
                    self.scale_derivatives(terrain, answers, workspace);
                    self.give_slopes(workspace)
                }
                Need::Values if self.kind != Kind::TrustRegion => return None,
                need => need,
            }
        };
        self.note_step();
        match need {
            Need::Nothing => self.conclude(rivals),
            _ => self.give_up(rivals),
        }
    }

    /// Turns derivatives by the user's variables into those by the solver's.
    fn scale_derivatives(&self, terrain: &Terrain, answers: Answers<'_>, workspace: &mut Workspace) {
        let (point, row) = (answers.point(0), answers.row(0));
        let (slopes, rest) = row[terrain.outputs()..].split_at(terrain.outputs() * terrain.user_dims);
        let chain = terrain.continuous.iter().zip(&self.units).map(|(dim, unit)| {
            let extent = &terrain.extents[*dim];
            (extent.dim, unit * extent.stretch(point[*dim]))
        });
        workspace.slopes.clear();
        for (output, slopes) in slopes.chunks_exact(terrain.user_dims).enumerate() {
            let sign = if output == 0 { terrain.sign() } else { 1.0 };
            workspace.slopes.extend(chain.clone().map(|(dim, factor)| sign * factor * slopes[dim]));
        }
        workspace.curvature.clear();
        if self.kind == Kind::Marquardt {
            for (index, (first, factor)) in chain.clone().enumerate() {
                let entries = chain
                    .clone()
                    .take(index + 1)
                    .map(|(second, other)| factor * rest[first * (first + 1) / 2 + second] * other);
                workspace
                    .curvature
                    .extend(entries.map(|entry| if entry.is_finite() { terrain.sign() * entry } else { 0.0 }));
            }
        }
    }

    fn give_slopes(&mut self, Workspace { outputs, slopes, curvature }: &mut Workspace) -> Need {
        for gradient in slopes.chunks_exact_mut(self.units.len()) {
            if !gradient.iter().sum::<f64>().is_finite() {
                let finite = gradient
                    .iter()
                    .filter(|slope| slope.is_finite())
                    .fold(0.0, |most: f64, slope| most.max(slope.abs()));
                let limit = INFINITE_SLOPE * if finite > 0.0 { finite.min(1e300) } else { 1.0 };
                gradient
                    .iter_mut()
                    .for_each(|slope| *slope = if slope.is_nan() { 0.0 } else { slope.clamp(-limit, limit) });
            }
        }
        let (gradient, jacobian) = slopes.split_at(self.units.len());
        self.solver.tell_slopes(&mut self.frame, outputs[0], &outputs[1..], Slopes { gradient, jacobian, curvature })
    }

    fn note_step(&mut self) {
        self.steps += 1;
        let at = self.solver.iterate();
        let (landmark, slope) = &mut self.landmark;
        if *slope == 0.0 && self.distant_slope == 0.0 {
            self.distant_slope = at.steepness;
        } else if landmark.iter().zip(&at.position).any(|(a, b)| (a - b).abs() > LONG_STEP) {
            self.distant_slope = *slope;
        } else {
            return;
        }
        landmark.clone_from(&at.position);
        *slope = at.steepness;
    }

    /// Why to stop a descent that could go on, if there is a reason.
    fn give_up(&mut self, rivals: &Rivals) -> Option<Ending> {
        let at = self.solver.iterate();
        let dims = self.units.len() as u64;
        let is_ahead = rivals.is_beaten_by(at.value);
        let patience = match self.kind {
            Kind::Marquardt | Kind::Sqp => 60 + 10 * dims,
            Kind::Lbfgs | Kind::Lagrangian | Kind::TrustRegion => 200 + 40 * dims,
        };
        if self.steps > if is_ahead && at.expected_gain.is_finite() { 20 * patience } else { patience } {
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

    /// Follows the solver's last step. A descent that matters goes on with better differences, if it can.
    fn conclude(&mut self, rivals: &Rivals) -> Option<Ending> {
        let at = self.solver.iterate();
        let verdict = self.verdict();
        let matters = rivals.is_beaten_by(at.value) || !rivals.may_settle;
        if !matters || self.outputs.is_empty() || verdict == Ending::Flat {
            return Some(verdict);
        }
        if !self.differences.is_central {
            self.differences.is_central = true;
            self.differences.begin(&at.trial, &self.outputs);
        } else if verdict == Ending::Stalled && self.differences.widen() {
            // The function's own rounding may have spoilt the slopes, and so all that the solver has learnt.
            self.solver = Solver::new(self.kind, &self.frame, at.position.clone(), LONG_STEP);
        } else {
            return Some(verdict);
        }
        None
    }

    fn verdict(&self) -> Ending {
        let at = self.solver.iterate();
        let share = OPTIMALITY.max(100.0 * self.frame.epsilon.sqrt());
        match self.distant_slope {
            0.0 if self.frame.rows.is_empty() => Ending::Flat,
            slope if at.residual <= share * slope.max(at.steepness) => Ending::Optimal,
            _ => Ending::Stalled,
        }
    }

    /// Whether its variables were scaled finely enough to resolve the point that it reached.
    pub fn is_resolved(&self) -> bool {
        let position = &self.solver.iterate().position;
        let is_resolved =
            |(dim, x): (usize, &f64)| x.abs() > 1e-4 || *x <= self.frame.low[dim] || *x >= self.frame.high[dim];
        largest(position).is_finite() && position.iter().enumerate().all(is_resolved)
    }
}
