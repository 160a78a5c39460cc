//! Lays a descent's state out as a row of `f64`s, which is how it reaches a device and lasts there from step to step.

use super::Numbers;
use crate::outcome::Score;

/// A row that is being written or read. Each method does the one or the other to its argument, and moves on.
pub trait Shelf {
    fn number(&mut self, number: &mut f64);

    fn numbers(&mut self, numbers: &mut Numbers);

    fn count(&mut self, count: &mut u64) {
        let mut number = *count as f64;
        self.number(&mut number);
        *count = number as u64;
    }

    fn flag(&mut self, flag: &mut bool) {
        let mut number = if *flag { 1.0 } else { 0.0 };
        self.number(&mut number);
        *flag = number != 0.0;
    }
}

/// What can be kept on a [`Shelf`].
pub trait Stow {
    /// Shows the shelf every field that outlasts a step, always in the same order.
    fn stow(&mut self, shelf: &mut impl Shelf);
}

impl Stow for Score {
    fn stow(&mut self, shelf: &mut impl Shelf) {
        shelf.number(&mut self.violation);
        shelf.number(&mut self.value);
    }
}
