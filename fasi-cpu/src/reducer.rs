//! The `reduce_global` stage, and the board on which it leaves what every shard reads next.

use crate::shard::{Best, Shard, beats};
use crate::sums::Sums;
use crate::team::{Padded, unpoisoned};
use fasi_core::platform::{Iteration, Plan, Reads, Run, SUM_RUN, Shared};
use fasi_core::{Error, Real};
use fasi_lang::Column;
use fasi_lang::stage::Sizes;
use std::ops::DerefMut;
use std::sync::Mutex;

/// What every shard reads in an iteration.
pub struct Board {
    pub iteration: Iteration,
    /// In the order of [`Shared`].
    pub columns: [Column; Shared::ALL.len()],
    /// Whether the columns hold the bounds and the settings, and not what the scatter is given.
    pub is_past_scatter: bool,
}

pub struct Reducer<T> {
    pub leader: Best<T>,
    /// The leader and the runners-up, if the algorithm reads those.
    podium: Vec<Best<T>>,
    sums: Option<Sums<T>>,
    /// Each shard's first and last members, if there is a ring.
    ends: Vec<[Best<T>; 2]>,
    population: usize,
}

impl Board {
    pub fn new<T: Real>(plan: &Plan<T>) -> Board {
        let Plan { dims, population, ref dataflow, .. } = *plan;
        let stage = &dataflow.map_dimension;
        // The scatter has one setting, even if the algorithm has none.
        let settings = dataflow.settings.len().max(1);
        let sizes = Sizes { dims, population, settings, runners_up: stage.runners_up, reads: stage.reads };
        let mut columns: [Column; Shared::ALL.len()] =
            Shared::ALL.map(|column| std::iter::repeat_n(T::default(), column.array().len_in(sizes)).collect());
        columns[Shared::Population as usize] = [population as u64].into_iter().collect();
        Board { iteration: Iteration::default(), columns, is_past_scatter: false }
    }

    fn column<T: Real>(&mut self, column: Shared) -> &mut [T] {
        self.columns[column as usize].as_mut_slice()
    }

    #[inline]
    pub fn post<T: Real>(&mut self, iteration: Iteration, run: &Run<'_, T>, settings: &[T]) {
        self.iteration = iteration;
        self.column(Shared::Progress)[0] = T::nearest(iteration.progress);
        let centred = [T::nearest(run.centre.is_some().into())];
        let (region, settings) =
            match (iteration.index, std::mem::replace(&mut self.is_past_scatter, iteration.index > 0)) {
                (0, _) => (run.start, &centred[..]),
                (_, false) => (run.bounds, settings),
                _ => return,
            };
        self.column(Shared::Low).copy_from_slice(&region.low);
        self.column(Shared::High).copy_from_slice(&region.high);
        self.column(Shared::Settings)[..settings.len()].copy_from_slice(settings);
        if let (0, Some(centre)) = (iteration.index, run.centre) {
            self.column(Shared::Leader).copy_from_slice(centre);
        }
    }
}

impl<T: Real> Reducer<T> {
    pub fn new(plan: &Plan<T>, shards: usize) -> Self {
        let (&Plan { population, dims, .. }, reads) = (plan, plan.dataflow.map_dimension.reads);
        let runners_up = plan.dataflow.map_dimension.runners_up;
        let ring_ends = if reads.contains(&Reads::RingBest) { shards } else { 0 };
        Reducer {
            leader: Best::none(dims),
            podium: vec![Best::none(dims); if runners_up > 0 { 1 + runners_up } else { 0 }],
            sums: reads.contains(&Reads::Mean).then(|| Sums::new(dims, population.div_ceil(SUM_RUN))),
            ends: (0..ring_ends).map(|_| [Best::none(dims), Best::none(dims)]).collect(),
            population,
        }
    }

    /// The `reduce_global` stage.
    #[inline]
    pub fn gather(
        &mut self,
        shards: impl Iterator<Item = impl DerefMut<Target = Shard<T>>>,
        board: &mut Board,
    ) -> Result<(), Error> {
        if let Some(sums) = &mut self.sums {
            sums.clear();
        }
        self.podium.iter_mut().for_each(|place| (place.value, place.member) = (T::nearest(f64::NAN), usize::MAX));
        for (index, mut shard) in shards.enumerate() {
            if let Some(failure) = shard.failure.take() {
                return Err(failure);
            }
            if index == 0 || beats(shard.leader.rank(), self.leader.rank()) {
                self.leader.copy_from(&shard.leader);
            }
            if let (Some(all), Some(part)) = (&mut self.sums, &shard.sums) {
                all.append(part);
            }
            if !self.podium.is_empty() {
                shard.compete(&mut self.podium);
            }
            shard.share_best(board.column(Shared::Everyone), self.population);
            for (copy, end) in self.ends.get_mut(index).into_iter().flatten().zip(&shard.ends) {
                copy.copy_from(end);
            }
        }
        board.column(Shared::Leader).copy_from_slice(&self.leader.position);
        for (row, runner_up) in
            board.column(Shared::RunnersUp).chunks_exact_mut(self.leader.position.len()).zip(self.podium.iter().skip(1))
        {
            row.copy_from_slice(&runner_up.position);
        }
        if let Some(sums) = &mut self.sums {
            sums.finish(self.population, board.column(Shared::Mean));
        }
        Ok(())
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
