// The constants and the polynomials of `f32`.
//
// Each polynomial is written out, because a loop over a table of coefficients is slower in a debug build.
// The long ones take their odd and even powers apart, so that a processor overlaps the two chains.

use std::f32::consts;

type Real = f32;
type Bits = u32;

// Each of these is what the constant in `consts` lacks of the true number.
const LN_2_LO: Real = -1.9046542e-9;
const LOG2_E_LO: Real = 1.925963e-8;
const LOG10_2_LO: Real = -1.4320989e-8;
const LOG10_E_LO: Real = -1.010305e-8;

/// With `FRAC_PI_2`, these sum to pi/2.
const FRAC_PI_2_MID: Real = -4.371139e-8;
const FRAC_PI_2_LO: Real = -1.7151245e-15;
/// ln 2 cut short, so that its product with any exponent is exact.
const LN_2_SHORT: Real = 0.69314575;
const LN_2_REST: Real = 1.4286068e-6;
/// What `TWELFTH` lacks of 1/12.
const TWELFTH_LO: Real = -2.483527e-9;

/// Below this magnitude `e^x` is a normal number.
const EXP_NORMAL: Real = 87.0;
/// Beyond this magnitude `e^x` and `2^x` are zero or infinite.
const EXP_SATURATED: Real = 160.0;
/// From this magnitude up, angles go to the `*_large` functions.
const TRIG_LIMIT: Real = 131_072.0;
/// Above this, 1 vanishes beside `x^2`.
const SQUARE_DOMINATES: Real = 4096.0;
/// A smaller sum of squares may have lost bits to underflow.
const HYPOT_LEAST_SUM: Real = 1e-30;
/// 2^90, which brings the squares of the longest and the shortest sides into range.
const HYPOT_SCALE: Real = 1.2379401e27;

/// `(e^r - 1 - r) / r^2` on `|r| <= 0.3467`.
#[inline]
fn exp_poly(r: Real) -> Real {
    let p = r.mul_add(0.0013821059, 0.008368675);
    let p = p.mul_add(r, 0.041668262);
    let p = p.mul_add(r, 0.16666521);
    p.mul_add(r, 0.49999994)
}

/// The same on `|r| <= 0.3466`, with one more term.
#[inline]
fn exp_m1_poly(r: Real) -> Real {
    let p = r.mul_add(1.9760436e-4, 0.0013932331);
    let p = p.mul_add(r, 0.008333547);
    let p = p.mul_add(r, 0.041666493);
    let p = p.mul_add(r, 0.16666666);
    p.mul_add(r, 0.5)
}

/// `(2^r - 1) / r` on `|r| <= 1/2`.
#[inline]
fn exp2_poly(r: Real) -> Real {
    let p = r.mul_add(1.5326473e-4, 0.0013390806);
    let p = p.mul_add(r, 0.009618506);
    let p = p.mul_add(r, 0.0555036);
    let p = p.mul_add(r, 0.24022648);
    p.mul_add(r, consts::LN_2)
}

/// `(ln(1 + f) - f) / f^2` on [-0.2929, 0.4143].
#[inline]
fn ln_poly(f: Real) -> Real {
    let f2 = f * f;
    let odd = f2.mul_add(0.08739002, 0.14916866);
    let odd = odd.mul_add(f2, 0.19962159);
    let odd = odd.mul_add(f2, 0.33333948);
    let even = f2.mul_add(-0.14309208, -0.16570084);
    let even = even.mul_add(f2, -0.25001785);
    let even = even.mul_add(f2, -0.4999999);
    odd.mul_add(f, even)
}

/// `(w - 1/12) / z` in `z = s^2`, where `2 atanh(s/2) = s + s^3 w`, on `|s| <= 0.3432`.
#[inline]
fn pow_ln_poly(z: Real) -> Real {
    let p = z.mul_add(4.5741993e-4, 0.002230241);
    p.mul_add(z, 0.012500048)
}

/// The start of the series for `1 / (1 - z/4)`, which is the derivative of `2 atanh(s/2)`.
#[inline]
fn pow_ln_slope(z: Real) -> Real {
    z.mul_add(0.25, 1.0)
}

/// `(1 + f)^(-1/3)` on [-0.2929, 0.4143].
#[inline]
fn inverse_cbrt_poly(f: Real) -> Real {
    let p = f.mul_add(0.1283523, -0.18890789);
    let p = p.mul_add(f, 0.22436434);
    let p = p.mul_add(f, -0.33290163);
    p.mul_add(f, 0.9999766)
}

/// `2^(-e/3)`, for an `e` of -1, 0 or 1.
#[inline]
fn inverse_cbrt_of_power(e: Real) -> Real {
    let p = e.mul_add(0.026810788, -0.23311026);
    p.mul_add(e, 1.0)
}

/// `(sin r - r) / r^3` in `z = r^2`, on `|r| <= 1.585`.
#[inline]
fn sin_poly(z: Real) -> Real {
    let p = z.mul_add(2.6043901e-6, -1.9809221e-4);
    let p = p.mul_add(z, 0.008333065);
    p.mul_add(z, -0.1666666)
}

/// `(tan r - r) / r^3` in `z = r^2`, on `|r| <= 0.792`.
#[inline]
fn tan_poly(z: Real) -> Real {
    let z2 = z * z;
    let odd = z2.mul_add(-9.79039e-5, 0.021227712);
    let odd = odd.mul_add(z2, 0.13332576);
    let even = z2.mul_add(0.004470585, 0.010980482);
    let even = even.mul_add(z2, 0.054070182);
    let even = even.mul_add(z2, 0.33333352);
    odd.mul_add(z, even)
}

/// `(asin s - s) / s^3` in `z = s^2`, on `|s| <= 1/2`.
#[inline]
fn asin_poly(z: Real) -> Real {
    let p = z.mul_add(0.042158306, 0.024184778);
    let p = p.mul_add(z, 0.04546915);
    let p = p.mul_add(z, 0.074953094);
    p.mul_add(z, 0.16666752)
}

/// `(atan t - t) / t^3` in `z = t^2`, on `|t| <= 1/2`.
#[inline]
fn atan_poly(z: Real) -> Real {
    let p = z.mul_add(-0.05125174, 0.1015583);
    let p = p.mul_add(z, -0.14174213);
    let p = p.mul_add(z, 0.19994168);
    p.mul_add(z, -0.33333233)
}

/// `(sinh r - r) / r^3` in `z = r^2`, on `|r| <= 0.3466`.
#[inline]
fn sinh_poly(z: Real) -> Real {
    z.mul_add(0.0083665345, 0.16666543)
}

/// `(cosh r - 1) / r^2`, likewise.
#[inline]
fn cosh_poly(z: Real) -> Real {
    let p = z.mul_add(0.0013935452, 0.04166646);
    p.mul_add(z, 0.5)
}

/// `(tanh a - a) / a^3` in `z = a^2`, on `|a| <= 0.75`.
#[inline]
fn tanh_poly(z: Real) -> Real {
    let p = z.mul_add(0.0017417567, -0.0076658125);
    let p = p.mul_add(z, 0.021457793);
    let p = p.mul_add(z, -0.053894535);
    let p = p.mul_add(z, 0.1333272);
    p.mul_add(z, -0.33333316)
}
