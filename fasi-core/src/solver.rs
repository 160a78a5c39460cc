//! A prepared search, for control loops and fits that follow one another.

use crate::adapt::{Rewritten, adapt};
use crate::checkpoint::Keeper;
use crate::driver::Driver;
use crate::frame::Frame;
use crate::objective::Body;
use crate::platform::{Plan, Platform, Run, Swarm, require};
use crate::sampler::{Evaluators, Sampler};
use crate::search::{Callbacks, Search};
use crate::settings::{Course, Settings};
use crate::swarm_run::Notes;
use crate::tally::{Callback, Tally, Watchers};
use crate::{Bounds, Error, ErrorKind, Objective, Real, Solution, Stop, host, swarm_run};
use std::fmt;
use std::hash::{BuildHasher, RandomState};
use std::time::Instant;

/// A search that can be run again and again with new data, bounds, seed and start.
///
/// [`Search::prepare`](crate::Search::prepare) makes one. A solve compiles nothing, unless it is given
/// another function or is the first on a device, which may tune itself. For a swarm on one CPU thread, once
/// the first has sized the objective's scratch space, it allocates nothing either, unless it is noisy.
///
/// ```
/// use fasi_core::{Bounds, Error, Platform, builtins, minimize};
///
/// fn ten_seeds(platform: &impl Platform) -> Result<(), Error> {
///     let mut solver = minimize(builtins::ackley::objective(), Bounds::uniform(4, -32.0..=32.0)).prepare(platform)?;
///     for seed in 0..10 {
///         solver.set_seed(seed);
///         println!("{}", solver.solve()?.value());
///     }
///     Ok(())
/// }
/// ```
#[must_use = "a solver does nothing until it solves"]
pub struct Solver<'a, T: Real> {
    settings: Settings<'a, T>,
    callbacks: Callbacks<'a, T>,
    course: Course<T>,
    /// A host algorithm has none.
    swarm: Option<Box<dyn Swarm<T>>>,
    evaluators: Evaluators<T>,
    rewritten: Rewritten<T>,
    frame: Frame<T>,
    solution: Solution<T>,
}

impl<T: Real> fmt::Debug for Solver<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.settings.describe("Solver", f)
    }
}

impl<'a, T: Real> Solver<'a, T> {
    pub(crate) fn new(
        Search { mut settings, callbacks }: Search<'a, T>,
        platform: &impl Platform,
    ) -> Result<Self, Error> {
        let (course, frame) =
            (settings.course(platform.is_fixed_function())?, Frame::new(&settings.bounds, &settings.start)?);
        let (objective, dims, mut rewritten) = (&settings.objective.0, frame.dims(), None);
        course.check(&settings.objective, dims)?;
        let (swarm, evaluators) = match &course {
            Course::Swarm(plan) => {
                let adapted = adapt(objective, &frame, settings.is_maximised, &mut rewritten);
                let swarm = platform.prepare(plan, adapted.as_ref().map_or(objective, |adapted| &adapted.body))?;
                // A few more points should not need a bitstream of their own.
                (Some(swarm), Evaluators::on(platform.replay().unwrap_or_else(|| platform.clone())))
            }
            Course::Host(_) => {
                let mut evaluators = Evaluators::on(platform.clone());
                evaluators.for_users(objective, dims)?;
                (None, evaluators)
            }
        };
        settings.start.centre.reserve(dims);
        let solution = Solution::start(vec![T::default(); dims], 0, settings.is_maximised);
        Ok(Solver { settings, callbacks, course, swarm, evaluators, rewritten, frame, solution })
    }

    /// The objective, to be replaced or to be given new data with its function's `load`.
    pub fn objective_mut(&mut self) -> &mut Objective<'a, T> {
        self.evaluators.forget();
        &mut self.settings.objective
    }

    /// New bounds for the same number of variables. On an error the old ones stay.
    pub fn set_bounds(&mut self, bounds: &Bounds) -> Result<(), Error> {
        let dims = self.frame.dims();
        require!(
            bounds.dims() == dims,
            "the solver was prepared for {dims} variables, but these bounds have {}",
            bounds.dims()
        );
        self.frame.set_bounds(bounds)
    }

    /// The seed of later solves.
    pub fn set_seed(&mut self, seed: u64) {
        self.settings.seed = Some(seed);
    }

    /// Starts later solves near a point; see [`Search::start`](crate::Search::start).
    pub fn set_start(&mut self, centre: &[T], spread: f64) {
        self.settings.start.set(centre, spread);
    }

    /// Starts later solves all over the bounds.
    pub fn clear_start(&mut self) {
        self.settings.start.spread = None;
    }

    /// Runs the search. It gives what a new search with the same settings would.
    pub fn solve(&mut self) -> Result<&Solution<T>, Error> {
        let Solver { settings, callbacks, course, swarm, evaluators, rewritten, frame, solution } = self;
        course.check(&settings.objective, frame.dims())?;
        frame.place_start(&settings.start)?;
        settings.settle_noise(settings.objective.is_random());
        let mut keeper = settings
            .checkpoint
            .as_ref()
            .map(|checkpoint| Keeper::open(checkpoint, settings, course, frame))
            .transpose()?;
        let seed = keeper.as_ref().and_then(Keeper::seed).or(settings.seed).unwrap_or_else(fresh_seed);
        solution.start_again(seed);
        let sampled = keeper.as_ref().and_then(|keeper| keeper.sampled(settings));
        let sampled = sampled.map(|objective| Settings { objective, ..settings.clone() });
        let settings = sampled.as_ref().unwrap_or(settings);
        let [on_iteration, on_progress] = [&mut callbacks.on_iteration, &mut callbacks.on_progress]
            .map(|callback| callback.as_mut().map(|callback| &mut **callback as &mut Callback<'_, T>));
        let adapted =
            swarm.as_ref().and_then(|_| adapt(&settings.objective.0, frame, settings.is_maximised, rewritten));
        let watchers = Watchers {
            on_iteration,
            on_progress,
            interrupt: settings.interrupt.as_deref(),
            keeps_history: settings.keeps_history,
        };
        let (tally, sampler) =
            (Tally::new(settings.limits, watchers, solution), Sampler::new(settings, evaluators, frame.dims(), seed));
        let started = Instant::now();
        let mut notes = Notes::default();
        let outcome = match (&*course, swarm) {
            (Course::Swarm(plan), Some(swarm)) => swarm_run::run(
                (plan, &mut **swarm),
                adapted.as_ref(),
                frame,
                sampler,
                tally,
                keeper.as_mut(),
                &mut notes,
            ),
            (Course::Host(recipe), _) => host::run(*recipe, frame, sampler, tally, keeper.as_mut()),
            (Course::Swarm(_), None) => unreachable!("a swarm is prepared with its plan"),
        };
        if outcome.is_err() {
            solution.elapsed = solution.elapsed.max(started.elapsed());
            if let Course::Swarm(_) = course {
                salvage(Sampler::new(settings, evaluators, frame.dims(), seed), &notes, solution);
            }
        }
        let saved = keeper.as_mut().map_or(Ok(()), Keeper::flush);
        // What interrupts a search may well end its evaluations too.
        let is_interrupted =
            settings.interrupt.as_ref().is_some_and(|flag| flag.load(std::sync::atomic::Ordering::Relaxed));
        let outcome = match outcome {
            Err(error) if is_interrupted && error.kind() == ErrorKind::Objective && solution.check_found().is_ok() => {
                solution.stop = Stop::Interrupted;
                saved
            }
            other => other.and(saved),
        };
        outcome.map_err(|error| error.after(solution.clone()))?;
        solution.check_found().map(|()| &*solution)
    }
}

/// Does what it can of a swarm's conclusion after a failure. A closure that has failed is not asked again.
fn salvage<T: Real>(mut sampler: Sampler<'_, '_, T>, notes: &Notes, solution: &mut Solution<T>) {
    let is_kernel = matches!(sampler.settings.objective.0, Body::Kernel(_));
    if is_kernel && sampler.outputs() > 1 && solution.check_found().is_ok() {
        _ = sampler.confirm(&mut Tally::new(sampler.settings.limits, Watchers::default(), solution));
    }
    if let Some(start) = notes.best_start.as_ref().filter(|start| start.score < solution.score()) {
        solution.take(start);
    }
}

/// Shows `look` all that a platform would be given for a swarm's search, and runs nothing.
///
/// The algorithm is QPSO and the seed 1, unless they are set.
pub fn inspect<T: Real, R>(
    Search { mut settings, .. }: Search<'_, T>,
    look: impl FnOnce(&Plan<T>, &Run<'_, T>, &Driver<'_, T>) -> Result<R, Error>,
) -> Result<R, Error> {
    // What is built here runs with no host to watch the clock.
    settings.limits.time = None;
    let (course, mut frame, seed) =
        (settings.course(true)?, Frame::new(&settings.bounds, &settings.start)?, settings.seed.unwrap_or(1));
    course.check(&settings.objective, frame.dims())?;
    let Course::Swarm(plan) = course else {
        return Err(Error::new(
            ErrorKind::InvalidInput,
            "this algorithm runs on the host, and needs only a kernel that evaluates; choose a swarm algorithm, such as QPSO",
        ));
    };
    if let (Some(point), None) = (settings.start_points.first(), settings.start.spread) {
        frame.place_start(&swarm_run::all_around(point.clone()))?;
    }
    let (adapted, mut solution) = (
        adapt(&settings.objective.0, &frame, settings.is_maximised, &mut None),
        Solution::start(Vec::new(), seed, settings.is_maximised),
    );
    let driver = Driver::new(
        Tally::new(settings.limits, Watchers::default(), &mut solution),
        &plan,
        adapted.as_ref().map(|adapted| &adapted.view),
    );
    look(
        &plan,
        &frame.run(adapted.as_ref().map_or(&settings.objective.0, |adapted| &adapted.body), seed, settings.step_cap),
        &driver,
    )
}

/// A seed of 32 bits, which are easy to copy and survive every JSON reader.
pub fn fresh_seed() -> u64 {
    RandomState::new().hash_one(()) >> 32
}
