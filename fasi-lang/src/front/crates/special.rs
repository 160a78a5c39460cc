// The error and gamma functions, by the names that `libm` and `statrs` have for them.
//
// Their slopes are those of this code, so no branch may stand for a single point, and none may go flat before the
// function does. `is_single` says that the type is `f32`, whose code uses no `f64`.

pub mod libm {
    pub fn erf(x: f64) { error_function(x, false) }
    pub fn erff(x: f32) { error_function(x, true) }
    pub fn erfc(x: f64) { error_complement(x, false) }
    pub fn erfcf(x: f32) { error_complement(x, true) }
    pub fn tgamma(x: f64) { gamma_function(x, false) }
    pub fn tgammaf(x: f32) { gamma_function(x, true) }
    pub fn lgamma(x: f64) { ln_of_gamma(x, false) }
    pub fn lgammaf(x: f32) { ln_of_gamma(x, true) }
    pub fn lgamma_r(x: f64) { (lgamma(x), sign_of_gamma(x)) }
    pub fn lgammaf_r(x: f32) { (lgammaf(x), sign_of_gamma(x)) }

    pub fn sin(x: f64) { x.sin() }
    pub fn sinf(x: f32) { x.sin() }
    pub fn cos(x: f64) { x.cos() }
    pub fn cosf(x: f32) { x.cos() }
    pub fn tan(x: f64) { x.tan() }
    pub fn tanf(x: f32) { x.tan() }
    pub fn asin(x: f64) { x.asin() }
    pub fn asinf(x: f32) { x.asin() }
    pub fn acos(x: f64) { x.acos() }
    pub fn acosf(x: f32) { x.acos() }
    pub fn atan(x: f64) { x.atan() }
    pub fn atanf(x: f32) { x.atan() }
    pub fn sinh(x: f64) { x.sinh() }
    pub fn sinhf(x: f32) { x.sinh() }
    pub fn cosh(x: f64) { x.cosh() }
    pub fn coshf(x: f32) { x.cosh() }
    pub fn tanh(x: f64) { x.tanh() }
    pub fn tanhf(x: f32) { x.tanh() }
    pub fn asinh(x: f64) { x.asinh() }
    pub fn asinhf(x: f32) { x.asinh() }
    pub fn acosh(x: f64) { x.acosh() }
    pub fn acoshf(x: f32) { x.acosh() }
    pub fn atanh(x: f64) { x.atanh() }
    pub fn atanhf(x: f32) { x.atanh() }
    pub fn exp(x: f64) { x.exp() }
    pub fn expf(x: f32) { x.exp() }
    pub fn exp2(x: f64) { x.exp2() }
    pub fn exp2f(x: f32) { x.exp2() }
    pub fn expm1(x: f64) { x.exp_m1() }
    pub fn expm1f(x: f32) { x.exp_m1() }
    pub fn log(x: f64) { x.ln() }
    pub fn logf(x: f32) { x.ln() }
    pub fn log2(x: f64) { x.log2() }
    pub fn log2f(x: f32) { x.log2() }
    pub fn log10(x: f64) { x.log10() }
    pub fn log10f(x: f32) { x.log10() }
    pub fn log1p(x: f64) { x.ln_1p() }
    pub fn log1pf(x: f32) { x.ln_1p() }
    pub fn sqrt(x: f64) { x.sqrt() }
    pub fn sqrtf(x: f32) { x.sqrt() }
    pub fn cbrt(x: f64) { x.cbrt() }
    pub fn cbrtf(x: f32) { x.cbrt() }
    pub fn fabs(x: f64) { x.abs() }
    pub fn fabsf(x: f32) { x.abs() }
    pub fn floor(x: f64) { x.floor() }
    pub fn floorf(x: f32) { x.floor() }
    pub fn ceil(x: f64) { x.ceil() }
    pub fn ceilf(x: f32) { x.ceil() }
    pub fn round(x: f64) { x.round() }
    pub fn roundf(x: f32) { x.round() }
    pub fn trunc(x: f64) { x.trunc() }
    pub fn truncf(x: f32) { x.trunc() }
    pub fn pow(x: f64, y: f64) { x.powf(y) }
    pub fn powf(x: f32, y: f32) { x.powf(y) }
    pub fn atan2(x: f64, y: f64) { x.atan2(y) }
    pub fn atan2f(x: f32, y: f32) { x.atan2(y) }
    pub fn hypot(x: f64, y: f64) { x.hypot(y) }
    pub fn hypotf(x: f32, y: f32) { x.hypot(y) }
    pub fn copysign(x: f64, y: f64) { x.copysign(y) }
    pub fn copysignf(x: f32, y: f32) { x.copysign(y) }
    pub fn fmin(x: f64, y: f64) { x.min(y) }
    pub fn fminf(x: f32, y: f32) { x.min(y) }
    pub fn fmax(x: f64, y: f64) { x.max(y) }
    pub fn fmaxf(x: f32, y: f32) { x.max(y) }
}

pub mod statrs {
    pub mod function {
        pub mod erf {
            pub fn erf(x: f64) { error_function(x, false) }
            pub fn erfc(x: f64) { error_complement(x, false) }
        }

        pub mod gamma {
            pub fn gamma(x: f64) { gamma_function(x, false) }
            pub fn ln_gamma(x: f64) { if sign_of_gamma(x) < 0 { f64::NAN } else { ln_of_gamma(x, false) } }
        }
    }
}

fn error_function(x: _, is_single: _) {
    if abs(x) < 1.0 { erf_near_zero(x, is_single) } else { copysign(1.0 - erfc_tail(abs(x), is_single), x) }
}

fn error_complement(x: _, is_single: _) {
    if abs(x) < 0.5 {
        1.0 - erf_near_zero(x, is_single)
    } else {
        let tail = erfc_tail(abs(x), is_single);
        if x < 0.0 { 2.0 - tail } else { tail }
    }
}

fn erf_near_zero(x: _, is_single: _) { fma(x, erf_polynomial(x * x, is_single), x) }

// From 1/2 up. Past 28 the result is zero in either type.
fn erfc_tail(x: _, is_single: _) {
    let x = if x > 28.0 { 28.0 } else { x };
    let factor = erfc_polynomial((x - 4.0) / (x + 4.0), is_single) / (x + 0.5);
    // The exponential would magnify the rounding error of the square, so that is put back.
    let square = x * x;
    exp(-square) * fma(factor, fma(-x, x, square), factor)
}

// `sin(pi x)`, which keeps its digits beside its zeros.
fn sine_of_half_turns(x: _) {
    let whole = round_ties_even(x);
    let sine = sin(3.14159265358979323846 * (x - whole));
    if floor(0.5 * whole) == 0.5 * whole { sine } else { -sine }
}

fn sign_of_gamma(x: _) {
    let is_in_odd_gap = (x < 0.0) & (floor(x) != x) & (floor(0.5 * x) != 0.5 * floor(x));
    if is_in_odd_gap | ((x == 0.0) & x.is_sign_negative()) { -1i32 } else { 1i32 }
}

fn gamma_function(x: _, is_single: _) {
    let is_reflected = x < -0.5;
    let (first, second) = factors_of_gamma(if is_reflected { -x } else { x }, is_single);
    if is_reflected {
        let sine = sine_of_half_turns(x);
        if sine == 0.0 { 0.0 / 0.0 } else { -3.14159265358979323846 / (x * sine) / first / second }
    } else {
        first * second
    }
}

// From -1/2 up. The product may overflow where the reflection does not, so the factors stay apart.
fn factors_of_gamma(x: _, is_single: _) {
    if x < 8.0 {
        let whole = round_ties_even(x);
        let rest = x - whole;
        let near_two = fma(rest, gamma_polynomial(rest, is_single), 1.0);
        let factor = |k| if whole > k + 1.0 { x - k } else { 1.0 };
        let above = factor(1.0) * factor(2.0) * factor(3.0) * factor(4.0) * factor(5.0) * factor(6.0);
        let below = if whole > 1.0 { 1.0 } else if whole > 0.0 { x } else { fma(x, x, x) };
        // The sum above has lost the sign of a zero.
        (near_two / copysign(below, x), above)
    } else {
        let limit = if is_single { 45.0 } else { 200.0 };
        let x = if x > limit { limit } else { x };
        let root = pow(x, 0.5 * x - 0.25);
        (root * exp(-x) * gamma_large_polynomial(1.0 / x, is_single), root)
    }
}

fn ln_of_gamma(x: _, is_single: _) {
    let size = abs(x);
    let is_small = size < 0.5;
    let direct = if size < 8.0 {
        // A small argument moves up by one, and its distances from the two zeros stay exact.
        let (moved, zeros) = if is_small { (x + 1.0, x * (x - 1.0)) } else { (size, (size - 1.0) * (size - 2.0)) };
        fma(zeros, ln_gamma_polynomial((moved - 2.0) / (moved + 2.0), is_single), 0.0)
    } else {
        let inverse = 1.0 / size;
        let rest = fma(inverse, ln_gamma_large_polynomial(inverse * inverse, is_single), 0.41893853320467274178);
        fma(size - 0.5, ln(size) - 1.0, rest)
    };
    if is_small {
        direct - ln(size)
    } else if x < 0.0 {
        if floor(x) == x { 1e999 } else { ln(3.14159265358979323846 / abs(x * sine_of_half_turns(x))) - direct }
    } else {
        direct
    }
}

// `tests/math_accuracy/fit_polynomials.py` says what each of these stands for, and derives it.

fn erf_polynomial(square: _, is_single: _) {
    if is_single {
        polynomial(
            square, 0.12837917, -0.37612626, 0.11283579, -0.026853347, 0.005187162, -0.0007997853, 7.806904e-05,
        )
    } else {
        polynomial(
            square, 0.1283791670955126, -0.376126389031841, 0.11283791670971202, -0.026866170648068653,
            0.005223977653215225, -0.0008548328574141885, 0.00012055387872168547, -1.4926928083829112e-05,
            1.6481901046432763e-06, -1.656699764100132e-07, 1.6085557405925552e-08, -1.6766043209915457e-09,
            1.4887969153649737e-10,
        )
    }
}

fn erfc_polynomial(t: _, is_single: _) {
    if is_single {
        polynomial(
            t, 0.6164976, -0.06981056, 0.007688909, 0.034049343, -0.05051194, 0.046852216, -0.033180337, 0.01865893,
            -0.008121083, 0.0023632396, -0.00028438726,
        )
    } else {
        polynomial(
            t, 0.6164975593127763, -0.06981055842028129, 0.007689826051300666, 0.034048527127351375,
            -0.05051953301753601, 0.04686641749896416, -0.033165182922194995, 0.018583757772644843,
            -0.00809886681352458, 0.0025159849504204465, -0.00037888832654876825, -9.962812539976585e-05,
            7.531903051737429e-05, -1.2200373603045094e-05, -5.636643797588992e-06, 2.8564144279299014e-06,
            1.984217934886844e-07, -4.142919293417368e-07, -2.699733148442333e-08, 5.524332921474634e-08,
            3.64181567676149e-08, -6.053375659194813e-09, -1.2906162700489324e-08,
        )
    }
}

fn gamma_polynomial(rest: _, is_single: _) {
    if is_single {
        polynomial(
            rest, 0.42278433, 0.41184017, 0.08157739, 0.074255176, -0.00027574296, 0.011080983, -0.002786664,
            0.0024383294, -0.0011358045,
        )
    } else {
        polynomial(
            rest, 0.42278433509846713, 0.41184033042644014, 0.08157691924708439, 0.07424901075343286,
            -0.00026698206850037624, 0.011154045722934146, -0.002852645831675483, 0.002103933204932514,
            -0.0009195736124646221, 0.0004903905867030595, -0.0002409442442671146, 0.00012165375394892086,
            -6.077157387875485e-05, 3.056819945984347e-05, -1.5335194711646754e-05, 7.233029731468693e-06,
            -3.5292297050213995e-06, 2.6115724739758617e-06, -1.382281486828738e-06,
        )
    }
}

fn gamma_large_polynomial(inverse: _, is_single: _) {
    if is_single {
        polynomial(
            inverse, 2.5066283, 0.20888563, 0.00870653, -0.0067821364,
        )
    } else {
        polynomial(
            inverse, 2.5066282746310007, 0.20888568955234382, 0.008703570449589375, -0.006721094751268417,
            -0.0005750232253551867, 0.001961121839471527, 0.00023251278447676137, -0.00195363276013503,
            0.001960707910685574, -0.0019144452083709803,
        )
    }
}

fn ln_gamma_polynomial(t: _, is_single: _) {
    if is_single {
        polynomial(
            t, 0.42278433, -0.4012692, 0.1261718, -0.1389759, 0.08290767, -0.087267675, 0.0627676, -0.062083833,
            0.046051428, -0.06659547, 0.06238935, 0.016292326, -0.02745212, -0.13045707, 0.12272349,
        )
    } else {
        polynomial(
            t, 0.42278433509846713, -0.4012692066974156, 0.12617080324107932, -0.13897748719626582, 0.08293806015313615,
            -0.08715639050493348, 0.06232322455505416, -0.06410725959058662, 0.04993339432830645, -0.05083379443219354,
            0.04164051249787986, -0.04215691831764091, 0.03570460982030376, -0.03600577138037446, 0.031228526190987718,
            -0.03170228103327844, 0.02799186338581663, -0.025831629723302017, 0.023095063844812132,
            -0.03833927412902242, 0.034909980820270796, 0.0383015004144994, -0.03593013801940916, -0.22595172446930026,
            0.21088107569084746, 0.46989067403292095, -0.4414053210408564, -0.8112622352593277, 0.7640310385828804,
            0.7807489273295853, -0.7374628396553511, -0.4078296264018993, 0.3857055607544197,
        )
    }
}

fn ln_gamma_large_polynomial(inverse_square: _, is_single: _) {
    if is_single {
        polynomial(
            inverse_square, 0.083333276, -0.002762651,
        )
    } else {
        polynomial(
            inverse_square, 0.0833333333333331, -0.002777777777362815, 0.0007936505776869896, -0.0005951898369745039,
            0.0008364674953085736, -0.0016336240014144742,
        )
    }
}
