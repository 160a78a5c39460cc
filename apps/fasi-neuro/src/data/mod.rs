//! From a table to the rows that a network learns from.

mod columns;
mod kinds;
mod labels;
mod quantity;
mod split;
mod target;

pub use columns::{Encoding, Input, LARGEST_INPUT, REMEDY, encode};
pub use labels::{Labels, ValueCounts, folded};
pub use quantity::{Quantity, Unit};
pub use split::{Subsets, dealt, hold_out};
pub use target::{MOST_CLASSES, Target};

use fasi_core::Error;
use fasi_table::{Content, Numbers, Table, TableOptions};
use std::path::Path;

/// After each category has become an input.
pub const MOST_INPUTS: usize = 10_000;

/// What the user should know of how columns were taken.
#[derive(Default)]
pub struct Diagnostics {
    pub notes: Vec<String>,
    /// Of what may not be as the user meant.
    pub warnings: Vec<String>,
}

/// A table to learn from, to test on, or to predict for.
#[derive(Clone, Debug)]
pub struct Data {
    pub(crate) file: String,
    pub(crate) table: Table,
    /// The other reading of a table of words, whose header is only a guess.
    pub(crate) without_header: Option<Box<Data>>,
}

impl Data {
    /// Reads a text file or a workbook.
    pub fn read(path: impl AsRef<Path>) -> Result<Data, Error> {
        Data::read_with(path, &TableOptions::default())
    }

    /// As [`Data::read`], with options that settle what the file leaves unclear.
    pub fn read_with(path: impl AsRef<Path>, options: &TableOptions) -> Result<Data, Error> {
        Data::of(&Content::read(path.as_ref()).map_err(Error::input)?, options)
    }

    /// As [`Data::read`], from the contents of a file with this name.
    pub fn parse(file: &str, text: &str) -> Result<Data, Error> {
        Data::parse_with(file, text, &TableOptions::default())
    }

    /// As [`Data::read_with`], from the contents of a file with this name.
    pub fn parse_with(file: &str, text: &str, options: &TableOptions) -> Result<Data, Error> {
        Data::of(&Content::of_text(file, text).map_err(Error::input)?, options)
    }

    fn of(content: &Content, options: &TableOptions) -> Result<Data, Error> {
        // Among categories, the names are those that never recur.
        let is_header =
            |rows: &[Vec<&str>]| rows[1..].iter().all(|row| row.iter().zip(&rows[0]).all(|(cell, name)| cell != name));
        let of = |table| Data { file: content.name().to_owned(), table, without_header: None };
        match Table::of(content, options) {
            Err(error) if error.is_for_lack_of_numbers() => Table::of_words(content, options, is_header).map(|table| {
                let without_header = Table::of_words(content, options, |_| false).ok().map(of).map(Box::new);
                Data { without_header, ..of(table) }
            }),
            other => other.map(of),
        }
        .map_err(Error::input)
    }

    /// One line that says what was read: the file, its lines, the rows and the columns.
    pub fn summary(&self) -> String {
        self.table.summary()
    }

    /// What the user should know of how it was read.
    pub fn warnings(&self) -> &[String] {
        self.table.warnings()
    }

    /// A column with no name has its number from 1.
    pub(crate) fn name(&self, column: usize) -> String {
        let name = self.table.header().map(|names| &names[column]).filter(|name| !name.is_empty());
        name.cloned().unwrap_or_else(|| (column + 1).to_string())
    }

    pub(crate) fn names(&self) -> Vec<String> {
        (0..self.table.width()).map(|column| self.name(column)).collect()
    }

    pub(crate) fn all_rows(&self) -> Vec<usize> {
        (0..self.table.rows()).collect()
    }

    /// A date or a time is the same number in every file.
    pub(crate) fn numbers(&self, column: usize, rows: &[usize]) -> Result<Numbers, Error> {
        let numbers = self.table.absolute_numbers_in(column, rows.iter().copied()).map_err(Error::input)?;
        match numbers.values.iter().position(|value| value.abs() > 1e30) {
            Some(index) => Err(Error::input(format!(
                "{}:{}: column {} holds {:e}, which is past ±1e30",
                self.file,
                self.table.line(rows[index]),
                column + 1,
                numbers.values[index]
            ))),
            None => Ok(numbers),
        }
    }
}

/// The first few items, for a note.
pub fn listed(items: impl ExactSizeIterator<Item = String>) -> String {
    const MOST_LISTED: usize = 20;
    let more = items.len().saturating_sub(MOST_LISTED);
    let list = items.take(MOST_LISTED).collect::<Vec<_>>().join(", ");
    if more == 0 { list } else { format!("{list} and {more} more") }
}
