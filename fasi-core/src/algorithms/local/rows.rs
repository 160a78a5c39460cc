//! Constraints and equalities as the solvers see them.

use serde::{Deserialize, Serialize};

/// One output of the objective that must be kept within limits.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Row {
    /// It is met at 0 or below.
    Inequality,
    /// It is met within this tolerance of 0, and solvers aim for 0.
    Equality(f64),
    /// It is `|h| - t` for this `t`. A step that lowered its tangent below `-2 t` would come out on the other side.
    Band(f64),
    /// It has behaved like a band, and `t` is only a guess.
    GuessedBand(f64),
}

impl Row {
    /// What its tangent must stay within, so that it is met with a margin for rounding.
    pub(super) fn limits(self, margin: f64) -> [f64; 2] {
        match self {
            Row::Inequality => [f64::NEG_INFINITY, -margin],
            Row::Equality(_) => [0.0, 0.0],
            Row::Band(half) => [margin.min(half) - 2.0 * half, -margin.min(half)],
            Row::GuessedBand(half) => [-margin.max(2.0 * half), -margin],
        }
    }

    /// How far a value is from where solvers aim.
    pub fn violation(self, value: f64) -> f64 {
        if let Row::Equality(_) = self { value.abs() } else { value.max(0.0) }
    }

    pub fn is_met(self, value: f64) -> bool {
        if let Row::Equality(tolerance) = self { value.abs() <= tolerance } else { value <= 0.0 }
    }

    /// Whether it is a band, or may yet turn out to be one.
    pub fn may_be_folded(self) -> bool {
        !matches!(self, Row::Equality(_))
    }

    /// Whether its gradient changes sign where `h` does.
    pub(super) fn is_folded(self) -> bool {
        matches!(self, Row::Band(_) | Row::GuessedBand(_))
    }
}

pub(super) fn are_met(rows: &[Row], values: &[f64]) -> bool {
    rows.iter().zip(values).all(|(row, value)| row.is_met(*value))
}

/// What the tolerances of the equalities are worth at these multipliers.
pub(super) fn leeway(rows: &[Row], multipliers: &[f64]) -> f64 {
    let worth = |(row, multiplier): (&Row, &f64)| {
        if let Row::Equality(tolerance) = row { tolerance * multiplier.abs() } else { 0.0 }
    };
    rows.iter().zip(multipliers).map(worth).sum()
}

/// About how much rounding there is in a row's value, in units of the machine epsilon.
pub(super) fn magnitude(normal: &[f64], position: &[f64]) -> f64 {
    normal.iter().zip(position).map(|(slope, x)| slope.abs() * x.abs().max(super::NEAR_ZERO)).sum()
}
