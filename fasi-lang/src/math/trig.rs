//! Sine, cosine and tangent of arguments small enough to reduce with a three-part pi.

use super::float::{ROUNDER_F32, ROUNDER_F64, exact_product_f32, exact_product_f64, ordered_sum_f32, ordered_sum_f64};
use super::trig_large::{cos_large_f32, cos_large_f64, sin_large_f32, sin_large_f64, tan_large_f32, tan_large_f64};

/// From this magnitude up, the `*_large_f32` functions take over. They replace the usual result, so that
/// lanes need no mask while they compute it.
const TRIG_LIMIT_F32: f32 = 131_072.0;
/// With `FRAC_PI_2`, these sum to pi/2.
pub(super) const FRAC_PI_2_MID_F32: f32 = -4.371139e-8;
const FRAC_PI_2_LO_F32: f32 = -1.7151245e-15;

/// Pi in three parts, all positive so that subtracting zero times each leaves -0 alone.
const PI_HI_F32: f32 = 3.1415925;
const PI_MID_F32: f32 = 1.5099579e-7;
const PI_LO_F32: f32 = 1.0780606e-14;

/// `sin(x - n pi)`, negated if the integer in `rounded` is odd.
///
/// One polynomial over a half turn is cheaper than choosing between two over a quarter turn. It
/// is tuned never to round above 1, so there is no clamp; a test tries every input near the peak.
#[inline]
fn sin_half_turn_f32(x: f32, n: f32, rounded: f32) -> f32 {
    let r = n.mul_add(-PI_HI_F32, x);
    let r = n.mul_add(-PI_MID_F32, r);
    let r = n.mul_add(-PI_LO_F32, r);
    let z = r * r;
    // (sin r - r) / r^3 in z = r^2, on |r| <= 1.585.
    let p = z.mul_add(2.6043901e-6, -1.9809221e-4);
    let p = p.mul_add(z, 0.008333065);
    let p = p.mul_add(z, -0.1666666);
    // Adding 0 makes the cube of -0 positive, and so keeps sin(-0) negative at no cost.
    let y = z.mul_add(r, 0.0).mul_add(p, r);
    f32::from_bits(y.to_bits() ^ (rounded.to_bits() << 31))
}

/// The sine of `x` radians.
#[inline]
pub fn sin_f32(x: f32) -> f32 {
    let rounded = x.mul_add(std::f32::consts::FRAC_1_PI, ROUNDER_F32);
    let y = sin_half_turn_f32(x, rounded - ROUNDER_F32, rounded);
    if !(x.abs() < TRIG_LIMIT_F32) { sin_large_f32(x) } else { y }
}

/// The cosine of `x` radians.
#[inline]
pub fn cos_f32(x: f32) -> f32 {
    let a = x.abs();
    let rounded = a.mul_add(std::f32::consts::FRAC_1_PI, 0.5) + ROUNDER_F32;
    let y = sin_half_turn_f32(a, (rounded - ROUNDER_F32) - 0.5, rounded);
    if !(a < TRIG_LIMIT_F32) { cos_large_f32(x) } else { y }
}

/// `y`, negated if the sign bit of `x` is set.
#[inline]
fn times_sign_f32(y: f32, x: f32) -> f32 {
    f32::from_bits(y.to_bits() ^ (x.to_bits() & (1 << 31)))
}

/// `(r, r_lo, quadrant)` with `a = r + r_lo + quadrant pi/2`, modulo a full turn.
#[inline]
fn trig_reduce_wide_f32(a: f32) -> (f32, f32, u32) {
    let rounded = a.mul_add(std::f32::consts::FRAC_2_PI, ROUNDER_F32);
    let n = rounded - ROUNDER_F32;
    let (mid, mid_lo) = exact_product_f32(n, -FRAC_PI_2_MID_F32);
    let (r, r_lo) = ordered_sum_f32(n.mul_add(-std::f32::consts::FRAC_PI_2, a), mid);
    let (r, r_lo) = ordered_sum_f32(r, n.mul_add(-FRAC_PI_2_LO_F32, mid_lo) + r_lo);
    (r, r_lo, rounded.to_bits())
}

/// `tan(r + r_lo + quadrant pi/2)` for `|r| <= pi/4`.
#[inline]
fn tan_quadrant_f32(r: f32, r_lo: f32, quadrant: u32) -> f32 {
    let z = r * r;
    // (tan r - r) / r^3 in z = r^2, on |r| <= 0.792.
    let z2 = z * z;
    let odd = z2.mul_add(-9.79039e-5, 0.021227712);
    let odd = odd.mul_add(z2, 0.13332576);
    let even = z2.mul_add(0.004470585, 0.010980482);
    let even = even.mul_add(z2, 0.054070182);
    let even = even.mul_add(z2, 0.33333352);
    let p = odd.mul_add(z, even);
    let (t, t_lo) = ordered_sum_f32(r, (z * r).mul_add(p, r_lo.mul_add(z, r_lo)));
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
pub fn tan_f32(x: f32) -> f32 {
    if !(x.abs() < TRIG_LIMIT_F32) {
        return tan_large_f32(x);
    }
    let (r, r_lo, quadrant) = trig_reduce_wide_f32(x.abs());
    times_sign_f32(tan_quadrant_f32(r, r_lo, quadrant), x)
}

/// From this magnitude up, the `*_large_f64` functions take over.
pub(super) const TRIG_LIMIT_F64: f64 = 1_073_741_824.0;
/// With `FRAC_PI_2`, these sum to pi/2.
pub(super) const FRAC_PI_2_MID_F64: f64 = 6.123233995736766e-17;
const FRAC_PI_2_LO_F64: f64 = -1.4973849048591698e-33;

/// `sin(r + quadrant pi/2)` for `|r| <= pi/4`.
#[inline]
pub(super) fn sin_quadrant_f64(r: f64, quadrant: u64) -> f64 {
    let z = r * r;
    // (sin r - r) / r^3 in z = r^2, on |r| <= 0.7854.
    let s = z.mul_add(1.5895433185814256e-10, -2.5050734388116487e-8);
    let s = s.mul_add(z, 2.755731353851118e-6);
    let s = s.mul_add(z, -1.9841269829358528e-4);
    let s = s.mul_add(z, 0.00833333333332184);
    let s = s.mul_add(z, -0.1666666666666663);
    let sin = (z * r).mul_add(s, r);
    // (cos r - 1) / r^2, likewise.
    let c = z.mul_add(-1.1358749082675865e-11, 2.0875705393755688e-9);
    let c = c.mul_add(z, -2.755731421702807e-7);
    let c = c.mul_add(z, 2.4801587289002062e-5);
    let c = c.mul_add(z, -0.0013888888888873342);
    let c = c.mul_add(z, 0.041666666666666595);
    let c = c.mul_add(z, -0.5);
    let cos = z.mul_add(c, 1.0);
    let y = if quadrant & 1 == 0 { sin } else { cos };
    f64::from_bits(y.to_bits() ^ ((quadrant & 2) << 62))
}

/// `(r, quadrant)` with `a = r + quadrant pi/2`, modulo a full turn.
#[inline]
fn trig_reduce_f64(a: f64) -> (f64, u64) {
    let rounded = a.mul_add(std::f64::consts::FRAC_2_PI, ROUNDER_F64);
    let n = rounded - ROUNDER_F64;
    let r = n.mul_add(-std::f64::consts::FRAC_PI_2, a);
    let r = n.mul_add(-FRAC_PI_2_MID_F64, r);
    (n.mul_add(-FRAC_PI_2_LO_F64, r), rounded.to_bits())
}

/// The sine of `x` radians.
#[inline]
pub fn sin_f64(x: f64) -> f64 {
    let (r, quadrant) = trig_reduce_f64(x.abs());
    let y = times_sign_f64(sin_quadrant_f64(r, quadrant), x);
    if !(x.abs() < TRIG_LIMIT_F64) { sin_large_f64(x) } else { y }
}

/// The cosine of `x` radians.
#[inline]
pub fn cos_f64(x: f64) -> f64 {
    let (r, quadrant) = trig_reduce_f64(x.abs());
    let y = sin_quadrant_f64(r, quadrant.wrapping_add(1));
    if !(x.abs() < TRIG_LIMIT_F64) { cos_large_f64(x) } else { y }
}

/// `y`, negated if the sign bit of `x` is set.
#[inline]
pub(super) fn times_sign_f64(y: f64, x: f64) -> f64 {
    f64::from_bits(y.to_bits() ^ (x.to_bits() & (1 << 63)))
}

/// `(r, r_lo, quadrant)` with `a = r + r_lo + quadrant pi/2`, modulo a full turn.
#[inline]
pub(super) fn trig_reduce_wide_f64(a: f64) -> (f64, f64, u64) {
    let rounded = a.mul_add(std::f64::consts::FRAC_2_PI, ROUNDER_F64);
    let n = rounded - ROUNDER_F64;
    let (mid, mid_lo) = exact_product_f64(n, -FRAC_PI_2_MID_F64);
    let (r, r_lo) = ordered_sum_f64(n.mul_add(-std::f64::consts::FRAC_PI_2, a), mid);
    let (r, r_lo) = ordered_sum_f64(r, n.mul_add(-FRAC_PI_2_LO_F64, mid_lo) + r_lo);
    (r, r_lo, rounded.to_bits())
}

/// `tan(r + r_lo + quadrant pi/2)` for `|r| <= pi/4`.
#[inline]
pub(super) fn tan_quadrant_f64(r: f64, r_lo: f64, quadrant: u64) -> f64 {
    let z = r * r;
    // (tan r - r) / r^3 in z = r^2, on |r| <= 0.792.
    let z2 = z * z;
    let odd = z2.mul_add(-2.5722239598747254e-5, -2.912769481017598e-5);
    let odd = odd.mul_add(z2, 8.204683514241308e-5);
    let odd = odd.mul_add(z2, 5.886993312393638e-4);
    let odd = odd.mul_add(z2, 0.003592096236479974);
    let odd = odd.mul_add(z2, 0.021869488372051778);
    let odd = odd.mul_add(z2, 0.13333333333323555);
    let even = z2.mul_add(1.0121642129084631e-5, 5.155661052951954e-5);
    let even = even.mul_add(z2, 6.997999707269519e-5);
    let even = even.mul_add(z2, 2.443411353499789e-4);
    let even = even.mul_add(z2, 0.0014560786110978294);
    let even = even.mul_add(z2, 0.008863238365804167);
    let even = even.mul_add(z2, 0.05396825397389038);
    let even = even.mul_add(z2, 0.3333333333333339);
    let p = odd.mul_add(z, even);
    let (t, t_lo) = ordered_sum_f64(r, (z * r).mul_add(p, r_lo.mul_add(z, r_lo)));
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
pub fn tan_f64(x: f64) -> f64 {
    if !(x.abs() < TRIG_LIMIT_F64) {
        return tan_large_f64(x);
    }
    let (r, r_lo, quadrant) = trig_reduce_wide_f64(x.abs());
    times_sign_f64(tan_quadrant_f64(r, r_lo, quadrant), x)
}
