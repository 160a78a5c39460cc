// Evaluates points that the host has chosen.

const COUNT: usize = argument("count");
const OUTPUTS: usize = argument("outputs");
const GIVEN_SEED: u64 = argument("given_seed");
const GIVEN_ITERATION: u64 = argument("given_iteration");
const FIRST_MEMBER: u32 = argument("first_member");

/// Every point's first coordinate, then every point's second.
const POINTS: Memory<Real> = Memory::global("points");
/// Likewise, every point's first output and then every point's second.
const VALUES: Memory<Real> = Memory::global("values");
const FAULTS: Memory<u64> = Memory::global("faults");

/// For an objective with one output.
pub fn evaluate() {
    let slot = group() * group_size() + thread();
    if slot < COUNT {
        let inputs = (GIVEN_SEED, GIVEN_ITERATION, FIRST_MEMBER + slot as u32);
        let (value, fault) = objective(POINTS.view(slot, COUNT, DIMS), 0, slot, inputs);
        VALUES.set(slot, value);
        FAULTS.set(slot, fault);
    }
}

/// For an objective with several.
pub fn evaluate_outputs() {
    let slot = group() * group_size() + thread();
    if slot < COUNT {
        let inputs = (GIVEN_SEED, GIVEN_ITERATION, FIRST_MEMBER + slot as u32);
        let outputs = VALUES.view(slot, COUNT, OUTPUTS);
        FAULTS.set(slot, objective_into(outputs, POINTS.view(slot, COUNT, DIMS), slot, inputs));
    }
}
