//! One run of a batch.

use crate::problem::{Bounds, Objective, Problem, Start};
use crate::real::{Real, widened};

/// How one run of a batch differs from the search; see [`Search::run_batch`](crate::Search::run_batch).
#[derive(Clone, Debug, Default)]
#[must_use = "a run does nothing until it is given to `run_batch`"]
pub struct BatchRun<'a, T: Real> {
    pub(super) objective: Option<Objective<'a, T>>,
    pub(super) bounds: Option<Bounds>,
    pub(super) seed: Option<u64>,
    pub(super) start: Option<Start>,
}

impl<'a, T: Real> BatchRun<'a, T> {
    /// Its objective, most often the search's function with other data. The data may have any length.
    pub fn objective(self, objective: Objective<'a, T>) -> Self {
        BatchRun { objective: Some(objective), ..self }
    }

    /// Its bounds, for the search's number of variables.
    pub fn bounds(self, bounds: Bounds) -> Self {
        BatchRun { bounds: Some(bounds), ..self }
    }

    /// Its seed.
    pub fn seed(self, seed: u64) -> Self {
        BatchRun { seed: Some(seed), ..self }
    }

    /// Its start; see [`Search::start`](crate::Search::start).
    pub fn start(self, centre: &[T], spread: f64) -> Self {
        BatchRun { start: Some(Start { centre: widened(centre), spread: Some(spread) }), ..self }
    }
}

/// A run that has been checked.
pub struct Entry<'a, T: Real> {
    /// Its position in the batch.
    pub index: usize,
    pub problem: Problem<'a, T>,
    pub seed: u64,
    /// Its bounds as they were given, if they are not the search's. Only another machine needs them.
    pub bounds: Option<Bounds>,
}
