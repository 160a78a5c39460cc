//! `fasi fit`, for one data set: its report, its rows and its plot.

use super::{Job, json};
use crate::failure::{Failure, tell};
use crate::input::fit::{Headings, Rows};
use crate::output::kinds::{FITTED_COLUMNS, RESIDUAL_COLUMNS};
use crate::output::plot::{CurvePoint, FitPlot, Observation, PlotFile};
use crate::output::{files, print, report, tabular};
use fasi::{Curve, DataSet, Fit, Real};

/// The points at which a curve is drawn.
const GRID: usize = 600;

pub fn run<T: Real>(job: &Job<'_, T>) -> Result<(), Failure> {
    let rows = job.binding.rows(None)?;
    let set = rows.sigmas.iter().fold(DataSet::new(&rows.observed), DataSet::sigma);
    let fit = job.describe(fasi::fit_each(rows.model.clone(), [set])).run(&job.platform)?.remove(0)?;
    let printed = if job.flags.format.json {
        let mut object = json::fit(&fit, &job.variables);
        object.extend(report::place(&job.flags.place.place(), &job.platform));
        fit.warnings().iter().for_each(|warning| tell("warning", warning));
        print(&serde_json::Value::from(object).to_string())
    } else {
        print(&fit.to_string())
    };
    let written = job.out.as_ref().map(|file| Ok(file.write(sheet(job, &rows, &fit)?.as_bytes())?));
    let drawn = job.plot.as_ref().map(|file| draw(file, job, &rows, &fit));
    files::all([Some(printed), written, drawn].into_iter().flatten())
}

/// The band at the rows. A function of residuals has none.
fn curve_at_rows<T: Real>(job: &Job<'_, T>, rows: &Rows<T>, fit: &Fit<T>) -> Result<Option<Curve<T>>, Failure> {
    Ok((!fit.fitted().is_empty()).then(|| fit.predict(rows.model.clone(), &job.platform)).transpose()?)
}

/// A model that reads no column has one value for all the rows.
fn at<N: Copy>(numbers: &[N], row: usize) -> N {
    numbers[row.min(numbers.len() - 1)]
}

fn sheet<T: Real>(job: &Job<'_, T>, rows: &Rows<T>, fit: &Fit<T>) -> Result<String, Failure> {
    let Some(curve) = curve_at_rows(job, rows, fit)? else {
        let line = |(index, residual): (usize, &T)| vec![(index + 1).to_string(), tabular::cell(*residual)];
        return Ok(tabular::sheet(&tabular::names(RESIDUAL_COLUMNS), fit.residuals().iter().enumerate().map(line)));
    };
    let Headings { inputs, observed, sigmas } = job.binding.headings()?;
    let header: Vec<String> =
        inputs.into_iter().chain(observed).chain(sigmas).chain(tabular::names(FITTED_COLUMNS)).collect();
    let line = |row: usize| {
        // An input of a model of whole columns has as many rows as the table.
        let inputs = rows.inputs.iter().map(|input| tabular::cell(input[row]));
        let fitted = fit.fitted()[row];
        let band = [-1.0, 1.0].map(|side| T::nearest(fitted.into() + side * at(&curve.margins, row)));
        let own = [
            Some(rows.observed[row]),
            rows.sigmas.as_ref().map(|sigmas| sigmas[row]),
            Some(fitted),
            Some(fit.residuals()[row]),
        ];
        inputs.chain(own.into_iter().flatten().chain(band).map(tabular::cell)).collect()
    };
    Ok(tabular::sheet(&header, (0..rows.observed.len()).map(line)))
}

fn draw<T: Real>(file: &PlotFile, job: &Job<'_, T>, rows: &Rows<T>, fit: &Fit<T>) -> Result<(), Failure> {
    let Headings { inputs, observed, .. } = job.binding.headings()?;
    let count = fit.residuals().len();
    let (x_label, xs) = match &rows.inputs[..] {
        [only] if only.len() == count => (inputs[0].as_str(), only.clone()),
        _ => ("row", (1..=count).map(|number| number as f64).collect()),
    };
    let observation = |(row, x): (usize, &f64)| {
        let sigma = rows.sigmas.as_ref().map(|sigmas| sigmas[row].into());
        let y = rows.observed.get(row).map_or(0.0, |y| (*y).into());
        Observation { x: *x, y, sigma, residual: fit.residuals()[row].into() / sigma.unwrap_or(1.0) }
    };
    let observations = xs.iter().enumerate().map(observation);
    let observations: Vec<_> = observations.filter(|point| point.x.is_finite() && point.residual.is_finite()).collect();
    let is_logarithmic = suits_a_log_axis(&observations);
    let (places, curve) = if job.binding.is_a_curve() && !observations.is_empty() {
        let grid = grid(&observations, is_logarithmic);
        let model = job.binding.model(None, std::slice::from_ref(&grid)).map_err(|(_, failure)| failure)?;
        (grid, Some(fit.predict(model, &job.platform)?))
    } else {
        (xs, curve_at_rows(job, rows, fit)?)
    };
    let points = |curve: &Curve<T>| {
        let point = |(row, x): (usize, &f64)| CurvePoint {
            x: *x,
            y: at(&curve.values, row).into(),
            margin: at(&curve.margins, row),
        };
        places.iter().enumerate().map(point).collect::<Vec<_>>()
    };
    let mut curve = curve.as_ref().map(points).unwrap_or_default();
    curve.retain(|point| point.x.is_finite());
    curve.sort_by(|a, b| a.x.total_cmp(&b.x));
    let estimate = |((name, x), error): ((&str, &T), &f64)| {
        let x: f64 = (*x).into();
        if !error.is_normal() {
            return format!("{name} = {}", tabular::rounded(x));
        }
        // The value ends at the same digit as its error.
        let digits = (x.abs().log10().floor() - error.log10().floor() + 2.0).clamp(1.0, 15.0);
        format!("{name} = {} ± {}", tabular::rounded_to(x, digits as usize), tabular::rounded_to(*error, 2))
    };
    file.fit(&FitPlot {
        title: &job.flags.model.model,
        notes: fit.names().zip(fit.position()).zip(fit.standard_errors()).map(estimate).collect(),
        x_label,
        y_label: observed.as_deref(),
        is_logarithmic,
        confidence: fit.confidence(),
        observations,
        curve,
    })
}

/// Whether most of the points would crowd the start of a linear axis, as doses and frequencies do. Zero has a place too.
fn suits_a_log_axis(observations: &[Observation]) -> bool {
    let mut xs: Vec<f64> = observations.iter().map(|point| point.x).filter(|x| *x != 0.0).collect();
    xs.sort_by(f64::total_cmp);
    matches!(xs[..], [least, .., greatest] if least > 0.0 && greatest >= 100.0 * least && greatest > 10.0 * xs[xs.len() / 2])
}

fn grid(observations: &[Observation], is_logarithmic: bool) -> Vec<f64> {
    let xs = || observations.iter().map(|point| point.x).filter(|x| !is_logarithmic || *x > 0.0);
    let least = xs().fold(f64::INFINITY, f64::min);
    let greatest = xs().fold(f64::NEG_INFINITY, f64::max);
    let place = |step: usize| {
        let share = step as f64 / (GRID - 1) as f64;
        let x = if is_logarithmic {
            least.powf(1.0 - share) * greatest.powf(share)
        } else {
            least * (1.0 - share) + greatest * share
        };
        x.clamp(least, greatest)
    };
    (0..GRID).map(place).collect()
}
