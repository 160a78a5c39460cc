//! Which minimum a fit finds.

use crate::{START, TRUTH, assert_close, models, noisy, readings, run, times};
use fasi::{Bounds, Standing, Stop};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

#[test]
fn a_start_alone_is_one_descent_and_anything_else_is_global() {
    let ts = times(40);
    let ys = noisy(&ts, |t| models::wave(&[2.0, 5.1, 0.4], t), 0.1, 1);
    let fitter = || fasi::fit(models::wave::model(&ts), &ys);
    let bounds = || Bounds::new([0.0..=5.0, 0.1..=12.0, -3.0..=3.0]);
    for local in [fitter().start_at(&[1.0; 3]), fitter().start_at(&[1.0; 3]).bounds(bounds()).local()].map(run) {
        assert!(!local.is_global() && local.position()[1] < 2.0 && local.solution().evaluations() < 800, "{local}");
    }
    // With no bounds, evenly spaced rows fit many frequencies and phases equally well, and the lowest are wanted.
    for global in [fitter(), fitter().bounds(bounds().log(1)), fitter().bounds(bounds()).start_at(&[1.0; 3])].map(run) {
        assert_close(global.position(), &[2.0, 5.1, 0.4], 0.15);
        assert!(global.is_global() && global.stop() == Stop::Converged, "{global}");
    }
}

#[test]
fn data_of_any_size_need_no_start() {
    for (unit_of_time, unit) in [(1e-9, 1e5), (1e7, 1e-12)] {
        let ts = times(25);
        let ys: Vec<f64> = readings(&ts, 2).iter().map(|y| unit * y).collect();
        let ts: Vec<f64> = ts.iter().map(|t| unit_of_time * t).collect();
        let fit = run(fasi::fit(models::decay::model(&ts), &ys));
        assert_close(fit.position(), &[unit * TRUTH[0], TRUTH[1] / unit_of_time, unit * TRUTH[2]], 0.1);
    }
}

#[test]
fn a_minimum_that_fits_about_as_well_is_named() {
    // The times are so nearly even that an alias of the frequency is nearly as good.
    let ts = noisy(&Vec::from_iter((0..20).map(f64::from)), |t| t, 0.001, 3);
    let ys = noisy(&ts, |t| models::wave(&[2.0, 1.0, 0.4], t), 0.1, 4);
    let within = |highest: f64| {
        run(fasi::fit(models::wave::model(&ts), &ys).bounds(Bounds::new([0.0..=5.0, 0.1..=highest, 0.0..=1.0])))
    };
    let fit = within(9.0);
    let mut frequencies = [fit.position()[1], fit.rivals()[0].position[1]];
    frequencies.sort_by(f64::total_cmp);
    assert_close(&frequencies, &[1.0, 1.0 + std::f64::consts::TAU], 0.01);
    assert!(fit.rivals()[0].value > fit.value() && fit.warnings()[0].contains("about as well"), "{fit}");
    assert!(within(3.0).warnings().is_empty());
}

#[test]
fn a_discrete_parameter_is_searched_and_has_no_error() {
    // The first row is at 0, where the slope by the exponent is 0 times infinity.
    let xs = times(10);
    let ys = noisy(&xs, |x| 0.5 * x.powi(3), 0.5, 5);
    let fit = run(fasi::fit(models::power_law::model(&xs), &ys).bounds(Bounds::new([0.0..=9.0, 1.0..=6.0]).integer(1)));
    assert_eq!((fit.position()[1], fit.standings()), (3.0, &[Standing::Estimated, Standing::Discrete][..]));
    assert_close(
        run(fasi::fit(models::power_law::model(&xs), &ys).start_at(&[1.0, 1.0])).position(),
        &[0.5, 3.0],
        0.05,
    );
}

#[test]
fn a_fit_that_is_cut_short_says_so() {
    let ts = times(20);
    let ys = readings(&ts, 6);
    let fitter = || fasi::fit(models::decay::model(&ts), &ys);
    let fit = run(fitter().start_at(&START).evaluations(3));
    assert_eq!((fit.stop(), fit.solution().evaluations()), (Stop::Evaluations, 3));
    assert!(fit.warnings()[0].contains("stopped early"));
    assert_eq!(run(fitter().interrupt_with(Arc::new(AtomicBool::new(true)))).stop(), Stop::Interrupted);
}

#[test]
fn a_long_table_is_fitted_and_has_every_residual() {
    let ts = times(10_000);
    let ys = readings(&ts, 7);
    let fit = run(fasi::fit(models::decay::model(&ts), &ys).start_at(&START));
    assert_close(fit.position(), &TRUTH, 0.01);
    assert_close(&[fit.residuals().iter().map(|r| r * r).sum()], &[fit.value()], 1e-12);
}

#[test]
fn a_fit_that_is_right_has_no_warning() {
    let years: Vec<f64> = (1990..2020).map(f64::from).collect();
    let ys = noisy(&years, |year| 0.01 * (year - 2000.0).powi(3), 0.2, 8);
    let cubic = run(fasi::fit(models::polynomial::model(&years), &ys).names(["a", "b", "c", "d"]));
    // The minima of data with no noise differ only by rounding.
    let exact = run(fasi::fit(models::line::model(&ys), &ys));
    assert!(cubic.warnings().is_empty() && exact.warnings().is_empty(), "{cubic}\n{exact}");
}
