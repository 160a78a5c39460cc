//! The entry and the exits of the code, and its jumps. The entry follows the System V convention on every system.

use super::encoding::{Bytes, Extension, Rm};
use super::{FRAME, RAX};
use crate::code::{Access, Op, Place, Size, Test};
use crate::machine::table::{Assembled, Assembler, FIRST_VECTOR};

/// The registers that System V has a function preserve: `rbx`, `rbp` and `r12` to `r15`.
const PRESERVED: [u8; 6] = [3, 5, 12, 13, 14, 15];
const RSI: u8 = 6;
const RDI: u8 = 7;

pub struct X86 {
    pub(super) bytes: Bytes,
    entry: usize,
    epilogue: usize,
    start: usize,
    labels: Vec<usize>,
    /// Where a jump's distance ends, and its label.
    jumps: Vec<(usize, usize)>,
    /// Where a jump's distance ends, and the exit that it is to take.
    failures: Vec<(usize, usize)>,
    resumptions: Vec<usize>,
}

impl X86 {
    pub fn new(extension: Extension, pool: &[u8], labels: usize, exits: usize) -> X86 {
        let mut bytes = Bytes { all: pool.to_vec(), extension };
        let push_or_pop = |bytes: &mut Bytes, opcode: u8, register: u8| {
            bytes.push(&[0x41, opcode | register & 7][usize::from(register < 8)..]);
        };
        let entry = bytes.all.len();
        PRESERVED.into_iter().for_each(|register| push_or_pop(&mut bytes, 0x50, register));
        bytes.general(Size::Bits64, &[0x8b], FRAME, Rm::Register(RDI), &[]); // mov
        bytes.general(Size::Bits32, &[0xff], 4, Rm::Register(RSI), &[]); // jmp
        let epilogue = bytes.all.len();
        PRESERVED.into_iter().rev().for_each(|register| push_or_pop(&mut bytes, 0x58, register));
        bytes.push(&[0xc5, 0xf8, 0x77, 0xc3]); // vzeroupper, ret
        X86 {
            start: bytes.all.len(),
            bytes,
            entry,
            epilogue,
            labels: vec![0; labels],
            jumps: Vec::new(),
            failures: Vec::new(),
            resumptions: vec![0; exits],
        }
    }

    fn effect(&mut self, op: Op, sources: &[Place]) {
        match (op, sources) {
            (Op::Store { access, offset }, &[address, value]) => {
                let address = self.in_register(address, RAX);
                self.store(access, Rm::At(address, offset), value);
            }
            (Op::Label(label), _) => self.labels[label.0] = self.bytes.all.len(),
            (Op::Jump(label), _) => {
                let end = self.jump(&[0xe9]);
                self.jumps.push((end, label.0));
            }
            (Op::JumpIf(test, label), &[a, b]) => {
                let end = self.jump_if(test, a, b);
                self.jumps.push((end, label.0));
            }
            (Op::FailIf(test, exit), &[a, b]) => {
                let end = self.jump_if(test, a, b);
                self.failures.push((end, exit));
            }
            (Op::Exit(exit) | Op::Fail(exit), _) => {
                self.leave(exit);
                self.resumptions[exit] = self.bytes.all.len();
            }
            _ => unreachable!("{op:?} has a result"),
        }
    }

    /// Emits a jump that has yet to be aimed, and gives where it ends.
    fn jump(&mut self, opcode: &[u8]) -> usize {
        self.bytes.push(opcode);
        self.bytes.push(&[0; 4]);
        self.bytes.all.len()
    }

    fn jump_if(&mut self, test: Test, a: Place, b: Place) -> usize {
        let condition = self.compare(test, a, b);
        self.jump(&[0x0f, 0x80 | condition])
    }

    fn aim(&mut self, end: usize, destination: usize) {
        self.bytes.all[end - 4..end].copy_from_slice(&(destination as i32 - end as i32).to_le_bytes());
    }

    fn leave(&mut self, exit: usize) {
        self.copy(RAX, Place::Immediate(exit as i32));
        let end = self.jump(&[0xe9]);
        self.aim(end, self.epilogue);
    }
}

impl Assembler for X86 {
    fn emit(&mut self, op: Op, target: Option<u8>, sources: &[Place]) {
        match target {
            Some(target) if target >= FIRST_VECTOR => self.vector_result(op, target, sources),
            Some(target) => self.scalar_result(op, target, sources),
            None => self.effect(op, sources),
        }
    }

    fn spill(&mut self, register: u8, slot: Place) {
        let access = if register < FIRST_VECTOR { Access::Scalar(Size::Bits64) } else { Access::Vector };
        self.store(access, slot.into(), Place::Register(register));
    }

    fn finish(mut self: Box<Self>) -> Option<Assembled> {
        for (end, exit) in std::mem::take(&mut self.failures) {
            self.aim(end, self.bytes.all.len());
            self.leave(exit);
        }
        std::mem::take(&mut self.jumps).into_iter().for_each(|(end, label)| self.aim(end, self.labels[label]));
        let X86 { bytes, entry, start, resumptions, .. } = *self;
        i32::try_from(bytes.all.len()).is_ok().then_some(Assembled { bytes: bytes.all, entry, start, resumptions })
    }
}
