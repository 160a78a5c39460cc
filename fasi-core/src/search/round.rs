//! Runs a round of crews on the host's threads, with a platform to evaluate their points.
//!
//! Crews that share a thread go in step, and their points share the lanes of one batch. A device gets all the crews' points at once.

use super::shift::{Shift, keep_better};
use crate::algorithms::host::{Crew, Space};
use crate::backend::{AnyPlatform, Differentiator, FleetSize, Pool};
use crate::outcome::{Engine, Error, EvaluatedPoint, Score};
use crate::problem::{BoundKernel, Derivatives, Order, Problem};
use crate::real::Real;
use fasi_lang::Inputs;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// The least work in a round that gains from a second thread.
const WORTH_SPREADING: Duration = Duration::from_micros(150);

/// Crews that are to work until each has had its share.
pub struct Round<'r, T: Real> {
    pub crews: Vec<&'r mut dyn Crew>,
    pub setting: Setting<'r, T>,
    /// The evaluations that the budget has left, if they may not be enough.
    pub evaluations_left: Option<u64>,
    pub tally: &'r mut Tally,
}

/// What all the crews of a round work on.
pub struct Setting<'r, T: Real> {
    pub space: &'r Space,
    pub problem: &'r Problem<'r, T>,
    pub bound: &'r BoundKernel<T>,
    pub derivatives: Arc<Derivatives<T>>,
    pub inputs: Inputs,
    /// The best score before the round.
    pub to_beat: Option<Score>,
    /// There is one if the platform could take the steps of the descents.
    pub fleet_size: Option<&'r FleetSize>,
    /// Whether a checkpoint may be saved after the round.
    pub is_saved: bool,
}

/// What a round has come to.
#[derive(Default)]
pub struct Tally {
    pub evaluations: u64,
    /// Its best point, if that is the best so far.
    pub best: Option<EvaluatedPoint>,
    /// The evaluations with derivatives in a round that the budget has cut short. Such a round cannot be gone on from.
    pub cut_short: Option<u64>,
}

/// The threads and evaluators that rounds run on.
pub struct Workers<T: Real> {
    pool: Option<Box<dyn Pool>>,
    workers: Vec<Worker<T>>,
    /// What the last round took, over all its threads.
    last_work: Duration,
}

/// One thread's evaluators and memory.
struct Worker<T: Real> {
    platform: AnyPlatform,
    /// For values, and for values with derivatives.
    evaluators: [Option<(Order, Differentiator<T>)>; 2],
    rows: Vec<T>,
    /// How its part of the round went. A failure comes with its batch's place in the round.
    outcome: Result<Tally, ((usize, u64), Error)>,
    busy: Duration,
}

impl<T: Real> Workers<T> {
    pub fn new(platform: &AnyPlatform) -> Result<Self, Error> {
        let pool = platform.pool()?;
        let parts = match &pool {
            Some(pool) => platform.split(pool.threads())?,
            None => vec![platform.clone()],
        };
        Ok(Workers { pool, workers: parts.into_iter().map(Worker::new).collect(), last_work: Duration::ZERO })
    }

    /// Builds now what the first thread will need.
    pub fn prepare(
        &mut self,
        derivatives: &Arc<Derivatives<T>>,
        bound: &BoundKernel<T>,
        order: Order,
    ) -> Result<(), Error> {
        let Worker { platform, evaluators, .. } = &mut self.workers[0];
        evaluator(evaluators, platform, derivatives, bound, order).map(drop)
    }

    /// What its threads have used on a CPU, as [`crate::Solution::engine`] says it.
    pub fn engine(&self) -> Option<Engine> {
        let evaluators = self.workers.iter().flat_map(|worker| worker.evaluators.iter().flatten());
        evaluators.filter_map(|(_, evaluator)| evaluator.engine()).max()
    }

    /// Must follow a change of the objective or its data.
    pub fn forget_evaluators(&mut self) {
        self.workers.iter_mut().for_each(|worker| worker.evaluators = Default::default());
    }

    pub fn run(&mut self, Round { mut crews, setting, evaluations_left, tally }: Round<'_, T>) -> Result<(), Error> {
        // A budget must run out at the same point whatever the threads, so its last round has one.
        let is_spread = evaluations_left.is_none() && self.last_work > WORTH_SPREADING;
        let share = crews.len().div_ceil(if is_spread { self.workers.len() } else { 1 });
        let setting = &setting;
        let parts = self.workers.iter_mut().zip(crews.chunks_mut(share));
        let jobs: Vec<Box<dyn FnOnce() + Send>> =
            parts.map(|(worker, crews)| Box::new(move || worker.work(crews, setting, evaluations_left)) as _).collect();
        let used = jobs.len();
        match &mut self.pool {
            Some(pool) if used > 1 => pool.run(jobs)?,
            _ => jobs.into_iter().for_each(|job| job()),
        }
        let workers = &mut self.workers[..used];
        self.last_work = workers.iter().map(|worker| worker.busy).sum();
        // The failure that one thread would have met first.
        if let Some((_, error)) =
            workers.iter().filter_map(|worker| worker.outcome.as_ref().err()).min_by_key(|(batches, _)| *batches)
        {
            return Err(error.clone());
        }
        *tally = Tally::default();
        for part in workers.iter_mut().filter_map(|worker| worker.outcome.as_mut().ok()) {
            tally.evaluations += part.evaluations;
            tally.cut_short = part.cut_short;
            keep_better(&mut tally.best, part.best.take());
        }
        Ok(())
    }
}

fn evaluator<'e, T: Real>(
    evaluators: &'e mut [Option<(Order, Differentiator<T>)>; 2],
    platform: &AnyPlatform,
    derivatives: &Arc<Derivatives<T>>,
    bound: &BoundKernel<T>,
    order: Order,
) -> Result<&'e mut Differentiator<T>, Error> {
    let place = &mut evaluators[usize::from(order != Order::Values)];
    let known = place.take().filter(|(known, _)| *known == order).map(|(_, evaluator)| evaluator);
    let evaluator = known.map_or_else(|| Differentiator::new(platform, derivatives, bound, order), Ok)?;
    Ok(&mut place.insert((order, evaluator)).1)
}

impl<T: Real> Worker<T> {
    fn new(platform: AnyPlatform) -> Self {
        let (evaluators, rows, busy) = Default::default();
        Worker { platform, evaluators, rows, outcome: Ok(Tally::default()), busy }
    }

    fn work(&mut self, crews: &mut [&mut dyn Crew], setting: &Setting<'_, T>, evaluations_left: Option<u64>) {
        let started = Instant::now();
        let mut shift = Shift::new(crews.len(), evaluations_left);
        self.outcome = self.take_steps(crews, setting, &mut shift).map(|()| shift.into_tally());
        self.busy = started.elapsed();
    }

    /// The descents go first, as they do on a device.
    fn take_steps(
        &mut self,
        crews: &mut [&mut dyn Crew],
        setting: &Setting<'_, T>,
        shift: &mut Shift<T>,
    ) -> Result<(), ((usize, u64), Error)> {
        let Setting { space, problem, bound, derivatives, inputs, .. } = setting;
        for (stage, order) in [space.terrain.order(), Order::Values].into_iter().enumerate() {
            for batch in 0.. {
                let count = shift.ask(crews, setting, order);
                if count == 0 {
                    break;
                }
                self.rows.resize(count * order.width(problem.dims(), problem.outputs().count()), T::default());
                evaluator(&mut self.evaluators, &self.platform, derivatives, bound, order)
                    .and_then(|evaluator| evaluator.evaluate(&shift.points, *inputs, &mut self.rows))
                    .map_err(|error| ((stage, batch), error))?;
                shift.tell(crews, setting, &self.rows);
            }
        }
        Ok(())
    }
}
