//! The one place that counts a search's iterations and decides when it stops.

use crate::Real;
use crate::real::is_better;
use crate::solution::{Solution, Stop};
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

/// The iterations of a search that has no budget, and the horizon of one with only a time limit.
pub const DEFAULT_ITERATIONS: u64 = 2000;

/// Called after each iteration with the best so far.
pub type Callback<'a, T> = dyn FnMut(&Solution<T>) -> ControlFlow<()> + Send + 'a;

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

/// What a platform is to do next.
#[derive(Clone, Copy, Debug)]
pub struct Iteration {
    /// 0 scatters the swarm, and later ones move it.
    pub index: u64,
    /// How many members take part: all, but for the last iteration of an evaluation budget.
    pub members: usize,
    /// The share of the horizon that has passed, up to 1.
    pub progress: f64,
}

/// Hands out iterations and takes their results.
pub struct Driver<'a, T: Real> {
    limits: Limits,
    population: usize,
    horizon: u64,
    callback: Option<&'a mut Callback<'a, T>>,
    solution: &'a mut Solution<T>,
    started: Instant,
    next: u64,
    last_improved: u64,
}

impl<'a, T: Real> Driver<'a, T> {
    pub(crate) fn new(
        mut limits: Limits,
        population: usize,
        callback: Option<&'a mut Callback<'a, T>>,
        solution: &'a mut Solution<T>,
    ) -> Self {
        if limits.iterations.is_none() && limits.evaluations.is_none() && limits.time.is_none() {
            limits.iterations = Some(DEFAULT_ITERATIONS);
        }
        let affordable = limits.evaluations.map(|budget| budget.div_ceil(population as u64) - 1);
        let planned = limits.iterations.into_iter().chain(affordable).min();
        let horizon = limits.horizon.or(planned).unwrap_or(DEFAULT_ITERATIONS).max(1);
        Driver { limits, population, horizon, callback, solution, started: Instant::now(), next: 0, last_improved: 0 }
    }

    /// The iteration to run, or `None` once the search is over.
    #[inline]
    pub fn next_iteration(&self) -> Option<Iteration> {
        let affordable = self.limits.evaluations.map_or(u64::MAX, |budget| budget - self.solution.evaluations);
        let members = affordable.min(self.population as u64) as usize;
        let progress = (self.next as f64 / self.horizon as f64).min(1.0);
        (self.solution.stop == Stop::Running).then_some(Iteration { index: self.next, members, progress })
    }

    /// Takes the leader as it stands after an iteration.
    #[inline]
    pub fn report(&mut self, iteration: Iteration, value: T, position: &[T]) {
        let solution = &mut *self.solution;
        if is_better(value, solution.value) {
            self.last_improved = iteration.index;
        }
        solution.value = value;
        solution.position.copy_from_slice(position);
        solution.iterations = iteration.index;
        solution.evaluations += iteration.members as u64;
        self.next += 1;
        // Reading the clock costs a tenth of a small swarm's iteration.
        if self.limits.time.is_some() || self.callback.is_some() {
            solution.elapsed = self.started.elapsed();
        }
        let Limits { iterations, evaluations, time, target, stall, .. } = self.limits;
        let rules = [
            (target.is_some_and(|target| value.into() <= target), Stop::Target),
            (iterations.is_some_and(|limit| iteration.index >= limit), Stop::Iterations),
            (evaluations.is_some_and(|limit| solution.evaluations >= limit), Stop::Evaluations),
            (stall.is_some_and(|limit| iteration.index - self.last_improved >= limit), Stop::Stall),
            (time.is_some_and(|limit| solution.elapsed >= limit), Stop::Time),
        ];
        solution.stop = rules.into_iter().find(|(met, _)| *met).map_or(Stop::Running, |(_, stop)| stop);
        if self.callback.as_mut().is_some_and(|callback| callback(solution).is_break())
            && solution.stop == Stop::Running
        {
            solution.stop = Stop::Callback;
        }
        if solution.stop != Stop::Running {
            solution.elapsed = self.started.elapsed();
        }
    }
}
