//! Smooth targets of few variables.

use crate::table;
use fasi_core::Rng;
use fasi_cpu::Cpu;
use fasi_neuro::{Data, Found, Phase, Progress, Score, Settings, search};
use std::f64::consts::TAU;
use std::ops::ControlFlow;

/// The columns are `x` on a grid, `other` at random, and `y`.
fn sampled(rows: usize, function: impl Fn(f64, f64) -> f64) -> Data {
    let mut rng = Rng::new(rows as u64);
    let row = |row: usize| {
        let x = (row as f64 + 0.5) / rows as f64;
        let other = rng.f64();
        format!("{x},{other},{}\n", function(x, other))
    };
    table(&("x,other,y\n".to_owned() + &(0..rows).map(row).collect::<String>()))
}

fn learnt(rows: usize, function: fn(f64, f64) -> f64, ignored: &[&str], phases: &[Phase], seed: u64) -> Found {
    let mut settings = Settings::default();
    settings.hidden = [24, 5];
    settings.steps = 400;
    settings.batch = 32;
    settings.phases = phases.to_vec();
    settings.ignore = ignored.iter().map(|name| (*name).to_owned()).collect();
    let test = sampled(rows / 2 + 1, function);
    search(&sampled(rows, function), "y").test(&test).settings(settings).seed(seed).run(&Cpu::default()).unwrap()
}

#[test]
fn waves_are_learnt() {
    let curves: [fn(f64, f64) -> f64; 3] = [
        |x, _| (6.0 * TAU * x).sin(),
        |x, _| (TAU * (x + 3.0 * x * x)).sin(),
        |x, _| (-2.0 * x).exp() * (5.0 * TAU * x).cos(),
    ];
    for (curve, seed) in curves.into_iter().zip(1..) {
        let found = learnt(300, curve, &["other"], &[Phase::Final], seed);
        assert!(matches!(found.test, Score::Rmse(..0.02)), "curve {seed}: {:?}", found.test);
    }
}

#[test]
fn a_wave_is_found_beside_a_column_that_says_nothing() {
    let found = learnt(400, |x, _| (5.0 * TAU * x).sin(), &[], &[Phase::Inputs, Phase::Final], 1);
    assert!(found.model.inputs() == ["x"] && matches!(found.test, Score::Rmse(..0.02)), "{:?}", found.test);
}

#[test]
fn ripples_in_two_variables_are_learnt() {
    let found = learnt(600, |x, y| (2.0 * TAU * x).sin() * (TAU * y).cos(), &[], &[Phase::Final], 1);
    assert!(matches!(found.test, Score::Rmse(..0.03)), "{:?}", found.test);
}

#[test]
fn no_row_of_an_unevenly_sampled_wave_is_doubted() {
    let mut rng = Rng::new(3);
    let rows: String =
        (0..1000).map(|_| rng.f64()).map(|x| format!("{x},{}\n", (TAU * (x + 7.0 * x * x)).sin())).collect();
    let mut settings = Settings::default();
    settings.phases = vec![Phase::Rows];
    settings.hidden = [4, 2];
    settings.steps = 300;
    let mut notes = Vec::new();
    let collect = |progress: &Progress| {
        notes.push(format!("{progress:?}"));
        ControlFlow::Continue(())
    };
    search(&table(&format!("x,y\n{rows}")), "y")
        .settings(settings)
        .seed(1)
        .on_progress(collect)
        .run(&Cpu::default())
        .unwrap();
    assert!(!notes.concat().contains("replicator"), "{notes:?}");
}

#[test]
fn a_narrow_peak_is_not_taken_for_mistakes() {
    let peak = |x: f64, _| (-((x - 0.6) / 0.01).powi(2)).exp() + 0.1 * x;
    let found = learnt(500, peak, &["other"], &[Phase::Rows, Phase::Final], 1);
    assert!(found.filtered_lines.is_empty(), "{:?}", found.filtered_lines);
    assert!(matches!(found.test, Score::Rmse(..0.01)), "{:?}", found.test);
}
