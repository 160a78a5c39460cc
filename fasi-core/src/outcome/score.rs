//! How points are ranked on the host.

use crate::real::Real;

use serde::{Deserialize, Serialize};
use std::cmp::Ordering;

/// Lower is better: the smaller violation, and then the smaller value. It holds no NaN.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Serialize, Deserialize)]
pub struct Score {
    pub violation: f64,
    /// Negated if the search maximises.
    pub value: f64,
}

impl Score {
    /// The score of a point that has no value.
    pub const WORST: Score = Score { violation: f64::INFINITY, value: f64::INFINITY };

    pub fn new<T: Real>(value: T, constraints: &[T], is_maximised: bool) -> Score {
        Score::under(value.into(), constraints.iter().map(|constraint| (*constraint).into()), is_maximised)
    }

    /// The score of a value under constraints that are each met at 0 or below.
    pub fn under(value: f64, constraints: impl Iterator<Item = f64>, is_maximised: bool) -> Score {
        let excess = |constraint: f64| if constraint <= 0.0 { 0.0 } else { constraint };
        let score = Score {
            violation: constraints.map(excess).fold(0.0, |sum, excess| sum + excess),
            value: if is_maximised { -value } else { value },
        };
        if score.violation < f64::INFINITY && score.value < f64::INFINITY { score } else { Score::WORST }
    }

    pub fn order(&self, other: &Score) -> Ordering {
        self.partial_cmp(other).unwrap_or(Ordering::Equal)
    }

    /// What ranks it among points that are all feasible, or all not.
    pub fn measure(self) -> f64 {
        if self.violation > 0.0 { self.violation } else { self.value }
    }

    /// Infinite unless both are feasible or neither is.
    pub fn distance(self, other: Score) -> f64 {
        match (self.violation > 0.0) == (other.violation > 0.0) {
            _ if self == other => 0.0,
            true => (self.measure() - other.measure()).abs(),
            false => f64::INFINITY,
        }
    }

    /// How far rounding may leave two descents to one minimum apart, in a type of this epsilon.
    pub fn rounding(value: f64, epsilon: f64) -> f64 {
        Some((32.0 * epsilon).max(1e-10) * value.abs()).filter(|rounding| rounding.is_finite()).unwrap_or(0.0)
    }

    /// Whether the two differ by no more than rounding in a type of this epsilon.
    pub fn is_level_with(self, other: Score, epsilon: f64) -> bool {
        self == other || self.distance(other) <= 4.0 * epsilon * self.measure().abs().min(other.measure().abs())
    }
}

/// A point with all that the objective said of it.
#[derive(Clone, Debug)]
pub struct EvaluatedPoint {
    pub position: Vec<f64>,
    pub values: Vec<f64>,
    /// The inequalities, and then the equalities with their signs.
    pub constraints: Vec<f64>,
    pub score: Score,
}
