//! What a platform implements, and what it is given. Only FASI's own crates should rely on this.

pub use crate::__require as require;
pub use crate::adapt::one_output;
pub use crate::backend::device;
pub use crate::batch::Results;
pub use crate::bounds::Region;
pub use crate::dataflow::{Dataflow, IN_MOVE, Method, SUM_RUN, Stage};
pub use crate::driver::{Driver, Iteration, Rules};
pub use crate::evaluation::{Evaluate, EvaluateOne, one_output_at_a_time};
pub use crate::objective::{Body, Bound, Closure, DEFAULT_STEP_CAP, Dims};
pub use crate::observe::BestSeen;
pub use crate::order::{Order, Variation, WholeRuns};
pub use crate::program::{Block, Native, Outcome, Program, Rows, Scratch, Trap, trap};
pub use crate::real::is_better;
pub use crate::snapshot::Snapshot;
pub use crate::solver::{fresh_seed, inspect};
pub use crate::tally::DEFAULT_ITERATIONS;
pub use fasi_lang::Outputs;
pub use fasi_lang::stage::{EXTRA_ROWS, Reads, Shared};

use crate::{Error, Real, Schedule};
use serde::{Deserialize, Serialize};

/// See [`Platform::hardware`].
pub enum Hardware {
    /// The host's processor, with this many threads.
    Threads(usize),
    /// A CUDA or OpenCL device, which shares what it has compiled with the platform.
    Device(std::sync::Arc<dyn device::Device>),
}

/// Somewhere that a search can run, such as `Cpu`. Only FASI's own crates implement it, since its methods may change.
pub trait Platform: Clone + Send + Sync + 'static {
    /// Builds and allocates all that a plan needs.
    #[doc(hidden)]
    fn prepare<T: Real>(&self, plan: &Plan<T>, objective: &Body<'_, T>) -> Result<Box<dyn Swarm<T>>, Error>;

    /// Runs independent searches of one plan, and hands each in as it ends. There is at least one.
    #[doc(hidden)]
    fn run_batch<T: Real>(&self, plan: &Plan<T>, jobs: &mut [Job<'_, T>]) -> Result<(), Error> {
        let mut swarm = self.prepare(plan, jobs[0].run.objective)?;
        jobs.iter_mut().for_each(|job| job.run_on(&mut *swarm));
        Ok(())
    }

    /// Gets ready to evaluate one objective, with the data that it has now.
    #[doc(hidden)]
    fn evaluator<T: Real>(&self, objective: &Body<'_, T>, dims: usize) -> Result<Box<dyn Evaluate<T>>, Error>;

    /// Calls `work` for each number below `count`, at the same time if that helps, with its share of the platform.
    #[doc(hidden)]
    fn side_by_side(&self, count: usize, work: &(dyn Fn(usize, &Self) + Sync)) -> Result<(), Error> {
        (0..count).for_each(|index| work(index, self));
        Ok(())
    }

    /// If its arithmetic is not the CPU's, the interpreter that defines its bits.
    #[doc(hidden)]
    fn replay(&self) -> Option<Self> {
        None
    }

    /// Whether it is hardware built for one swarm, which is then the default and cannot be read back.
    #[doc(hidden)]
    fn is_fixed_function(&self) -> bool {
        false
    }

    /// What it offers an application that has code of its own.
    #[doc(hidden)]
    fn hardware(&self) -> Result<Hardware, Error> {
        Err(Error::new(crate::ErrorKind::InvalidInput, "this runs on the CPU, CUDA or OpenCL, and not on an FPGA"))
    }

    /// Whether it has other machines evaluate.
    #[doc(hidden)]
    fn is_remote(&self) -> bool {
        false
    }

    /// Has them run a batch, each run wholly on one.
    #[doc(hidden)]
    fn run_whole<T: Real>(&self, _: WholeRuns<'_, T>, _: &dyn Results<T>) -> Result<(), Error> {
        unreachable!("only a remote platform is asked")
    }

    /// Whether it runs algorithms that read this.
    #[doc(hidden)]
    fn provides(&self, _: Reads) -> bool {
        true
    }
}

/// The part of a search that stays the same from solve to solve.
#[derive(Clone)]
pub struct Plan<T: Real> {
    /// The stage of iteration 0. It reads the start region as its bounds and the centre as the leader.
    pub scatter: Stage<T>,
    /// The algorithm.
    pub dataflow: Dataflow<T>,
    /// The number of members.
    pub population: usize,
    /// How many trials each has in an iteration.
    pub trials: u64,
    /// The number of variables.
    pub dims: usize,
    /// The tuning knobs.
    pub knobs: Knobs,
    /// The horizon, if the user gave it.
    pub(crate) schedule: Option<Schedule>,
    /// Whether the platform's swarm has snapshots.
    pub(crate) can_be_read_back: bool,
}

/// The paper's tuning knobs. They change a search's speed and never its result.
///
/// Each is chosen by the platform unless it is set.
///
/// ```
/// let mut knobs = fasi_core::Knobs::default();
/// knobs.group_size = Some(256);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Knobs {
    /// The paper's I: how many members go through the map stages together. On a device this is the
    /// work-group size, and is rounded up to a power of two that the device and the swarm can fill.
    pub group_size: Option<usize>,
    /// The paper's R: into how many shares the groups are split, each reduced by one CPU thread.
    pub reducers: Option<usize>,
    /// Whether a device times each group size before it settles on one. Unless this or `group_size` is
    /// set, it does when the search is sure to last twenty times as long as that takes.
    pub tune: Option<bool>,
}

/// The part of a search that may change from solve to solve.
#[derive(Clone, Copy)]
pub struct Run<'a, T: Real> {
    /// The objective.
    pub objective: &'a Body<'a, T>,
    /// The bounds.
    pub bounds: &'a Region<T>,
    /// Where the swarm starts.
    pub start: &'a Region<T>,
    /// Where its first member starts, if anywhere in particular.
    pub centre: Option<&'a [T]>,
    /// The seed.
    pub seed: u64,
    /// The step cap.
    pub step_cap: u64,
    /// The swarm to go on from, in place of a scatter.
    pub resume: Option<&'a Snapshot<T>>,
    /// Whether a snapshot will be asked for afterwards.
    pub is_saved: bool,
}

/// One run of a batch.
pub struct Job<'a, T: Real> {
    /// What to search.
    pub run: Run<'a, T>,
    /// Hands out its iterations.
    pub driver: Driver<'a, T>,
    /// Why it has no result.
    pub failure: Option<Error>,
    /// Its place among the runs that `results` waits for.
    pub(crate) place: usize,
    pub(crate) results: &'a dyn Results<T>,
}

impl<T: Real> Job<'_, T> {
    /// Runs it now and hands it in, if it is still wanted.
    pub fn run_on(&mut self, swarm: &mut dyn Swarm<T>) {
        if self.is_wanted() {
            self.driver.restart_clock();
            self.failure = swarm.run(&self.run, &mut self.driver).err();
            self.hand_in();
        }
    }

    /// Whether it should still begin.
    pub fn is_wanted(&self) -> bool {
        self.results.wants_more()
    }

    /// Gives its result or its failure to the batch.
    pub fn hand_in(&mut self) {
        if self.failure.is_some() {
            self.driver.tally.read_clock();
        }
        let found = self.driver.tally.solution.clone();
        let outcome = match self.failure.take() {
            Some(error) => Err(error.after(found)),
            None => found.check_found().map(|()| found),
        };
        self.results.take(self.place, outcome);
    }
}

/// A swarm's memory and code on some platform.
pub trait Swarm<T: Real>: Send {
    /// Runs the iterations that the driver asks for, and reports to it.
    fn run(&mut self, run: &Run<'_, T>, driver: &mut Driver<'_, T>) -> Result<(), Error>;

    /// Copies out the members as the last run left them. The caller fills in the iterations.
    fn snapshot(&mut self) -> Result<Snapshot<T>, Error>;
}
