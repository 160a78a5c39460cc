//! Keeps launches short, since a display's watchdog kills a long one and Ctrl-C must be heard.

use std::time::Duration;

/// The first launches say little about the cost of later ones, so each may be only so many times the longest so far.
const MOST_GROWTH: u64 = 8;

/// How long some work takes on a device, in units of one group's trial or evaluation.
#[derive(Clone, Copy)]
pub struct Pace {
    /// The units that run side by side, and so take no longer than one does.
    least: u64,
    most: u64,
    seconds_each: f64,
}

impl Pace {
    /// Before anything has been timed.
    pub fn new(side_by_side: usize) -> Pace {
        let least = side_by_side.max(1) as u64;
        Pace { least, most: least, seconds_each: 0.0 }
    }

    pub fn observe(&mut self, units: u64, taken: Duration) {
        self.seconds_each = taken.as_secs_f64() / units.max(self.least) as f64;
        self.most = self.most.max(units.saturating_mul(MOST_GROWTH));
    }

    /// The units that may be trusted to take no longer than this.
    pub fn units_in(&self, span: Duration) -> u64 {
        ((span.as_secs_f64() / self.seconds_each) as u64).clamp(self.least, self.most)
    }
}
