// The remainder of a truncating division, which is always exact.

/// A rounded quotient below this is at most one too high after truncation.
const FMOD_QUOTIENT: Real = 1.0 / Real::EPSILON;

/// `a % b` for `a >= 0`, a finite `b > 0` and `quotient = a / b` up to [`FMOD_QUOTIENT`].
#[inline]
fn fmod_step(a: Real, b: Real, quotient: Real) -> Real {
    let r = quotient.trunc().mul_add(-b, a);
    if r < 0.0 { r + b } else { r }
}

/// `a % b` for any magnitudes: long division in base [`FMOD_QUOTIENT`].
#[inline]
fn fmod_rare(a: Real, b: Real) -> Real {
    if !(a < Real::INFINITY && b > 0.0) {
        return Real::NAN;
    }
    if a < b {
        return a;
    }
    let mut divisor = b;
    while divisor * FMOD_QUOTIENT <= a {
        divisor *= FMOD_QUOTIENT;
    }
    let mut r = fmod_step(a, divisor, a / divisor);
    while divisor > b {
        divisor *= Real::EPSILON;
        r = fmod_step(r, divisor, r / divisor);
    }
    r
}

/// `x % y`: exact, with the sign of `x`.
#[inline]
pub fn fmod(x: Real, y: Real) -> Real {
    let a = x.abs();
    let b = y.abs();
    let quotient = a / b;
    if !(quotient < FMOD_QUOTIENT && b < Real::INFINITY) {
        return fmod_rare(a, b).copysign(x);
    }
    fmod_step(a, b, quotient).copysign(x)
}
