//! Building blocks: rounding, powers of two, and sums and products that keep their rounding error.

/// Adding this rounds a small number to an integer, and leaves that integer in the low bits.
pub(super) const ROUNDER_F32: f32 = 12_582_912.0;

/// `p * 2^n`, where `rounded` is `n + ROUNDER`. Both `p` and the result must be normal.
#[inline]
pub(super) fn scale_f32(p: f32, rounded: f32) -> f32 {
    f32::from_bits(p.to_bits().wrapping_add(rounded.to_bits() << 23))
}

/// `p * 2^n` for `p` near 1, in two steps so that the result may overflow or be subnormal.
#[inline]
pub(super) fn scale_far_f32(p: f32, rounded: f32) -> f32 {
    let n = rounded - ROUNDER_F32;
    let half = n.mul_add(0.5, ROUNDER_F32);
    let rest = rounded - (half - ROUNDER_F32);
    p * scale_f32(1.0, half) * scale_f32(1.0, rest)
}

/// `a + b` and its rounding error. `a` must be a multiple of `b`'s ULP, as when `|a| >= |b|`.
#[inline]
pub(super) fn ordered_sum_f32(a: f32, b: f32) -> (f32, f32) {
    let sum = a + b;
    (sum, (a - sum) + b)
}

/// `a + b` and its rounding error, whichever is larger.
#[inline]
pub(super) fn exact_sum_f32(a: f32, b: f32) -> (f32, f32) {
    let sum = a + b;
    let b_part = sum - a;
    (sum, (a - (sum - b_part)) + (b - b_part))
}

/// `a * b` and its rounding error.
#[inline]
pub(super) fn exact_product_f32(a: f32, b: f32) -> (f32, f32) {
    let product = a * b;
    (product, a.mul_add(b, -product))
}

/// Whether `x` is positive, finite and not subnormal.
#[inline]
pub(super) fn is_positive_normal_f32(x: f32) -> bool {
    x >= f32::MIN_POSITIVE && x <= f32::MAX
}

/// `(e, f)` with `x = 2^e (1 + f)` and `1 + f` in [sqrt(1/2), sqrt(2)), for a positive normal `x`.
#[inline]
pub(super) fn split_f32(x: f32) -> (f32, f32) {
    let offset = x.to_bits().wrapping_sub(0x3f35_04f3); // the bits of sqrt(1/2)
    let m = f32::from_bits((offset & 0x007f_ffff).wrapping_add(0x3f35_04f3));
    (((offset as i32) >> 23) as f32, m - 1.0)
}

/// [`split_f32`] for a positive `x` that may be subnormal.
#[inline]
pub(super) fn split_any_f32(x: f32) -> (f32, f32) {
    let tiny = x < f32::MIN_POSITIVE;
    let (e, f) = split_f32(if tiny { x / f32::EPSILON } else { x });
    (if tiny { e - 23.0 } else { e }, f)
}

/// Adding this rounds a small number to an integer, and leaves that integer in the low bits.
pub(super) const ROUNDER_F64: f64 = 6_755_399_441_055_744.0;

/// `p * 2^n`, where `rounded` is `n + ROUNDER`. Both `p` and the result must be normal.
#[inline]
pub(super) fn scale_f64(p: f64, rounded: f64) -> f64 {
    f64::from_bits(p.to_bits().wrapping_add(rounded.to_bits() << 52))
}

/// `p * 2^n` for `p` near 1, in two steps so that the result may overflow or be subnormal.
#[inline]
pub(super) fn scale_far_f64(p: f64, rounded: f64) -> f64 {
    let n = rounded - ROUNDER_F64;
    let half = n.mul_add(0.5, ROUNDER_F64);
    let rest = rounded - (half - ROUNDER_F64);
    p * scale_f64(1.0, half) * scale_f64(1.0, rest)
}

/// `a + b` and its rounding error. `a` must be a multiple of `b`'s ULP, as when `|a| >= |b|`.
#[inline]
pub(super) fn ordered_sum_f64(a: f64, b: f64) -> (f64, f64) {
    let sum = a + b;
    (sum, (a - sum) + b)
}

/// `a + b` and its rounding error, whichever is larger.
#[inline]
pub(super) fn exact_sum_f64(a: f64, b: f64) -> (f64, f64) {
    let sum = a + b;
    let b_part = sum - a;
    (sum, (a - (sum - b_part)) + (b - b_part))
}

/// `a * b` and its rounding error.
#[inline]
pub(super) fn exact_product_f64(a: f64, b: f64) -> (f64, f64) {
    let product = a * b;
    (product, a.mul_add(b, -product))
}

/// Whether `x` is positive, finite and not subnormal.
#[inline]
pub(super) fn is_positive_normal_f64(x: f64) -> bool {
    x >= f64::MIN_POSITIVE && x <= f64::MAX
}

/// `(e, f)` with `x = 2^e (1 + f)` and `1 + f` in [sqrt(1/2), sqrt(2)), for a positive normal `x`.
#[inline]
pub(super) fn split_f64(x: f64) -> (f64, f64) {
    // The bits of 1 less those of sqrt(1/2): the exponent stays biased, to avoid a signed shift.
    let offset = x.to_bits().wrapping_add(0x0009_5f61_9980_c433);
    let m = f64::from_bits((offset & 0x000f_ffff_ffff_ffff).wrapping_add(0x3fe6_a09e_667f_3bcd));
    let biased = f64::from_bits(ROUNDER_F64.to_bits() | (offset >> 52));
    (biased - (ROUNDER_F64 + 1023.0), m - 1.0)
}

/// [`split_f64`] for a positive `x` that may be subnormal.
#[inline]
pub(super) fn split_any_f64(x: f64) -> (f64, f64) {
    let tiny = x < f64::MIN_POSITIVE;
    let (e, f) = split_f64(if tiny { x / f64::EPSILON } else { x });
    (if tiny { e - 52.0 } else { e }, f)
}
