// Calls a packed objective; `fasi_lang::group::Packed` describes its arrays.

const OBJECTIVE: Code = Code::named("objective");
const STEP_CAP: u64 = argument("step_cap");
/// The numbers that each run has in `EXTENTS`.
const EXTENT_WORDS: usize = argument("extent_words");
/// The threads of the launch, whose scratch elements are interleaved.
const SLOTS: usize = argument("slots");

const EXTENTS: Memory<u64> = Memory::global("extents");
const NARROW_DATA: Memory<u32> = Memory::global("narrow_data");
const WIDE_DATA: Memory<u64> = Memory::global("wide_data");
const NARROW_SCRATCH: Memory<u32> = Memory::global("narrow_scratch");
const WIDE_SCRATCH: Memory<u64> = Memory::global("wide_scratch");
const RESULT: Memory<Real> = Memory::private("result", 1);
const WANTED: Memory<u32> = Memory::private("wanted", 1);

/// The value, and a fault or 0. A fault has one more than its site in the low half, and in the high
/// half the length that a scratch array wanted.
fn objective(x: View<Real>, run: usize, slot: usize, (seed, iteration, member): (u64, u64, u32)) -> (Real, u64) {
    WANTED.set(0, 0);
    let data = (EXTENTS.unbounded(run * EXTENT_WORDS, 1), NARROW_DATA.unbounded(0, 1), WIDE_DATA.unbounded(0, 1));
    let scratch = (NARROW_SCRATCH.unbounded(slot, SLOTS), WIDE_SCRATCH.unbounded(slot, SLOTS), WANTED.view(0, 1, 1));
    let site = OBJECTIVE.call(seed, iteration, STEP_CAP, member, (x, RESULT.view(0, 1, 1), data, scratch));
    (RESULT.get(0), site as u64 | (WANTED.get(0) as u64) << 32)
}

/// The same for an objective with several outputs, which it writes straight to where they belong. Gives the fault.
fn objective_into(outputs: View<Real>, x: View<Real>, slot: usize, (seed, iteration, member): (u64, u64, u32)) -> u64 {
    WANTED.set(0, 0);
    let data = (EXTENTS.unbounded(0, 1), NARROW_DATA.unbounded(0, 1), WIDE_DATA.unbounded(0, 1));
    let scratch = (NARROW_SCRATCH.unbounded(slot, SLOTS), WIDE_SCRATCH.unbounded(slot, SLOTS), WANTED.view(0, 1, 1));
    let site = OBJECTIVE.call(seed, iteration, STEP_CAP, member, (x, outputs, data, scratch));
    site as u64 | (WANTED.get(0) as u64) << 32
}
