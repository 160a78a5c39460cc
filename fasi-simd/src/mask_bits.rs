//! Masks that are made from vectors, or held as a vector's bits.

use super::{LANES, Mask, U32, Vector};
use fasi_lang::ir::Primitive;
use fearless_simd::prelude::*;
use fearless_simd::{Simd, mask32x16};
use std::hint::black_box;

impl<S: Simd> Mask<S> {
    /// True in the first `count` lanes.
    #[cfg_attr(optimised, inline(always))]
    pub fn first(simd: S, count: usize) -> Self {
        U32::counting_from(simd, 0).is_lt(U32::splat(simd, count.min(LANES) as u32))
    }

    /// All ones in the true lanes, and zero in the rest.
    #[cfg_attr(optimised, inline(always))]
    pub fn to_bits(self) -> U32<S> {
        U32([self.0.to_vector().bitcast()])
    }

    /// Undoes [`Mask::to_bits`].
    #[cfg_attr(optimised, inline(always))]
    pub fn from_bits(bits: U32<S>) -> Self {
        Mask(mask32x16::from_vector(bits.0[0].bitcast()))
    }
}

/// A mask for blending into memory. LLVM would make that a masked store, which with AVX2 takes AMD's processors many
/// times as long as a plain one. So the mask is hidden from it, and applied bit by bit.
#[derive(Clone, Copy)]
pub struct Blender<V>(V);

impl<V: Copy> Blender<V> {
    /// For the lanes of a mask.
    #[cfg_attr(optimised, inline(always))]
    pub fn new<S: Simd>(simd: S, mask: Mask<S>) -> Self
    where
        V: Vector<S>,
    {
        let [ones, zeros] = [u64::MAX, 0].map(Primitive::from_word);
        Blender(V::load(simd, &black_box(V::splat(simd, ones).where_else(mask, V::splat(simd, zeros)).to_tile())))
    }

    /// `new` in the mask's lanes, and `old` in the rest.
    #[cfg_attr(optimised, inline(always))]
    pub fn blend<S: Simd>(self, new: V, old: V) -> V
    where
        V: Vector<S>,
    {
        new.bits_else(self.0, old)
    }
}
