//! Runs a round of crews on a platform.
//!
//! Crews that share a thread go in step, and their points share the lanes of one batch. A device gets all the crews' points at once.

use crate::algorithms::host::{Answers, Crew, Space};
use crate::backend::{AnyPlatform, Differentiator, Pool};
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
    coordinates: Vec<f64>,
    rows: Vec<T>,
    wide_rows: Vec<f64>,
    scores: Vec<Score>,
    /// How its part of the round went. A failure comes with the batches that went before it.
    outcome: Result<Tally, (u64, Error)>,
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

/// Of equal points, the earlier stays.
fn keep_better(best: &mut Option<EvaluatedPoint>, other: Option<EvaluatedPoint>) {
    if other.as_ref().is_some_and(|other| best.as_ref().is_none_or(|best| other.score < best.score)) {
        *best = other;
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
        let (evaluators, coordinates, rows, wide_rows, scores, busy) = Default::default();
        Worker { platform, evaluators, coordinates, rows, wide_rows, scores, outcome: Ok(Tally::default()), busy }
    }

    fn work(&mut self, crews: &mut [&mut dyn Crew], setting: &Setting<'_, T>, evaluations_left: Option<u64>) {
        let started = Instant::now();
        self.outcome = self.take_steps(crews, setting, evaluations_left.unwrap_or(u64::MAX));
        self.busy = started.elapsed();
    }

    fn take_steps(
        &mut self,
        crews: &mut [&mut dyn Crew],
        setting: &Setting<'_, T>,
        most: u64,
    ) -> Result<Tally, (u64, Error)> {
        let Setting { space, problem, .. } = *setting;
        let (dims, outputs) = (problem.dims(), problem.outputs().count());
        let mut tally = Tally::default();
        let mut gradients = 0;
        // Each crew keeps its own, so that a tie does not depend on who shares a thread.
        let mut bests: Vec<Option<EvaluatedPoint>> = vec![None; crews.len()];
        let mut counts = vec![0; crews.len()];
        let mut empty_batches = 0;
        let mut batches = 0;
        while empty_batches < 2 && tally.cut_short.is_none() {
            let order = if batches % 2 == 0 { space.terrain.order() } else { Order::Values };
            batches += 1;
            self.coordinates.clear();
            for (crew, count) in crews.iter_mut().zip(&mut counts) {
                let before = self.coordinates.len();
                if crew.order(space) == order {
                    crew.ask(space, &mut self.coordinates);
                }
                *count = (self.coordinates.len() - before) / space.dims();
            }
            let asked = self.coordinates.len() / space.dims();
            empty_batches = if asked == 0 { empty_batches + 1 } else { 0 };
            let mut left = (asked as u64).min(most - tally.evaluations) as usize;
            tally.evaluations += left as u64;
            gradients += if order == Order::Values { 0 } else { left as u64 };
            tally.cut_short = (left < asked).then_some(gradients);
            if left == 0 {
                continue;
            }
            self.coordinates.truncate(left * space.dims());
            let points = space.decode(&problem.domain, &self.coordinates);
            self.evaluate(setting, order, &points).map_err(|error| (batches, error))?;
            let mut answers = Answers { coordinates: &self.coordinates, rows: &self.wide_rows, scores: &self.scores };
            let mut first = 0;
            for ((crew, count), best) in crews.iter_mut().zip(&counts).zip(&mut bests) {
                let count = left.min(*count);
                if count == 0 {
                    continue;
                }
                let own = answers.take(count);
                let leader = own.best();
                if best.as_ref().map(|best| best.score).or(setting.to_beat).is_none_or(|best| own.scores[leader] < best)
                {
                    *best = Some(
                        problem
                            .evaluated_point(&points[(first + leader) * dims..][..dims], &own.row(leader)[..outputs]),
                    );
                }
                if tally.cut_short.is_none() {
                    crew.tell(space, own);
                }
                first += count;
                left -= count;
            }
        }
        bests.into_iter().for_each(|best| keep_better(&mut tally.best, best));
        Ok(tally)
    }

    /// Fills in the rows and the scores of some points.
    fn evaluate(&mut self, setting: &Setting<'_, T>, order: Order, points: &[T]) -> Result<(), Error> {
        let Setting { problem, bound, derivatives, inputs, .. } = setting;
        let scorer = problem.scorer();
        let width = order.width(problem.dims(), scorer.outputs.count());
        self.rows.resize(points.len() / problem.dims() * width, T::default());
        evaluator(&mut self.evaluators, &self.platform, derivatives, bound, order)?.evaluate(
            points,
            *inputs,
            &mut self.rows,
        )?;
        self.wide_rows.clear();
        self.wide_rows.extend(self.rows.iter().map(|number| -> f64 { (*number).into() }));
        self.scores.clear();
        self.scores.extend(self.rows.chunks_exact(width).map(|row| scorer.score(&row[..scorer.outputs.count()])));
        Ok(())
    }
}
