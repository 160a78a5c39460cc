//! A whole swarm on the CPU: shares its members out, and runs their iterations.

use crate::evaluator::Evaluator;
use crate::kernel_runner::{KernelRunner, Target};
use crate::memory::check_fits;
use crate::reducer::Reducer;
use crate::shard::{Code, Shard, Work};
use crate::shared_inputs::SharedInputs;
use crate::team::{Padded, unpoisoned, with_team};
use crate::threads::{Mode, Threads, default_shards};
use crate::transform::TransformCode;
use crate::trial::FusedTrial;
use fasi_core::platform::{Body, Driver, Plan, Reads, Run, SUM_RUN, Shared, Snapshot, Swarm, Transform};
use fasi_core::simd::LANES;
use fasi_core::{Engine, Error, Real};
use fasi_lang::stage::PerMember;
use std::sync::{Mutex, RwLock};
use std::time::Instant;

/// One of a group's arrays, sized so that all of them fit the first-level cache.
const GROUP_BYTES: usize = 8 << 10;
/// The most members that machine code takes at once.
const MOST_LANES: usize = 64;

pub struct CpuSwarm<T: Real> {
    pub code: Code<T>,
    pub shards: Vec<Padded<Mutex<Shard<T>>>>,
    pub shared: Padded<RwLock<SharedInputs>>,
    pub reducer: Reducer<T>,
    pub settings: Vec<T>,
    pub threads: Threads,
}

impl<T: Real> CpuSwarm<T> {
    pub fn new(plan: &Plan<T>, objective: &Body<'_, T>, target: Target, threads: usize) -> Result<Self, Error> {
        let Plan { population, dims, trials, knobs, ref dataflow, .. } = *plan;
        let reads = dataflow.map_dimension.reads;
        let arrays = 2 + reads.iter().filter(|read| **read != Reads::Mean).count();
        let bytes_per_member = (arrays * dims + 1) * size_of::<T>();
        check_fits(population.next_multiple_of(LANES) as u128 * bytes_per_member as u128, population, dims)?;

        let runs = population.div_ceil(SUM_RUN);
        let run_bytes = SUM_RUN * dims * size_of::<T>();
        let group_runs = knobs.group_size.map_or(GROUP_BYTES / run_bytes, |size| size.div_ceil(SUM_RUN));
        let group_size = group_runs.clamp(1, runs) * SUM_RUN;
        let evaluator = Evaluator::new(objective, dims, target);
        let tiles_in_cache = (GROUP_BYTES / (LANES * dims * size_of::<T>())).max(1);
        let trial_size = match evaluator.engine() {
            _ if target.may_compile() && trials > 1 => (tiles_in_cache * LANES).next_multiple_of(MOST_LANES),
            Some(Engine::Macro) if !target.may_compile() => tiles_in_cache * LANES,
            // The interpreter needs long blocks, and one fused trial keeps its own members in the cache.
            _ => group_size,
        };
        let work = (population * dims).saturating_mul(trials as usize);
        let count = knobs.reducers.unwrap_or(default_shards(threads, work)).min(runs);
        let boundary = |shard: usize| (shard * runs / count * SUM_RUN).min(population);
        let shard = |shard| Shard::new(boundary(shard)..boundary(shard + 1), dims, group_size, reads);
        let is_kept = |buffer: PerMember| buffer.array().needs.is_none_or(|needs| reads.contains(&needs));
        let widths = PerMember::ALL.map(|buffer| if is_kept(buffer) { dims } else { 0 });
        let shared = SharedInputs::new(plan);
        let settings: Vec<T> = dataflow.settings.iter().map(|setting| T::nearest(*setting)).collect();
        Ok(CpuSwarm {
            code: Code {
                isa: target.isa,
                scatter: KernelRunner::new(&plan.scatter.program, target, &widths),
                map_dimension: KernelRunner::new(&dataflow.map_dimension.program, target, &widths),
                stage: dataflow.map_dimension.clone(),
                evaluator,
                transform: TransformCode::new(target, dims),
                trial: FusedTrial::new(target, &dataflow.map_dimension, &settings, widths, &shared),
                group_size,
                trial_size: trial_size.min(group_size),
            },
            shards: (0..count).map(|index| Ok(Padded(Mutex::new(shard(index)?)))).collect::<Result<_, _>>()?,
            shared: Padded(RwLock::new(shared)),
            reducer: Reducer::new(plan, count),
            settings,
            threads: Threads::new(threads, objective, work, count)?,
        })
    }

    /// Compiles what a run of this objective needs, unless the last had the same kernels.
    fn adopt(&mut self, objective: &Body<'_, T>, transform: Transform<'_, T>) {
        let Code { evaluator, trial, group_size, trial_size, .. } = &mut self.code;
        let counts = self.shards.iter().map(|Padded(shard)| unpoisoned(shard.lock()).count());
        let sizes = counts.flat_map(|count| [count.min(*trial_size), count % *group_size % *trial_size]);
        evaluator.adopt(objective);
        trial.adopt(objective, transform, sizes.filter(|size| *size > 0));
    }

    /// Gets ready for a run's stages, and restores its members if it resumes.
    pub fn take_up(&mut self, run: &Run<'_, T>) -> Result<(), Error> {
        self.code.transform.adopt(run.transform, run.objective.outputs().count());
        if let Some(snapshot) = run.resume {
            let CpuSwarm { code, shards, reducer, shared, .. } = self;
            let shared = unpoisoned(shared.0.get_mut());
            shards.iter_mut().for_each(|Padded(shard)| unpoisoned(shard.get_mut()).restore(snapshot, code));
            shared.is_past_scatter = false;
            reducer.gather(shards.iter_mut().map(|Padded(shard)| unpoisoned(shard.get_mut())), shared)?;
            reducer.pass_ends(shards);
        }
        Ok(())
    }

    /// A copy of every member.
    pub fn members(&mut self) -> Snapshot<T> {
        let mut snapshot = Snapshot::default();
        self.shards.iter_mut().for_each(|Padded(shard)| unpoisoned(shard.get_mut()).save(&mut snapshot));
        snapshot
    }

    /// Moves the swarm on this thread, until the search ends or a team proves worthwhile.
    fn run_unshared(&mut self, run: &Run<'_, T>, driver: &mut Driver<'_, T>) -> Result<(), Error> {
        let CpuSwarm { code, shards, shared, reducer, settings, threads } = self;
        let shared = unpoisoned(shared.0.get_mut());
        let mut earlier = None;
        while threads.mode != Mode::Team
            && let Some(iteration) = driver.next_iteration()
        {
            shared.begin_iteration(iteration, run, settings);
            let is_sample = threads.count > 1 && (iteration.index < 4 || iteration.index % 256 < 2);
            let spread = (threads.mode == Mode::Spread).then(|| threads.spread()).transpose()?;
            let started = is_sample.then(Instant::now);
            for Padded(shard) in shards.iter_mut() {
                unpoisoned(shard.get_mut()).iterate(Work { code, run, shared, spread: spread.as_ref() });
            }
            let taken = started.map(|started| started.elapsed());
            // The shorter of two, since any one iteration may have been interrupted.
            if let Some((a, b)) = std::mem::replace(&mut earlier, taken).zip(taken) {
                threads.choose(a.min(b), shards.len());
            }
            reducer.gather(shards.iter_mut().map(|Padded(shard)| unpoisoned(shard.get_mut())), shared)?;
            reducer.pass_ends(shards);
            driver.report(iteration, reducer.leader.value, &reducer.leader.position);
        }
        Ok(())
    }

    fn run_in_team(&mut self, run: &Run<'_, T>, driver: &mut Driver<'_, T>) -> Result<(), Error> {
        let CpuSwarm { code, shards, shared: Padded(shared), reducer, settings, threads } = self;
        let iterate = |shard: usize| {
            let shared = unpoisoned(shared.read());
            unpoisoned(shards[shard].0.lock()).iterate(Work { code, run, shared: &shared, spread: None });
        };
        let size = threads.count.min(shards.len());
        with_team(threads.spread()?.pool, size, shards.len(), &iterate, |team| {
            while let Some(iteration) = driver.next_iteration() {
                unpoisoned(shared.write()).begin_iteration(iteration, run, settings);
                let mut outcome = Ok(());
                let take_in = |index: usize| {
                    outcome = std::mem::replace(&mut outcome, Ok(()))
                        .and_then(|()| reducer.take_in(index, &mut *unpoisoned(shards[index].0.lock())));
                };
                if !team.run_round(take_in) {
                    break;
                }
                outcome?;
                let mut shared = unpoisoned(shared.write());
                let everyone = shared.column(Shared::Everyone);
                if !everyone.is_empty() {
                    shards
                        .iter()
                        .for_each(|Padded(shard)| unpoisoned(shard.lock()).share_best(everyone, reducer.population));
                }
                reducer.publish(&mut shared);
                reducer.pass_ends(shards);
                driver.report(iteration, reducer.leader.value, &reducer.leader.position);
            }
            Ok(())
        })
    }
}

impl<T: Real> Swarm<T> for CpuSwarm<T> {
    fn prepare(&mut self, objective: &Body<'_, T>, transform: Transform<'_, T>) {
        self.adopt(objective, transform);
    }

    fn engine(&self) -> Option<Engine> {
        let is_fused = self.code.trial.is_ready() && self.threads.mode != Mode::Spread;
        self.code.evaluator.engine().map(|engine| if is_fused { Engine::Jit } else { engine })
    }

    fn run(&mut self, run: &Run<'_, T>, driver: &mut Driver<'_, T>) -> Result<(), Error> {
        self.adopt(run.objective, run.transform);
        self.take_up(run)?;
        self.run_unshared(run, driver)?;
        if driver.next_iteration().is_some() { self.run_in_team(run, driver) } else { Ok(()) }
    }

    fn snapshot(&mut self) -> Result<Snapshot<T>, Error> {
        Ok(self.members())
    }
}
