//! Errors and warnings, and how they are worded.

use std::fmt;

use crate::limits::{MAX_BYTES, MAX_WORKBOOK_BYTES};

/// Why a table or a column could not be read. Displays as `file:line: cause; what to do`.
#[derive(Debug)]
#[non_exhaustive]
pub struct Error {
    /// The file's name, as it was given.
    pub file: String,
    /// The line at fault, from 1, if there is one.
    pub line: Option<usize>,
    cause: Box<Cause>,
}

impl Error {
    /// Whether the file could mean several things, so that an option would settle it.
    pub fn is_doubt(&self) -> bool {
        use Cause::*;
        matches!(
            *self.cause,
            SeveralSheets(_)
                | NoSuchSheet { .. }
                | SeveralBlocks { .. }
                | NoSuchBlock { .. }
                | UnlikeBlocks { .. }
                | OtherSeparator(_)
                | Ragged { .. }
                | HeaderWidth { .. }
                | NoRowsBelowHeader
                | NoHeaderThere(_)
                | RowOrHeader { .. }
                | TwoHeaders { .. }
                | RowOrUnits { .. }
                | RowOrComment { .. }
                | RowOrLabel { .. }
                | RowOrSummary { .. }
                | CommaOrColumns(_)
        )
    }

    /// Whether the file has no number, so that [`Table::of_words`](crate::Table::of_words) might read it.
    pub fn is_for_lack_of_numbers(&self) -> bool {
        matches!(*self.cause, Cause::NoNumbers(_))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, "{}:{line}: {}", self.file, self.cause),
            None => write!(f, "{}: {}", self.file, self.cause),
        }
    }
}

impl std::error::Error for Error {}

#[derive(Debug, thiserror::Error)]
pub(crate) enum Cause {
    #[error("cannot read the file: {0}")]
    Io(std::io::Error),
    #[error("this is not text; save it as UTF-8")]
    NotText,
    #[error("this is neither text nor a whole xlsx, xls or ods workbook; save it as one of those, or as CSV in UTF-8")]
    NotATable,
    #[error("the workbook is damaged, or locked with a password ({0}); save it again, or as CSV")]
    DamagedWorkbook(String),
    #[error("the file is over the limit of {} MiB; keep only the data you need", MAX_BYTES >> 20)]
    TooLarge,
    #[error("the workbook unpacks to over the limit of {} MiB; save the sheet that you need as CSV", MAX_WORKBOOK_BYTES >> 20)]
    UnpacksTooLarge,
    #[error("the table is over the limit of {0} {1}; keep only the data you need")]
    TooMany(usize, &'static str),
    #[error("the file has no rows; it is empty, or holds only a header or comments")]
    Empty,
    #[error(
        "there are no rows of numbers (this line is {0}); if there should be, name their separator with --separator"
    )]
    NoNumbers(String),
    #[error("{0} is not a known separator; use a comma, semicolon, tab, `|` or space")]
    UnknownSeparator(String),
    #[error("several sheets hold a table; choose one with --sheet: {0}")]
    SeveralSheets(String),
    #[error("there is no sheet {wanted}; the sheets are {list}")]
    NoSuchSheet { wanted: String, list: String },
    #[error("the file has {blocks} blocks of rows; choose one with --block N{joining}:{list}")]
    SeveralBlocks { blocks: usize, joining: String, list: String },
    #[error("there is no block {number}; the blocks are:{list}")]
    NoSuchBlock { number: usize, list: String },
    #[error("the blocks have different columns, so --block all cannot join them; choose one with --block N:{list}")]
    UnlikeBlocks { list: String },
    #[error("{0} starts rows with another separator than the rest; choose one with --separator")]
    OtherSeparator(String),
    #[error(
        "{text} has {} where the table has {} separated by {separator}; leave it out with --skip-lines {line}{remedy}",
        count(*.found, "cell"), count(*.width, "column")
    )]
    Ragged { text: String, line: usize, found: usize, width: usize, separator: &'static str, remedy: String },
    #[error(
        "{text} has {} but the rows below have {}; give --header-line {line} if the names begin at the first \
         column{}, or --header-line none to choose columns by number",
        count(*.found, "name"), count(*.width, "column"),
        if .found + 1 == *.width { ", --row-names if they begin at the second" } else { "" }
    )]
    HeaderWidth { text: String, line: usize, found: usize, width: usize },
    #[error("--header-line names this line, but no rows follow it")]
    NoRowsBelowHeader,
    #[error("--header-line names this line, but it is empty or not above the rows, which begin at line {0}")]
    NoHeaderThere(usize),
    #[error(
        "{text} could be the header, a row or a title; give --header-line {line}, --keep-lines {line} or \
         --skip-lines {line}"
    )]
    RowOrHeader { text: String, line: usize },
    #[error(
        "{text} could be the header, or a row under the header on line {above}; say which is the header with --header-line"
    )]
    TwoHeaders { text: String, above: usize },
    #[error("{text} could be a row or the columns' units; give --keep-lines {line} or --skip-lines {line}")]
    RowOrUnits { text: String, line: usize },
    #[error("{text} could be a row or a comment; give --keep-lines {lines} or --skip-lines {lines}")]
    RowOrComment { text: String, lines: String },
    #[error(
        "{text} begins with a word where the rows have a number; give --skip-lines {lines} if it is not data, or \
         else --keep-lines {lines}"
    )]
    RowOrLabel { text: String, lines: String },
    #[error(
        "{text} looks like a total or a note; give --skip-lines {lines} if it is not data, or else --keep-lines {lines}"
    )]
    RowOrSummary { text: String, lines: String },
    #[error("the comma in {0} could mark decimals or separate cells; give --decimal comma or --separator comma")]
    CommaOrColumns(String),
    #[error("{text} in column {column} {fault}")]
    Cell { text: String, column: String, fault: CellFault },
    #[error("there is no column {selector}; {columns}")]
    NoSuchColumn { selector: String, columns: String },
    #[error("{selector} could mean column {first} or {second}; write #{first} or #{second}")]
    AmbiguousColumn { selector: String, first: usize, second: usize },
}

/// Why a cell is no number.
#[derive(Debug, thiserror::Error)]
pub(crate) enum CellFault {
    #[error("is not a number; correct it, write NA if it is missing, or leave its line out with --skip-lines")]
    NotANumber,
    #[error("is not a date or a time like the rest of its column; correct it, or leave its line out with --skip-lines")]
    NotADate,
    #[error(
        "is not a number like the rest of its column, which has no unit; correct it, or leave its line out with --skip-lines"
    )]
    StrayUnit,
    #[error("is not in {0} like the first of its column; use one unit throughout")]
    OtherUnit(String),
    #[error("is too large for a 64-bit float; rescale the column")]
    Overflow,
    #[error("has a different decimal mark from line {0}; use one mark throughout the column")]
    MixedMarks(usize),
    #[error("does not have the decimal mark that --decimal gives")]
    NotTheGivenMark,
    #[error("could have a decimal mark or a thousands separator; give --decimal point or --decimal comma")]
    DecimalsOrThousands,
    #[error("could begin with its day or its month; give --date-order dmy or --date-order mdy")]
    DayOrMonth,
    #[error("has its day and month in another order than the rest of its column")]
    MixedDateOrders,
}

impl Cause {
    pub(crate) fn at(self, line: usize) -> Problem {
        Problem { line: Some(line), cause: self }
    }

    pub(crate) fn in_file(self, file: &str) -> Error {
        Problem::from(self).in_file(file)
    }
}

/// An error that does not yet know its file.
#[derive(Debug)]
pub(crate) struct Problem {
    line: Option<usize>,
    cause: Cause,
}

impl From<Cause> for Problem {
    fn from(cause: Cause) -> Self {
        Self { line: None, cause }
    }
}

impl Problem {
    pub(crate) fn in_file(self, file: &str) -> Error {
        Error { file: file.to_owned(), line: self.line, cause: Box::new(self.cause) }
    }
}

/// What the user should know about how a file was read.
#[derive(Default)]
pub(crate) struct Warnings(Vec<(usize, String)>);

impl Warnings {
    pub(crate) fn add(&mut self, line: usize, message: impl Into<String>) {
        self.0.push((line, message.into()));
    }

    pub(crate) fn in_file(mut self, file: &str) -> Vec<String> {
        self.0.sort_by_key(|(line, _)| *line);
        let locate = |(line, message)| format!("{file}:{line}: {message}");
        self.0.into_iter().map(locate).collect()
    }
}

/// Text from the file, in backticks, short and safe to print on one line.
pub fn excerpt(text: &str) -> String {
    const MAX_CHARS: usize = 60;
    let mut chars = text.trim().chars();
    let printable = |c: char| if c.is_control() { ' ' } else { c };
    let shown: String = chars.by_ref().take(MAX_CHARS).map(printable).collect();
    let more = if chars.next().is_some() { "..." } else { "" };
    format!("`{shown}{more}`")
}

/// `1 cell`, `2 cells`.
pub(crate) fn count(n: usize, noun: &str) -> String {
    format!("{n} {noun}{}", if n == 1 { "" } else { "s" })
}

/// `line 2`, `lines 2 to 9`.
pub(crate) fn line_span(first: usize, last: usize) -> String {
    if first == last { format!("line {first}") } else { format!("lines {first} to {last}") }
}

/// Rising lines as the flags take them: `2,5-7`.
pub(crate) fn line_list(lines: impl Iterator<Item = usize>) -> String {
    const MAX_RANGES: usize = 100;
    let lines: Vec<usize> = lines.collect();
    let mut ranges = lines.chunk_by(|line, next| line + 1 == *next).map(|range| match range {
        [first, .., last] => format!("{first}-{last}"),
        _ => range[0].to_string(),
    });
    let listed = ranges.by_ref().take(MAX_RANGES).collect::<Vec<_>>().join(",");
    if ranges.next().is_some() { listed + ",..." } else { listed }
}
