//! Chooses how a search uses threads.

use crate::evaluator::Spread;
use fasi_core::platform::{Body, Scratch};
use fasi_core::{Error, ErrorKind, Real};
use rayon::{ThreadPool, ThreadPoolBuilder};
use std::sync::Mutex;
use std::time::Duration;

/// A shard smaller than this many coordinates is not worth handing over.
const SHARD_COORDINATES: usize = 32 << 10;
const MOST_SHARDS_PER_THREAD: usize = 8;
/// The shortest iterations that gain from a standing team, and from a fork and a join.
const WORTH_A_TEAM: Duration = Duration::from_micros(3);
pub const WORTH_SPREADING: Duration = Duration::from_micros(100);

/// How threads are used. It never changes the result, so it is chosen by timing.
#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Alone,
    /// One thread moves the swarm, and all evaluate it.
    Spread,
    /// Threads take whole shards.
    Team,
}

pub struct Threads {
    pub count: usize,
    pub mode: Mode,
    /// Started when first needed.
    pool: Option<ThreadPool>,
    scratch: Vec<Mutex<Scratch>>,
}

/// Into how many shards a swarm that moves this many coordinates an iteration is split, unless the knob is set.
pub fn default_shards(threads: usize, coordinates: usize) -> usize {
    let per_thread = (coordinates / SHARD_COORDINATES / threads).clamp(1, MOST_SHARDS_PER_THREAD);
    if threads == 1 { 1 } else { threads * per_thread }
}

pub fn start_pool(threads: usize) -> Result<ThreadPool, Error> {
    let builder = ThreadPoolBuilder::new().num_threads(threads).thread_name(|index| format!("fasi-{index}"));
    builder.build().map_err(|error| Error::new(ErrorKind::Platform, format!("cannot start {threads} threads: {error}")))
}

impl Threads {
    pub fn idle(count: usize) -> Threads {
        Threads { count, mode: Mode::Alone, pool: None, scratch: Vec::new() }
    }

    /// Begins in the mode that is least bad if the first guess is wrong.
    pub fn new<T: Real>(
        count: usize,
        objective: &Body<'_, T>,
        coordinates: usize,
        shards: usize,
    ) -> Result<Threads, Error> {
        let mode = match objective {
            _ if count == 1 => Mode::Alone,
            // It may take seconds a call, and then even the first iteration must use every thread.
            Body::Closure(_) => Mode::Spread,
            Body::Kernel(_) if shards >= count && coordinates >= SHARD_COORDINATES => Mode::Team,
            Body::Kernel(_) => Mode::Alone,
        };
        let mut threads = Threads { mode, ..Threads::idle(count) };
        if mode != Mode::Alone {
            threads.spread()?;
        }
        Ok(threads)
    }

    pub fn choose(&mut self, iteration: Duration, shards: usize) {
        let is_long = iteration > WORTH_SPREADING;
        self.mode = match self.mode {
            // Stealing single tiles copes with uneven costs, and its overhead no longer matters.
            _ if iteration > WORTH_SPREADING * 50 && shards < self.count * MOST_SHARDS_PER_THREAD => Mode::Spread,
            _ if is_long && shards < self.count => Mode::Spread,
            // The time included forks and joins, so it is taken again without them.
            Mode::Spread if !is_long => Mode::Alone,
            _ if shards > 1 && iteration > WORTH_A_TEAM => Mode::Team,
            _ => Mode::Alone,
        };
    }

    pub fn spread(&mut self) -> Result<Spread<'_>, Error> {
        let pool = match self.pool.take() {
            Some(pool) => pool,
            None => {
                self.scratch.resize_with(self.count, Mutex::default);
                start_pool(self.count)?
            }
        };
        Ok(Spread { pool: self.pool.insert(pool), scratch: &self.scratch })
    }
}
