//! The memory through which compiled code and Rust speak to each other. All offsets are in bytes.

use fasi_lang::ir::{Array, Input, MathFn, Site, Type};

/// The most vector registers that one value takes, and the most bytes that any has.
pub const MOST_PARTS: usize = 4;
pub const MOST_VECTOR_BYTES: usize = 64;
/// The most bytes that one number of every lane takes.
pub const ROW: usize = MOST_PARTS * MOST_VECTOR_BYTES;
/// A row that is read in place of one past the end, and is never written.
pub const ZEROS: usize = 0;
/// A row that is written in place of one past the end.
pub const DUMP: usize = ROW;
/// The rows that an exit takes, or that the code works through a lane at a time. Any result replaces the first.
pub const ARGUMENTS: [usize; 2] = [2 * ROW, 3 * ROW];
/// The place in the block of the first member to run. At an exit, it is that of the first that is in the lanes.
pub const FIRST: usize = 4 * ROW;
/// The place after the last member to run.
pub const END: usize = FIRST + 8;
pub const INPUTS: [(Input, usize); 4] =
    [(Input::Seed, END + 8), (Input::Iteration, END + 16), (Input::StepCap, END + 24), (Input::Member, END + 32)];
const ARRAYS: usize = END + 40;

/// Where the address of an array's first element is, and where its length.
#[inline]
pub fn descriptor(array: Array) -> [usize; 2] {
    [0, 8].map(|field| ARRAYS + 16 * array.index() + field)
}

/// Where the code's own rows and the allocator's slots begin.
pub fn fixed_bytes(arrays: usize) -> usize {
    descriptor(Array(arrays as u32))[0].next_multiple_of(MOST_VECTOR_BYTES)
}

/// Why compiled code has returned. It leaves to Rust what is rare and has no instruction.
#[derive(Clone, Copy)]
pub enum Exit {
    Done,
    /// A check that all lanes share has failed.
    Trap(Site),
    /// The argument is the mask of the lanes that have passed.
    TrapInLanes(Site),
    /// The argument is the length that a scratch array needs.
    Reserve(Array, Site),
    /// A rare path of the maths, which is not inlined. A shared argument may be wider than a lane, and is read only once.
    Maths {
        function: MathFn,
        ty: Type,
        is_shared: bool,
    },
}
