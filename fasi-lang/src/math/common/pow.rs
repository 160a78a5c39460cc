// Powers: `e^(y ln x)`, with the logarithm and the product carried as two-float sums.
//
// The exponential multiplies the logarithm's relative error by up to 88 (`f32`) or 710 (`f64`),
// hence the extra precision.

const TWELFTH: Real = 1.0 / 12.0;

/// `ln(2^e (1 + f))` as `hi + lo`, good to about as many bits as `Bits` has.
#[inline]
fn pow_ln(e: Real, f: Real) -> (Real, Real) {
    // ln(1 + f) = 2 atanh(s/2) = s + s^3 w, where s = f / (1 + f/2) and w is close to 1/12.
    let inverse = 1.0 / f.mul_add(0.5, 1.0);
    let s = f * inverse;
    let s_lo = s.mul_add(-0.5 * f, f - s) * inverse;
    let (z, z_lo) = exact_product(s, s);
    let (cube, cube_lo) = exact_product(s, z);
    let cube_lo = s.mul_add(z_lo, cube_lo);
    let (w, w_lo) = ordered_sum(TWELFTH, pow_ln_poly(z).mul_add(z, TWELFTH_LO));

    let hi = cube.mul_add(w, s);
    let lo = cube.mul_add(w, s - hi);
    let lo = cube.mul_add(w_lo, cube_lo.mul_add(w, lo));
    let lo = s_lo.mul_add(pow_ln_slope(z), lo);

    let (sum, sum_lo) = ordered_sum(e * LN_2_SHORT, hi);
    (sum, e.mul_add(LN_2_REST, lo) + sum_lo)
}

/// `(p, n + ROUNDER)` with `e^(t + t_lo) = p 2^n`. Only the last addition rounds by much, so a
/// power that is representable comes out exactly.
#[inline]
fn pow_exp(t: Real, t_lo: Real) -> (Real, Real) {
    let (rounded, n, r_hi) = exp_reduce(t);
    let r_lo = n.mul_add(-LN_2_LO, t_lo);
    let r = r_hi + r_lo;
    let (hi, lo) = ordered_sum(1.0, r_hi);
    (hi + (r * r).mul_add(exp_poly(r), lo + r_lo), rounded)
}

/// Finishes `x^y` from `t = y ln |x|` and its exponential, when `x` or the result is not a
/// positive normal number.
#[inline]
fn pow_rare(x: Real, y: Real, t: Real, p: Real, rounded: Real) -> Real {
    let a = x.abs();
    let finite = a > 0.0 && a < Real::INFINITY;
    let magnitude = if a == 1.0 {
        1.0
    } else if finite && t.abs() < EXP_SATURATED {
        scale_far(p, rounded)
    } else if (a > 1.0) == (y > 0.0) {
        Real::INFINITY
    } else {
        0.0
    };
    let whole = y.trunc() == y;
    let odd = whole && (0.5 * y).trunc() != 0.5 * y;
    if x == 1.0 || y == 0.0 {
        1.0
    } else if x.is_nan() || y.is_nan() || (x < 0.0 && finite && !whole) {
        Real::NAN
    } else if odd {
        magnitude.copysign(x)
    } else {
        magnitude
    }
}

/// `x^y`, with the special cases of C99.
#[inline]
pub fn pow(x: Real, y: Real) -> Real {
    // Two tests around one core, so that negative bases do not pay for the core twice.
    let ordinary = is_positive_normal(x);
    let (e, f) = if ordinary { split(x) } else { split_any(x.abs()) };
    let (ln, ln_lo) = pow_ln(e, f);
    let (t, t_lo) = exact_product(y, ln);
    let (p, rounded) = pow_exp(t, y.mul_add(ln_lo, t_lo));
    if !(ordinary && t.abs() < EXP_NORMAL) {
        return pow_rare(x, y, t, p, rounded);
    }
    scale(p, rounded)
}
