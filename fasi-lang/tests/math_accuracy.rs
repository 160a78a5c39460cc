//! `fasi_lang::math` against higher-precision references.

#[path = "math_accuracy/functions.rs"]
mod functions;
#[path = "math_accuracy/inputs.rs"]
mod inputs;

use fasi_lang::math::*;
use functions::{Big, FUNCTIONS, Function};
use inputs::{Inputs, special};

const MAX_ULP: f64 = 2.0;

/// The same bits, or both NaN.
fn same(a: f64, b: f64) -> bool {
    a.to_bits() == b.to_bits() || (a.is_nan() && b.is_nan())
}

/// The power of two at or below `|x|`, or 0 for a subnormal.
fn binade(x: f64) -> f64 {
    f64::from_bits(x.to_bits() & f64::INFINITY.to_bits())
}

/// The error, when NaN, an infinity or the sign settles it without a measurement.
fn special_error(got: f64, rounded: f64) -> Option<f64> {
    if !got.is_finite() || !rounded.is_finite() {
        Some(if same(got, rounded) { 0.0 } else { f64::INFINITY })
    } else {
        (got.is_sign_negative() != rounded.is_sign_negative()).then_some(f64::INFINITY)
    }
}

fn error_f32(got: f32, want: f64) -> f64 {
    let ulp = binade(want).max(f32::MIN_POSITIVE as f64) * f32::EPSILON as f64;
    special_error(got as f64, want as f32 as f64).unwrap_or((got as f64 - want).abs() / ulp)
}

fn error_f64(function: &Function, x: f64, y: f64) -> f64 {
    let big = |x: f64| Big::try_from(x).unwrap().with_precision(80).value();
    let got = (function.double)(x, y);
    let mut rounded = (function.std)(x, y);
    // std's formulas for these overflow too early. Any finite value of the right sign will do.
    if matches!(function.name, "asinh" | "acosh" | "atanh") && rounded.is_infinite() && x.is_finite() && x.abs() != 1.0
    {
        rounded = x;
    }
    if let Some(error) = special_error(got, rounded) {
        return error;
    }
    // Results that are limits must match std exactly.
    let zero_or_infinite = |x: f64| x == 0.0 || !x.is_finite();
    let saturated = matches!(function.name, "tanh" | "exp_m1") && x.abs() > 1e3;
    if rounded == 0.0 || saturated || zero_or_infinite(x) || (function.is_binary() && zero_or_infinite(y)) {
        return if same(got, rounded) { 0.0 } else { f64::INFINITY };
    }
    let want = (function.precise)(&big(x), &big(if function.is_binary() { y } else { 0.0 }));
    // Rounding up to a power of two must not double the unit.
    let truncated = want.clone().with_rounding::<dashu_float::round::mode::Zero>().to_f64().value();
    let ulp = binade(truncated).max(f64::MIN_POSITIVE) * f64::EPSILON;
    ((big(got) - want) / big(ulp)).to_f64().value().abs()
}

/// The largest error over `inputs`, each of which must be within the bound.
fn worst(name: &str, inputs: impl Iterator<Item = (f64, f64)>, error: impl Fn(f64, f64) -> f64) -> f64 {
    inputs.fold(0.0, |worst, (x, y)| {
        let error = error(x, y);
        assert!(error <= MAX_ULP, "{name}({x:e}, {y:e}): {error} ULP");
        error.max(worst)
    })
}

fn worst_f32(function: &Function, inputs: impl Iterator<Item = (f64, f64)>) -> f64 {
    worst(function.name, inputs, |x, y| {
        let x = x as f32;
        let y = y as f32;
        error_f32((function.single)(x, y), (function.std)(x as f64, y as f64))
    })
}

fn worst_f64(function: &Function, inputs: impl Iterator<Item = (f64, f64)>) -> f64 {
    worst(function.name, inputs, |x, y| error_f64(function, x, y))
}

fn sample(function: &Function, mut inputs: Inputs, count: usize) -> impl Iterator<Item = (f64, f64)> {
    (0..count).map(move |_| if function.is_binary() { inputs.pair() } else { (inputs.one(), 0.0) })
}

fn sweep_f32(function: &Function, count: usize) -> f64 {
    let (x, y) = function.hardest_f32;
    worst_f32(function, sample(function, Inputs::for_f32(), count).chain([(x as f64, y as f64)]))
}

fn sweep_f64(function: &Function, count: usize) -> f64 {
    worst_f64(function, sample(function, Inputs::for_f64(), count).chain([function.hardest_f64]))
}

fn special_pairs() -> impl Iterator<Item = (f64, f64)> {
    special().into_iter().flat_map(|x| special().into_iter().map(move |y| (x, y)))
}

#[test]
fn f32_functions_are_within_two_ulp() {
    for function in FUNCTIONS {
        sweep_f32(function, 100_000);
    }
}

#[test]
fn f64_functions_are_within_two_ulp() {
    for function in FUNCTIONS {
        sweep_f64(function, 1000);
    }
}

#[test]
#[ignore = "slow"]
fn long_sweep_prints_the_table_in_the_docs() {
    for function in FUNCTIONS {
        let single = sweep_f32(function, 3_000_000);
        let double = sweep_f64(function, 10_000);
        println!("| `{}` | {single:.2} | {double:.2} |", function.name);
    }
}

#[test]
fn special_values_and_boundaries() {
    for function in FUNCTIONS {
        let inputs: Vec<_> = if function.is_binary() {
            special_pairs().collect()
        } else {
            special().into_iter().map(|x| (x, 0.0)).collect()
        };
        worst_f32(function, inputs.iter().copied());
        worst_f64(function, inputs.into_iter());
    }
}

#[test]
fn large_argument_functions_take_every_exponent() {
    type Pair = (fn(f32, f32) -> f32, fn(f64, f64) -> f64);
    // In the order of `FUNCTIONS`.
    let large: [Pair; 3] = [
        (|x, _| sin_large_f32(x), |x, _| sin_large_f64(x)),
        (|x, _| cos_large_f32(x), |x, _| cos_large_f64(x)),
        (|x, _| tan_large_f32(x), |x, _| tan_large_f64(x)),
    ];
    // Every exponent, so that every window of the table of 2/pi is read.
    let binades = (0..2047).map(|exponent| f64::from_bits(exponent << 52 | 0x000b_7e15_1628_aed3));
    let inputs: Vec<_> = binades.chain(special()).map(|x| (x, 0.0)).collect();
    for (function, (single, double)) in FUNCTIONS.iter().zip(large) {
        let function = Function { single, double, ..*function };
        worst_f32(&function, inputs.iter().copied().filter(|(x, _)| x.abs() >= 131_072.0));
        worst_f64(&function, inputs.iter().copied());
    }
}

/// Stored results must repeat, so these have the bits that rounding the `f64` function gives.
#[test]
fn huge_angles_in_f32_are_rounded_as_through_f64() {
    // The first is the nearest of all to a multiple of pi/2.
    let hardest = [16_367_173.0 * 2f32.powi(72), f32::MAX];
    for x in (131_072f32.to_bits()..f32::INFINITY.to_bits()).step_by(4999).map(f32::from_bits).chain(hardest) {
        for x in [x, -x] {
            let through_f64 = [sin_f64, cos_f64, tan_f64].map(|function| function(x.into()) as f32);
            assert_eq!([sin_f32(x), cos_f32(x), tan_f32(x)], through_f64, "at {x}");
        }
    }
}

#[test]
fn sine_cosine_and_tanh_never_exceed_one() {
    // The f32 polynomial has no clamp, so try every float near every peak in its range.
    for quarter in 1..84_000 {
        let peak = quarter as f64 * std::f64::consts::FRAC_PI_2;
        let bits = ((peak - 2e-3) as f32).to_bits()..=((peak + 2e-3) as f32).to_bits();
        for x in bits.map(f32::from_bits) {
            assert!(sin_f32(x).abs() <= 1.0 && cos_f32(x).abs() <= 1.0, "{x}");
        }
    }
    // Near 0, this step is finer than that of the reduced argument.
    for x in (0..20_000).map(|i| i as f32 * 1e-7) {
        assert!(cos_f32(x) <= 1.0, "{x}");
    }
    let mut inputs = Inputs::for_f64();
    for x in (0..100_000).map(|_| inputs.one()).filter(|&x| (x as f32).is_finite()) {
        assert!([sin_f64, cos_f64, tanh_f64].iter().all(|f| f(x).abs() <= 1.0), "{x:e}");
        assert!([sin_f32, cos_f32, tanh_f32].iter().all(|f| f(x as f32).abs() <= 1.0), "{x:e}");
    }
}

#[test]
fn fmod_is_the_remainder_operator() {
    let mut singles = Inputs::for_f32();
    let mut doubles = Inputs::for_f64();
    let random = (0..100_000).flat_map(|_| [singles.pair(), doubles.pair()]);
    for (x, y) in random.chain(special_pairs()) {
        // Near a multiple of y, the rounded quotient can be one too high.
        for x in [x, (x / y).round() * y] {
            assert!(same(fmod_f64(x, y), x % y), "{x:e} % {y:e}");
            let x = x as f32;
            let y = y as f32;
            assert!(same(fmod_f32(x, y) as f64, (x % y) as f64), "{x:e} % {y:e}");
        }
    }
}

/// Asserts that both formats give exactly `want`, each if it can hold the numbers involved.
#[track_caller]
fn assert_exact(name: &str, x: f64, y: f64, want: f64) {
    let function = FUNCTIONS.iter().find(|f| f.name == name).unwrap();
    assert_eq!((function.double)(x, y), want, "{name}_f64({x:e}, {y:e})");
    if [x, y, want].iter().all(|&v| v as f32 as f64 == v) {
        assert_eq!((function.single)(x as f32, y as f32), want as f32, "{name}_f32({x:e}, {y:e})");
    }
}

#[test]
fn exponentials_and_logarithms_are_exact_where_expected() {
    for name in ["exp", "cos", "cosh"] {
        assert_exact(name, 0.0, 0.0, 1.0);
    }
    for name in ["ln", "acos", "acosh"] {
        assert_exact(name, 1.0, 0.0, 0.0);
    }
    assert_exact("sin", std::f64::consts::FRAC_PI_2, 0.0, 1.0);
    assert_eq!(sin_f32(std::f32::consts::FRAC_PI_2), 1.0);
    assert_eq!(cos_f32(std::f32::consts::PI), -1.0);
    assert_eq!(cos_f32(std::f32::consts::TAU), 1.0);
    let mut power = 5e-324;
    for n in (-1074..1024).map(f64::from) {
        assert_exact("exp2", n, 0.0, power);
        assert_exact("log2", power, 0.0, n);
        assert_exact("pow", 2.0, n, power);
        power *= 2.0;
    }
    for n in -307..=308 {
        assert_exact("log10", format!("1e{n}").parse().unwrap(), 0.0, n as f64);
    }
    for n in -37..=38 {
        assert_eq!(log10_f32(format!("1e{n}").parse().unwrap()), n as f32);
    }
}

#[test]
fn powers_and_roots_are_exact_when_representable() {
    for base in (2..3000).map(f64::from) {
        let mut n = 1.0;
        let mut power = base;
        while power < 9e15 {
            assert_exact("pow", base, n, power);
            assert_exact("pow", -base, n, if n % 2.0 == 0.0 { power } else { -power });
            n += 1.0;
            power *= base;
        }
        assert_exact("pow", base * base, 0.5, base);
        assert_exact("cbrt", base * base * base, 0.0, base);
        assert_exact("hypot", 3.0 * base, 4.0 * base, 5.0 * base);
    }
    let mut singles = Inputs::for_f32();
    let mut doubles = Inputs::for_f64();
    for _ in 0..100_000 {
        for x in [singles.one() as f32 as f64, doubles.one()] {
            if !x.is_nan() {
                assert_exact("pow", x, 1.0, x);
                assert_exact("hypot", x, 0.0, x.abs());
            }
        }
    }
}
