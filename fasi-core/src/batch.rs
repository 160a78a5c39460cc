//! Many independent runs of one search.

use crate::driver::{Callbacks, Driver};
use crate::frame::{Frame, Start};
use crate::platform::{Job, Plan, Platform, require};
use crate::search::Settings;
use crate::solver::fresh_seed;
use crate::{Bounds, Error, Objective, Real, Solution};

/// How one run of a batch differs from the search; see [`Search::run_batch`](crate::Search::run_batch).
#[derive(Clone, Debug, Default)]
#[must_use = "a run does nothing until it is given to `run_batch`"]
pub struct BatchRun<'a, T: Real> {
    objective: Option<Objective<'a, T>>,
    bounds: Option<Bounds>,
    seed: Option<u64>,
    start: Option<Start<T>>,
}

impl<'a, T: Real> BatchRun<'a, T> {
    /// Its objective, most often the search's function with other data. The data may have any length.
    pub fn objective(self, objective: Objective<'a, T>) -> Self {
        BatchRun { objective: Some(objective), ..self }
    }

    /// Its bounds, for the search's number of variables.
    pub fn bounds(self, bounds: Bounds) -> Self {
        BatchRun { bounds: Some(bounds), ..self }
    }

    /// Its seed.
    pub fn seed(self, seed: u64) -> Self {
        BatchRun { seed: Some(seed), ..self }
    }

    /// Its start; see [`Search::start`](crate::Search::start).
    pub fn start(self, centre: &[T], spread: f64) -> Self {
        BatchRun { start: Some(Start { centre: centre.to_vec(), spread: Some(spread) }), ..self }
    }

    fn frame(&self, settings: &Settings<'a, T>) -> Result<Frame<T>, Error> {
        let (bounds, dims) = (self.bounds.as_ref().unwrap_or(&settings.bounds), settings.bounds.dims());
        require!(
            bounds.dims() == dims,
            "the search has {dims} variables, but this run's bounds have {}",
            bounds.dims()
        );
        self.objective.as_ref().unwrap_or(&settings.objective).check_dims(dims)?;
        Frame::new(bounds, self.start.as_ref().unwrap_or(&settings.start))
    }
}

pub(crate) fn run<'a, T: Real>(
    settings: &Settings<'a, T>,
    plan: &Plan<T>,
    runs: &[BatchRun<'a, T>],
    platform: &impl Platform,
) -> Result<Vec<Result<Solution<T>, Error>>, Error> {
    require!(
        settings.on_iteration.is_none() && settings.on_progress.is_none(),
        "a batch cannot have a callback, since its runs go on at the same time"
    );
    BatchRun::default().frame(settings)?;
    let usual_seed = settings.seed.unwrap_or_else(fresh_seed);
    let blank = |run: &BatchRun<'a, T>| Solution::start(vec![T::default(); plan.dims], run.seed.unwrap_or(usual_seed));
    let mut outcomes: Vec<_> = runs.iter().map(|run| Ok((run.frame(settings)?, blank(run)))).collect();
    let mut jobs = Vec::new();
    for (run, (frame, solution)) in
        runs.iter().zip(&mut outcomes).filter_map(|(run, ready)| Some((run, ready.as_mut().ok()?)))
    {
        let objective = &run.objective.as_ref().unwrap_or(&settings.objective).0;
        let callbacks = Callbacks { on_iteration: None, on_progress: None };
        jobs.push(Job {
            run: frame.run(objective, solution.seed, settings.step_cap),
            driver: Driver::new(settings.limits, (plan.population, plan.trials), callbacks, solution),
            failure: None,
        });
    }
    if !jobs.is_empty() {
        platform.run_batch(plan, &mut jobs)?;
    }
    let mut failures = jobs.into_iter().map(|job| job.failure).collect::<Vec<_>>().into_iter();
    let conclude = |outcome: Result<(Frame<T>, Solution<T>), Error>| {
        let (_, solution) = outcome?;
        failures.next().flatten().map_or_else(|| solution.check_found(), Err).map(|()| solution)
    };
    Ok(outcomes.into_iter().map(conclude).collect())
}
