// The core of the logarithms in `f64`, where a polynomial in `f` would be too long.

/// `(e, f)` with `x = 2^e (1 + f)` and `1 + f` in [sqrt(1/2), sqrt(2)), for a positive normal `x`.
#[inline]
fn split(x: Real) -> (Real, Real) {
    // The bits of 1 less those of sqrt(1/2): the exponent stays biased, to avoid a signed shift.
    let offset = x.to_bits().wrapping_add(0x0009_5f61_9980_c433);
    let m = Real::from_bits((offset & 0x000f_ffff_ffff_ffff).wrapping_add(0x3fe6_a09e_667f_3bcd));
    let biased = Real::from_bits(ROUNDER.to_bits() | (offset >> 52));
    (biased - (ROUNDER + 1023.0), m - 1.0)
}

/// `ln(1 + f) - f + small`, for `f` from [`split`].
#[inline]
fn ln_tail(f: Real, small: Real) -> Real {
    // ln(1 + f) = 2 atanh(s), whose series is a third as long, and 2s = f - s f.
    let s = f / (f + 2.0);
    let z = s * s;
    let p = ln_ratio_poly(z);
    s.mul_add(z.mul_add(p, -f), small)
}

/// `ln(2^e (1 + f))`.
#[inline]
fn ln_of_split(e: Real, f: Real) -> Real {
    e.mul_add(consts::LN_2, f) + ln_tail(f, e * LN_2_LO)
}
