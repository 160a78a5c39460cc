//! Exponentials: `2^n` times a polynomial in what is left of the argument.

use super::float::{
    ROUNDER_F32, ROUNDER_F64, ordered_sum_f32, ordered_sum_f64, scale_f32, scale_f64, scale_far_f32, scale_far_f64,
};

/// What `LN_2` lacks of ln 2.
pub(super) const LN_2_LO_F32: f32 = -1.9046542e-9;
/// Below this magnitude `e^x` is a normal number.
pub(super) const EXP_NORMAL_F32: f32 = 87.0;
/// Beyond this magnitude `e^x` and `2^x` are zero or infinite.
pub(super) const EXP_SATURATED_F32: f32 = 160.0;

/// `(n + ROUNDER, n, r)` with `x = n LN_2 + r` exactly and `|r|` at most about ln(2)/2.
#[inline]
pub(super) fn exp_reduce_f32(x: f32) -> (f32, f32, f32) {
    let rounded = x.mul_add(std::f32::consts::LOG2_E, ROUNDER_F32);
    let n = rounded - ROUNDER_F32;
    (rounded, n, n.mul_add(-std::f32::consts::LN_2, x))
}

/// Approximates `(e^r - 1 - r) / r^2` on `|r| <= 0.3467`.
#[inline]
pub(super) fn exp_poly_f32(r: f32) -> f32 {
    let p = r.mul_add(0.0013821059, 0.008368675);
    let p = p.mul_add(r, 0.041668262);
    let p = p.mul_add(r, 0.16666521);
    p.mul_add(r, 0.49999994)
}

/// `(p, n + ROUNDER)` with `e^x = p 2^n`.
#[inline]
pub(super) fn exp_parts_f32(x: f32) -> (f32, f32) {
    let (rounded, n, r) = exp_reduce_f32(x);
    let r = n.mul_add(-LN_2_LO_F32, r);
    (exp_poly_f32(r).mul_add(r, 1.0).mul_add(r, 1.0), rounded)
}

/// Scales the parts of an exponential of `x` whose result may not be normal.
#[inline]
pub(super) fn exp_rare_f32(x: f32, p: f32, rounded: f32) -> f32 {
    if x > EXP_SATURATED_F32 {
        f32::INFINITY
    } else if x < -EXP_SATURATED_F32 {
        0.0
    } else {
        scale_far_f32(p, rounded)
    }
}

/// `e^x`.
#[inline]
pub fn exp_f32(x: f32) -> f32 {
    let (p, rounded) = exp_parts_f32(x);
    if !(x.abs() < EXP_NORMAL_F32) {
        return exp_rare_f32(x, p, rounded);
    }
    scale_f32(p, rounded)
}

/// `2^x`, exact for integers.
#[inline]
pub fn exp2_f32(x: f32) -> f32 {
    let rounded = x + ROUNDER_F32;
    let r = x - (rounded - ROUNDER_F32);
    // (2^r - 1) / r on |r| <= 1/2.
    let p = r.mul_add(1.5326473e-4, 0.0013390806);
    let p = p.mul_add(r, 0.009618506);
    let p = p.mul_add(r, 0.0555036);
    let p = p.mul_add(r, 0.24022648);
    let p = p.mul_add(r, std::f32::consts::LN_2);
    let p = p.mul_add(r, 1.0);
    if !(x.abs() < 126.0) {
        return exp_rare_f32(x, p, rounded);
    }
    scale_f32(p, rounded)
}

/// `e^x - 1`, accurate near zero.
#[inline]
pub fn exp_m1_f32(x: f32) -> f32 {
    if !(x.abs() < EXP_NORMAL_F32) {
        return exp_f32(x) - 1.0;
    }
    let (rounded, n, r_hi) = exp_reduce_f32(x);
    let r_lo = n * -LN_2_LO_F32;
    let r = r_hi + r_lo;
    // (e^r - 1 - r) / r^2 on |r| <= 0.3466, one term longer than `exp` needs.
    let p = r.mul_add(1.9760436e-4, 0.0013932331);
    let p = p.mul_add(r, 0.008333547);
    let p = p.mul_add(r, 0.041666493);
    let p = p.mul_add(r, 0.16666666);
    let p = p.mul_add(r, 0.5);
    let tail = (r * r).mul_add(p, r_lo);
    // The leading terms of (2^n - 1) + 2^n (r_hi + tail) can cancel, so their sum is kept exact.
    let power = scale_f32(1.0, rounded);
    let (hi, lo) = ordered_sum_f32(power - 1.0, power * r_hi);
    (hi + power.mul_add(tail, lo)).copysign(x)
}

/// What `LN_2` lacks of ln 2.
pub(super) const LN_2_LO_F64: f64 = 2.3190468138462996e-17;
/// Below this magnitude `e^x` is a normal number.
pub(super) const EXP_NORMAL_F64: f64 = 708.0;
/// Beyond this magnitude `e^x` and `2^x` are zero or infinite.
pub(super) const EXP_SATURATED_F64: f64 = 1100.0;

/// `(n + ROUNDER, n, r)` with `x = n LN_2 + r` exactly and `|r|` at most about ln(2)/2.
#[inline]
pub(super) fn exp_reduce_f64(x: f64) -> (f64, f64, f64) {
    let rounded = x.mul_add(std::f64::consts::LOG2_E, ROUNDER_F64);
    let n = rounded - ROUNDER_F64;
    (rounded, n, n.mul_add(-std::f64::consts::LN_2, x))
}

/// Approximates `(e^r - 1 - r) / r^2` on `|r| <= 0.3467`.
#[inline]
pub(super) fn exp_poly_f64(r: f64) -> f64 {
    let r2 = r * r;
    let odd = r2.mul_add(2.5006711676202834e-8, 2.7557560812501286e-6);
    let odd = odd.mul_add(r2, 1.9841269542555077e-4);
    let odd = odd.mul_add(r2, 0.008333333333472625);
    let odd = odd.mul_add(r2, 0.1666666666666646);
    let even = r2.mul_add(2.763025276355677e-7, 2.48014930251195e-5);
    let even = even.mul_add(r2, 0.0013888888943818217);
    let even = even.mul_add(r2, 0.0416666666665285);
    let even = even.mul_add(r2, 0.5000000000000011);
    odd.mul_add(r, even)
}

/// `(p, n + ROUNDER)` with `e^x = p 2^n`.
#[inline]
pub(super) fn exp_parts_f64(x: f64) -> (f64, f64) {
    let (rounded, n, r) = exp_reduce_f64(x);
    let r = n.mul_add(-LN_2_LO_F64, r);
    (exp_poly_f64(r).mul_add(r, 1.0).mul_add(r, 1.0), rounded)
}

/// Scales the parts of an exponential of `x` whose result may not be normal.
#[inline]
pub(super) fn exp_rare_f64(x: f64, p: f64, rounded: f64) -> f64 {
    if x > EXP_SATURATED_F64 {
        f64::INFINITY
    } else if x < -EXP_SATURATED_F64 {
        0.0
    } else {
        scale_far_f64(p, rounded)
    }
}

/// `e^x`.
#[inline]
pub fn exp_f64(x: f64) -> f64 {
    let (p, rounded) = exp_parts_f64(x);
    if !(x.abs() < EXP_NORMAL_F64) {
        return exp_rare_f64(x, p, rounded);
    }
    scale_f64(p, rounded)
}

/// `2^x`, exact for integers.
#[inline]
pub fn exp2_f64(x: f64) -> f64 {
    let rounded = x + ROUNDER_F64;
    let r = x - (rounded - ROUNDER_F64);
    // (2^r - 1) / r on |r| <= 1/2.
    let r2 = r * r;
    let odd = r2.mul_add(7.073232585635619e-9, 1.3215438838098247e-6);
    let odd = odd.mul_add(r2, 1.540353044903303e-4);
    let odd = odd.mul_add(r2, 0.009618129107601606);
    let odd = odd.mul_add(r2, 0.24022650695910108);
    let even = r2.mul_add(4.4389211662637204e-10, 1.0178159598114872e-7);
    let even = even.mul_add(r2, 1.5252733635230025e-5);
    let even = even.mul_add(r2, 0.0013333558146544787);
    let even = even.mul_add(r2, 0.05550410866482173);
    let even = even.mul_add(r2, std::f64::consts::LN_2);
    let p = odd.mul_add(r, even);
    let p = p.mul_add(r, 1.0);
    if !(x.abs() < 1022.0) {
        return exp_rare_f64(x, p, rounded);
    }
    scale_f64(p, rounded)
}

/// `e^x - 1`, accurate near zero.
#[inline]
pub fn exp_m1_f64(x: f64) -> f64 {
    if !(x.abs() < EXP_NORMAL_F64) {
        return exp_f64(x) - 1.0;
    }
    let (rounded, n, r_hi) = exp_reduce_f64(x);
    let r_lo = n * -LN_2_LO_F64;
    let r = r_hi + r_lo;
    // (e^r - 1 - r) / r^2 on |r| <= 0.3466, one term longer than `exp` needs.
    let r2 = r * r;
    let odd = r2.mul_add(2.5108650293810607e-8, 2.7557245205984755e-6);
    let odd = odd.mul_add(r2, 1.9841269885346948e-4);
    let odd = odd.mul_add(r2, 0.008333333333321775);
    let odd = odd.mul_add(r2, 0.16666666666666677);
    let even = r2.mul_add(2.089804500576326e-9, 2.7557315622877453e-7);
    let even = even.mul_add(r2, 2.48015872950509e-5);
    let even = even.mul_add(r2, 0.0013888888888886717);
    let even = even.mul_add(r2, 0.04166666666666669);
    let even = even.mul_add(r2, 0.5);
    let p = odd.mul_add(r, even);
    let tail = (r * r).mul_add(p, r_lo);
    // The leading terms of (2^n - 1) + 2^n (r_hi + tail) can cancel, so their sum is kept exact.
    let power = scale_f64(1.0, rounded);
    let (hi, lo) = ordered_sum_f64(power - 1.0, power * r_hi);
    (hi + power.mul_add(tail, lo)).copysign(x)
}
