//! How an algorithm's progress follows its iterations, and how it is made to span a time limit.

use crate::Error;
use crate::platform::require;
use serde::{Deserialize, Serialize};
use std::fmt;
use std::str::FromStr;

/// A horizon so far off that the progress stays at 0.
const ENDLESS: u64 = u64::MAX;
/// How far the progress may stray from its course before the horizon is revised.
pub(crate) const TOLERANCE: f64 = 0.05;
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
        require!(self.first > 0 && self.changes.iter().all(|(_, horizon)| *horizon > 0), "horizon must be at least 1");
        require!(self.changes.is_sorted_by(|a, b| a.0 < b.0), "the iterations of a schedule must increase");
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

/// Revises the horizon so that the progress reaches 1 as the time runs out.
///
/// From each revision the progress should climb evenly to 1 over the time that is left. It is never set above the
/// share of the time that has passed, since a swarm that has cooled too soon does not recover.
#[derive(Clone, Copy, Default)]
pub(crate) struct Pacer {
    /// How things stood at the last revision: the next iteration, the share of the time, and the progress.
    iteration: f64,
    share: f64,
    progress: f64,
}

impl Pacer {
    /// The horizon for iteration `next` and those after it, when this share of the time has passed.
    #[inline]
    pub fn horizon(&mut self, next: u64, share: f64, horizon: u64) -> u64 {
        let expected = self.progress + (1.0 - self.progress) * (share - self.share) / (1.0 - self.share);
        let is_on_course = (next as f64 / horizon as f64 - expected).abs() <= TOLERANCE;
        if is_on_course { horizon } else { self.revise(next, share) }
    }

    /// A new horizon, from the speed since the last.
    pub fn revise(&mut self, next: u64, share: f64) -> u64 {
        let iteration = next as f64;
        let speed = (iteration - self.iteration) / (share - self.share);
        let horizon = f64::max(iteration + speed * (1.0 - share), iteration / share).ceil();
        *self = Pacer { iteration, share, progress: iteration / horizon };
        (horizon as u64).max(1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The share of the time and the progress at each iteration, when `cost` gives the share that one takes.
    fn paced(cost: impl Fn(u64, f64) -> f64) -> (Vec<(f64, f64)>, Schedule) {
        let mut pacer = Pacer::default();
        let mut schedule = Schedule::endless();
        let mut course = Vec::new();
        let mut share = cost(0, 0.0);
        let mut next = 1;
        while share < 1.0 {
            schedule.change(next, pacer.horizon(next, share, schedule.horizon_at(next)));
            course.push((share, next as f64 / schedule.horizon_at(next) as f64));
            share += cost(next, share);
            next += 1;
        }
        (course, schedule)
    }

    #[test]
    fn the_progress_spans_the_time_however_the_speed_changes() {
        type Cost = fn(u64, f64) -> f64;
        let costs: [(&str, Cost); 7] = [
            ("steady", |_, _| 1e-5),
            ("few", |_, _| 0.03),
            ("slow to start", |iteration, _| if iteration < 2 { 0.2 } else { 1e-5 }),
            ("far slower later", |_, share| if share < 0.1 { 1e-6 } else { 1e-3 }),
            ("far quicker later", |_, share| if share < 0.5 { 1e-3 } else { 1e-5 }),
            ("ever quicker", |_, share| 1e-2 * 1e-4f64.powf(share)),
            ("held up now and then", |iteration, _| if iteration % 9000 == 0 { 0.08 } else { 1e-5 }),
        ];
        for (name, cost) in costs {
            let (course, schedule) = paced(cost);
            assert!(course.iter().all(|(share, progress)| *progress <= share + TOLERANCE + 1e-9), "{name}");
            assert!(course.last().unwrap().1 > 0.9, "{name}: {:?}", course.last());
            assert!(schedule.changes.len() < 40, "{name}: {schedule}");
            assert_eq!(schedule.to_string().parse(), Ok(schedule), "{name}");
        }
        assert_eq!(paced(costs[0].1).1.changes.len(), 1);
    }

    #[test]
    fn text_that_is_no_schedule_is_refused() {
        for text in ["", "0", "9,", "9,5", "9,5:0", "9,5:7,5:8", "9,7:7,5:8", "-1", "1:2"] {
            assert!(text.parse::<Schedule>().is_err(), "{text}");
        }
    }
}
