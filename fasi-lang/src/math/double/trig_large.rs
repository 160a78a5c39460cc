// Sine, cosine and tangent of any argument, by Payne-Hanek reduction. Called as scalar code.

/// `sin` for arguments beyond its fast range. Valid for any `x`.
#[cold]
pub fn sin_large(x: Real) -> Real {
    let (r, _, quadrant) = trig_reduce_any(x.abs());
    times_sign(sin_quadrant(r, quadrant), x)
}

/// `cos` for arguments beyond its fast range. Valid for any `x`.
#[cold]
pub fn cos_large(x: Real) -> Real {
    let (r, _, quadrant) = trig_reduce_any(x.abs());
    sin_quadrant(r, quadrant.wrapping_add(1))
}

/// `tan` for arguments beyond its fast range. Valid for any `x`.
#[cold]
pub fn tan_large(x: Real) -> Real {
    let (r, r_lo, quadrant) = trig_reduce_any(x.abs());
    times_sign(tan_quadrant(r, r_lo, quadrant), x)
}

/// 2/pi in binary, most significant word first. The point follows the first word.
const TWO_OVER_PI_BITS: [u64; 20] = [
    0x0000_0000_0000_0000,
    0xa2f9_836e_4e44_1529,
    0xfc27_57d1_f534_ddc0,
    0xdb62_9599_3c43_9041,
    0xfe51_63ab_debb_c561,
    0xb724_6e3a_424d_d2e0,
    0x0649_2eea_09d1_921c,
    0xfe1d_eb1c_b129_a73e,
    0xe882_35f5_2ebb_4484,
    0xe99c_7026_b45f_7e41,
    0x3991_d639_8353_39f4,
    0x9c84_5f8b_bdf9_283b,
    0x1ff8_97ff_de05_980f,
    0xef2f_118b_5a0a_6d1f,
    0x6d36_7ecf_27cb_09b7,
    0x4f46_3f66_9e5f_ea2d,
    0x7527_bac7_ebe5_f17b,
    0x3d07_39f7_8a52_92ea,
    0x6bfb_5fb1_1f8d_5d08,
    0x5603_3046_fc7b_6bab,
];

/// The 64 bits of [`TWO_OVER_PI_BITS`] that start at bit `first`.
#[inline]
fn two_over_pi_window(first: u64) -> u64 {
    let word = (first >> 6) as usize;
    window(TWO_OVER_PI_BITS[word], TWO_OVER_PI_BITS[word + 1], first & 63)
}

/// The 64 bits of two words that start at bit `shift` of the first.
#[inline]
pub(super) fn window(high: u64, low: u64, shift: u64) -> u64 {
    // Two shifts, because one of 64 would overflow.
    (high << shift) | ((low >> 1) >> (63 - shift))
}

/// The high word of `a * b`.
#[inline]
pub(super) fn mul_high_u64(a: u64, b: u64) -> u64 {
    let a_hi = a >> 32;
    let a_lo = a & 0xffff_ffff;
    let b_hi = b >> 32;
    let b_lo = b & 0xffff_ffff;
    let first = a_hi * b_lo + ((a_lo * b_lo) >> 32);
    let second = a_lo * b_hi + (first & 0xffff_ffff);
    a_hi * b_hi + (first >> 32) + (second >> 32)
}

/// [`trig_reduce_wide`] for any `a` that is not negative.
#[inline]
fn trig_reduce_any(a: Real) -> (Real, Real, u64) {
    if a < TRIG_LIMIT {
        return trig_reduce_wide(a);
    }
    if !(a < Real::INFINITY) {
        return (Real::NAN, Real::NAN, 0);
    }
    // a = mantissa 2^(exponent - 1075). Bits of 2/pi before `first` only add whole turns.
    let mantissa = (a.to_bits() & 0x000f_ffff_ffff_ffff) | (1 << 52);
    let first = (a.to_bits() >> 52).wrapping_sub(1013);
    let upper = two_over_pi_window(first);
    let middle = two_over_pi_window(first + 64);
    let lower = two_over_pi_window(first + 128);

    // The fraction of a turn, in 128 bits. `low` is read as signed, so `high` is rounded to suit.
    let partial = mantissa.wrapping_mul(middle);
    let low = partial.wrapping_add(mul_high_u64(mantissa, lower));
    let carry: u64 = if low < partial { 1 } else { 0 };
    let high =
        mantissa.wrapping_mul(upper).wrapping_add(mul_high_u64(mantissa, middle)).wrapping_add(carry + (low >> 63));
    let quadrant = high.wrapping_add(1 << 61) >> 62;
    let rest = high.wrapping_sub(quadrant << 62) as i64;

    // In units of 2^-62 quadrants. No f64 is less than one unit from a multiple of pi/2.
    let head = rest as Real;
    let below = (low as i64) as Real * 5.421010862427522e-20; // 2^-64
    let (t, t_lo) = ordered_sum(head, rest.wrapping_sub(head as i64) as Real + below);
    let (r, r_lo) = exact_product(t, consts::FRAC_PI_2);
    let r_lo = t.mul_add(FRAC_PI_2_MID, t_lo.mul_add(consts::FRAC_PI_2, r_lo));
    let (r, r_lo) = ordered_sum(r, r_lo);
    let unit = 2.168404344971009e-19; // 2^-62
    (r * unit, r_lo * unit, quadrant)
}
