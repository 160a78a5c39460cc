//! What every shard's moves read in an iteration. `reduce_global` fills in the leader and the mean.

use fasi_core::Real;
use fasi_core::platform::{Iteration, Plan, Run, Shared};
use fasi_lang::Column;
use fasi_lang::stage::Sizes;

/// What every shard reads in an iteration.
pub struct SharedInputs {
    pub iteration: Iteration,
    /// In the order of [`Shared`].
    pub columns: [Column; Shared::ALL.len()],
    /// Whether the columns hold the bounds and the settings, and not what the scatter is given.
    pub is_past_scatter: bool,
}

impl SharedInputs {
    pub fn new<T: Real>(plan: &Plan<T>) -> SharedInputs {
        let Plan { dims, population, ref dataflow, .. } = *plan;
        let stage = &dataflow.map_dimension;
        // The scatter has one setting, even if the algorithm has none.
        let settings = dataflow.settings.len().max(1);
        let sizes = Sizes { dims, population, settings, runners_up: stage.runners_up, reads: stage.reads };
        let mut columns: [Column; Shared::ALL.len()] =
            Shared::ALL.map(|column| std::iter::repeat_n(T::default(), column.array().len_in(sizes)).collect());
        columns[Shared::Population as usize] = [population as u64].into_iter().collect();
        SharedInputs { iteration: Iteration::default(), columns, is_past_scatter: false }
    }

    pub fn column<T: Real>(&mut self, column: Shared) -> &mut [T] {
        self.columns[column as usize].as_mut_slice()
    }

    #[inline]
    pub fn begin_iteration<T: Real>(&mut self, iteration: Iteration, run: &Run<'_, T>, settings: &[T]) {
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
