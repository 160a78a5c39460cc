// The tangent. From `TRIG_LIMIT` up, `tan_large` takes over.

/// `(r, r_lo, quadrant)` with `a = r + r_lo + quadrant pi/2`, modulo a full turn.
#[inline]
fn trig_reduce_wide(a: Real) -> (Real, Real, Bits) {
    let rounded = a.mul_add(consts::FRAC_2_PI, ROUNDER);
    let n = rounded - ROUNDER;
    let (mid, mid_lo) = exact_product(n, -FRAC_PI_2_MID);
    let (r, r_lo) = ordered_sum(n.mul_add(-consts::FRAC_PI_2, a), mid);
    let (r, r_lo) = ordered_sum(r, n.mul_add(-FRAC_PI_2_LO, mid_lo) + r_lo);
    (r, r_lo, rounded.to_bits())
}

/// `tan(r + r_lo + quadrant pi/2)` for `|r| <= pi/4`.
#[inline]
fn tan_quadrant(r: Real, r_lo: Real, quadrant: Bits) -> Real {
    let z = r * r;
    let p = tan_poly(z);
    let (t, t_lo) = ordered_sum(r, (z * r).mul_add(p, r_lo.mul_add(z, r_lo)));
    if quadrant & 1 == 0 {
        t
    } else {
        // -1 / (t + t_lo), by one Newton step from -1 / t.
        let q = -1.0 / t;
        q.mul_add(q.mul_add(t_lo, q.mul_add(t, 1.0)), q)
    }
}

/// The tangent of `x` radians.
#[inline]
pub fn tan(x: Real) -> Real {
    if !(x.abs() < TRIG_LIMIT) {
        return tan_large(x);
    }
    let (r, r_lo, quadrant) = trig_reduce_wide(x.abs());
    times_sign(tan_quadrant(r, r_lo, quadrant), x)
}
