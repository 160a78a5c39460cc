//! What a shard hands to the rest of the swarm and to the host, and takes back.

use super::{Code, Shard};
use crate::best::{Best, Members, beats};
use crate::sums::Sums;
use crate::tiles::{member_row, set_member_row};
use fasi_core::Real;
use fasi_core::platform::Snapshot;
use fasi_core::simd::{LANES, Tile, vectorised};

impl<T: Real> Shard<T> {
    fn ranks(&self) -> impl Iterator<Item = (T, usize)> {
        self.best_value.iter().flat_map(|tile| tile.0).zip(self.first..self.first + self.count)
    }

    /// Fills its part of the rows of `Reads::Everyone`, if there are such rows.
    #[inline]
    pub fn share_best(&self, everyone: &mut [T], population: usize) {
        for (row, numbers) in everyone.chunks_exact_mut(population).enumerate() {
            let (tiles, width, column) = match row.checked_sub(self.dims) {
                None => (&self.best, self.dims, row),
                Some(0) => (&self.best_value, 1, 0),
                Some(_) => (&self.state, self.dims, 0),
            };
            for (lanes, tiles) in numbers[self.first..][..self.count].chunks_mut(LANES).zip(tiles.chunks_exact(width)) {
                lanes.copy_from_slice(&tiles[column].0[..lanes.len()]);
            }
        }
    }

    /// Enters its members in a list of the best, which is best first.
    pub fn compete(&self, leaders: &mut [Best<T>]) {
        let members = Members {
            positions: &self.best,
            values: &self.best_value,
            first: self.first,
            count: self.count,
            dims: self.dims,
        };
        for rank in self.ranks() {
            if leaders.last().is_some_and(|last| beats(rank, last.rank())) {
                let place = leaders.partition_point(|known| beats(known.rank(), rank));
                leaders[place..].rotate_right(1);
                leaders[place].take(members, rank.1 - self.first);
            }
        }
    }

    /// Appends its members.
    pub fn save(&self, snapshot: &mut Snapshot<T>) {
        let Snapshot { position, best, state, best_value, .. } = snapshot;
        for (rows, tiles, width) in [
            (position, &self.position, self.dims),
            (best, &self.best, self.dims),
            (state, &self.state, self.dims),
            (best_value, &self.best_value, 1),
        ] {
            rows.extend(
                (0..if tiles.is_empty() { 0 } else { self.count }).flat_map(|member| member_row(tiles, width, member)),
            );
        }
    }

    /// Becomes as it was when an iteration left these members.
    pub fn restore(&mut self, snapshot: &Snapshot<T>, code: &Code<T>) {
        let first = self.first;
        let count = self.count;
        let dims = self.dims;
        let fill = |tiles: &mut [Tile<T>], rows: &[T], width: usize| {
            rows.chunks_exact(width)
                .skip(first)
                .take(count)
                .enumerate()
                .for_each(|(member, row)| set_member_row(tiles, member, row));
        };
        fill(&mut self.position, &snapshot.position, dims);
        fill(&mut self.best, &snapshot.best, dims);
        fill(&mut self.state, &snapshot.state, dims);
        fill(&mut self.best_value, &snapshot.best_value, 1);
        self.sums.iter_mut().for_each(Sums::clear);
        (self.leader.value, self.leader.member) = (T::nearest(f64::NAN), first);
        for group in self.groups(code.group_size) {
            vectorised!(code.isa, simd => self.combine_group(simd, &group));
        }
        self.failure = None;
        self.conclude();
    }
}
