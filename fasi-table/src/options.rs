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
    /// A tab, or two spaces or more, so that a cell may hold single spaces.
    Aligned,
}

impl Separator {
    pub(crate) fn byte(self) -> u8 {
        match self {
            Self::Tab => b'\t',
            Self::Semicolon => b';',
            Self::Bar => b'|',
            Self::Comma => b',',
            Self::Spaces | Self::Aligned => b' ',
        }
    }

    pub(crate) fn plural(self) -> &'static str {
        match self {
            Self::Tab => "tabs",
            Self::Semicolon => "semicolons",
            Self::Bar => "bars",
            Self::Comma => "commas",
            Self::Spaces | Self::Aligned => "spaces",
        }
    }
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

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Blocks {
    /// Counted from 1.
    One(usize),
    All,
}

/// Settles what a table's content leaves open. Whatever is not set is found from the content.
///
/// Messages name the flag of the `fasi` command that settles a doubt. Each method here has its flag's name.
/// Lines are counted from 1, and in a workbook they are the sheet's rows.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[must_use]
pub struct TableOptions {
    pub(crate) sheet: Option<String>,
    pub(crate) blocks: Option<Blocks>,
    pub(crate) has_row_names: bool,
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
        Self { blocks: Some(Blocks::One(block)), ..self }
    }

    /// Joins all the blocks of rows, which must have the same columns. The flag is `--block all`.
    pub fn all_blocks(self) -> Self {
        Self { blocks: Some(Blocks::All), ..self }
    }

    /// Says that the header has no name for the first column, as when R writes row names.
    pub fn row_names(self) -> Self {
        Self { has_row_names: true, ..self }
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

    /// Takes these lines for rows, though they look like totals or comments, or stop short. It may be called again for more.
    pub fn keep_lines(mut self, lines: RangeInclusive<usize>) -> Self {
        self.kept.push(lines);
        self
    }

    pub(crate) fn skips(&self, line: usize) -> bool {
        self.skipped.iter().any(|lines| lines.contains(&line))
    }

    pub(crate) fn keeps(&self, line: usize) -> bool {
        self.kept.iter().any(|lines| lines.contains(&line)) && !self.is_header(line)
    }

    pub(crate) fn is_header(&self, line: usize) -> bool {
        self.header == Some(Header::Line(line))
    }
}
