//! A line search that needs only values: it backtracks to a sufficient decrease, and goes on where a parabola promises much more.

use super::{Shelf, Stow};
use serde::{Deserialize, Serialize};

/// A step must gain this share of what the slope promises.
const SUFFICIENT: f64 = 1e-4;
const MOST_TRIES: u64 = 24;
const MOST_GROWTH: f64 = 8.0;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Line {
    /// The multiple of the direction that is being tried.
    pub length: f64,
    /// The value and the slope at length 0.
    value: f64,
    slope: f64,
    /// A step that is good enough is taken if the parabola's lowest point is within this factor of it.
    latitude: f64,
    /// The best length that was good enough, with its value. That is NaN if there is none.
    fallback: (f64, f64),
    tries: u64,
}

pub enum Verdict {
    Accept,
    /// The length has changed.
    Retry,
    Fail,
}

impl Line {
    /// With an infinite `latitude` it takes the first step that is good enough.
    pub fn new(length: f64, value: f64, slope: f64, latitude: f64) -> Line {
        Line { length, value, slope, latitude, fallback: (0.0, f64::NAN), tries: 0 }
    }

    pub fn is_first_try(&self) -> bool {
        self.tries == 0
    }

    /// Takes the value at the present length. It may rise by `allowance`.
    pub fn judge(&mut self, value: f64, allowance: f64) -> Verdict {
        self.tries += 1;
        let promised = self.slope * self.length;
        let bend = value - self.value - promised;
        let best_share = if bend > 0.0 { -promised / (2.0 * bend) } else { f64::INFINITY };
        let (length, best) = self.fallback;
        if best <= value {
            self.fallback = (0.0, f64::NAN);
            if length == self.length || value == self.value + promised {
                return Verdict::Accept;
            }
            self.length = length;
            self.latitude = f64::INFINITY;
            return Verdict::Retry;
        }
        // A share of a small promise is lost in rounding, and steps that gained nothing could go on for ever.
        if value >= self.value + SUFFICIENT * promised + allowance {
            self.length *= best_share.clamp(if self.tries == 1 { 0.01 } else { 0.1 }, 0.5);
            return if self.tries < MOST_TRIES { Verdict::Retry } else { Verdict::Fail };
        }
        let is_short = best_share > self.latitude;
        let is_long = best_share * self.latitude < 1.0;
        if !(is_short || is_long) || self.tries >= MOST_TRIES {
            return Verdict::Accept;
        }
        self.fallback = (self.length, value);
        self.length *= best_share.min(MOST_GROWTH);
        // One parabola is enough, unless it was too flat to follow.
        if best_share < MOST_GROWTH {
            self.latitude = f64::INFINITY;
        }
        Verdict::Retry
    }

    /// What the slope promises at the present length.
    pub fn promise(&self) -> f64 {
        -self.slope * self.length
    }
}

impl Stow for Line {
    fn stow(&mut self, shelf: &mut impl Shelf) {
        shelf.number(&mut self.length);
        shelf.number(&mut self.value);
        shelf.number(&mut self.slope);
        shelf.number(&mut self.latitude);
        shelf.number(&mut self.fallback.0);
        shelf.number(&mut self.fallback.1);
        shelf.count(&mut self.tries);
    }
}
