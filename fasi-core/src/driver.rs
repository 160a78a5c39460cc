//! The one place that counts a search's iterations and decides when it stops.

use crate::Real;
use crate::real::is_better;
use crate::solution::{DeviceReport, Solution, Stop};
use fasi_lang::random::TRIAL_SHIFT;
use std::ops::{ControlFlow, Range};
use std::time::{Duration, Instant};

/// The iterations of a search that has no budget, and the horizon of one with only a time limit.
pub const DEFAULT_ITERATIONS: u64 = 2000;
const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);

/// Called with the best so far.
pub type Callback<'a, T> = dyn FnMut(&Solution<T>) -> ControlFlow<()> + Send + 'a;

/// Who is told of the best so far.
pub(crate) struct Callbacks<'a, T: Real> {
    pub on_iteration: Option<&'a mut Callback<'a, T>>,
    pub on_progress: Option<&'a mut Callback<'a, T>>,
}

/// The rules that end a search.
#[derive(Clone, Copy, Debug, Default)]
pub struct Limits {
    pub iterations: Option<u64>,
    pub evaluations: Option<u64>,
    pub time: Option<Duration>,
    pub target: Option<f64>,
    pub stall: Option<u64>,
    pub horizon: Option<u64>,
}

/// What a device needs to run many iterations without asking, and to stop at the same one as the driver.
#[derive(Clone, Copy, Debug)]
pub struct Rules<T> {
    /// NaN if there is none.
    pub target: T,
    /// The stall limit, or the largest number.
    pub stall: u64,
    /// The evaluation budget, or the largest number.
    pub budget: u64,
    /// The horizon.
    pub horizon: T,
}

/// What a platform is to do next.
#[derive(Clone, Copy, Debug, Default)]
pub struct Iteration {
    /// 0 scatters the swarm, and later ones move it.
    pub index: u64,
    /// The share of the horizon that has passed, up to 1.
    pub progress: f64,
    population: u64,
    /// Fewer than usual at the end of a budget, which is spent a trial at a time, lowest members first.
    evaluations: u64,
}

impl Iteration {
    /// For each trial, what its kernels are told is the iteration, and how many members take part.
    #[inline]
    pub fn trials(self) -> impl Iterator<Item = (u64, usize)> {
        (0..).map_while(move |trial: u64| {
            let left = self.evaluations.saturating_sub(trial * self.population);
            (left > 0).then(|| (self.index | trial << TRIAL_SHIFT, left.min(self.population) as usize))
        })
    }
}

/// Hands out iterations and takes their results.
pub struct Driver<'a, T: Real> {
    limits: Limits,
    population: u64,
    /// The evaluations of a whole iteration after the first.
    per_iteration: u64,
    /// The last iteration that the budgets allow.
    last: Option<u64>,
    horizon: T,
    callbacks: Callbacks<'a, T>,
    solution: &'a mut Solution<T>,
    started: Instant,
    next_progress: Duration,
    next: u64,
    last_improved: u64,
}

impl<'a, T: Real> Driver<'a, T> {
    pub(crate) fn new(
        mut limits: Limits,
        (population, trials): (usize, u64),
        callbacks: Callbacks<'a, T>,
        solution: &'a mut Solution<T>,
    ) -> Self {
        if limits.iterations.is_none() && limits.evaluations.is_none() && limits.time.is_none() {
            limits.iterations = Some(DEFAULT_ITERATIONS);
        }
        let (population, per_iteration) = (population as u64, population as u64 * trials);
        let affordable = limits.evaluations.map(|budget| budget.saturating_sub(population).div_ceil(per_iteration));
        let last = limits.iterations.into_iter().chain(affordable).min();
        Driver {
            limits,
            population,
            per_iteration,
            last,
            horizon: T::nearest(limits.horizon.or(last).unwrap_or(DEFAULT_ITERATIONS).max(1) as f64),
            callbacks,
            solution,
            started: Instant::now(),
            next_progress: PROGRESS_INTERVAL,
            next: 0,
            last_improved: 0,
        }
    }

    /// Starts the clock again, for a run that has been waiting for its turn or for its kernels.
    pub fn restart_clock(&mut self) {
        self.started = Instant::now();
    }

    #[inline]
    fn evaluations_through(&self, index: u64) -> u64 {
        let whole = self.per_iteration.saturating_mul(index).saturating_add(self.population);
        whole.min(self.limits.evaluations.unwrap_or(u64::MAX))
    }

    /// The iteration to run, or `None` once the search is over.
    #[inline]
    pub fn next_iteration(&self) -> Option<Iteration> {
        (self.solution.stop == Stop::Running).then(|| Iteration {
            index: self.next,
            // In `T`, as a device that has no `f64` must work it out.
            progress: f64::min((T::nearest(self.next as f64) / self.horizon).into(), 1.0),
            population: self.population,
            evaluations: self.evaluations_through(self.next) - self.solution.evaluations,
        })
    }

    /// The iterations that may be run before the next report, or `None` once the search is over.
    pub fn next_stretch(&self) -> Option<Range<u64>> {
        let last = if self.callbacks.on_iteration.is_some() { Some(self.next) } else { self.last };
        (self.solution.stop == Stop::Running).then(|| self.next..last.map_or(u64::MAX, |last| last.saturating_add(1)))
    }

    /// How long the search is sure to go on, at this pace. A target or a stall limit may end it at any time.
    pub fn certain_duration(&self, per_iteration: Duration) -> Duration {
        let by_count = self.last.map(|last| per_iteration.saturating_mul(last.try_into().unwrap_or(u32::MAX)));
        let planned = by_count.into_iter().chain(self.limits.time).min();
        planned.filter(|_| self.limits.target.is_none() && self.limits.stall.is_none()).unwrap_or_default()
    }

    /// The last iteration that the budgets allow.
    pub fn last_iteration(&self) -> Option<u64> {
        self.last
    }

    /// What is left of the time limit.
    pub fn time_left(&self) -> Option<Duration> {
        self.limits.time.map(|limit| limit.saturating_sub(self.started.elapsed()))
    }

    /// The rules that a device must apply after every iteration of a stretch.
    pub fn rules(&self) -> Rules<T> {
        Rules {
            target: self.limits.target.map_or(T::nearest(f64::NAN), T::at_most),
            stall: self.limits.stall.unwrap_or(u64::MAX),
            budget: self.limits.evaluations.unwrap_or(u64::MAX),
            horizon: self.horizon,
        }
    }

    /// Takes the leader as it stands after an iteration.
    #[inline]
    pub fn report(&mut self, iteration: Iteration, value: T, position: &[T]) {
        let last_improved = if is_better(value, self.solution.value) { iteration.index } else { self.last_improved };
        self.report_stretch(iteration.index, last_improved, value, position);
    }

    /// Takes the leader as it stands after iteration `index`, with the last that improved its value.
    #[inline]
    pub fn report_stretch(&mut self, index: u64, last_improved: u64, value: T, position: &[T]) {
        let evaluations = self.evaluations_through(index);
        let (solution, Callbacks { on_iteration, on_progress }) = (&mut *self.solution, &mut self.callbacks);
        (solution.value, solution.iterations, solution.evaluations) = (value, index, evaluations);
        solution.position.copy_from_slice(position);
        (self.next, self.last_improved) = (index + 1, last_improved);
        // Reading the clock costs a tenth of a small swarm's iteration.
        if self.limits.time.is_some() || on_iteration.is_some() || on_progress.is_some() {
            solution.elapsed = self.started.elapsed();
        }
        let Limits { iterations, evaluations, time, target, stall, .. } = self.limits;
        let rules = [
            (target.is_some_and(|target| value.into() <= target), Stop::Target),
            (iterations.is_some_and(|limit| index >= limit), Stop::Iterations),
            (evaluations.is_some_and(|limit| solution.evaluations >= limit), Stop::Evaluations),
            (stall.is_some_and(|limit| index - last_improved >= limit), Stop::Stall),
            (time.is_some_and(|limit| solution.elapsed >= limit), Stop::Time),
        ];
        solution.stop = rules.into_iter().find(|(met, _)| *met).map_or(Stop::Running, |(_, stop)| stop);
        let mut is_asked_to_stop = on_iteration.as_mut().is_some_and(|callback| callback(solution).is_break());
        if let Some(callback) = on_progress.as_mut().filter(|_| solution.elapsed >= self.next_progress) {
            self.next_progress = solution.elapsed + PROGRESS_INTERVAL;
            is_asked_to_stop |= callback(solution).is_break();
        }
        if is_asked_to_stop && solution.stop == Stop::Running {
            solution.stop = Stop::Callback;
        }
        if solution.stop != Stop::Running {
            solution.elapsed = self.started.elapsed();
        }
    }

    /// Takes what a device has to say of the search so far.
    pub fn report_device(&mut self, report: DeviceReport) {
        self.solution.device = Some(report);
    }
}
