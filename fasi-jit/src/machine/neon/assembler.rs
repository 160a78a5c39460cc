//! The words of the code, its jumps, and its loads and stores.

use super::{FRAME, SPARE};
use crate::code::{Access, Op, Place, Size};
use crate::machine::table::{Assembled, Assembler, FIRST_VECTOR, register_of};

/// How far a conditional jump and a load of a constant reach, in bytes.
const REACH: usize = 1 << 20;
const JUMP: u32 = 0x1400_0000;
const JUMP_IF: u32 = 0x5400_0000;

pub struct Neon {
    bytes: Vec<u8>,
    entry: usize,
    epilogue: usize,
    start: usize,
    labels: Vec<usize>,
    /// Where a jump is, and its label.
    jumps: Vec<(usize, usize)>,
    /// Where a jump is, and the exit that it is to take.
    failures: Vec<(usize, usize)>,
    resumptions: Vec<usize>,
}

/// The store of an access, with an unsigned offset, and the bytes that the offset counts in. The load has bit 22 set.
fn store_of(access: Access) -> (u32, usize) {
    match access {
        Access::Scalar(Size::Bits32) => (0xb900_0000, 4),
        Access::Scalar(Size::Bits64) => (0xf900_0000, 8),
        Access::Splat(Size::Bits32) => (0xbd00_0000, 4),
        Access::Splat(Size::Bits64) | Access::Half => (0xfd00_0000, 8),
        Access::Vector => (0x3d80_0000, 16),
    }
}

fn whole(register: u8) -> Access {
    if register < FIRST_VECTOR { Access::Scalar(Size::Bits64) } else { Access::Vector }
}

impl Neon {
    pub fn new(pool: &[u8], labels: usize, exits: usize) -> Neon {
        let (jumps, failures) = Default::default();
        let (labels, resumptions) = (vec![0; labels], vec![0; exits]);
        let mut neon = Neon {
            bytes: pool.to_vec(),
            entry: pool.len(),
            epilogue: 0,
            start: 0,
            labels,
            jumps,
            failures,
            resumptions,
        };
        // A function must preserve `x19` to `x28` and `d8` to `d15`. They are pushed and popped in pairs.
        let general = (19..29).step_by(2).map(|first| (0xa9bf_03e0, 0xa8c1_03e0, first));
        let pairs = Vec::from_iter(general.chain((8..16).step_by(2).map(|first| (0x6dbf_03e0, 0x6cc1_03e0, first))));
        pairs.iter().for_each(|(push, _, first)| neon.word(push | (first + 1) << 10 | first));
        // This thread may not be the one that wrote the code, so it drops what it has fetched ahead.
        neon.word(0xd503_3fdf); // isb
        neon.word(0xd61f_0020); // br x1
        neon.epilogue = neon.bytes.len();
        pairs.iter().rev().for_each(|(_, pop, first)| neon.word(pop | (first + 1) << 10 | first));
        neon.word(0xd65f_03c0); // ret
        neon.start = neon.bytes.len();
        neon
    }

    pub(super) fn word(&mut self, word: u32) {
        self.bytes.extend(word.to_le_bytes());
    }

    /// An instruction with a target and up to two sources in the usual fields.
    pub(super) fn with(&mut self, word: u32, target: u8, sources: &[u8]) {
        let fields = sources.iter().zip([5, 16]).map(|(source, shift)| u32::from(source & 31) << shift);
        self.word(fields.fold(word | u32::from(target & 31), |word, field| word | field));
    }

    /// Loads or stores a register. A load of one number leaves the other lanes clear.
    pub(super) fn transfer(&mut self, access: Access, is_load: bool, register: u8, mut base: u8, mut offset: usize) {
        let (word, unit) = store_of(access);
        if !offset.is_multiple_of(unit) || offset / unit >= 1 << 12 {
            (base, offset) = (self.address(base, offset), 0);
        }
        self.with(word | u32::from(is_load) << 22 | ((offset / unit) as u32) << 10, register, &[base]);
    }

    /// Fills a register of either class from memory.
    pub(super) fn fill(&mut self, register: u8, source: Place) {
        match source {
            Place::Frame(offset) => self.transfer(whole(register), true, register, FRAME, offset),
            Place::Pool(offset) => {
                let word = if register < FIRST_VECTOR { 0x5800_0000 } else { 0x9c00_0000 };
                let distance = (offset as i64 - self.bytes.len() as i64) / 4;
                self.with(word | (distance as u32 & 0x7_ffff) << 5, register, &[]);
            }
            _ => unreachable!("{source:?} is not in memory"),
        }
    }

    fn effect(&mut self, op: Op, sources: &[Place]) {
        match (op, sources) {
            (Op::Store { access, offset }, &[address, value]) => {
                let address = self.in_register(address, SPARE[0]);
                let is_scalar = matches!(access, Access::Scalar(_));
                let value = if is_scalar { self.in_register(value, SPARE[1]) } else { register_of(value) };
                self.transfer(access, false, value, address, offset);
            }
            (Op::Label(label), _) => self.labels[label.0] = self.bytes.len(),
            (Op::Jump(label), _) => {
                self.jumps.push((self.bytes.len(), label.0));
                self.word(JUMP);
            }
            (Op::JumpIf(test, label), &[a, b]) => {
                let condition = self.compare(test, a, b);
                self.jumps.push((self.bytes.len(), label.0));
                self.word(JUMP_IF | condition);
            }
            (Op::FailIf(test, exit), &[a, b]) => {
                let condition = self.compare(test, a, b);
                self.failures.push((self.bytes.len(), exit));
                self.word(JUMP_IF | condition);
            }
            (Op::Exit(exit) | Op::Fail(exit), _) => {
                self.leave(exit);
                self.resumptions[exit] = self.bytes.len();
            }
            _ => unreachable!("{op:?} has a result"),
        }
    }

    fn aim(&mut self, jump: usize, destination: usize) {
        let distance = ((destination as i64 - jump as i64) / 4) as u32;
        let bytes = self.bytes[jump..].first_chunk_mut().expect("a jump has been emitted there");
        let word = u32::from_le_bytes(*bytes);
        *bytes = (word | if word == JUMP { distance & 0x3ff_ffff } else { (distance & 0x7_ffff) << 5 }).to_le_bytes();
    }

    fn leave(&mut self, exit: usize) {
        // The result goes where the frame came.
        self.copy(FRAME, Place::Immediate(exit as i32));
        self.word(JUMP);
        self.aim(self.bytes.len() - 4, self.epilogue);
    }
}

impl Assembler for Neon {
    fn emit(&mut self, op: Op, target: Option<u8>, sources: &[Place]) {
        match target {
            Some(target) if target >= FIRST_VECTOR => self.vector_result(op, target, sources),
            Some(target) => self.scalar_result(op, target, sources),
            None => self.effect(op, sources),
        }
    }

    fn spill(&mut self, register: u8, slot: Place) {
        let Place::Frame(offset) = slot else { unreachable!("only what the code computes is spilt") };
        self.transfer(whole(register), false, register, FRAME, offset);
    }

    fn finish(mut self: Box<Self>) -> Option<Assembled> {
        for (jump, exit) in std::mem::take(&mut self.failures) {
            self.aim(jump, self.bytes.len());
            self.leave(exit);
        }
        std::mem::take(&mut self.jumps).into_iter().for_each(|(jump, label)| self.aim(jump, self.labels[label]));
        let Neon { bytes, entry, start, resumptions, .. } = *self;
        (bytes.len() < REACH).then_some(Assembled { bytes, entry, start, resumptions })
    }
}
