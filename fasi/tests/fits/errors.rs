//! Standard errors, intervals and the other statistics, and what is said where there are none.

use crate::{START, TRUTH, assert_close, models, noisy, readings, run, times};
use fasi::{Bounds, Cpu, Standing, Stop};

#[test]
fn a_weighted_line_has_the_statistics_of_the_closed_form() {
    let xs = times(12);
    let ys = noisy(&xs, |x| 2.0 * x - 1.0, 0.3, 1);
    let sigmas: Vec<f64> = xs.iter().map(|x| 0.2 + 0.05 * x).collect();
    let sum =
        |term: &dyn Fn(f64, f64) -> f64| (0..12).map(|row| term(xs[row], ys[row]) / sigmas[row].powi(2)).sum::<f64>();
    let [s, sx, sy, sxx, sxy] =
        [sum(&|_, _| 1.0), sum(&|x, _| x), sum(&|_, y| y), sum(&|x, _| x * x), sum(&|x, y| x * y)];
    let determinant = s * sxx - sx * sx;
    let best = [(s * sxy - sx * sy) / determinant, (sxx * sy - sx * sxy) / determinant];
    let chi_square = sum(&|x, y| (y - models::line(&best, x)).powi(2));
    let absolute = [s, sxx].map(|sum| (sum / determinant).sqrt());

    let fitter = || fasi::fit(models::line::model(&xs), &ys).sigma(&sigmas).start_at(&[0.0, 0.0]);
    let fit = run(fitter().profile());
    assert_close(fit.position(), &best, 1e-5);
    assert_close(fit.standard_errors(), &absolute.map(|error| error * (chi_square / 10.0).sqrt()), 1e-9);
    assert_close(run(fitter().absolute_sigma()).standard_errors(), &absolute, 1e-12);
    assert_close(
        &[fit.covariance()[0][1], fit.correlations()[1][0]],
        &[-sx / determinant * chi_square / 10.0, -sx / (s * sxx).sqrt()],
        1e-9,
    );
    let deviance = 12.0 * (chi_square / 12.0).ln();
    let statistics = [fit.chi_square(), fit.reduced_chi_square(), fit.aic(), fit.bic()];
    assert_close(&statistics, &[chi_square, chi_square / 10.0, deviance + 4.0, deviance + 2.0 * 12f64.ln()], 1e-8);
    let mean = ys.iter().sum::<f64>() / 12.0;
    let unexplained =
        fit.residuals().iter().map(|r| r * r).sum::<f64>() / ys.iter().map(|y| (y - mean).powi(2)).sum::<f64>();
    assert_close(
        &[fit.r_squared(), fit.residuals()[3]],
        &[1.0 - unexplained, ys[3] - (fit.position()[0] * xs[3] + fit.position()[1])],
        1e-12,
    );

    // Student's t for 10 degrees of freedom. The profile of a linear model is the same parabola.
    let reach = 2.228_139 * fit.standard_errors()[0];
    assert_close(&fit.intervals()[0], &[best[0] - reach, best[0] + reach], 1e-5);
    assert_close(&fit.profile_intervals().unwrap()[0], &fit.intervals()[0], 1e-4);
    let band = fit.predict(models::line::model(&[0.0, f64::NAN]), &Cpu::default()).unwrap();
    assert_close(&[band.values[0], band.margins[0]], &[best[1], 2.228_139 * fit.standard_errors()[1]], 1e-5);
    assert!(band.values[1].is_nan() && fit.warnings().is_empty() && fit.names().eq(["slope", "offset"]));
}

#[test]
fn intervals_cover_the_truth_as_often_as_they_say() {
    const FITS: u64 = 2000;
    let ts = times(12);
    let sets = (0..FITS).map(|seed| readings(&ts, seed));
    let fits = fasi::fit_each(models::decay::model(&ts), sets).start_at(&START).profile().run(&Cpu::default()).unwrap();
    for (dim, truth) in TRUTH.into_iter().enumerate() {
        let mut covered = [0.0; 2];
        for fit in fits.iter().flatten() {
            for (covered, [low, high]) in
                covered.iter_mut().zip([fit.intervals()[dim], fit.profile_intervals().unwrap()[dim]])
            {
                *covered += f64::from(low < truth && truth < high) / FITS as f64;
            }
        }
        println!("parameter {dim}: {covered:.4?}");
        assert!(covered.iter().all(|share| (0.93..=0.97).contains(share)), "parameter {dim}: {covered:?}");
    }
}

#[test]
fn a_profile_is_open_where_the_data_set_no_limit() {
    // Only the first reading is above the floor, so any rate that is fast enough will do.
    let ts = times(8);
    let ys = [3.5, 0.56, 0.47, 0.54, 0.45, 0.52, 0.48, 0.53];
    let fit = run(fasi::fit(models::decay::model(&ts), &ys).start_at(&START).profile());
    let [low, high] = fit.profile_intervals().unwrap()[1];
    assert!(low > 2.0 && low < fit.position()[1] && high == f64::INFINITY, "{fit}");
}

#[test]
fn a_cubic_in_years_keeps_its_errors() {
    // The square of this Jacobian's condition number is past the precision of `f64`.
    let offsets: Vec<f64> = (-15..=15).map(f64::from).collect();
    let years: Vec<f64> = offsets.iter().map(|offset| 2000.0 + offset).collect();
    let ys = noisy(&offsets, |x| 0.01 * x.powi(3) + x, 0.2, 2);
    let [raw, centred] =
        [&years, &offsets].map(|xs| run(fasi::fit(models::polynomial::model(xs), &ys).start_at(&[1.0; 4])));
    let leading = |fit: &fasi::Fit<f64>| [fit.value(), fit.position()[3], fit.standard_errors()[3]];
    assert_close(&leading(&raw), &leading(&centred), 1e-4);
}

#[test]
fn a_parameter_at_a_bound_has_no_error_and_counts_as_fixed() {
    let ts = times(20);
    let ys = readings(&ts, 3);
    let fitter = || fasi::fit(models::decay::model(&ts), &ys);
    let fixed = run(fitter().start_at(&START).fix(2, 0.6));
    assert_eq!((fixed.standings()[2], fixed.degrees_of_freedom()), (Standing::Fixed, 18));
    let bounds = Bounds::new([0.0..=9.0, 0.0..=9.0, 0.6..=f64::INFINITY]);
    for fit in [run(fitter().bounds(bounds.clone())), run(fitter().bounds(bounds).start_at(&[1.0; 3]).local())] {
        assert_eq!(fit.standings(), [Standing::Estimated, Standing::Estimated, Standing::AtLowerBound], "{fit}");
        assert_close(fit.position(), fixed.position(), 1e-5);
        assert_close(&[fit.standard_errors()[1]], &[fixed.standard_errors()[1] * (18.0f64 / 17.0).sqrt()], 1e-4);
        assert!(fit.standard_errors()[2].is_nan() && fit.covariance()[0][2].is_nan());
        assert!(fit.to_string().contains("warning: `floor` is at its lower bound"), "{fit}");
    }
}

#[fasi::model]
fn redundant(&[a, b, offset]: &[f64; 3], x: f64) -> f64 {
    a * b * x + offset
}

#[test]
fn parameters_that_the_data_cannot_determine_get_no_error() {
    use Standing::{Estimated, Undetermined};
    let xs = times(12);
    let ys = noisy(&xs, |x| 2.0 * x + 1.0, 0.1, 4);
    let fit = run(fasi::fit(redundant::model(&xs), &ys).start_at(&[1.0; 3]));
    assert_eq!((fit.standings(), fit.stop()), (&[Undetermined, Undetermined, Estimated][..], Stop::Converged));
    let line = run(fasi::fit(models::line::model(&xs), &ys).start_at(&[1.0; 2]));
    assert_close(&[fit.standard_errors()[2]], &[line.standard_errors()[1] * (10.0f64 / 9.0).sqrt()], 1e-4);
    assert!(fit.standard_errors()[0].is_nan() && fit.warnings()[0].contains("cannot determine `a`, `b`"), "{fit}");

    // The rate runs off along a plateau, where its slope is tiny but not zero.
    let ys = [3.5, 0.44, 0.53, 0.54, 0.45, 0.52, 0.48, 0.53];
    let fit = run(fasi::fit(models::decay::model(&times(8)), &ys).start_at(&START));
    assert_eq!(fit.standings(), [Estimated, Undetermined, Estimated], "{fit}");
}

#[test]
fn data_without_noise_or_without_a_row_to_spare_are_fitted() {
    let ts = times(9);
    let ys: Vec<f64> = ts.iter().map(|t| models::decay(&[3.0, 0.7, 0.0], *t)).collect();
    let exact = run(fasi::fit(models::decay::model(&ts), &ys).start_at(&START));
    assert!(exact.warnings().is_empty() && exact.standard_errors().iter().all(|error| *error < 1e-12), "{exact}");
    let bare = run(fasi::fit(models::decay::model(&ts[..3]), &ys[..3]).start_at(&START));
    assert_close(&bare.position()[..2], &[3.0, 0.7], 1e-9);
    assert!(
        bare.standard_errors()[0].is_nan() && bare.warnings()[0].contains("no more rows than parameters"),
        "{bare}"
    );
}

#[test]
fn rows_with_a_missing_value_are_left_out_and_counted() {
    let ts = times(15);
    let ys = readings(&ts, 5);
    let [mut gappy_ts, mut gappy_ys, mut sigmas] = [ts.clone(), ys.clone(), vec![1.0; 15]];
    (gappy_ts[2], gappy_ys[5], sigmas[9]) = (f64::NAN, f64::NAN, f64::NAN);
    let without = |all: &[f64]| Vec::from_iter((0..15).filter(|row| ![2, 5, 9].contains(row)).map(|row| all[row]));
    let clean = run(fasi::fit(models::decay::model(&without(&ts)), &without(&ys)).start_at(&START));
    for model in [models::decay::model(&gappy_ts), models::stepped_decay::model(&gappy_ts)] {
        let fit = run(fasi::fit(model, &gappy_ys).sigma(&sigmas).start_at(&START));
        assert_eq!((fit.rows(), fit.rows_left_out(), fit.residuals().len()), (12, 3, 15));
        assert_close(fit.standard_errors(), clean.standard_errors(), 1e-9);
        assert_close(&without(fit.residuals()), clean.residuals(), 1e-9);
        assert!([2, 5, 9].iter().all(|row| fit.residuals()[*row].is_nan()) && fit.fitted()[5].is_finite());
    }
}

#[fasi::fitness]
mod objectives {
    fn misfit(b: &[f64; 3], t: f64, y: f64) -> f64 {
        y - (b[0] * (-b[1] * t).exp() + b[2])
    }

    pub fn mean_square(b: &[f64; 3], ts: &[f64], ys: &[f64], sigmas: &[f64]) -> f64 {
        (0..ts.len()).map(|row| misfit(b, ts[row], ys[row]).powi(2) / (sigmas[row] * sigmas[row])).sum::<f64>()
            / ts.len() as f64
    }

    pub fn clipped(b: &[f64; 3], ts: &[f64], ys: &[f64]) -> f64 {
        ts.iter()
            .zip(ys)
            .map(|(t, y)| misfit(b, *t, *y).powi(2))
            .map(|square| if square < 1.0 { square } else { 1.0 })
            .sum()
    }

    pub fn absolute(b: &[f64; 3], ts: &[f64], ys: &[f64]) -> f64 {
        ts.iter().zip(ys).map(|(t, y)| misfit(b, *t, *y).abs()).sum()
    }
}

#[fasi::fitness]
fn listed(b: &[f64; 3], ts: &[f64], ys: &[f64], sigmas: &[f64]) -> Vec<f64> {
    (0..ts.len()).map(|row| (ys[row] - (b[0] * (-b[1] * ts[row]).exp() + b[2])) / sigmas[row]).collect()
}

#[test]
fn an_objective_of_residuals_or_of_their_squares_is_a_fit_too() {
    let ts = times(15);
    let ys = readings(&ts, 6);
    let sigmas: Vec<f64> = ts.iter().map(|t| 0.1 / (1.0 + t)).collect();
    let model = run(fasi::fit(models::decay::model(&ts), &ys).sigma(&sigmas).start_at(&START));
    for objective in [listed::objective(&ts, &ys, &sigmas), objectives::mean_square::objective(&ts, &ys, &sigmas)] {
        let fit = run(fasi::fit_residuals(objective).start_at(&START));
        assert_close(fit.standard_errors(), model.standard_errors(), 1e-6);
        assert_close(&[fit.value(), fit.residuals()[4]], &[model.value(), model.residuals()[4] / sigmas[4]], 1e-4);
    }
    let value = listed::objective(&ts, &ys, &sigmas).evaluate(model.position(), &Cpu::default()).unwrap();
    assert_close(&[value], &[model.value()], 1e-12);
    for (objective, cause) in [
        (objectives::clipped::objective(&ts, &ys), "not just the sum of its squares"),
        (objectives::absolute::objective(&ts, &ys), "not a sum of squares"),
        (fasi::from_fn(|x: &[f64]| x[0]), "closure"),
    ] {
        let error = fasi::fit_residuals(objective).start_at(&START).run(&Cpu::default()).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}
