//! Copies the one swarm on a device out, and back in.

use crate::kernels;
use crate::swarms::Swarms;
use fasi_core::platform::{Reads, Rules, Snapshot};
use fasi_core::{Error, Real};
use fasi_lang::group::handle;

impl<T: Real> Swarms<T> {
    /// Where each number of a snapshot's array lies in a buffer with this many rows to a group.
    fn places(&self, rows: usize) -> impl Iterator<Item = usize> + use<T> {
        let layout = self.layout;
        let of_member = move |(group, thread)| (0..rows).map(move |row| (group * rows + row) * layout.width + thread);
        (0..layout.population).map(move |member| layout.place_of(member)).flat_map(of_member)
    }

    /// The buffers of a snapshot, in its order, with their rows.
    fn saved(&self) -> [(handle::Buffer<handle::Real>, usize); 4] {
        let dims = self.layout.dims;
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
            let buffer: Vec<T> = self.buffers.read(handle, self.layout.slots() * rows)?;
            array.extend(self.places(rows).map(|place| buffer[place]));
        }
        let [mut position, best, state, best_value] = arrays;
        let rows = position.chunks_mut(self.layout.dims).zip(best.chunks(self.layout.dims));
        // This is how `map_particle` marks a member that is at its best.
        rows.filter(|(position, _)| position[0].into().is_nan())
            .for_each(|(position, best)| position.copy_from_slice(best));
        Ok(Snapshot { position, best, state, best_value, ..Snapshot::default() })
    }

    /// Also zeroes the idle threads' places, which no kernel writes and a snapshot reads.
    pub fn upload(&mut self, snapshot: &Snapshot<T>) -> Result<(), Error> {
        let arrays = [&snapshot.position, &snapshot.best, &snapshot.state, &snapshot.best_value];
        for (array, (handle, rows)) in arrays.into_iter().zip(self.saved()) {
            let mut buffer = vec![T::default(); self.layout.slots() * rows];
            self.places(rows).zip(array).for_each(|(place, number)| buffer[place] = *number);
            self.buffers.write(handle, &buffer)?;
        }
        Ok(())
    }

    /// Replaces a swarm that has just been scattered.
    pub fn restore(&mut self, snapshot: &Snapshot<T>, rules: Rules<T>) -> Result<(), Error> {
        self.upload(snapshot)?;
        // An iteration that can afford no evaluation only does the reductions.
        self.advance(snapshot.iteration..snapshot.iteration + 1, Rules { budget: 0, ..rules })?;
        self.buffers.write(kernels::STATUS, &[snapshot.iteration, snapshot.last_improved, 0, 0])
    }
}
