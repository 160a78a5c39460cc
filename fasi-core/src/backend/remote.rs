//! Whole runs of a batch, sent to other machines.

use crate::outcome::{Error, Solution};
use crate::problem::BoundKernel;
use crate::real::Real;
use serde::{Deserialize, Serialize};
use std::sync::atomic::AtomicBool;

/// Has other machines run a batch, each run wholly on one.
pub trait RemoteRunner<T: Real> {
    /// Hands in each run as it ends, until all have or the batch is interrupted.
    fn run(&self, batch: RemoteBatch<'_, T>, results: &dyn Results<T>) -> Result<(), Error>;
}

/// Settings that a backend only carries. At the other end, `platform::received_search` and `received_run` read them.
#[derive(Clone, Serialize, Deserialize)]
pub struct Encoded(pub(crate) Vec<u8>);

/// Runs to send away.
pub struct RemoteBatch<'a, T: Real> {
    /// The search that they share, without its objective.
    pub search: Encoded,
    /// Each one's objective, and how else it differs from the search.
    pub runs: Vec<(&'a BoundKernel<T>, Encoded)>,
    /// About how many numbers a solution holds, for the size of messages.
    pub numbers_in_a_solution: usize,
    /// Once this is set, no more results are waited for.
    pub interrupt: Option<&'a AtomicBool>,
}

/// Where runs are handed in, each by its place among those that were given out together.
pub trait Results<T>: Sync {
    /// Whether runs that have not begun are still wanted.
    fn wants_more(&self) -> bool;

    /// Takes a run that has ended, in any order.
    fn take(&self, place: usize, outcome: Result<Solution<T>, Error>);

    /// A run's number in the whole batch, counted from 1.
    fn number(&self, place: usize) -> usize;
}
