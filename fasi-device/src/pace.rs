//! Keeps launches short, since a display's watchdog kills a long one and Ctrl-C must be heard.

use crate::accelerator::Accelerator;
use fasi_core::Error;
use std::ops::Range;
use std::time::{Duration, Instant};

/// The first launches say little about the cost of later ones, so each may be only so many times the longest so far.
const MOST_GROWTH: u64 = 8;

/// How long some work takes on a device, in units that are all alike: points, or trials of one group.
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

    /// Takes some independent units through so many steps, as many at a time as one launch may have, and waits for them.
    ///
    /// `enqueue` queues one step of some units.
    pub fn in_pieces(
        &mut self,
        units: usize,
        steps: u32,
        accelerator: &Accelerator,
        mut enqueue: impl FnMut(&Range<usize>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let mut first = 0;
        while first < units {
            let most = self.units_in(accelerator.properties().launch_time) as usize;
            let piece = first..units.min(first.saturating_add(most));
            // A descent's first step evaluates nothing, and its later ones may find that it has ended.
            let timed = steps.min(2);
            let started = Instant::now();
            (0..timed).try_for_each(|_| enqueue(&piece))?;
            accelerator.device().finish()?;
            self.observe(piece.len() as u64, started.elapsed());
            (timed..steps).try_for_each(|_| enqueue(&piece))?;
            first = piece.end;
        }
        accelerator.device().finish()
    }
}
