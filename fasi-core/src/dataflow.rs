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
//! | `everyone` | a slice of every member's best position |
//! | `low`, `high` | the bounds, which the result is clamped to |
//! | `setting` | the next of [`Dataflow::settings`] |
//! | `progress` | the share of the horizon that has passed, up to 1 |
//! | `dim`, `dims` | which coordinate this is, and how many there are |
//! | `member`, `population` | which member this is, and how many there are |
//! | `trial` | which of the iteration's [`Trials`] this is |
//! | `rng` | the member's generator for this trial |
//! | `word` | one word from that generator, which is quicker than taking `rng` |
//! | `lasting_rng` | a generator that is the same in every trial of the iteration |
//! | `once(function)` | the result of a prologue, whose own parameters have attributes from `setting` down |
//!
//! Whatever is read of other members is as it stood when the last iteration ended.
//!
//! The module also sees the constants `IS_FPGA` and `HAS_LOG_TABLE`, and `LOG_TABLE`, which holds `-ln((k + 0.5) / 256)`.

use crate::program::Program;
use crate::{Error, Real};
use fasi_lang::random::{LASTING_STREAMS, TRIAL_SHIFT};

/// Sums over members halve their stride within runs of this many, and then add the runs pairwise.
/// Every platform keeps to that order, so the mean has the same bits everywhere.
pub const SUM_RUN: usize = 128;

/// The trials of one iteration must have numbers that fit the generator's key.
pub const MOST_TRIALS: u64 = LASTING_STREAMS >> TRIAL_SHIFT;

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
    /// The members of a search that neither names a number nor has a small budget.
    pub usual_population: usize,
    /// How often each member moves and is evaluated in one iteration.
    pub trials: Trials,
}

/// How many times a member goes through the two map stages before the reductions.
#[derive(Clone, Copy, Debug)]
pub enum Trials {
    /// This many.
    Each(u64),
    /// This many for each of the other members.
    ForEachOtherMember(u64),
}

impl<T: Real> Dataflow<T> {
    /// With one trial an iteration.
    pub fn new(map_dimension: Stage<T>, settings: Vec<f64>) -> Self {
        Dataflow { map_dimension, settings, least_population: 2, usual_population: 1024, trials: Trials::Each(1) }
    }
}

impl Trials {
    /// The number, in a swarm of this size.
    pub fn count(self, population: usize) -> u64 {
        match self {
            Trials::Each(trials) => trials,
            Trials::ForEachOtherMember(trials) => trials.saturating_mul(population as u64 - 1),
        }
    }
}

/// A kernel that moves one member.
///
/// Its member buffers are position, state, best and ring best; its data is in [`Shared`] order.
#[derive(Clone)]
pub struct Stage<T: Real> {
    /// The code.
    pub program: Program<T>,
    /// The same with `IS_FPGA` set, and a generator that needs no multiplier.
    pub for_fpga: Program<T>,
    /// The same again with `HAS_LOG_TABLE` set.
    pub for_fpga_with_log_table: Program<T>,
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
    /// A copy of all best positions: every member's first coordinate, then every member's second.
    Everyone,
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
    Everyone,
    Population,
}
