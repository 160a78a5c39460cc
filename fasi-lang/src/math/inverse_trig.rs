//! Inverse sine, cosine and tangent: a multiple of pi/4 plus an odd polynomial on [-1/2, 1/2].

use super::trig::{FRAC_PI_2_MID_F32, FRAC_PI_2_MID_F64};

/// `quarters pi/2 + t + cube p`, the shape of every result here.
#[inline]
fn angle_f32(quarters: f32, t: f32, cube: f32, p: f32) -> f32 {
    let small = t + cube.mul_add(p, quarters * FRAC_PI_2_MID_F32);
    quarters.mul_add(std::f32::consts::FRAC_PI_2, small)
}

/// Approximates `(asin s - s) / s^3` in `z = s^2`, on `|s| <= 1/2`.
#[inline]
fn asin_poly_f32(z: f32) -> f32 {
    let p = z.mul_add(0.042158306, 0.024184778);
    let p = p.mul_add(z, 0.04546915);
    let p = p.mul_add(z, 0.074953094);
    p.mul_add(z, 0.16666752)
}

/// The inverse sine, in [-pi/2, pi/2].
#[inline]
pub fn asin_f32(x: f32) -> f32 {
    // Above 1/2, asin a = pi/2 - 2 asin sqrt((1 - a) / 2).
    let a = x.abs();
    let (quarters, z, t): (f32, f32, f32) = if a <= 0.5 {
        (0.0, a * a, a)
    } else {
        let z = a.mul_add(-0.5, 0.5);
        (1.0, z, -2.0 * z.sqrt())
    };
    angle_f32(quarters, t, t * z, asin_poly_f32(z)).copysign(x)
}

/// The inverse cosine, in [0, pi].
#[inline]
pub fn acos_f32(x: f32) -> f32 {
    let a = x.abs();
    let (quarters, z, t): (f32, f32, f32) = if a <= 0.5 {
        (1.0, a * a, -x)
    } else {
        let z = a.mul_add(-0.5, 0.5);
        (if x < 0.0 { 2.0 } else { 0.0 }, z, (2.0 * z.sqrt()).copysign(x))
    };
    angle_f32(quarters, t, t * z, asin_poly_f32(z))
}

/// `(quarters, t)` with `atan(rise / run) = quarters pi/2 + atan t` and `|t| <= 1/2`.
#[inline]
fn atan_reduce_f32(rise: f32, run: f32) -> (f32, f32) {
    // Cutting at 1/2 and 2 makes `rise - run` exact.
    let (quarters, above, below): (f32, f32, f32) = if 2.0 * rise <= run {
        (0.0, rise, run)
    } else if 2.0 * run <= rise {
        (1.0, -run, rise)
    } else {
        (0.5, rise - run, rise + run)
    };
    (quarters, above / below)
}

/// `quarters pi/2 + atan t`.
#[inline]
fn atan_angle_f32(quarters: f32, t: f32) -> f32 {
    let z = t * t;
    // (atan t - t) / t^3 in z = t^2, on |t| <= 1/2.
    let p = z.mul_add(-0.05125174, 0.1015583);
    let p = p.mul_add(z, -0.14174213);
    let p = p.mul_add(z, 0.19994168);
    let p = p.mul_add(z, -0.33333233);
    angle_f32(quarters, t, t * z, p)
}

/// The inverse tangent, in [-pi/2, pi/2].
#[inline]
pub fn atan_f32(x: f32) -> f32 {
    let (quarters, t) = atan_reduce_f32(x.abs(), 1.0);
    atan_angle_f32(quarters, t).copysign(x)
}

/// Sides at the same angle as `rise` and `run`, whose sum is zero or near overflow.
#[inline]
fn atan2_rare_f32(rise: f32, run: f32) -> (f32, f32) {
    if rise == 0.0 && run == 0.0 {
        (0.0, 1.0)
    } else if rise == run {
        (1.0, 1.0)
    } else {
        (0.25 * rise, 0.25 * run)
    }
}

/// The angle of the point `(x, y)`, in [-pi, pi].
#[inline]
pub fn atan2_f32(y: f32, x: f32) -> f32 {
    let sum = y.abs() + x.abs();
    let (rise, run) =
        if sum > 0.0 && sum < 0.5 * f32::MAX { (y.abs(), x.abs()) } else { atan2_rare_f32(y.abs(), x.abs()) };
    let (quarters, t) = atan_reduce_f32(rise, run);
    // The sign bit decides, since -0 lies on the left.
    let (quarters, t) = if x.to_bits() >> 31 == 0 { (quarters, t) } else { (2.0 - quarters, -t) };
    atan_angle_f32(quarters, t).copysign(y)
}

/// `quarters pi/2 + t + cube p`, the shape of every result here.
#[inline]
fn angle_f64(quarters: f64, t: f64, cube: f64, p: f64) -> f64 {
    let small = t + cube.mul_add(p, quarters * FRAC_PI_2_MID_F64);
    quarters.mul_add(std::f64::consts::FRAC_PI_2, small)
}

/// Approximates `(asin s - s) / s^3` in `z = s^2`, on `|s| <= 1/2`.
#[inline]
fn asin_poly_f64(z: f64) -> f64 {
    let z2 = z * z;
    let odd = z2.mul_add(0.031914448371696186, 0.01953021905286007);
    let odd = odd.mul_add(z2, 0.01216936927390919);
    let odd = odd.mul_add(z2, 0.01735970704316338);
    let odd = odd.mul_add(z2, 0.030381959142691154);
    let odd = odd.mul_add(z2, 0.07500000000337158);
    let even = z2.mul_add(-0.01622737755582526, 0.006527276484437812);
    let even = even.mul_add(z2, 0.013885212144449124);
    let even = even.mul_add(z2, 0.02237175790562811);
    let even = even.mul_add(z2, 0.04464285682819861);
    let even = even.mul_add(z2, 0.16666666666665408);
    odd.mul_add(z, even)
}

/// The inverse sine, in [-pi/2, pi/2].
#[inline]
pub fn asin_f64(x: f64) -> f64 {
    // Above 1/2, asin a = pi/2 - 2 asin sqrt((1 - a) / 2).
    let a = x.abs();
    let (quarters, z, t): (f64, f64, f64) = if a <= 0.5 {
        (0.0, a * a, a)
    } else {
        let z = a.mul_add(-0.5, 0.5);
        (1.0, z, -2.0 * z.sqrt())
    };
    angle_f64(quarters, t, t * z, asin_poly_f64(z)).copysign(x)
}

/// The inverse cosine, in [0, pi].
#[inline]
pub fn acos_f64(x: f64) -> f64 {
    let a = x.abs();
    let (quarters, z, t): (f64, f64, f64) = if a <= 0.5 {
        (1.0, a * a, -x)
    } else {
        let z = a.mul_add(-0.5, 0.5);
        (if x < 0.0 { 2.0 } else { 0.0 }, z, (2.0 * z.sqrt()).copysign(x))
    };
    angle_f64(quarters, t, t * z, asin_poly_f64(z))
}

/// `(quarters, t)` with `atan(rise / run) = quarters pi/2 + atan t` and `|t| <= 1/2`.
#[inline]
fn atan_reduce_f64(rise: f64, run: f64) -> (f64, f64) {
    // Cutting at 1/2 and 2 makes `rise - run` exact.
    let (quarters, above, below): (f64, f64, f64) = if 2.0 * rise <= run {
        (0.0, rise, run)
    } else if 2.0 * run <= rise {
        (1.0, -run, rise)
    } else {
        (0.5, rise - run, rise + run)
    };
    (quarters, above / below)
}

/// `quarters pi/2 + atan t`.
#[inline]
fn atan_angle_f64(quarters: f64, t: f64) -> f64 {
    let z = t * t;
    // (atan t - t) / t^3 in z = t^2, on |t| <= 1/2.
    let z2 = z * z;
    let odd = z2.mul_add(0.010116540328230401, 0.04186476206700673);
    let odd = odd.mul_add(z2, 0.058582967171497496);
    let odd = odd.mul_add(z2, 0.0769207388415125);
    let odd = odd.mul_add(z2, 0.11111110659582644);
    let odd = odd.mul_add(z2, 0.19999999999903104);
    let even = z2.mul_add(-0.027434502169902324, -0.051219958156062007);
    let even = even.mul_add(z2, -0.06663810305337076);
    let even = even.mul_add(z2, -0.09090896243120401);
    let even = even.mul_add(z2, -0.14285714276384964);
    let even = even.mul_add(z2, -0.3333333333333298);
    let p = odd.mul_add(z, even);
    angle_f64(quarters, t, t * z, p)
}

/// The inverse tangent, in [-pi/2, pi/2].
#[inline]
pub fn atan_f64(x: f64) -> f64 {
    let (quarters, t) = atan_reduce_f64(x.abs(), 1.0);
    atan_angle_f64(quarters, t).copysign(x)
}

/// Sides at the same angle as `rise` and `run`, whose sum is zero or near overflow.
#[inline]
fn atan2_rare_f64(rise: f64, run: f64) -> (f64, f64) {
    if rise == 0.0 && run == 0.0 {
        (0.0, 1.0)
    } else if rise == run {
        (1.0, 1.0)
    } else {
        (0.25 * rise, 0.25 * run)
    }
}

/// The angle of the point `(x, y)`, in [-pi, pi].
#[inline]
pub fn atan2_f64(y: f64, x: f64) -> f64 {
    let sum = y.abs() + x.abs();
    let (rise, run) =
        if sum > 0.0 && sum < 0.5 * f64::MAX { (y.abs(), x.abs()) } else { atan2_rare_f64(y.abs(), x.abs()) };
    let (quarters, t) = atan_reduce_f64(rise, run);
    // The sign bit decides, since -0 lies on the left.
    let (quarters, t) = if x.to_bits() >> 63 == 0 { (quarters, t) } else { (2.0 - quarters, -t) };
    atan_angle_f64(quarters, t).copysign(y)
}
