//! Each operation, and what its kinks and steps give.

use crate::subject::{Subject, point};
use fasi_lang::derive::Care;
use fasi_lang::ir::MathFn;

#[test]
fn every_maths_function_agrees_with_differences() {
    for function in MathFn::ALL.iter().filter(|function| !function.is_cold()) {
        let call = match function {
            MathFn::Pow => "x[0].powf(x[1])".to_owned(),
            MathFn::Fmod => "(x[0] * 5.0) % x[1]".to_owned(),
            MathFn::Acosh => "(x[0] + 1.0).acosh()".to_owned(),
            _ if function.arity() == 2 => format!("x[0].{}(x[1])", function.name()),
            _ => format!("x[0].{}()", function.name()),
        };
        for real in ["f32", "f64"] {
            Subject::with_data(&format!("fn f(x: &[{real}]) -> {real} {{ {call} }}"), &[]).check(&[0.6, 0.7]);
        }
    }
}

#[test]
fn arithmetic_agrees_with_differences() {
    for body in [
        "x[0] + x[1] - x[2]",
        "-x[0] - x[1] * -x[2]",
        "x[0] * x[0] * x[1] + (x[2] + x[2]) + (x[1] - x[1])",
        "x[0] / x[1] + 3.0 / x[2] + x[2] / 3.0 + x[1] / x[1]",
        "x[0].sqrt() + (-x[1]).abs() + x[2].abs()",
        "x[0].copysign(-x[1]) + (-x[2]).copysign(x[0])",
        "x[0].mul_add(x[1], x[2]) + x[1].mul_add(x[1], x[1])",
        "x[0].min(x[1]) * x[1].max(x[2]) + x[2].clamp(0.0, 0.5)",
        "x[0].powi(5) + x[1].powi(-2) + (-x[2]).powf(3.0)",
        "(x[0] * 9.0).fract() + (x[1] * -9.0).rem_euclid(x[2])",
    ] {
        Subject::of(body).check(&point(3));
    }
    Subject::with_data("fn f(x: &[f32]) -> f32 { ((x[0] as f64).exp() * x[1] as f64) as f32 }", &[]).check(&point(2));
}

#[test]
fn a_kink_has_the_slope_of_one_side_and_a_step_has_none() {
    for (body, x, expected) in [
        ("x[0].abs() + x[1].abs()", [0.0, -0.0], [1.0, -1.0]),
        ("x[0].max(x[1])", [1.0, 1.0], [1.0, 0.0]),
        ("x[0].floor() + x[0].ceil() + x[1].round() + x[1].trunc() + x[1].signum()", [1.0, 2.5], [0.0, 0.0]),
        ("(x[0] as i32) as f64 + f64::from_bits(x[1].to_bits() + 1)", [1.5, 2.5], [0.0, 0.0]),
        ("x[0].powf(1.5) + 0f64.powf(x[1])", [0.0, 2.0], [0.0, 0.0]),
        ("x[0].powf(x[1])", [0.0, 1.0], [1.0, 0.0]),
    ] {
        assert_eq!(Subject::of(body).slopes(&x, Care::Plain), [expected; 2], "{body}");
    }
}

#[test]
fn guards_remove_the_products_that_are_not_numbers() {
    for (body, x, expected) in [
        ("(x[0] * x[0]).sqrt() + 3.0 * x[1]", [0.0, 1.0], [0.0, 3.0]),
        ("x[0].sqrt().max(2.0 * x[1])", [-1.0, 1.0], [0.0, 2.0]),
    ] {
        let subject = Subject::of(body);
        assert!(subject.slopes(&x, Care::Plain)[1][0].is_nan(), "{body}");
        assert_eq!(subject.slopes(&x, Care::Guarded), [expected; 2], "{body}");
    }
}
