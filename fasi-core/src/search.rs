//! The builder that describes a search.

use crate::batch::{self, BatchRun};
use crate::checkpoint::Checkpoint;
use crate::dataflow::Algorithm;
use crate::noise::Noise;
use crate::platform::{Knobs, Platform};
use crate::settings::Settings;
use crate::solver::Solver;
use crate::tally::Callback;
use crate::{Bounds, Error, Objective, Real, Schedule, Solution};
use std::fmt;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

/// Describes a search for the lowest value of an objective inside some bounds.
pub fn minimize<T: Real>(objective: Objective<'_, T>, bounds: Bounds) -> Search<'_, T> {
    Search { settings: Settings::new(objective, bounds), callbacks: Callbacks::default() }
}

/// Describes a search for the highest value. Constraints are still met at 0 or below.
pub fn maximize<T: Real>(objective: Objective<'_, T>, bounds: Bounds) -> Search<'_, T> {
    let mut search = minimize(objective, bounds);
    search.settings.is_maximised = true;
    search
}

/// A search that has not started. [`minimize`] or [`maximize`] makes one.
///
/// It ends at the first of its limits. With none on iterations, evaluations or time, [`Auto`](crate::Auto) and
/// [`CmaEs`](crate::CmaEs) stop by themselves, and the rest run 2000 iterations and report
/// [`Stop::Effort`](crate::Stop::Effort). Settings are checked by [`Search::run`] or [`Search::prepare`].
///
/// ```
/// use fasi_core::{Bounds, De, Error, Platform, builtins, minimize};
///
/// fn best_in_a_second(platform: &impl Platform) -> Result<Vec<f32>, Error> {
///     let found = minimize(builtins::rosenbrock::objective(), Bounds::uniform(10, -5.0..=10.0))
///         .algorithm(De::default())
///         .time_limit(std::time::Duration::from_secs(1))
///         .target(1e-6)
///         .run(platform)?;
///     Ok(found.position().to_vec())
/// }
/// ```
#[must_use = "a search does nothing until it is run"]
pub struct Search<'a, T: Real> {
    pub(crate) settings: Settings<'a, T>,
    pub(crate) callbacks: Callbacks<'a, T>,
}

#[derive(Default)]
pub(crate) struct Callbacks<'a, T: Real> {
    pub on_iteration: Option<Box<Callback<'a, T>>>,
    pub on_progress: Option<Box<Callback<'a, T>>>,
}

impl<T: Real> fmt::Debug for Search<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.settings.describe("Search", f)
    }
}

impl<'a, T: Real> Search<'a, T> {
    /// The algorithm, by default [`Auto`](crate::Auto), or [`Qpso`](crate::Qpso) on an FPGA.
    pub fn algorithm(mut self, algorithm: impl Algorithm) -> Self {
        (self.settings.method, self.settings.built_in) = (Some(algorithm.method()), algorithm.built_in());
        self
    }

    /// The number of members: each algorithm has its own default. For `Auto` and `CmaEs`, the least batch.
    pub fn population(mut self, members: usize) -> Self {
        self.settings.population = Some(members);
        self
    }

    /// Stops after the swarm has moved this many times, or a host algorithm has drawn this many batches after its first.
    pub fn iterations(mut self, iterations: u64) -> Self {
        self.settings.limits.iterations = Some(iterations);
        self
    }

    /// Stops after exactly this many evaluations.
    pub fn evaluations(mut self, evaluations: u64) -> Self {
        self.settings.limits.evaluations = Some(evaluations);
        self
    }

    /// Stops after the first iteration that ends later than this. A device may run a few more before it looks.
    pub fn time_limit(mut self, limit: Duration) -> Self {
        self.settings.limits.time = Some(limit);
        self
    }

    /// Stops once the value is this or better, at a feasible point.
    ///
    /// In a noisy search that value is a fresh mean, which must be better by two standard errors.
    pub fn target(mut self, value: f64) -> Self {
        self.settings.limits.target = Some(value);
        self
    }

    /// Stops once this many iterations in a row have not improved the value.
    pub fn stall(mut self, iterations: u64) -> Self {
        self.settings.limits.stall = Some(iterations);
        self
    }

    /// The iterations over which schedules such as QPSO's `β` run their course.
    ///
    /// By default these are the iterations that the budget allows. If only time limits the search, the schedule spans
    /// that time. With the horizon set, a short search is exactly the beginning of a longer one.
    pub fn horizon(self, iterations: u64) -> Self {
        self.schedule(Schedule::fixed(iterations))
    }

    /// Gives each iteration the horizon that it had in an earlier search, in place of [`Search::horizon`].
    ///
    /// With that search's seed, and its iterations in place of its time limit, this repeats it exactly.
    pub fn schedule(mut self, schedule: Schedule) -> Self {
        self.settings.schedule = Some(schedule);
        self
    }

    /// The seed. Without one, each search draws its own and reports it.
    pub fn seed(mut self, seed: u64) -> Self {
        self.settings.seed = Some(seed);
        self
    }

    /// Starts the swarm near a point instead of all over the bounds.
    ///
    /// One member starts at `centre`, so the result is no worse than that. The rest start within
    /// `spread` times each variable's range of it. A centre outside the bounds is moved onto them.
    pub fn start(mut self, centre: &[T], spread: f64) -> Self {
        self.settings.start.set(centre, spread);
        self
    }

    /// Evaluates a point before the search, which then ends no worse. Call it once for each such point.
    ///
    /// Unless there is a [`Search::start`], the best of them is where the search begins, and it still
    /// looks all over the bounds. A point outside them is moved onto them.
    pub fn start_at(mut self, point: &[T]) -> Self {
        self.settings.start_points.push(point.to_vec());
        self
    }

    /// Says that the objective is noisy, so that a lucky draw is not kept.
    ///
    /// The best points are evaluated again as the search goes. At its end the finalists race, and the
    /// value is the mean of this many fresh `samples` of the winner, at least 8. The end takes four
    /// times that from the evaluation budget.
    ///
    /// An annotated function that draws from its [`Rng`](crate::Rng) is noisy without this, with 32 samples,
    /// or fewer if its end would take more than a quarter of the budget.
    pub fn noisy(mut self, samples: usize) -> Self {
        self.settings.noise = Noise::Samples(samples);
        self
    }

    /// Trusts every value, even of a function that draws from its [`Rng`](crate::Rng). The result is then the best single draw.
    pub fn ignore_noise(mut self) -> Self {
        self.settings.noise = Noise::Ignored;
        self
    }

    /// Keeps each change of the best point, for [`Solution::history`]. A device then waits after every iteration.
    pub fn history(mut self) -> Self {
        self.settings.keeps_history = true;
        self
    }

    /// Saves the search from time to time and when it ends, and goes on from the file if it exists.
    pub fn checkpoint(mut self, checkpoint: Checkpoint) -> Self {
        self.settings.checkpoint = Some(checkpoint);
        self
    }

    /// Ends the search after the iteration in which `flag` is set, as a handler of Ctrl-C might.
    pub fn interrupt_with(mut self, flag: Arc<AtomicBool>) -> Self {
        self.settings.interrupt = Some(flag);
        self
    }

    /// The most steps that one open-ended loop may take in one evaluation or move, by default ten million.
    pub fn step_cap(mut self, steps: u64) -> Self {
        self.settings.step_cap = steps;
        self
    }

    /// The tuning knobs.
    pub fn knobs(mut self, knobs: Knobs) -> Self {
        self.settings.knobs = knobs;
        self
    }

    /// Calls `callback` on the search's own thread after each iteration, with the best so far.
    /// Returning [`ControlFlow::Break`] ends the search.
    ///
    /// A device must then wait for the host after every iteration, so prefer [`Search::on_progress`] there.
    pub fn on_iteration(mut self, callback: impl FnMut(&Solution<T>) -> ControlFlow<()> + Send + 'a) -> Self {
        self.callbacks.on_iteration = Some(Box::new(callback));
        self
    }

    /// As [`Search::on_iteration`], but at most ten times a second, which does not hold a device up.
    pub fn on_progress(mut self, callback: impl FnMut(&Solution<T>) -> ControlFlow<()> + Send + 'a) -> Self {
        self.callbacks.on_progress = Some(Box::new(callback));
        self
    }

    /// Runs the search.
    pub fn run(self, platform: &impl Platform) -> Result<Solution<T>, Error> {
        self.prepare(platform)?.solve().cloned()
    }

    /// Does all the building and allocating now, for a search that is run again and again.
    pub fn prepare(self, platform: &impl Platform) -> Result<Solver<'a, T>, Error> {
        Solver::new(self, platform)
    }

    /// Runs the search once for each of `runs`, side by side: on a device in the same launches, and
    /// on the CPU a run to a thread. Limits apply to each run.
    ///
    /// Each result is what that run would give alone, and one that fails leaves the others be. The
    /// outer error is for what concerns them all, such as a bad setting or a lost device.
    pub fn run_batch(
        mut self,
        runs: impl IntoIterator<Item = BatchRun<'a, T>>,
        platform: &impl Platform,
    ) -> Result<Vec<Result<Solution<T>, Error>>, Error> {
        let runs: Vec<_> = runs.into_iter().collect();
        // If any run is noisy, each is a search of its own and settles that for itself.
        let is_random = runs.iter().any(|run| run.objective.as_ref().unwrap_or(&self.settings.objective).is_random());
        self.settings.settle_noise(is_random);
        batch::run(&self, &runs, platform)
    }
}
