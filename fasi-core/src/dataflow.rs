//! What an algorithm is to a platform.
//!
//! One iteration is the paper's converged flow:
//!
//! 1. `map_dimension` moves every coordinate. It is the algorithm's [`Stage`].
//! 2. `map_particle` evaluates each member, and keeps the position if it beats the member's best.
//! 3. `combine_group` finds the best of a group and sums its members' best positions.
//! 4. `reduce_group` merges the groups that one worker has.
//! 5. `reduce_global` merges the workers' results into the leader and the mean.
//!
//! An algorithm writes only the first, as a function of one coordinate in a `#[stages]` module. An
//! attribute on each parameter says what it reads:
//!
//! | attribute | meaning |
//! | --- | --- |
//! | `position`, `best` | the member's last position, and its best |
//! | `state` | a `&mut` to one number of the algorithm's own, which starts at zero |
//! | `leader` | the best position of any member |
//! | `ring_best` | the best position of the member and the two beside it |
//! | `mean` | the mean of all members' best positions |
//! | `low`, `high` | the bounds, which the result is clamped to |
//! | `setting` | the next of [`Dataflow::settings`] |
//! | `progress` | the share of the horizon that has passed, up to 1 |
//! | `member`, `rng` | the member's number, and its generator for this iteration |
//!
//! Whatever is read of other members is as it stood when the last iteration ended.

use crate::program::Program;
use crate::{Error, Real};

/// Sums over members halve their stride within runs of this many, and then add the runs pairwise.
/// Every platform keeps to that order, so the mean has the same bits everywhere.
pub const SUM_RUN: usize = 128;

/// A swarm algorithm with its settings.
pub trait Algorithm {
    /// Checks the settings and says what a platform must run.
    #[doc(hidden)]
    fn dataflow<T: Real>(&self) -> Result<Dataflow<T>, Error>;
}

/// All that a platform knows of an algorithm.
#[derive(Clone)]
pub struct Dataflow<T: Real> {
    /// The move.
    pub map_dimension: Stage<T>,
    /// The values of its `#[setting]` parameters.
    pub settings: Vec<f64>,
    /// The fewest members that make sense.
    pub least_population: usize,
}

/// A kernel that moves one member.
///
/// Its member buffers are position, state, best and ring best; its data is in [`Shared`] order.
#[derive(Clone)]
pub struct Stage<T: Real> {
    /// The code.
    pub program: Program<T>,
    /// What it needs beyond what every platform keeps anyway.
    pub reads: &'static [Reads],
}

/// Something that a platform must store or compute only if a stage reads it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reads {
    /// One number for each coordinate.
    State,
    /// The best of each member's ring neighbourhood. Ties go to the lowest index.
    RingBest,
    /// The mean of the best positions.
    Mean,
}

/// The data columns of a stage.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs, reason = "named after the attributes")]
pub enum Shared {
    Low,
    High,
    Leader,
    Mean,
    Settings,
    Progress,
}
