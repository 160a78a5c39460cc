//! Hyperbolic functions and their inverses.

use super::exp::{
    LN_2_LO_F32, LN_2_LO_F64, exp_parts_f32, exp_parts_f64, exp_rare_f32, exp_rare_f64, exp_reduce_f32, exp_reduce_f64,
};
use super::float::{
    ROUNDER_F32, ROUNDER_F64, exact_product_f32, exact_product_f64, exact_sum_f32, exact_sum_f64, ordered_sum_f32,
    ordered_sum_f64, scale_f32, scale_f64, split_f32, split_f64,
};
use super::log::{ln_plus_f32, ln_plus_f64};

/// Below this, `x^2` vanishes beside 1.
const SQUARE_VANISHES_F32: f32 = 1.0 / SQUARE_DOMINATES_F32;
/// Above this, 1 vanishes beside `x^2`.
const SQUARE_DOMINATES_F32: f32 = 4096.0;

/// `(sinh a, cosh a)`, from the addition formulas with `a = n ln 2 + r`. Needs no division.
#[inline]
fn sinh_cosh_f32(a: f32) -> (f32, f32) {
    let (rounded, n, r_hi) = exp_reduce_f32(a);
    let r_lo = n * -LN_2_LO_F32;
    let r = r_hi + r_lo;
    let z = r * r;
    // (sinh r - r) / r^3 in z = r^2, on |r| <= 0.3466.
    let s = z.mul_add(0.0083665345, 0.16666543);
    let sinh_tail = (z * r).mul_add(s, r_lo);
    // (cosh r - 1) / r^2, likewise.
    let c = z.mul_add(0.0013935452, 0.04166646);
    let c = c.mul_add(z, 0.5);
    let cosh_tail = z * c;

    let up = scale_f32(0.5, rounded);
    let down = scale_f32(0.5, ROUNDER_F32 - n);
    let (sinh_n, cosh_n) = (up - down, up + down);
    let sinh = cosh_n.mul_add(r_hi, cosh_n.mul_add(sinh_tail, sinh_n * cosh_tail));
    // `cosh_n` may be rounded, so its two halves are added separately.
    let cosh = sinh_n.mul_add(sinh_tail, cosh_n.mul_add(cosh_tail, down));
    (sinh_n + sinh, up + sinh_n.mul_add(r_hi, cosh))
}

/// `e^a / 2`, which is finite a little beyond where `e^a` is.
#[inline]
fn half_exp_f32(a: f32) -> f32 {
    let (p, rounded) = exp_parts_f32(a);
    exp_rare_f32(a, p, rounded - 1.0)
}

/// The hyperbolic sine.
#[inline]
pub fn sinh_f32(x: f32) -> f32 {
    if !(x.abs() < 86.0) {
        return half_exp_f32(x.abs()).copysign(x);
    }
    let (sinh, _) = sinh_cosh_f32(x.abs());
    sinh.copysign(x)
}

/// The hyperbolic cosine.
#[inline]
pub fn cosh_f32(x: f32) -> f32 {
    if !(x.abs() < 86.0) {
        return half_exp_f32(x.abs());
    }
    let (_, cosh) = sinh_cosh_f32(x.abs());
    cosh
}

/// The hyperbolic tangent.
#[inline]
pub fn tanh_f32(x: f32) -> f32 {
    let a = x.abs();
    let y = if a >= 0.75 {
        // The result is 1 long before the exponential overflows.
        let (p, rounded) = exp_parts_f32(if a < 20.0 { 2.0 * a } else { 40.0 });
        1.0 - 2.0 / (scale_f32(p, rounded) + 1.0)
    } else {
        let z = a * a;
        // (tanh a - a) / a^3 in z = a^2, on |a| <= 0.75.
        let p = z.mul_add(0.0017417567, -0.0076658125);
        let p = p.mul_add(z, 0.021457793);
        let p = p.mul_add(z, -0.053894535);
        let p = p.mul_add(z, 0.1333272);
        let p = p.mul_add(z, -0.33333316);
        (z * a).mul_add(p, a)
    };
    y.copysign(x)
}

/// `ln(a + sqrt(a^2 + one))`, where `one` is 1 or -1 and the root is not zero.
#[inline]
fn ln_plus_root_f32(a: f32, one: f32) -> f32 {
    if !(a < SQUARE_DOMINATES_F32) {
        let (e, f) = split_f32(a);
        return if a < f32::INFINITY { ln_plus_f32(e + 1.0, f, 0.0) } else { a };
    }
    // The logarithm's argument can be close to 1, so every rounding error is carried along.
    let (square, square_lo) = exact_product_f32(a, a);
    let (w, w_lo) = exact_sum_f32(square, one);
    let root = a.mul_add(a, one).sqrt();
    let root_lo = (root.mul_add(-root, w) + (w_lo + square_lo)) / (2.0 * root);
    let (u, u_lo) = exact_sum_f32(a, root);
    let (e, f) = split_f32(u);
    ln_plus_f32(e, f, (u_lo + root_lo) / u)
}

/// The inverse hyperbolic sine.
#[inline]
pub fn asinh_f32(x: f32) -> f32 {
    if x.abs() < SQUARE_VANISHES_F32 { x } else { ln_plus_root_f32(x.abs(), 1.0).copysign(x) }
}

/// The inverse hyperbolic cosine.
#[inline]
pub fn acosh_f32(x: f32) -> f32 {
    if !(x > 1.0) {
        return if x == 1.0 { 0.0 } else { f32::NAN };
    }
    ln_plus_root_f32(x, -1.0)
}

/// The inverse hyperbolic tangent.
#[inline]
pub fn atanh_f32(x: f32) -> f32 {
    let a = x.abs();
    if !(a < 1.0) {
        return if a == 1.0 { x * f32::INFINITY } else { f32::NAN };
    }
    // ln((1 + a) / (1 - a)) / 2, with the quotient's relative error added back.
    let (above, above_lo) = ordered_sum_f32(1.0, a);
    let (below, below_lo) = ordered_sum_f32(1.0, -a);
    let q = above / below;
    let error = (q.mul_add(-below, above) + q.mul_add(-below_lo, above_lo)) / above;
    let (e, f) = split_f32(q);
    if a < SQUARE_VANISHES_F32 { x } else { (0.5 * ln_plus_f32(e, f, error)).copysign(x) }
}

/// Below this, `x^2` vanishes beside 1.
const SQUARE_VANISHES_F64: f64 = 1.0 / SQUARE_DOMINATES_F64;
/// Above this, 1 vanishes beside `x^2`.
const SQUARE_DOMINATES_F64: f64 = 67_108_864.0;

/// `(sinh a, cosh a)`, from the addition formulas with `a = n ln 2 + r`. Needs no division.
#[inline]
fn sinh_cosh_f64(a: f64) -> (f64, f64) {
    let (rounded, n, r_hi) = exp_reduce_f64(a);
    let r_lo = n * -LN_2_LO_F64;
    let r = r_hi + r_lo;
    let z = r * r;
    // (sinh r - r) / r^3 in z = r^2, on |r| <= 0.3466.
    let s = z.mul_add(2.51093550029154e-8, 2.755724337652073e-6);
    let s = s.mul_add(z, 1.9841269886867148e-4);
    let s = s.mul_add(z, 0.008333333333321376);
    let s = s.mul_add(z, 0.16666666666666677);
    let sinh_tail = (z * r).mul_add(s, r_lo);
    // (cosh r - 1) / r^2, likewise.
    let c = z.mul_add(2.092181022861141e-9, 2.75572517191909e-7);
    let c = c.mul_add(z, 2.480158734928141e-5);
    let c = c.mul_add(z, 0.0013888888888873264);
    let c = c.mul_add(z, 0.041666666666666685);
    let c = c.mul_add(z, 0.5);
    let cosh_tail = z * c;

    let up = scale_f64(0.5, rounded);
    let down = scale_f64(0.5, ROUNDER_F64 - n);
    let (sinh_n, cosh_n) = (up - down, up + down);
    let sinh = cosh_n.mul_add(r_hi, cosh_n.mul_add(sinh_tail, sinh_n * cosh_tail));
    // `cosh_n` may be rounded, so its two halves are added separately.
    let cosh = sinh_n.mul_add(sinh_tail, cosh_n.mul_add(cosh_tail, down));
    (sinh_n + sinh, up + sinh_n.mul_add(r_hi, cosh))
}

/// `e^a / 2`, which is finite a little beyond where `e^a` is.
#[inline]
fn half_exp_f64(a: f64) -> f64 {
    let (p, rounded) = exp_parts_f64(a);
    exp_rare_f64(a, p, rounded - 1.0)
}

/// The hyperbolic sine.
#[inline]
pub fn sinh_f64(x: f64) -> f64 {
    if !(x.abs() < 707.0) {
        return half_exp_f64(x.abs()).copysign(x);
    }
    let (sinh, _) = sinh_cosh_f64(x.abs());
    sinh.copysign(x)
}

/// The hyperbolic cosine.
#[inline]
pub fn cosh_f64(x: f64) -> f64 {
    if !(x.abs() < 707.0) {
        return half_exp_f64(x.abs());
    }
    let (_, cosh) = sinh_cosh_f64(x.abs());
    cosh
}

/// The hyperbolic tangent.
#[inline]
pub fn tanh_f64(x: f64) -> f64 {
    let a = x.abs();
    let y = if a >= 0.75 {
        // The result is 1 long before the exponential overflows.
        let (p, rounded) = exp_parts_f64(if a < 20.0 { 2.0 * a } else { 40.0 });
        1.0 - 2.0 / (scale_f64(p, rounded) + 1.0)
    } else {
        let z = a * a;
        // (tanh a - a) / a^3 in z = a^2, on |a| <= 0.75.
        let z2 = z * z;
        let odd = z2.mul_add(9.493914965337343e-6, 9.344519200243233e-5);
        let odd = odd.mul_add(z2, 5.895600298501936e-4);
        let odd = odd.mul_add(z2, 0.0035921121507751586);
        let odd = odd.mul_add(z2, 0.02186948842393859);
        let odd = odd.mul_add(z2, 0.13333333333324343);
        let even = z2.mul_add(-1.486088005169835e-6, -3.361944620292582e-5);
        let even = even.mul_add(z2, -2.376214431568631e-4);
        let even = even.mul_add(z2, -0.0014557313774334838);
        let even = even.mul_add(z2, -0.008863233867006994);
        let even = even.mul_add(z2, -0.05396825396377886);
        let even = even.mul_add(z2, -0.3333333333333327);
        let p = odd.mul_add(z, even);
        (z * a).mul_add(p, a)
    };
    y.copysign(x)
}

/// `ln(a + sqrt(a^2 + one))`, where `one` is 1 or -1 and the root is not zero.
#[inline]
fn ln_plus_root_f64(a: f64, one: f64) -> f64 {
    if !(a < SQUARE_DOMINATES_F64) {
        let (e, f) = split_f64(a);
        return if a < f64::INFINITY { ln_plus_f64(e + 1.0, f, 0.0) } else { a };
    }
    // The logarithm's argument can be close to 1, so every rounding error is carried along.
    let (square, square_lo) = exact_product_f64(a, a);
    let (w, w_lo) = exact_sum_f64(square, one);
    let root = a.mul_add(a, one).sqrt();
    let root_lo = (root.mul_add(-root, w) + (w_lo + square_lo)) / (2.0 * root);
    let (u, u_lo) = exact_sum_f64(a, root);
    let (e, f) = split_f64(u);
    ln_plus_f64(e, f, (u_lo + root_lo) / u)
}

/// The inverse hyperbolic sine.
#[inline]
pub fn asinh_f64(x: f64) -> f64 {
    if x.abs() < SQUARE_VANISHES_F64 { x } else { ln_plus_root_f64(x.abs(), 1.0).copysign(x) }
}

/// The inverse hyperbolic cosine.
#[inline]
pub fn acosh_f64(x: f64) -> f64 {
    if !(x > 1.0) {
        return if x == 1.0 { 0.0 } else { f64::NAN };
    }
    ln_plus_root_f64(x, -1.0)
}

/// The inverse hyperbolic tangent.
#[inline]
pub fn atanh_f64(x: f64) -> f64 {
    let a = x.abs();
    if !(a < 1.0) {
        return if a == 1.0 { x * f64::INFINITY } else { f64::NAN };
    }
    // ln((1 + a) / (1 - a)) / 2, with the quotient's relative error added back.
    let (above, above_lo) = ordered_sum_f64(1.0, a);
    let (below, below_lo) = ordered_sum_f64(1.0, -a);
    let q = above / below;
    let error = (q.mul_add(-below, above) + q.mul_add(-below_lo, above_lo)) / above;
    let (e, f) = split_f64(q);
    if a < SQUARE_VANISHES_F64 { x } else { (0.5 * ln_plus_f64(e, f, error)).copysign(x) }
}
