//! The instructions on vector registers.

use super::encoding::{Extension, Length, MASK, Rm};
use super::opcodes::{self, Opcode, Shape};
use super::{RAX, X86};
use crate::code::{Access, Op, Place, Size, VectorOp};
use crate::machine::table::register_of;
use fasi_lang::ir::Type;

impl X86 {
    fn has_mask_registers(&self) -> bool {
        self.bytes.extension == Extension::Avx512
    }

    pub(super) fn store(&mut self, access: Access, address: Rm, value: Place) {
        let (opcode, length) = match access {
            Access::Scalar(size) => return self.store_scalar(size, address, value),
            Access::Vector => (opcodes::STORE, Length::Whole),
            Access::Half => (opcodes::STORE, Length::Half),
            Access::Splat(size) => (opcodes::store_first(size), Length::Shortest),
        };
        self.bytes.vector(opcode, length, register_of(value), 0, address);
    }

    fn whole(&mut self, opcode: Opcode, reg: u8, other: u8, rm: impl Into<Rm>) {
        self.bytes.vector(opcode, Length::Whole, reg, other, rm.into());
    }

    fn clear(&mut self, target: u8) {
        let xor = opcodes::of(VectorOp::Xor(Type::U32));
        self.bytes.vector(xor, Length::Shortest, target, target, Rm::Register(target));
    }

    pub(super) fn vector_result(&mut self, op: Op, target: u8, sources: &[Place]) {
        match (op, sources) {
            (Op::Move, &[source]) if source == Place::Register(target) => {}
            (Op::Move, &[source]) => self.whole(opcodes::MOVE, target, 0, source),
            (Op::Vector(VectorOp::Fma(size)), &[a, b, c]) => self.fma(size, target, [a, b, c]),
            (Op::Vector(VectorOp::Select(_)), &[mask, a, b]) if self.has_mask_registers() => {
                self.select_bits(target, [mask, a, b]);
            }
            (
                Op::Vector(op @ (VectorOp::Compare { size, .. } | VectorOp::Equal(size) | VectorOp::Greater(size))),
                _,
            ) if self.has_mask_registers() => {
                self.by_table(opcodes::of(op), MASK, sources);
                self.whole(opcodes::MASK_TO_VECTOR.sized(size), target, 0, Rm::Register(MASK));
            }
            (Op::Vector(op), _) => self.by_table(opcodes::of(op), target, sources),
            (Op::Splat(size), &[scalar]) => {
                let scalar = Rm::Register(self.in_register(scalar, RAX));
                self.bytes.vector(opcodes::FROM_SCALAR.sized(size), Length::Shortest, target, 0, scalar);
                self.whole(opcodes::broadcast(size), target, 0, Rm::Register(target));
            }
            (Op::SplatAsFloat(size), &[scalar]) => {
                let scalar = Rm::Register(self.in_register(scalar, RAX));
                // The conversion keeps the rest of its target, and would otherwise wait for it.
                self.clear(target);
                self.bytes.vector(opcodes::float_from_scalar(size), Length::Shortest, target, target, scalar);
                self.whole(opcodes::broadcast(size), target, 0, Rm::Register(target));
            }
            (Op::Load { access, offset }, &[address]) => {
                let address = Rm::At(self.in_register(address, RAX), offset);
                match access {
                    Access::Splat(size) => self.whole(opcodes::broadcast(size), target, 0, address),
                    Access::Half => self.bytes.vector(opcodes::MOVE, Length::Half, target, 0, address),
                    _ => self.whole(opcodes::MOVE, target, 0, address),
                }
            }
            (Op::Gather(size), &[base, offsets, mask]) => {
                self.copy(RAX, base);
                self.clear(target);
                let mut mask = register_of(mask);
                if self.has_mask_registers() {
                    self.whole(opcodes::VECTOR_TO_MASK.sized(size), MASK, 0, Rm::Register(mask));
                    mask = 0;
                }
                self.whole(opcodes::GATHER.sized(size), target, mask, Rm::Gathered(register_of(offsets)));
            }
            _ => unreachable!("{op:?} gives no vector"),
        }
    }

    pub(super) fn first_lane(&mut self, size: Size, target: u8, vector: u8) {
        self.bytes.vector(opcodes::TO_SCALAR.sized(size), Length::Shortest, vector, 0, Rm::Register(target));
    }

    pub(super) fn mask_bits(&mut self, target: u8, mask: u8) {
        if self.has_mask_registers() {
            self.whole(opcodes::VECTOR_TO_MASK, MASK, 0, Rm::Register(mask));
            self.bytes.vex(opcodes::MASK_TO_SCALAR, Length::Shortest, target, 0, Rm::Register(MASK));
        } else {
            self.whole(opcodes::SIGN_BITS, target, 0, Rm::Register(mask));
        }
    }

    fn by_table(&mut self, opcode: Opcode, target: u8, sources: &[Place]) {
        match (opcode.shape, sources) {
            (Shape::Unary, &[a]) => self.whole(opcode, target, 0, a),
            (Shape::Binary | Shape::Commuting, &[Place::Register(a), b])
            | (Shape::Commuting, &[b, Place::Register(a)])
            | (Shape::Twice, &[b @ Place::Register(a)]) => self.whole(opcode, target, a, b),
            (Shape::Shift(extension), &[a]) => self.whole(opcode, extension, target, a),
            (Shape::Blend, &[Place::Register(mask), a, Place::Register(b)]) => {
                self.whole(opcode.with(mask << 4), target, b, a);
            }
            _ => unreachable!("the allocator has loaded what {opcode:?} needs"),
        }
    }

    /// For an instruction that overwrites one of its three sources. Gives the position of that one.
    fn make_a_source(&mut self, target: u8, sources: &mut [Place; 3]) -> usize {
        let here = Place::Register(target);
        sources.iter().position(|source| *source == here).unwrap_or_else(|| {
            let moved = sources.iter().position(|source| !matches!(source, Place::Register(_))).unwrap_or(2);
            self.whole(opcodes::MOVE, target, 0, sources[moved]);
            sources[moved] = here;
            moved
        })
    }

    fn fma(&mut self, size: Size, target: u8, mut sources: [Place; 3]) {
        self.make_a_source(target, &mut sources);
        let here = Place::Register(target);
        let (opcode, second, third) = match sources {
            [Place::Register(a), b, c] | [b, Place::Register(a), c] if c == here => (opcodes::FMA_231, a, b),
            [a, Place::Register(b), c] | [Place::Register(b), a, c] if a == here => (opcodes::FMA_213, b, c),
            [a, b, Place::Register(c)] | [b, a, Place::Register(c)] if a == here => (opcodes::FMA_132, c, b),
            _ => unreachable!("at most one source is in memory"),
        };
        self.whole(opcode.sized(size), target, second, third);
    }

    /// The immediate is a table of truth, in which each operand stands for a pattern of its own.
    fn select_bits(&mut self, target: u8, mut sources: [Place; 3]) {
        let first = self.make_a_source(target, &mut sources);
        let mut others = [(first + 1) % 3, (first + 2) % 3];
        others.sort_by_key(|source| !matches!(sources[*source], Place::Register(_)));
        let [second, third] = others;
        let mut patterns = [0u8; 3];
        (patterns[first], patterns[second], patterns[third]) = (0xf0, 0xcc, 0xaa);
        let [mask, a, b] = patterns;
        self.whole(opcodes::TERNARY.with(mask & a | !mask & b), target, register_of(sources[second]), sources[third]);
    }
}
