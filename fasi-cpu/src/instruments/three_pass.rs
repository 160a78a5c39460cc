//! The dataflow that the paper starts from, to measure the rescheduled one against.

use crate::options::Cpu;
use crate::shard::Work;
use crate::shard::passes::Pass;
use crate::swarm::CpuSwarm;
use crate::team::{Padded, unpoisoned, with_team};
use fasi_core::platform::{
    AnyPlatform, Backend, Body, Capabilities, Compute, Driver, Evaluate, Plan, Run, Snapshot, Swarm, require,
};
use fasi_core::{Error, Platform, Real};
use std::sync::RwLock;

/// A platform that moves every member, then evaluates every one, and then reduces, with all threads meeting in between.
/// It has the kernels of [`Cpu`], and gives its bits.
#[derive(Clone)]
pub struct ThreePass {
    /// How many threads.
    pub threads: usize,
}

impl Platform for ThreePass {
    fn backend(&self) -> AnyPlatform {
        AnyPlatform::new(self.clone())
    }
}

impl Backend for ThreePass {
    fn capabilities(&self) -> Result<Capabilities, Error> {
        Cpu::default().capabilities()
    }

    fn split(&self, _: usize) -> Result<Vec<AnyPlatform>, Error> {
        Ok(vec![self.backend()])
    }
}

impl<T: Real> Compute<T> for ThreePass {
    fn swarm(&self, plan: &Plan<T>, objective: &Body<'_, T>) -> Result<Box<dyn Swarm<T>>, Error> {
        require!(plan.trials == 1, "the three-pass dataflow has one trial in an iteration");
        Ok(Box::new(InPasses(CpuSwarm::new(plan, objective, Cpu::default().target()?, self.threads)?)))
    }

    fn evaluator(&self, objective: &Body<'_, T>, dims: usize) -> Result<Box<dyn Evaluate<T>>, Error> {
        Cpu::default().evaluator(objective, dims)
    }
}

struct InPasses<T: Real>(CpuSwarm<T>);

impl<T: Real> Swarm<T> for InPasses<T> {
    fn run(&mut self, run: &Run<'_, T>, driver: &mut Driver<'_, T>) -> Result<(), Error> {
        self.0.take_up(run)?;
        let CpuSwarm { code, shards, shared: Padded(shared), reducer, settings, threads } = &mut self.0;
        let current = RwLock::new(Pass::Move);
        let step = |shard: usize| {
            let shared = unpoisoned(shared.read());
            let pass = *unpoisoned(current.read());
            unpoisoned(shards[shard].0.lock()).pass(Work { code, run, shared: &shared, spread: None }, pass);
        };
        let size = threads.count.min(shards.len());
        with_team(threads.spread()?.pool, size, shards.len(), &step, |team| {
            while let Some(iteration) = driver.next_iteration() {
                unpoisoned(shared.write()).begin_iteration(iteration, run, settings);
                for pass in [Pass::Move, Pass::Evaluate, Pass::Communicate] {
                    *unpoisoned(current.write()) = pass;
                    if !team.run_round(|_| ()) {
                        return Ok(());
                    }
                }
                let mut shared = unpoisoned(shared.write());
                reducer.gather(shards.iter().map(|Padded(shard)| unpoisoned(shard.lock())), &mut shared)?;
                reducer.pass_ends(shards);
                driver.report(iteration, reducer.leader.value, &reducer.leader.position);
            }
            Ok(())
        })
    }

    fn snapshot(&mut self) -> Result<Snapshot<T>, Error> {
        self.0.snapshot()
    }
}
