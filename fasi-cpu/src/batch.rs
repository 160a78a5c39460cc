//! Runs a batch with a run to a thread, which needs no hand-over between iterations.

use crate::team::unpoisoned;
use crate::threads::start_pool;
use fasi_core::platform::{Job, Swarm};
use fasi_core::{Error, Real};
use rayon::prelude::*;
use std::sync::Mutex;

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
