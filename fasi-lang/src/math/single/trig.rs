// Sine and cosine in `f32`, over a half turn.
//
// The `*_large` functions replace the usual result, so that lanes need no mask while they compute it.

/// Pi in three parts, all positive so that subtracting zero times each leaves -0 alone.
const PI_HI: Real = 3.1415925;
const PI_MID: Real = 1.5099579e-7;
const PI_LO: Real = 1.0780606e-14;

/// `sin(x - n pi)`, negated if the integer in `rounded` is odd.
///
/// One polynomial over a half turn is cheaper than choosing between two over a quarter turn. It
/// is tuned never to round above 1, so there is no clamp; a test tries every input near the peak.
#[inline]
fn sin_half_turn(x: Real, n: Real, rounded: Real) -> Real {
    let r = n.mul_add(-PI_HI, x);
    let r = n.mul_add(-PI_MID, r);
    let r = n.mul_add(-PI_LO, r);
    let z = r * r;
    let p = sin_poly(z);
    // Adding 0 makes the cube of -0 positive, and so keeps sin(-0) negative at no cost.
    let y = z.mul_add(r, 0.0).mul_add(p, r);
    Real::from_bits(y.to_bits() ^ (rounded.to_bits() << SIGN_SHIFT))
}

/// The sine of `x` radians.
#[inline]
pub fn sin(x: Real) -> Real {
    let rounded = x.mul_add(consts::FRAC_1_PI, ROUNDER);
    let y = sin_half_turn(x, rounded - ROUNDER, rounded);
    if !(x.abs() < TRIG_LIMIT) { sin_large(x) } else { y }
}

/// The cosine of `x` radians.
#[inline]
pub fn cos(x: Real) -> Real {
    let a = x.abs();
    let rounded = a.mul_add(consts::FRAC_1_PI, 0.5) + ROUNDER;
    let y = sin_half_turn(a, (rounded - ROUNDER) - 0.5, rounded);
    if !(a < TRIG_LIMIT) { cos_large(x) } else { y }
}
