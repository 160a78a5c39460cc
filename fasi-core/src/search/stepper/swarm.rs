//! The steps of a swarm algorithm. The platform has the members, and hands them back only for checkpoints and noise.

use super::{StepEnd, Stepper, best_of};
use crate::backend::{Plan, Run};
use crate::outcome::{Error, EvaluatedPoint, Schedule, Solution, Stop};
use crate::problem::Start;
use crate::progress::{Driver, DriverState, Snapshot};
use crate::real::{Real, narrowed, widened};
use crate::search::context::{Context, Request};
use crate::search::noise::{Estimates, NoisyStall, REFRESH_INTERVAL};
use crate::stored::checkpoint::{self as stored, State};
use crate::stored::{Store, damaged};
use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

pub struct SwarmStepper<T: Real> {
    plan: Arc<Plan<T>>,
    driver: DriverState<T>,
    /// The members as they were at the last pause.
    snapshot: Option<Snapshot<T>>,
    /// Where the platform leaves them at the next.
    read_back: Option<Snapshot<T>>,
    /// Whether the platform is to do that.
    is_saved: bool,
    best_start: Option<EvaluatedPoint>,
    /// Whether the search is noisy, and its members' bests can be evaluated again.
    refreshes: bool,
    /// Whether those evaluations are what it is waiting for.
    is_refreshing: bool,
    /// Whether the budget had no room for some that were due. A longer search would have made them, and so cannot go on from here.
    has_missed_a_refresh: bool,
    estimates: Estimates,
    stall: Option<NoisyStall>,
    /// The horizons of a restored search, until it resumes.
    earlier_schedule: Option<Schedule>,
}

fn can_afford<T: Real>(context: &Context<'_, T>, evaluations: u64) -> bool {
    context.monitor.limits.evaluations.is_none_or(|budget| evaluations <= budget)
}

impl<T: Real> SwarmStepper<T> {
    pub fn new(plan: Arc<Plan<T>>) -> Self {
        SwarmStepper {
            driver: DriverState::new(plan.population, plan.trials),
            plan,
            snapshot: None,
            read_back: None,
            is_saved: false,
            best_start: None,
            refreshes: false,
            is_refreshing: false,
            has_missed_a_refresh: false,
            estimates: Estimates::default(),
            stall: None,
            earlier_schedule: None,
        }
    }

    fn driver<'s>(&'s mut self, context: &'s mut Context<'_, T>) -> Driver<'s, T> {
        context.swarm_run(&mut self.driver).1
    }

    /// What a new search and a restored one both begin with.
    fn begin(&mut self, context: &mut Context<'_, T>, best_start: Option<EvaluatedPoint>) -> Result<(), Error> {
        if let (Some(best), None) = (&best_start, context.problem.start.spread) {
            context.problem.domain.place_start(&Start::all_around(best.position.clone()))?;
        }
        self.best_start = best_start;
        self.refreshes = context.samples.is_some() && context.setup.capabilities.has_snapshots;
        self.stall = context.monitor.limits.stall.take_if(|_| self.refreshes).map(NoisyStall::after);
        let setup = context.setup.clone();
        let is_scheduled = self.plan.dataflow.map_dimension.reads_progress;
        self.driver(context).begin(setup.settings.schedule.as_ref(), is_scheduled);
        Ok(())
    }

    /// Keeps the driver's budget right after the loop has evaluated points between iterations.
    fn count_other_evaluations(&mut self, context: &Context<'_, T>) {
        if let Some(snapshot) = &self.snapshot {
            let in_iterations = self.driver.evaluations_through(snapshot.iteration);
            self.driver.other_evaluations = context.monitor.solution.evaluations - in_iterations;
        }
    }

    /// Takes the members that the platform has handed back, and queues their bests if a refresh is due.
    fn take_snapshot(&mut self, context: &mut Context<'_, T>, members: Snapshot<T>) -> StepEnd {
        let iteration = context.monitor.solution.iterations;
        let is_cut_short = self.driver(context).cuts_short(iteration);
        let snapshot =
            self.snapshot.insert(Snapshot { iteration, last_improved: self.driver.last_improved, ..members });
        if is_cut_short {
            return StepEnd::Unsaveable;
        }
        let is_due = self.refreshes && iteration.is_multiple_of(REFRESH_INTERVAL);
        self.is_refreshing =
            is_due && can_afford(context, context.monitor.solution.evaluations + self.plan.population as u64);
        self.has_missed_a_refresh |= is_due && !self.is_refreshing;
        if !self.is_refreshing {
            return self.end_pause(context);
        }
        let transform = context.problem.transform();
        context.queue(snapshot.best.chunks(self.plan.dims).flat_map(|best| transform.variables(best)).collect());
        StepEnd::NeedsMore
    }

    /// Takes fresh values of the members' bests.
    fn refresh(&mut self, context: &mut Context<'_, T>) {
        self.count_other_evaluations(context);
        let Some(snapshot) = &mut self.snapshot else { return };
        let ranking = context.problem.transform().ranking;
        let outputs = context.outputs.chunks(context.problem.outputs().count());
        self.estimates.refresh(snapshot, &outputs.map(|outputs| ranking.rank(outputs)).collect::<Vec<T>>());
        if self.stall.as_mut().is_some_and(|stall| stall.is_reached(snapshot)) && context.monitor.is_running() {
            context.monitor.solution.stop = Stop::Stall;
        }
    }

    /// Makes the snapshot's leader the best point, since a refresh may have changed it.
    fn end_pause(&mut self, context: &mut Context<'_, T>) -> StepEnd {
        let stop = context.monitor.solution.stop;
        if let Some(snapshot) = &self.snapshot {
            context.swarm_run(&mut self.driver).1.resume(snapshot);
        }
        if stop != Stop::Running {
            context.monitor.solution.stop = stop;
        }
        StepEnd::Whole
    }
}

impl<T: Real> Stepper<T> for SwarmStepper<T> {
    fn reset(&mut self) {
        *self = SwarmStepper::new(self.plan.clone());
    }

    fn start_points(&self, context: &Context<'_, T>) -> Vec<Vec<f64>> {
        // A member begins exactly on a warm start's centre, unless a scale rounds it.
        let centre = context.problem.start.point().filter(|_| context.problem.domain.decoder().is_some());
        context.setup.settings.start_points.iter().chain(centre).cloned().collect()
    }

    fn start(&mut self, context: &mut Context<'_, T>, points: Vec<EvaluatedPoint>) -> Result<(), Error> {
        self.begin(context, best_of(&points).cloned())
    }

    fn restore(
        &mut self,
        context: &mut Context<'_, T>,
        state: State,
        start_points: usize,
        path: &Path,
    ) -> Result<(), Error> {
        let (swarm, changes) = match state {
            State::Swarm(swarm) => (swarm, Vec::new()),
            State::RescheduledSwarm(swarm, changes) => (swarm, changes),
            State::Host(_) => return Err(damaged(path)),
        };
        // The budget must give the horizon that it gave at first.
        context.monitor.solution.evaluations = start_points as u64;
        self.begin(context, Store::load(swarm.best_start))?;
        self.driver.other_evaluations = swarm.other_evaluations;
        self.estimates = Estimates(Store::load(swarm.estimates));
        self.earlier_schedule = Some(Schedule { first: swarm.horizon, changes });
        self.snapshot = Some(Snapshot {
            iteration: swarm.iteration,
            last_improved: swarm.last_improved,
            position: narrowed(&swarm.position),
            best: narrowed(&swarm.best),
            state: narrowed(&swarm.state),
            best_value: narrowed(&swarm.best_value),
        });
        self.end_pause(context);
        Ok(())
    }

    fn resume(&mut self, context: &mut Context<'_, T>) {
        let is_given = context.setup.settings.schedule.is_some();
        if let Some(earlier) = self.earlier_schedule.take() {
            self.driver(context).continue_schedule(earlier, is_given);
        }
    }

    fn save(&self, so_far: &Solution<T>) -> Option<State> {
        let snapshot = self.snapshot.as_ref().filter(|_| !self.has_missed_a_refresh)?;
        let swarm = Box::new(stored::Swarm {
            iteration: snapshot.iteration,
            last_improved: snapshot.last_improved,
            position: widened(&snapshot.position),
            best: widened(&snapshot.best),
            state: widened(&snapshot.state),
            best_value: widened(&snapshot.best_value),
            other_evaluations: self.driver.other_evaluations,
            horizon: so_far.schedule.first,
            best_start: self.best_start.store(),
            estimates: self.estimates.0.store(),
        });
        let changes = &so_far.schedule.changes;
        Some(if changes.is_empty() { State::Swarm(swarm) } else { State::RescheduledSwarm(swarm, changes.clone()) })
    }

    fn may_be_cut_short(&mut self, context: &mut Context<'_, T>) -> bool {
        let next = self.driver.next;
        let until_refresh = self.driver.evaluations_through(next.next_multiple_of(REFRESH_INTERVAL));
        let after_refresh = until_refresh.saturating_add(self.driver.other_evaluations + self.plan.population as u64);
        self.driver(context).cuts_short(next) || (self.refreshes && !can_afford(context, after_refresh))
    }

    fn step(&mut self, context: &mut Context<'_, T>, next_save: Option<Instant>) {
        self.count_other_evaluations(context);
        let next = self.driver.next;
        let driver = self.driver(context);
        // The loop must get the chance to save before an iteration that is cut short.
        let cut_short =
            driver.last_iteration().filter(|last| next_save.is_some() && *last > next && driver.cuts_short(*last));
        let next_refresh = self.refreshes.then(|| next.next_multiple_of(REFRESH_INTERVAL));
        self.driver.pause_after =
            cut_short.map(|last| last - 1).into_iter().chain(next_refresh).min().unwrap_or(u64::MAX);
        self.driver.pause_at = next_save;
        self.is_saved = next_save.is_some() || self.refreshes;
    }

    fn request<'s>(&'s mut self, context: &'s mut Context<'_, T>) -> Request<'s, T> {
        if self.is_refreshing {
            return context.evaluation();
        }
        let (run, driver) = context.swarm_run(&mut self.driver);
        let run = Run { resume: self.snapshot.as_ref(), is_saved: self.is_saved, ..run };
        Request::Iterate { plan: &self.plan, run, driver, snapshot: &mut self.read_back }
    }

    fn tell(&mut self, context: &mut Context<'_, T>) -> StepEnd {
        if std::mem::take(&mut self.is_refreshing) {
            self.refresh(context);
            return self.end_pause(context);
        }
        self.read_back.take().map_or(StepEnd::Unsaveable, |members| self.take_snapshot(context, members))
    }

    fn race_round(&self) -> Option<u64> {
        let iteration = self.snapshot.as_ref()?.iteration;
        iteration.is_multiple_of(REFRESH_INTERVAL).then_some(iteration / REFRESH_INTERVAL + 1)
    }

    fn finalists(&self, context: &Context<'_, T>) -> Vec<Vec<f64>> {
        let problem = &context.problem;
        let members = match &self.snapshot {
            Some(snapshot) => {
                let positions = self.estimates.finalists(snapshot, problem.domain.searched());
                positions.iter().map(|position| widened(&problem.transform().variables(position))).collect()
            }
            // Of a swarm that cannot be read back, only the leader is known.
            None => vec![widened(&context.monitor.solution.position)],
        };
        self.best_start.iter().map(|start| start.position.clone()).chain(members).collect()
    }

    fn keeps_only_ranks(&self) -> bool {
        true
    }

    fn best_start(&self) -> Option<&EvaluatedPoint> {
        self.best_start.as_ref()
    }
}
