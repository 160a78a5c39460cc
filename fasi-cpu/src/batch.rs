//! Runs a batch with a run to a thread, which needs no hand-over between iterations.

use crate::team::unpoisoned;
use crate::threads::start_pool;
use fasi_core::platform::{Job, Swarm};
use fasi_core::{Error, Real};
use rayon::prelude::*;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

/// `prepare` makes a swarm that uses the given number of threads.
pub fn run_batch<T: Real>(
    jobs: &mut [Job<'_, T>],
    threads: usize,
    prepare: impl Fn(usize) -> Result<Box<dyn Swarm<T>>, Error>,
) -> Result<(), Error> {
    let workers = threads.min(jobs.len());
    let mut swarms = vec![prepare(threads / workers)?];
    // If memory runs out, fewer runs go on at once.
    swarms.extend((1..workers).map_while(|_| prepare(threads / workers).ok()));
    let queue = Mutex::new(jobs.iter_mut());
    let work = |swarm: &mut Box<dyn Swarm<T>>| {
        let next = || unpoisoned(queue.lock()).next();
        std::iter::from_fn(next).for_each(|job| job.run_on(&mut **swarm));
    };
    match swarms.as_mut_slice() {
        [only] => work(only),
        all => start_pool(all.len())?.install(|| all.par_iter_mut().with_max_len(1).for_each(work)),
    }
    Ok(())
}

/// Calls `work` for each number below `count`, on this many threads.
pub fn share_out(count: usize, threads: usize, work: &(dyn Fn(usize) + Sync)) -> Result<(), Error> {
    let next = AtomicUsize::new(0);
    let take_turns = || {
        std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed))
            .take_while(|index| *index < count)
            .for_each(work)
    };
    match threads {
        1 => take_turns(),
        _ => drop(start_pool(threads)?.broadcast(|_| take_turns())),
    }
    Ok(())
}
