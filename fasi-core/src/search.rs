//! The builder that describes a search.

use crate::algorithms::{Qpso, scatter};
use crate::batch::{self, BatchRun};
use crate::dataflow::{Algorithm, Dataflow, MOST_TRIALS};
use crate::driver::{Callback, Limits};
use crate::frame::Start;
use crate::objective::DEFAULT_STEP_CAP;
use crate::platform::{Knobs, Plan, Platform, require};
use crate::solver::Solver;
use crate::{Bounds, Error, Objective, Real, Solution};
use std::ops::ControlFlow;
use std::time::Duration;

/// With a small evaluation budget, the default population shrinks to leave this many iterations.
const ITERATIONS_TO_AFFORD: u64 = 200;
const LEAST_DEFAULT_POPULATION: u64 = 16;

/// Describes a search for the lowest value of an objective inside some bounds.
pub fn minimize<T: Real>(objective: Objective<'_, T>, bounds: Bounds) -> Search<'_, T> {
    let settings = Settings {
        objective,
        bounds,
        limits: Limits::default(),
        seed: None,
        start: Start::default(),
        step_cap: DEFAULT_STEP_CAP,
        on_iteration: None,
        on_progress: None,
    };
    Search { settings, dataflow: Qpso::default().dataflow(), population: None, knobs: Knobs::default() }
}

/// A search that has not started. [`minimize`] makes one.
///
/// It ends at the first of its limits. With none on iterations, evaluations or time, it runs 2000
/// iterations. Settings are checked by [`Search::run`] or [`Search::prepare`].
#[must_use = "a search does nothing until it is run"]
pub struct Search<'a, T: Real> {
    settings: Settings<'a, T>,
    dataflow: Result<Dataflow<T>, Error>,
    population: Option<usize>,
    knobs: Knobs,
}

/// What a solver reads again at every solve.
pub(crate) struct Settings<'a, T: Real> {
    pub objective: Objective<'a, T>,
    pub bounds: Bounds,
    pub limits: Limits,
    pub seed: Option<u64>,
    pub start: Start<T>,
    pub step_cap: u64,
    pub on_iteration: Option<Box<Callback<'a, T>>>,
    pub on_progress: Option<Box<Callback<'a, T>>>,
}

impl<'a, T: Real> Search<'a, T> {
    /// The algorithm, by default [`Qpso`].
    pub fn algorithm(mut self, algorithm: impl Algorithm) -> Self {
        self.dataflow = algorithm.dataflow();
        self
    }

    /// The number of members: by default 1024 (16 for an all-to-all SOMA), or fewer if the evaluation budget is small.
    pub fn population(mut self, members: usize) -> Self {
        self.population = Some(members);
        self
    }

    /// Stops after the swarm has moved this many times.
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

    /// Stops once the value is this or lower.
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
    /// By default these are the iterations that the budget allows, or 2000 if only time limits it.
    /// With the horizon set, a short search is exactly the beginning of a longer one.
    pub fn horizon(mut self, iterations: u64) -> Self {
        self.settings.limits.horizon = Some(iterations);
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

    /// The most steps that one open-ended loop may take in one evaluation, by default ten million.
    pub fn step_cap(mut self, steps: u64) -> Self {
        self.settings.step_cap = steps;
        self
    }

    /// The tuning knobs.
    pub fn knobs(mut self, knobs: Knobs) -> Self {
        self.knobs = knobs;
        self
    }

    /// Calls `callback` on the search's own thread after each iteration, with the best so far.
    /// Returning [`ControlFlow::Break`] ends the search.
    ///
    /// A device must then wait for the host after every iteration, so prefer [`Search::on_progress`] there.
    pub fn on_iteration(mut self, callback: impl FnMut(&Solution<T>) -> ControlFlow<()> + Send + 'a) -> Self {
        self.settings.on_iteration = Some(Box::new(callback));
        self
    }

    /// As [`Search::on_iteration`], but at most ten times a second, which does not hold a device up.
    pub fn on_progress(mut self, callback: impl FnMut(&Solution<T>) -> ControlFlow<()> + Send + 'a) -> Self {
        self.settings.on_progress = Some(Box::new(callback));
        self
    }

    /// Runs the search.
    pub fn run(self, platform: &impl Platform) -> Result<Solution<T>, Error> {
        self.prepare(platform)?.solve().cloned()
    }

    /// Does all the building and allocating now, for a search that is run again and again.
    pub fn prepare(self, platform: &impl Platform) -> Result<Solver<'a, T>, Error> {
        let (settings, plan) = self.plan()?;
        Solver::new(settings, &plan, platform)
    }

    /// Runs the search once for each of `runs`, side by side: on a device in the same launches, and
    /// on the CPU a run to a thread. Limits apply to each run.
    ///
    /// Each result is what that run would give alone, and one that fails leaves the others be. The
    /// outer error is for what concerns them all, such as a bad setting or a lost device.
    pub fn run_batch(
        self,
        runs: impl IntoIterator<Item = BatchRun<'a, T>>,
        platform: &impl Platform,
    ) -> Result<Vec<Result<Solution<T>, Error>>, Error> {
        let (settings, plan) = self.plan()?;
        batch::run(&settings, &plan, &runs.into_iter().collect::<Vec<_>>(), platform)
    }

    /// Checks the settings, and fills in the defaults.
    pub(crate) fn plan(self) -> Result<(Settings<'a, T>, Plan<T>), Error> {
        let Search { settings, dataflow, population, knobs } = self;
        let (dataflow, limits) = (dataflow?, settings.limits);
        let usual = dataflow.usual_population;
        let affordable = |budget: u64| {
            let members = budget / ITERATIONS_TO_AFFORD / dataflow.trials.count(usual);
            members.max(LEAST_DEFAULT_POPULATION).min(usual as u64) as usize
        };
        let population = population.or(limits.evaluations.map(affordable)).unwrap_or(usual);
        let least = dataflow.least_population;
        require!(
            population >= least,
            "a population of {population} is too small: this algorithm needs at least {least}"
        );
        require!(
            population <= 1 << 31,
            "a population of {population} is too large for memory: the limit is {}",
            1u64 << 31
        );
        let trials = dataflow.trials.count(population);
        require!(
            trials <= MOST_TRIALS,
            "with a population of {population}, each member would have {trials} trials an iteration: the limit is {MOST_TRIALS}"
        );
        require!(limits.evaluations != Some(0), "the evaluation budget must be at least 1");
        require!(!limits.target.is_some_and(f64::is_nan), "the target is NaN");
        for (name, count) in
            [("stall", limits.stall), ("horizon", limits.horizon), ("step_cap", Some(settings.step_cap))]
        {
            require!(count != Some(0), "{name} must be at least 1");
        }
        for (name, count) in [("group_size", knobs.group_size), ("reducers", knobs.reducers)] {
            require!(count != Some(0), "{name} must be at least 1");
        }
        let (scatter, dims) = (scatter::stages::scatter(), settings.bounds.dims());
        Ok((settings, Plan { scatter, dataflow, population, trials, dims, knobs }))
    }
}
