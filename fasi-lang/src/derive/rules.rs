//! The partial derivatives of every operation. Both modes multiply by them.

use super::Care;
use crate::ir::BinaryOp::{Add, CopySign, Div, Mul, Sub};
use crate::ir::builder::Builder;
use crate::ir::{CompareOp, Expr, Kernel, MathFn, Scalar, Type, UnaryOp, Value};
use std::f64::consts::{LN_2, LOG2_E, LOG10_E};

/// A number whose sign is applied only where it must be, so that most negations become subtractions.
#[derive(Clone, Copy)]
pub struct Signed {
    pub value: Value,
    pub is_negated: bool,
}

impl From<Value> for Signed {
    fn from(value: Value) -> Signed {
        Signed { value, is_negated: false }
    }
}

impl Signed {
    pub fn resolved(self, b: &mut Builder<'_>) -> Value {
        if self.is_negated { unary(b, UnaryOp::Neg, self.value) } else { self.value }
    }

    pub fn plus(self, b: &mut Builder<'_>, other: Signed) -> Signed {
        match (self.is_negated, other.is_negated) {
            (false, true) => b.op(Sub, self.value, other.value).into(),
            (true, false) => b.op(Sub, other.value, self.value).into(),
            (is_negated, _) => Signed { value: b.op(Add, self.value, other.value), is_negated },
        }
    }

    pub fn times(self, b: &mut Builder<'_>, other: Signed, care: Care) -> Signed {
        let mut value = b.op(Mul, self.value, other.value);
        if care == Care::Guarded {
            let is_number = b.test(CompareOp::Eq, value, value);
            let zero = number(b, b.ty(value), 0.0);
            value = b.select(is_number, value, zero);
        }
        Signed { value, is_negated: self.is_negated != other.is_negated }
    }
}

/// The derivative of a result by one operand.
#[derive(Clone, Copy)]
pub enum Partial {
    One,
    MinusOne,
    Times(Signed),
    /// One if the condition has this truth, and otherwise zero.
    Where(Value, bool),
    /// One, between two float types.
    Cast,
}

impl Partial {
    /// The product with a tangent or an adjoint, as a number of type `ty`.
    pub fn apply(self, b: &mut Builder<'_>, seed: Signed, ty: Type, care: Care) -> Signed {
        match self {
            Partial::One => seed,
            Partial::MinusOne => Signed { is_negated: !seed.is_negated, ..seed },
            Partial::Times(factor) => factor.times(b, seed, care),
            Partial::Where(condition, truth) => {
                let zero = number(b, ty, 0.0);
                let (yes, no) = if truth { (seed.value, zero) } else { (zero, seed.value) };
                Signed { value: b.select(condition, yes, no), ..seed }
            }
            Partial::Cast => Signed { value: b.define(ty, Expr::Cast(seed.value)), ..seed },
        }
    }
}

/// A constant of any numeric type.
pub fn number(b: &mut Builder<'_>, ty: Type, number: f64) -> Value {
    b.constant(Scalar::from(number).cast(ty))
}

fn unary(b: &mut Builder<'_>, op: UnaryOp, a: Value) -> Value {
    b.define(b.ty(a), Expr::Unary(op, a))
}

fn times(factor: Value) -> Partial {
    Partial::Times(factor.into())
}

fn minus(factor: Value) -> Partial {
    Partial::Times(Signed { value: factor, is_negated: true })
}

/// The operands by which the result has a slope, with their positions. The two factors of a square count as one.
pub fn carriers(kernel: &Kernel, result: Value, expr: Expr) -> Vec<(usize, Value)> {
    let ty = kernel[result].ty;
    match expr {
        _ if !ty.is_float() => Vec::new(),
        Expr::Unary(UnaryOp::Neg | UnaryOp::Abs | UnaryOp::Sqrt, a) | Expr::Binary(CopySign, a, _) => vec![(0, a)],
        Expr::Binary(Mul, a, b) if a == b => vec![(0, a)],
        Expr::Fma(a, b, c) if a == b => vec![(0, a), (2, c)],
        Expr::Binary(..) | Expr::Fma(..) | Expr::Math(..) => expr.operands().enumerate().collect(),
        Expr::Select(_, a, b) => vec![(1, a), (2, b)],
        Expr::Cast(a) | Expr::Bitcast(a) if kernel[a].ty.is_float() => vec![(0, a)],
        _ => Vec::new(),
    }
}

/// Emits the partial by one of the [`carriers`]. It reads only the operands and the result that it needs.
pub fn partial(b: &mut Builder<'_>, result: Value, expr: Expr, position: usize) -> Partial {
    let ty = b.ty(result);
    let one = number(b, ty, 1.0);
    match (expr, position) {
        (Expr::Binary(Add, ..) | Expr::Bitcast(_), _) | (Expr::Binary(Sub, ..), 0) | (Expr::Fma(..), 2) => Partial::One,
        (Expr::Unary(UnaryOp::Neg, _) | Expr::Binary(Sub, ..), _) => Partial::MinusOne,
        (Expr::Unary(UnaryOp::Abs, x), _) => times(b.op(CopySign, one, x)),
        (Expr::Unary(UnaryOp::Sqrt, _), _) => {
            let half = number(b, ty, 0.5);
            times(b.op(Div, half, result))
        }
        (Expr::Binary(Mul, x, y) | Expr::Fma(x, y, _), _) if x == y => times(b.op(Add, x, x)),
        (Expr::Binary(Mul, x, y) | Expr::Fma(x, y, _), _) => times([y, x][position]),
        (Expr::Binary(Div, _, y), _) => {
            let reciprocal = b.op(Div, one, y);
            if position == 0 { times(reciprocal) } else { minus(b.op(Mul, result, reciprocal)) }
        }
        (Expr::Binary(CopySign, x, y), _) => {
            let [before, after] = [x, y].map(|sign| b.op(CopySign, one, sign));
            times(b.op(Mul, before, after))
        }
        (Expr::Select(condition, ..), _) => Partial::Where(condition, position == 1),
        (Expr::Cast(_), _) => Partial::Cast,
        (Expr::Math(function, x, y), _) => of_function(b, function, [x, y.unwrap_or(x)], result, position),
        _ => unreachable!("no other operation has a carrier"),
    }
}

fn of_function(b: &mut Builder<'_>, function: MathFn, [x, y]: [Value; 2], result: Value, position: usize) -> Partial {
    let ty = b.ty(result);
    let one = number(b, ty, 1.0);
    let call = |b: &mut Builder<'_>, function| b.define(ty, Expr::Math(function, x, None));
    let over = |b: &mut Builder<'_>, numerator: f64, divisor| {
        let numerator = number(b, ty, numerator);
        b.op(Div, numerator, divisor)
    };
    let over_root = |b: &mut Builder<'_>, square| {
        let root = unary(b, UnaryOp::Sqrt, square);
        over(b, 1.0, root)
    };
    let one_plus_square = |b: &mut Builder<'_>, a| {
        let square = b.op(Mul, a, a);
        b.op(Add, square, one)
    };
    // As a product, the difference of two squares keeps its digits where they are close.
    let between_squares = |b: &mut Builder<'_>, first, second| {
        let [difference, sum] = [Sub, Add].map(|op| b.op(op, first, second));
        b.op(Mul, difference, sum)
    };
    times(match function {
        MathFn::Sin | MathFn::SinLarge => call(b, MathFn::Cos),
        MathFn::Cos | MathFn::CosLarge => return minus(call(b, MathFn::Sin)),
        MathFn::Tan | MathFn::TanLarge => one_plus_square(b, result),
        MathFn::Asin | MathFn::Acos => {
            let square = between_squares(b, one, x);
            return Partial::Times(Signed { value: over_root(b, square), is_negated: function == MathFn::Acos });
        }
        MathFn::Atan => {
            let divisor = one_plus_square(b, x);
            over(b, 1.0, divisor)
        }
        MathFn::Sinh => call(b, MathFn::Cosh),
        MathFn::Cosh => call(b, MathFn::Sinh),
        MathFn::Tanh => between_squares(b, one, result),
        MathFn::Asinh => {
            let square = one_plus_square(b, x);
            over_root(b, square)
        }
        MathFn::Acosh => {
            let square = between_squares(b, x, one);
            over_root(b, square)
        }
        MathFn::Atanh => {
            let divisor = between_squares(b, one, x);
            over(b, 1.0, divisor)
        }
        MathFn::Exp => result,
        MathFn::Exp2 => {
            let scale = number(b, ty, LN_2);
            b.op(Mul, result, scale)
        }
        MathFn::ExpM1 => b.op(Add, result, one),
        MathFn::Ln => over(b, 1.0, x),
        MathFn::Log2 => over(b, LOG2_E, x),
        MathFn::Log10 => over(b, LOG10_E, x),
        MathFn::Ln1p => {
            let divisor = b.op(Add, x, one);
            over(b, 1.0, divisor)
        }
        MathFn::Cbrt => {
            let square = b.op(Mul, result, result);
            over(b, 1.0 / 3.0, square)
        }
        MathFn::Pow => of_power(b, x, y, result, position),
        MathFn::Atan2 => {
            // The square of the radius could underflow or overflow.
            let radius = b.define(ty, Expr::Math(MathFn::Hypot, x, Some(y)));
            let share = b.op(Div, [y, x][position], radius);
            return Partial::Times(Signed { value: b.op(Div, share, radius), is_negated: position == 1 });
        }
        MathFn::Hypot => b.op(Div, [x, y][position], result),
        MathFn::Fmod if position == 0 => return Partial::One,
        MathFn::Fmod => {
            let whole = b.op(Sub, x, result);
            let quotient = b.op(Div, whole, y);
            return minus(unary(b, UnaryOp::RoundTiesEven, quotient));
        }
    })
}

/// A base of zero is common in data and at a bound, so it gets its limit in place of `0 / 0`.
fn of_power(b: &mut Builder<'_>, base: Value, exponent: Value, power: Value, position: usize) -> Value {
    let ty = b.ty(power);
    let [zero, one, infinity] = [0.0, 1.0, f64::INFINITY].map(|constant| number(b, ty, constant));
    let is_zero = b.test(CompareOp::Eq, base, zero);
    if position == 1 {
        let base = b.select(is_zero, one, base);
        let logarithm = b.define(ty, Expr::Math(MathFn::Ln, base, None));
        return b.op(Mul, power, logarithm);
    }
    let [is_steep, is_flat] = [(exponent, one), (one, exponent)].map(|(low, high)| b.test(CompareOp::Lt, low, high));
    let finite_limit = b.select(is_flat, zero, one);
    let limit = b.select(is_steep, infinity, finite_limit);
    let quotient = b.op(Div, power, base);
    let lower_power = b.select(is_zero, limit, quotient);
    b.op(Mul, exponent, lower_power)
}
