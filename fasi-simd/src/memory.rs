//! Loads and stores as the IR defines them: past the end, a load gives zero and a store does nothing.
//!
//! An array that varies has a [`Tile`] for each index, which we call a row.

use super::{LANES, Mask, Simd, Tile, U64, Vector};
use fasi_lang::ir::SCRATCH_LIMIT;

/// Marks the branch past the end as rare, which keeps it from becoming a conditional move.
#[cold]
#[inline]
fn past_the_end() {}

#[cfg_attr(optimised, inline(always))]
fn position(index: u64) -> usize {
    usize::try_from(index).unwrap_or(usize::MAX)
}

/// An element of an array.
#[cfg_attr(optimised, inline(always))]
pub fn read<T: Copy + Default>(array: &[T], index: u64) -> T {
    if let Some(element) = array.get(position(index)) {
        return *element;
    }
    past_the_end();
    T::default()
}

/// Replaces an element of an array.
#[cfg_attr(optimised, inline(always))]
pub fn write<T>(array: &mut [T], index: u64, value: T) {
    match array.get_mut(position(index)) {
        Some(element) => *element = value,
        None => past_the_end(),
    }
}

/// Grows a scratch array to at least `len` elements, unless that is past the limit.
#[cfg_attr(optimised, inline(always))]
#[must_use]
pub fn reserve<T: Clone + Default>(array: &mut Vec<T>, len: u64) -> bool {
    #[cold]
    fn grow<T: Clone + Default>(array: &mut Vec<T>, len: u64) -> bool {
        len <= SCRATCH_LIMIT && {
            array.resize(len as usize, T::default());
            true
        }
    }
    len <= array.len() as u64 || grow(array, len)
}

/// The whole array after [`reserve`]. The compiler sees that it is long enough, and drops the checks of indices below `len`.
#[cfg_attr(optimised, inline(always))]
pub fn reserved<T: Clone + Default>(array: &mut Vec<T>, len: u64) -> Option<&mut [T]> {
    (reserve(array, len) && len <= array.len() as u64).then_some(array)
}

// These three are scalar loops, so one copy of each serves every instruction set.

#[inline(never)]
fn gather<T: Copy + Default>(array: &[T], index: &Tile<u64>) -> Tile<T> {
    Tile(index.0.map(|index| array.get(position(index)).copied().unwrap_or_default()))
}

#[inline(never)]
fn gather_rows<T: Copy + Default>(rows: &[Tile<T>], index: &Tile<u64>) -> Tile<T> {
    Tile(std::array::from_fn(|lane| rows.get(position(index.0[lane])).map_or_else(T::default, |row| row.0[lane])))
}

#[inline(never)]
fn scatter<T: Copy>(rows: &mut [Tile<T>], index: &Tile<u64>, values: &Tile<T>, lanes: u64) {
    for lane in (0..LANES).filter(|lane| lanes >> lane & 1 == 1) {
        if let Some(row) = rows.get_mut(position(index.0[lane])) {
            row.0[lane] = values.0[lane];
        }
    }
}

/// Moves lanes to and from arrays.
pub trait Addressed<S: Simd>: Vector<S> {
    /// One row.
    #[cfg_attr(optimised, inline(always))]
    fn read_row(simd: S, rows: &[Tile<Self::Item>], index: u64) -> Self {
        if let Some(row) = rows.get(position(index)) {
            return Self::load(simd, row);
        }
        past_the_end();
        Self::splat(simd, Self::Item::default())
    }

    /// Replaces one row.
    #[cfg_attr(optimised, inline(always))]
    fn write_row(self, rows: &mut [Tile<Self::Item>], index: u64) {
        write(rows, index, self.to_tile());
    }

    /// Replaces some lanes of one row.
    #[cfg_attr(optimised, inline(always))]
    fn blend_row(self, rows: &mut [Tile<Self::Item>], index: u64, lanes: Mask<S>) {
        self.where_else(lanes, Self::read_row(self.simd(), rows, index)).write_row(rows, index);
    }

    /// Each lane's own element of an array that all share.
    #[cfg_attr(optimised, inline(always))]
    fn gather(array: &[Self::Item], index: U64<S>) -> Self {
        Self::load(index.simd(), &gather(array, &index.to_tile()))
    }

    /// Each lane from its own row.
    #[cfg_attr(optimised, inline(always))]
    fn gather_rows(rows: &[Tile<Self::Item>], index: U64<S>) -> Self {
        Self::load(index.simd(), &gather_rows(rows, &index.to_tile()))
    }

    /// Some lanes, each to its own row.
    #[cfg_attr(optimised, inline(always))]
    fn scatter(self, rows: &mut [Tile<Self::Item>], index: U64<S>, lanes: Mask<S>) {
        scatter(rows, &index.to_tile(), &self.to_tile(), lanes.to_bitmask());
    }
}

impl<S: Simd, V: Vector<S>> Addressed<S> for V {}
