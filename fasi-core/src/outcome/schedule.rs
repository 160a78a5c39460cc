//! How an algorithm's progress follows its iterations.

use super::{Error, ErrorDetail, require};
use serde::{Deserialize, Serialize};
use std::fmt;
use std::str::FromStr;

/// A horizon so far off that the progress stays at 0.
const ENDLESS: u64 = u64::MAX;
/// Room for these is made at once, so that a prepared solver does not allocate as it goes.
const USUAL_CHANGES: usize = 64;

/// The horizon that each iteration of a search had. An algorithm's progress is the iteration over that, up to 1.
///
/// A search with only a time limit revises its horizon as it learns its own speed. To repeat it, give its
/// [`Solution::schedule`](crate::Solution::schedule) to [`Search::schedule`](crate::Search::schedule).
///
/// As text it is the first horizon, which may be `inf`, and then `ITERATION:HORIZON` for each change.
///
/// ```
/// let schedule: fasi_core::Schedule = "inf,120:2400,900:3100".parse()?;
/// assert_eq!(schedule.horizon_at(1000), 3100);
/// # Ok::<(), fasi_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Schedule {
    pub(crate) first: u64,
    /// Each later horizon, after the first iteration that has it, in order.
    pub(crate) changes: Vec<(u64, u64)>,
}

impl Schedule {
    pub(crate) fn fixed(horizon: u64) -> Schedule {
        Schedule { first: horizon, changes: Vec::new() }
    }

    /// Before anything is known of the search's speed.
    pub(crate) fn endless() -> Schedule {
        Schedule::fixed(ENDLESS)
    }

    /// The horizon of an iteration.
    #[inline]
    pub fn horizon_at(&self, iteration: u64) -> u64 {
        self.changes[..self.changes_through(iteration)].last().map_or(self.first, |(_, horizon)| *horizon)
    }

    /// The horizon, if one number served the whole search.
    pub fn fixed_horizon(&self) -> Option<u64> {
        (self.changes.is_empty() && self.first != ENDLESS).then_some(self.first)
    }

    #[inline]
    fn changes_through(&self, iteration: u64) -> usize {
        self.changes.partition_point(|(from, _)| *from <= iteration)
    }

    /// The first iteration after this one at which the horizon changes, or the largest number.
    pub(crate) fn next_change(&self, iteration: u64) -> u64 {
        self.changes.get(self.changes_through(iteration)).map_or(u64::MAX, |(from, _)| *from)
    }

    /// Gives this horizon to every iteration from `from` on, which is at least 1.
    pub(crate) fn change(&mut self, from: u64, horizon: u64) {
        self.changes.truncate(self.changes_through(from - 1));
        if horizon != self.horizon_at(from) {
            self.changes.push((from, horizon));
        }
    }

    /// Is as `other` from iteration `from` on.
    pub(crate) fn continue_as(&mut self, other: &Schedule, from: u64) {
        self.change(from, other.horizon_at(from));
        self.changes.extend(&other.changes[other.changes_through(from)..]);
    }

    /// As `clone_from`, but in the memory that it has.
    pub(crate) fn copy_from(&mut self, other: &Schedule) {
        self.first = other.first;
        self.changes.clone_from(&other.changes);
    }

    pub(crate) fn make_room(&mut self) {
        self.changes.reserve(USUAL_CHANGES);
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        let is_positive = self.first > 0 && self.changes.iter().all(|(_, horizon)| *horizon > 0);
        require!(ErrorDetail::setting("horizon") => is_positive, "horizon must be at least 1");
        let is_in_order = self.changes.is_sorted_by(|a, b| a.0 < b.0);
        require!(ErrorDetail::setting("schedule") => is_in_order, "the iterations of a schedule must increase");
        Ok(())
    }
}

impl fmt::Display for Schedule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.first {
            ENDLESS => f.write_str("inf")?,
            horizon => write!(f, "{horizon}")?,
        }
        self.changes.iter().try_for_each(|(from, horizon)| write!(f, ",{from}:{horizon}"))
    }
}

impl FromStr for Schedule {
    type Err = Error;

    fn from_str(text: &str) -> Result<Schedule, Error> {
        let number = |text: &str| if text.trim() == "inf" { Some(ENDLESS) } else { text.trim().parse().ok() };
        let change = |text: &str| text.split_once(':').and_then(|(from, horizon)| number(from).zip(number(horizon)));
        let mut parts = text.split(',');
        let first = parts.next().and_then(number);
        let Some((first, changes)) = first.zip(parts.map(change).collect()) else {
            return Err(Error::input("a schedule is a horizon and then its changes, as in inf,120:2400,900:3100"));
        };
        let schedule = Schedule { first, changes };
        schedule.check().map(|()| schedule)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_that_is_no_schedule_is_refused() {
        for text in ["", "0", "9,", "9,5", "9,5:0", "9,5:7,5:8", "9,7:7,5:8", "-1", "1:2"] {
            assert!(text.parse::<Schedule>().is_err(), "{text}");
        }
    }
}
