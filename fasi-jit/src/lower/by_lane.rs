//! What no vector instruction does. It goes through a row of the frame, a lane at a time.

use super::scalars::Condition;
use super::{Held, Lowering};
use crate::code::{Access, Class, Op, Reg, Relation, ScalarOp, Size};
use crate::frame::{ARGUMENTS, Exit};
use crate::lanes::Lanes;
use fasi_lang::ir::{BinaryOp, MathFn, Type, Value};

impl Lowering<'_> {
    /// Leaves these in the rows of the arguments.
    pub(super) fn pass(&mut self, arguments: &[(Type, Lanes)]) {
        for (&(ty, lanes), offset) in arguments.iter().zip(ARGUMENTS) {
            self.store_row(ty, offset, lanes);
        }
    }

    fn store_row(&mut self, ty: Type, offset: usize, lanes: Lanes) {
        let lanes = self.b.unpaired(ty, lanes);
        for part in 0..self.b.layout.parts {
            let offset = offset + part * self.b.layout.machine.vector_bytes;
            self.b.effect(Op::Store { access: Access::Vector, offset }, &[self.b.frame, lanes.parts[part]]);
        }
    }

    fn result_row(&mut self, ty: Type) -> Lanes {
        let row = self.b.by_parts(|b, part| {
            let offset = ARGUMENTS[0] + part * b.layout.machine.vector_bytes;
            b.define(Class::Vector, Op::Load { access: Access::Vector, offset }, &[b.frame])
        });
        if ty.is_wide() || self.b.layout.slot == Size::Bits32 { row } else { self.b.lower_halves(row) }
    }

    fn lane_offset(&self, argument: usize, lane: usize) -> usize {
        ARGUMENTS[argument] + lane * self.b.layout.slot.bytes()
    }

    fn argument(&mut self, ty: Type, argument: usize, lane: usize) -> Reg {
        let load = Op::Load { access: Access::Scalar(Size::of(ty)), offset: self.lane_offset(argument, lane) };
        self.b.define(Class::Scalar, load, &[self.b.frame])
    }

    /// Has the runtime call one of the rare paths of the maths.
    pub(super) fn in_rust(&mut self, function: MathFn, ty: Type, arguments: [Lanes; 2]) -> Lanes {
        self.pass(&arguments.map(|lanes| (ty, lanes)));
        let is_shared = arguments.iter().all(|lanes| lanes.is_shared);
        self.exit(Exit::Maths { function, ty, is_shared });
        if !is_shared {
            return self.result_row(ty);
        }
        let load = Op::Load { access: Access::Splat(Size::of(ty)), offset: ARGUMENTS[0] };
        Lanes::shared(self.b.define(Class::Vector, load, &[self.b.frame]))
    }

    /// A quotient or a remainder of integers. `known` is the bits of the divisor, if it is a constant.
    pub(super) fn divide_each(&mut self, op: BinaryOp, ty: Type, operands: [Lanes; 2], known: Option<u64>) -> Lanes {
        self.pass(&operands.map(|lanes| (ty, lanes)));
        for lane in 0..self.b.layout.lanes() {
            let dividend = self.argument(ty, 0, lane);
            let divisor = match known {
                Some(bits) => self.b.word(bits),
                None => self.argument(ty, 1, lane),
            };
            let result = self.arithmetic(op, ty, [dividend, divisor], known);
            let store = Op::Store { access: Access::Scalar(Size::of(ty)), offset: self.lane_offset(0, lane) };
            self.b.effect(store, &[self.b.frame, result]);
        }
        self.result_row(ty)
    }

    /// Of `u64`s.
    pub(super) fn largest(&mut self, numbers: Lanes) -> Reg {
        self.pass(&[(Type::U64, numbers)]);
        let mut largest = self.argument(Type::U64, 0, 0);
        for lane in 1..self.b.layout.lanes() {
            let number = self.argument(Type::U64, 0, lane);
            largest = self.choose(Condition::of(Relation::Below, largest, number), [number, largest]);
        }
        largest
    }

    /// Writes each lane's number at its own address.
    pub(super) fn store_each(&mut self, addresses: Lanes, ty: Type, numbers: Lanes) {
        self.pass(&[(Type::U64, addresses), (ty, numbers)]);
        for lane in 0..self.b.layout.lanes() {
            let sources = [self.argument(Type::U64, 0, lane), self.argument(ty, 1, lane)];
            self.b.effect(Op::Store { access: Access::Scalar(Size::of(ty)), offset: 0 }, &sources);
        }
    }

    /// Gives a term a row of its own, from which its lanes are picked.
    pub(super) fn lay_out(&mut self, term: Value) {
        let lanes = self.lanes(term);
        self.rows.insert(term, self.frame_bytes);
        self.store_row(self.kernel[term].ty, self.frame_bytes, lanes);
        self.frame_bytes += self.b.layout.parts * self.b.layout.machine.vector_bytes;
    }

    pub(super) fn pick(&mut self, term: Value, lane: Value) -> Held {
        // The picks of one lane follow each other in one block.
        let address = self.picking.get(&lane).copied().unwrap_or_else(|| {
            let number = self.scalar(lane);
            let within = self.compute_with(ScalarOp::And, Type::U64, number, self.b.layout.lanes() as u64 - 1);
            let bytes = self.compute_with(ScalarOp::Shl, Type::U64, within, self.b.layout.slot.bytes().ilog2().into());
            self.compute(ScalarOp::Add, Type::U64, bytes, self.b.frame)
        });
        self.picking.insert(lane, address);
        self.load_shared(self.kernel[term].ty, address, self.rows[&term])
    }
}
