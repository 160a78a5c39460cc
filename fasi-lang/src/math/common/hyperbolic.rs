// Hyperbolic functions and their inverses.

/// Below this, `x^2` vanishes beside 1.
const SQUARE_VANISHES: Real = 1.0 / SQUARE_DOMINATES;
/// Below this magnitude, half of `e^-x` is a normal number too.
const HALF_EXP_NORMAL: Real = EXP_NORMAL - 1.0;

/// `(sinh a, cosh a)`, from the addition formulas with `a = n ln 2 + r`. Needs no division.
#[inline]
fn sinh_cosh(a: Real) -> (Real, Real) {
    let (rounded, n, r_hi) = exp_reduce(a);
    let r_lo = n * -LN_2_LO;
    let r = r_hi + r_lo;
    let z = r * r;
    let s = sinh_poly(z);
    let sinh_tail = (z * r).mul_add(s, r_lo);
    let cosh_tail = z * cosh_poly(z);

    let up = scale(0.5, rounded);
    let down = scale(0.5, ROUNDER - n);
    let sinh_n = up - down;
    let cosh_n = up + down;
    let sinh = cosh_n.mul_add(r_hi, cosh_n.mul_add(sinh_tail, sinh_n * cosh_tail));
    // `cosh_n` may be rounded, so its two halves are added separately.
    let cosh = sinh_n.mul_add(sinh_tail, cosh_n.mul_add(cosh_tail, down));
    (sinh_n + sinh, up + sinh_n.mul_add(r_hi, cosh))
}

/// `e^a / 2`, which is finite a little beyond where `e^a` is.
#[inline]
fn half_exp(a: Real) -> Real {
    let (p, rounded) = exp_parts(a);
    exp_rare(a, p, rounded - 1.0)
}

/// The hyperbolic sine.
#[inline]
pub fn sinh(x: Real) -> Real {
    if !(x.abs() < HALF_EXP_NORMAL) {
        return half_exp(x.abs()).copysign(x);
    }
    let (sinh, _) = sinh_cosh(x.abs());
    sinh.copysign(x)
}

/// The hyperbolic cosine.
#[inline]
pub fn cosh(x: Real) -> Real {
    if !(x.abs() < HALF_EXP_NORMAL) {
        return half_exp(x.abs());
    }
    let (_, cosh) = sinh_cosh(x.abs());
    cosh
}

/// The hyperbolic tangent.
#[inline]
pub fn tanh(x: Real) -> Real {
    let a = x.abs();
    let y = if a >= 0.75 {
        // The result is 1 long before the exponential overflows.
        let (p, rounded) = exp_parts(if a < 20.0 { 2.0 * a } else { 40.0 });
        1.0 - 2.0 / (scale(p, rounded) + 1.0)
    } else {
        let z = a * a;
        let p = tanh_poly(z);
        (z * a).mul_add(p, a)
    };
    y.copysign(x)
}

/// `ln(a + sqrt(a^2 + one))`, where `one` is 1 or -1 and the root is not zero.
#[inline]
fn ln_plus_root(a: Real, one: Real) -> Real {
    if !(a < SQUARE_DOMINATES) {
        let (e, f) = split(a);
        return if a < Real::INFINITY { ln_plus(e + 1.0, f, 0.0) } else { a };
    }
    // The logarithm's argument can be close to 1, so every rounding error is carried along.
    let (square, square_lo) = exact_product(a, a);
    let (w, w_lo) = exact_sum(square, one);
    let root = a.mul_add(a, one).sqrt();
    let root_lo = (root.mul_add(-root, w) + (w_lo + square_lo)) / (2.0 * root);
    let (u, u_lo) = exact_sum(a, root);
    let (e, f) = split(u);
    ln_plus(e, f, (u_lo + root_lo) / u)
}

/// The inverse hyperbolic sine.
#[inline]
pub fn asinh(x: Real) -> Real {
    if x.abs() < SQUARE_VANISHES { x } else { ln_plus_root(x.abs(), 1.0).copysign(x) }
}

/// The inverse hyperbolic cosine.
#[inline]
pub fn acosh(x: Real) -> Real {
    if !(x > 1.0) {
        return if x == 1.0 { 0.0 } else { Real::NAN };
    }
    ln_plus_root(x, -1.0)
}

/// The inverse hyperbolic tangent.
#[inline]
pub fn atanh(x: Real) -> Real {
    let a = x.abs();
    if !(a < 1.0) {
        return if a == 1.0 { x * Real::INFINITY } else { Real::NAN };
    }
    // ln((1 + a) / (1 - a)) / 2, with the quotient's relative error added back.
    let (above, above_lo) = ordered_sum(1.0, a);
    let (below, below_lo) = ordered_sum(1.0, -a);
    let q = above / below;
    let error = (q.mul_add(-below, above) + q.mul_add(-below_lo, above_lo)) / above;
    let (e, f) = split(q);
    if a < SQUARE_VANISHES { x } else { (0.5 * ln_plus(e, f, error)).copysign(x) }
}
