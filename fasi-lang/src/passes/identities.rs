//! Algebraic identities that hold for every operand, NaN and signed zeros included.

use super::simplify::Simplifier;
use crate::ir::{BinaryOp, CompareOp, Expr, Home, Scalar, Type, UnaryOp, Value};

/// Something simpler with the same result.
pub enum Rewrite {
    Value(Value),
    Expr(Expr),
}

pub fn rewrite(known: &mut Simplifier<'_>, expr: Expr, ty: Type) -> Option<Rewrite> {
    let definition = |value| known.definitions.get(&value).copied();
    match expr {
        Expr::Unary(UnaryOp::Not, a) => match definition(a)? {
            Expr::Unary(UnaryOp::Not, original) => Some(Rewrite::Value(original)),
            _ => None,
        },
        Expr::Cast(a) | Expr::Bitcast(a) if known.kernel[a].ty == ty => Some(Rewrite::Value(a)),
        Expr::Binary(op, a, b) => binary(known, op, a, b, ty),
        Expr::Compare(op, a, b) => compare(known, op, a, b),
        Expr::Select(condition, a, b) => select(known, condition, a, b, ty),
        Expr::Load(array, index) => {
            let Home::Table(elements) = &known.kernel[array].home else { return None };
            let bits = *elements.get(usize::try_from(known.kernel[index].constant?).ok()?)?;
            Some(Rewrite::Value(known.constant(Scalar { ty, bits })))
        }
        _ => None,
    }
}

fn binary(known: &mut Simplifier<'_>, op: BinaryOp, a: Value, b: Value, ty: Type) -> Option<Rewrite> {
    // The length of `start..start + n`. Integers wrap, so it is `n` whatever they are.
    if let (BinaryOp::Sub, false, Some(&Expr::Binary(BinaryOp::Add, start, length))) =
        (op, ty.is_float(), known.definitions.get(&a))
        && start == b
    {
        return Some(Rewrite::Value(length));
    }
    let zero = Scalar::zero(ty);
    let (neutral, absorbing) = match op {
        BinaryOp::Add if ty.is_float() => (UnaryOp::Neg.eval(zero), None),
        BinaryOp::Mul | BinaryOp::Div => (Scalar::from(1).cast(ty), Some(zero).filter(|_| !ty.is_float())),
        BinaryOp::And => (UnaryOp::Not.eval(zero), Some(zero)),
        BinaryOp::Or => (zero, Some(UnaryOp::Not.eval(zero))),
        BinaryOp::Add | BinaryOp::Sub | BinaryOp::Xor | BinaryOp::Shl | BinaryOp::Shr => (zero, None),
        BinaryOp::Rem | BinaryOp::CopySign => return None,
    };
    let commutes = matches!(op, BinaryOp::Add | BinaryOp::Mul | BinaryOp::And | BinaryOp::Or | BinaryOp::Xor);
    let (variable, fixed) = if commutes && known.kernel[a].constant.is_some() { (b, a) } else { (a, b) };
    let constant = known.kernel.constant(fixed)?;
    if constant == neutral {
        return Some(Rewrite::Value(variable));
    }
    if Some(constant) == absorbing {
        return Some(Rewrite::Value(fixed));
    }
    let reciprocal = exact_reciprocal(constant).filter(|_| op == BinaryOp::Div)?;
    Some(Rewrite::Expr(Expr::Binary(BinaryOp::Mul, a, known.constant(reciprocal))))
}

/// Dividing by a power of two is multiplying by its reciprocal, if both are far from the limits.
fn exact_reciprocal(divisor: Scalar) -> Option<Scalar> {
    let wide = f64::from_bits(divisor.ty.is_float().then(|| divisor.cast(Type::F64))?.bits);
    let is_power_of_two = wide.to_bits() << 12 == 0 && (1e-30..1e30).contains(&wide.abs());
    is_power_of_two.then(|| Scalar::from(1.0 / wide).cast(divisor.ty))
}

fn compare(known: &mut Simplifier<'_>, op: CompareOp, a: Value, b: Value) -> Option<Rewrite> {
    if a == b && !known.kernel[a].ty.is_float() {
        return Some(Rewrite::Value(known.constant(matches!(op, CompareOp::Eq | CompareOp::Le).into())));
    }
    // Testing the tag of an enum that was just chosen by a condition gives the condition back.
    let Expr::Select(condition, yes, no) = *known.definitions.get(&a)? else { return None };
    let outcome = |arm| Some(op.eval(known.kernel.constant(arm)?, known.kernel.constant(b)?));
    let yes = outcome(yes)?;
    let no = outcome(no)?;
    Some(Rewrite::Expr(Expr::Select(condition, known.constant(yes.into()), known.constant(no.into()))))
}

fn select(known: &mut Simplifier<'_>, condition: Value, a: Value, b: Value, ty: Type) -> Option<Rewrite> {
    let bits = |value: Value| known.kernel[value].constant;
    if let Some(truth) = bits(condition) {
        return Some(Rewrite::Value(if truth != 0 { a } else { b }));
    }
    if a == b {
        return Some(Rewrite::Value(a));
    }
    match (ty, bits(a), bits(b), known.definitions.get(&condition)) {
        (Type::Bool, Some(0), Some(1), _) => Some(Rewrite::Expr(Expr::Unary(UnaryOp::Not, condition))),
        (Type::Bool, _, Some(0), _) => Some(Rewrite::Expr(Expr::Binary(BinaryOp::And, condition, a))),
        (Type::Bool, Some(1), _, _) => Some(Rewrite::Expr(Expr::Binary(BinaryOp::Or, condition, b))),
        // The length of `0..n`.
        (Type::U64, _, Some(0), Some(&test)) if test == Expr::Compare(CompareOp::Lt, b, a) => Some(Rewrite::Value(a)),
        (.., Some(&Expr::Unary(UnaryOp::Not, inverse))) => Some(Rewrite::Expr(Expr::Select(inverse, b, a))),
        _ => None,
    }
}
