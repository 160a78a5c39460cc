//! The table that callers see.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::cell::{self, Mark};
use crate::decimal::{self, Decimals};
use crate::decode::decode_text;
use crate::error::{Cause, Error, Problem, Warnings, count, excerpt};
use crate::layout::Layout;
use crate::limits::{MAX_BYTES, MAX_LINES};
use crate::records::{Cells, Records};
use crate::{separator, words};

/// A table with at least one row and one column. Cells stay text until a column is asked for, so
/// columns of names or dates do no harm.
#[derive(Debug, Clone)]
pub struct Table {
    name: String,
    header: Option<Vec<String>>,
    cells: Cells,
    rows: Vec<Row>,
    /// One for each column.
    decimals: Vec<Decimals>,
    warnings: Vec<String>,
}

#[derive(Debug, Clone, Copy)]
struct Row {
    line: u32,
    first_cell: u32,
}

/// One column as numbers.
#[derive(Debug, Clone, PartialEq)]
pub struct Numbers {
    /// One value for each row, NaN where the cell is missing.
    pub values: Vec<f64>,
    /// How many cells are missing. [`Table::warnings`] leaves it to the caller to report them.
    pub missing: usize,
}

impl Table {
    /// Reads the table in a file.
    ///
    /// # Errors
    /// If the file cannot be read, and as for [`Table::parse`].
    pub fn read(path: &Path) -> Result<Self, Error> {
        let name = path.display().to_string();
        let bytes = read_within_limit(path).map_err(|cause| cause.in_file(&name))?;
        Self::parse(&name, &bytes)
    }

    /// Reads a table from a file's content. `name` serves only in messages.
    ///
    /// # Errors
    /// If the content is not text, is past a limit, holds no number, has rows of unequal width, or
    /// leaves it unclear where the rows start or end.
    pub fn parse(name: &str, bytes: &[u8]) -> Result<Self, Error> {
        Self::build(name, bytes).map_err(|problem| problem.in_file(name))
    }

    /// As [`Table::parse`], for a table that may hold no numbers, and has no title or notes. `is_header` is shown the first rows.
    pub fn parse_words(name: &str, bytes: &[u8], is_header: impl FnOnce(&[Vec<&str>]) -> bool) -> Result<Self, Error> {
        let build = || {
            let text = text_with_plain_line_ends(bytes)?;
            let records = words::split(&text)?;
            let layout = words::layout(&records, is_header)?;
            Ok(Self::assemble(name, records, layout, Warnings::default()))
        };
        build().map_err(|problem: Problem| problem.in_file(name))
    }

    /// Reads a table that has a column of numbers.
    pub fn of(content: &crate::Content, _: &crate::TableOptions) -> Result<Self, Error> {
        Self::parse(content.name(), content.text().unwrap_or_default().as_bytes())
    }

    /// Reads a table whose cells may all be words. `is_header` is shown the block's first lines.
    pub fn of_words(
        content: &crate::Content,
        _: &crate::TableOptions,
        is_header: impl Fn(&[Vec<&str>]) -> bool,
    ) -> Result<Self, Error> {
        Self::parse_words(content.name(), content.text().unwrap_or_default().as_bytes(), is_header)
    }

    /// One line that says what was read: the file, its lines, the rows and the columns.
    pub fn summary(&self) -> String {
        format!("{}: read {} of {}", self.name, count(self.rows(), "row"), count(self.width(), "column"))
    }

    fn build(name: &str, bytes: &[u8]) -> Result<Self, Problem> {
        let text = text_with_plain_line_ends(bytes)?;
        let mut warnings = Warnings::default();
        let records = separator::split(&text, &mut warnings)?;
        let layout = Layout::of(&records, &mut warnings)?;
        Ok(Self::assemble(name, records, layout, warnings))
    }

    fn assemble(name: &str, records: Records, layout: Layout, mut warnings: Warnings) -> Self {
        let decimals = decimal::of_columns(&records, &layout, &mut warnings);
        let rows = records
            .range(layout.rows)
            .map(|record| Row { line: record.line() as u32, first_cell: record.first_cell() as u32 });
        Self {
            name: name.to_owned(),
            header: layout.header,
            rows: rows.collect(),
            cells: records.cells,
            decimals,
            warnings: warnings.in_file(name),
        }
    }

    /// The number of columns.
    pub fn width(&self) -> usize {
        self.decimals.len()
    }

    /// The number of data rows.
    pub fn rows(&self) -> usize {
        self.rows.len()
    }

    /// One name for each column, if the file has a header. Names may be empty or repeated.
    pub fn header(&self) -> Option<&[String]> {
        self.header.as_deref()
    }

    /// What the user should be told about how the file was read, each as `file:line: message`.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The line of the file, from 1, on which a row, from 0, starts.
    ///
    /// # Panics
    /// If `row` is not less than [`Table::rows`].
    pub fn line(&self, row: usize) -> usize {
        self.rows[row].line as usize
    }

    /// The index, from 0, of the column with this name or this number from 1. `#2` is the second
    /// column even if another is named `2`.
    ///
    /// # Errors
    /// If no column matches, or several do.
    pub fn column(&self, selector: &str) -> Result<usize, Error> {
        let selector = selector.trim();
        let position = |text: &str| text.parse::<usize>().ok()?.checked_sub(1).filter(|&index| index < self.width());
        if let Some(index) = selector.strip_prefix('#').and_then(position) {
            return Ok(index);
        }
        let names = self.header.iter().flatten().enumerate();
        let named = names.filter(|(_, name)| !name.is_empty() && *name == selector);
        let mut matches = position(selector).into_iter().chain(named.map(|(index, _)| index));
        let first = matches.next().ok_or_else(|| self.no_such_column(excerpt(selector)))?;
        match matches.find(|&other| other != first) {
            None => Ok(first),
            Some(second) => {
                Err(Cause::AmbiguousColumn { selector: excerpt(selector), first: first + 1, second: second + 1 }
                    .in_file(&self.name))
            }
        }
    }

    /// The values of a column, given by its index from 0.
    ///
    /// # Errors
    /// If there is no such column, or a cell is neither missing nor clearly one number.
    pub fn numbers(&self, column: usize) -> Result<Numbers, Error> {
        self.numbers_in(column, 0..self.rows())
    }

    /// As [`Table::numbers`], for some of the rows.
    ///
    /// # Panics
    /// If there is no such row.
    pub fn numbers_in(&self, column: usize, rows: impl Iterator<Item = usize>) -> Result<Numbers, Error> {
        if column >= self.width() {
            return Err(self.no_such_column(column.saturating_add(1).to_string()));
        }
        let values = rows
            .map(|row| self.number(row, column).map_err(|cause| cause.at(self.line(row)).in_file(&self.name)))
            .collect::<Result<Vec<_>, _>>()?;
        let missing = values.iter().filter(|value| value.is_nan()).count();
        Ok(Numbers { values, missing })
    }

    /// A cell as it is written, less its quotes.
    ///
    /// # Panics
    /// If there is no such cell.
    pub fn text(&self, row: usize, column: usize) -> &str {
        assert!(column < self.width());
        self.cells.get(self.rows[row].first_cell as usize + column)
    }

    /// Whether a cell is empty, or says that it has no value. It panics if there is no such cell.
    pub fn is_missing(&self, row: usize, column: usize) -> bool {
        cell::is_missing(self.text(row, column))
    }

    /// Whether a cell is a number by either decimal mark. It panics if there is no such cell.
    pub fn is_number(&self, row: usize, column: usize) -> bool {
        cell::is_number(self.text(row, column))
    }

    fn number(&self, row: usize, index: usize) -> Result<f64, Cause> {
        let cell = self.text(row, index);
        let decimals = self.decimals[index];
        let value = match decimals {
            Decimals::Shown(mark, _) => cell::parse(cell, mark),
            Decimals::Unknown if cell.contains(',') => None,
            Decimals::Unknown => cell::parse(cell, Mark::Point),
        };
        let overflows = |value: f64| value.is_infinite() && cell.contains(|c: char| c.is_ascii_digit());
        match value {
            Some(value) if !overflows(value) => return Ok(value),
            None if cell::is_missing(cell) => return Ok(f64::NAN),
            _ => {}
        }
        let (text, column) = (excerpt(cell), self.label(index));
        Err(match decimals {
            _ if value.is_some() => Cause::Overflow { text, column },
            _ if !cell::is_number(cell) => Cause::NotANumber { text, column },
            Decimals::Shown(_, other) => Cause::MixedMarks { text, column, other },
            Decimals::Unknown => Cause::DecimalsOrThousands { text, column },
        })
    }

    /// The column's number, and its name if it has one.
    fn label(&self, column: usize) -> String {
        match self.header().map(|names| &names[column]) {
            Some(name) if !name.is_empty() => format!("{} ({})", column + 1, excerpt(name)),
            _ => (column + 1).to_string(),
        }
    }

    fn no_such_column(&self, selector: String) -> Error {
        const MAX_LISTED: usize = 50;
        let width = self.width();
        let columns = if self.header.is_some() {
            let mut labels: Vec<_> = (0..width.min(MAX_LISTED)).map(|column| self.label(column)).collect();
            if width > MAX_LISTED {
                labels.push(format!("and {} more", width - MAX_LISTED));
            }
            format!("the columns are {}", labels.join(", "))
        } else {
            format!("the table has {} and no header, so give a number from 1 to {width}", count(width, "column"))
        };
        Cause::NoSuchColumn { selector, columns }.in_file(&self.name)
    }
}

/// A file's text in any encoding that a table may have, with `\n` ending each line.
///
/// # Errors
/// If the file cannot be read, is not text, or is past the limits on bytes and lines.
pub fn read_text(path: &Path) -> Result<String, Error> {
    let text = read_within_limit(path).and_then(|bytes| text_with_plain_line_ends(&bytes));
    text.map_err(|cause| cause.in_file(&path.display().to_string()))
}

fn read_within_limit(path: &Path) -> Result<Vec<u8>, Cause> {
    let file = File::open(path).map_err(Cause::Io)?;
    let size = file.metadata().map_err(Cause::Io)?.len();
    if size > MAX_BYTES as u64 {
        return Err(Cause::TooLarge);
    }
    // A pipe has no size, so the read is bounded too.
    let mut bytes = Vec::with_capacity(size as usize);
    file.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes).map_err(Cause::Io)?;
    Ok(bytes)
}

fn text_with_plain_line_ends(bytes: &[u8]) -> Result<String, Cause> {
    if bytes.len() > MAX_BYTES {
        return Err(Cause::TooLarge);
    }
    let mut text = decode_text(bytes).map_err(Cause::Decode)?;
    // DOS programs end a file with Ctrl-Z.
    text.truncate(text.trim_end_matches('\u{1a}').len());
    // Python's csv module writes CR CR LF on Windows unless told otherwise.
    for line_end in ["\r\r\n", "\r\n", "\r"] {
        if text.contains(line_end) {
            text = text.replace(line_end, "\n");
        }
    }
    if text.lines().nth(MAX_LINES).is_some() {
        return Err(Cause::TooMany(MAX_LINES, "lines"));
    }
    Ok(text)
}
