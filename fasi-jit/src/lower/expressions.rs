//! Computes a value, in lanes unless it is an integer that they all share.

use super::scalars::Condition;
use super::{Held, Lowering};
use crate::code::{Class, Op, Place, Reg, Relation, ScalarOp, Size, VectorOp};
use crate::frame;
use crate::lanes::Lanes;
use fasi_core::simd::LANES;
use fasi_lang::ir::{BinaryOp, CompareOp, Expr, Input, LaneOp, Type, UnaryOp, Value};

impl Lowering<'_> {
    /// A `bool` is all ones or all zeros.
    pub(super) fn lanes(&mut self, value: Value) -> Lanes {
        let ty = self.kernel[value].ty;
        match (self.values[value.index()], self.kernel[value].constant) {
            (Some(Held::Lanes(lanes)), _) => lanes,
            (_, Some(bits)) => self.b.repeated(if ty == Type::Bool { bits.wrapping_neg() } else { bits }, Size::of(ty)),
            _ if ty == Type::Bool => {
                let choices = [u64::MAX, 0].map(|bits| self.b.word(bits));
                let condition = self.condition(value);
                let mask = self.choose(condition, choices);
                self.splat(mask, ty)
            }
            _ => {
                let scalar = self.scalar(value);
                self.splat(scalar, ty)
            }
        }
    }

    pub(super) fn splat(&mut self, scalar: Reg, ty: Type) -> Lanes {
        Lanes::shared(self.b.define(Class::Vector, Op::Splat(Size::of(ty)), &[scalar]))
    }

    pub(super) fn expression(&mut self, value: Value, expr: Expr) -> Held {
        let ty = self.kernel[value].ty;
        let varies = self.varying.value(value);
        let is_scalar = !varies && !ty.is_float();
        match expr {
            Expr::Get(var) => self.get(var),
            Expr::Load(array, index) => self.load(array, index),
            Expr::Len(array) => Held::Scalar(self.len(array)),
            Expr::Input(input) => self.input(input),
            Expr::Lanes(op) => self.across_lanes(value, op),
            Expr::Bitcast(a) if is_scalar => Held::Scalar(self.scalar(a)),
            Expr::Bitcast(a) => Held::Lanes(self.lanes(a)),
            Expr::Cast(a) if !varies && ty.is_float() && !self.kernel[a].ty.is_float() => {
                Held::Lanes(self.shared_to_float(value, a))
            }
            _ => {
                let has_floats = expr.operands().any(|operand| self.kernel[operand].ty.is_float());
                if let Some(held) = (is_scalar && !has_floats).then(|| self.in_scalars(ty, expr)).flatten() {
                    return held;
                }
                let lanes = self.shortcut(ty, expr).unwrap_or_else(|| self.in_lanes(value, expr));
                if !is_scalar {
                    return Held::Lanes(lanes);
                }
                let first = self.b.define(Class::Scalar, Op::FirstLane(Size::of(ty)), &[lanes.parts[0]]);
                if ty == Type::Bool { Held::Condition(self.is_not_zero(first)) } else { Held::Scalar(first) }
            }
        }
    }

    /// Two steps that a machine takes as one, or a step that changes nothing.
    fn shortcut(&mut self, ty: Type, expr: Expr) -> Option<Lanes> {
        match expr {
            Expr::Select(mask, a, b) if ty.is_float() => {
                let op = match self.definitions[mask.index()]? {
                    test if test == Expr::Compare(CompareOp::Lt, a, b) => VectorOp::Min(Size::of(ty)),
                    test if test == Expr::Compare(CompareOp::Lt, b, a) => VectorOp::Max(Size::of(ty)),
                    _ => return None,
                };
                let operands = [a, b].map(|operand| self.lanes(operand));
                Some(self.b.apply(op, operands))
            }
            Expr::Unary(UnaryOp::Not, mask) => match self.definitions[mask.index()]? {
                Expr::Unary(UnaryOp::Not, original) => Some(self.lanes(original)),
                Expr::Compare(op, a, b) => {
                    let operands = [a, b].map(|operand| self.lanes(operand));
                    Some(self.b.compare(op, self.kernel[a].ty, operands, true))
                }
                _ => None,
            },
            Expr::Binary(BinaryOp::And, all, mask) if ty == Type::Bool && self.known[all.index()] == Some(1) => {
                Some(self.lanes(mask))
            }
            _ => None,
        }
    }

    fn in_lanes(&mut self, value: Value, expr: Expr) -> Lanes {
        let ty = self.kernel[value].ty;
        let mut operands = [Lanes::shared(self.b.frame); 3];
        expr.operands().zip(&mut operands).for_each(|(operand, lanes)| *lanes = self.lanes(operand));
        let [x, y, z] = operands;
        match expr {
            Expr::Unary(op, _) => self.b.unary(op, ty, x),
            Expr::Binary(op, _, b) => {
                let known = self.known[b.index()];
                self.b.binary(op, ty, [x, y], known).unwrap_or_else(|| self.divide_each(op, ty, [x, y], known))
            }
            Expr::Compare(op, a, _) => self.b.compare(op, self.kernel[a].ty, [x, y], false),
            Expr::Fma(..) => self.b.apply(VectorOp::Fma(Size::of(ty)), operands),
            Expr::Select(..) => self.b.select(ty, x, [y, z]),
            Expr::Cast(a) => self.b.cast(self.kernel[a].ty, ty, x),
            Expr::Math(function, ..) => self.in_rust(function, ty, [x, if function.arity() == 2 { y } else { x }]),
            _ => unreachable!("{expr:?} is no arithmetic"),
        }
    }

    /// This is how an index becomes a float, so it is worth a way of its own.
    fn shared_to_float(&mut self, value: Value, integer: Value) -> Lanes {
        let from = self.kernel[integer].ty;
        let mut reg = self.scalar(integer);
        if from == Type::I32 {
            reg = self.b.define(Class::Scalar, Op::ExtendSign, &[reg]);
        }
        let float = self.b.define(Class::Vector, Op::SplatAsFloat(Size::of(self.kernel[value].ty)), &[reg]);
        if from == Type::U64 {
            let is_huge = Condition::of(Relation::Less, reg, self.b.word(0));
            self.unless(is_huge.negated(), |lowering| {
                let exact = lowering.in_lanes(value, Expr::Cast(integer));
                lowering.b.assign(float, Op::Move, &[exact.parts[0]]);
            });
        }
        Lanes::shared(float)
    }

    fn input(&mut self, input: Input) -> Held {
        let (_, offset) =
            frame::INPUTS.into_iter().find(|(known, _)| *known == input).expect("lane code has only these");
        let given = self.b.at(Place::Frame(offset));
        if input != Input::Member {
            return Held::Scalar(given);
        }
        let first = self.compute(ScalarOp::Add, Type::U32, given, self.first);
        if self.b.layout.is_alone {
            return Held::Scalar(first);
        }
        let operands = [self.splat(first, Type::U32), self.b.for_each_lane(Type::U32, |lane| lane)];
        Held::Lanes(self.b.apply(VectorOp::Add(Type::U32), operands))
    }

    fn across_lanes(&mut self, value: Value, op: LaneOp) -> Held {
        match op {
            LaneOp::Splat(shared) => {
                self.known[value.index()] = self.known[shared.index()];
                Held::Lanes(self.lanes(shared))
            }
            LaneOp::Occupied if self.b.layout.is_alone || self.b.layout.members() > LANES => {
                self.known[value.index()] = Some(1);
                Held::Lanes(self.b.constant(u64::MAX))
            }
            LaneOp::Occupied => {
                let end = self.b.at(Place::Frame(frame::END));
                let left = self.compute(ScalarOp::Sub, Type::U64, end, self.first);
                let ty = if self.b.layout.slot == Size::Bits64 { Type::I64 } else { Type::I32 };
                let operands = [self.b.for_each_lane(ty, |lane| lane), self.splat(left, ty)];
                Held::Lanes(self.b.compare(CompareOp::Lt, ty, operands, false))
            }
            LaneOp::Number => Held::Lanes(self.b.for_each_lane(Type::U64, |lane| lane)),
            LaneOp::Pick(term, lane) => self.pick(term, lane),
            LaneOp::Any(mask) => {
                let mask = self.lanes(mask);
                let bits = self.b.any(mask);
                Held::Condition(self.is_not_zero(bits))
            }
            LaneOp::Largest(numbers) => Held::Largest(self.lanes(numbers)),
        }
    }
}
