//! The remainder of a truncating division, which is always exact.

/// 2^23: a rounded quotient below this is at most one too high after truncation.
const FMOD_QUOTIENT_F32: f32 = 1.0 / f32::EPSILON;

/// `a % b` for `a >= 0`, a finite `b > 0` and `quotient = a / b` up to [`FMOD_QUOTIENT_F32`].
#[inline]
fn fmod_step_f32(a: f32, b: f32, quotient: f32) -> f32 {
    let r = quotient.trunc().mul_add(-b, a);
    if r < 0.0 { r + b } else { r }
}

/// `a % b` for any magnitudes: long division in base [`FMOD_QUOTIENT_F32`].
#[inline]
fn fmod_rare_f32(a: f32, b: f32) -> f32 {
    if !(a < f32::INFINITY && b > 0.0) {
        return f32::NAN;
    }
    if a < b {
        return a;
    }
    let mut divisor = b;
    while divisor * FMOD_QUOTIENT_F32 <= a {
        divisor *= FMOD_QUOTIENT_F32;
    }
    let mut r = fmod_step_f32(a, divisor, a / divisor);
    while divisor > b {
        divisor *= f32::EPSILON;
        r = fmod_step_f32(r, divisor, r / divisor);
    }
    r
}

/// `x % y`: exact, with the sign of `x`.
#[inline]
pub fn fmod_f32(x: f32, y: f32) -> f32 {
    let (a, b) = (x.abs(), y.abs());
    let quotient = a / b;
    if !(quotient < FMOD_QUOTIENT_F32 && b < f32::INFINITY) {
        return fmod_rare_f32(a, b).copysign(x);
    }
    fmod_step_f32(a, b, quotient).copysign(x)
}

/// 2^52: a rounded quotient below this is at most one too high after truncation.
const FMOD_QUOTIENT_F64: f64 = 1.0 / f64::EPSILON;

/// `a % b` for `a >= 0`, a finite `b > 0` and `quotient = a / b` up to [`FMOD_QUOTIENT_F64`].
#[inline]
fn fmod_step_f64(a: f64, b: f64, quotient: f64) -> f64 {
    let r = quotient.trunc().mul_add(-b, a);
    if r < 0.0 { r + b } else { r }
}

/// `a % b` for any magnitudes: long division in base [`FMOD_QUOTIENT_F64`].
#[inline]
fn fmod_rare_f64(a: f64, b: f64) -> f64 {
    if !(a < f64::INFINITY && b > 0.0) {
        return f64::NAN;
    }
    if a < b {
        return a;
    }
    let mut divisor = b;
    while divisor * FMOD_QUOTIENT_F64 <= a {
        divisor *= FMOD_QUOTIENT_F64;
    }
    let mut r = fmod_step_f64(a, divisor, a / divisor);
    while divisor > b {
        divisor *= f64::EPSILON;
        r = fmod_step_f64(r, divisor, r / divisor);
    }
    r
}

/// `x % y`: exact, with the sign of `x`.
#[inline]
pub fn fmod_f64(x: f64, y: f64) -> f64 {
    let (a, b) = (x.abs(), y.abs());
    let quotient = a / b;
    if !(quotient < FMOD_QUOTIENT_F64 && b < f64::INFINITY) {
        return fmod_rare_f64(a, b).copysign(x);
    }
    fmod_step_f64(a, b, quotient).copysign(x)
}
