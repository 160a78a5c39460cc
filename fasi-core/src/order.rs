//! A batch as plain data, which another machine can run.

use crate::frame::Start;
use crate::noise::Noise;
use crate::objective::Bound;
use crate::score::{narrowed, widened};
use crate::settings::Settings;
use crate::tally::Limits;
use crate::{
    Auto, BatchRun, Bounds, CmaEs, De, Ga, Knobs, Nsga2, Objective, Pso, Qpso, Real, Schedule, Search, Soma, minimize,
};
use serde::{Deserialize, Serialize};
use std::sync::atomic::AtomicBool;

/// A history or a front is taken to have this many points.
const USUAL_POINTS: usize = 100;

macro_rules! built_in {
    ($($name:ident)*) => {
        /// An algorithm that every FASI has, with its settings.
        #[derive(Clone, Copy, Serialize, Deserialize)]
        pub enum BuiltIn {
            $($name($name)),*
        }

        impl BuiltIn {
            fn apply<T: Real>(self, search: Search<'_, T>) -> Search<'_, T> {
                match self {
                    $(BuiltIn::$name(algorithm) => search.algorithm(algorithm)),*
                }
            }
        }
    };
}
built_in!(Auto CmaEs Nsga2 Qpso Pso Soma De Ga);

/// A batch for [`Platform::run_whole`](crate::Platform::run_whole).
pub struct WholeRuns<'a, T: Real> {
    /// What the runs share.
    pub order: Order,
    /// Each one's objective, and how else it differs.
    pub runs: Vec<(&'a Bound<T>, Variation)>,
    /// Once it is set, no more results are waited for.
    pub interrupt: Option<&'a AtomicBool>,
}

/// A search without its objective.
#[derive(Serialize, Deserialize)]
pub struct Order {
    bounds: Bounds,
    is_maximised: bool,
    algorithm: Option<BuiltIn>,
    population: Option<usize>,
    knobs: Knobs,
    limits: Limits,
    schedule: Option<Schedule>,
    seed: u64,
    start: Start<f64>,
    start_points: Vec<Vec<f64>>,
    step_cap: u64,
    noise: Noise,
    keeps_history: bool,
    has_a_front: bool,
}

/// A [`BatchRun`] without its objective.
#[derive(Clone, Serialize, Deserialize)]
pub struct Variation {
    bounds: Option<Bounds>,
    seed: Option<u64>,
    start: Option<Start<f64>>,
}

fn converted<A: Real, B: Real>(start: &Start<A>) -> Start<B> {
    Start { centre: narrowed(&widened(&start.centre)), spread: start.spread }
}

impl Order {
    /// `None` for a user's own algorithm.
    pub(crate) fn of<T: Real>(settings: &Settings<'_, T>, seed: u64) -> Option<Order> {
        let Settings { is_maximised, built_in, population, knobs, limits, step_cap, noise, keeps_history, .. } =
            *settings;
        (built_in.is_some() || settings.method.is_none()).then(|| Order {
            bounds: settings.bounds.clone(),
            is_maximised,
            algorithm: built_in,
            population,
            knobs,
            limits,
            schedule: settings.schedule.clone(),
            seed,
            start: converted(&settings.start),
            start_points: settings.start_points.iter().map(|point| widened(point)).collect(),
            step_cap,
            noise,
            keeps_history,
            has_a_front: settings.objective.0.outputs().objectives > 1,
        })
    }

    /// The search, whose settings are checked as any other's are.
    pub fn search<'a, T: Real>(&self, objective: Objective<'a, T>) -> Search<'a, T> {
        let Order { is_maximised, algorithm, population, knobs, limits, seed, step_cap, noise, keeps_history, .. } =
            *self;
        let mut search = algorithm
            .into_iter()
            .fold(minimize(objective, self.bounds.clone()), |search, algorithm| algorithm.apply(search));
        let (seed, start, start_points) =
            (Some(seed), converted(&self.start), self.start_points.iter().map(|point| narrowed(point)).collect());
        search.settings = Settings {
            is_maximised,
            population,
            knobs,
            limits,
            schedule: self.schedule.clone(),
            seed,
            start,
            start_points,
            step_cap,
            noise,
            keeps_history,
            ..search.settings
        };
        search
    }

    /// An estimate, for the size of messages.
    pub fn numbers_in_a_solution(&self) -> usize {
        let front = if self.has_a_front { self.population.unwrap_or(USUAL_POINTS) } else { 0 };
        (self.bounds.dims() + 8).saturating_mul(1 + front + if self.keeps_history { USUAL_POINTS } else { 0 })
    }
}

impl Variation {
    pub(crate) fn of<T: Real>(run: &BatchRun<'_, T>) -> Variation {
        Variation { bounds: run.bounds.clone(), seed: run.seed, start: run.start.as_ref().map(converted) }
    }

    /// The run.
    pub fn run<'a, T: Real>(&self, objective: Objective<'a, T>) -> BatchRun<'a, T> {
        BatchRun {
            objective: Some(objective),
            bounds: self.bounds.clone(),
            seed: self.seed,
            start: self.start.as_ref().map(converted),
        }
    }
}
