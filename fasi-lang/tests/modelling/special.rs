//! The error and gamma functions.

use crate::subject::{Subject, assert_close};
use fasi_lang::derive::Care;
use fasi_lang::random::Rng;
use std::f64::consts::FRAC_2_SQRT_PI;

fn subject(name: &str, real: &str) -> Subject {
    let suffix = if real == "f32" { "f" } else { "" };
    Subject::with_data(&format!("fn f(x: &[{real}]) -> {real} {{ libm::{name}{suffix}(x[0]) }}"), &[])
}

type Reference = fn(f64) -> f64;

/// A function's name, `libm`'s code for it, and a range of arguments.
const RANGES: [(&str, Reference, f64, f64); 11] = [
    ("erf", libm::erf, -1.5, 1.5),
    ("erf", libm::erf, -7.0, 7.0),
    ("erfc", libm::erfc, -3.0, 3.0),
    ("erfc", libm::erfc, 0.0, 28.0),
    ("tgamma", libm::tgamma, -1.0, 9.0),
    ("tgamma", libm::tgamma, -45.0, 36.0),
    ("tgamma", libm::tgamma, -190.0, 172.0),
    ("lgamma", libm::lgamma, -1.0, 3.0),
    ("lgamma", libm::lgamma, 0.0, 20.0),
    ("lgamma", libm::lgamma, 0.0, 1e9),
    ("lgamma", libm::lgamma, -50.0, -1.0),
];

#[test]
fn values_are_close_to_libms() {
    // The limits in `f64` allow for the reference's own error.
    for (real, epsilon, least) in
        [("f32", f32::EPSILON.into(), f32::MIN_POSITIVE.into()), ("f64", f64::EPSILON, f64::MIN_POSITIVE)]
    {
        let rounded = |x: f64| if real == "f32" { f64::from(x as f32) } else { x };
        for (name, reference, low, high) in RANGES {
            let (subject, mut rng) = (subject(name, real), Rng::new(1));
            for _ in 0..1000 {
                let x = rounded(low + (high - low) * rng.f64());
                let (found, expected) = (subject.values(&[x])[0], reference(x));
                // Below zero, the logarithm passes through zero where two terms cancel.
                let scale = expected.abs().max(if name == "lgamma" && x < 0.0 { 4.0 } else { least });
                let is_close = found == rounded(expected) || (found - expected).abs() <= 8.0 * epsilon * scale;
                assert!(is_close, "{name} in {real} at {x:e}: {found:e} is not {expected:e}");
            }
        }
    }
}

#[test]
fn limits_and_poles_follow_c() {
    let ends = [0.0, -0.0, f64::INFINITY, f64::NEG_INFINITY, f64::NAN, 1e38, -1e38];
    let functions: [(_, Reference, &[f64]); 4] = [
        ("erf", libm::erf, &[30.0, -30.0]),
        ("erfc", libm::erfc, &[30.0, -30.0]),
        ("tgamma", libm::tgamma, &[-1.0, -2.0, -300.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, -300.5, -301.5, 300.0]),
        ("lgamma", libm::lgamma, &[-1.0, -2.0, 1.0, 2.0]),
    ];
    for (name, reference, own) in functions {
        for real in ["f32", "f64"] {
            let subject = subject(name, real);
            for &x in ends.iter().chain(own).filter(|x| name != "lgamma" || **x != 1e38) {
                let (found, expected) = (subject.values(&[x])[0], reference(x));
                assert!(
                    found.to_bits() == expected.to_bits() || (found.is_nan() && expected.is_nan()),
                    "{name} in {real} at {x}: {found}"
                );
            }
        }
    }
}

/// The slope of `ln gamma`, by its recurrence and its asymptotic series.
fn digamma(x: f64) -> f64 {
    let far = x + 200.0;
    let inverse_square = far.powi(-2);
    let series =
        far.ln() - 0.5 / far - inverse_square * (1.0 / 12.0 - inverse_square * (1.0 / 120.0 - inverse_square / 252.0));
    series - (0..200).rev().map(|k| 1.0 / (x + f64::from(k))).sum::<f64>()
}

#[test]
fn slopes_are_those_of_the_true_functions() {
    for (real, tolerance) in [("f32", 2e-5), ("f64", 1e-13)] {
        let [erf, erfc, gamma, ln_gamma] = ["erf", "erfc", "tgamma", "lgamma"].map(|name| subject(name, real));
        // The steps land on each whole number and on each place where the method changes.
        for x in (-144..=160).map(|step| f64::from(step) / 16.0) {
            let check = |subject: &Subject, name, scale: f64, expected: f64| {
                for slope in subject.slopes(&[x], Care::Plain) {
                    assert_close(&[slope[0] / scale], &[expected], tolerance, &format!("{name} in {real} at {x}"));
                }
            };
            let bell = FRAC_2_SQRT_PI * (-x * x).exp();
            if x.abs() < 9.0 {
                check(&erf, "erf", bell, 1.0);
                check(&erfc, "erfc", bell, -1.0);
            }
            if x > 0.0 || x.fract() != 0.0 {
                check(&gamma, "gamma", libm::tgamma(x), digamma(x));
                check(&ln_gamma, "ln gamma", 1.0, digamma(x));
            }
        }
    }
}

#[test]
fn the_other_spellings_mean_the_same() {
    agrees! { 2, 1e-14,
        use libm::{erfc, lgamma_r};
        fn f(x: &[f64]) -> [f64; 4] {
            let (size, sign) = lgamma_r(3.0 * x[0]);
            [size * f64::from(sign), x.iter().copied().map(erfc).sum(), libm::pow(libm::fabs(x[0]), x[1]), libm::log1p(libm::exp(x[1]))]
        }
    }
    let statrs = Subject::of(
        "use statrs::function::{erf, gamma::*}; erf::erf(x[0]) + 2.0 * erf::erfc(x[0]) + gamma(x[0]) * ln_gamma(x[0])",
    );
    let libm = Subject::of("use libm::*; erf(x[0]) + 2.0 * erfc(x[0]) + tgamma(x[0]) * lgamma(x[0])");
    assert_eq!(statrs.values(&[0.7]), libm.values(&[0.7]));
}
