//! Copies the one swarm on a device out, and back in.

use crate::kernels;
use crate::swarms::Swarms;
use fasi_core::platform::{Reads, Rules, Snapshot};
use fasi_core::{Error, Real};
use fasi_lang::group::handle;

impl<T: Real> Swarms<T> {
    /// Where each number of a snapshot's array lies in a buffer with this many rows to a tile.
    fn places(&self, rows: usize) -> impl Iterator<Item = usize> + use<T> {
        let layout = self.kernels.layout;
        let of_member =
            move |(tile, column)| (0..rows).map(move |row| (tile * rows + row) * layout.shape.tile() + column);
        (0..layout.population).map(move |member| layout.place_of(member)).flat_map(of_member)
    }

    /// The buffers of a snapshot, in its order, with their rows.
    fn saved(&self) -> [(handle::Buffer<handle::Real>, usize); 4] {
        let dims = self.kernels.layout.dims;
        let has_state = self.plan.dataflow.map_dimension.reads.contains(&Reads::State);
        [
            (kernels::POSITION, dims),
            (kernels::BEST, dims),
            (kernels::STATE, if has_state { dims } else { 0 }),
            (kernels::BEST_VALUE, 1),
        ]
    }

    pub fn snapshot(&mut self) -> Result<Snapshot<T>, Error> {
        let mut arrays: [Vec<T>; 4] = Default::default();
        for (array, (handle, rows)) in arrays.iter_mut().zip(self.saved()).filter(|(_, (_, rows))| *rows > 0) {
            let buffer: Vec<T> = self.buffers.read(handle, self.kernels.layout.slots() * rows)?;
            array.extend(self.places(rows).map(|place| buffer[place]));
        }
        let [mut position, best, state, best_value] = arrays;
        let rows = position.chunks_mut(self.kernels.layout.dims).zip(best.chunks(self.kernels.layout.dims));
        // This is how `map_particle` marks a member that is at its best.
        rows.filter(|(position, _)| position[0].into().is_nan())
            .for_each(|(position, best)| position.copy_from_slice(best));
        Ok(Snapshot { position, best, state, best_value, ..Snapshot::default() })
    }

    /// Replaces a swarm that has just been scattered.
    pub fn restore(&mut self, snapshot: &Snapshot<T>, rules: Rules<T>) -> Result<(), Error> {
        let arrays = [&snapshot.position, &snapshot.best, &snapshot.state, &snapshot.best_value];
        // As the scatter leaves them, the empty places add nothing to a sum and rank last.
        let fillers = [-0.0, -0.0, 0.0, f64::NAN].map(T::nearest);
        for ((array, (handle, rows)), filler) in arrays.into_iter().zip(self.saved()).zip(fillers) {
            let mut buffer = vec![filler; self.kernels.layout.slots() * rows];
            self.places(rows).zip(array).for_each(|(place, number)| buffer[place] = *number);
            self.buffers.write(handle, &buffer)?;
        }
        self.buffers.clear(kernels::MEMBER_FAULT)?;
        for vector in [kernels::LEADER, kernels::MEAN, kernels::RUNNERS_UP, kernels::EVERYONE] {
            self.buffers.clear(vector)?;
        }
        // An iteration that can afford no evaluation only does the reductions.
        self.buffers.write(kernels::STATUS, &[snapshot.iteration.wrapping_sub(1), 0, 0, 0])?;
        let pace = self.pace;
        self.advance(snapshot.iteration..snapshot.iteration + 1, Rules { budget: 0, ..rules })?;
        self.pace = pace;
        self.buffers.write(kernels::STATUS, &[snapshot.iteration, snapshot.last_improved, 0, 0])
    }
}
