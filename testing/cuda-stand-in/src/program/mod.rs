//! A kernel in the form that the machine runs: calls inlined, names resolved and registers placed.

mod liveness;

pub use liveness::Rows;

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use crate::lanes::Lanes;
use crate::memory::{AccessKind, Atomic, Layout, Semantics};
use crate::registers::{RegisterPlan, Registers, Slot};
use crate::types::{Space, Type};

pub struct DecodedEntry {
    pub name: String,
    /// The module's text, for quoting in faults.
    pub source: Arc<str>,
    pub code: Vec<Instruction>,
    pub registers: RegisterPlan,
    pub parameters: Layout,
    pub shared: Layout,
    pub local: Layout,
    pub constants: Arc<Constants>,
    pub largest_block: Option<[u32; 3]>,
    pub required_block: Option<[u32; 3]>,
    /// Whether a warp may have to make way for others, at a barrier or a retry.
    pub pauses: bool,
    /// Worked out when a block is first parked, which most never are.
    pub liveness: OnceLock<HashMap<usize, Rows>>,
}

impl DecodedEntry {
    /// The rows that matter to a lane that has paused and will go on from `pc`.
    pub fn live_rows(&self, pc: usize) -> &Rows {
        &self.liveness.get_or_init(|| liveness::live_rows(&self.code))[&pc]
    }
}

/// A module's `.const` space.
#[derive(Default)]
pub struct Constants {
    pub layout: Layout,
    pub bytes: Vec<u8>,
}

pub struct Instruction {
    pub action: Action,
    pub guard: Option<Guard<Slot>>,
    pub operands: Operands,
    pub tracking: Option<Box<Tracking>>,
    /// Whether it multiplies floats, which is what makes a thread count as working.
    pub is_work: bool,
    pub line: u32,
}

#[derive(Clone, Copy)]
pub struct Guard<R> {
    pub predicate: R,
    pub negated: bool,
}

#[derive(Default)]
pub struct Operands {
    pub writes: [Slot; 4],
    pub reads: [Slot; 5],
}

/// The tracked registers that an instruction uses, by their number among the tracked ones.
#[derive(Default, PartialEq)]
pub struct Tracking {
    pub guard: Option<usize>,
    pub reads: Vec<usize>,
    pub writes: Vec<usize>,
}

/// Computes registers from registers, for the given lanes.
pub type Compute = Box<dyn Fn(&mut Registers, &Operands, Lanes) + Send + Sync>;

pub enum Action {
    Compute(Compute),
    /// Reads the address, then the values to store.
    Access(Box<Access>),
    /// To a label's number while decoding, and to an instruction's afterwards.
    Branch(usize),
    /// A branch back to the top of a loop that may be waiting for another thread.
    Retry(usize),
    /// Reads the member mask first.
    Collective(Collective),
    Barrier(Barrier),
    /// There is nothing to flush, but a fence that reaches beyond its block may be part of a grid barrier.
    Fence {
        spans_grid: bool,
    },
    Exit,
    Trap,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Barrier {
    pub id: u8,
    /// Whether all threads must wait at the very same instruction.
    pub aligned: bool,
}

pub struct Access {
    pub kind: AccessKind,
    pub semantics: Semantics,
    /// `None` for a generic address.
    pub space: Option<Space>,
    pub ty: Type,
    pub elements: usize,
    pub offset: i64,
}

impl Access {
    pub fn bytes(&self) -> usize {
        self.ty.bytes() * self.elements
    }
}

/// An instruction at which the lanes of a member mask wait for each other.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Collective {
    Shuffle(Shuffle),
    Vote {
        mode: Vote,
        negated: bool,
    },
    /// `redux`, whose operations are among those of `atom`.
    Reduce(Atomic, Type),
    Sync,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shuffle {
    Up,
    Down,
    Butterfly,
    Index,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Vote {
    All,
    Any,
    Uniform,
    Ballot,
}
