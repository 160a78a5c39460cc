//! The instructions on vector registers.

use super::{Neon, SPARE, SPARE_VECTORS, opcodes};
use crate::code::{Access, Op, Place, Shift, Size, VectorOp};
use crate::machine::table::{FIRST_VECTOR, register_of};
use fasi_lang::ir::{CompareOp, Type};

/// The field that says how wide a lane is, in the instructions that copy one.
fn lane_field(size: Size) -> u32 {
    (size.bytes() as u32) << 16
}

impl Neon {
    pub(super) fn vector_result(&mut self, op: Op, target: u8, sources: &[Place]) {
        match (op, sources) {
            (Op::Move, &[Place::Register(source)]) => self.copy_vector(target, source),
            (Op::Move, &[source]) => self.fill(target, source),
            (Op::Vector(op), _) => {
                let mut registers = [0; 3];
                sources.iter().zip(&mut registers).for_each(|(source, register)| *register = register_of(*source));
                self.by_table(op, target, &registers[..sources.len()]);
            }
            (Op::Splat(size), &[scalar]) => {
                let scalar = self.in_register(scalar, SPARE[0]);
                self.with(0x4e00_0c00 | lane_field(size), target, &[scalar]); // dup
            }
            (Op::SplatAsFloat(size), &[scalar]) => {
                let scalar = self.in_register(scalar, SPARE[0]);
                self.with(0x9e22_0000 | (size as u32) << 22, target, &[scalar]); // scvtf
                self.with(0x4e00_0400 | lane_field(size), target, &[target]); // dup
            }
            (Op::Load { access, offset }, &[address]) => {
                let address = self.in_register(address, SPARE[0]);
                if let Access::Splat(size) = access {
                    let address = self.address(address, offset);
                    self.with(0x4d40_c800 | (size as u32) << 10, target, &[address]); // ld1r
                } else {
                    self.transfer(access, true, target, address, offset);
                }
            }
            (Op::Gather(size), &[base, offsets, mask]) => {
                let base = self.in_register(base, SPARE[0]);
                self.gather(size, target, base, register_of(offsets), register_of(mask));
            }
            _ => unreachable!("{op:?} gives no vector"),
        }
    }

    fn copy_vector(&mut self, target: u8, source: u8) {
        if target != source {
            self.with(opcodes::OR, target, &[source, source]);
        }
    }

    fn by_table(&mut self, op: VectorOp, target: u8, sources: &[u8]) {
        let word = opcodes::of(op);
        let [spare, other_spare] = SPARE_VECTORS.map(|spare| FIRST_VECTOR + spare);
        match (op, sources) {
            (VectorOp::Fma(_), &[a, b, c]) => {
                let sum = if target != c && (target == a || target == b) { spare } else { target };
                self.copy_vector(sum, c);
                self.with(word, sum, &[a, b]);
                self.copy_vector(target, sum);
            }
            (VectorOp::Select(_), &[mask, a, b]) => self.select(target, mask, a, b),
            // NEON's own minimum and maximum treat NaN and the zeros otherwise.
            (VectorOp::Min(_) | VectorOp::Max(_), &[a, b]) => {
                self.with(word, spare, &if let VectorOp::Min(_) = op { [b, a] } else { [a, b] });
                self.select(target, spare, a, b);
            }
            (VectorOp::Compare { op, is_negated, .. }, &[a, b]) => {
                self.with(word, target, &[b, a]);
                if is_negated != (op == CompareOp::Ne) {
                    self.with(opcodes::NOT, target, &[target]);
                }
            }
            (VectorOp::MulHalves, &[a, b]) => {
                self.with(opcodes::NARROW_INTEGERS, spare, &[a]);
                self.with(opcodes::NARROW_INTEGERS, other_spare, &[b]);
                self.with(word, target, &[spare, other_spare]);
            }
            (VectorOp::ShiftEach(Shift::Right | Shift::Signed, size), &[a, distance]) => {
                self.with(opcodes::negate(size), spare, &[distance]);
                self.with(word, target, &[a, spare]);
            }
            (VectorOp::RepeatLower | VectorOp::UnpairFirst | VectorOp::UnpairSecond, &[a]) => {
                self.with(word, target, &[a, a]);
            }
            (VectorOp::Permute, &[order, a]) => self.with(word, target, &[a, order]),
            (VectorOp::Widen(Type::I32), &[a]) => {
                self.with(opcodes::WIDEN_INTEGERS, target, &[a]);
                self.with(word, target, &[target]);
            }
            _ => self.with(word, target, sources),
        }
    }

    fn select(&mut self, target: u8, mask: u8, a: u8, b: u8) {
        if target == b {
            self.with(opcodes::BIT, target, &[a, mask]);
        } else if target == a {
            self.with(opcodes::BIF, target, &[b, mask]);
        } else {
            self.copy_vector(target, mask);
            self.with(opcodes::BSL, target, &[a, b]);
        }
    }

    /// NEON has no gather, so each of the two lanes is loaded alone.
    fn gather(&mut self, size: Size, target: u8, base: u8, offsets: u8, mask: u8) {
        const SKIP_THREE_IF_ZERO: u32 = 0xb400_0000 | 4 << 5;
        self.with(opcodes::XOR, target, &[target, target]);
        for lane in 0..2 {
            self.read_lane(size, SPARE[1], mask, lane);
            self.with(SKIP_THREE_IF_ZERO, SPARE[1], &[]);
            self.read_lane(Size::Bits64, SPARE[1], offsets, lane);
            self.with(0x8b00_0000, SPARE[1], &[base, SPARE[1]]); // add
            let which = if size == Size::Bits64 { 0x400 | lane << 30 } else { lane << 12 };
            self.with(0x0d40_8000 | which, target, &[SPARE[1]]); // ld1
        }
    }
}
