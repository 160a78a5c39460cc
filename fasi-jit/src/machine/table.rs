//! What the generator knows of an instruction set: its registers, its abilities, and an assembler.

use crate::code::{Class, Op, Place};
use fasi_lang::ir::Type;

/// The general registers have the processor's own numbers, and the vector registers follow from [`FIRST_VECTOR`] on.
pub const REGISTERS: usize = 64;
pub const FIRST_VECTOR: u8 = 32;

pub struct Machine {
    pub vector_bytes: usize,
    /// A bit for each general register that the allocator may use. The assembler keeps some for steps of its own.
    pub scalars: u32,
    /// The same for the vector registers.
    pub vectors: u32,
    /// The register that holds the address of the frame.
    pub frame: u8,
    /// What [`Op::MaskBits`] gives for a part whose lanes are all true.
    pub all_lanes: u64,
    /// The bytes that one index of a permutation moves.
    pub permuted_bytes: usize,
    /// Whether one instruction is Rust's `as` between these two types of one size.
    pub converts: fn(Type, Type) -> bool,
    /// Whether an operation can read this one of its sources, a vector, from memory. Any scalar can be anywhere.
    pub may_be_in_memory: fn(Op, usize) -> bool,
    /// Takes the constants, and the numbers of labels and of exits.
    pub assembler: fn(&[u8], usize, usize) -> Box<dyn Assembler>,
}

/// Turns operations whose operands have places into instructions.
pub trait Assembler {
    fn emit(&mut self, op: Op, target: Option<u8>, sources: &[Place]);

    fn spill(&mut self, register: u8, slot: Place);

    /// `None` if the code is too long for the reach of its jumps.
    fn finish(self: Box<Self>) -> Option<Assembled>;
}

/// The constants and then the instructions.
pub struct Assembled {
    pub bytes: Vec<u8>,
    /// The offset of a function, which takes the frame and the address to go to, and gives the number of an exit.
    pub entry: usize,
    /// The offset to go to at first, and that after each exit that returns.
    pub start: usize,
    pub resumptions: Vec<usize>,
}

impl Machine {
    pub fn allocatable(&self, class: Class) -> impl Iterator<Item = usize> + use<> {
        let mut left = match class {
            Class::Scalar => u64::from(self.scalars),
            Class::Vector => u64::from(self.vectors) << FIRST_VECTOR,
        };
        std::iter::from_fn(move || {
            let register = (left != 0).then(|| left.trailing_zeros() as usize)?;
            left &= left - 1;
            Some(register)
        })
    }
}

pub fn register_of(place: Place) -> u8 {
    let Place::Register(register) = place else { unreachable!("the allocator has loaded it") };
    register
}
