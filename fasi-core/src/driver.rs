//! Hands a swarm its iterations, and takes back its leader.

use crate::Real;
use crate::adapt::View;
use crate::platform::Plan;
use crate::real::is_better;
use crate::snapshot::Snapshot;
use crate::solution::DeviceReport;
use crate::tally::{DEFAULT_ITERATIONS, Limits, Tally};
use fasi_lang::random::TRIAL_SHIFT;
use std::ops::Range;
use std::time::{Duration, Instant};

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
    pub(crate) tally: Tally<'a, T>,
    view: Option<&'a View>,
    population: u64,
    /// The evaluations of a whole iteration after the first.
    per_iteration: u64,
    /// The evaluations that were made outside the iterations.
    pub(crate) aside: u64,
    pub(crate) horizon: u64,
    /// The swarm is handed back to the host after this iteration, or after this time.
    pub(crate) pause_after: u64,
    pub(crate) pause_at: Option<Instant>,
    /// The leader's value as the swarm has it.
    leading: T,
    next: u64,
    pub(crate) last_improved: u64,
    is_timed: bool,
}

impl<'a, T: Real> Driver<'a, T> {
    pub(crate) fn new(mut tally: Tally<'a, T>, plan: &Plan<T>, view: Option<&'a View>) -> Self {
        if !tally.limits.has_budget() {
            tally.limits.iterations = Some(DEFAULT_ITERATIONS);
        }
        let mut driver = Driver {
            aside: tally.solution.evaluations,
            tally,
            view,
            population: plan.population as u64,
            per_iteration: plan.population as u64 * plan.trials,
            horizon: 0,
            pause_after: u64::MAX,
            pause_at: None,
            leading: T::nearest(f64::NAN),
            next: 0,
            last_improved: 0,
            is_timed: false,
        };
        driver.horizon = driver.tally.limits.horizon.or(driver.last_iteration()).unwrap_or(DEFAULT_ITERATIONS).max(1);
        driver
    }

    /// Starts the clock again, for a run that has been waiting for its turn or for its kernels.
    pub fn restart_clock(&mut self) {
        if !self.is_timed {
            self.tally.restart_clock();
        }
    }

    /// The evaluations that the iterations may make between them.
    #[inline]
    fn budget(&self) -> u64 {
        self.tally.limits.evaluations.map_or(u64::MAX, |budget| budget.saturating_sub(self.aside))
    }

    #[inline]
    fn whole_evaluations_through(&self, index: u64) -> u64 {
        self.per_iteration.saturating_mul(index).saturating_add(self.population)
    }

    /// The last iteration that the budgets allow.
    pub fn last_iteration(&self) -> Option<u64> {
        let Limits { iterations, evaluations, .. } = self.tally.limits;
        let affordable =
            evaluations.map(|_| self.budget().saturating_sub(self.population).div_ceil(self.per_iteration));
        iterations.into_iter().chain(affordable).min()
    }

    /// Whether the budget leaves members out of an iteration.
    pub(crate) fn cuts_short(&self, index: u64) -> bool {
        self.whole_evaluations_through(index) > self.budget()
    }

    #[inline]
    fn goes_on(&self) -> bool {
        self.tally.is_running() && self.next <= self.pause_after
    }

    /// The iteration to run, or `None` once the search is over or paused.
    #[inline]
    pub fn next_iteration(&self) -> Option<Iteration> {
        self.goes_on().then(|| Iteration {
            index: self.next,
            // In `T`, as a device that has no `f64` must work it out.
            progress: f64::min((T::nearest(self.next as f64) / T::nearest(self.horizon as f64)).into(), 1.0),
            population: self.population,
            evaluations: self.whole_evaluations_through(self.next).min(self.budget()) + self.aside
                - self.tally.solution.evaluations,
        })
    }

    /// The iterations that may be run before the next report, or `None` once the search is over or paused.
    pub fn next_stretch(&self) -> Option<Range<u64>> {
        let last =
            if self.tally.wants_every_iteration() { self.next } else { self.last_iteration().unwrap_or(u64::MAX) };
        self.goes_on().then(|| self.next..last.min(self.pause_after).saturating_add(1))
    }

    /// How long the search is sure to go on, at this pace. A target or a stall limit may end it at any time.
    pub fn certain_duration(&self, per_iteration: Duration) -> Duration {
        let Limits { time, target, stall, .. } = self.tally.limits;
        let by_count =
            self.last_iteration().map(|last| per_iteration.saturating_mul(last.try_into().unwrap_or(u32::MAX)));
        by_count.into_iter().chain(time).min().filter(|_| target.is_none() && stall.is_none()).unwrap_or_default()
    }

    /// What is left of the time limit.
    pub fn time_left(&self) -> Option<Duration> {
        self.tally.time_left()
    }

    /// The rules that a device must apply after every iteration of a stretch.
    pub fn rules(&self) -> Rules<T> {
        let target = self.tally.target().map(|target| self.view.map_or(T::at_most(target), |view| view.target(target)));
        Rules {
            target: target.unwrap_or(T::nearest(f64::NAN)),
            stall: self.tally.limits.stall.unwrap_or(u64::MAX),
            budget: self.budget(),
            horizon: T::nearest(self.horizon as f64),
        }
    }

    /// Takes the leader as it stands after an iteration.
    #[inline]
    pub fn report(&mut self, iteration: Iteration, value: T, position: &[T]) {
        let last_improved = if is_better(value, self.leading) { iteration.index } else { self.last_improved };
        self.report_stretch(iteration.index, last_improved, value, position);
    }

    /// Takes the leader as it stands after iteration `index`, with the last that improved its value.
    #[inline]
    pub fn report_stretch(&mut self, index: u64, last_improved: u64, value: T, position: &[T]) {
        self.take(index, last_improved, value, position);
        self.tally.solution.evaluations = self.whole_evaluations_through(index).min(self.budget()) + self.aside;
        self.tally.record(last_improved);
        if self.pause_at.is_some_and(|moment| Instant::now() >= moment) {
            self.pause_after = index;
        }
    }

    /// Goes on from a swarm that has been paused, in this process or another.
    pub(crate) fn resume(&mut self, snapshot: &Snapshot<T>) {
        let (value, position) = snapshot.leader();
        self.take(snapshot.iteration, snapshot.last_improved, value, position);
        self.tally.solution.evaluations = self.whole_evaluations_through(snapshot.iteration) + self.aside;
        self.tally.judge(snapshot.last_improved);
        self.is_timed = true;
    }

    #[inline]
    fn take(&mut self, index: u64, last_improved: u64, value: T, position: &[T]) {
        let solution = &mut *self.tally.solution;
        match self.view {
            None => {
                solution.value = value;
                solution.position.copy_from_slice(position);
            }
            Some(view) => {
                ((solution.value, solution.violation), solution.position) =
                    (view.outcome(value), view.position(position))
            }
        }
        (solution.iterations, self.next, self.last_improved, self.leading) = (index, index + 1, last_improved, value);
    }

    /// Takes what a device has to say of the iterations since its last report.
    pub fn report_device(&mut self, report: DeviceReport) {
        let total = self.tally.solution.device.get_or_insert_default();
        (total.initialisation, total.transfer) =
            (total.initialisation + report.initialisation, total.transfer + report.transfer);
        (total.kernel, total.group_size) = (total.kernel + report.kernel, report.group_size);
    }
}
