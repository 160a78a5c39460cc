//! 64-bit Arm with NEON. The encodings are those of Arm's Architecture Reference Manual for A-profile, part C.

mod assembler;
mod opcodes;
mod scalars;
mod vectors;

use super::table::Machine;
use crate::code::Op;
use assembler::Neon;

const FRAME: u8 = 0;
/// One operation may use these for steps of its own. The platform may own `x18`.
const SPARE: [u8; 3] = [15, 16, 17];
const SPARE_VECTORS: [u8; 2] = [30, 31];

pub static NEON: Machine = Machine {
    vector_bytes: 16,
    // `x1` to `x14`, and `x19` to `x28`.
    scalars: 0x1ff8_7ffe,
    vectors: u32::MAX >> SPARE_VECTORS.len(),
    frame: FRAME,
    all_lanes: u64::MAX,
    permuted_bytes: 1,
    converts: |_, _| true,
    may_be_in_memory: |op, _| matches!(op, Op::Move),
    assembler: |pool, labels, exits| Box::new(Neon::new(pool, labels, exits)),
};
