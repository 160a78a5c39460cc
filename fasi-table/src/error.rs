//! Errors and warnings, and how they are worded.

use std::fmt;

use crate::decode::DecodeError;
use crate::limits::MAX_BYTES;

/// Why a table or a column could not be read. Displays as `file:line: cause; what to do`.
#[derive(Debug)]
#[non_exhaustive]
pub struct Error {
    /// The file's name, as it was given.
    pub file: String,
    /// The line at fault, from 1, if there is one.
    pub line: Option<usize>,
    cause: Cause,
}

impl Error {
    /// Whether the file has no number, so that [`Table::parse_words`](crate::Table::parse_words) might read it.
    pub fn is_for_lack_of_numbers(&self) -> bool {
        matches!(self.cause, Cause::NoNumbers(_))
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
    #[error(transparent)]
    Decode(DecodeError),
    #[error("the file is over the limit of {} MiB; keep only the data you need", MAX_BYTES >> 20)]
    TooLarge,
    #[error("the table is over the limit of {0} {1}; keep only the data you need")]
    TooMany(usize, &'static str),
    #[error("the file has no rows; it is empty, or holds only a header or comments")]
    Empty,
    #[error(
        "no row holds a number (the last is {0}); write plain numbers, without units, between \
         commas, semicolons, tabs or spaces"
    )]
    NoNumbers(String),
    #[error("{0} is not a known separator; use a comma, semicolon, tab, `|` or space")]
    UnknownSeparator(String),
    #[error(
        "{text} has {} where the table has {} separated by {separator}; give every row the same \
         cells (NA for a missing one, quotes around one that holds a separator), or start the \
         line with # if it is not data",
        count(*.found, "cell"), count(*.width, "column")
    )]
    Ragged { text: String, found: usize, width: usize, separator: &'static str },
    #[error(
        "{text} has {} but the rows below have {}; give each column one name (and quote numbers \
         that hold a comma), or start the line with # if it is a title",
        count(*.found, "cell"), count(*.width, "column")
    )]
    HeaderWidth { text: String, found: usize, width: usize },
    #[error(
        "{0} could be a damaged row or a header with numbers for names; correct the row, put the \
         names in double quotes, or start the line with # to skip it"
    )]
    DamagedFirstRow(String),
    #[error(
        "{text} is not a row of numbers, and line {above} already looks like the header; correct the \
         row, or start the line that is not the header with #"
    )]
    TwoHeaders { text: String, above: usize },
    #[error("{0} starts numbers above the table; keep one table in a file, or start these lines with #")]
    NumbersAbove(String),
    #[error("{0} looks like a total or a note, not data; delete the line or start it with #")]
    Summary(String),
    #[error(
        "{0} could be one number with a comma in it or a row of several cells, and other rows \
         have another count of commas; add a header line that names each column"
    )]
    CommaOrColumns(String),
    #[error("{text} in column {column} is not a number; correct it, or write NA if it is missing")]
    NotANumber { text: String, column: String },
    #[error("{text} in column {column} is too large for a 64-bit float; rescale the column")]
    Overflow { text: String, column: String },
    #[error(
        "{text} in column {column} has a different decimal mark from line {other}; use one mark \
         throughout the column"
    )]
    MixedMarks { text: String, column: String, other: usize },
    #[error(
        "the comma of {text} in column {column} could mark decimals or thousands; add a fourth \
         decimal (a 0) to one value, or save the numbers without thousands separators"
    )]
    DecimalsOrThousands { text: String, column: String },
    #[error("there is no column {selector}; {columns}")]
    NoSuchColumn { selector: String, columns: String },
    #[error("{selector} could mean column {first} or {second}; write #{first} or #{second}")]
    AmbiguousColumn { selector: String, first: usize, second: usize },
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
        Error { file: file.to_owned(), line: self.line, cause: self.cause }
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
