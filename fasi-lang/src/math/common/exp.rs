// Exponentials: `2^n` times a polynomial in what is left of the argument.

/// Below this magnitude `2^x` is a normal number.
const EXP2_NORMAL: Real = (1 - Real::MIN_EXP) as Real;

/// `(n + ROUNDER, n, r)` with `x = n LN_2 + r` exactly and `|r|` at most about ln(2)/2.
#[inline]
fn exp_reduce(x: Real) -> (Real, Real, Real) {
    let rounded = x.mul_add(consts::LOG2_E, ROUNDER);
    let n = rounded - ROUNDER;
    (rounded, n, n.mul_add(-consts::LN_2, x))
}

/// `(p, n + ROUNDER)` with `e^x = p 2^n`.
#[inline]
fn exp_parts(x: Real) -> (Real, Real) {
    let (rounded, n, r) = exp_reduce(x);
    let r = n.mul_add(-LN_2_LO, r);
    (exp_poly(r).mul_add(r, 1.0).mul_add(r, 1.0), rounded)
}

/// Scales the parts of an exponential of `x` whose result may not be normal.
#[inline]
fn exp_rare(x: Real, p: Real, rounded: Real) -> Real {
    if x > EXP_SATURATED {
        Real::INFINITY
    } else if x < -EXP_SATURATED {
        0.0
    } else {
        scale_far(p, rounded)
    }
}

/// `e^x`.
#[inline]
pub fn exp(x: Real) -> Real {
    let (p, rounded) = exp_parts(x);
    if !(x.abs() < EXP_NORMAL) {
        return exp_rare(x, p, rounded);
    }
    scale(p, rounded)
}

/// `2^x`, exact for integers.
#[inline]
pub fn exp2(x: Real) -> Real {
    let rounded = x + ROUNDER;
    let r = x - (rounded - ROUNDER);
    let p = exp2_poly(r).mul_add(r, 1.0);
    if !(x.abs() < EXP2_NORMAL) {
        return exp_rare(x, p, rounded);
    }
    scale(p, rounded)
}

/// `e^x - 1`, accurate near zero.
#[inline]
pub fn exp_m1(x: Real) -> Real {
    if !(x.abs() < EXP_NORMAL) {
        return exp(x) - 1.0;
    }
    let (rounded, n, r_hi) = exp_reduce(x);
    let r_lo = n * -LN_2_LO;
    let r = r_hi + r_lo;
    let p = exp_m1_poly(r);
    let tail = (r * r).mul_add(p, r_lo);
    // The leading terms of (2^n - 1) + 2^n (r_hi + tail) can cancel, so their sum is kept exact.
    let power = scale(1.0, rounded);
    let (hi, lo) = ordered_sum(power - 1.0, power * r_hi);
    (hi + power.mul_add(tail, lo)).copysign(x)
}
