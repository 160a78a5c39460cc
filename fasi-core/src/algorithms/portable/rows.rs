//! Constraints and equalities as the solvers see them.

use super::frame::NEAR_ZERO;
use super::{Numbers, Shelf, Store, Stow};
use serde::{Deserialize, Serialize};

/// One output of the objective that must be kept within limits.
#[derive(Clone, Copy, Debug, PartialEq)]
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
    pub fn limits(self, margin: f64) -> [f64; 2] {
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
    pub fn is_folded(self) -> bool {
        matches!(self, Row::Band(_) | Row::GuessedBand(_))
    }
}

/// A problem's rows, each as the number of its variant and what that holds.
#[derive(Clone, Serialize, Deserialize)]
pub struct Rows {
    variants: Numbers,
    widths: Numbers,
}

impl Rows {
    pub fn blank(len: usize, store: &mut Store) -> Rows {
        Rows { variants: store.take(len), widths: store.take(len) }
    }

    pub fn len(&self) -> usize {
        self.widths.len()
    }

    pub fn is_empty(&self) -> bool {
        self.widths.is_empty()
    }

    #[inline]
    pub fn at(&self, index: usize) -> Row {
        let width = self.widths[index];
        match self.variants[index] as u32 {
            0 => Row::Inequality,
            1 => Row::Equality(width),
            2 => Row::Band(width),
            _ => Row::GuessedBand(width),
        }
    }

    pub fn set(&mut self, index: usize, row: Row) {
        (self.variants[index], self.widths[index]) = match row {
            Row::Inequality => (0.0, 0.0),
            Row::Equality(width) => (1.0, width),
            Row::Band(width) => (2.0, width),
            Row::GuessedBand(width) => (3.0, width),
        };
    }

    pub fn iter(&self) -> impl Iterator<Item = Row> {
        (0..self.len()).map(|index| self.at(index))
    }

    pub fn are_met(&self, values: &[f64]) -> bool {
        self.iter().zip(values).all(|(row, value)| row.is_met(*value))
    }

    /// What the tolerances of the equalities are worth at these multipliers.
    pub fn leeway(&self, multipliers: &[f64]) -> f64 {
        let worth = |(row, multiplier): (Row, &f64)| {
            if let Row::Equality(tolerance) = row { tolerance * multiplier.abs() } else { 0.0 }
        };
        self.iter().zip(multipliers).map(worth).sum()
    }
}

impl Stow for Rows {
    fn stow(&mut self, shelf: &mut impl Shelf) {
        shelf.numbers(&mut self.variants);
        shelf.numbers(&mut self.widths);
    }
}

/// About how much rounding there is in a row's value, in units of the machine epsilon.
pub fn magnitude(normal: &[f64], position: &[f64]) -> f64 {
    normal.iter().zip(position).map(|(slope, x)| slope.abs() * x.abs().max(NEAR_ZERO)).sum()
}
