//! The builder that describes a search.

use crate::algorithms::{Qpso, scatter};
use crate::dataflow::{Algorithm, Dataflow};
use crate::driver::{Callback, Limits};
use crate::objective::DEFAULT_STEP_CAP;
use crate::platform::{Knobs, Plan, Platform, require};
use crate::solver::Solver;
use crate::{Bounds, Error, Objective, Real, Solution};
use std::ops::ControlFlow;
use std::time::Duration;

const DEFAULT_POPULATION: usize = 1024;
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
        callback: None,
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
    pub callback: Option<Box<Callback<'a, T>>>,
}

/// A warm start. The centre's memory is kept while there is none.
#[derive(Default)]
pub(crate) struct Start<T> {
    pub centre: Vec<T>,
    pub spread: Option<f64>,
}

impl<T: Real> Start<T> {
    pub fn set(&mut self, centre: &[T], spread: f64) {
        centre.clone_into(&mut self.centre);
        self.spread = Some(spread);
    }
}

impl<'a, T: Real> Search<'a, T> {
    /// The algorithm, by default [`Qpso`].
    pub fn algorithm(mut self, algorithm: impl Algorithm) -> Self {
        self.dataflow = algorithm.dataflow();
        self
    }

    /// The number of members: by default 1024, or fewer if the evaluation budget is small.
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

    /// Stops after the first iteration that ends later than this.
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
    pub fn on_iteration(mut self, callback: impl FnMut(&Solution<T>) -> ControlFlow<()> + Send + 'a) -> Self {
        self.settings.callback = Some(Box::new(callback));
        self
    }

    /// Runs the search.
    pub fn run(self, platform: &impl Platform) -> Result<Solution<T>, Error> {
        self.prepare(platform)?.solve().cloned()
    }

    /// Does all the building and allocating now, for a search that is run again and again.
    pub fn prepare(self, platform: &impl Platform) -> Result<Solver<'a, T>, Error> {
        let Search { settings, dataflow, population, knobs } = self;
        let (dataflow, limits) = (dataflow?, settings.limits);
        let affordable = |budget: u64| {
            (budget / ITERATIONS_TO_AFFORD).clamp(LEAST_DEFAULT_POPULATION, DEFAULT_POPULATION as u64) as usize
        };
        let population = population.or(limits.evaluations.map(affordable)).unwrap_or(DEFAULT_POPULATION);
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
        let plan =
            Plan { scatter: scatter::stages::scatter(), dataflow, population, dims: settings.bounds.dims(), knobs };
        Solver::new(settings, &plan, platform)
    }
}
