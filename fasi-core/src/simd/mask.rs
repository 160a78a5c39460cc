//! A truth value in each lane.

use super::{LANES, U32, Vector};
use fearless_simd::prelude::*;
use fearless_simd::{Simd, mask32x16};

/// A `bool` in each lane. Its methods are named after the IR's operations.
#[derive(Clone, Copy)]
pub struct Mask<S: Simd>(pub(super) mask32x16<S>);

#[allow(missing_docs, clippy::should_implement_trait, reason = "named after the IR's operations")]
impl<S: Simd> Mask<S> {
    #[inline(always)]
    pub fn splat(simd: S, truth: bool) -> Self {
        Mask(mask32x16::splat(simd, truth))
    }

    /// True in the first `count` lanes.
    #[inline(always)]
    pub fn first(simd: S, count: usize) -> Self {
        U32::counting_from(simd, 0).is_lt(U32::splat(simd, count.min(LANES) as u32))
    }

    #[inline(always)]
    pub fn not(self) -> Self {
        Mask(!self.0)
    }

    #[inline(always)]
    pub fn and(self, other: Self) -> Self {
        Mask(self.0 & other.0)
    }

    #[inline(always)]
    pub fn or(self, other: Self) -> Self {
        Mask(self.0 | other.0)
    }

    #[inline(always)]
    pub fn xor(self, other: Self) -> Self {
        Mask(self.0 ^ other.0)
    }

    #[inline(always)]
    pub fn is_eq(self, other: Self) -> Self {
        self.xor(other).not()
    }

    #[inline(always)]
    pub fn is_ne(self, other: Self) -> Self {
        self.xor(other)
    }

    #[inline(always)]
    pub fn is_lt(self, other: Self) -> Self {
        self.not().and(other)
    }

    #[inline(always)]
    pub fn is_le(self, other: Self) -> Self {
        self.not().or(other)
    }

    #[inline(always)]
    pub fn where_else(self, mask: Self, otherwise: Self) -> Self {
        self.and(mask).or(otherwise.and(mask.not()))
    }

    #[inline(always)]
    pub fn any(self) -> bool {
        self.0.any_true()
    }

    /// A bit for each lane, the first lane lowest.
    #[inline(always)]
    pub fn to_bitmask(self) -> u64 {
        self.0.to_bitmask()
    }

    /// All ones in the true lanes, and zero in the rest.
    #[inline(always)]
    pub fn to_bits(self) -> U32<S> {
        U32([self.0.to_vector().bitcast()])
    }

    /// Undoes [`Mask::to_bits`].
    #[inline(always)]
    pub fn from_bits(bits: U32<S>) -> Self {
        Mask(mask32x16::from_vector(bits.0[0].bitcast()))
    }
}
