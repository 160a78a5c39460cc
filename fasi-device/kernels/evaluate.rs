// Evaluates points that the host has chosen.

const COUNT: usize = argument("count");
/// The points of this launch. They are not all of them only if that would take too long.
const FIRST_POINT: usize = argument("first_point");
const END_POINT: usize = argument("end_point");
/// Whether the points belong to several runs, each with its own data.
const HAS_RUNS: bool = argument("has_runs");
/// If the points are those of descents, only the ones that want this are evaluated.
const SERVED: u32 = argument("served");
const OUTPUTS: usize = argument("outputs");
const GIVEN_SEED: u64 = argument("given_seed");
const GIVEN_ITERATION: u64 = argument("given_iteration");
const FIRST_MEMBER: u32 = argument("first_member");

/// Every point's first coordinate, then every point's second.
const POINTS: Memory<Real> = Memory::global("points");
/// Likewise, every point's first output and then every point's second.
const VALUES: Memory<Real> = Memory::global("values");
const FAULTS: Memory<u64> = Memory::global("faults");
const RUNS: Memory<u32> = Memory::global("runs");
const WANTS: Memory<u32> = Memory::global("wants");

/// A point has a thread, or else a whole group.
pub fn evaluate() {
    let slot = FIRST_POINT + if SLICES == 1 { group() * group_size() + thread() } else { group() };
    if ((SLICES > 1) | (slot < END_POINT)) && (SERVED == WANTS_NOTHING || WANTS.get(slot) == SERVED) {
        let run = if HAS_RUNS { RUNS.get(slot) as usize } else { 0 };
        let inputs = (GIVEN_SEED, GIVEN_ITERATION, FIRST_MEMBER + slot as u32);
        let outputs = VALUES.view(slot, COUNT, OUTPUTS);
        let fault = objective_into(outputs, POINTS.view(slot, COUNT, DIMS), run, slot, inputs, true);
        if (SLICES == 1) | (thread() == 0) {
            FAULTS.set(slot, fault);
        }
    }
}
