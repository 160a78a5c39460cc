//! Ranks members, and copies out the best.

use crate::tiles::member_row;
use fasi_core::Real;
use fasi_core::platform::is_better;
use fasi_core::simd::{LANES, Simd, Tile, Vector};

/// The best positions and values of a shard's members.
#[derive(Clone, Copy)]
pub struct Members<'a, T> {
    pub positions: &'a [Tile<T>],
    pub values: &'a [Tile<T>],
    pub first: usize,
    pub count: usize,
    pub dims: usize,
}

/// Whether one (value, member) ranks above another. Ties go to the lowest index.
#[inline]
pub fn beats<T: Real>(a: (T, usize), b: (T, usize)) -> bool {
    is_better(a.0, b.0) || (!is_better(b.0, a.0) && a.1 < b.1)
}

/// A copy of one member's best.
#[derive(Clone)]
pub struct Best<T> {
    pub value: T,
    pub member: usize,
    pub position: Vec<T>,
}

impl<T: Real> Best<T> {
    pub fn none(dims: usize) -> Self {
        Best { value: T::nearest(f64::NAN), member: 0, position: vec![T::default(); dims] }
    }

    pub fn rank(&self) -> (T, usize) {
        (self.value, self.member)
    }

    /// Takes the rank of the best of these members, if that beats its own. The first of them is `first`, and padding is NaN.
    #[inline(always)]
    pub fn challenge<S: Simd>(&mut self, simd: S, ranks: &[Tile<T>], first: usize) {
        let own = T::Lanes::splat(simd, self.value);
        let mut has_contender = own.is_ne(own);
        for tile in ranks {
            has_contender = has_contender.or(T::Lanes::load(simd, tile).is_le(own));
        }
        if !has_contender.any() {
            return;
        }
        let mut least = T::Lanes::splat(simd, T::nearest(f64::INFINITY));
        for tile in ranks {
            let ranks = T::Lanes::load(simd, tile);
            least = ranks.where_else(ranks.is_lt(least), least);
        }
        let least = least.to_tile().0.into_iter().reduce(|a, b| if b < a { b } else { a }).expect("a tile has lanes");
        for (number, tile) in ranks.iter().enumerate() {
            let lane =
                T::Lanes::load(simd, tile).is_eq(T::Lanes::splat(simd, least)).to_bitmask().trailing_zeros() as usize;
            if let Some(rank) = tile.0.get(lane) {
                let contender = (*rank, first + number * LANES + lane);
                if beats(contender, self.rank()) {
                    (self.value, self.member) = contender;
                }
                return;
            }
        }
    }

    pub fn copy_from(&mut self, other: &Best<T>) {
        (self.value, self.member) = other.rank();
        self.position.copy_from_slice(&other.position);
    }

    pub fn take(&mut self, members: Members<'_, T>, member: usize) {
        self.value = members.values[member / LANES].0[member % LANES];
        self.member = members.first + member;
        self.position
            .iter_mut()
            .zip(member_row(members.positions, members.dims, member))
            .for_each(|(to, from)| *to = from);
    }
}
