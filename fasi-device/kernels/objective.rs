// Calls a packed objective; `fasi_lang::group::Packed` describes its arrays.

const OBJECTIVE: Code = Code::named("objective");
const STEP_CAP: u64 = argument("step_cap");
/// The numbers that each run has in `EXTENTS`.
const EXTENT_WORDS: usize = argument("extent_words");
/// The members or points of the launch, whose scratch elements are interleaved.
const SLOTS: usize = argument("slots");

const EXTENTS: Memory<u64> = Memory::global("extents");
const NARROW_DATA: Memory<u32> = Memory::global("narrow_data");
const WIDE_DATA: Memory<u64> = Memory::global("wide_data");
const NARROW_SCRATCH: Memory<u32> = Memory::global("narrow_scratch");
const WIDE_SCRATCH: Memory<u64> = Memory::global("wide_scratch");
const RESULT: Memory<Real> = Memory::private("result", 1);
const WANTED: Memory<u32> = Memory::private("wanted", 1);

/// Gives the owner the value, and a fault or 0.
fn objective(x: View<Real>, run: usize, slot: usize, inputs: (u64, u64, u32), is_wanted: bool) -> (Real, u64) {
    let fault = objective_into(RESULT.view(0, 1, 1), x, run, slot, inputs, is_wanted);
    (RESULT.get(0), fault)
}

/// Has the objective write its outputs straight to where they belong, and gives the owner a fault or 0.
///
/// A fault has one more than its site in the low half, and in the high half the length that a scratch array wanted.
fn objective_into(
    outputs: View<Real>,
    x: View<Real>,
    run: usize,
    slot: usize,
    (seed, iteration, member): (u64, u64, u32),
    is_wanted: bool,
) -> u64 {
    WANTED.set(0, 0);
    let data = (EXTENTS.unbounded(run * EXTENT_WORDS, 1), NARROW_DATA.unbounded(0, 1), WIDE_DATA.unbounded(0, 1));
    let scratch = (NARROW_SCRATCH.unbounded(slot, SLOTS), WIDE_SCRATCH.unbounded(slot, SLOTS), WANTED.view(0, 1, 1));
    let site = OBJECTIVE.call(is_wanted, seed, iteration, STEP_CAP, member, (x, outputs, data, scratch));
    site as u64 | (WANTED.get(0) as u64) << 32
}
