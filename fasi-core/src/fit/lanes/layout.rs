//! Which data the lanes of a launch share, and where each keeps the rest.

use crate::fit::data_set::Sample;
use crate::real::Real;
use fasi_lang::Column;
use fasi_lang::derive::{Length, Place};
use fasi_lang::ir::Scalar;
use std::collections::BTreeMap;
use std::sync::Arc;

/// A data set with a longer column than this is fitted alone, since sixteen would not stay in the cache.
const LONGEST_IN_A_LANE: usize = 1 << 14;

/// Where each column is: first the model's, then the observations, and then the weights.
pub struct Layout {
    pub homes: Vec<Home>,
    /// The most rows that a lane has room for.
    pub rows: usize,
}

#[derive(Clone, Copy)]
pub enum Home {
    Shared,
    /// Every weight is 1.
    Unit,
    /// In each lane's record. If the lengths differ, the length comes first.
    Own {
        capacity: usize,
        is_ragged: bool,
    },
}

/// Divides samples into sets that can share a kernel, and that are alike in size. Each keeps its number.
pub fn buckets<T: Real>(samples: Vec<(usize, Sample<'_, T>)>) -> Vec<(Vec<usize>, Vec<Sample<'_, T>>)> {
    let mut by_size: BTreeMap<usize, (Vec<usize>, Vec<Sample<'_, T>>)> = BTreeMap::new();
    for (number, sample) in samples {
        let size = match sample.observed.len() {
            // A function of residuals has yet to say how many it gives.
            0 => sample.data.iter().map(Column::len).max().unwrap_or(0),
            rows => rows,
        };
        let (numbers, samples) = by_size.entry(size.next_power_of_two()).or_default();
        numbers.push(number);
        samples.push(sample);
    }
    let mut buckets = Vec::new();
    for (numbers, samples) in by_size.into_values() {
        if fit_in_lanes(&samples) {
            buckets.push((numbers, samples));
        } else {
            buckets.extend(numbers.into_iter().zip(samples).map(|(number, sample)| (vec![number], vec![sample])));
        }
    }
    buckets
}

/// A lane's record holds only numbers of the model's own type.
fn fit_in_lanes<T: Real>(samples: &[Sample<'_, T>]) -> bool {
    let fits = |column: &Column| column.ty() == T::TYPE && column.len() <= LONGEST_IN_A_LANE;
    let has_a_home = |index: usize| samples.iter().all(|sample| fits(&sample.data[index])) || is_common(samples, index);
    samples[0].observed.len() <= LONGEST_IN_A_LANE && (0..samples[0].data.len()).all(has_a_home)
}

fn is_common<T: Real>(samples: &[Sample<'_, T>], column: usize) -> bool {
    let first = &samples[0].data;
    samples[1..].iter().all(|sample| Arc::ptr_eq(&sample.data, first) || sample.data[column] == first[column])
}

/// A few capacities serve all lengths, so that few kernels are built.
fn own(lengths: impl Iterator<Item = usize> + Clone) -> Home {
    let longest = lengths.clone().max().unwrap_or(0);
    let is_ragged = lengths.into_iter().any(|len| len != longest);
    Home::Own { capacity: if is_ragged { longest.next_power_of_two() } else { longest }, is_ragged }
}

impl Layout {
    pub fn of<T: Real>(samples: &[Sample<'_, T>]) -> Layout {
        let of_model = |column: usize| match is_common(samples, column) {
            true => Home::Shared,
            false => own(samples.iter().map(move |sample| sample.data[column].len())),
        };
        let mut homes: Vec<Home> = (0..samples[0].data.len()).map(of_model).collect();
        let observed =
            if samples.len() == 1 { Home::Shared } else { own(samples.iter().map(|sample| sample.observed.len())) };
        homes.push(observed);
        homes.push(if samples.iter().all(|sample| sample.weights.is_empty()) { Home::Unit } else { observed });
        let rows = if let Home::Own { capacity, .. } = observed { capacity } else { samples[0].observed.len() };
        Layout { homes, rows }
    }

    /// The numbers that a lane holds of its own.
    pub fn width(&self) -> usize {
        let width = |home: &Home| {
            if let Home::Own { capacity, is_ragged } = *home { capacity + usize::from(is_ragged) } else { 0 }
        };
        self.homes.iter().map(width).sum()
    }

    /// Each column's place in a kernel whose records have a head of this width, and its content if it is shared.
    pub fn columns<T: Real>(&self, head: usize, sample: &Sample<'_, T>) -> (Vec<Place>, Vec<Column>) {
        let mut end = head;
        let column = |(index, home): (usize, &Home)| match *home {
            Home::Shared if index < sample.data.len() => (Place::Shared, sample.data[index].clone()),
            Home::Shared => (Place::Shared, numbers(sample, index).iter().copied().collect()),
            Home::Unit => (Place::Constant(Scalar::from(1.0).cast(T::TYPE)), Column::new(T::TYPE)),
            Home::Own { capacity, is_ragged } => {
                let len = if is_ragged { Length::At(end) } else { Length::Known(capacity) };
                let start = end + usize::from(is_ragged);
                end = start + capacity;
                (Place::Input { start, len }, Column::new(T::TYPE))
            }
        };
        self.homes.iter().enumerate().map(column).unzip()
    }

    /// Appends what a lane holds of its own.
    pub fn pack<T: Real>(&self, sample: &Sample<'_, T>, record: &mut Vec<T>) {
        for (index, home) in self.homes.iter().enumerate() {
            let Home::Own { capacity, is_ragged } = *home else { continue };
            let numbers = numbers(sample, index);
            if is_ragged {
                record.push(T::nearest(numbers.len() as f64));
            }
            let end = record.len() + capacity;
            record.extend_from_slice(numbers);
            // This also gives weights to a sample that has none.
            record.resize(end, T::nearest(1.0));
        }
    }
}

fn numbers<'s, T: Real>(sample: &'s Sample<'_, T>, column: usize) -> &'s [T] {
    match column.checked_sub(sample.data.len()) {
        None => sample.data[column].as_slice(),
        Some(0) => &sample.observed,
        Some(_) => &sample.weights,
    }
}
