//! Local solvers. Each is a state machine that names one trial point at a time, so that many can share a batch.
//!
//! They minimise, and know nothing of the user's variables: a descent scales those so that a step of 1 is long.

mod lagrangian;
mod lbfgs;
mod line;
mod marquardt;
mod model;
mod qp;
mod rows;
mod sqp;
mod trust_region;

pub use rows::Row;

use lagrangian::Lagrangian;
use lbfgs::Lbfgs;
use marquardt::Marquardt;
use serde::{Deserialize, Serialize};
use sqp::Sqp;
use trust_region::TrustRegion;

/// A variable nearer to zero than this is resolved no more finely than one of this size.
const NEAR_ZERO: f64 = 1e-6;

/// Which solver.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Kind {
    Lbfgs,
    Marquardt,
    Sqp,
    Lagrangian,
    TrustRegion,
}

/// What a solver is to stay within, and how well it can know the function.
#[derive(Clone, Serialize, Deserialize)]
pub struct Frame {
    pub low: Vec<f64>,
    pub high: Vec<f64>,
    /// One for each constraint and each equality.
    pub rows: Vec<Row>,
    /// The machine epsilon of the objective's type.
    pub epsilon: f64,
    /// Whether slopes cost many evaluations, so that it pays to search each line with care.
    pub has_dear_slopes: bool,
}

impl Frame {
    /// Puts `from + length * direction`, moved into the bounds, into `point`.
    fn place(&self, point: &mut [f64], from: &[f64], length: f64, direction: &[f64]) {
        let limits = self.low.iter().zip(&self.high);
        for (((x, from), direction), (low, high)) in point.iter_mut().zip(from).zip(direction).zip(limits) {
            let moved = from + length * direction;
            // Rounding must not leave a variable just short of the bound that its step was aimed at.
            let slack = 2.0 * f64::EPSILON * (length * direction).abs();
            *x = match moved {
                _ if moved <= low + slack => *low,
                _ if moved >= high - slack => *high,
                _ => moved,
            };
        }
    }

    /// Whether two points differ by more than rounding.
    fn are_apart(&self, a: &[f64], b: &[f64]) -> bool {
        a.iter().zip(b).any(|(a, b)| (a - b).abs() > self.epsilon * a.abs().max(NEAR_ZERO))
    }

    /// Whether a change in a value is lost in its rounding.
    fn is_negligible(&self, change: f64, value: f64) -> bool {
        change.is_nan() || change <= self.epsilon * value.abs()
    }

    fn on_bounds<'a>(&'a self, point: &'a [f64]) -> impl Iterator<Item = usize> + 'a {
        let limits = self.low.iter().zip(&self.high);
        point.iter().zip(limits).enumerate().filter(|(_, (x, (low, high)))| x <= low || x >= high).map(|(dim, _)| dim)
    }

    /// Whether a variable is on a bound that its slope presses it against.
    #[inline]
    fn is_pinned(&self, dim: usize, x: f64, slope: f64) -> bool {
        (x <= self.low[dim] && slope > 0.0) || (x >= self.high[dim] && slope < 0.0)
    }

    /// The largest slope that no bound holds back.
    fn free_slope(&self, point: &[f64], gradient: &[f64]) -> f64 {
        let free = (0..point.len()).filter(|dim| !self.is_pinned(*dim, point[*dim], gradient[*dim]));
        free.map(|dim| gradient[dim].abs()).fold(0.0, f64::max)
    }
}

/// The derivatives at a point. All are finite.
#[derive(Clone, Copy)]
pub struct Slopes<'a> {
    pub gradient: &'a [f64],
    /// A gradient for each row of the frame.
    pub jacobian: &'a [f64],
    /// The lower triangle of the Gauss-Newton matrix, row by row, if the value is a sum of squares.
    pub curvature: &'a [f64],
}

/// What a solver needs next.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Need {
    /// The values at its trial point.
    Values,
    /// The slopes at its trial point, whose values it has just been told.
    Slopes,
    /// Nothing, since it can get no further. It may still be told better slopes at its position.
    Nothing,
}

/// Where a solver stands.
#[derive(Clone, Serialize, Deserialize)]
pub struct Iterate {
    pub position: Vec<f64>,
    /// This is NaN until the start has been evaluated.
    pub value: f64,
    /// The point to evaluate next.
    pub trial: Vec<f64>,
    /// What it expects to gain by going on, with any violation counted in.
    pub expected_gain: f64,
    /// The largest slope that neither a bound nor a constraint balances. It is 0 at a point that meets the KKT conditions.
    pub residual: f64,
    /// The largest slope of the value.
    pub steepness: f64,
    /// How much lower the value could be if each equality used up its tolerance.
    pub leeway: f64,
}

impl Iterate {
    fn at(start: Vec<f64>) -> Iterate {
        Iterate {
            position: start.clone(),
            value: f64::NAN,
            trial: start,
            expected_gain: f64::INFINITY,
            residual: f64::INFINITY,
            steepness: 0.0,
            leeway: 0.0,
        }
    }

    /// What follows the values at the start, if those are what has been told.
    fn begin(&self, value: f64) -> Option<Need> {
        self.value.is_nan().then_some(if value.is_finite() { Need::Slopes } else { Need::Nothing })
    }

    fn accept(&mut self, value: f64) {
        self.position.copy_from_slice(&self.trial);
        self.value = value;
    }

    /// Ends the descent at its position.
    fn rest(&mut self) -> Need {
        self.trial.copy_from_slice(&self.position);
        Need::Nothing
    }
}

/// One run of a local solver.
#[derive(Clone, Serialize, Deserialize)]
pub enum Solver {
    Lbfgs(Lbfgs),
    Marquardt(Marquardt),
    Sqp(Sqp),
    Lagrangian(Lagrangian),
    TrustRegion(TrustRegion),
}

impl Solver {
    /// `reach` is about the length of the first step.
    pub fn new(kind: Kind, frame: &Frame, start: Vec<f64>, reach: f64) -> Solver {
        match kind {
            Kind::Lbfgs => Solver::Lbfgs(Lbfgs::new(start, reach)),
            Kind::Marquardt => Solver::Marquardt(Marquardt::new(start)),
            Kind::Sqp => Solver::Sqp(Sqp::new(frame, start, reach)),
            Kind::Lagrangian => Solver::Lagrangian(Lagrangian::new(start, reach)),
            Kind::TrustRegion => Solver::TrustRegion(TrustRegion::new(frame, start, reach)),
        }
    }

    pub fn iterate(&self) -> &Iterate {
        match self {
            Solver::Lbfgs(solver) => &solver.at,
            Solver::Marquardt(solver) => &solver.at,
            Solver::Sqp(solver) => &solver.at,
            Solver::Lagrangian(solver) => &solver.at,
            Solver::TrustRegion(solver) => &solver.at,
        }
    }

    /// Takes the value and the rows at the trial point. The value is infinite if any of them is not finite.
    pub fn tell_values(&mut self, frame: &mut Frame, value: f64, rows: &[f64]) -> Need {
        match self {
            Solver::Lbfgs(solver) => solver.tell_value(frame, value),
            Solver::Marquardt(solver) => solver.tell_value(frame, value),
            Solver::Sqp(solver) => solver.tell_values(frame, value, rows),
            Solver::Lagrangian(solver) => solver.tell_value(frame, value),
            Solver::TrustRegion(solver) => solver.tell_values(frame, value, rows),
        }
    }

    /// Takes the slopes at the trial point, with its values once more.
    pub fn tell_slopes(&mut self, frame: &mut Frame, value: f64, rows: &[f64], slopes: Slopes<'_>) -> Need {
        match self {
            Solver::Lbfgs(solver) => solver.tell_gradient(frame, value, slopes.gradient),
            Solver::Marquardt(solver) => solver.tell_slopes(frame, value, slopes),
            Solver::Sqp(solver) => solver.tell_slopes(frame, value, rows, slopes),
            Solver::Lagrangian(solver) => solver.tell_slopes(frame, value, rows, slopes),
            Solver::TrustRegion(_) => Need::Nothing,
        }
    }
}
