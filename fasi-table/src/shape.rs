//! What a data row of this table looks like.

use std::collections::BTreeMap;

use crate::cell::{self, is_missing, is_number, resembles_number};
use crate::error::{Cause, Problem};
use crate::records::{Record, Records};

const SAMPLE_ROWS: usize = 1000;

pub(crate) struct Shape {
    /// The usual count of cells, trailing empty ones included.
    pub(crate) len: usize,
    /// The count up to the last column that holds anything.
    pub(crate) filled: usize,
    /// The columns that mostly hold numbers. Never empty.
    pub(crate) numeric: Vec<usize>,
}

impl Shape {
    pub(crate) fn of(records: &Records) -> Result<Self, Problem> {
        let last = records.iter().next_back().ok_or(Cause::Empty)?;
        let mut sample = last_rows(records);
        let len = usual_len(&sample).ok_or_else(|| Cause::NoNumbers(last.excerpt()).at(last.line()))?;
        sample.retain(|row| row.len() == len);

        let share_of_numbers = |column: usize| {
            let present = sample.iter().map(|row| row.cell(column)).filter(|text| !is_missing(text));
            present.clone().filter(|text| is_number(text)).count() as f64 / present.count().max(1) as f64
        };
        let shares: Vec<f64> = (0..len).map(share_of_numbers).collect();
        let enough = shares.iter().copied().fold(0.0, f64::max).min(0.5);
        let numeric = (0..len).filter(|&column| shares[column] >= enough).collect();
        let filled = sample.iter().map(|row| row.filled()).max().unwrap_or(len);
        Ok(Self { len, filled, numeric })
    }

    /// Whether the record has this table's width, give or take trailing separators.
    pub(crate) fn fits(&self, record: Record) -> bool {
        record.len() >= self.filled && record.filled() <= self.len
    }

    pub(crate) fn numeric_cells<'a>(&self, record: Record<'a>) -> impl Iterator<Item = &'a str> + Clone {
        self.numeric.iter().map(move |&column| record.cell(column))
    }

    /// Whether the record fits and has no text where numbers belong.
    pub(crate) fn is_sound(&self, record: Record) -> bool {
        self.fits(record) && self.numeric_cells(record).all(|text| is_number(text) || is_missing(text))
    }

    /// Whether the record can only be data, of this table or of another.
    pub(crate) fn is_data(&self, record: Record) -> bool {
        let numbers = record.count_numbers();
        (numbers > 1 && numbers == record.filled())
            || (self.is_sound(record) && self.numeric_cells(record).any(is_number))
    }

    /// Whether the record could be a row, perhaps with missing or mistyped cells.
    pub(crate) fn may_be_row(&self, record: Record) -> bool {
        let mut cells = self.numeric_cells(record);
        if self.fits(record) {
            return cells.clone().any(is_number) || cells.all(|text| resembles_number(text) || is_missing(text));
        }
        let words = cell::words(record.text());
        let mut values = words.clone().filter(|word| resembles_number(word));
        if words.clone().next().is_some_and(|word| is_number(word) || is_missing(word)) {
            true
        } else if self.filled == 1 {
            // `Sample 2` is a name, `about 2.5` is not.
            values.any(|word| word.contains('.'))
        } else {
            2 * values.count() >= words.count()
        }
    }
}

/// The last records that hold numbers, bottom first, up to what may be their header.
fn last_rows<'a>(records: &'a Records) -> Vec<Record<'a>> {
    let mut rows: Vec<Record> = Vec::new();
    for record in records.iter().rev() {
        if record.cells().any(is_number) {
            rows.push(record);
        } else if rows.last().is_some_and(|row| row.len() == record.filled()) && !record.cells().any(is_missing) {
            break;
        }
        if rows.len() == SAMPLE_ROWS {
            break;
        }
    }
    rows
}

/// Rows vote by their share of numbers, so prose counts for little. Ties go to the upper row.
fn usual_len(rows: &[Record]) -> Option<usize> {
    let mut votes = BTreeMap::<usize, f64>::new();
    for row in rows {
        let present = row.cells().filter(|text| !is_missing(text)).count();
        *votes.entry(row.len()).or_default() += row.count_numbers() as f64 / present as f64;
    }
    rows.iter().map(|row| row.len()).max_by(|a, b| votes[a].total_cmp(&votes[b]))
}
