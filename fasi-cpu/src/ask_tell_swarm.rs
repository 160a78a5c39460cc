//! A swarm that moves on this thread, and hands out each trial's points for someone else to evaluate.

use crate::kernel_runner::Target;
use crate::shard::Work;
use crate::swarm::CpuSwarm;
use crate::team::unpoisoned;
use fasi_core::platform::{AskTellSwarm, Driver, Iteration, Plan, Run, Snapshot};
use fasi_core::{Error, Real, from_fn};
use fasi_lang::Inputs;

pub struct SteppedSwarm<T: Real> {
    swarm: CpuSwarm<T>,
    /// Whether a run has been taken up, and has not ended.
    is_running: bool,
    /// There is one while an iteration has trials left.
    trial: Option<Trial>,
}

#[derive(Clone, Copy)]
struct Trial {
    iteration: Iteration,
    number: u64,
}

impl<T: Real> SteppedSwarm<T> {
    pub fn new(plan: &Plan<T>, target: Target) -> Result<Self, Error> {
        // With one shard of one group, a trial of the whole swarm is one batch of points.
        let mut plan = plan.clone();
        plan.knobs.group_size = Some(usize::MAX);
        plan.knobs.reducers = Some(1);
        let never_evaluated = from_fn(|_: &[T]| T::default());
        Ok(SteppedSwarm {
            swarm: CpuSwarm::new(&plan, never_evaluated.body(), target, 1)?,
            is_running: false,
            trial: None,
        })
    }
}

impl<T: Real> AskTellSwarm<T> for SteppedSwarm<T> {
    fn propose(&mut self, run: &Run<'_, T>, driver: &mut Driver<'_, T>) -> Result<Option<(Vec<T>, Inputs)>, Error> {
        if !std::mem::replace(&mut self.is_running, true) {
            self.swarm.take_up(run)?;
        }
        let CpuSwarm { code, shards, shared, settings, .. } = &mut self.swarm;
        let shard = unpoisoned(shards[0].0.get_mut());
        let shared = unpoisoned(shared.0.get_mut());
        if self.trial.is_none()
            && let Some(iteration) = driver.next_iteration()
        {
            shared.begin_iteration(iteration, run, settings);
            shard.begin(Work { code, run, shared, spread: None });
            self.trial = Some(Trial { iteration, number: 0 });
        }
        let Some((iteration, count)) = self.trial.and_then(|trial| trial.iteration.trial(trial.number)) else {
            self.is_running = false;
            return Ok(None);
        };
        shard.propose(Work { code, run, shared, spread: None }, iteration, count).map(Some)
    }

    fn accept(&mut self, run: &Run<'_, T>, driver: &mut Driver<'_, T>, outputs: &[T]) -> Result<(), Error> {
        let Some(Trial { iteration, number }) = self.trial.take() else { return Ok(()) };
        let CpuSwarm { code, shards, shared, reducer, .. } = &mut self.swarm;
        let shard = unpoisoned(shards[0].0.get_mut());
        let shared = unpoisoned(shared.0.get_mut());
        let work = Work { code, run, shared, spread: None };
        shard.accept(work, outputs);
        if iteration.trial(number + 1).is_some() {
            self.trial = Some(Trial { iteration, number: number + 1 });
            return Ok(());
        }
        shard.end_iteration(work);
        reducer.gather(std::iter::once(shard), shared)?;
        reducer.pass_ends(shards);
        driver.report(iteration, reducer.leader.value, &reducer.leader.position);
        Ok(())
    }

    fn abandon(&mut self) {
        self.is_running = false;
        self.trial = None;
    }

    fn snapshot(&mut self) -> Snapshot<T> {
        self.swarm.members()
    }
}
