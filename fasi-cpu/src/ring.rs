//! The ring neighbourhood: for each member, the best position of it and the two beside it.

use crate::best::{Best, Members, beats};
use crate::tiles::{locate, member_row};
use fasi_core::Real;
use fasi_core::simd::{LANES, Mask, Simd, Tile, Vector};

/// What one shard needs of the ring. Its copy of each neighbour's best is the double buffer.
pub struct Ring<T> {
    /// For each member.
    pub best: Vec<Tile<T>>,
    /// The member before the shard's first, and the one after its last.
    pub outside: [Best<T>; 2],
}

#[inline(always)]
fn is_better<S: Simd, V: Vector<S>>(a: V, b: V) -> Mask<S> {
    a.is_lt(b).or(b.is_ne(b).and(a.is_eq(a)))
}

impl<T: Real> Ring<T> {
    #[inline(always)]
    pub fn gather<S: Simd>(&mut self, simd: S, members: Members<'_, T>) {
        let Members { positions, values, dims, .. } = members;
        for (tile, ring) in self.best.chunks_exact_mut(dims).enumerate() {
            let before = tile.saturating_sub(1);
            let after = (tile + 1).min(values.len() - 1);
            let own = T::Lanes::load(simd, &values[tile]);
            let left = own.previous_lanes(Vector::load(simd, &values[before]));
            let right = own.next_lanes(Vector::load(simd, &values[after]));
            let own_wins = is_better(own, left);
            let right_wins = is_better(right, own.where_else(own_wins, left));
            for (dim, chosen) in ring.iter_mut().enumerate() {
                let own = T::Lanes::load(simd, &positions[tile * dims + dim]);
                let left = own.previous_lanes(Vector::load(simd, &positions[before * dims + dim]));
                let right = own.next_lanes(Vector::load(simd, &positions[after * dims + dim]));
                *chosen = right.where_else(right_wins, own.where_else(own_wins, left)).to_tile();
            }
        }
        self.mend_end(members, 0);
        self.mend_end(members, members.count - 1);
    }

    /// Redoes the first or the last member, which has a neighbour in another shard.
    fn mend_end(&mut self, members: Members<'_, T>, member: usize) {
        let Members { positions, values, first, count, dims } = members;
        let inside = |member: usize| ((values[member / LANES].0[member % LANES], first + member), Ok(member));
        let outside = |side: usize| (self.outside[side].rank(), Err(side));
        let neighbours = [
            if member == 0 { outside(0) } else { inside(member - 1) },
            if member + 1 == count { outside(1) } else { inside(member + 1) },
        ];
        let (_, source) =
            neighbours.into_iter().fold(inside(member), |best, next| if beats(next.0, best.0) { next } else { best });
        let (tiles, lane) = locate(dims, member);
        let targets = self.best[tiles].iter_mut().map(|tile| &mut tile.0[lane]);
        match source {
            Ok(member) => {
                targets.zip(member_row(positions, dims, member)).for_each(|(target, coordinate)| *target = coordinate)
            }
            Err(side) => {
                targets.zip(&self.outside[side].position).for_each(|(target, coordinate)| *target = *coordinate)
            }
        }
    }
}
