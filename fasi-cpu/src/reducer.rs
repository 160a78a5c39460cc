//! The `reduce_global` stage, which merges what the shards have found.

use crate::best::{Best, beats};
use crate::shard::Shard;
use crate::shared_inputs::SharedInputs;
use crate::sums::Sums;
use crate::team::{Padded, unpoisoned};
use fasi_core::platform::{Plan, Reads, SUM_RUN, Shared};
use fasi_core::{Error, Real};
use std::ops::DerefMut;
use std::sync::Mutex;

pub struct Reducer<T> {
    pub leader: Best<T>,
    /// The leader and the runners-up, if the algorithm reads those.
    leaders: Vec<Best<T>>,
    sums: Option<Sums<T>>,
    /// Each shard's first and last members, if there is a ring.
    ends: Vec<[Best<T>; 2]>,
    pub population: usize,
}

impl<T: Real> Reducer<T> {
    pub fn new(plan: &Plan<T>, shards: usize) -> Self {
        let &Plan { population, dims, .. } = plan;
        let reads = plan.dataflow.map_dimension.reads;
        let runners_up = plan.dataflow.map_dimension.runners_up;
        let ring_ends = if reads.contains(&Reads::RingBest) { shards } else { 0 };
        Reducer {
            leader: Best::none(dims),
            leaders: vec![Best::none(dims); if runners_up > 0 { 1 + runners_up } else { 0 }],
            sums: reads.contains(&Reads::Mean).then(|| Sums::new(dims, population.div_ceil(SUM_RUN))),
            ends: (0..ring_ends).map(|_| [Best::none(dims), Best::none(dims)]).collect(),
            population,
        }
    }

    /// The whole stage, for shards that have all finished.
    #[inline]
    pub fn gather(
        &mut self,
        shards: impl Iterator<Item = impl DerefMut<Target = Shard<T>>>,
        shared: &mut SharedInputs,
    ) -> Result<(), Error> {
        for (index, mut shard) in shards.enumerate() {
            self.take_in(index, &mut shard)?;
            shard.share_best(shared.column(Shared::Everyone), self.population);
        }
        self.publish(shared);
        Ok(())
    }

    /// Takes each shard in turn, from the first on. Those after it may still be running.
    #[inline]
    pub fn take_in(&mut self, index: usize, shard: &mut Shard<T>) -> Result<(), Error> {
        if let Some(failure) = shard.failure.take() {
            return Err(failure);
        }
        if index == 0 {
            self.sums.iter_mut().for_each(Sums::clear);
            self.leaders.iter_mut().for_each(|place| (place.value, place.member) = (T::nearest(f64::NAN), usize::MAX));
        }
        if index == 0 || beats(shard.leader.rank(), self.leader.rank()) {
            self.leader.copy_from(&shard.leader);
        }
        if let (Some(all), Some(part)) = (&mut self.sums, &shard.sums) {
            all.append(part);
        }
        if !self.leaders.is_empty() {
            shard.compete(&mut self.leaders);
        }
        for (copy, end) in self.ends.get_mut(index).into_iter().flatten().zip(&shard.ends) {
            copy.copy_from(end);
        }
        Ok(())
    }

    /// Writes the leaders and the mean of what it has taken in, for the next moves to read.
    #[inline]
    pub fn publish(&mut self, shared: &mut SharedInputs) {
        shared.column(Shared::Leader).copy_from_slice(&self.leader.position);
        for (row, runner_up) in shared
            .column(Shared::RunnersUp)
            .chunks_exact_mut(self.leader.position.len())
            .zip(self.leaders.iter().skip(1))
        {
            row.copy_from_slice(&runner_up.position);
        }
        if let Some(sums) = &mut self.sums {
            sums.finish(self.population, shared.column(Shared::Mean));
        }
    }

    /// Tells each shard of the ring's members on either side of it.
    #[inline]
    pub fn pass_ends(&self, shards: &[Padded<Mutex<Shard<T>>>]) {
        let count = self.ends.len();
        for (index, Padded(shard)) in shards[..count].iter().enumerate() {
            if let Some(ring) = &mut unpoisoned(shard.lock()).ring {
                ring.outside[0].copy_from(&self.ends[(index + count - 1) % count][1]);
                ring.outside[1].copy_from(&self.ends[(index + 1) % count][0]);
            }
        }
    }
}
