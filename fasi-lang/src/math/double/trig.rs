// Sine and cosine in `f64`, by quadrant.
//
// The `*_large` functions replace the usual result, so that lanes need no mask while they compute it.

/// `sin(r + quadrant pi/2)` for `|r| <= pi/4`.
#[inline]
fn sin_quadrant(r: Real, quadrant: Bits) -> Real {
    let z = r * r;
    let p = sin_poly(z);
    let sin = (z * r).mul_add(p, r);
    let cos = z.mul_add(cos_poly(z), 1.0);
    let y = if quadrant & 1 == 0 { sin } else { cos };
    Real::from_bits(y.to_bits() ^ ((quadrant & 2) << 62))
}

/// `(r, quadrant)` with `a = r + quadrant pi/2`, modulo a full turn.
#[inline]
fn trig_reduce(a: Real) -> (Real, Bits) {
    let rounded = a.mul_add(consts::FRAC_2_PI, ROUNDER);
    let n = rounded - ROUNDER;
    let r = n.mul_add(-consts::FRAC_PI_2, a);
    let r = n.mul_add(-FRAC_PI_2_MID, r);
    (n.mul_add(-FRAC_PI_2_LO, r), rounded.to_bits())
}

/// The sine of `x` radians.
#[inline]
pub fn sin(x: Real) -> Real {
    let (r, quadrant) = trig_reduce(x.abs());
    let y = times_sign(sin_quadrant(r, quadrant), x);
    if !(x.abs() < TRIG_LIMIT) { sin_large(x) } else { y }
}

/// The cosine of `x` radians.
#[inline]
pub fn cos(x: Real) -> Real {
    let (r, quadrant) = trig_reduce(x.abs());
    let y = sin_quadrant(r, quadrant.wrapping_add(1));
    if !(x.abs() < TRIG_LIMIT) { cos_large(x) } else { y }
}
