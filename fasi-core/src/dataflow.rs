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
//! attribute on each parameter says what it reads; `docs/own-algorithm.md` lists them.
//!
//! FASI's own also have `#[trial]`, which of the iteration's [`Trials`] this is, `#[lasting_rng]`, a
//! generator that is the same in all of them, and `#[word(f)]`, a function of the coordinate's word. They see the constants
//! `IS_FPGA` and `HAS_LOG_TABLE`, and under `#[stages(log_table)]` also `LOG_TABLE`, which holds `-ln((k + 0.5) / 256)`.

use crate::host::Recipe;
use crate::order::BuiltIn;
use crate::platform::require;
use crate::program::Program;
use crate::sealed::Sealed;
use crate::{Error, ErrorKind, Real};
use fasi_lang::ir::SiteInfo;
use fasi_lang::random::{LASTING_STREAMS, TRIAL_SHIFT};
use fasi_lang::stage::Reads;
use std::any::Any;

/// Sums over members halve their stride within runs of this many, and then add the runs pairwise.
/// Every platform keeps to that order, so the mean has the same bits everywhere.
pub const SUM_RUN: usize = 128;

/// The trials of one iteration must have numbers that fit the generator's key.
pub const MOST_TRIALS: u64 = LASTING_STREAMS >> TRIAL_SHIFT;

/// Set in the fault that a device or an FPGA reports, if its site is in the move and not in the objective.
pub const IN_MOVE: u32 = 1 << 30;

/// An algorithm with its settings. It is sealed; [`algorithm`](crate::algorithm) makes one of your own.
pub trait Algorithm: Sealed {
    /// Checks the settings and says what must be run.
    #[doc(hidden)]
    fn method<T: Real>(&self) -> Result<Method<T>, Error>;

    /// Itself, if every FASI has it.
    #[doc(hidden)]
    fn built_in(&self) -> Option<BuiltIn> {
        None
    }
}

/// Where an algorithm does its thinking.
#[derive(Clone)]
pub enum Method<T: Real> {
    /// On the platform.
    Swarm(Dataflow<T>),
    /// Here, with the platform only evaluating.
    Host(Recipe),
}

/// What `#[algorithm]` makes.
#[derive(Clone, Copy)]
pub struct Custom<const SETTINGS: usize> {
    /// The move in `f32`.
    pub single: fn() -> Stage<f32>,
    /// The move in `f64`.
    pub double: fn() -> Stage<f64>,
    /// Its `#[setting]` parameters.
    pub settings: [f64; SETTINGS],
}

impl<const SETTINGS: usize> Algorithm for Custom<SETTINGS> {
    fn method<T: Real>(&self) -> Result<Method<T>, Error> {
        let both: [&dyn Any; 2] = [&self.single, &self.double];
        let stage = both
            .into_iter()
            .find_map(|stage| stage.downcast_ref::<fn() -> Stage<T>>())
            .expect("`Real` is `f32` or `f64`")();
        require!(!self.settings.iter().any(|setting| setting.is_nan()), "a setting of `{}` is NaN", stage.name);
        Ok(Method::Swarm(Dataflow::new(stage, self.settings.into())))
    }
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
        let least_population = 2.max(1 + map_dimension.runners_up);
        Dataflow { map_dimension, settings, least_population, usual_population: 1024, trials: Trials::Each(1) }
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
/// [`fasi_lang::stage`] lists its member buffers and its data columns.
#[derive(Clone)]
pub struct Stage<T: Real> {
    /// Its function's name, which checkpoints store.
    pub name: &'static str,
    /// The tokens of a user's module, which tell a checkpoint of an edit. FASI's own have none, so they can be tidied.
    pub source: &'static str,
    /// The file of a user's move. FASI's own have none: they are tested never to fail, so a platform may drop their checks.
    pub file: Option<&'static str>,
    /// The code.
    pub program: Program<T>,
    /// The same with `IS_FPGA` set, and a generator that needs no multiplier. It needs the feature `fpga-stages`.
    pub for_fpga: Option<Program<T>>,
    /// The same again with `HAS_LOG_TABLE` set, if the move has a use for the table.
    pub for_fpga_with_log_table: Option<Program<T>>,
    /// What it needs beyond what every platform keeps anyway.
    pub reads: &'static [Reads],
    /// How many of the best members after the leader it reads.
    pub runners_up: usize,
    /// Whether it has a schedule.
    pub reads_progress: bool,
}

impl<T: Real> Stage<T> {
    /// The error for a move that failed at a site of one of its programs.
    pub fn failure(&self, SiteInfo { line, column, fault }: &SiteInfo) -> Error {
        let file = self.file.unwrap_or("FASI");
        Error::new(ErrorKind::Objective, format!("{file}:{line}:{column}: {fault} (in the algorithm `{}`)", self.name))
    }
}
