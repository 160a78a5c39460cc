// Evaluates points that the host has chosen.

const COUNT: usize = argument("count");
/// The points before this one are in other launches, since one launch of them all would take too long.
const FIRST_POINT: usize = argument("first_point");
const OUTPUTS: usize = argument("outputs");
const GIVEN_SEED: u64 = argument("given_seed");
const GIVEN_ITERATION: u64 = argument("given_iteration");
const FIRST_MEMBER: u32 = argument("first_member");

/// Every point's first coordinate, then every point's second.
const POINTS: Memory<Real> = Memory::global("points");
/// Likewise, every point's first output and then every point's second.
const VALUES: Memory<Real> = Memory::global("values");
const FAULTS: Memory<u64> = Memory::global("faults");

/// A point has a thread, or else a whole group.
pub fn evaluate() {
    let slot = FIRST_POINT + if SLICES == 1 { group() * group_size() + thread() } else { group() };
    if (SLICES > 1) | (slot < COUNT) {
        let inputs = (GIVEN_SEED, GIVEN_ITERATION, FIRST_MEMBER + slot as u32);
        let outputs = VALUES.view(slot, COUNT, OUTPUTS);
        let fault = objective_into(outputs, POINTS.view(slot, COUNT, DIMS), 0, slot, inputs, true);
        if (SLICES == 1) | (thread() == 0) {
            FAULTS.set(slot, fault);
        }
    }
}
