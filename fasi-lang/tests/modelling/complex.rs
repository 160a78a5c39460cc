//! `num_complex`.

use crate::refusal;
use crate::subject::{Subject, assert_close};
use fasi_lang::derive::{Care, gauss_newton};

#[test]
fn arithmetic_has_the_crates_bits() {
    agrees! { 4, 0.0,
        use num_complex::{Complex, Complex64, c64};
        const J: Complex64 = Complex::new(0.0, 1.0);
        fn f(x: &[f64]) -> [f64; 14] {
            let (a, b) = (Complex64::new(x[0], x[1]), Complex { re: x[2], im: x[3] });
            let mut c = a * b - a / b + -a.conj() * J;
            c += 2.0 * a - b * 3.0 + (1.0 - a) / (b + 2.5) + x[0] / b + (0.5 + a) - (b - 1.0) / x[1];
            c *= b;
            c /= a;
            c -= 0.25;
            c *= x[2];
            c.im += 1.0;
            let all = [a, b, c, Complex::i(), Complex64::from(x[0]), c64(1.0, x[3]), Complex::ONE];
            let (sum, product) = (all.iter().sum::<Complex64>(), all.into_iter().product::<Complex<f64>>());
            let inferred: Complex<_> = all.iter().map(|z| z * z).sum();
            let converted: Complex64 = x[1].into();
            let power = a.powi(5) + b.powi(-2) + a.powu(6) + b.powi((9.0 * x[0]) as i32) + a.powi(0);
            let mut list = vec![Complex64::default(); x.len()];
            list[1] += a.scale(2.0).unscale(x[3]).inv();
            let Complex { re, im } = list[1] + list[2] + converted;
            let same = f64::from(u8::from(a == b) + 2 * u8::from(all[0] == a));
            [c.re, c.im, sum.re, sum.im, product.re, product.im, inferred.re, power.re, power.im, re, im, a.norm_sqr(), b.l1_norm(), same]
        }
    }
}

macro_rules! functions {
    ($real:ident, $tolerance:expr) => {
        agrees! { 4, $tolerance,
            use num_complex::*;
            fn f(x: &[$real]) -> [$real; 26] {
                let (a, b) = (Complex::new(x[0], x[1]), Complex::<$real>::from_polar(x[2], x[3]));
                let (radius, angle) = a.to_polar();
                [
                    a.exp(), a.ln(), a.sqrt(), a.cbrt(), a.powf(x[2]), a.powc(b), a.sin(), a.cos(), a.tan(), a.sinh(), a.cosh(),
                    a.tanh(), a.asin(), a.acos(), a.atan(), a.asinh(), a.acosh(), a.atanh(), a.exp2(), a.log2(), a.log10(),
                    a.log(3.0), a.expf(1.5), a.fdiv(b), Complex::cis(angle) * radius, Complex::new(b.norm(), b.arg()),
                ]
                .map(|z| z.re + 0.7 * z.im)
            }
        }
    };
}

#[test]
fn functions_agree_in_both_types() {
    functions!(f64, 1e-14);
    functions!(f32, 1e-5);
}

#[test]
fn operators_mix_with_the_users_own() {
    agrees! { 2, 0.0,
        use num_complex::Complex64;
        use std::ops::Mul;
        struct Gain(f64);
        impl Mul<Gain> for Complex64 {
            type Output = f64;
            fn mul(self, gain: Gain) -> f64 { self.im * gain.0 }
        }
        impl Mul<Gain> for f64 {
            type Output = f64;
            fn mul(self, gain: Gain) -> f64 { self * self * gain.0 }
        }
        fn twice<T: Mul<Output = T> + Copy>(value: T) -> T { value * value }
        fn f(x: &[f64]) -> [f64; 3] {
            let z = x[0] * Complex64::new(1.0, x[1]);
            [twice(z) * Gain(2.0), x[0] * Gain(x[1]), twice(x[0]).mul(x[1]) + x.iter().sum::<f64>()]
        }
    }
}

#[test]
fn a_root_has_its_slopes_on_the_axes_and_the_crates_side_of_the_cut() {
    let text = "fn f(x: &[f64]) -> [f64; 2] { let z = num::Complex::new(x[0], x[1]).sqrt(); [z.re, z.im] }";
    let subject = Subject::with_data(text, &[]);
    subject.check(&[4.0, 0.0]);
    subject.check(&[0.0, 2.0]);
    for x in [[-4.0, 0.0], [-4.0, -0.0], [0.0, 0.0], [9.0, 0.0], [0.0, -8.0]] {
        let root = num_complex::Complex::new(x[0], x[1]).sqrt();
        assert_eq!(subject.values(&x), [root.re, root.im]);
    }
}

#[test]
fn squared_norms_are_a_sum_of_squares() {
    let subject = Subject::of("(num_complex::Complex::new(x[0], x[1]).exp() - 2.0).norm_sqr()");
    let x = [0.5, 0.3];
    let kernel = gauss_newton(&subject.kernel, subject.shape(&x), Care::Plain).unwrap();
    // The residual is analytic, so the approximate Hessian is 2 |exp z|^2 times the identity.
    let diagonal = 2.0 * 1f64.exp();
    assert_close(&subject.run(&kernel, &x, 6).unwrap()[3..], &[diagonal, 0.0, diagonal], 1e-14, "the Hessian");
}

#[test]
fn what_is_missing_is_named() {
    let error = refusal("fn f(x: &[f64]) -> f64 { num_complex::Complex::new(x[0], 1.0).wobble() }");
    assert!(error.contains("`wobble` is not one that FASI has for `Complex`"), "{error}");
    let error = refusal("fn f(x: &[f64]) -> f64 { num_complex::quotient(x[0], 1.0) }");
    assert!(error.contains("`num_complex::quotient` is not among what FASI has"), "{error}");
    let error = refusal("fn f(x: &[f64]) -> f64 { num_complex::Complex32::new(x[0], 1.0).re }");
    assert!(error.contains("mismatched types"), "{error}");
}
