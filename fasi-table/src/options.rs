//! What a user says about a file whose content could mean two things.

use std::ops::RangeInclusive;

/// What stands between the cells of a row.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Separator {
    /// One tab.
    Tab,
    /// `;`
    Semicolon,
    /// `|`
    Bar,
    /// `,`
    Comma,
    /// Any run of spaces and tabs.
    Spaces,
}

/// The character between the whole part of a number and its fraction.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum DecimalMark {
    /// `1,234.5`
    Point,
    /// `1.234,5`
    Comma,
}

/// Where the names of the columns are.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Header {
    /// On this line, counted from 1.
    Line(usize),
    /// Nowhere: the columns go by number.
    Absent,
}

/// How to read a date such as `01/02/2024`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum DateOrder {
    /// The first of February.
    DayFirst,
    /// The second of January.
    MonthFirst,
}

/// Settles what a table's content leaves open. Whatever is not set is found from the content.
///
/// Messages name the flag of the `fasi` command that settles a doubt. Each method here has its flag's name.
/// Lines are counted from 1, and in a workbook they are the sheet's rows.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[must_use]
pub struct TableOptions {
    pub(crate) sheet: Option<String>,
    pub(crate) block: Option<usize>,
    pub(crate) header: Option<Header>,
    pub(crate) separator: Option<Separator>,
    pub(crate) decimal: Option<DecimalMark>,
    pub(crate) date_order: Option<DateOrder>,
    pub(crate) skipped: Vec<RangeInclusive<usize>>,
    pub(crate) kept: Vec<RangeInclusive<usize>>,
}

impl TableOptions {
    /// Chooses a workbook's sheet by its name, or by its number from 1.
    pub fn sheet(self, sheet: impl Into<String>) -> Self {
        Self { sheet: Some(sheet.into()), ..self }
    }

    /// Chooses one of several blocks of rows, counted from 1.
    pub fn block(self, block: usize) -> Self {
        Self { block: Some(block), ..self }
    }

    /// Says which line names the columns, or that none does.
    pub fn header_line(self, header: Header) -> Self {
        Self { header: Some(header), ..self }
    }

    /// Says what separates the cells.
    pub fn separator(self, separator: Separator) -> Self {
        Self { separator: Some(separator), ..self }
    }

    /// Says which mark is the decimal one. The other then separates thousands.
    pub fn decimal(self, mark: DecimalMark) -> Self {
        Self { decimal: Some(mark), ..self }
    }

    /// Says whether a date begins with its day or its month.
    pub fn date_order(self, order: DateOrder) -> Self {
        Self { date_order: Some(order), ..self }
    }

    /// Leaves these lines out. It may be called again for more.
    pub fn skip_lines(mut self, lines: RangeInclusive<usize>) -> Self {
        self.skipped.push(lines);
        self
    }

    /// Takes these lines for rows, though they look like totals, units or comments. It may be called again for more.
    pub fn keep_lines(mut self, lines: RangeInclusive<usize>) -> Self {
        self.kept.push(lines);
        self
    }
}
