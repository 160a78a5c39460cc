//! The integers and the conditions that all lanes share.

use super::{Held, Lowering};
use crate::code::{Class, Op, Reg, Relation, ScalarOp, Size, Test};
use fasi_lang::ir::{BinaryOp, CompareOp, Expr, Type, UnaryOp, Value};

#[derive(Clone, Copy)]
pub struct Condition {
    pub test: Test,
    pub a: Reg,
    pub b: Reg,
}

impl Condition {
    /// Of two 64-bit scalars.
    pub fn of(relation: Relation, a: Reg, b: Reg) -> Condition {
        Condition { test: Test { relation, size: Size::Bits64, is_negated: false }, a, b }
    }

    pub fn negated(self) -> Condition {
        Condition { test: self.test.negated(), ..self }
    }
}

fn all_ones(ty: Type) -> u64 {
    if ty.is_wide() { u64::MAX } else { u32::MAX.into() }
}

impl Lowering<'_> {
    /// A `bool` is 0 or 1.
    pub(super) fn scalar(&mut self, value: Value) -> Reg {
        match (self.values[value.index()], self.kernel[value].constant) {
            (_, Some(bits)) => self.b.word(bits),
            (Some(Held::Scalar(reg)), _) => reg,
            (Some(Held::Condition(condition)), _) => {
                let choices = [1, 0].map(|bits| self.b.word(bits));
                self.choose(condition, choices)
            }
            (Some(Held::Lanes(lanes)), _) => {
                self.b.define(Class::Scalar, Op::FirstLane(Size::of(self.kernel[value].ty)), &[lanes.parts[0]])
            }
            (Some(Held::Largest(numbers)), _) => self.largest(numbers),
            (None, None) => unreachable!("a value is defined before it is used"),
        }
    }

    pub(super) fn condition(&mut self, value: Value) -> Condition {
        if let Some(Held::Condition(condition)) = self.values[value.index()] {
            return condition;
        }
        let reg = self.scalar(value);
        self.is_not_zero(reg)
    }

    pub(super) fn is_not_zero(&mut self, reg: Reg) -> Condition {
        Condition::of(Relation::Equal, reg, self.b.word(0)).negated()
    }

    pub(super) fn choose(&mut self, Condition { test, a, b }: Condition, [then, otherwise]: [Reg; 2]) -> Reg {
        self.b.define(Class::Scalar, Op::Choose(test), &[a, b, then, otherwise])
    }

    pub(super) fn compute(&mut self, op: ScalarOp, ty: Type, a: Reg, b: Reg) -> Reg {
        self.b.define(Class::Scalar, Op::Scalar(op, Size::of(ty)), &[a, b])
    }

    pub(super) fn compute_with(&mut self, op: ScalarOp, ty: Type, a: Reg, bits: u64) -> Reg {
        let b = self.b.word(bits);
        self.compute(op, ty, a, b)
    }

    /// An expression of shared integers and conditions, unless it is better done in lanes.
    pub(super) fn in_scalars(&mut self, ty: Type, expr: Expr) -> Option<Held> {
        let reg = match expr {
            Expr::Unary(UnaryOp::Not, a) if ty == Type::Bool => {
                return Some(Held::Condition(self.condition(a).negated()));
            }
            Expr::Compare(op, a, b) => return Some(Held::Condition(self.compare(op, a, b))),
            Expr::Unary(op @ (UnaryOp::Not | UnaryOp::Neg), a) => {
                let a = self.scalar(a);
                self.compute_with(if op == UnaryOp::Not { ScalarOp::Xor } else { ScalarOp::Mul }, ty, a, all_ones(ty))
            }
            Expr::Binary(op, a, b) => {
                let operands = [a, b].map(|operand| self.scalar(operand));
                self.arithmetic(op, ty, operands, self.known[b.index()])
            }
            Expr::Select(condition, a, b) => {
                let choices = [a, b].map(|choice| self.scalar(choice));
                let condition = self.condition(condition);
                self.choose(condition, choices)
            }
            Expr::Cast(a) => {
                let reg = self.scalar(a);
                match (self.kernel[a].ty, ty.is_wide()) {
                    (Type::I32, true) => self.b.define(Class::Scalar, Op::ExtendSign, &[reg]),
                    (Type::I64 | Type::U64, false) => self.compute_with(ScalarOp::Or, ty, reg, 0),
                    _ => reg,
                }
            }
            _ => return None,
        };
        Some(Held::Scalar(reg))
    }

    fn compare(&mut self, op: CompareOp, a: Value, b: Value) -> Condition {
        let ty = self.kernel[a].ty;
        let relation = match (op, ty.is_signed()) {
            (CompareOp::Eq | CompareOp::Ne, _) => Relation::Equal,
            (CompareOp::Lt, false) => Relation::Below,
            (CompareOp::Le, false) => Relation::BelowOrEqual,
            (CompareOp::Lt, true) => Relation::Less,
            (CompareOp::Le, true) => Relation::LessOrEqual,
        };
        let test = Test { relation, size: Size::of(ty), is_negated: op == CompareOp::Ne };
        Condition { test, a: self.scalar(a), b: self.scalar(b) }
    }

    /// `known` is the bits of `b`, if it is a constant.
    pub(super) fn arithmetic(&mut self, op: BinaryOp, ty: Type, [a, b]: [Reg; 2], known: Option<u64>) -> Reg {
        let is_signed = ty.is_signed();
        let is_safe_divisor = known.is_some_and(|bits| bits != 0 && bits != all_ones(ty));
        match (op, known.filter(|bits| bits.is_power_of_two() && !is_signed)) {
            (BinaryOp::Div, Some(bits)) => {
                return self.compute_with(ScalarOp::Shr { is_signed }, ty, a, bits.ilog2().into());
            }
            (BinaryOp::Rem, Some(bits)) => return self.compute_with(ScalarOp::And, ty, a, bits - 1),
            _ => {}
        }
        let op = match op {
            BinaryOp::Add => ScalarOp::Add,
            BinaryOp::Sub => ScalarOp::Sub,
            BinaryOp::Mul => ScalarOp::Mul,
            BinaryOp::And => ScalarOp::And,
            BinaryOp::Or => ScalarOp::Or,
            BinaryOp::Xor => ScalarOp::Xor,
            BinaryOp::Shl => ScalarOp::Shl,
            BinaryOp::Shr => ScalarOp::Shr { is_signed },
            BinaryOp::Div => ScalarOp::Div { is_signed },
            BinaryOp::Rem => ScalarOp::Rem { is_signed },
            BinaryOp::CopySign => unreachable!("only floats have it"),
        };
        if is_safe_divisor || !matches!(op, ScalarOp::Div { .. } | ScalarOp::Rem { .. }) {
            return self.compute(op, ty, a, b);
        }
        // The processor faults on a divisor of 0, and can on one of -1. For both, the quotient is the product.
        let one = self.b.word(1);
        let raised = self.compute_with(ScalarOp::Add, ty, b, is_signed.into());
        let is_awkward = Condition::of(Relation::BelowOrEqual, raised, self.b.word(is_signed.into()));
        let divisor = self.choose(is_awkward, [one, b]);
        let result = self.compute(op, ty, a, divisor);
        if let ScalarOp::Rem { .. } = op {
            return result;
        }
        let product = self.compute(ScalarOp::Mul, ty, a, b);
        self.choose(is_awkward, [product, result])
    }
}
