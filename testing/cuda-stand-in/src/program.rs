//! A kernel in the form that the machine runs: calls inlined, names resolved and registers placed.

use std::sync::Arc;

use crate::lanes::Lanes;
use crate::memory::AccessKind;
use crate::memory::Layout;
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
    pub has_barrier: bool,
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
    /// Reads the member mask first.
    Collective(Collective),
    Barrier(Barrier),
    /// Blocks run one after another on one host thread, so there is nothing to flush.
    Fence,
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
    Vote { mode: Vote, negated: bool },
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
