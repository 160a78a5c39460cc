// Building blocks: rounding, powers of two, and sums and products that keep their rounding error.

const FRACTION_BITS: u32 = Real::MANTISSA_DIGITS - 1;
const SIGN_SHIFT: u32 = Bits::BITS - 1;
/// Adding this rounds a small number to an integer, and leaves that integer in the low bits.
const ROUNDER: Real = 1.5 / Real::EPSILON;

/// `p * 2^n`, where `rounded` is `n + ROUNDER`. Both `p` and the result must be normal.
#[inline]
fn scale(p: Real, rounded: Real) -> Real {
    Real::from_bits(p.to_bits().wrapping_add(rounded.to_bits() << FRACTION_BITS))
}

/// `p * 2^n` for `p` near 1, in two steps so that the result may overflow or be subnormal.
#[inline]
fn scale_far(p: Real, rounded: Real) -> Real {
    let n = rounded - ROUNDER;
    let half = n.mul_add(0.5, ROUNDER);
    let rest = rounded - (half - ROUNDER);
    p * scale(1.0, half) * scale(1.0, rest)
}

/// `y`, negated if the sign bit of `x` is set.
#[inline]
fn times_sign(y: Real, x: Real) -> Real {
    Real::from_bits(y.to_bits() ^ (x.to_bits() & (1 << SIGN_SHIFT)))
}

/// `a + b` and its rounding error. `a` must be a multiple of `b`'s ULP, as when `|a| >= |b|`.
#[inline]
fn ordered_sum(a: Real, b: Real) -> (Real, Real) {
    let sum = a + b;
    (sum, (a - sum) + b)
}

/// `a + b` and its rounding error, whichever is larger.
#[inline]
fn exact_sum(a: Real, b: Real) -> (Real, Real) {
    let sum = a + b;
    let b_part = sum - a;
    (sum, (a - (sum - b_part)) + (b - b_part))
}

/// `a * b` and its rounding error.
#[inline]
fn exact_product(a: Real, b: Real) -> (Real, Real) {
    let product = a * b;
    (product, a.mul_add(b, -product))
}

/// Whether `x` is positive, finite and not subnormal.
#[inline]
fn is_positive_normal(x: Real) -> bool {
    x >= Real::MIN_POSITIVE && x <= Real::MAX
}

/// [`split`] for a positive `x` that may be subnormal.
#[inline]
fn split_any(x: Real) -> (Real, Real) {
    let tiny = x < Real::MIN_POSITIVE;
    let (e, f) = split(if tiny { x / Real::EPSILON } else { x });
    (if tiny { e - FRACTION_BITS as Real } else { e }, f)
}
