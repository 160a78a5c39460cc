//! Differentiates the random programs.

use fasi_lang::ir::BinaryOp::{Add, Div, Mul};
use fasi_lang::ir::builder::{Builder, prepend, rewrite};
use fasi_lang::ir::{Array, ArrayInfo, CompareOp, Expr, Home, Kernel, Stmt, Type, UnaryOp, Value};

/// `v / (1 + |v|)` as an `f64`, or zero for a number that is huge or is none.
fn squashed(b: &mut Builder<'_>, number: Value) -> Value {
    let [zero, one, huge] = [0.0, 1.0, 1e6].map(|constant: f64| b.constant(constant));
    let wide = b.define(Type::F64, Expr::Cast(number));
    let magnitude = b.define(Type::F64, Expr::Unary(UnaryOp::Abs, wide));
    let (divisor, is_moderate) = (b.op(Add, one, magnitude), b.test(CompareOp::Lt, magnitude, huge));
    let quotient = b.op(Div, wide, divisor);
    b.select(is_moderate, quotient, zero)
}

/// A program returns a hash, which has no slope. This makes it return a recurrence over all that it assigns.
fn return_a_trace(kernel: &mut Kernel) {
    let ty = kernel.arrays.iter().find(|array| array.home == Home::Member(1)).unwrap().ty;
    kernel.arrays.push(ArrayInfo { ty, home: Home::Member(0) });
    let (point, trace) = (Array(kernel.arrays.len() as u32 - 1), kernel.new_var(Type::F64));
    // The decay depends on the point, so that every block that assigns anything needs a tape.
    let decay = kernel.new_value(Type::F64);
    rewrite(kernel, |b, mut stmt| {
        if let Stmt::Store { array, value, .. } = &mut stmt
            && b.kernel[*array].home == Home::Member(1)
        {
            let sum = b.get(trace);
            *value = b.define(ty, Expr::Cast(sum));
        } else if let Stmt::Set(_, value) | Stmt::Store { value, .. } | Stmt::Let(_, Expr::Bitcast(value)) = stmt {
            let (before, term) = (b.get(trace), squashed(b, value));
            let after = b.define(Type::F64, Expr::Fma(before, decay, term));
            b.out.push(Stmt::Set(trace, after));
        }
        b.out.push(stmt);
    });
    prepend(kernel, |b| {
        let [first, start, small, base] = [b.constant(0u64), b.constant(1.0), b.constant(0.02), b.constant(0.97)];
        let x = b.load(point, first);
        let x = b.define(Type::F64, Expr::Cast(x));
        let change = b.op(Mul, x, small);
        b.out.extend([Stmt::Let(decay, Expr::Binary(Add, base, change)), Stmt::Set(trace, start)]);
    });
    kernel.verify_after("adding the trace");
}

#[test]
fn gradients_agree_with_each_other_and_with_differences() {
    let tally = fasi_random_programs::check_all_gradients(return_a_trace);
    assert!(tally.confirmed * 10 > tally.slopes && tally.contradicted * 50 <= tally.confirmed, "{tally:?}");
}
