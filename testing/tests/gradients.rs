//! Exact derivatives, as the library gives them.

use fasi::{Cpu, ErrorKind, Rng};
use fasi_core::platform::DEFAULT_STEP_CAP;
use fasi_lang::Inputs;
use fasi_lang::derive::TAPE_LIMIT;
use fasi_testing::corpus;

#[fasi::fitness]
mod model {
    use fasi::Rng;

    pub fn constrained(x: &[f64; 2], weight: f64) -> (f64, [f64; 2]) {
        (weight * x[0] * x[1], [(x[0] * x[0]).sqrt() + x[1], (x[1] - 4.0).ln()])
    }

    /// It has enough variables for reverse mode, and takes `x[2]` steps.
    pub fn power(x: &[f64; 6], rng: &mut Rng) -> f64 {
        (0..x[2] as usize).fold(x[0], |product, _| product * x[1]) + rng.f64() * x[3] + x[4].hypot(x[5])
    }
}

#[test]
fn the_corpus_has_the_slopes_that_differences_show() {
    let tally = corpus::check_all_gradients();
    assert!(tally.confirmed * 2 > tally.slopes && tally.contradicted == 0, "{tally:?}");
}

#[test]
fn each_output_has_a_row_and_only_a_nan_has_nan_slopes() {
    let (objective, cpu) = (model::constrained::objective(2.0), Cpu::default());
    assert_eq!(objective.gradient(&[0.0, 3.0], &cpu).unwrap(), [6.0, 0.0]);
    let rows = objective.jacobian(&[0.0, 3.0], &cpu).unwrap();
    assert_eq!(rows[1], [0.0, 1.0]);
    assert!(rows.len() == 3 && rows[2].iter().all(|slope| slope.is_nan()), "{rows:?}");
}

#[test]
fn a_point_has_the_same_slopes_beside_others_that_need_guards_or_overflow_the_tape() {
    let long = 2.0 * TAPE_LIMIT as f64;
    let points = [
        [0.3, 1.1, 7.0, 1.0, 0.6, 0.7],
        [2.0, 1.0, long, 1.0, 3.0, 4.0],
        [0.3, 1.1, 9.0, 1.0, 0.0, 0.0],
        [3.0, 1.0, long, 1.0, 0.0, 0.0],
    ];
    let rows = |first: usize, count: usize| {
        let inputs = Inputs { seed: 4, iteration: 0, step_cap: DEFAULT_STEP_CAP, member: first as u32 };
        let points = points[first..first + count].as_flattened();
        model::power::objective().differentiate_batch(points, 6, inputs, &Cpu::default().threads(1)).unwrap()
    };
    let together = rows(0, points.len());
    for (member, row) in together.chunks(7).enumerate() {
        assert_eq!(row, rows(member, 1));
    }
    let draw = Rng::stream(4, fasi_lang::random::OBJECTIVE_STREAMS, 3).f64();
    assert_eq!(together[22..], [1.0, 3.0 * long, 0.0, draw, 0.0, 0.0]);
}

#[test]
fn a_closure_has_no_exact_derivatives() {
    let error = fasi::from_fn(|x: &[f64]| x[0]).gradient(&[1.0], &Cpu::default()).unwrap_err();
    assert!(error.kind() == ErrorKind::InvalidInput && error.to_string().contains("no exact derivatives"), "{error}");
}
