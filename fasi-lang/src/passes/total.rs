//! Spells out the results that the IR defines and that C and PTX do not.

use crate::ir::builder::{Builder, rewrite};
use crate::ir::{BinaryOp, CompareOp, Expr, Kernel, Scalar, Stmt, UnaryOp, Value};

/// Leaves no division by 0 or -1, and no shift by the width or more.
pub fn make_total(kernel: &mut Kernel) {
    rewrite(kernel, |builder, stmt| match stmt {
        Stmt::Let(value, Expr::Binary(op @ (BinaryOp::Shl | BinaryOp::Shr), a, b)) => {
            let modulus = builder.constant(Scalar { ty: builder.ty(b), bits: builder.ty(a).bytes() as u64 * 8 - 1 });
            let distance = builder.op(BinaryOp::And, b, modulus);
            builder.out.push(Stmt::Let(value, Expr::Binary(op, a, distance)));
        }
        Stmt::Let(value, Expr::Binary(op @ (BinaryOp::Div | BinaryOp::Rem), a, b)) if !builder.ty(a).is_float() => {
            let result = divide(builder, op, a, b);
            builder.alias(value, result);
        }
        _ => builder.out.push(stmt),
    });
    kernel.verify_after("`make_total`");
}

fn divide(builder: &mut Builder<'_>, op: BinaryOp, a: Value, b: Value) -> Value {
    let ty = builder.ty(a);
    let [zero, one, minus_one] = [0, 1, -1].map(|number: i64| builder.constant(Scalar::from(number).cast(ty)));
    let is_zero = builder.test(CompareOp::Eq, b, zero);
    let negates = if ty.is_signed() { builder.test(CompareOp::Eq, b, minus_one) } else { builder.constant(false) };
    let is_special = builder.op(BinaryOp::Or, is_zero, negates);
    let divisor = builder.select(is_special, one, b);
    let result = builder.op(op, a, divisor);
    if op == BinaryOp::Rem {
        return result;
    }
    let negated = builder.define(ty, Expr::Unary(UnaryOp::Neg, a));
    let quotient = builder.select(negates, negated, result);
    builder.select(is_zero, zero, quotient)
}
