//! Floating-point arithmetic, with subnormals. Only sums and single-precision `fma` may round other than to nearest,
//! as CUDA's `round` and `expf` need.

use super::reader::{Decoded, Reader};
use super::rounding::Rounding::Nearest;
use super::rounding::{TO_FLOAT, directed_fma, directed_sum};
use crate::machine::lanewise::{Value, binary, scalar, ternary, unary};
use crate::program::Compute;
use crate::types::Type;

pub fn arithmetic(name: &str, reader: &mut Reader) -> Decoded<Compute> {
    let rounding = match name {
        "fma" => Some(reader.choice(&TO_FLOAT)?),
        "mad" | "div" | "sqrt" | "rcp" => Some(reader.choice(&[("rn", Nearest)])?),
        "mul" => reader.option(&[("rn", Nearest)]),
        "add" | "sub" => reader.option(&TO_FLOAT),
        _ => None,
    };
    let sources = match name {
        "abs" | "neg" | "sqrt" | "rcp" => 1,
        "fma" | "mad" => 3,
        _ => 2,
    };
    let ty = reader.ty(Type::is_float)?;
    reader.signature(ty, &[ty; 3][..sources])?;
    if let Some(rounding) = rounding.filter(|&rounding| rounding != Nearest) {
        if name == "fma" {
            if ty.is_wide() {
                return Err("fma.f64 needs .rn; no other form is modelled".into());
            }
            return Ok(scalar(move |bits| {
                float_bits(ty, directed_fma(bits.map(|bits| float_value(ty, bits)), rounding))
            }));
        }
        let sign = if name == "sub" { -1.0 } else { 1.0 };
        let sum = move |[a, b]: [u64; 2]| directed_sum(ty, float_value(ty, a), sign * float_value(ty, b), rounding);
        return Ok(scalar(move |operands| float_bits(ty, sum(operands))));
    }
    if name == "copysign" {
        // The sign comes from the first operand. As plain bits, a NaN keeps its payload.
        return Ok(with_word!(ty, |W| binary(|sign: W, rest: W| sign & !(W::MAX >> 1) | rest & W::MAX >> 1)));
    }
    Ok(with_float!(ty, |F| match name {
        "add" => binary(|a: F, b: F| a + b),
        "sub" => binary(|a: F, b: F| a - b),
        "mul" => binary(|a: F, b: F| a * b),
        "div" => binary(|a: F, b: F| a / b),
        "fma" | "mad" => ternary(F::mul_add),
        "sqrt" => unary(F::sqrt),
        "rcp" => unary(|a: F| 1.0 / a),
        // Neither is promised to touch the sign of a NaN, as both would on x86.
        "abs" => unary(|a: F| if a.is_nan() { a } else { a.abs() }),
        "neg" => unary(|a: F| if a.is_nan() { a } else { -a }),
        // A number beats a NaN, and -0 is less than +0.
        "min" => binary(|a: F, b: F| if (a < b) | b.is_nan() | ((a == b) & a.is_sign_negative()) { a } else { b }),
        _ => binary(|a: F, b: F| if (a > b) | b.is_nan() | ((a == b) & a.is_sign_positive()) { a } else { b }),
    }))
}

/// The number that a register's bits mean as `ty`.
pub fn float_value(ty: Type, bits: u64) -> f64 {
    if ty.is_wide() { f64::from_bits(bits) } else { f32::from_bits(bits as u32).into() }
}

pub fn float_bits(ty: Type, value: f64) -> u64 {
    if ty.is_wide() { value.to_bits() } else { (value as f32).to_word().into() }
}
