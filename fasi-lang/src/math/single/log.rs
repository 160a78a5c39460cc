// The core of the logarithms in `f32`: one polynomial, and no division.

/// `(e, f)` with `x = 2^e (1 + f)` and `1 + f` in [sqrt(1/2), sqrt(2)), for a positive normal `x`.
#[inline]
fn split(x: Real) -> (Real, Real) {
    let offset = x.to_bits().wrapping_sub(0x3f35_04f3); // the bits of sqrt(1/2)
    let m = Real::from_bits((offset & 0x007f_ffff).wrapping_add(0x3f35_04f3));
    (((offset as i32) >> 23) as Real, m - 1.0)
}

/// `ln(1 + f) - f + small`, for `f` from [`split`].
#[inline]
fn ln_tail(f: Real, small: Real) -> Real {
    (f * f).mul_add(ln_poly(f), small)
}

/// `ln(2^e (1 + f))`. `LN_2` happens to be so close in `f32` that its low part is not needed.
#[inline]
fn ln_of_split(e: Real, f: Real) -> Real {
    e.mul_add(consts::LN_2, ln_tail(f, f))
}
