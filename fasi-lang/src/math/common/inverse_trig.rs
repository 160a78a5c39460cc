// Inverse sine, cosine and tangent: a multiple of pi/4 plus an odd polynomial on [-1/2, 1/2].

/// `quarters pi/2 + t + cube p`, the shape of every result here.
#[inline]
fn angle(quarters: Real, t: Real, cube: Real, p: Real) -> Real {
    let small = t + cube.mul_add(p, quarters * FRAC_PI_2_MID);
    quarters.mul_add(consts::FRAC_PI_2, small)
}

/// The inverse sine, in [-pi/2, pi/2].
#[inline]
pub fn asin(x: Real) -> Real {
    // Above 1/2, asin a = pi/2 - 2 asin sqrt((1 - a) / 2).
    let a = x.abs();
    let (quarters, z, t): (Real, Real, Real) = if a <= 0.5 {
        (0.0, a * a, a)
    } else {
        let z = a.mul_add(-0.5, 0.5);
        (1.0, z, -2.0 * z.sqrt())
    };
    angle(quarters, t, t * z, asin_poly(z)).copysign(x)
}

/// The inverse cosine, in [0, pi].
#[inline]
pub fn acos(x: Real) -> Real {
    let a = x.abs();
    let (quarters, z, t): (Real, Real, Real) = if a <= 0.5 {
        (1.0, a * a, -x)
    } else {
        let z = a.mul_add(-0.5, 0.5);
        (if x < 0.0 { 2.0 } else { 0.0 }, z, (2.0 * z.sqrt()).copysign(x))
    };
    angle(quarters, t, t * z, asin_poly(z))
}

/// `(quarters, t)` with `atan(rise / run) = quarters pi/2 + atan t` and `|t| <= 1/2`.
#[inline]
fn atan_reduce(rise: Real, run: Real) -> (Real, Real) {
    // Cutting at 1/2 and 2 makes `rise - run` exact.
    let (quarters, above, below): (Real, Real, Real) = if 2.0 * rise <= run {
        (0.0, rise, run)
    } else if 2.0 * run <= rise {
        (1.0, -run, rise)
    } else {
        (0.5, rise - run, rise + run)
    };
    (quarters, above / below)
}

/// `quarters pi/2 + atan t`.
#[inline]
fn atan_angle(quarters: Real, t: Real) -> Real {
    let z = t * t;
    let p = atan_poly(z);
    angle(quarters, t, t * z, p)
}

/// The inverse tangent, in [-pi/2, pi/2].
#[inline]
pub fn atan(x: Real) -> Real {
    let (quarters, t) = atan_reduce(x.abs(), 1.0);
    atan_angle(quarters, t).copysign(x)
}

/// Sides at the same angle as `rise` and `run`, whose sum is zero or near overflow.
#[inline]
fn atan2_rare(rise: Real, run: Real) -> (Real, Real) {
    if rise == 0.0 && run == 0.0 {
        (0.0, 1.0)
    } else if rise == run {
        (1.0, 1.0)
    } else {
        (0.25 * rise, 0.25 * run)
    }
}

/// The angle of the point `(x, y)`, in [-pi, pi].
#[inline]
pub fn atan2(y: Real, x: Real) -> Real {
    let sum = y.abs() + x.abs();
    let (rise, run) =
        if sum > 0.0 && sum < 0.5 * Real::MAX { (y.abs(), x.abs()) } else { atan2_rare(y.abs(), x.abs()) };
    let (quarters, t) = atan_reduce(rise, run);
    // The sign bit decides, since -0 lies on the left.
    let (quarters, t) = if x.to_bits() >> SIGN_SHIFT == 0 { (quarters, t) } else { (2.0 - quarters, -t) };
    atan_angle(quarters, t).copysign(y)
}
