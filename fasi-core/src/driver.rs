//! Hands a swarm its iterations, and takes back its leader.

use crate::Real;
use crate::adapt::View;
use crate::platform::Plan;
use crate::real::is_better;
use crate::schedule::{Pacer, Schedule, TOLERANCE};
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
    /// There is one if the schedule is to span the time limit.
    pacer: Option<Pacer>,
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
        tally.ensure_a_budget();
        let mut driver = Driver {
            aside: tally.solution.evaluations,
            tally,
            view,
            population: plan.population as u64,
            per_iteration: plan.population as u64 * plan.trials,
            pacer: None,
            pause_after: u64::MAX,
            pause_at: None,
            leading: T::nearest(f64::NAN),
            next: 0,
            last_improved: 0,
            is_timed: false,
        };
        let last = driver.last_iteration();
        let solution = &mut *driver.tally.solution;
        solution.has_schedule = plan.dataflow.map_dimension.reads_progress;
        match (&plan.schedule, last) {
            (Some(given), _) => solution.schedule.copy_from(given),
            (None, None) if solution.has_schedule => {
                solution.schedule.make_room();
                driver.pacer = Some(Pacer::default());
            }
            (None, last) => solution.schedule.first = last.unwrap_or(DEFAULT_ITERATIONS).max(1),
        }
        driver
    }

    /// Keeps the horizons that a resumed search has had, and gives the rest of it those of its new limits.
    pub(crate) fn follow_on_from(&mut self, earlier: Schedule, plan: &Plan<T>) {
        let share = self.tally.share_of_time();
        let goes_on = self.tally.is_running();
        let schedule = &mut self.tally.solution.schedule;
        let wanted = std::mem::replace(schedule, earlier);
        match &mut self.pacer {
            _ if !goes_on || !self.tally.solution.has_schedule => {}
            Some(pacer) => schedule.change(self.next, pacer.revise(self.next, share)),
            None if plan.schedule.is_some() => schedule.continue_as(&wanted, self.next),
            // A horizon beyond the budget was set for a search that is run in parts.
            None => schedule.change(self.next, wanted.first.max(schedule.fixed_horizon().unwrap_or(0))),
        }
    }

    /// Takes the schedule of a run that shares its launches, since they are all given one horizon.
    pub fn keep_pace_with(&mut self, other: &Driver<'_, T>) {
        if self.pacer.is_some() {
            self.pacer = other.pacer;
            self.tally.solution.schedule.copy_from(&other.tally.solution.schedule);
        }
    }

    #[inline]
    fn horizon_at(&self, index: u64) -> T {
        T::nearest(self.tally.solution.schedule.horizon_at(index) as f64)
    }

    /// The first iteration after `index` that has other [`Driver::rules`], or the largest number.
    pub fn next_change_of_rules(&self, index: u64) -> u64 {
        self.tally.solution.schedule.next_change(index)
    }

    /// A position of the swarm's as the objective is given it.
    pub(crate) fn users_position(&self, position: &[T]) -> Vec<T> {
        self.view.map_or_else(|| position.to_vec(), |view| view.position(position))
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
            progress: f64::min((T::nearest(self.next as f64) / self.horizon_at(self.next)).into(), 1.0),
            population: self.population,
            evaluations: self.whole_evaluations_through(self.next).min(self.budget()) + self.aside
                - self.tally.solution.evaluations,
        })
    }

    /// The iterations that may be run before the next report, or `None` once the search is over or paused.
    pub fn next_stretch(&self) -> Option<Range<u64>> {
        let last =
            if self.tally.wants_every_iteration() { self.next } else { self.last_iteration().unwrap_or(u64::MAX) };
        let end = last.min(self.pause_after).saturating_add(1).min(self.next_change_of_rules(self.next));
        self.goes_on().then_some(self.next..end)
    }

    /// How long the search is sure to go on, at this pace. A target or a stall limit may end it at any time.
    pub fn certain_duration(&self, per_iteration: Duration) -> Duration {
        let Limits { time, target, stall, .. } = self.tally.limits;
        let by_count =
            self.last_iteration().map(|last| per_iteration.saturating_mul(last.try_into().unwrap_or(u32::MAX)));
        by_count.into_iter().chain(time).min().filter(|_| target.is_none() && stall.is_none()).unwrap_or_default()
    }

    /// How long a device may run before it reports, if there is a time limit.
    pub fn longest_stretch(&self) -> Option<Duration> {
        let to_keep_pace = self.tally.limits.time.filter(|_| self.pacer.is_some()).map(|time| time.mul_f64(TOLERANCE));
        self.tally.time_left().into_iter().chain(to_keep_pace).min()
    }

    /// The rules that a device must apply after every iteration of a stretch that begins at `first`.
    pub fn rules(&self, first: u64) -> Rules<T> {
        let target = self.tally.target().map(|target| self.view.map_or(T::at_most(target), |view| view.target(target)));
        Rules {
            target: target.unwrap_or(T::nearest(f64::NAN)),
            stall: self.tally.limits.stall.unwrap_or(u64::MAX),
            budget: self.budget(),
            horizon: self.horizon_at(first),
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
        if let Some(pacer) = self.pacer.as_mut().filter(|_| self.tally.is_running()) {
            let share = self.tally.share_of_time();
            let schedule = &mut self.tally.solution.schedule;
            schedule.change(self.next, pacer.horizon(self.next, share, schedule.horizon_at(self.next)));
        }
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
