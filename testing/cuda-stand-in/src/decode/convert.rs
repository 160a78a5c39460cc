//! `cvt`.

use super::float::{float_bits, float_value};
use super::integer::exact;
use super::reader::{Decoded, Reader};
use super::rounding::Rounding::{self, Down, Nearest, TowardsZero, Up};
use super::rounding::{TO_FLOAT, TO_INTEGER, directed, integral};
use crate::machine::lanewise::{scalar, unary};
use crate::program::Compute;
use crate::types::{Class, Fit, Type};

pub fn convert(reader: &mut Reader) -> Decoded<Compute> {
    let is_number = |ty: Type| ty.is_integer() || ty.is_float();
    let to = reader.ty(is_number)?;
    let from = reader.ty(is_number)?;
    let saturates = reader.take("sat");
    let destination = reader.operand()?;
    let source = reader.operand()?;
    let destination = reader.write(destination, to, Fit::OrWider)?;
    let source = reader.read_or_special(source, from, Fit::OrWider)?;
    let rounding = match (from.is_float(), to.is_float()) {
        (false, false) => None,
        (true, false) => Some(reader.choice(&TO_INTEGER)?),
        (true, true) if to == from => reader.option(&TO_INTEGER),
        (true, true) if to.bits > from.bits => None,
        (_, true) => Some(reader.choice(&TO_FLOAT)?),
    };
    let fits_rows = destination.is_wide() == to.is_wide() && source.is_wide() == from.is_wide();
    let conversion = Conversion { from, to, rounding, saturates };
    let vectorised = if fits_rows && !saturates { conversion.vectorised() } else { None };
    Ok(vectorised.unwrap_or_else(|| scalar(move |[bits]| conversion.apply(bits))))
}

#[derive(Clone, Copy)]
struct Conversion {
    from: Type,
    to: Type,
    rounding: Option<Rounding>,
    saturates: bool,
}

impl Conversion {
    /// The common conversions that Rust's own casts and functions match.
    fn vectorised(self) -> Option<Compute> {
        use Class::{Float, Signed, Unsigned};
        let Self { from, to, rounding, .. } = self;
        Some(match ((from.class, from.bits), (to.class, to.bits), rounding) {
            ((Unsigned, 32), (Signed | Unsigned, 64), _) => unary(|a: u32| u64::from(a)),
            ((Signed, 32), (Signed | Unsigned, 64), _) => unary(|a: i32| i64::from(a)),
            ((Signed | Unsigned, 64), (Signed | Unsigned, 32), _) => unary(|a: u64| a as u32),
            ((Unsigned, 32), (Float, _), Some(Nearest)) => with_float!(to, |F| unary(|a: u32| a as F)),
            ((Signed, 32), (Float, _), Some(Nearest)) => with_float!(to, |F| unary(|a: i32| a as F)),
            ((Float, 32), (Float, 64), _) => unary(|a: f32| f64::from(a)),
            ((Float, 64), (Float, 32), Some(Nearest)) => unary(|a: f64| a as f32),
            ((Float, _), _, Some(rounding)) if from == to => with_float!(to, |F| match rounding {
                Nearest => unary(F::round_ties_even),
                TowardsZero => unary(F::trunc),
                Down => unary(F::floor),
                Up => unary(F::ceil),
            }),
            _ => return None,
        })
    }

    fn apply(self, bits: u64) -> u64 {
        let Self { from, to, rounding, saturates } = self;
        let float = float_value(from, bits);
        let direction = rounding.unwrap_or(Nearest);
        let result = match (from.is_float(), to.is_float()) {
            (false, false) if saturates => return saturated(to, exact(from, bits)),
            (false, false) => return to.extend(from.extend(bits)),
            // Only the conversions that involve no 64-bit type turn NaN into zero.
            (true, false) if float.is_nan() => {
                return to.extend(u64::from(from.is_wide() || to.is_wide()) << (to.bits - 1));
            }
            (true, false) => return saturated(to, integral(float, direction) as i128),
            (false, true) => {
                let integer = exact(from, bits);
                let nearest = if to.is_wide() { integer as f64 } else { (integer as f32).into() };
                directed(to, nearest, direction, || Some((nearest as i128).cmp(&integer)))
            }
            (true, true) if to.bits < from.bits => {
                let nearest = f64::from(float as f32);
                directed(to, nearest, direction, || nearest.partial_cmp(&float))
            }
            (true, true) => rounding.map_or(float, |rounding| integral(float, rounding)),
        };
        let result = match saturates {
            true if result > 0.0 => result.min(1.0),
            true => 0.0,
            false => result,
        };
        float_bits(to, result)
    }
}

fn saturated(ty: Type, value: i128) -> u64 {
    let least = if ty.is_signed() { -1 << (ty.bits - 1) } else { 0 };
    value.clamp(least, least + (1 << ty.bits) - 1) as u64
}
