//! How each column becomes inputs.

use super::{Data, Diagnostics, Labels, Quantity, Unit, ValueCounts};
use fasi_core::Error;
use fasi_table::excerpt;
use serde::{Deserialize, Serialize};

/// Scaled numbers are kept within this.
pub const LARGEST_INPUT: f64 = 8.0;
/// Rarer categories are like one that was never seen: all their inputs are 0.
const MOST_CATEGORIES: usize = 64;
/// For a column that is neither numbers nor words.
pub const REMEDY: &str = "leave the column out with --ignore, or take it as categories with --categories";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Input {
    /// Its place in the table that was learnt from.
    pub column: usize,
    pub encoding: Encoding,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Encoding {
    /// A missing one is the mean.
    Number(Quantity),
    /// An input for each.
    Categories(Labels),
}

impl Encoding {
    pub fn width(&self) -> usize {
        if let Encoding::Categories(labels) = self { labels.names.len() } else { 1 }
    }

    /// `None` if there is only one number. With gaps that is a flag, and so two categories.
    pub fn number(
        data: &Data,
        column: usize,
        rows: &[usize],
        diagnostics: &mut Diagnostics,
    ) -> Result<Option<Encoding>, Error> {
        let mut numbers = data.numbers(column, rows).map_err(|error| Error::input(format!("{error}; or {REMEDY}")))?;
        numbers.values.retain(|value| !value.is_nan());
        if numbers.values.iter().all(|value| *value == numbers.values[0]) {
            return Ok(None);
        }
        diagnostics.notes.extend(numbers.note);
        Ok(Some(Encoding::Number(Quantity::learn(&numbers.values, Unit::of(data, column)))))
    }

    /// `None` if there is only one.
    pub fn categories(mut value_counts: ValueCounts) -> Option<Encoding> {
        value_counts.values.sort_by_key(|value| std::cmp::Reverse(value.count));
        value_counts.values.truncate(MOST_CATEGORIES);
        (value_counts.values.len() > 1).then(|| Encoding::Categories(value_counts.into_labels()))
    }
}

/// The inputs of some rows, one row after another. `columns` says where each input is in this table.
pub fn encode(
    inputs: &[Input],
    columns: &[usize],
    data: &Data,
    rows: &[usize],
    notes: &mut Vec<String>,
) -> Result<Vec<f32>, Error> {
    let width: usize = inputs.iter().map(|input| input.encoding.width()).sum();
    let mut encoded = vec![0.0; width * rows.len()];
    let mut start = 0;
    for (Input { encoding, .. }, &column) in inputs.iter().zip(columns) {
        let places = encoded.chunks_mut(width).map(|row| &mut row[start..]);
        match encoding {
            Encoding::Number(quantity) => {
                let mut values = quantity.read(data, column, rows, notes)?;
                values.iter_mut().for_each(|value| *value = quantity.scaled(*value));
                for (place, value) in places.zip(&values).filter(|(_, value)| !value.is_nan()) {
                    place[0] = value.clamp(-LARGEST_INPUT, LARGEST_INPUT) as f32;
                }
                let are_missing = values.iter().map(|value| value.is_nan());
                notes.extend(note_cells(data, column, rows, are_missing, "missing, and taken as the mean"));
                // The farthest value that was learnt from may round to just past the limit.
                let are_far = values.iter().map(|value| value.abs() > LARGEST_INPUT + 1e-6);
                notes.extend(note_cells(
                    data,
                    column,
                    rows,
                    are_far,
                    "far outside the range that was learnt, and taken as nearer",
                ));
            }
            Encoding::Categories(labels) => {
                let found = labels.find(data, column, rows);
                for (place, index) in places.zip(&found) {
                    index.iter().for_each(|index| place[*index] = 1.0);
                }
                let are_new = found.iter().map(Option::is_none);
                notes.extend(note_cells(data, column, rows, are_new, "of a new or rare category, and taken as none"));
            }
        }
        start += encoding.width();
    }
    Ok(encoded)
}

/// Says what the marked cells are, if there are any.
fn note_cells(
    data: &Data,
    column: usize,
    rows: &[usize],
    marks: impl Iterator<Item = bool>,
    what: &str,
) -> Option<String> {
    let mut marked = rows.iter().zip(marks).filter(|(_, is_marked)| *is_marked);
    let line = data.table.line(*marked.next()?.0);
    Some(format!(
        "{}: in column {}, {} of {} cells are {what}; the first is on line {line}",
        data.file,
        excerpt(&data.name(column)),
        1 + marked.count(),
        rows.len()
    ))
}
