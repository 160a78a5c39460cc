//! Finds a member in an array of tiles. Such an array has a tile for each number of sixteen members' rows, and then the
//! same for the next sixteen.

use fasi_core::simd::{LANES, Tile};
use std::ops::Range;

/// The tiles that hold a member's row, and its lane in them.
#[inline]
pub fn locate(width: usize, member: usize) -> (Range<usize>, usize) {
    let start = member / LANES * width;
    (start..start + width, member % LANES)
}

#[inline]
pub fn member_row<T: Copy>(tiles: &[Tile<T>], width: usize, member: usize) -> impl Iterator<Item = T> {
    let (range, lane) = locate(width, member);
    tiles[range].iter().map(move |tile| tile.0[lane])
}

#[inline]
pub fn set_member_row<T: Copy>(tiles: &mut [Tile<T>], member: usize, row: &[T]) {
    let (range, lane) = locate(row.len(), member);
    tiles[range].iter_mut().zip(row).for_each(|(tile, number)| tile.0[lane] = *number);
}
