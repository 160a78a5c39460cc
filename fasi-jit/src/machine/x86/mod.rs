//! x86-64 with BMI2, and with AVX2 and FMA or with AVX-512. The two differ in their prefixes, and in how they compare and select.

mod assembler;
mod encoding;
mod opcodes;
mod scalars;
mod vectors;

use super::table::Machine;
use crate::code::{Op, VectorOp};
use assembler::X86;
use encoding::Extension;
use fasi_lang::ir::Type;
use opcodes::Shape;

/// One operation may use these two for steps of its own.
const RAX: u8 = 0;
const RDX: u8 = 2;
const FRAME: u8 = 3;
const RSP: u8 = 4;

pub static AVX2: Machine = Machine {
    vector_bytes: 32,
    scalars: 0xffff & !(1 << RAX | 1 << RDX | 1 << FRAME | 1 << RSP),
    vectors: 0xffff,
    frame: FRAME,
    all_lanes: 0xff,
    permuted_bytes: 4,
    converts: |from, to| (from, to) == (Type::I32, Type::F32),
    may_be_in_memory,
    assembler: |pool, labels, exits| Box::new(X86::new(Extension::Avx2, pool, labels, exits)),
};

pub static AVX512: Machine = Machine {
    vector_bytes: 64,
    vectors: u32::MAX,
    all_lanes: 0xffff,
    converts: |_, to| to.is_float(),
    assembler: |pool, labels, exits| Box::new(X86::new(Extension::Avx512, pool, labels, exits)),
    ..AVX2
};

fn may_be_in_memory(op: Op, source: usize) -> bool {
    match op {
        Op::Move | Op::Vector(VectorOp::Fma(_)) => true,
        Op::Vector(op) => match opcodes::of(op).shape {
            Shape::Unary | Shape::Commuting => true,
            Shape::Binary | Shape::Blend => source == 1,
            Shape::Shift(_) | Shape::Twice => false,
        },
        _ => false,
    }
}
