//! The FPGA's arithmetic: no fused multiply-add, no subnormals, and the maths of `maths.rs`.

use super::straight::Straight;
use super::{Lengths, Role};
use fasi_lang::ir::builder::rewrite;
use fasi_lang::ir::{BinaryOp, Expr, Home, Kernel, MathFn, Scalar, Stmt, Type, Value};
use fasi_lang::passes::{Unrolling, make_total, reduce};
use fasi_lang::{Arithmetic, Ieee, Inputs, interpret_with};
use std::collections::HashMap;
use std::sync::LazyLock;

/// Zero in place of a subnormal number, with its sign.
pub fn flush(Scalar { ty, bits }: Scalar) -> Scalar {
    let (exponent, sign) = match ty {
        Type::F32 => (0xff << 23, 1 << 31),
        Type::F64 => (0x7ff << 52, 1 << 63),
        _ => return Scalar { ty, bits },
    };
    Scalar { ty, bits: if bits & exponent == 0 { bits & sign } else { bits } }
}

/// Fixes the lengths, unrolls, and leaves only operations that the hardware has. Sites keep their numbers.
pub fn lower(source: &Kernel, lengths: &Lengths, unrolling: Unrolling) -> Kernel {
    let mut kernel = source.clone();
    rewrite(&mut kernel, |builder, stmt| match stmt {
        Stmt::Let(value, Expr::Len(array)) => {
            let len = builder.constant(lengths.of(builder.kernel, array).expect("scratch has no length"));
            builder.alias(value, len);
        }
        Stmt::Let(value, Expr::Fma(a, b, c)) => {
            let product = builder.op(BinaryOp::Mul, a, b);
            builder.out.push(Stmt::Let(value, Expr::Binary(BinaryOp::Add, product, c)));
        }
        _ => builder.out.push(stmt),
    });
    kernel.verify_after("lowering for the FPGA");
    reduce(&mut kernel, unrolling);
    make_total(&mut kernel);
    reduce(&mut kernel, Unrolling::NONE);
    for info in &mut kernel.values {
        info.constant = info.constant.map(|bits| flush(Scalar { ty: info.ty, bits }).bits);
    }
    for info in &mut kernel.arrays {
        if let Home::Table(words) = &mut info.home {
            words.iter_mut().for_each(|bits| *bits = flush(Scalar { ty: info.ty, bits: *bits }).bits);
        }
    }
    kernel.verify_after("flushing the constants");
    kernel
}

static MATHS: LazyLock<HashMap<(MathFn, Type), Straight>> = LazyLock::new(|| {
    let library: Vec<(MathFn, Type, Kernel)> =
        postcard::from_bytes(include_bytes!(concat!(env!("OUT_DIR"), "/maths"))).expect("the build script wrote it");
    let lengths = Lengths { role: Role::Move, dims: 1, outputs: 0, columns: Vec::new() };
    let straighten =
        |kernel: &Kernel| Straight::new(kernel, &lengths).expect("the maths has no loop of unknown length");
    library.iter().map(|(math, ty, kernel)| ((*math, *ty), straighten(kernel))).collect()
});

/// Its arguments and then its result are member buffers of one element.
pub fn maths_function(math: MathFn, ty: Type) -> &'static Straight {
    &MATHS[&(math, ty)]
}

/// What the hardware computes, for the reference interpreter. No operand is ever subnormal.
pub struct Flushing;

impl Arithmetic for Flushing {
    fn eval(&self, expr: Expr, ty: Type, operand: impl Fn(Value) -> Scalar) -> Scalar {
        match expr {
            Expr::Math(math, ..) => {
                call(math, ty, expr.operands().map(|argument| vec![operand(argument).bits]).collect())
            }
            _ => flush(Ieee.eval(expr, ty, operand)),
        }
    }
}

fn call(math: MathFn, ty: Type, mut rows: Vec<Vec<u64>>) -> Scalar {
    rows.push(vec![0]);
    let inputs = Inputs { seed: 0, iteration: 0, step_cap: 0, member: 0 };
    interpret_with(&Flushing, &maths_function(math, ty).meaning, inputs, &mut rows, &[])
        .expect("the maths has no checks");
    Scalar { ty, bits: rows[math.arity()][0] }
}
