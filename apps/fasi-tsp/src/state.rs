//! The best tour so far, and when to stop.

use crate::Instance;
use fasi_core::Stop;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);

/// The shortest tour that a search found.
#[derive(Clone, Debug, PartialEq)]
pub struct Tour {
    order: Vec<usize>,
    length: f64,
    iterations: u64,
    ants: u64,
    elapsed: Duration,
    seed: u64,
    stop: Stop,
}

impl Tour {
    /// Every city once, beginning with city 0.
    pub fn order(&self) -> &[usize] {
        &self.order
    }

    /// Its length, with the way back to the start. It is infinite if it takes an infinite edge.
    pub fn length(&self) -> f64 {
        self.length
    }

    /// How many times the colony went out.
    pub fn iterations(&self) -> u64 {
        self.iterations
    }

    /// How many tours its ants built or rebuilt.
    pub fn ants(&self) -> u64 {
        self.ants
    }

    /// How long the search took, with its preparation.
    pub fn elapsed(&self) -> Duration {
        self.elapsed
    }

    /// The seed, which with the iterations repeats the search.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// Why the search ended. [`Stop::Converged`] means that the tour is proved shortest, and
    /// [`Stop::Effort`] that a search with no budget had not stalled when its ten seconds were up.
    pub fn stop(&self) -> Stop {
        self.stop
    }
}

pub type Callback<'a> = Box<dyn FnMut(&Tour) -> ControlFlow<()> + Send + 'a>;

#[derive(Default)]
pub struct Limits<'a> {
    pub iterations: Option<u64>,
    pub time: Option<Duration>,
    pub target: Option<f64>,
    pub interrupt: Option<Arc<AtomicBool>>,
    pub on_progress: Option<Callback<'a>>,
}

pub struct SearchState<'a> {
    pub instance: &'a Instance,
    pub limits: Limits<'a>,
    pub best: Tour,
    /// With no budget: how many ants may fail to improve before the search ends.
    pub patience: Option<u64>,
    ants_at_best: u64,
    started: Instant,
    next_progress: Duration,
}

impl<'a> SearchState<'a> {
    pub fn new(instance: &'a Instance, limits: Limits<'a>, seed: u64) -> Self {
        let best = Tour {
            order: Vec::new(),
            length: f64::INFINITY,
            iterations: 0,
            ants: 0,
            elapsed: Duration::ZERO,
            seed,
            stop: Stop::Running,
        };
        SearchState {
            instance,
            limits,
            best,
            patience: None,
            ants_at_best: 0,
            started: Instant::now(),
            next_progress: PROGRESS_INTERVAL,
        }
    }

    /// Keeps a tour if it is the shortest yet.
    pub fn offer(&mut self, mut order: Vec<usize>) {
        let start = order.iter().position(|city| *city == 0).expect("a tour has every city");
        order.rotate_left(start);
        let length = self.instance.length(&order);
        if length < self.best.length || !self.best.length.is_finite() {
            self.best.order = order;
            self.best.length = length;
            self.ants_at_best = self.best.ants;
        }
    }

    pub fn count_iteration(&mut self, ants: usize) {
        self.best.iterations += 1;
        self.best.ants += ants as u64;
    }

    /// Why the search must end even in the middle of an iteration.
    pub fn alarm(&self) -> impl Fn() -> Option<Stop> + Sync + use<> {
        let started = self.started;
        let time = self.limits.time;
        let interrupt = self.limits.interrupt.clone();
        // Only a search with no budget has a patience, and its time limit is FASI's own.
        let out_of_time = if self.patience.is_some() { Stop::Effort } else { Stop::Time };
        move || match &interrupt {
            Some(flag) if flag.load(Ordering::Relaxed) => Some(Stop::Interrupted),
            _ => time.is_some_and(|limit| started.elapsed() >= limit).then_some(out_of_time),
        }
    }

    /// Applies the rules, and says whether there is to be another iteration.
    pub fn goes_on(&mut self) -> bool {
        self.best.elapsed = self.started.elapsed();
        let mut is_asked_to_stop = false;
        if let Some(callback) = self.limits.on_progress.as_mut().filter(|_| self.best.elapsed >= self.next_progress) {
            self.next_progress = self.best.elapsed + PROGRESS_INTERVAL;
            is_asked_to_stop = callback(&self.best).is_break();
        }
        let Limits { iterations, target, .. } = &self.limits;
        let best = &self.best;
        let rules = [
            (target.is_some_and(|target| best.length <= target), Stop::Target),
            (iterations.is_some_and(|limit| best.iterations >= limit), Stop::Iterations),
            (
                self.patience.is_some_and(|ants| best.ants - self.ants_at_best >= ants.max(self.ants_at_best)),
                Stop::Stall,
            ),
            (is_asked_to_stop, Stop::Callback),
        ];
        self.best.stop = rules
            .into_iter()
            .find(|(is_met, _)| *is_met)
            .map(|(_, stop)| stop)
            .or_else(self.alarm())
            .unwrap_or(Stop::Running);
        self.best.stop == Stop::Running
    }

    pub fn end_as_optimal(&mut self) {
        self.best.stop = Stop::Converged;
        self.best.elapsed = self.started.elapsed();
    }
}
