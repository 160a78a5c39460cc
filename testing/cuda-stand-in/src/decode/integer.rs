//! Integer arithmetic.

use super::reader::{Decoded, Reader};
use crate::machine::lanewise::{binary, scalar, ternary, unary};
use crate::program::Compute;
use crate::types::Type;

/// The result of dividing by zero is unspecified, so it is nothing that a program could hope for.
const JUNK: u64 = 0xdead_beef_5a5a_c3c3;

fn is_arithmetic(ty: Type) -> bool {
    ty.is_integer() && ty.bits >= 16
}

pub fn arithmetic(name: &str, reader: &mut Reader) -> Decoded<Compute> {
    let is_unary = matches!(name, "abs" | "neg");
    let ty = reader.ty(|ty| is_arithmetic(ty) && (ty.is_signed() || !is_unary))?;
    reader.signature(ty, &[ty; 2][usize::from(is_unary)..])?;
    Ok(match (name, ty.bits) {
        ("add", _) => with_word!(ty, |W| binary(W::wrapping_add)),
        ("sub", _) => with_word!(ty, |W| binary(W::wrapping_sub)),
        ("neg", _) => with_word!(ty, |W| unary(W::wrapping_neg)),
        ("abs", 16) => unary(i16::wrapping_abs),
        ("abs", 32) => unary(i32::wrapping_abs),
        ("abs", _) => unary(i64::wrapping_abs),
        ("min", _) => with_integer!(ty, |T| binary(T::min)),
        _ => with_integer!(ty, |T| binary(T::max)),
    })
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Part {
    Low,
    High,
    Wide,
}

/// `mul`, and `mad`, which adds a third operand.
pub fn multiply(name: &str, reader: &mut Reader) -> Decoded<Compute> {
    let part = reader.choice(&[("lo", Part::Low), ("hi", Part::High), ("wide", Part::Wide)])?;
    let ty = reader.ty(|ty| is_arithmetic(ty) && !(part == Part::Wide && ty.is_wide()))?;
    let result = if part == Part::Wide { Type { bits: 2 * ty.bits, ..ty } } else { ty };
    reader.signature(result, &[ty, ty])?;
    if name == "mad" {
        reader.sources(&[result])?;
    } else {
        reader.read_literal(result, 0);
    }
    Ok(match (part, ty.bits, ty.is_signed()) {
        (Part::Low, ..) => with_word!(ty, |W| ternary(|a: W, b: W, c: W| a.wrapping_mul(b).wrapping_add(c))),
        (Part::Wide, 32, false) => ternary(|a: u32, b: u32, c: u64| (u64::from(a) * u64::from(b)).wrapping_add(c)),
        (Part::Wide, 32, true) => ternary(|a: i32, b: i32, c: i64| (i64::from(a) * i64::from(b)).wrapping_add(c)),
        (Part::High, 32, false) => {
            ternary(|a: u32, b: u32, c: u32| (((u64::from(a) * u64::from(b)) >> 32) as u32).wrapping_add(c))
        }
        _ => {
            let dropped = if part == Part::High { ty.bits } else { 0 };
            scalar(move |[a, b, c]| ((exact(ty, a).wrapping_mul(exact(ty, b)) >> dropped) as u64).wrapping_add(c))
        }
    })
}

/// The number that a register's bits mean as `ty`.
pub fn exact(ty: Type, bits: u64) -> i128 {
    if ty.is_signed() { (ty.extend(bits) as i64).into() } else { ty.extend(bits).into() }
}

/// `div` and `rem`, which round towards zero.
pub fn divide(name: &str, reader: &mut Reader) -> Decoded<Compute> {
    let ty = reader.ty(is_arithmetic)?;
    reader.signature(ty, &[ty, ty])?;
    let wants_quotient = name == "div";
    Ok(scalar(move |[a, b]| {
        let a = ty.extend(a);
        let b = ty.extend(b);
        if b == 0 {
            return JUNK ^ a;
        }
        let quotient = if ty.is_signed() { (a as i64).wrapping_div(b as i64) as u64 } else { a / b };
        if wants_quotient { quotient } else { a.wrapping_sub(quotient.wrapping_mul(b)) }
    }))
}
