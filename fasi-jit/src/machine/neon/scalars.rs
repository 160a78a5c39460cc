//! The instructions on general registers. Their sources can be anywhere, so they may go through the spare ones.

use super::{FRAME, Neon, SPARE, SPARE_VECTORS, opcodes};
use crate::code::{Access, Op, Place, Relation, ScalarOp, Size, Test};

const ZERO_REGISTER: u8 = 31;
const ADD: u32 = 0x0b00_0000;
const ADD_IMMEDIATE: u32 = 0x1100_0000;
const OR: u32 = 0x2a00_0000;
const SELECT: u32 = 0x9a80_0000;

/// The form for numbers of this size, given that for 32 bits.
fn sized(word: u32, size: Size) -> u32 {
    word | (size as u32) << 31
}

impl Neon {
    pub(super) fn scalar_result(&mut self, op: Op, target: u8, sources: &[Place]) {
        match (op, sources) {
            (Op::Move, &[source]) => self.copy(target, source),
            (Op::Scalar(op, size), &[a, b]) => self.arithmetic(op, size, target, a, b),
            (Op::ExtendSign, &[a]) => {
                let a = self.in_register(a, SPARE[0]);
                self.with(0x9340_7c00, target, &[a]); // sxtw
            }
            (Op::Choose(test), &[a, b, x, y]) => {
                let condition = self.compare(test, a, b);
                let choices = [self.in_register(x, SPARE[0]), self.in_register(y, SPARE[1])];
                self.with(SELECT | condition << 12, target, &choices);
            }
            (Op::Element { shift, spare }, &[base, index, len]) => {
                let index = self.in_register(index, SPARE[0]);
                let is_within = Test { relation: Relation::Below, size: Size::Bits64, is_negated: false };
                let condition = self.compare(is_within, Place::Register(index), len);
                let base = self.in_register(base, SPARE[1]);
                self.with(sized(ADD, Size::Bits64) | u32::from(shift) << 10, SPARE[0], &[base, index]);
                let spare = self.address(FRAME, spare);
                self.with(SELECT | condition << 12, target, &[SPARE[0], spare]);
            }
            (Op::Load { access: access @ Access::Scalar(_), offset }, &[address]) => {
                let address = self.in_register(address, SPARE[0]);
                self.transfer(access, true, target, address, offset);
            }
            (Op::FirstLane(size), &[Place::Register(vector)]) => self.read_lane(size, target, vector, 0),
            (Op::MaskBits, &[Place::Register(mask)]) => {
                self.with(opcodes::NARROW_MASK, SPARE_VECTORS[0], &[mask]);
                self.read_lane(Size::Bits64, target, SPARE_VECTORS[0], 0);
            }
            _ => unreachable!("{op:?} gives no scalar"),
        }
    }

    pub(super) fn read_lane(&mut self, size: Size, target: u8, vector: u8, lane: u32) {
        let which = (2 * lane + 1) * size.bytes() as u32;
        self.with(0x0e00_3c00 | (size as u32) << 30 | which << 16, target, &[vector]); // umov
    }

    /// It leaves the flags as they are.
    pub(super) fn copy(&mut self, target: u8, source: Place) {
        match source {
            Place::Register(register) if register == target => {}
            Place::Register(register) => self.with(sized(OR, Size::Bits64), target, &[ZERO_REGISTER, register]),
            Place::Immediate(number) => {
                // `movn` fills the rest with ones and `movz` with zeros, and `movk` then sets the next 16 bits.
                let (word, rest) = if number < 0 { (0x9280_0000, 0xffff) } else { (0xd280_0000, 0) };
                let [lower, upper] = [number as u32 & 0xffff, number as u32 >> 16];
                self.with(word | (lower ^ rest) << 5, target, &[]);
                if upper != rest {
                    self.with(0xf2a0_0000 | upper << 5, target, &[]);
                }
            }
            _ => self.fill(target, source),
        }
    }

    /// The register that a scalar is in, which is `spare` if it had to be moved to one.
    pub(super) fn in_register(&mut self, source: Place, spare: u8) -> u8 {
        let register = if let Place::Register(register) = source { register } else { spare };
        self.copy(register, source);
        register
    }

    /// A register with this address in it: `base` itself, or the last spare one.
    pub(super) fn address(&mut self, base: u8, offset: usize) -> u8 {
        if offset == 0 {
            return base;
        }
        let offset = i32::try_from(offset).expect("a kernel's size is limited");
        self.copy(SPARE[2], Place::Immediate(offset));
        self.with(sized(ADD, Size::Bits64), SPARE[2], &[base, SPARE[2]]);
        SPARE[2]
    }

    /// Sets the flags, and gives the code of the condition under which the test holds.
    pub(super) fn compare(&mut self, test: Test, a: Place, b: Place) -> u32 {
        let a = self.in_register(a, SPARE[0]);
        if let Place::Immediate(number @ 0..0x1000) = b {
            self.with(sized(0x7100_0000, test.size) | (number as u32) << 10, ZERO_REGISTER, &[a]);
        } else {
            let b = self.in_register(b, SPARE[1]);
            self.with(sized(0x6b00_0000, test.size), ZERO_REGISTER, &[a, b]);
        }
        let condition = match test.relation {
            Relation::Equal => 0x0,
            Relation::Below => 0x3,
            Relation::BelowOrEqual => 0x9,
            Relation::Less => 0xb,
            Relation::LessOrEqual => 0xd,
        };
        condition ^ u32::from(test.is_negated)
    }

    fn arithmetic(&mut self, op: ScalarOp, size: Size, target: u8, a: Place, b: Place) {
        let a = self.in_register(a, SPARE[0]);
        if let (ScalarOp::Add, Place::Immediate(number @ 0..0x1000)) = (op, b) {
            return self.with(sized(ADD_IMMEDIATE, size) | (number as u32) << 10, target, &[a]);
        }
        let b = self.in_register(b, SPARE[1]);
        let word = match op {
            ScalarOp::Add => ADD,
            ScalarOp::Sub => 0x4b00_0000,
            ScalarOp::Mul => 0x1b00_7c00,
            ScalarOp::And => 0x0a00_0000,
            ScalarOp::Or => OR,
            ScalarOp::Xor => 0x4a00_0000,
            ScalarOp::Shl => 0x1ac0_2000,
            ScalarOp::Shr { is_signed } => 0x1ac0_2400 + (u32::from(is_signed) << 10),
            ScalarOp::Div { is_signed } | ScalarOp::Rem { is_signed } => 0x1ac0_0800 + (u32::from(is_signed) << 10),
        };
        if let ScalarOp::Rem { .. } = op {
            self.with(sized(word, size), SPARE[2], &[a, b]);
            self.with(sized(0x1b00_8000, size) | u32::from(a) << 10, target, &[SPARE[2], b]); // msub
        } else {
            self.with(sized(word, size), target, &[a, b]);
        }
    }
}
