//! The cube root and the hypotenuse.

use super::float::{
    ROUNDER_F32, ROUNDER_F64, exact_product_f32, exact_product_f64, is_positive_normal_f32, is_positive_normal_f64,
    scale_f32, scale_f64, split_any_f32, split_any_f64, split_f32, split_f64,
};

/// The cube root of `2^e (1 + f)`.
#[inline]
fn cbrt_of_split_f32(e: f32, f: f32) -> f32 {
    let rounded = e.mul_add(1.0 / 3.0, ROUNDER_F32);
    let left = (rounded - ROUNDER_F32).mul_add(-3.0, e);
    let m = scale_f32(1.0 + f, left + ROUNDER_F32);
    // (1 + f)^(-1/3) on [-0.2929, 0.4143]. Refining the inverse root needs no division.
    let p = f.mul_add(0.1283523, -0.18890789);
    let p = p.mul_add(f, 0.22436434);
    let p = p.mul_add(f, -0.33290163);
    let p = p.mul_add(f, 0.9999766);
    // 2^(-left/3), through its three points: -1, 0 and 1.
    let y = p * left.mul_add(0.026810788, -0.23311026).mul_add(left, 1.0);

    // A Newton step on an exact residual, so that perfect cubes come out exactly.
    let root = m * (y * y);
    let (square, square_lo) = exact_product_f32(root, root);
    let excess = square_lo.mul_add(root, square.mul_add(root, -m));
    scale_f32(excess.mul_add((y * y) * (-1.0 / 3.0), root), rounded)
}

/// The cube root.
#[inline]
pub fn cbrt_f32(x: f32) -> f32 {
    let a = x.abs();
    if !is_positive_normal_f32(a) {
        let (e, f) = split_any_f32(a);
        let subnormal = a > 0.0 && a < f32::MIN_POSITIVE;
        return if subnormal { cbrt_of_split_f32(e, f).copysign(x) } else { x };
    }
    let (e, f) = split_f32(a);
    cbrt_of_split_f32(e, f).copysign(x)
}

/// The hypotenuse of sides whose squares overflow or underflow.
#[inline]
fn hypot_rare_f32(long: f32, short: f32) -> f32 {
    if long == f32::INFINITY || short == f32::INFINITY {
        return f32::INFINITY;
    }
    // 2^-90 or 2^90.
    let scale: f32 = if long > 1.0 { 8.077936e-28 } else { 1.2379401e27 };
    let (long, short) = (long * scale, short * scale);
    long.mul_add(long, short * short).sqrt() / scale
}

/// `sqrt(x^2 + y^2)`, without overflow or underflow on the way.
#[inline]
pub fn hypot_f32(x: f32, y: f32) -> f32 {
    // Ordering the sides makes the result symmetric, and rounds only the smaller square.
    let (a, b) = (x.abs(), y.abs());
    let (long, short) = if a < b { (b, a) } else { (a, b) };
    let sum = long.mul_add(long, short * short);
    if !(sum > 1e-30 && sum < f32::INFINITY) {
        return hypot_rare_f32(long, short);
    }
    sum.sqrt()
}

/// The cube root of `2^e (1 + f)`.
#[inline]
fn cbrt_of_split_f64(e: f64, f: f64) -> f64 {
    let rounded = e.mul_add(1.0 / 3.0, ROUNDER_F64);
    let left = (rounded - ROUNDER_F64).mul_add(-3.0, e);
    let m = scale_f64(1.0 + f, left + ROUNDER_F64);
    // (1 + f)^(-1/3) on [-0.2929, 0.4143]. Refining the inverse root needs no division.
    let p = f.mul_add(0.12835105035067262, -0.1889082390319846);
    let p = p.mul_add(f, 0.22436469573482445);
    let p = p.mul_add(f, -0.33290159812417325);
    let p = p.mul_add(f, 0.9999765594968621);
    // 2^(-left/3), through its three points: -1, 0 and 1.
    let y = p * left.mul_add(0.02681078793948645, -0.23311026195538673).mul_add(left, 1.0);
    // Two terms of the series for (1 - miss)^(-1/3) triple the correct digits.
    let miss = (y * y).mul_add(-m * y, 1.0);
    let y = (y * miss).mul_add(miss.mul_add(2.0 / 9.0, 1.0 / 3.0), y);
    // A Newton step on an exact residual, so that perfect cubes come out exactly.
    let root = m * (y * y);
    let (square, square_lo) = exact_product_f64(root, root);
    let excess = square_lo.mul_add(root, square.mul_add(root, -m));
    scale_f64(excess.mul_add((y * y) * (-1.0 / 3.0), root), rounded)
}

/// The cube root.
#[inline]
pub fn cbrt_f64(x: f64) -> f64 {
    let a = x.abs();
    if !is_positive_normal_f64(a) {
        let (e, f) = split_any_f64(a);
        let subnormal = a > 0.0 && a < f64::MIN_POSITIVE;
        return if subnormal { cbrt_of_split_f64(e, f).copysign(x) } else { x };
    }
    let (e, f) = split_f64(a);
    cbrt_of_split_f64(e, f).copysign(x)
}

/// The hypotenuse of sides whose squares overflow or underflow.
#[inline]
fn hypot_rare_f64(long: f64, short: f64) -> f64 {
    if long == f64::INFINITY || short == f64::INFINITY {
        return f64::INFINITY;
    }
    // 2^-600 or 2^600.
    let scale: f64 = if long > 1.0 { 2.409919865102884e-181 } else { 4.149515568880993e180 };
    let (long, short) = (long * scale, short * scale);
    long.mul_add(long, short * short).sqrt() / scale
}

/// `sqrt(x^2 + y^2)`, without overflow or underflow on the way.
#[inline]
pub fn hypot_f64(x: f64, y: f64) -> f64 {
    // Ordering the sides makes the result symmetric, and rounds only the smaller square.
    let (a, b) = (x.abs(), y.abs());
    let (long, short) = if a < b { (b, a) } else { (a, b) };
    let sum = long.mul_add(long, short * short);
    if !(sum > 1e-290 && sum < f64::INFINITY) {
        return hypot_rare_f64(long, short);
    }
    sum.sqrt()
}
