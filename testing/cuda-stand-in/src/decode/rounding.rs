//! The four rounding modes, built from the host's rounding to nearest.

use std::cmp::Ordering;

use crate::types::Type;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rounding {
    Nearest,
    TowardsZero,
    Down,
    Up,
}

use Rounding::{Down, Nearest, TowardsZero, Up};

pub const TO_FLOAT: [(&str, Rounding); 4] = [("rn", Nearest), ("rz", TowardsZero), ("rm", Down), ("rp", Up)];
pub const TO_INTEGER: [(&str, Rounding); 4] = [("rni", Nearest), ("rzi", TowardsZero), ("rmi", Down), ("rpi", Up)];

pub fn integral(value: f64, rounding: Rounding) -> f64 {
    match rounding {
        Nearest => value.round_ties_even(),
        TowardsZero => value.trunc(),
        Down => value.floor(),
        Up => value.ceil(),
    }
}

/// Rounds in a direction, given the nearest value of `ty` and how that compares with the exact one.
pub fn directed(ty: Type, nearest: f64, rounding: Rounding, against_exact: impl Fn() -> Option<Ordering>) -> f64 {
    let upwards = match rounding {
        Nearest => return nearest,
        TowardsZero => nearest.is_sign_negative(),
        Down => false,
        Up => true,
    };
    match (against_exact(), upwards) {
        (Some(Ordering::Less), true) if ty.is_wide() => nearest.next_up(),
        (Some(Ordering::Less), true) => (nearest as f32).next_up().into(),
        (Some(Ordering::Greater), false) if ty.is_wide() => nearest.next_down(),
        (Some(Ordering::Greater), false) => (nearest as f32).next_down().into(),
        _ => nearest,
    }
}

/// The sum of two values of `ty`, rounded in a direction.
pub fn directed_sum(ty: Type, a: f64, b: f64, rounding: Rounding) -> f64 {
    let add = |a: f64, b: f64| if ty.is_wide() { a + b } else { (a as f32 + b as f32).into() };
    // Opposite values cancel to -0 when rounding down, and otherwise to +0.
    let nearest = if rounding == Down { -add(-a, -b) } else { add(a, b) };
    let (larger, smaller) = if a.abs() < b.abs() { (b, a) } else { (a, b) };
    // Taking the larger operand away is exact, and leaves what the sum kept of the smaller one.
    directed(ty, nearest, rounding, || (nearest - larger).partial_cmp(&smaller))
}

/// `a * b + c` of single-precision values, rounded in a direction.
pub fn directed_fma([a, b, c]: [f64; 3], rounding: Rounding) -> f64 {
    // The product is exact in double precision, and rounding twice in one direction is the same as rounding once.
    let wide = directed_sum(Type::F64, a * b, c, rounding);
    let nearest = f64::from(wide as f32);
    directed(Type::F32, nearest, rounding, || nearest.partial_cmp(&wide))
}
