//! A truth value in each lane.

use fearless_simd::prelude::*;
use fearless_simd::{Simd, mask32x16};

/// A `bool` in each lane. Its methods are named after the IR's operations.
#[derive(Clone, Copy)]
pub struct Mask<S: Simd>(pub(super) mask32x16<S>);

#[allow(missing_docs, clippy::should_implement_trait, reason = "named after the IR's operations")]
impl<S: Simd> Mask<S> {
    #[cfg_attr(optimised, inline(always))]
    pub fn splat(simd: S, truth: bool) -> Self {
        Mask(mask32x16::splat(simd, truth))
    }

    #[cfg_attr(optimised, inline(always))]
    pub fn not(self) -> Self {
        Mask(!self.0)
    }

    #[cfg_attr(optimised, inline(always))]
    pub fn and(self, other: Self) -> Self {
        Mask(self.0 & other.0)
    }

    #[cfg_attr(optimised, inline(always))]
    pub fn or(self, other: Self) -> Self {
        Mask(self.0 | other.0)
    }

    #[cfg_attr(optimised, inline(always))]
    pub fn xor(self, other: Self) -> Self {
        Mask(self.0 ^ other.0)
    }

    #[cfg_attr(optimised, inline(always))]
    pub fn is_eq(self, other: Self) -> Self {
        self.xor(other).not()
    }

    #[cfg_attr(optimised, inline(always))]
    pub fn is_ne(self, other: Self) -> Self {
        self.xor(other)
    }

    #[cfg_attr(optimised, inline(always))]
    pub fn is_lt(self, other: Self) -> Self {
        self.not().and(other)
    }

    #[cfg_attr(optimised, inline(always))]
    pub fn is_le(self, other: Self) -> Self {
        self.not().or(other)
    }

    #[cfg_attr(optimised, inline(always))]
    pub fn where_else(self, mask: Self, otherwise: Self) -> Self {
        self.and(mask).or(otherwise.and(mask.not()))
    }

    #[cfg_attr(optimised, inline(always))]
    pub fn any(self) -> bool {
        self.0.any_true()
    }

    /// A bit for each lane, the first lane lowest.
    #[cfg_attr(optimised, inline(always))]
    pub fn to_bitmask(self) -> u64 {
        self.0.to_bitmask()
    }
}
