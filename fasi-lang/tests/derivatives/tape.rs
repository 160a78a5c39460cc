//! What reverse mode keeps, and how large derived kernels get.

use crate::subject::{Subject, assert_close, point};
use fasi_lang::derive::{Care, Shape, TAPE_LIMIT, forward, reverse};
use fasi_lang::ir::Home;
use fasi_lang::passes::size;

#[test]
fn a_sum_has_no_tape_even_with_a_way_out() {
    let text = "fn f(x: &[f64], t: &[f64]) -> f64 {
        let mut sum = 0.0;
        for t in t.iter().filter(|t| **t > 0.0) {
            let r = (x[0] * t).exp() - x[1];
            if r > 1e9 { return 1e99; }
            sum += r * r;
        }
        sum
    }";
    let subject = Subject::with_data(text, &[&point(50)]);
    let kernel = reverse(&subject.kernel, Shape { dims: 2, outputs: 1 }, Care::Plain);
    assert!(kernel.arrays.iter().all(|array| array.home != Home::Scratch), "{kernel}");
    subject.check(&point(2));
}

#[test]
fn past_the_limit_the_value_stands_and_the_slopes_are_nan() {
    let subject = Subject::of("let mut y = x[0]; for _ in 0..x[2] as usize { y *= x[1]; } y");
    let steps = TAPE_LIMIT as f64 - 1.0;
    for slopes in subject.slopes(&[2.0, 1.0, steps], Care::Plain) {
        assert_close(&slopes, &[1.0, 2.0 * steps, 0.0], 0.0, "within the limit");
    }
    let [forward, reverse] = subject.slopes(&[2.0, 1.0, steps + 1.0], Care::Guarded);
    assert_eq!(forward, [1.0, 2.0 * (steps + 1.0), 0.0]);
    assert!(reverse.iter().all(|slope| slope.is_nan()), "{reverse:?}");
}

#[test]
fn code_does_not_grow_with_many_variables() {
    let subject = Subject::of("x.windows(2).map(|w| (w[0] * w[1]).sin()).product()");
    for derive in [forward, reverse] {
        let sizes =
            [100, 100_000].map(|dims| size(&derive(&subject.kernel, Shape { dims, outputs: 1 }, Care::Plain).body));
        assert_eq!(sizes[0], sizes[1]);
    }
}
