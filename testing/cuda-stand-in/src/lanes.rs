//! Sets of a warp's lanes, one bit each.

use std::ops::Range;

pub const WARP_SIZE: usize = 32;

pub type Lanes = u32;

pub const ALL_LANES: Lanes = Lanes::MAX;

/// One value for each lane.
pub type PerLane<T> = [T; WARP_SIZE];

/// The lanes of the set, in rising order.
#[inline(always)]
pub fn each(mut lanes: Lanes) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (lanes != 0).then(|| lowest(lanes));
        lanes &= lanes.wrapping_sub(1);
        lane
    })
}

/// The first lane of a set that is not empty.
#[inline(always)]
pub fn lowest(lanes: Lanes) -> usize {
    lanes.trailing_zeros() as usize % WARP_SIZE
}

/// The lanes from 0 up to the last of the set, in whole vectors of eight.
///
/// Loops run over this rather than over all 32 lanes. It spares small warps some work, and above all the compiler
/// vectorises a loop whose length it does not know, where it would unroll one of 32 rounds into scalar code.
#[inline(always)]
pub fn span(lanes: Lanes) -> Range<usize> {
    0..(WARP_SIZE - (lanes.leading_zeros() as usize & !7)).min(WARP_SIZE)
}

/// Those of `lanes` whose value passes `test`.
#[inline(always)]
pub fn lanes_where<T: Copy>(lanes: Lanes, values: &PerLane<T>, test: impl Fn(T) -> bool) -> Lanes {
    let mut passing = 0;
    for lane in span(lanes) {
        passing |= Lanes::from(test(values[lane])) << lane;
    }
    lanes & passing
}
