//! Phase 1: a GA chooses the columns with which each row's nearest neighbour has the nearest target.

use crate::data::Input;
use crate::network::Samples;
use crate::train::Trainer;
use faer::Mat;
use fasi_core::platform::{Closure, Outputs};
use fasi_core::{Bounds, Ga, Objective, Search, minimize};

/// The test costs the square of its rows.
const MOST_ROWS: usize = 600;
const POPULATION: usize = 32;
pub const GENERATIONS: u64 = 30;

/// A point has a coordinate for each column.
pub fn is_chosen(coordinate: &f32) -> bool {
    *coordinate > 0.5
}

/// The places in a row of the inputs of the chosen columns.
fn places(inputs: &[Input], point: &[f32]) -> Vec<usize> {
    let marks = inputs
        .iter()
        .zip(point)
        .flat_map(|(input, coordinate)| std::iter::repeat_n(is_chosen(coordinate), input.encoding.width()));
    marks.enumerate().filter_map(|(place, is_chosen)| is_chosen.then_some(place)).collect()
}

/// Half the mean squared difference between each row's target and its nearest neighbour's.
fn delta(samples: &Samples, rows: &[u32], places: &[usize]) -> f32 {
    if places.is_empty() {
        return f32::NAN;
    }
    let points = Mat::from_fn(places.len(), rows.len(), |place, row| samples.input(rows[row])[places[place]]);
    let mut products = points.transpose() * &points;
    let halves: Vec<f32> =
        (0..rows.len()).map(|row| std::mem::replace(&mut products[(row, row)], f32::MIN) / 2.0).collect();
    let of_row = |row: usize| {
        let closeness = products.col_as_slice(row).iter().zip(&halves).map(|(product, half)| product - half);
        let (_, nearest) = closeness.zip(rows).fold((f32::MIN, rows[row]), |best, (closeness, other)| {
            if closeness > best.0 { (closeness, *other) } else { best }
        });
        samples
            .target(rows[row])
            .iter()
            .zip(samples.target(nearest))
            .map(|(own, other)| (own - other).powi(2))
            .sum::<f32>()
    };
    (0..rows.len()).map(of_row).sum::<f32>() / (2 * rows.len()) as f32
}

pub fn search<'a>(inputs: &'a [Input], trainer: Trainer<'a>, rows: &'a [u32]) -> Search<'a, f32> {
    let Trainer { samples, monitor, .. } = trainer;
    let call = move |point: &[f32], values: &mut [f32]| {
        monitor.check()?;
        values[0] = delta(samples, &rows[..rows.len().min(MOST_ROWS)], &places(inputs, point));
        Ok(())
    };
    let objective: Objective<'a, f32> = Closure::point_by_point(Outputs::VALUE, call).into();
    let search = minimize(objective, Bounds::uniform(inputs.len(), 0.0..=1.0)).start_at(&vec![0.75; inputs.len()]);
    search.algorithm(Ga::default()).population(POPULATION).iterations(GENERATIONS)
}

/// The samples with only the chosen columns.
pub fn narrowed(inputs: &[Input], samples: &Samples, point: &[f32]) -> Samples {
    let places = places(inputs, point);
    let kept = samples.inputs.chunks(samples.width).flat_map(|row| places.iter().map(|place| row[*place]));
    Samples { width: places.len(), inputs: kept.collect(), targets: samples.targets.clone(), ..*samples }
}
