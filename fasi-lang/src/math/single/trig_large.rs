// Sine, cosine and tangent of a huge `f32`, by Payne-Hanek reduction. Called as scalar code.
//
// All of it is in 64-bit integers, since some devices have no `f64` and many are slow at it.

/// 1, among the fractions that have 63 bits after the point.
const FIXED_ONE: u64 = 1 << 63;
/// Pi/2 as such a fraction.
const FIXED_HALF_PI: u64 = 0xc90f_daa2_2168_c235;
/// What the last bit of one is worth.
const FIXED_UNIT: Real = 1.0 / FIXED_ONE as Real;
/// The terms of the Taylor series after the first. The next would be below 2^-63.
const TAYLOR_TERMS: u32 = 9;

/// `sin` for arguments beyond its fast range.
#[cold]
pub fn sin_large(x: Real) -> Real {
    times_sign(sin_of_reduced(x.abs(), 0), x)
}

/// `cos` for arguments beyond its fast range.
#[cold]
pub fn cos_large(x: Real) -> Real {
    sin_of_reduced(x.abs(), 1)
}

/// `tan` for arguments beyond its fast range.
#[cold]
pub fn tan_large(x: Real) -> Real {
    let (angle, is_negative, quadrant) = reduce_fixed(x.abs());
    let is_odd = quadrant & 1 == 1;
    let size = quotient_fixed(sin_or_cos_fixed(angle, is_odd), sin_or_cos_fixed(angle, !is_odd));
    let y = if is_negative != is_odd { -size } else { size };
    if x.abs() < Real::INFINITY { times_sign(y, x) } else { Real::NAN }
}

/// `sin(a + quarters pi/2)`, for an `a` that is not negative.
#[inline]
fn sin_of_reduced(a: Real, quarters: u64) -> Real {
    let (angle, is_negative, quadrant) = reduce_fixed(a);
    let is_cosine = (quadrant + quarters) & 1 == 1;
    let size = sin_or_cos_fixed(angle, is_cosine) as Real * FIXED_UNIT;
    let y = if (is_negative & !is_cosine) != ((quadrant + quarters) & 2 == 2) { -size } else { size };
    if a < Real::INFINITY { y } else { Real::NAN }
}

/// The distance from `a` to the nearest multiple of pi/2 as a fraction, whether `a` is below it, and its quadrant.
#[inline]
fn reduce_fixed(a: Real) -> (u64, bool, u64) {
    // a = mantissa 2^(exponent - 150). Bits of 2/pi before `first` only add whole turns.
    let mantissa = ((a.to_bits() & 0x007f_ffff) | (1 << FRACTION_BITS)) as u64;
    let first = ((a.to_bits() >> FRACTION_BITS) as u64).saturating_sub(88);
    let upper = two_over_pi_bits(first);
    let lower = two_over_pi_bits(first + 64);
    // The fraction of a turn.
    let turn = mantissa.wrapping_mul(upper).wrapping_add(super::double::mul_high_u64(mantissa, lower));
    let quadrant = turn.wrapping_add(1 << 61) >> 62;
    let rest = turn.wrapping_sub(quadrant << 62);
    let is_negative = rest >= FIXED_ONE;
    let size = if is_negative { 0u64.wrapping_sub(rest) } else { rest };
    (super::double::mul_high_u64(size << 2, FIXED_HALF_PI), is_negative, quadrant)
}

/// As much of 2/pi in binary as any `f32` needs. The point follows the first word.
const TWO_OVER_PI_HEAD: [u64; 5] =
    [0, 0xa2f9_836e_4e44_1529, 0xfc27_57d1_f534_ddc0, 0xdb62_9599_3c43_9041, 0xfe51_63ab_debb_c561];

#[inline]
fn two_over_pi_bits(first: u64) -> u64 {
    let word = (first >> 6) as usize;
    super::double::window(TWO_OVER_PI_HEAD[word], TWO_OVER_PI_HEAD[word + 1], first & 63)
}

#[inline]
fn times_fixed(a: u64, b: u64) -> u64 {
    super::double::mul_high_u64(a, b) << 1
}

/// By Taylor's series, for an angle up to pi/4.
#[inline]
fn sin_or_cos_fixed(angle: u64, is_cosine: bool) -> u64 {
    let square = times_fixed(angle, angle);
    let mut sum = FIXED_ONE;
    for done in 0..TAYLOR_TERMS {
        let power = (2 * (TAYLOR_TERMS - done) + if is_cosine { 0 } else { 1 }) as u64;
        sum = FIXED_ONE - times_fixed(square, sum) / (power * (power - 1));
    }
    if is_cosine { sum } else { times_fixed(angle, sum) }
}

/// `a / b` by long division, rounded once.
#[inline]
fn quotient_fixed(a: u64, b: u64) -> Real {
    let a_zeros = (a | 1).leading_zeros();
    let b_zeros = (b | 1).leading_zeros();
    let divisor = (b << b_zeros) >> 1;
    let mut remainder = (a << a_zeros) >> 1;
    let mut quotient: u32 = 0;
    for _ in 0..31 {
        let fits = remainder >= divisor;
        remainder = (if fits { remainder - divisor } else { remainder }) << 1;
        quotient = quotient << 1 | fits as u32;
    }
    // The last bit stands for all that the division has left, so that a near tie rounds the right way.
    (quotient | 1) as Real * Real::from_bits((127 - 30 + b_zeros - a_zeros) << FRACTION_BITS)
}
