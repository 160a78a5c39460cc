// The cube root and the hypotenuse.

/// The cube root of `2^e (1 + f)`.
#[inline]
fn cbrt_of_split(e: Real, f: Real) -> Real {
    let rounded = e.mul_add(1.0 / 3.0, ROUNDER);
    let left = (rounded - ROUNDER).mul_add(-3.0, e);
    let m = scale(1.0 + f, left + ROUNDER);
    // Refining the inverse root needs no division.
    let mut y = inverse_cbrt_poly(f) * inverse_cbrt_of_power(left);
    if Real::MANTISSA_DIGITS > f32::MANTISSA_DIGITS {
        // Two terms of the series for (1 - miss)^(-1/3) triple the correct digits.
        let miss = (y * y).mul_add(-m * y, 1.0);
        y = (y * miss).mul_add(miss.mul_add(2.0 / 9.0, 1.0 / 3.0), y);
    }

    // A Newton step on an exact residual, so that perfect cubes come out exactly.
    let root = m * (y * y);
    let (square, square_lo) = exact_product(root, root);
    let excess = square_lo.mul_add(root, square.mul_add(root, -m));
    scale(excess.mul_add((y * y) * (-1.0 / 3.0), root), rounded)
}

/// The cube root.
#[inline]
pub fn cbrt(x: Real) -> Real {
    let a = x.abs();
    if !is_positive_normal(a) {
        let (e, f) = split_any(a);
        let subnormal = a > 0.0 && a < Real::MIN_POSITIVE;
        return if subnormal { cbrt_of_split(e, f).copysign(x) } else { x };
    }
    let (e, f) = split(a);
    cbrt_of_split(e, f).copysign(x)
}

/// The hypotenuse of sides whose squares overflow or underflow.
#[inline]
fn hypot_rare(long: Real, short: Real) -> Real {
    if long == Real::INFINITY || short == Real::INFINITY {
        return Real::INFINITY;
    }
    let scale = if long > 1.0 { 1.0 / HYPOT_SCALE } else { HYPOT_SCALE };
    let long = long * scale;
    let short = short * scale;
    long.mul_add(long, short * short).sqrt() / scale
}

/// `sqrt(x^2 + y^2)`, without overflow or underflow on the way.
#[inline]
pub fn hypot(x: Real, y: Real) -> Real {
    // Ordering the sides makes the result symmetric, and rounds only the smaller square.
    let a = x.abs();
    let b = y.abs();
    let (long, short) = if a < b { (b, a) } else { (a, b) };
    let sum = long.mul_add(long, short * short);
    if !(sum > HYPOT_LEAST_SUM && sum < Real::INFINITY) {
        return hypot_rare(long, short);
    }
    sum.sqrt()
}
