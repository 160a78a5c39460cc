//! The robust losses and Poisson's.

use crate::{START, TRUTH, assert_close, models, readings, run, times};
use fasi::{Cpu, Loss, Rng, Standing, Stop};

#[test]
fn each_robust_loss_is_at_a_minimum_of_its_formula() {
    let ts = times(30);
    let mut ys = readings(&ts, 1);
    ys[7] += 3.0;
    type Formula = fn(f64) -> f64;
    let formulas: [(Loss, Formula); 3] = [
        (Loss::Huber, |z| if z <= 1.0 { z } else { 2.0 * z.sqrt() - 1.0 }),
        (Loss::SoftL1, |z| 2.0 * ((1.0 + z).sqrt() - 1.0)),
        (Loss::Cauchy, f64::ln_1p),
    ];
    for (loss, formula) in formulas {
        let value = |b: &[f64; 3]| {
            ts.iter().zip(&ys).map(|(t, y)| 0.01 * formula(((y - models::decay(b, *t)) / 0.1).powi(2))).sum::<f64>()
        };
        let fit = run(fasi::fit(models::decay::model(&ts), &ys).start_at(&START).loss(loss).loss_scale(0.1));
        let best: [f64; 3] = fit.position().try_into().unwrap();
        assert_close(&[fit.value()], &[value(&best)], 1e-12);
        for (dim, step) in (0..3).flat_map(|dim| [(dim, -1e-4), (dim, 1e-4)]) {
            let mut moved = best;
            moved[dim] += step;
            assert!(value(&moved) > fit.value(), "{loss}: {fit}");
        }
    }
}

#[test]
fn outliers_are_resisted_in_any_units_and_the_intervals_hold() {
    const FITS: u64 = 600;
    let ts = times(40);
    for loss in [Loss::Huber, Loss::SoftL1, Loss::Cauchy] {
        let fits = |unit: f64| {
            let set = |seed: u64| {
                let mut ys = readings(&ts, seed);
                ys[21] += 2.0;
                ys[30] -= 2.0;
                Vec::from_iter(ys.iter().map(|y| unit * y))
            };
            let fitter = fasi::fit_each(models::decay::model(&ts), (0..FITS).map(set));
            fitter.start_at(&[unit, 1.0, 0.0]).loss(loss).run(&Cpu::default()).unwrap()
        };
        let [plain, tiny] = [1.0, 1e-6].map(fits);
        let mut covered = 0.0;
        for (plain, tiny) in plain.iter().flatten().zip(tiny.iter().flatten()) {
            assert_close(&tiny.position()[1..2], &plain.position()[1..2], 1e-3);
            // Least squares would have ten times this error.
            assert!(plain.standard_errors()[1] < 0.04, "{plain}");
            let [low, high] = plain.intervals()[1];
            covered += f64::from(low < TRUTH[1] && TRUTH[1] < high) / FITS as f64;
        }
        assert!((0.92..=0.98).contains(&covered), "{loss}: {covered}");
    }
}

#[fasi::model]
fn proportional(b: &[f64; 1], exposure: f64) -> f64 {
    b[0] * exposure
}

#[test]
fn the_poisson_loss_gives_the_rate_and_the_error_of_the_closed_form() {
    let mut rng = Rng::new(3);
    let exposures: Vec<f64> = (0..20).map(|_| 0.2 + rng.f64()).collect();
    let counts: Vec<f64> = (0..20).map(|_| f64::from(rng.below(4))).collect();
    let [exposure, count] = [&exposures, &counts].map(|numbers| numbers.iter().sum::<f64>());
    let fitter = || fasi::fit(proportional::model(&exposures), &counts).loss(Loss::Poisson);
    for fit in [run(fitter()), run(fitter().start_at(&[30.0]))] {
        assert_close(
            &[fit.position()[0], fit.standard_errors()[0]],
            &[count / exposure, count.sqrt() / exposure],
            1e-4,
        );
    }
}

#[test]
fn a_mean_that_reaches_zero_does_not_stop_a_descent_or_a_profile() {
    let ts = times(16);
    let counts = [21.0, 12.0, 11.0, 4.0, 3.0, 2.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0];
    let fitter = || fasi::fit(models::decay::model(&ts), &counts).loss(Loss::Poisson).profile();
    let without_floor = run(fitter().start_at(&START).fix(2, 0.0));
    for fit in [fitter(), fitter().start_at(&[20.0, 1.0, 1.0]), fitter().start_at(&[5.0, 0.2, 3.0])].map(run) {
        assert_eq!(fit.standings(), [Standing::Estimated, Standing::Estimated, Standing::AtZeroMean], "{fit}");
        assert!(fit.stop() == Stop::Converged && fit.value() < without_floor.value(), "{fit}");
        for dim in 0..2 {
            assert_close(
                &fit.profile_intervals().unwrap()[dim],
                &without_floor.profile_intervals().unwrap()[dim],
                0.05,
            );
        }
    }
}
