//! The bytes of one instruction: its prefixes, its opcode and its operands.

use super::opcodes::{Opcode, W};
use super::{FRAME, RAX, RSP};
use crate::code::{Place, Size};

/// The one mask register of AVX-512 that the code uses. It holds nothing from one operation to the next.
pub const MASK: u8 = 1;

#[derive(Clone, Copy, PartialEq)]
pub enum Extension {
    Avx2,
    Avx512,
}

/// The operand that may be in memory.
#[derive(Clone, Copy)]
pub enum Rm {
    Register(u8),
    /// A register and an offset from it.
    At(u8, usize),
    /// An offset from the start of the bytes, where the constants are.
    Pool(usize),
    /// `rax` plus each lane of this vector register. With AVX-512, [`MASK`] says which lanes.
    Gathered(u8),
}

/// How much of its vector registers an instruction works on.
#[derive(Clone, Copy, PartialEq)]
pub enum Length {
    /// 128 bits.
    Shortest,
    Half,
    Whole,
}

impl From<Place> for Rm {
    fn from(place: Place) -> Rm {
        match place {
            Place::Register(register) => Rm::Register(register),
            Place::Frame(offset) => Rm::At(FRAME, offset),
            Place::Pool(offset) => Rm::Pool(offset),
            Place::Immediate(_) => unreachable!("an immediate has a form of its own, or is moved to a register"),
        }
    }
}

/// The fourth bit of a register's number, which goes into a prefix.
fn high(register: u8) -> u8 {
    register >> 3 & 1
}

/// The fifth, which only AVX-512's vector registers have.
fn highest(register: u8) -> u8 {
    register >> 4 & 1
}

impl Rm {
    /// The prefix's bits `X` and `B`.
    fn extensions(self) -> u8 {
        match self {
            Rm::Register(register) | Rm::At(register, _) => high(register),
            Rm::Gathered(index) => high(index) << 1,
            Rm::Pool(_) => 0,
        }
    }
}

pub struct Bytes {
    pub all: Vec<u8>,
    pub extension: Extension,
}

impl Bytes {
    pub fn push(&mut self, bytes: &[u8]) {
        self.all.extend_from_slice(bytes);
    }

    /// An instruction with at most a REX prefix. `reg` is a register, or an extension of the opcode.
    pub fn general(&mut self, size: Size, opcode: &[u8], reg: u8, rm: Rm, immediate: &[u8]) {
        let rex = u8::from(size == Size::Bits64) << 3 | high(reg) << 2 | rm.extensions();
        if rex != 0 {
            self.all.push(0x40 | rex);
        }
        self.push(opcode);
        self.operands(reg, rm, immediate, true);
    }

    /// An instruction on vectors. One that has no use for `other` takes 0.
    pub fn vector(&mut self, opcode: Opcode, length: Length, reg: u8, other: u8, rm: Rm) {
        match self.extension {
            Extension::Avx2 => self.vex(opcode, length, reg, other, rm),
            Extension::Avx512 => self.evex(opcode, length, reg, other, rm),
        }
    }

    fn evex(&mut self, opcode: Opcode, length: Length, reg: u8, other: u8, rm: Rm) {
        let (extensions, last) = match rm {
            Rm::Register(register) => (highest(register) << 1 | high(register), (highest(other) ^ 1) << 3),
            Rm::Gathered(index) => (rm.extensions(), (highest(index) ^ 1) << 3 | MASK),
            _ => (rm.extensions(), (highest(other) ^ 1) << 3),
        };
        let registers = !(high(reg) << 3 | extensions << 1 | highest(reg)) << 4;
        let middle = u8::from(opcode.w != W::Clear) << 7 | (!other & 15) << 3 | 4 | opcode.prefix as u8;
        self.push(&[0x62, registers | opcode.map, middle, (length as u8) << 5 | last, opcode.byte]);
        // An offset of one byte would count in units that differ from one instruction to the next.
        self.operands(reg, rm, opcode.immediate.as_slice(), false);
    }

    pub fn vex(&mut self, opcode: Opcode, length: Length, reg: u8, other: u8, rm: Rm) {
        let last = (!other & 15) << 3 | u8::from(length == Length::Whole) << 2 | opcode.prefix as u8;
        if opcode.map == 1 && opcode.w != W::Set && rm.extensions() == 0 {
            self.push(&[0xc5, (high(reg) ^ 1) << 7 | last]);
        } else {
            self.push(&[
                0xc4,
                !(high(reg) << 2 | rm.extensions()) << 5 | opcode.map,
                u8::from(opcode.w == W::Set) << 7 | last,
            ]);
        }
        self.all.push(opcode.byte);
        self.operands(reg, rm, opcode.immediate.as_slice(), true);
    }

    fn operands(&mut self, reg: u8, rm: Rm, immediate: &[u8], may_be_short: bool) {
        let modrm = |mode: u8, rm: u8| mode << 6 | (reg & 7) << 3 | rm & 7;
        match rm {
            Rm::Register(register) => self.all.push(modrm(3, register)),
            Rm::At(base, offset) => {
                let displacement = i32::try_from(offset).expect("a kernel's size is limited").to_le_bytes();
                let is_near = may_be_short && offset < 128;
                self.all.push(modrm(if is_near { 1 } else { 2 }, base));
                // This number in the last field announces an index byte, which here says that there is no index.
                if base & 7 == RSP {
                    self.all.push(0x24);
                }
                self.push(&displacement[..if is_near { 1 } else { 4 }]);
            }
            Rm::Pool(offset) => {
                self.all.push(modrm(0, 5));
                let next_instruction = self.all.len() + 4 + immediate.len();
                self.push(&(offset as i32 - next_instruction as i32).to_le_bytes());
            }
            Rm::Gathered(index) => self.push(&[modrm(0, RSP), (index & 7) << 3 | RAX]),
        }
        self.push(immediate);
    }
}
