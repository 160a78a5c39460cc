//! Literals, and the constants of `std`'s number types.

use super::draft::Literal;
use super::infer::{Class, Prim};
use super::lower::{Flow, Lowerer};
use super::value::Val;
use crate::ir::Value;

/// Matches a name against constants that two modules or types both have.
macro_rules! in_both {
    ($wanted:expr, $single:ident, $double:ident: $($name:ident)*) => {
        match $wanted {
            $(stringify!($name) => Some(Literal::Float($single::$name, $double::$name)),)*
            _ => None,
        }
    };
}

/// A constant of `f32::consts` and `f64::consts`.
pub fn mathematical_constant(name: &str) -> Option<Literal> {
    use std::{f32::consts as single, f64::consts as double};
    let literal = in_both!(name, single, double: E PI TAU SQRT_2 LN_2 LN_10 LOG2_E LOG2_10 LOG10_E LOG10_2
            FRAC_1_PI FRAC_2_PI FRAC_1_SQRT_2 FRAC_2_SQRT_PI FRAC_PI_2 FRAC_PI_3 FRAC_PI_4 FRAC_PI_6 FRAC_PI_8);
    // These two are newer than the oldest Rust that we build with.
    literal.or(match name {
        "EULER_GAMMA" => Some(Literal::Float(0.577_215_7, 0.577_215_664_901_532_9)),
        "GOLDEN_RATIO" => Some(Literal::Float(1.618_034, 1.618_033_988_749_895)),
        _ => None,
    })
}

impl<'a> Lowerer<'a> {
    pub fn literal(&mut self, literal: &syn::Lit) -> Flow<Val<'a>> {
        let (digits, suffix, class) = match literal {
            syn::Lit::Bool(truth) => return Ok(Val::Num(self.draft.truth(truth.value))),
            syn::Lit::Str(text) => return Ok(Val::Text(text.value())),
            syn::Lit::Byte(byte) => return Ok(Val::Num(self.draft.integer(byte.value(), Prim::U8))),
            syn::Lit::Int(number) => (number.base10_digits(), number.suffix(), Class::INTEGER),
            syn::Lit::Float(number) => (number.base10_digits(), number.suffix(), Class::FLOAT),
            _ => return self.refuse("characters are not supported; use numbers or a fieldless enum"),
        };
        let class = match Prim::named(suffix) {
            Some(prim) => prim.into(),
            None if suffix.is_empty() => class,
            None => {
                return self
                    .refuse(format!("`{suffix}` is not supported; the widest types are `u64`, `i64` and `f64`"));
            }
        };
        let parsed = if class.overlaps(Class::FLOAT) {
            digits.parse().ok().zip(digits.parse().ok()).map(|(single, double)| Literal::Float(single, double))
        } else {
            digits.parse().ok().map(Literal::Integer)
        };
        let Some(parsed) = parsed else { return self.fail("this literal is too large") };
        let value = self.draft.literal(parsed, class);
        self.draft.written.push((value, self.span));
        Ok(Val::Num(value))
    }

    /// `f32::consts::NAME` or `f64::consts::NAME`.
    pub fn mathematical_constant(&mut self, prim: Prim, name: &str) -> Option<Value> {
        mathematical_constant(name).filter(|_| Class::FLOAT.has(prim)).map(|literal| self.draft.literal(literal, prim))
    }

    /// `f64::EPSILON`, `usize::MAX` and the like.
    pub fn limit_constant(&mut self, prim: Prim, name: &str) -> Option<Value> {
        if let Some((least, greatest)) = prim.range() {
            return match name {
                "MIN" => Some(self.draft.integer(least, prim)),
                "MAX" => Some(self.draft.integer(greatest, prim)),
                "BITS" => Some(self.draft.integer(prim.bits(), Prim::U32)),
                _ => None,
            };
        }
        if let Some(literal) = in_both!(name, f32, f64: EPSILON INFINITY NEG_INFINITY NAN MAX MIN MIN_POSITIVE) {
            return Some(self.draft.literal(literal, prim));
        }
        let (single, double, of) = match name {
            "RADIX" => (2, 2, Prim::U32),
            "DIGITS" => (f32::DIGITS as i32, f64::DIGITS as i32, Prim::U32),
            "MANTISSA_DIGITS" => (f32::MANTISSA_DIGITS as i32, f64::MANTISSA_DIGITS as i32, Prim::U32),
            "MIN_EXP" => (f32::MIN_EXP, f64::MIN_EXP, Prim::I32),
            "MAX_EXP" => (f32::MAX_EXP, f64::MAX_EXP, Prim::I32),
            "MIN_10_EXP" => (f32::MIN_10_EXP, f64::MIN_10_EXP, Prim::I32),
            "MAX_10_EXP" => (f32::MAX_10_EXP, f64::MAX_10_EXP, Prim::I32),
            _ => return None,
        };
        Some(self.draft.integer(if prim == Prim::F32 { single } else { double }, of))
    }
}
