//! From a table to the rows that a network learns from.

mod columns;
mod split;
mod target;

pub use columns::{Encoding, Input, LARGEST_INPUT, encode};
pub use split::{Subsets, dealt, hold_out};
pub use target::{MOST_CLASSES, Target};

use fasi_core::Error;
use fasi_table::Table;
use std::collections::HashSet;
use std::path::Path;

/// After each category has become an input.
pub const MOST_INPUTS: usize = 10_000;
/// A column with more different amounts than this, and no more different words than that, holds measurements.
const MOST_CODES: usize = 20;
const MOST_PLACEHOLDERS: usize = 3;

/// A table to learn from, to test on, or to predict for.
#[derive(Clone, Debug)]
pub struct Data {
    pub(crate) file: String,
    pub(crate) table: Table,
    /// The other reading of a table of words, whose header is only a guess.
    pub(crate) without_header: Option<Box<Data>>,
}

impl Data {
    /// Reads a file.
    pub fn read(path: impl AsRef<Path>) -> Result<Data, Error> {
        let path = path.as_ref();
        Data::parse(&path.display().to_string(), &fasi_table::read_text(path).map_err(Error::input)?)
    }

    /// As [`Data::read`], from the contents of a file with this name.
    pub fn parse(file: &str, text: &str) -> Result<Data, Error> {
        let bytes = text.as_bytes();
        // Among categories, the names are those that never recur.
        let is_header =
            |rows: &[Vec<&str>]| rows[1..].iter().all(|row| row.iter().zip(&rows[0]).all(|(cell, name)| cell != name));
        let of = |table| Data { file: file.to_owned(), table, without_header: None };
        match Table::parse(file, bytes) {
            Err(error) if error.is_for_lack_of_numbers() => Table::parse_words(file, bytes, is_header).map(|table| {
                let without_header = Table::parse_words(file, bytes, |_| false).ok().map(of).map(Box::new);
                Data { without_header, ..of(table) }
            }),
            other => other.map(of),
        }
        .map_err(Error::input)
    }

    /// What the user should know of how it was read.
    pub fn warnings(&self) -> &[String] {
        self.table.warnings()
    }

    /// A column with no name has its number from 1.
    pub(crate) fn names(&self) -> Vec<String> {
        let name =
            |column: usize| self.table.header().map(|names| &names[column]).filter(|name| !name.is_empty()).cloned();
        (0..self.table.width()).map(|column| name(column).unwrap_or_else(|| (column + 1).to_string())).collect()
    }

    /// `None` for a missing cell. `1` and `1.0` are the same category.
    pub(crate) fn category(&self, row: usize, column: usize) -> Option<String> {
        let text = self.table.text(row, column);
        (!self.table.is_missing(row, column)).then(|| fasi_table::without_zero_fraction(text).to_owned())
    }

    /// NaN for a missing cell.
    pub(crate) fn numbers(&self, column: usize, rows: &[usize]) -> Result<Vec<f64>, Error> {
        let values = self.table.numbers_in(column, rows.iter().copied()).map_err(Error::input)?.values;
        match values.iter().position(|value| value.abs() > 1e30) {
            Some(index) => Err(Error::input(format!(
                "{}:{}: column {} holds {:e}, which is past ±1e30",
                self.file,
                self.table.line(rows[index]),
                column + 1,
                values[index]
            ))),
            None => Ok(values),
        }
    }

    /// Whether it is meant to hold numbers. Its other cells are then mistakes, and not categories.
    pub(crate) fn is_numeric(&self, column: usize, rows: &[usize]) -> bool {
        let present = || rows.iter().filter(|row| !self.table.is_missing(**row, column));
        if 10 * present().filter(|row| self.table.is_number(**row, column)).count() >= 9 * present().count() {
            return true;
        }
        let is_amount = |text: &&str| text.replace(['$', '€', '£', '¥', '%', ',', ' '], "").parse::<f64>().is_ok();
        let (amounts, words): (HashSet<_>, HashSet<_>) =
            present().map(|row| self.table.text(*row, column)).partition(is_amount);
        amounts.len() > MOST_CODES && words.len() <= MOST_PLACEHOLDERS
    }
}

/// The mean, and a scale within 8 of which every value lies. Rare values would otherwise swamp a network.
fn centre_and_scale(values: &[f64]) -> (f64, f64) {
    let mean = crate::network::mean(values);
    let (squares, farthest) = values.iter().fold((0.0, 0.0), |(squares, farthest), value| {
        (squares + (value - mean).powi(2), (value - mean).abs().max(farthest))
    });
    (mean, (squares / values.len() as f64).sqrt().max(farthest / LARGEST_INPUT).max(1e-30))
}
