//! Times one stage by itself.

use crate::options::Cpu;
use crate::shard::Work;
use crate::sums::Sums;
use crate::swarm::CpuSwarm;
use crate::team::unpoisoned;
use fasi_core::platform::{
    AnyPlatform, Backend, Body, Capabilities, Compute, Driver, Evaluate, Plan, Run, SUM_RUN, Snapshot, Swarm,
};
use fasi_core::simd::vectorised;
use fasi_core::{Error, Platform, Real};
use std::ops::Range;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

/// The paper's five stages.
#[derive(Clone, Copy, PartialEq)]
#[allow(missing_docs, reason = "named as in the paper")]
pub enum StageName {
    MapDimension,
    MapParticle,
    CombineGroup,
    ReduceGroup,
    ReduceGlobal,
}

/// A platform that runs a search on one thread, and then repeats one stage over the whole swarm.
#[derive(Clone)]
pub struct StageTimer {
    stage: StageName,
    repeats: u64,
    elapsed: Arc<OnceLock<Duration>>,
}

impl StageTimer {
    /// A timer for one search.
    pub fn new(stage: StageName, repeats: u64) -> Self {
        StageTimer { stage, repeats, elapsed: Arc::default() }
    }

    /// How long all the repeats took.
    pub fn elapsed(&self) -> Duration {
        self.elapsed.get().copied().unwrap_or_default()
    }
}

impl Platform for StageTimer {
    fn backend(&self) -> AnyPlatform {
        AnyPlatform::new(self.clone())
    }
}

impl Backend for StageTimer {
    fn capabilities(&self) -> Result<Capabilities, Error> {
        Cpu::default().capabilities()
    }

    fn split(&self, _: usize) -> Result<Vec<AnyPlatform>, Error> {
        Ok(vec![self.backend()])
    }
}

impl<T: Real> Compute<T> for StageTimer {
    fn swarm(&self, plan: &Plan<T>, objective: &Body<'_, T>) -> Result<Box<dyn Swarm<T>>, Error> {
        Ok(Box::new(Timed(CpuSwarm::new(plan, objective, Cpu::default().target()?, 1)?, self.clone())))
    }

    fn evaluator(&self, objective: &Body<'_, T>, dims: usize) -> Result<Box<dyn Evaluate<T>>, Error> {
        Cpu::default().evaluator(objective, dims)
    }
}

struct Timed<T: Real>(CpuSwarm<T>, StageTimer);

impl<T: Real> Swarm<T> for Timed<T> {
    fn run(&mut self, run: &Run<'_, T>, driver: &mut Driver<'_, T>) -> Result<(), Error> {
        let Timed(swarm, timer) = self;
        swarm.run(run, driver)?;
        let CpuSwarm { code, shards, shared, reducer, .. } = swarm;
        let shard = unpoisoned(shards[0].0.get_mut());
        let shared = unpoisoned(shared.0.get_mut());
        let started = Instant::now();
        for _ in 0..timer.repeats {
            if timer.stage == StageName::ReduceGlobal {
                reducer.gather(std::iter::once(&mut *shard), shared)?;
                continue;
            }
            let work = Work { code, run, shared, spread: None };
            let iteration = shared.iteration.index;
            for group in shard.groups(code.group_size) {
                match timer.stage {
                    StageName::MapDimension => shard.map_dimension(work, &group, iteration)?,
                    StageName::MapParticle => {
                        shard.evaluate(work, &group, iteration)?;
                        vectorised!(code.isa, simd => shard.keep(simd, &group));
                    }
                    StageName::CombineGroup => {
                        // With no earlier run to join, `reduce_group` has nothing to add.
                        shard.sums.iter_mut().for_each(Sums::clear);
                        vectorised!(code.isa, simd => shard.combine_group(simd, &group));
                    }
                    _ => shard.sums.iter_mut().for_each(|sums| reduce_group(sums, &group)),
                }
            }
        }
        timer.elapsed.get_or_init(|| started.elapsed());
        Ok(())
    }

    fn snapshot(&mut self) -> Result<Snapshot<T>, Error> {
        self.0.snapshot()
    }
}

fn reduce_group<T: Real>(sums: &mut Sums<T>, group: &Range<usize>) {
    if group.start == 0 {
        sums.clear();
    }
    (group.start / SUM_RUN..group.end.div_ceil(SUM_RUN)).for_each(|run| sums.settle(0, run));
}
