//! The bounds and constraints of a descent. Its variables are scaled so that a step of 1 is long.

use super::rows::Rows;
use super::{Numbers, Shelf, Stow};
use serde::{Deserialize, Serialize};

/// A variable nearer to zero than this is resolved no more finely than one of this size.
pub const NEAR_ZERO: f64 = 1e-6;

/// How large a solver's problem is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Size {
    pub dims: usize,
    /// Its constraints and its equalities.
    pub rows: usize,
}

/// What a solver is to stay within, and how well it can know the function.
#[derive(Clone, Serialize, Deserialize)]
pub struct Frame {
    pub low: Numbers,
    pub high: Numbers,
    pub rows: Rows,
    /// The machine epsilon of the objective's type.
    pub epsilon: f64,
    /// Whether slopes cost many evaluations, so that it pays to search each line with care.
    pub has_dear_slopes: bool,
}

impl Frame {
    pub fn size(&self) -> Size {
        Size { dims: self.low.len(), rows: self.rows.len() }
    }

    /// Puts `from + length * direction`, moved into the bounds, into `point`.
    pub fn place(&self, point: &mut [f64], from: &[f64], length: f64, direction: &[f64]) {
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
    pub fn are_apart(&self, a: &[f64], b: &[f64]) -> bool {
        a.iter().zip(b).any(|(a, b)| (a - b).abs() > self.epsilon * a.abs().max(NEAR_ZERO))
    }

    /// Whether a change in a value is lost in its rounding.
    pub fn is_negligible(&self, change: f64, value: f64) -> bool {
        change.is_nan() || change <= self.epsilon * value.abs()
    }

    /// The variables of a point that are on a bound.
    pub fn on_bounds<'a>(&'a self, point: &'a [f64]) -> impl Iterator<Item = usize> + 'a {
        let limits = self.low.iter().zip(&self.high);
        point.iter().zip(limits).enumerate().filter(|(_, (x, (low, high)))| x <= low || x >= high).map(|(dim, _)| dim)
    }

    /// Whether a variable is on a bound that its slope presses it against.
    #[inline]
    pub fn is_pinned(&self, dim: usize, x: f64, slope: f64) -> bool {
        (x <= self.low[dim] && slope > 0.0) || (x >= self.high[dim] && slope < 0.0)
    }

    /// The largest slope that no bound holds back.
    pub fn free_slope(&self, point: &[f64], gradient: &[f64]) -> f64 {
        let free = (0..point.len()).filter(|dim| !self.is_pinned(*dim, point[*dim], gradient[*dim]));
        free.map(|dim| gradient[dim].abs()).fold(0.0, f64::max)
    }
}

impl Stow for Frame {
    fn stow(&mut self, shelf: &mut impl Shelf) {
        shelf.numbers(&mut self.low);
        shelf.numbers(&mut self.high);
        self.rows.stow(shelf);
        shelf.number(&mut self.epsilon);
        shelf.flag(&mut self.has_dear_slopes);
    }
}
