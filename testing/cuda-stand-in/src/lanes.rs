//! Sets of a warp's lanes, one bit each.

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

/// The lanes whose value passes `test`.
#[inline(always)]
pub fn lanes_where<T: Copy>(values: &PerLane<T>, test: impl Fn(T) -> bool) -> Lanes {
    let mut lanes = 0;
    for (lane, &value) in values.iter().enumerate() {
        lanes |= Lanes::from(test(value)) << lane;
    }
    lanes
}
