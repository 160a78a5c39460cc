//! Many independent runs of one search. They are taken in waves of bounded size, and given back in order as they end.

mod collector;
mod wave;

pub use collector::Results;
pub(crate) use wave::Entry;

use crate::checkpoint::Journal;
use crate::frame::{Frame, Start};
use crate::noise::Noise;
use crate::objective::Body;
use crate::platform::{Hardware, Platform, require};
use crate::search::Search;
use crate::settings::{Course, Settings};
use crate::solver::fresh_seed;
use crate::{Bounds, Checkpoint, Error, ErrorKind, Objective, Real, Solution};
use collector::{Collector, Delivery};
use std::ops::ControlFlow;
use wave::Runner;

/// A wave waits for its slowest run, so each thread should have many.
const RUNS_PER_THREAD: usize = 1024;
const BYTES_PER_THREAD: usize = 16 << 20;
/// A wave for a device or a cluster must be enough to fill it.
const RUNS_ELSEWHERE: usize = 1 << 17;
const BYTES_ELSEWHERE: usize = 512 << 20;
/// About what a run's bounds, start and result take, for each variable.
const BYTES_PER_VARIABLE: usize = 128;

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

    pub(crate) fn objective_in<'s>(&'s self, settings: &'s Settings<'a, T>) -> &'s Objective<'a, T> {
        self.objective.as_ref().unwrap_or(&settings.objective)
    }

    pub(crate) fn start_in<'s>(&'s self, settings: &'s Settings<'a, T>) -> &'s Start<T> {
        self.start.as_ref().unwrap_or(&settings.start)
    }

    fn frame(&self, settings: &Settings<'a, T>, course: &Course<T>) -> Result<Frame<T>, Error> {
        let bounds = self.bounds.as_ref().unwrap_or(&settings.bounds);
        let dims = settings.bounds.dims();
        require!(
            bounds.dims() == dims,
            "the search has {dims} variables, but this run's bounds have {}",
            bounds.dims()
        );
        course.check(self.objective_in(settings), dims)?;
        Frame::new(bounds, self.start_in(settings))
    }
}

impl<'a, T: Real> Search<'a, T> {
    /// As [`Search::run_batch`], but gives each result to `each` as soon as it and those before it have ended, with
    /// its position among the runs. `runs` is read only a little ahead, so the memory does not grow with their number.
    ///
    /// `each` is called on any of the batch's threads, for one result at a time. Once it returns
    /// [`ControlFlow::Break`], no more runs begin. Nor do they after an [interrupt](Search::interrupt_with), when `each`
    /// is still given every run that had begun.
    ///
    /// With a [checkpoint](Search::checkpoint), each run that finishes is stored, and is not run again.
    ///
    /// ```
    /// use fasi_core::{BatchRun, Bounds, Error, Platform, builtins, minimize};
    /// use std::ops::ControlFlow;
    ///
    /// fn try_seeds_until_solved(platform: &impl Platform) -> Result<(), Error> {
    ///     let search = minimize(builtins::rastrigin::objective(), Bounds::uniform(4, -5.12..=5.12)).iterations(50);
    ///     search.stream_batch((0..).map(|seed| BatchRun::default().seed(seed)), platform, |run, outcome| {
    ///         println!("run {run}: {outcome:?}");
    ///         if outcome.is_ok_and(|found| found.value() < 1e-3) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    ///     })
    /// }
    /// ```
    pub fn stream_batch(
        self,
        runs: impl IntoIterator<Item = BatchRun<'a, T>>,
        platform: &impl Platform,
        mut each: impl FnMut(usize, Result<Solution<T>, Error>) -> ControlFlow<()> + Send,
    ) -> Result<(), Error> {
        stream(&self, &mut runs.into_iter(), platform, Delivery::new(&mut each), AfterInterrupt::Skip)
    }

    /// Whether its value will be a mean with a standard error.
    #[doc(hidden)]
    pub fn is_noisy(&self) -> bool {
        is_noisy(self.settings.noise, &self.settings.objective)
    }
}

fn is_noisy<T: Real>(noise: Noise, objective: &Objective<'_, T>) -> bool {
    match noise {
        Noise::Detected => objective.is_random(),
        Noise::Samples(_) => true,
        Noise::Ignored => false,
    }
}

/// What becomes of the runs that have not begun.
#[derive(Clone, Copy, PartialEq)]
enum AfterInterrupt {
    Skip,
    /// Each makes its first iteration, so that it has a result.
    Begin,
}

pub(crate) fn run<'a, T: Real>(
    search: &Search<'a, T>,
    runs: &[BatchRun<'a, T>],
    platform: &impl Platform,
) -> Result<Vec<Result<Solution<T>, Error>>, Error> {
    // A cluster's runs are not waited for.
    let unfinished = Error::new(ErrorKind::Platform, "the batch was interrupted before this run ended");
    let mut outcomes = vec![Err(unfinished); runs.len()];
    let mut keep = |index: usize, outcome| {
        outcomes[index] = outcome;
        ControlFlow::Continue(())
    };
    stream(search, &mut runs.iter().cloned(), platform, Delivery::new(&mut keep), AfterInterrupt::Begin)?;
    Ok(outcomes)
}

fn stream<'a, T: Real>(
    Search { settings, callbacks }: &Search<'a, T>,
    runs: &mut dyn Iterator<Item = BatchRun<'a, T>>,
    platform: &impl Platform,
    mut delivery: Delivery<'_, T>,
    after_interrupt: AfterInterrupt,
) -> Result<(), Error> {
    require!(
        callbacks.on_iteration.is_none() && callbacks.on_progress.is_none(),
        "a batch cannot have a callback, since its runs go on at the same time"
    );
    let mut settings = settings.clone();
    let checkpoint = settings.checkpoint.take();
    let stored_seed = || checkpoint.as_ref().and_then(Checkpoint::stored_batch_seed);
    let seed = settings.seed.or_else(stored_seed).unwrap_or_else(fresh_seed);
    settings.seed = Some(seed);
    settings.settle_noise(settings.objective.is_random());
    let course = settings.course(platform.is_fixed_function())?;
    let frame = BatchRun::default().frame(&settings, &course)?;
    let mut journal =
        checkpoint.map(|checkpoint| Journal::open(checkpoint, &settings, &course, &frame, seed)).transpose()?;
    let size = WaveSize::on(platform);
    let interrupt = settings.interrupt.as_deref().filter(|_| after_interrupt == AfterInterrupt::Skip);
    let mut runner = Runner::new(&settings, &course, seed);
    let mut runs = runs.fuse().enumerate();
    loop {
        let mut wave = Vec::new();
        let mut known = Vec::new();
        let mut bytes = 0;
        while size.has_room(wave.len() + known.len(), bytes)
            && let Some((index, run)) = runs.next()
        {
            bytes += runner.bytes_of(&run, &frame);
            match run.frame(&settings, &course) {
                Err(error) => known.push((index, Err(error))),
                Ok(frame) => {
                    let entry = Entry { index, run, frame };
                    match journal.as_mut().map(|journal| journal.recall(&entry, &settings)).transpose()?.flatten() {
                        Some(stored) => known.push((index, Ok(stored))),
                        None => wave.push(entry),
                    }
                }
            }
        }
        if wave.is_empty() && known.is_empty() {
            break;
        }
        known.into_iter().for_each(|(index, outcome)| delivery.take(index, outcome));
        let collector = Collector::new(&wave, &settings, &mut delivery, journal.as_mut(), interrupt);
        let ran = if collector.wants_more() { runner.run(&wave, platform, &collector) } else { Ok(()) };
        let goes_on = collector.wants_more();
        collector.close().and(ran)?;
        if !goes_on {
            break;
        }
    }
    journal.map_or(Ok(()), |mut journal| journal.sync())
}

/// How many runs are held at once.
struct WaveSize {
    least_runs: usize,
    most_runs: usize,
    most_bytes: usize,
}

impl WaveSize {
    fn on(platform: &impl Platform) -> WaveSize {
        match platform.hardware() {
            Ok(Hardware::Threads(threads)) if !platform.is_remote() => WaveSize {
                least_runs: threads,
                most_runs: threads * RUNS_PER_THREAD,
                most_bytes: threads.saturating_mul(BYTES_PER_THREAD),
            },
            _ => WaveSize { least_runs: 1, most_runs: RUNS_ELSEWHERE, most_bytes: BYTES_ELSEWHERE },
        }
    }

    fn has_room(&self, runs: usize, bytes: usize) -> bool {
        runs < self.least_runs || (runs < self.most_runs && bytes < self.most_bytes)
    }
}

fn bytes_of_data<T: Real>(objective: &Objective<'_, T>) -> usize {
    match &objective.0 {
        Body::Kernel(bound) => bound.data.iter().map(|column| column.as_bytes().len()).sum(),
        Body::Closure(_) => 0,
    }
}
