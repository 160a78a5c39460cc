// The constants and the polynomials of `f64`.
//
// Each polynomial is written out, because a loop over a table of coefficients is slower in a debug build.
// The long ones take their odd and even powers apart, so that a processor overlaps the two chains.

use std::f64::consts;

type Real = f64;
type Bits = u64;

// Each of these is what the constant in `consts` lacks of the true number.
const LN_2_LO: Real = 2.3190468138462996e-17;
const LOG2_E_LO: Real = 2.0355273740931033e-17;
const LOG10_2_LO: Real = -2.8037281277851704e-18;
const LOG10_E_LO: Real = 1.098319650216765e-17;

/// With `FRAC_PI_2`, these sum to pi/2.
const FRAC_PI_2_MID: Real = 6.123233995736766e-17;
const FRAC_PI_2_LO: Real = -1.4973849048591698e-33;
/// ln 2 cut short, so that its product with any exponent is exact.
const LN_2_SHORT: Real = 0.6931471805598903;
const LN_2_REST: Real = 5.497923018708371e-14;
/// What `TWELFTH` lacks of 1/12.
const TWELFTH_LO: Real = 4.625929269271485e-18;

/// Below this magnitude `e^x` is a normal number.
const EXP_NORMAL: Real = 708.0;
/// Beyond this magnitude `e^x` and `2^x` are zero or infinite.
const EXP_SATURATED: Real = 1100.0;
/// From this magnitude up, angles go to the `*_large` functions.
const TRIG_LIMIT: Real = 1_073_741_824.0;
/// Above this, 1 vanishes beside `x^2`.
const SQUARE_DOMINATES: Real = 67_108_864.0;
/// A smaller sum of squares may have lost bits to underflow.
const HYPOT_LEAST_SUM: Real = 1e-290;
/// 2^600, which brings the squares of the longest and the shortest sides into range.
const HYPOT_SCALE: Real = 4.149515568880993e180;

/// `(e^r - 1 - r) / r^2` on `|r| <= 0.3467`.
#[inline]
fn exp_poly(r: Real) -> Real {
    let r2 = r * r;
    let odd = r2.mul_add(2.5006711676202834e-8, 2.7557560812501286e-6);
    let odd = odd.mul_add(r2, 1.9841269542555077e-4);
    let odd = odd.mul_add(r2, 0.008333333333472625);
    let odd = odd.mul_add(r2, 0.1666666666666646);
    let even = r2.mul_add(2.763025276355677e-7, 2.48014930251195e-5);
    let even = even.mul_add(r2, 0.0013888888943818217);
    let even = even.mul_add(r2, 0.0416666666665285);
    let even = even.mul_add(r2, 0.5000000000000011);
    odd.mul_add(r, even)
}

/// The same on `|r| <= 0.3466`, with one more term.
#[inline]
fn exp_m1_poly(r: Real) -> Real {
    let r2 = r * r;
    let odd = r2.mul_add(2.5108650293810607e-8, 2.7557245205984755e-6);
    let odd = odd.mul_add(r2, 1.9841269885346948e-4);
    let odd = odd.mul_add(r2, 0.008333333333321775);
    let odd = odd.mul_add(r2, 0.16666666666666677);
    let even = r2.mul_add(2.089804500576326e-9, 2.7557315622877453e-7);
    let even = even.mul_add(r2, 2.48015872950509e-5);
    let even = even.mul_add(r2, 0.0013888888888886717);
    let even = even.mul_add(r2, 0.04166666666666669);
    let even = even.mul_add(r2, 0.5);
    odd.mul_add(r, even)
}

/// `(2^r - 1) / r` on `|r| <= 1/2`.
#[inline]
fn exp2_poly(r: Real) -> Real {
    let r2 = r * r;
    let odd = r2.mul_add(7.073232585635619e-9, 1.3215438838098247e-6);
    let odd = odd.mul_add(r2, 1.540353044903303e-4);
    let odd = odd.mul_add(r2, 0.009618129107601606);
    let odd = odd.mul_add(r2, 0.24022650695910108);
    let even = r2.mul_add(4.4389211662637204e-10, 1.0178159598114872e-7);
    let even = even.mul_add(r2, 1.5252733635230025e-5);
    let even = even.mul_add(r2, 0.0013333558146544787);
    let even = even.mul_add(r2, 0.05550410866482173);
    let even = even.mul_add(r2, consts::LN_2);
    odd.mul_add(r, even)
}

/// `(2 atanh(s) - 2s) / s^3` in `z = s^2`, on `|s| <= 0.1716`.
#[inline]
fn ln_ratio_poly(z: Real) -> Real {
    let z2 = z * z;
    let odd = z2.mul_add(0.15314051451573266, 0.2222219858653606);
    let odd = odd.mul_add(z2, 0.39999999999416264);
    let even = z2.mul_add(0.14796003832043922, 0.18183563997323077);
    let even = even.mul_add(z2, 0.28571428742166927);
    let even = even.mul_add(z2, 0.6666666666666734);
    odd.mul_add(z, even)
}

/// `(w - 1/12) / z` in `z = s^2`, where `2 atanh(s/2) = s + s^3 w`, on `|s| <= 0.3432`.
#[inline]
fn pow_ln_poly(z: Real) -> Real {
    let z2 = z * z;
    let odd = z2.mul_add(4.045654164543648e-6, 8.877824392794865e-5);
    let odd = odd.mul_add(z2, 0.0022321428570390117);
    let even = z2.mul_add(1.0068150193472572e-6, 1.8782663540312384e-5);
    let even = even.mul_add(z2, 4.340277835938555e-4);
    let even = even.mul_add(z2, 0.012500000000000705);
    odd.mul_add(z, even)
}

/// The start of the series for `1 / (1 - z/4)`, which is the derivative of `2 atanh(s/2)`.
#[inline]
fn pow_ln_slope(z: Real) -> Real {
    let p = z.mul_add(0.0625, 0.25);
    p.mul_add(z, 1.0)
}

/// `(1 + f)^(-1/3)` on [-0.2929, 0.4143].
#[inline]
fn inverse_cbrt_poly(f: Real) -> Real {
    let p = f.mul_add(0.12835105035067262, -0.1889082390319846);
    let p = p.mul_add(f, 0.22436469573482445);
    let p = p.mul_add(f, -0.33290159812417325);
    p.mul_add(f, 0.9999765594968621)
}

/// `2^(-e/3)`, for an `e` of -1, 0 or 1.
#[inline]
fn inverse_cbrt_of_power(e: Real) -> Real {
    let p = e.mul_add(0.02681078793948645, -0.23311026195538673);
    p.mul_add(e, 1.0)
}

/// `(sin r - r) / r^3` in `z = r^2`, on `|r| <= 0.7854`.
#[inline]
fn sin_poly(z: Real) -> Real {
    let p = z.mul_add(1.5895433185814256e-10, -2.5050734388116487e-8);
    let p = p.mul_add(z, 2.755731353851118e-6);
    let p = p.mul_add(z, -1.9841269829358528e-4);
    let p = p.mul_add(z, 0.00833333333332184);
    p.mul_add(z, -0.1666666666666663)
}

/// `(cos r - 1) / r^2`, likewise.
#[inline]
fn cos_poly(z: Real) -> Real {
    let p = z.mul_add(-1.1358749082675865e-11, 2.0875705393755688e-9);
    let p = p.mul_add(z, -2.755731421702807e-7);
    let p = p.mul_add(z, 2.4801587289002062e-5);
    let p = p.mul_add(z, -0.0013888888888873342);
    let p = p.mul_add(z, 0.041666666666666595);
    p.mul_add(z, -0.5)
}

/// `(tan r - r) / r^3` in `z = r^2`, on `|r| <= 0.792`.
#[inline]
fn tan_poly(z: Real) -> Real {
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
    odd.mul_add(z, even)
}

/// `(asin s - s) / s^3` in `z = s^2`, on `|s| <= 1/2`.
#[inline]
fn asin_poly(z: Real) -> Real {
    let z2 = z * z;
    let odd = z2.mul_add(0.031914448371696186, 0.01953021905286007);
    let odd = odd.mul_add(z2, 0.01216936927390919);
    let odd = odd.mul_add(z2, 0.01735970704316338);
    let odd = odd.mul_add(z2, 0.030381959142691154);
    let odd = odd.mul_add(z2, 0.07500000000337158);
    let even = z2.mul_add(-0.01622737755582526, 0.006527276484437812);
    let even = even.mul_add(z2, 0.013885212144449124);
    let even = even.mul_add(z2, 0.02237175790562811);
    let even = even.mul_add(z2, 0.04464285682819861);
    let even = even.mul_add(z2, 0.16666666666665408);
    odd.mul_add(z, even)
}

/// `(atan t - t) / t^3` in `z = t^2`, on `|t| <= 1/2`.
#[inline]
fn atan_poly(z: Real) -> Real {
    let z2 = z * z;
    let odd = z2.mul_add(0.010116540328230401, 0.04186476206700673);
    let odd = odd.mul_add(z2, 0.058582967171497496);
    let odd = odd.mul_add(z2, 0.0769207388415125);
    let odd = odd.mul_add(z2, 0.11111110659582644);
    let odd = odd.mul_add(z2, 0.19999999999903104);
    let even = z2.mul_add(-0.027434502169902324, -0.051219958156062007);
    let even = even.mul_add(z2, -0.06663810305337076);
    let even = even.mul_add(z2, -0.09090896243120401);
    let even = even.mul_add(z2, -0.14285714276384964);
    let even = even.mul_add(z2, -0.3333333333333298);
    odd.mul_add(z, even)
}

/// `(sinh r - r) / r^3` in `z = r^2`, on `|r| <= 0.3466`.
#[inline]
fn sinh_poly(z: Real) -> Real {
    let p = z.mul_add(2.51093550029154e-8, 2.755724337652073e-6);
    let p = p.mul_add(z, 1.9841269886867148e-4);
    let p = p.mul_add(z, 0.008333333333321376);
    p.mul_add(z, 0.16666666666666677)
}

/// `(cosh r - 1) / r^2`, likewise.
#[inline]
fn cosh_poly(z: Real) -> Real {
    let p = z.mul_add(2.092181022861141e-9, 2.75572517191909e-7);
    let p = p.mul_add(z, 2.480158734928141e-5);
    let p = p.mul_add(z, 0.0013888888888873264);
    let p = p.mul_add(z, 0.041666666666666685);
    p.mul_add(z, 0.5)
}

/// `(tanh a - a) / a^3` in `z = a^2`, on `|a| <= 0.75`.
#[inline]
fn tanh_poly(z: Real) -> Real {
    let z2 = z * z;
    let odd = z2.mul_add(9.493914965337343e-6, 9.344519200243233e-5);
    let odd = odd.mul_add(z2, 5.895600298501936e-4);
    let odd = odd.mul_add(z2, 0.0035921121507751586);
    let odd = odd.mul_add(z2, 0.02186948842393859);
    let odd = odd.mul_add(z2, 0.13333333333324343);
    let even = z2.mul_add(-1.486088005169835e-6, -3.361944620292582e-5);
    let even = even.mul_add(z2, -2.376214431568631e-4);
    let even = even.mul_add(z2, -0.0014557313774334838);
    let even = even.mul_add(z2, -0.008863233867006994);
    let even = even.mul_add(z2, -0.05396825396377886);
    let even = even.mul_add(z2, -0.3333333333333327);
    odd.mul_add(z, even)
}
