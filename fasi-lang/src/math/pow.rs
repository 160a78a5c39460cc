//! Powers: `e^(y ln x)`, with the logarithm and the product carried as two-float sums.
//!
//! The exponential multiplies the logarithm's relative error by up to 88 (`f32`) or 710 (`f64`),
//! hence the extra precision.

use super::exp::{
    EXP_NORMAL_F32, EXP_NORMAL_F64, EXP_SATURATED_F32, EXP_SATURATED_F64, LN_2_LO_F32, LN_2_LO_F64, exp_poly_f32,
    exp_poly_f64, exp_reduce_f32, exp_reduce_f64,
};
use super::float::{
    exact_product_f32, exact_product_f64, is_positive_normal_f32, is_positive_normal_f64, ordered_sum_f32,
    ordered_sum_f64, scale_f32, scale_f64, scale_far_f32, scale_far_f64, split_any_f32, split_any_f64, split_f32,
    split_f64,
};

/// ln 2 cut short, so that its product with any exponent is exact.
const LN_2_SHORT_F32: f32 = 0.69314575;
const LN_2_REST_F32: f32 = 1.4286068e-6;
const TWELFTH_F32: f32 = 1.0 / 12.0;
const TWELFTH_LO_F32: f32 = -2.483527e-9;

/// `ln(2^e (1 + f))` as `hi + lo`, good to about 32 bits.
#[inline]
fn pow_ln_f32(e: f32, f: f32) -> (f32, f32) {
    // ln(1 + f) = 2 atanh(s/2) = s + s^3 w, where s = f / (1 + f/2) and w is close to 1/12.
    let inverse = 1.0 / f.mul_add(0.5, 1.0);
    let s = f * inverse;
    let s_lo = s.mul_add(-0.5 * f, f - s) * inverse;
    let (z, z_lo) = exact_product_f32(s, s);
    let (cube, cube_lo) = exact_product_f32(s, z);
    let cube_lo = s.mul_add(z_lo, cube_lo);
    // (w - 1/12) / z in z = s^2, on |s| <= 0.3432.
    let p = z.mul_add(4.5741993e-4, 0.002230241);
    let p = p.mul_add(z, 0.012500048);
    let (w, w_lo) = ordered_sum_f32(TWELFTH_F32, p.mul_add(z, TWELFTH_LO_F32));

    let hi = cube.mul_add(w, s);
    let lo = cube.mul_add(w, s - hi);
    let lo = cube.mul_add(w_lo, cube_lo.mul_add(w, lo));
    // The derivative with respect to s is 1 / (1 - z/4).
    let slope = z.mul_add(0.25, 1.0);
    let lo = s_lo.mul_add(slope, lo);

    let (sum, sum_lo) = ordered_sum_f32(e * LN_2_SHORT_F32, hi);
    (sum, e.mul_add(LN_2_REST_F32, lo) + sum_lo)
}

/// `(p, n + ROUNDER)` with `e^(t + t_lo) = p 2^n`. Only the last addition rounds by much, so a
/// power that is representable comes out exactly.
#[inline]
fn pow_exp_f32(t: f32, t_lo: f32) -> (f32, f32) {
    let (rounded, n, r_hi) = exp_reduce_f32(t);
    let r_lo = n.mul_add(-LN_2_LO_F32, t_lo);
    let r = r_hi + r_lo;
    let (hi, lo) = ordered_sum_f32(1.0, r_hi);
    (hi + (r * r).mul_add(exp_poly_f32(r), lo + r_lo), rounded)
}

/// Finishes `x^y` from `t = y ln |x|` and its exponential, when `x` or the result is not a
/// positive normal number.
#[inline]
fn pow_rare_f32(x: f32, y: f32, t: f32, p: f32, rounded: f32) -> f32 {
    let a = x.abs();
    let finite = a > 0.0 && a < f32::INFINITY;
    let magnitude = if a == 1.0 {
        1.0
    } else if finite && t.abs() < EXP_SATURATED_F32 {
        scale_far_f32(p, rounded)
    } else if (a > 1.0) == (y > 0.0) {
        f32::INFINITY
    } else {
        0.0
    };
    let whole = y.trunc() == y;
    let odd = whole && (0.5 * y).trunc() != 0.5 * y;
    if x == 1.0 || y == 0.0 {
        1.0
    } else if x.is_nan() || y.is_nan() || (x < 0.0 && finite && !whole) {
        f32::NAN
    } else if odd {
        magnitude.copysign(x)
    } else {
        magnitude
    }
}

/// `x^y`, with the special cases of C99.
#[inline]
pub fn pow_f32(x: f32, y: f32) -> f32 {
    // Two tests around one core, so that negative bases do not pay for the core twice.
    let ordinary = is_positive_normal_f32(x);
    let (e, f) = if ordinary { split_f32(x) } else { split_any_f32(x.abs()) };
    let (ln, ln_lo) = pow_ln_f32(e, f);
    let (t, t_lo) = exact_product_f32(y, ln);
    let (p, rounded) = pow_exp_f32(t, y.mul_add(ln_lo, t_lo));
    if !(ordinary && t.abs() < EXP_NORMAL_F32) {
        return pow_rare_f32(x, y, t, p, rounded);
    }
    scale_f32(p, rounded)
}

/// ln 2 cut short, so that its product with any exponent is exact.
const LN_2_SHORT_F64: f64 = 0.6931471805598903;
const LN_2_REST_F64: f64 = 5.497923018708371e-14;
const TWELFTH_F64: f64 = 1.0 / 12.0;
const TWELFTH_LO_F64: f64 = 4.625929269271485e-18;

/// `ln(2^e (1 + f))` as `hi + lo`, good to about 64 bits.
#[inline]
fn pow_ln_f64(e: f64, f: f64) -> (f64, f64) {
    // ln(1 + f) = 2 atanh(s/2) = s + s^3 w, where s = f / (1 + f/2) and w is close to 1/12.
    let inverse = 1.0 / f.mul_add(0.5, 1.0);
    let s = f * inverse;
    let s_lo = s.mul_add(-0.5 * f, f - s) * inverse;
    let (z, z_lo) = exact_product_f64(s, s);
    let (cube, cube_lo) = exact_product_f64(s, z);
    let cube_lo = s.mul_add(z_lo, cube_lo);
    // (w - 1/12) / z in z = s^2, on |s| <= 0.3432.
    let z2 = z * z;
    let odd = z2.mul_add(4.045654164543648e-6, 8.877824392794865e-5);
    let odd = odd.mul_add(z2, 0.0022321428570390117);
    let even = z2.mul_add(1.0068150193472572e-6, 1.8782663540312384e-5);
    let even = even.mul_add(z2, 4.340277835938555e-4);
    let even = even.mul_add(z2, 0.012500000000000705);
    let p = odd.mul_add(z, even);
    let (w, w_lo) = ordered_sum_f64(TWELFTH_F64, p.mul_add(z, TWELFTH_LO_F64));

    let hi = cube.mul_add(w, s);
    let lo = cube.mul_add(w, s - hi);
    let lo = cube.mul_add(w_lo, cube_lo.mul_add(w, lo));
    // The derivative with respect to s is 1 / (1 - z/4).
    let slope = z.mul_add(0.0625, 0.25).mul_add(z, 1.0);
    let lo = s_lo.mul_add(slope, lo);

    let (sum, sum_lo) = ordered_sum_f64(e * LN_2_SHORT_F64, hi);
    (sum, e.mul_add(LN_2_REST_F64, lo) + sum_lo)
}

/// `(p, n + ROUNDER)` with `e^(t + t_lo) = p 2^n`. Only the last addition rounds by much, so a
/// power that is representable comes out exactly.
#[inline]
fn pow_exp_f64(t: f64, t_lo: f64) -> (f64, f64) {
    let (rounded, n, r_hi) = exp_reduce_f64(t);
    let r_lo = n.mul_add(-LN_2_LO_F64, t_lo);
    let r = r_hi + r_lo;
    let (hi, lo) = ordered_sum_f64(1.0, r_hi);
    (hi + (r * r).mul_add(exp_poly_f64(r), lo + r_lo), rounded)
}

/// Finishes `x^y` from `t = y ln |x|` and its exponential, when `x` or the result is not a
/// positive normal number.
#[inline]
fn pow_rare_f64(x: f64, y: f64, t: f64, p: f64, rounded: f64) -> f64 {
    let a = x.abs();
    let finite = a > 0.0 && a < f64::INFINITY;
    let magnitude = if a == 1.0 {
        1.0
    } else if finite && t.abs() < EXP_SATURATED_F64 {
        scale_far_f64(p, rounded)
    } else if (a > 1.0) == (y > 0.0) {
        f64::INFINITY
    } else {
        0.0
    };
    let whole = y.trunc() == y;
    let odd = whole && (0.5 * y).trunc() != 0.5 * y;
    if x == 1.0 || y == 0.0 {
        1.0
    } else if x.is_nan() || y.is_nan() || (x < 0.0 && finite && !whole) {
        f64::NAN
    } else if odd {
        magnitude.copysign(x)
    } else {
        magnitude
    }
}

/// `x^y`, with the special cases of C99.
#[inline]
pub fn pow_f64(x: f64, y: f64) -> f64 {
    // Two tests around one core, so that negative bases do not pay for the core twice.
    let ordinary = is_positive_normal_f64(x);
    let (e, f) = if ordinary { split_f64(x) } else { split_any_f64(x.abs()) };
    let (ln, ln_lo) = pow_ln_f64(e, f);
    let (t, t_lo) = exact_product_f64(y, ln);
    let (p, rounded) = pow_exp_f64(t, y.mul_add(ln_lo, t_lo));
    if !(ordinary && t.abs() < EXP_NORMAL_F64) {
        return pow_rare_f64(x, y, t, p, rounded);
    }
    scale_f64(p, rounded)
}
