//! What a descent is told of the others.

use super::{Shelf, Stow};
use crate::outcome::Score;

/// What a descent must beat to be of use.
#[derive(Clone, Copy)]
pub struct Rivals {
    /// The best minimum so far.
    pub best: Score,
    /// What it must beat for its family to keep it. There is none if its minimum is to be counted whatever it is.
    pub kept: Score,
    /// A minimum behind the best is found to this share of its lag.
    pub precision: f64,
    /// Whether it may stop short of its minimum, once that is plainly no better than the best.
    pub may_settle: bool,
}

/// A hop is given up once it expects less than this share of what it still needs.
const HOPELESS: f64 = 1e-2;

impl Rivals {
    /// For a descent that is to run to its end.
    pub const NONE: Rivals = Rivals { best: Score::WORST, kept: Score::WORST, precision: 0.0, may_settle: false };

    /// Whether a descent at this value would lead, if it met the constraints.
    pub fn is_beaten_by(&self, value: f64) -> bool {
        self.best.violation > 0.0 || value < self.best.value
    }

    /// The least gain for which a descent at this value should go on.
    pub fn least_gain(&self, value: f64) -> f64 {
        let lag = |rival: Score| if rival.violation == 0.0 { value - rival.value } else { 0.0 };
        (self.precision * lag(self.best)).max(HOPELESS * lag(self.kept))
    }
}

impl Stow for Rivals {
    fn stow(&mut self, shelf: &mut impl Shelf) {
        self.best.stow(shelf);
        self.kept.stow(shelf);
        shelf.number(&mut self.precision);
        shelf.flag(&mut self.may_settle);
    }
}
