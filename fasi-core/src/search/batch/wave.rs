//! Has a platform run some of a batch, in the way that suits them. Each run is a search loop of its own.

use super::remote;
use super::run::Entry;
use crate::backend::{AnyPlatform, Job, Plan, Results, side_by_side};
use crate::outcome::Error;
use crate::real::Real;
use crate::search::builder::Search;
use crate::search::callbacks::Callbacks;
use crate::search::context::Request;
use crate::search::executor::Executor;
use crate::search::search_loop::SearchLoop;
use crate::search::setup::Setup;
use crate::search::strategy::Strategy;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

pub struct WaveRunner<'w, 'a, T: Real> {
    pub setup: &'w Arc<Setup<T>>,
    pub platform: &'w AnyPlatform,
    pub wave: &'w [Entry<'a, T>],
    pub results: &'w dyn Results<T>,
}

impl<'a, T: Real> WaveRunner<'_, 'a, T> {
    /// Hands in each run as it ends. The error is for what concerns them all.
    pub fn run(&self, search: &Search<'a, T>) -> Result<(), Error> {
        if self.wave.is_empty() || !self.results.wants_more() {
            return Ok(());
        }
        let compute = self.platform.compute::<T>();
        if let Some(runner) = compute.remote_runner()
            && let Some(batch) = remote::describe(search, self.wave)
        {
            return runner.run(batch, self.results);
        }
        // A noisy swarm pauses at its own times, so it cannot share launches.
        let is_noisy = |entry: &Entry<'a, T>| self.setup.settings.noise.samples(&entry.problem.objective).is_some();
        match &self.setup.strategy {
            Strategy::Swarm(plan) if compute.most_together(plan) > 1 && !self.wave.iter().any(is_noisy) => {
                self.share_launches(plan, compute.most_together(plan))
            }
            Strategy::Host(_) if self.setup.capabilities.runs_descents => self.step_together(),
            _ => self.share_out(),
        }
    }

    pub(super) fn begin(&self, place: usize) -> SearchLoop<'a, T> {
        let Entry { problem, seed, .. } = &self.wave[place];
        let mut search = SearchLoop::new(self.setup.clone(), problem.clone(), Some(*seed), Callbacks::default());
        search.begin();
        search
    }

    pub(super) fn finish(&self, place: usize, search: &mut SearchLoop<'a, T>, executor: &mut Executor<T>) {
        executor.forget_evaluator();
        executor.run(search);
        self.results.take(place, search.outcome().cloned());
    }

    /// Each part of the platform takes one run after another, in the same swarm's memory.
    fn share_out(&self) -> Result<(), Error> {
        let mut executors = Vec::new();
        for part in self.platform.split(self.wave.len())? {
            let mut executor = Executor::new(part, self.setup);
            if let Strategy::Swarm(plan) = &self.setup.strategy {
                match executor.prepare_swarm(plan, &self.wave[0].problem) {
                    Ok(()) => {}
                    Err(error) if executors.is_empty() => return Err(error),
                    // If memory runs out, fewer runs go on at once.
                    Err(_) => break,
                }
            }
            executors.push(executor);
        }
        let next = AtomicUsize::new(0);
        side_by_side(executors, |mut executor| {
            let places = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
            for place in places.take_while(|place| *place < self.wave.len() && self.results.wants_more()) {
                self.finish(place, &mut self.begin(place), &mut executor);
            }
        });
        Ok(())
    }

    /// The swarms go to the platform in equal groups of at most `most`.
    fn share_launches(&self, plan: &Plan<T>, most: usize) -> Result<(), Error> {
        let count = self.wave.len();
        let size = count.div_ceil(count.div_ceil(most));
        let mut executor = Executor::new(self.platform.clone(), self.setup);
        let mut firsts = (0..count).step_by(size).take_while(|_| self.results.wants_more());
        firsts.try_for_each(|first| self.run_together(plan, first..count.min(first + size), &mut executor))
    }

    fn run_together(&self, plan: &Plan<T>, places: Range<usize>, executor: &mut Executor<T>) -> Result<(), Error> {
        let mut searches: Vec<_> = places.clone().map(|place| self.begin(place)).collect();
        let mut fused = Vec::new();
        for search in &mut searches {
            executor.forget_evaluator();
            executor.evaluate_start_points(search);
            let problem = &search.context.problem;
            fused.push(executor.fuse(problem.objective.body(), problem.transform()));
        }
        // A run that has failed at its start points has no job.
        let mut jobs = Vec::new();
        let mut owners = Vec::new();
        for (owner, (search, fused)) in searches.iter_mut().zip(&fused).enumerate() {
            if let Request::Iterate { run, driver, .. } = search.ask() {
                jobs.push(Job { run: run.with_fused(fused.as_ref()), driver, failure: None });
                owners.push(owner);
            }
        }
        let outcome = self.platform.compute().run_together(plan, &mut jobs);
        // The runs that the platform's failure cut short still have their best so far.
        let failure = |job: Job<'_, T>| job.failure.or_else(|| job.driver.next_stretch().and(outcome.clone().err()));
        let failures: Vec<_> = jobs.into_iter().map(failure).collect();
        for (owner, failure) in owners.into_iter().zip(failures) {
            searches[owner].tell(failure.map_or(Ok(()), Err));
        }
        if outcome.is_ok() || searches.iter().any(|search| search.context.monitor.solution.evaluations > 0) {
            places.zip(&mut searches).for_each(|(place, search)| self.finish(place, search, executor));
        }
        outcome
    }
}
