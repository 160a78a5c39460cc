//! The IR that adapting adds to a kernel.

use crate::bounds::Scale;
use fasi_lang::ir::builder::{Builder, prepend, rewrite};
use fasi_lang::ir::{
    Array, ArrayInfo, BinaryOp, CompareOp, Expr, Fault, Home, Kernel, Scalar, Site, SiteInfo, Stmt, Type, UnaryOp,
    Value,
};
use fasi_lang::passes::{Unrolling, reduce};

/// `2^r` for `r` from 0 to 1, to 4e-6 and highest power first. Plain arithmetic has the same bits on an FPGA.
const POWER_OF_TWO: [f64; 5] = [0.013552, 0.052032, 0.241384, 0.693032, 1.0];

/// The first of the sixteen octaves that stand for violations, and the bits that a violation loses to fit them.
pub fn violations(ty: Type) -> (u64, u64) {
    if ty == Type::F32 { (239 << 23, 4) } else { (2031 << 52, 7) }
}

pub fn array(kernel: &mut Kernel, ty: Type, home: Home) -> Array {
    kernel.arrays.push(ArrayInfo { ty, home });
    Array(kernel.arrays.len() as u32 - 1)
}

fn site(kernel: &mut Kernel) -> Site {
    kernel.sites.push(SiteInfo { line: 0, column: 0, fault: Fault::ScratchLimit });
    Site(kernel.sites.len() as u32 - 1)
}

pub fn element(builder: &mut Builder<'_>, array: Array, index: usize) -> Value {
    let index = builder.constant(index as u64);
    builder.define(builder.kernel[array].ty, Expr::Load(array, index))
}

fn number(builder: &mut Builder<'_>, ty: Type, number: f64) -> Value {
    builder.constant(Scalar::from(number).cast(ty))
}

/// A kernel from one member buffer to another.
pub fn built(real: Type, build: impl FnOnce(&mut Builder<'_>, [Array; 2])) -> Kernel {
    let mut kernel = Kernel::default();
    let buffers = [0, 1].map(|buffer| array(&mut kernel, real, Home::Member(buffer)));
    prepend(&mut kernel, |builder| build(builder, buffers));
    kernel
}

/// Copies a position, and decodes it as any kernel would.
pub fn decoder(real: Type, scales: &[Scale], columns: usize) -> Kernel {
    let mut kernel = built(real, |builder, [given, result]| {
        let (counter, count, site) =
            (builder.kernel.new_value(Type::U64), builder.constant(scales.len() as u64), site(builder.kernel));
        let mut body = Vec::new();
        let value = builder.kernel.define(&mut body, real, Expr::Load(given, counter));
        body.push(Stmt::Store { array: result, index: counter, value, mask: None });
        builder.out.push(Stmt::For { counter, count, body, site });
    });
    decode_candidate(&mut kernel, scales, columns);
    kernel
}

/// Has each read of the candidate give the user's variable. The bounds are two columns after the first `columns`.
pub fn decode_candidate(kernel: &mut Kernel, scales: &[Scale], columns: usize) {
    let Some(real) =
        kernel.arrays.iter().find(|info| info.home == Home::Member(0) && !scales.is_empty()).map(|info| info.ty)
    else {
        return;
    };
    let sides = [0, 1].map(|side| array(kernel, real, Home::Data(columns + side)));
    let table = array(kernel, Type::U32, Home::Table(scales.iter().map(|scale| *scale as u64).collect()));
    rewrite(kernel, |builder, stmt| {
        let Stmt::Let(value, load @ Expr::Load(array, index)) = stmt else { return builder.out.push(stmt) };
        if builder.kernel[array].home != Home::Member(0) {
            return builder.out.push(stmt);
        }
        let (raw, own_scale) = (builder.define(real, load), builder.define(Type::U32, Expr::Load(table, index)));
        let mut decoded = raw;
        for scale in [Scale::Integer, Scale::Log].into_iter().filter(|scale| scales.contains(scale)) {
            let mut variable = if scale == Scale::Log { power_of_two(builder, raw) } else { rounded(builder, raw) };
            for (side, is_low) in sides.into_iter().zip([true, false]) {
                let wall = builder.define(real, Expr::Load(side, index));
                let is_inside = if is_low {
                    builder.test(CompareOp::Lt, wall, variable)
                } else {
                    builder.test(CompareOp::Lt, variable, wall)
                };
                variable = builder.select(is_inside, variable, wall);
            }
            let tag = builder.constant(scale as u32);
            let applies = builder.test(CompareOp::Eq, own_scale, tag);
            decoded = builder.select(applies, variable, decoded);
        }
        builder.alias(value, decoded);
    });
}

/// Adding zero keeps a negative zero from the user.
fn rounded(builder: &mut Builder<'_>, raw: Value) -> Value {
    let real = builder.ty(raw);
    let (whole, zero) = (builder.define(real, Expr::Unary(UnaryOp::RoundTiesEven, raw)), number(builder, real, 0.0));
    builder.op(BinaryOp::Add, whole, zero)
}

fn power_of_two(builder: &mut Builder<'_>, exponent: Value) -> Value {
    let (real, word) = (builder.ty(exponent), builder.ty(exponent).unsigned());
    let whole = builder.define(real, Expr::Unary(UnaryOp::Floor, exponent));
    let (rest, first) = (builder.op(BinaryOp::Sub, exponent, whole), number(builder, real, POWER_OF_TWO[0]));
    let fraction = POWER_OF_TWO[1..].iter().fold(first, |sum, term| {
        let (product, term) = (builder.op(BinaryOp::Mul, sum, rest), number(builder, real, *term));
        builder.op(BinaryOp::Add, product, term)
    });
    let (bias, fraction_bits) = if real == Type::F32 { (127.0, 23) } else { (1023.0, 52) };
    let (bias, shift) = (number(builder, real, bias), builder.constant(Scalar { ty: word, bits: fraction_bits }));
    let biased = builder.op(BinaryOp::Add, whole, bias);
    let field = builder.define(word, Expr::Cast(biased));
    let bits = builder.op(BinaryOp::Shl, field, shift);
    let power = builder.define(real, Expr::Bitcast(bits));
    builder.op(BinaryOp::Mul, fraction, power)
}

/// Has a kernel give one number that is made from its outputs.
pub fn reduce_outputs(
    kernel: &mut Kernel,
    real: Type,
    count: usize,
    combine: impl FnOnce(&mut Builder<'_>, &[Value]) -> Value,
) {
    let outputs =
        kernel.arrays.iter().position(|info| info.home == Home::Member(1)).map(|position| Array(position as u32));
    // An objective that always fails writes nothing.
    let Some(outputs) = outputs else { return };
    kernel[outputs].home = Home::Scratch;
    let (result, site) = (array(kernel, real, Home::Member(1)), site(kernel));
    prepend(kernel, |builder| {
        let len = builder.constant(count as u64);
        builder.out.push(Stmt::Reserve { array: outputs, len, site });
    });
    let mut body = std::mem::take(&mut kernel.body);
    let builder = &mut Builder { kernel, out: &mut body };
    let all: Vec<Value> = (0..count).map(|index| element(builder, outputs, index)).collect();
    let (value, index) = (combine(builder, &all), builder.constant(0u64));
    body.push(Stmt::Store { array: result, index, value, mask: None });
    kernel.body = body;
    reduce(kernel, Unrolling::LANES);
}

/// The number to minimise, for a value and any constraints.
pub fn rank(builder: &mut Builder<'_>, outputs: &[Value], is_maximised: bool) -> Value {
    let (real, (least, shift)) = (builder.ty(outputs[0]), violations(builder.ty(outputs[0])));
    let value = if is_maximised { builder.define(real, Expr::Unary(UnaryOp::Neg, outputs[0])) } else { outputs[0] };
    if outputs.len() == 1 {
        return value;
    }
    let [zero, infinity, nan] = [0.0, f64::INFINITY, f64::NAN].map(|constant| number(builder, real, constant));
    let violation = outputs[1..].iter().fold(zero, |sum, constraint| {
        // NaN is not met, and spreads to the sum.
        let is_met = builder.test(CompareOp::Le, *constraint, zero);
        let excess = builder.select(is_met, zero, *constraint);
        builder.op(BinaryOp::Add, sum, excess)
    });
    let [base, shift] = [least, shift].map(|bits| builder.constant(Scalar { ty: real.unsigned(), bits }));
    let bits = builder.define(real.unsigned(), Expr::Bitcast(violation));
    let narrowed = builder.op(BinaryOp::Shr, bits, shift);
    let raised = builder.op(BinaryOp::Add, base, narrowed);
    let (infeasible, highest) =
        (builder.define(real, Expr::Bitcast(raised)), builder.constant(Scalar { ty: real, bits: least - 1 }));
    let [is_high, is_finite] = [(highest, value), (value, infinity)].map(|(a, b)| builder.test(CompareOp::Lt, a, b));
    let capped = builder.select(is_high, highest, value);
    let is_feasible = builder.test(CompareOp::Eq, violation, zero);
    let ranked = builder.select(is_feasible, capped, infeasible);
    let is_measured = builder.test(CompareOp::Lt, violation, infinity);
    let counts = builder.op(BinaryOp::And, is_finite, is_measured);
    builder.select(counts, ranked, nan)
}
