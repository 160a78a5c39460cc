//! The SIMD interpreter. Each instruction runs over up to 128 members, which pays for its dispatch.
//!
//! It runs what is not yet worth compiling, and what cannot be: on an old processor, or where executable memory is forbidden.

mod assemble;
mod machine;
mod operations;
mod registers;

use fasi_lang::ir::{Array, Expr, Kernel, MathFn, Site, Value, Var};
use operations::Operation;
use registers::Register;

/// A step is one instruction on one tile, and a call of the maths library counts as this many.
pub const STEPS_OF_MATHS: u64 = 8;

/// A kernel as a flat list of instructions.
pub struct Bytecode {
    /// The tables of the masked kernel, without its body.
    kernel: Kernel,
    instructions: Vec<Instruction>,
    /// What each uniform value starts as.
    constants: Vec<u64>,
    /// How many registers of 32-bit and of 64-bit lanes there are.
    register_counts: [usize; 2],
}

/// An index: the same in every lane, or not.
#[derive(Clone, Copy)]
enum Index {
    Uniform(Value),
    Varying(Register),
}

// A tag of its own is quicker to dispatch on than one packed into a field.
#[derive(Clone, Copy)]
#[repr(u8)]
enum Instruction {
    /// Computes a register from others.
    Lanes(Operation, [Register; 4]),
    Math(MathFn, [Register; 3]),
    Splat(Register, Value),
    Member(Register),
    Occupied(Register),
    /// From an array that has a row for each member.
    LoadRow(Register, Array, Index),
    /// From an array that all members share.
    Gather(Register, Array, Register),
    StoreRow {
        array: Array,
        index: Index,
        value: Register,
        mask: Option<Register>,
    },
    CheckLanes(Register, Site),
    Any(Value, Register),
    Largest(Value, Register),
    /// Computes a uniform value from others.
    Scalar(Value, Expr),
    GetScalar(Value, Var),
    SetScalar(Var, Value),
    StoreScalar {
        array: Array,
        index: Value,
        value: Value,
    },
    Reserve {
        array: Array,
        len: Value,
        varies: bool,
        site: Site,
    },
    Check(Value, Site),
    Jump(usize),
    JumpUnless(Value, usize),
    /// Zeroes the counter, and jumps past the loop if it has no steps.
    BeginFor {
        counter: Value,
        count: Value,
        end: usize,
    },
    /// Counts a step, and jumps back to the body if there are more.
    EndFor {
        counter: Value,
        count: Value,
        body: usize,
    },
}
