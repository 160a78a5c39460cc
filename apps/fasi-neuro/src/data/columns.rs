//! How each column becomes inputs.

use super::{Data, centre_and_scale};
use fasi_core::Error;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, HashSet};

/// Scaled numbers are kept within this.
pub const LARGEST_INPUT: f64 = 8.0;
/// Rarer categories are like one that was never seen: all their inputs are 0.
const MOST_CATEGORIES: usize = 64;
const ID_WORDS: [&str; 9] = ["id", "index", "idx", "key", "no", "nr", "row", "serial", "unnamed"];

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
    Number { mean: f64, scale: f64 },
    /// An input for each. A missing one is the empty text.
    Categories(Vec<String>),
}

impl Encoding {
    pub fn width(&self) -> usize {
        if let Encoding::Categories(categories) = self { categories.len() } else { 1 }
    }

    /// `None` if the column says nothing.
    pub fn learn(data: &Data, column: usize, rows: &[usize], is_categorical: bool) -> Result<Option<Encoding>, Error> {
        if !is_categorical && data.is_numeric(column, rows) {
            let mut values = data.numbers(column, rows).map_err(|error| {
                Error::input(format!(
                    "{error}; correct or empty such cells, ignore the column, or take it as categories"
                ))
            })?;
            values.retain(|value| !value.is_nan());
            // One number with gaps is a flag, and so two categories.
            if values.iter().any(|value| *value != values[0]) {
                let (mean, scale) = centre_and_scale(&values);
                return Ok(Some(Encoding::Number { mean, scale }));
            }
        }
        let mut counts = BTreeMap::<String, usize>::new();
        rows.iter().for_each(|row| *counts.entry(data.category(*row, column).unwrap_or_default()).or_default() += 1);
        let mut ranked: Vec<_> = counts.into_iter().collect();
        ranked.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
        Ok((ranked.len() > 1)
            .then(|| Encoding::Categories(ranked.into_iter().take(MOST_CATEGORIES).map(|(name, _)| name).collect())))
    }
}

impl Data {
    /// Text that seldom recurs, or whole numbers that seldom do under such a name as `id`. With no name,
    /// those must be in the first column, and be long or count the rows.
    pub(crate) fn is_an_id(&self, column: usize, rows: &[usize]) -> bool {
        let texts: HashSet<_> = rows.iter().map(|row| self.table.text(*row, column)).collect();
        if !self.is_numeric(column, rows) {
            return 2 * texts.len() > rows.len();
        }
        let Some(numbers) = texts.iter().map(|text| text.parse::<u64>().ok()).collect::<Option<Vec<_>>>() else {
            return false;
        };
        let name = self.table.header().map_or("", |names| &names[column]);
        let is_marked = name.ends_with("Id")
            || name.ends_with("ID")
            || name.to_lowercase().split(|c: char| !c.is_alphabetic()).any(|word| ID_WORDS.contains(&word));
        let counts_rows = rows.iter().all(|row| {
            [*row, row + 1].map(|number| number.to_string()).contains(&self.table.text(*row, column).to_owned())
        });
        let is_unnamed_id = name.is_empty()
            && column == 0
            && self.table.width() > 2
            && (counts_rows || numbers.iter().all(|number| *number >= 1000));
        10 * numbers.len() >= 9 * rows.len() && (is_marked || is_unnamed_id)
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
    let (mut encoded, mut start, names) = (vec![0.0; width * rows.len()], 0, data.names());
    for (Input { encoding, .. }, column) in inputs.iter().zip(columns) {
        let (places, mut strangers) = (encoded.chunks_mut(width).map(|row| &mut row[start..]), 0);
        match encoding {
            Encoding::Number { mean, scale } => {
                for (place, value) in places.zip(data.numbers(*column, rows)?) {
                    strangers += usize::from(value.is_nan());
                    place[0] = if value.is_nan() {
                        0.0
                    } else {
                        ((value - mean) / scale).clamp(-LARGEST_INPUT, LARGEST_INPUT) as f32
                    };
                }
            }
            Encoding::Categories(categories) => {
                for (place, row) in places.zip(rows) {
                    let category = data.category(*row, *column).unwrap_or_default();
                    match categories.iter().position(|known| *known == category) {
                        Some(index) => place[index] = 1.0,
                        None => strangers += 1,
                    }
                }
            }
        }
        let what = if let Encoding::Number { .. } = encoding {
            "missing, and taken as the mean"
        } else {
            "of a new or rare category, and taken as none"
        };
        let name = fasi_table::excerpt(&names[*column]);
        notes.extend(
            (strangers > 0)
                .then(|| format!("{}: in column {name}, {strangers} of {} cells are {what}", data.file, rows.len())),
        );
        start += encoding.width();
    }
    Ok(encoded)
}
