//! Logarithms: with `x = 2^e (1 + f)`, `ln x = e ln 2 + f + tail(f)`.

use super::exp::{LN_2_LO_F32, LN_2_LO_F64};
use super::float::{
    is_positive_normal_f32, is_positive_normal_f64, ordered_sum_f32, ordered_sum_f64, split_any_f32, split_any_f64,
    split_f32, split_f64,
};

/// Approximates `(ln(1 + f) - f) / f^2` on [-0.2929, 0.4143].
#[inline]
fn ln_poly_f32(f: f32) -> f32 {
    let f2 = f * f;
    let odd = f2.mul_add(0.08739002, 0.14916866);
    let odd = odd.mul_add(f2, 0.19962159);
    let odd = odd.mul_add(f2, 0.33333948);
    let even = f2.mul_add(-0.14309208, -0.16570084);
    let even = even.mul_add(f2, -0.25001785);
    let even = even.mul_add(f2, -0.4999999);
    odd.mul_add(f, even)
}

/// `ln(1 + f) - f + small`, for `f` from [`split_f32`].
#[inline]
fn ln_tail_f32(f: f32, small: f32) -> f32 {
    (f * f).mul_add(ln_poly_f32(f), small)
}

/// `ln(2^e (1 + f))`. `LN_2` happens to be so close in `f32` that its low part is not needed.
#[inline]
fn ln_of_split_f32(e: f32, f: f32) -> f32 {
    e.mul_add(std::f32::consts::LN_2, ln_tail_f32(f, f))
}

/// `ln(2^e (1 + f)) + small`: lets a caller put back the rounding error of the argument.
#[inline]
pub(super) fn ln_plus_f32(e: f32, f: f32, small: f32) -> f32 {
    e.mul_add(std::f32::consts::LN_2, f) + ln_tail_f32(f, e.mul_add(LN_2_LO_F32, small))
}

#[inline]
fn log2_of_split_f32(e: f32, f: f32) -> f32 {
    let small = f * 1.925963e-8; // what `LOG2_E` lacks
    let tail = ln_tail_f32(f, 0.0).mul_add(std::f32::consts::LOG2_E, small);
    e + f.mul_add(std::f32::consts::LOG2_E, tail)
}

#[inline]
fn log10_of_split_f32(e: f32, f: f32) -> f32 {
    // What `LOG10_2` and `LOG10_E` lack.
    let small = e.mul_add(-1.4320989e-8, f * -1.010305e-8);
    let tail = ln_tail_f32(f, 0.0).mul_add(std::f32::consts::LOG10_E, small);
    e.mul_add(std::f32::consts::LOG10_2, f.mul_add(std::f32::consts::LOG10_E, tail))
}

/// A logarithm of `x`, given its value `finite` for the case that `x` is positive and finite.
#[inline]
fn log_special_f32(x: f32, finite: f32) -> f32 {
    if x == 0.0 {
        f32::NEG_INFINITY
    } else if x == f32::INFINITY {
        x
    } else if x > 0.0 {
        finite
    } else {
        f32::NAN
    }
}

/// The natural logarithm.
#[inline]
pub fn ln_f32(x: f32) -> f32 {
    if !is_positive_normal_f32(x) {
        let (e, f) = split_any_f32(x);
        return log_special_f32(x, ln_of_split_f32(e, f));
    }
    let (e, f) = split_f32(x);
    ln_of_split_f32(e, f)
}

/// The base-2 logarithm, exact for powers of two.
#[inline]
pub fn log2_f32(x: f32) -> f32 {
    if !is_positive_normal_f32(x) {
        let (e, f) = split_any_f32(x);
        return log_special_f32(x, log2_of_split_f32(e, f));
    }
    let (e, f) = split_f32(x);
    log2_of_split_f32(e, f)
}

/// The base-10 logarithm, exact for powers of ten.
#[inline]
pub fn log10_f32(x: f32) -> f32 {
    if !is_positive_normal_f32(x) {
        let (e, f) = split_any_f32(x);
        return log_special_f32(x, log10_of_split_f32(e, f));
    }
    let (e, f) = split_f32(x);
    log10_of_split_f32(e, f)
}

/// `ln(1 + x)`, accurate near zero.
#[inline]
pub fn ln_1p_f32(x: f32) -> f32 {
    // The error term is wrong only where x is so large that it no longer counts.
    let (u, error) = ordered_sum_f32(1.0, x);
    if !is_positive_normal_f32(u) {
        return log_special_f32(u, 0.0);
    }
    let (e, f) = split_f32(u);
    ln_plus_f32(e, f, error / u).copysign(x)
}

/// `ln(1 + f) - f + small`, for `f` from [`split_f64`].
#[inline]
fn ln_tail_f64(f: f64, small: f64) -> f64 {
    // ln(1 + f) = 2 atanh(s), whose series is a third as long, and 2s = f - s f.
    let s = f / (f + 2.0);
    let z = s * s;
    // (2 atanh(s) - 2s) / s^3 in z = s^2, on |s| <= 0.1716.
    let z2 = z * z;
    let odd = z2.mul_add(0.15314051451573266, 0.2222219858653606);
    let odd = odd.mul_add(z2, 0.39999999999416264);
    let even = z2.mul_add(0.14796003832043922, 0.18183563997323077);
    let even = even.mul_add(z2, 0.28571428742166927);
    let even = even.mul_add(z2, 0.6666666666666734);
    let p = odd.mul_add(z, even);
    s.mul_add(z.mul_add(p, -f), small)
}

/// `ln(2^e (1 + f))`.
#[inline]
fn ln_of_split_f64(e: f64, f: f64) -> f64 {
    e.mul_add(std::f64::consts::LN_2, f) + ln_tail_f64(f, e * LN_2_LO_F64)
}

/// `ln(2^e (1 + f)) + small`: lets a caller put back the rounding error of the argument.
#[inline]
pub(super) fn ln_plus_f64(e: f64, f: f64, small: f64) -> f64 {
    e.mul_add(std::f64::consts::LN_2, f) + ln_tail_f64(f, e.mul_add(LN_2_LO_F64, small))
}

#[inline]
fn log2_of_split_f64(e: f64, f: f64) -> f64 {
    let small = f * 2.0355273740931033e-17; // what `LOG2_E` lacks
    let tail = ln_tail_f64(f, 0.0).mul_add(std::f64::consts::LOG2_E, small);
    e + f.mul_add(std::f64::consts::LOG2_E, tail)
}

#[inline]
fn log10_of_split_f64(e: f64, f: f64) -> f64 {
    // What `LOG10_2` and `LOG10_E` lack.
    let small = e.mul_add(-2.8037281277851704e-18, f * 1.098319650216765e-17);
    let tail = ln_tail_f64(f, 0.0).mul_add(std::f64::consts::LOG10_E, small);
    e.mul_add(std::f64::consts::LOG10_2, f.mul_add(std::f64::consts::LOG10_E, tail))
}

/// A logarithm of `x`, given its value `finite` for the case that `x` is positive and finite.
#[inline]
fn log_special_f64(x: f64, finite: f64) -> f64 {
    if x == 0.0 {
        f64::NEG_INFINITY
    } else if x == f64::INFINITY {
        x
    } else if x > 0.0 {
        finite
    } else {
        f64::NAN
    }
}

/// The natural logarithm.
#[inline]
pub fn ln_f64(x: f64) -> f64 {
    if !is_positive_normal_f64(x) {
        let (e, f) = split_any_f64(x);
        return log_special_f64(x, ln_of_split_f64(e, f));
    }
    let (e, f) = split_f64(x);
    ln_of_split_f64(e, f)
}

/// The base-2 logarithm, exact for powers of two.
#[inline]
pub fn log2_f64(x: f64) -> f64 {
    if !is_positive_normal_f64(x) {
        let (e, f) = split_any_f64(x);
        return log_special_f64(x, log2_of_split_f64(e, f));
    }
    let (e, f) = split_f64(x);
    log2_of_split_f64(e, f)
}

/// The base-10 logarithm, exact for powers of ten.
#[inline]
pub fn log10_f64(x: f64) -> f64 {
    if !is_positive_normal_f64(x) {
        let (e, f) = split_any_f64(x);
        return log_special_f64(x, log10_of_split_f64(e, f));
    }
    let (e, f) = split_f64(x);
    log10_of_split_f64(e, f)
}

/// `ln(1 + x)`, accurate near zero.
#[inline]
pub fn ln_1p_f64(x: f64) -> f64 {
    // The error term is wrong only where x is so large that it no longer counts.
    let (u, error) = ordered_sum_f64(1.0, x);
    if !is_positive_normal_f64(u) {
        return log_special_f64(u, 0.0);
    }
    let (e, f) = split_f64(u);
    ln_plus_f64(e, f, error / u).copysign(x)
}
