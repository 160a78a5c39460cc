//! Threads that the host lends to an algorithm.

use crate::threads::start_pool;
use fasi_core::Error;
use fasi_core::platform::Pool;
use rayon::ThreadPool;

pub struct LentThreads {
    count: usize,
    /// All but the caller's, started when first needed.
    others: Option<ThreadPool>,
}

impl LentThreads {
    pub fn new(count: usize) -> LentThreads {
        LentThreads { count, others: None }
    }
}

impl Pool for LentThreads {
    fn threads(&self) -> usize {
        self.count
    }

    fn run(&mut self, jobs: Vec<Box<dyn FnOnce() + Send + '_>>) -> Result<(), Error> {
        let others = self.others.take().map_or_else(|| start_pool(self.count - 1), Ok)?;
        let mut jobs = jobs.into_iter();
        let own = jobs.next();
        self.others.insert(others).in_place_scope(|scope| {
            jobs.for_each(|job| scope.spawn(|_| job()));
            own.into_iter().for_each(|job| job());
        });
        Ok(())
    }
}
