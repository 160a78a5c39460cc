//! Runs round after round of the same tasks on a `rayon` pool, without a fork and a join for each.
//!
//! An iteration may take a few microseconds, which is less than waking a thread. So helpers stay in
//! a loop for the whole search. Each takes its own tasks first, whose data is in its cache. The leading
//! thread then takes any that nobody has begun; a helper that is slow to arrive thus holds nothing up.

use rayon::ThreadPool;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{LockResult, PoisonError};
use std::time::{Duration, Instant};

/// The round that tells helpers to leave.
const OVER: u64 = u64::MAX;
const SPINS_BEFORE_YIELDING: u32 = 400;
const YIELD_FOR: Duration = Duration::from_millis(2);
const NAP: Duration = Duration::from_micros(100);

/// Keeps a value off the cache lines of its neighbours.
#[derive(Default)]
#[repr(align(128))]
pub struct Padded<T>(pub T);

/// A panic in a closure poisons its shard, but each solve starts from nothing anyway.
pub fn unpoisoned<G>(lock: LockResult<G>) -> G {
    lock.unwrap_or_else(PoisonError::into_inner)
}

/// The last round in which a task was begun, and the last in which it was finished.
#[derive(Default)]
struct Task {
    begun: AtomicU64,
    finished: AtomicU64,
}

pub struct Team<'a> {
    round: Padded<AtomicU64>,
    tasks: Vec<Padded<Task>>,
    panicked: AtomicBool,
    size: usize,
    work: &'a (dyn Fn(usize) + Sync),
}

/// Runs a closure when dropped, on a panic too.
struct Finally<F: FnMut()>(F);

impl<F: FnMut()> Drop for Finally<F> {
    fn drop(&mut self) {
        (self.0)();
    }
}

/// Calls `lead` on this thread with a team of `size`: this thread, and the rest from the pool.
pub fn with_team<R>(
    pool: &ThreadPool,
    size: usize,
    tasks: usize,
    work: &(dyn Fn(usize) + Sync),
    lead: impl FnOnce(&Team<'_>) -> R,
) -> R {
    let tasks = (0..tasks).map(|_| Padded::default()).collect();
    let team = &Team { round: Padded::default(), tasks, panicked: AtomicBool::new(false), size, work };
    pool.in_place_scope(|scope| {
        let _dismiss = Finally(|| team.round.0.store(OVER, Release));
        // A broadcast job cannot be stolen by a thread that is in the middle of a task.
        scope.spawn_broadcast(|_, thread| team.help(thread.index() + 1));
        lead(team)
    })
}

impl Team<'_> {
    /// Runs every task once, and calls `finished` for each in order, as soon as it is. So the wait for the last hides most of
    /// those calls. Returns false if one panicked; leaving [`with_team`] then resumes that.
    #[must_use]
    pub fn run_round(&self, mut finished: impl FnMut(usize)) -> bool {
        let round = self.round.0.load(Relaxed) + 1;
        self.round.0.store(round, Release);
        self.take_part(0, round);
        for (index, Padded(task)) in self.tasks.iter().enumerate() {
            self.try_task(index, round);
            wait_until(|| task.finished.load(Acquire) == round);
            if !self.panicked.load(Relaxed) {
                finished(index);
            }
        }
        !self.panicked.load(Relaxed)
    }

    fn help(&self, rank: usize) {
        if rank >= self.size {
            return;
        }
        let mut round = 0;
        loop {
            wait_until(|| self.round.0.load(Acquire) != round);
            round = self.round.0.load(Acquire);
            if round == OVER {
                return;
            }
            self.take_part(rank, round);
        }
    }

    fn take_part(&self, rank: usize, round: u64) {
        let count = self.tasks.len();
        let start = rank * count / self.size;
        let end = (rank + 1) * count / self.size;
        (start..end).for_each(|index| self.try_task(index, round));
        // With a task each, every look at another's would only take its cache line from its owner.
        if count > self.size {
            // They are taken from the far end, which their owner reaches last.
            (0..start).rev().chain((end..count).rev()).for_each(|index| self.try_task(index, round));
        }
    }

    /// Runs a task, unless another thread has begun it.
    fn try_task(&self, index: usize, round: u64) {
        let Padded(task) = &self.tasks[index];
        if task.begun.load(Relaxed) < round && task.begun.fetch_max(round, Relaxed) < round {
            let _finish = Finally(|| {
                if std::thread::panicking() {
                    self.panicked.store(true, Relaxed);
                }
                task.finished.store(round, Release);
            });
            (self.work)(index);
        }
    }
}

/// Spins, then yields, then naps, so that a long wait does not hold a core.
fn wait_until(ready: impl Fn() -> bool) {
    for _ in 0..SPINS_BEFORE_YIELDING {
        if ready() {
            return;
        }
        std::hint::spin_loop();
    }
    let since = Instant::now();
    while !ready() {
        if since.elapsed() < YIELD_FOR { std::thread::yield_now() } else { std::thread::sleep(NAP) }
    }
}
