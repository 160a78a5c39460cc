//! The instructions on general registers. Their sources can be anywhere, so they may go through `rax` and `rdx`.

use super::encoding::{Length, Rm};
use super::{FRAME, RAX, RDX, X86, opcodes};
use crate::code::{Access, Op, Place, Relation, ScalarOp, Size, Test};
use crate::frame::DUMP;

/// The extensions that select these among the instructions that share their forms.
const ADD: u8 = 0;
const OR: u8 = 1;
const AND: u8 = 4;
const SUB: u8 = 5;
const XOR: u8 = 6;
const CMP: u8 = 7;

impl X86 {
    pub(super) fn scalar_result(&mut self, op: Op, target: u8, sources: &[Place]) {
        match (op, sources) {
            (Op::Move, &[source]) => self.copy(target, source),
            (Op::Scalar(op, size), &[a, b]) => self.arithmetic(op, size, target, a, b),
            (Op::ExtendSign, &[a]) => {
                let a = self.in_register(a, RAX);
                self.bytes.general(Size::Bits64, &[0x63], target, Rm::Register(a), &[]); // movsxd
            }
            (Op::Choose(test), &[a, b, x, y]) => {
                let condition = self.compare(test, a, b);
                let x = self.in_register(x, RDX);
                let work = if x == target { RAX } else { target };
                self.copy(work, y);
                self.move_if(condition, work, x);
                self.copy(target, Place::Register(work));
            }
            (Op::Element { shift, spare }, &[base, index, len]) => {
                self.element(target, [base, index, len], shift, spare)
            }
            (Op::Load { access: Access::Scalar(size), offset }, &[address]) => {
                let address = self.in_register(address, RAX);
                self.bytes.general(size, &[0x8b], target, Rm::At(address, offset), &[]); // mov
            }
            (Op::FirstLane(size), &[Place::Register(vector)]) => self.first_lane(size, target, vector),
            (Op::MaskBits, &[Place::Register(mask)]) => self.mask_bits(target, mask),
            _ => unreachable!("{op:?} gives no scalar"),
        }
    }

    /// It leaves the flags as they are.
    pub(super) fn copy(&mut self, target: u8, source: Place) {
        match source {
            Place::Register(register) if register == target => {}
            Place::Immediate(number) => {
                self.bytes.general(Size::Bits64, &[0xc7], 0, Rm::Register(target), &number.to_le_bytes());
            }
            _ => self.bytes.general(Size::Bits64, &[0x8b], target, source.into(), &[]),
        }
    }

    /// The register that a scalar is in, which is `spare` if it had to be moved to one.
    pub(super) fn in_register(&mut self, source: Place, spare: u8) -> u8 {
        let register = if let Place::Register(register) = source { register } else { spare };
        self.copy(register, source);
        register
    }

    pub(super) fn store_scalar(&mut self, size: Size, address: Rm, value: Place) {
        let value = self.in_register(value, RDX);
        self.bytes.general(size, &[0x89], value, address, &[]);
    }

    /// Sets the flags, and gives the code of the condition under which the test holds.
    pub(super) fn compare(&mut self, test: Test, a: Place, b: Place) -> u8 {
        let a = self.in_register(a, RDX);
        self.combine(CMP, test.size, a, b);
        let condition = match test.relation {
            Relation::Below => 0x2,
            Relation::Equal => 0x4,
            Relation::BelowOrEqual => 0x6,
            Relation::Less => 0xc,
            Relation::LessOrEqual => 0xe,
        };
        condition ^ u8::from(test.is_negated)
    }

    fn move_if(&mut self, condition: u8, target: u8, source: u8) {
        self.bytes.general(Size::Bits64, &[0x0f, 0x40 | condition], target, Rm::Register(source), &[]);
    }

    fn combine(&mut self, extension: u8, size: Size, register: u8, other: Place) {
        match other {
            Place::Immediate(number @ -128..128) => {
                self.bytes.general(size, &[0x83], extension, Rm::Register(register), &[number as u8]);
            }
            Place::Immediate(number) => {
                self.bytes.general(size, &[0x81], extension, Rm::Register(register), &number.to_le_bytes());
            }
            _ => self.bytes.general(size, &[extension << 3 | 3], register, other.into(), &[]),
        }
    }

    fn arithmetic(&mut self, op: ScalarOp, size: Size, target: u8, a: Place, b: Place) {
        match (op, a, b) {
            (ScalarOp::Add, Place::Register(a), Place::Immediate(number @ 0..)) => {
                return self.bytes.general(size, &[0x8d], target, Rm::At(a, number as usize), &[]); // lea
            }
            (ScalarOp::Shl, _, Place::Immediate(distance @ 1..32)) => {
                self.copy(target, a);
                return self.bytes.general(size, &[0xc1], 4, Rm::Register(target), &[distance as u8]);
            }
            _ => {}
        }
        let extension = match op {
            ScalarOp::Shl => return self.shift(opcodes::SHLX, size, target, a, b),
            ScalarOp::Shr { is_signed: false } => return self.shift(opcodes::SHRX, size, target, a, b),
            ScalarOp::Shr { is_signed: true } => return self.shift(opcodes::SARX, size, target, a, b),
            ScalarOp::Div { is_signed } | ScalarOp::Rem { is_signed } => {
                self.divide(is_signed, size, a, b);
                return self.copy(target, Place::Register(if let ScalarOp::Div { .. } = op { RAX } else { RDX }));
            }
            ScalarOp::Mul => None,
            ScalarOp::Add => Some(ADD),
            ScalarOp::Sub => Some(SUB),
            ScalarOp::And => Some(AND),
            ScalarOp::Or => Some(OR),
            ScalarOp::Xor => Some(XOR),
        };
        let work = if b == Place::Register(target) { RAX } else { target };
        self.copy(work, a);
        if let Some(extension) = extension {
            self.combine(extension, size, work, b);
        } else {
            let b = self.in_register(b, RDX);
            self.bytes.general(size, &[0x0f, 0xaf], work, Rm::Register(b), &[]); // imul
        }
        self.copy(target, Place::Register(work));
    }

    fn shift(&mut self, opcode: opcodes::Opcode, size: Size, target: u8, a: Place, distance: Place) {
        let a = self.in_register(a, RAX);
        let distance = self.in_register(distance, RDX);
        self.bytes.vex(opcode.sized(size), Length::Shortest, target, distance, Rm::Register(a));
    }

    /// Leaves the quotient in `rax` and the remainder in `rdx`.
    fn divide(&mut self, is_signed: bool, size: Size, a: Place, b: Place) {
        // The instruction takes no immediate, and both spare registers.
        let divisor = if let Place::Immediate(_) = b { Rm::At(FRAME, DUMP) } else { b.into() };
        if let Place::Immediate(_) = b {
            self.store_scalar(Size::Bits64, divisor, b);
        }
        self.copy(RAX, a);
        match (is_signed, size) {
            (false, _) => self.copy(RDX, Place::Immediate(0)),
            (true, Size::Bits32) => self.bytes.push(&[0x99]), // cdq
            (true, Size::Bits64) => self.bytes.push(&[0x48, 0x99]), // cqo
        }
        self.bytes.general(size, &[0xf7], if is_signed { 7 } else { 6 }, divisor, &[]);
    }

    /// It has no branch, so that no guess of the processor's reads past the end either.
    fn element(&mut self, target: u8, [base, index, len]: [Place; 3], shift: u8, spare: usize) {
        let work = if [base, index, len].contains(&Place::Register(target)) { RAX } else { target };
        let is_past_the_end = match index {
            Place::Immediate(number @ 0..0x10_0000) => {
                let base = self.in_register(base, work);
                self.bytes.general(Size::Bits64, &[0x8d], work, Rm::At(base, (number as usize) << shift), &[]); // lea
                self.compare(
                    Test { relation: Relation::BelowOrEqual, size: Size::Bits64, is_negated: false },
                    len,
                    index,
                )
            }
            _ => {
                self.copy(work, index);
                self.bytes.general(Size::Bits64, &[0xc1], 4, Rm::Register(work), &[shift]); // shl
                self.combine(ADD, Size::Bits64, work, base);
                self.compare(Test { relation: Relation::Below, size: Size::Bits64, is_negated: true }, index, len)
            }
        };
        if spare != 0 {
            self.bytes.general(Size::Bits64, &[0x8d], RDX, Rm::At(FRAME, spare), &[]); // lea
        }
        self.move_if(is_past_the_end, work, if spare == 0 { FRAME } else { RDX });
        self.copy(target, Place::Register(work));
    }
}
