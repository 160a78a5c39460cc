//! The one place that decides when a search stops, and tells those who watch it.

use crate::Real;
use crate::solution::{Improvement, Solution, Stop};
use serde::{Deserialize, Serialize};
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

/// The iterations of a search that has no budget.
pub const DEFAULT_ITERATIONS: u64 = 2000;
const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);

/// Called with the best so far.
pub type Callback<'a, T> = dyn FnMut(&Solution<T>) -> ControlFlow<()> + Send + 'a;

/// The rules that end a search.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Limits {
    pub iterations: Option<u64>,
    pub evaluations: Option<u64>,
    pub time: Option<Duration>,
    pub target: Option<f64>,
    pub stall: Option<u64>,
}

impl Limits {
    pub fn has_budget(&self) -> bool {
        self.iterations.is_some() || self.evaluations.is_some() || self.time.is_some()
    }
}

/// Who is told of the best so far, and who may ask for a stop.
#[derive(Default)]
pub(crate) struct Watchers<'a, T: Real> {
    pub on_iteration: Option<&'a mut Callback<'a, T>>,
    pub on_progress: Option<&'a mut Callback<'a, T>>,
    pub interrupt: Option<&'a AtomicBool>,
    pub keeps_history: bool,
}

pub(crate) struct Tally<'a, T: Real> {
    pub limits: Limits,
    pub solution: &'a mut Solution<T>,
    /// The time that earlier processes gave the search.
    pub time_before: Duration,
    watchers: Watchers<'a, T>,
    /// Whether the limit on iterations is FASI's own.
    has_own_limit: bool,
    started: Instant,
    /// What the clock showed when the rules were last applied, if there is a time limit.
    spent: Duration,
    next_progress: Duration,
}

impl<'a, T: Real> Tally<'a, T> {
    pub fn new(limits: Limits, watchers: Watchers<'a, T>, solution: &'a mut Solution<T>) -> Self {
        Tally {
            limits,
            solution,
            time_before: Duration::ZERO,
            watchers,
            has_own_limit: false,
            started: Instant::now(),
            spent: Duration::ZERO,
            next_progress: PROGRESS_INTERVAL,
        }
    }

    /// For an algorithm that cannot tell when it has converged.
    pub fn ensure_a_budget(&mut self) {
        if !self.limits.has_budget() {
            self.limits.iterations = Some(DEFAULT_ITERATIONS);
            self.has_own_limit = true;
        }
    }

    pub fn restart_clock(&mut self) {
        self.started = Instant::now();
    }

    pub fn time_left(&self) -> Option<Duration> {
        self.limits.time.map(|limit| limit.saturating_sub(self.started.elapsed()))
    }

    /// The share of all its time that the search had used when it was last judged. Earlier processes count.
    #[inline]
    pub fn share_of_time(&self) -> f64 {
        let before = self.time_before.as_secs_f64();
        (before + self.spent.as_secs_f64()) / (before + self.limits.time.unwrap_or(Duration::MAX).as_secs_f64())
    }

    pub fn read_clock(&mut self) {
        self.solution.elapsed = self.time_before + self.started.elapsed();
    }

    pub fn is_running(&self) -> bool {
        self.solution.stop == Stop::Running
    }

    pub fn is_interrupted(&self) -> bool {
        self.watchers.interrupt.is_some_and(|flag| flag.load(Ordering::Relaxed))
    }

    pub fn wants_every_iteration(&self) -> bool {
        self.watchers.on_iteration.is_some() || self.watchers.keeps_history
    }

    /// The target, as if the search minimised.
    pub fn target(&self) -> Option<f64> {
        self.limits.target.map(|target| if self.solution.is_maximised { -target } else { target })
    }

    /// Applies the rules to the solution as it stands.
    #[inline]
    pub fn judge(&mut self, last_improved: u64) {
        let Limits { iterations, evaluations, stall, time, .. } = self.limits;
        if time.is_some() {
            self.spent = self.started.elapsed();
        }
        let solution = &*self.solution;
        let out_of_iterations = if self.has_own_limit { Stop::Effort } else { Stop::Iterations };
        let rules = [
            (
                self.target().is_some_and(|target| solution.is_feasible() && solution.score().value <= target),
                Stop::Target,
            ),
            (iterations.is_some_and(|limit| solution.iterations >= limit), out_of_iterations),
            (evaluations.is_some_and(|limit| solution.evaluations >= limit), Stop::Evaluations),
            (stall.is_some_and(|limit| solution.iterations - last_improved >= limit), Stop::Stall),
            (time.is_some_and(|limit| self.spent >= limit), Stop::Time),
            (self.is_interrupted(), Stop::Interrupted),
        ];
        self.solution.stop = rules.into_iter().find(|(met, _)| *met).map_or(Stop::Running, |(_, stop)| stop);
    }

    /// Adds the best point to the history, if that is kept and the point is new.
    pub fn note(&mut self) {
        let Solution { iterations: iteration, evaluations, value, violation, ref position, ref history, .. } =
            *self.solution;
        let is_known =
            |last: &Improvement<T>| [last.value, last.violation].map(T::to_word) == [value, violation].map(T::to_word);
        if self.watchers.keeps_history && !history.last().is_some_and(is_known) {
            self.solution.history.push(Improvement {
                iteration,
                evaluations,
                value,
                violation,
                position: position.clone(),
            });
        }
    }

    /// Follows an iteration whose outcome is in the solution.
    #[inline]
    pub fn record(&mut self, last_improved: u64) {
        self.judge(last_improved);
        if self.watchers.keeps_history {
            self.note();
        }
        // Reading the clock costs a tenth of a small swarm's iteration.
        if self.watchers.on_iteration.is_some() || self.watchers.on_progress.is_some() || !self.is_running() {
            self.read_clock();
        }
        let (solution, Watchers { on_iteration, on_progress, .. }) = (&mut *self.solution, &mut self.watchers);
        let mut is_asked_to_stop = on_iteration.as_mut().is_some_and(|callback| callback(solution).is_break());
        if let Some(callback) = on_progress.as_mut().filter(|_| solution.elapsed >= self.next_progress) {
            self.next_progress = solution.elapsed + PROGRESS_INTERVAL;
            is_asked_to_stop |= callback(solution).is_break();
        }
        if is_asked_to_stop && solution.stop == Stop::Running {
            solution.stop = Stop::Callback;
        }
    }
}
