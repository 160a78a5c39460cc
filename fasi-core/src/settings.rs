//! All that a search has been told, and its checks and defaults.

use crate::algorithms::{Qpso, scatter};
use crate::checkpoint::Checkpoint;
use crate::dataflow::{Algorithm, Dataflow, MOST_TRIALS, Method};
use crate::frame::Start;
use crate::host::{Auto, Nsga2, Recipe};
use crate::noise::{Noise, USUAL_SAMPLES};
use crate::objective::DEFAULT_STEP_CAP;
use crate::order::BuiltIn;
use crate::platform::{Knobs, Plan, require};
use crate::tally::Limits;
use crate::{Bounds, Error, Objective, Real, Schedule};
use std::fmt;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

/// With a small evaluation budget, the default population shrinks to leave this many iterations.
const ITERATIONS_TO_AFFORD: u64 = 200;
const LEAST_DEFAULT_POPULATION: u64 = 16;
/// The race at the end of a noisy search needs a sample of each finalist.
const SAMPLES: std::ops::RangeInclusive<usize> = 8..=1_000_000;

#[derive(Clone)]
pub(crate) struct Settings<'a, T: Real> {
    pub objective: Objective<'a, T>,
    pub bounds: Bounds,
    pub is_maximised: bool,
    pub method: Option<Result<Method<T>, Error>>,
    pub built_in: Option<BuiltIn>,
    pub population: Option<usize>,
    pub knobs: Knobs,
    pub limits: Limits,
    pub schedule: Option<Schedule>,
    pub seed: Option<u64>,
    pub start: Start<T>,
    pub start_points: Vec<Vec<T>>,
    pub step_cap: u64,
    pub noise: Noise,
    /// For the final mean, if the search is noisy. [`Settings::settle_noise`] fills it in.
    pub samples: Option<usize>,
    pub keeps_history: bool,
    pub checkpoint: Option<Checkpoint>,
    pub interrupt: Option<Arc<AtomicBool>>,
}

/// An algorithm with its shape.
#[expect(clippy::large_enum_variant, reason = "a search has only one")]
pub(crate) enum Course<T: Real> {
    Swarm(Plan<T>),
    Host(Recipe),
}

impl<'a, T: Real> Settings<'a, T> {
    /// The `Debug` form of whatever holds these.
    pub fn describe(&self, name: &str, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct(name)
            .field("objective", &self.objective)
            .field("bounds", &self.bounds)
            .field("population", &self.population)
            .field("seed", &self.seed)
            .finish_non_exhaustive()
    }

    pub fn new(objective: Objective<'a, T>, bounds: Bounds) -> Self {
        Settings {
            objective,
            bounds,
            is_maximised: false,
            method: None,
            built_in: None,
            population: None,
            knobs: Knobs::default(),
            limits: Limits::default(),
            schedule: None,
            seed: None,
            start: Start::default(),
            start_points: Vec::new(),
            step_cap: DEFAULT_STEP_CAP,
            noise: Noise::Detected,
            samples: None,
            keeps_history: false,
            checkpoint: None,
            interrupt: None,
        }
    }

    /// Decides whether the search is noisy, once it is known whether its objective is random.
    pub fn settle_noise(&mut self, is_random: bool) {
        self.samples = match self.noise {
            Noise::Detected => is_random.then_some(USUAL_SAMPLES),
            Noise::Samples(samples) => Some(samples),
            Noise::Ignored => None,
        };
    }

    /// Checks the settings, and fills in the defaults.
    pub fn course(&self, is_fixed_function: bool) -> Result<Course<T>, Error> {
        let (limits, knobs, is_multiple) = (self.limits, self.knobs, self.objective.0.outputs().objectives > 1);
        require!(limits.evaluations != Some(0), "the evaluation budget must be at least 1");
        require!(!limits.target.is_some_and(f64::is_nan), "the target is NaN");
        for (name, count) in [("stall", limits.stall), ("step_cap", Some(self.step_cap))] {
            require!(count != Some(0), "{name} must be at least 1");
        }
        for (name, count) in [("group_size", knobs.group_size), ("reducers", knobs.reducers)] {
            require!(count != Some(0), "{name} must be at least 1");
        }
        self.schedule.iter().try_for_each(Schedule::check)?;
        if let Noise::Samples(samples) = self.noise {
            require!(SAMPLES.contains(&samples), "a noisy search needs from 8 to a million samples");
        }
        require!(
            !is_multiple || (limits.target.is_none() && limits.stall.is_none()),
            "a search with several objectives takes no target or stall limit"
        );
        let method = match self.method.clone() {
            None if is_fixed_function && !is_multiple => Qpso::default().method(),
            None | Some(Ok(Method::Host(Recipe::Auto))) if is_multiple => Nsga2::default().method(),
            given => given.unwrap_or_else(|| Auto::default().method()),
        };
        match method? {
            Method::Swarm(dataflow) => {
                require!(
                    !(is_fixed_function && self.checkpoint.is_some()),
                    "an FPGA's swarm cannot be read back, so it has no checkpoints"
                );
                self.plan(dataflow, !is_fixed_function).map(Course::Swarm)
            }
            Method::Host(recipe) => recipe.check(self).map(|()| Course::Host(recipe)),
        }
    }

    fn plan(&self, dataflow: Dataflow<T>, can_be_read_back: bool) -> Result<Plan<T>, Error> {
        let (usual, least) = (dataflow.usual_population, dataflow.least_population);
        let affordable = |budget: u64| {
            let members = budget / ITERATIONS_TO_AFFORD / dataflow.trials.count(usual);
            members.max(LEAST_DEFAULT_POPULATION).min(usual as u64) as usize
        };
        let stored = self.checkpoint.as_ref().and_then(Checkpoint::stored_population);
        let population = self.population.or(stored).or(self.limits.evaluations.map(affordable)).unwrap_or(usual);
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
        Ok(Plan {
            scatter: scatter::stages::scatter(),
            dataflow,
            population,
            trials,
            dims: self.bounds.dims(),
            knobs: self.knobs,
            schedule: self.schedule.clone(),
            can_be_read_back,
        })
    }
}

impl<T: Real> Course<T> {
    /// Fails unless the algorithm can take this objective.
    pub fn check(&self, objective: &Objective<'_, T>, dims: usize) -> Result<(), Error> {
        let count = objective.0.outputs().objectives;
        require!(count > 0, "the function returns no objective");
        require!(
            count == 1 || matches!(self, Course::Host(Recipe::Nsga2)),
            "the function returns {count} objectives, which only NSGA-II and the default algorithm take"
        );
        objective.check_dims(dims)
    }
}
