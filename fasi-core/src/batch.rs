//! Many independent runs of one search.

use crate::adapt::adapt;
use crate::driver::Driver;
use crate::frame::{Frame, Start};
use crate::order::{Order, Variation, WholeRuns};
use crate::platform::{Job, Plan, Platform, require};
use crate::search::{Callbacks, Search};
use crate::settings::{Course, Settings};
use crate::solver::fresh_seed;
use crate::tally::{Tally, Watchers};
use crate::{Bounds, Error, Objective, Real, Solution};
use std::sync::OnceLock;

/// The result of each run of a batch.
pub type Outcomes<T> = Result<Vec<Result<Solution<T>, Error>>, Error>;

/// How one run of a batch differs from the search; see [`Search::run_batch`](crate::Search::run_batch).
#[derive(Clone, Debug, Default)]
#[must_use = "a run does nothing until it is given to `run_batch`"]
pub struct BatchRun<'a, T: Real> {
    pub(crate) objective: Option<Objective<'a, T>>,
    pub(crate) bounds: Option<Bounds>,
    pub(crate) seed: Option<u64>,
    pub(crate) start: Option<Start<T>>,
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

    fn objective_in<'s>(&'s self, settings: &'s Settings<'a, T>) -> &'s Objective<'a, T> {
        self.objective.as_ref().unwrap_or(&settings.objective)
    }

    fn frame(&self, settings: &Settings<'a, T>, course: &Course<T>) -> Result<Frame<T>, Error> {
        let (bounds, dims) = (self.bounds.as_ref().unwrap_or(&settings.bounds), settings.bounds.dims());
        require!(
            bounds.dims() == dims,
            "the search has {dims} variables, but this run's bounds have {}",
            bounds.dims()
        );
        course.check(self.objective_in(settings), dims)?;
        Frame::new(bounds, self.start.as_ref().unwrap_or(&settings.start))
    }
}

pub(crate) fn run<'a, T: Real, P: Platform>(
    Search { settings, callbacks }: &Search<'a, T>,
    runs: &[BatchRun<'a, T>],
    platform: &P,
) -> Outcomes<T> {
    require!(
        callbacks.on_iteration.is_none() && callbacks.on_progress.is_none(),
        "a batch cannot have a callback, since its runs go on at the same time"
    );
    require!(settings.checkpoint.is_none(), "a checkpoint holds one search, and not a batch");
    let (course, seed) = (settings.course(platform.is_fixed_function())?, settings.seed.unwrap_or_else(fresh_seed));
    BatchRun::default().frame(settings, &course)?;
    if let Some(order) = platform.is_remote().then(|| Order::of(settings, seed)).flatten()
        && let Some(runs) =
            runs.iter().map(|run| Some((run.objective_in(settings).0.kernel().ok()?, Variation::of(run)))).collect()
    {
        return platform.run_whole(WholeRuns { order, runs, interrupt: settings.interrupt.as_deref() });
    }
    let frames: Vec<_> = runs.iter().map(|run| run.frame(settings, &course)).collect();
    let needs_the_host = |(run, frame): (&BatchRun<'a, T>, &Result<Frame<T>, Error>)| {
        let has_centre = run.start.as_ref().unwrap_or(&settings.start).spread.is_some();
        run.objective_in(settings).0.outputs().count() > 1
            || (has_centre && frame.as_ref().is_ok_and(|frame| !frame.scales().is_empty()))
    };
    match &course {
        Course::Swarm(plan)
            if !platform.is_remote()
                && settings.samples.is_none()
                && settings.start_points.is_empty()
                && !runs.iter().zip(&frames).any(needs_the_host) =>
        {
            together(settings, (plan, seed), runs, frames, platform)
        }
        _ => apart(settings, seed, runs, &frames, platform),
    }
}

/// Each run is a search of its own.
fn apart<'a, T: Real, P: Platform>(
    settings: &Settings<'a, T>,
    seed: u64,
    runs: &[BatchRun<'a, T>],
    frames: &[Result<Frame<T>, Error>],
    platform: &P,
) -> Outcomes<T> {
    let outcomes: Vec<OnceLock<_>> = runs.iter().map(|_| OnceLock::new()).collect();
    platform.side_by_side(runs.len(), &|index, platform| {
        let (run, mut settings) = (runs[index].clone(), settings.clone());
        (settings.objective, settings.bounds) =
            (run.objective.unwrap_or(settings.objective), run.bounds.unwrap_or(settings.bounds));
        (settings.seed, settings.start) = (run.seed.or(Some(seed)), run.start.unwrap_or(settings.start));
        let search = Search { settings, callbacks: Callbacks::default() };
        outcomes[index].get_or_init(|| frames[index].as_ref().map_err(Error::clone).and_then(|_| search.run(platform)));
    })?;
    Ok(outcomes.into_iter().map(|outcome| outcome.into_inner().expect("every run is worked")).collect())
}

/// The swarms share their kernels, and on a device their launches.
fn together<'a, T: Real>(
    settings: &Settings<'a, T>,
    (plan, seed): (&Plan<T>, u64),
    runs: &[BatchRun<'a, T>],
    frames: Vec<Result<Frame<T>, Error>>,
    platform: &impl Platform,
) -> Outcomes<T> {
    let mut rewritten = None;
    let ready = |(run, frame): (&BatchRun<'a, T>, Result<Frame<T>, Error>)| {
        let frame = frame?;
        let adapted = adapt(&run.objective_in(settings).0, &frame, settings.is_maximised, &mut rewritten);
        Ok((
            frame,
            adapted,
            Solution::start(vec![T::default(); plan.dims], run.seed.unwrap_or(seed), settings.is_maximised),
        ))
    };
    let mut outcomes: Vec<Result<_, Error>> = runs.iter().zip(frames).map(ready).collect();
    let mut jobs = Vec::new();
    for (run, (frame, adapted, solution)) in
        runs.iter().zip(&mut outcomes).filter_map(|(run, ready)| Some((run, ready.as_mut().ok()?)))
    {
        let (objective, view) = adapted
            .as_ref()
            .map_or((&run.objective_in(settings).0, None), |adapted| (&adapted.body, Some(&adapted.view)));
        let watchers = Watchers {
            interrupt: settings.interrupt.as_deref(),
            keeps_history: settings.keeps_history,
            ..Watchers::default()
        };
        let run = frame.run(objective, solution.seed, settings.step_cap);
        jobs.push(Job {
            run,
            driver: Driver::new(Tally::new(settings.limits, watchers, solution), plan, view),
            failure: None,
        });
    }
    if !jobs.is_empty() {
        platform.run_batch(plan, &mut jobs)?;
    }
    let mut failures = jobs.into_iter().map(|job| job.failure).collect::<Vec<_>>().into_iter();
    let mut conclude = |(.., solution): (_, _, Solution<T>)| {
        failures.next().flatten().map_or_else(|| solution.check_found(), Err).map(|()| solution)
    };
    Ok(outcomes.into_iter().map(|outcome| outcome.and_then(&mut conclude)).collect())
}
