//! Text to records of cells, for a given separator.

use std::ops::Range;

use csv_core::ReadFieldResult;

use crate::cell;
use crate::error::{Cause, Problem, excerpt};
use crate::limits::{MAX_CELLS, MAX_COLUMNS, MAX_QUOTED_BYTES};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Separator {
    Tab,
    Semicolon,
    Bar,
    Comma,
    /// Any run of spaces and tabs.
    Spaces,
}

impl Separator {
    pub(crate) fn byte(self) -> u8 {
        match self {
            Self::Tab => b'\t',
            Self::Semicolon => b';',
            Self::Bar => b'|',
            Self::Comma => b',',
            Self::Spaces => b' ',
        }
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Tab => "tabs",
            Self::Semicolon => "semicolons",
            Self::Bar => "bars",
            Self::Comma => "commas",
            Self::Spaces => "spaces",
        }
    }
}

/// The text after the marker, if the line is a comment.
pub(crate) fn comment_text(line: &str) -> Option<&str> {
    let line = line.trim_start();
    let text = line.strip_prefix(['#', '%']).or_else(|| line.strip_prefix("//"))?;
    (!cell::starts_with_spreadsheet_error(line)).then_some(text)
}

/// The trimmed, unquoted text of many cells, in one allocation.
#[derive(Debug, Clone, Default)]
pub(crate) struct Cells {
    text: String,
    ends: Vec<u32>,
}

impl Cells {
    pub(crate) fn get(&self, index: usize) -> &str {
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.text[start as usize..self.ends[index] as usize]
    }

    fn push(&mut self, cell: &str) {
        self.text.push_str(cell.trim_matches(is_padding));
        self.ends.push(self.text.len() as u32);
    }
}

/// White space, and the invisible characters that pasting and joining files leave behind.
fn is_padding(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}' | '\u{200e}' | '\u{200f}')
}

struct Span {
    line: u32,
    text: Range<u32>,
    cells: Range<u32>,
}

/// Every line that is neither blank nor a comment, split into cells.
pub(crate) struct Records<'a> {
    pub(crate) separator: Separator,
    pub(crate) cells: Cells,
    /// The line number and text of each comment.
    pub(crate) comments: Vec<(usize, &'a str)>,
    /// The lines that are blank or hold only separators.
    pub(crate) blanks: Vec<(usize, &'a str)>,
    source: &'a str,
    quoted: Vec<bool>,
    spans: Vec<Span>,
}

impl<'a> Records<'a> {
    /// Splits text whose lines end in `\n`.
    pub(crate) fn split(source: &'a str, separator: Separator) -> Result<Self, Problem> {
        let mut records = Self {
            separator,
            cells: Cells::default(),
            comments: Vec::new(),
            blanks: Vec::new(),
            source,
            quoted: Vec::new(),
            spans: Vec::new(),
        };
        let mut unquoter = Unquoter::new(separator);
        let is_filler = |c| is_padding(c) || c == char::from(separator.byte());
        let (mut start, mut line) = (0, 1);
        while start < source.len() {
            let text = source[start..].split('\n').next().unwrap_or_default();
            let mut end = start + text.len();
            if text.chars().all(is_filler) {
                records.blanks.push((line, text));
            } else if let Some(comment) = comment_text(text) {
                records.comments.push((line, comment));
            } else {
                let line_end = end;
                end = records.push_record(start, line, &mut unquoter)?;
                line += source[line_end..end].matches('\n').count();
            }
            start = end + 1;
            line += 1;
        }
        Ok(records)
    }

    /// Adds the record that starts at byte `start`, and returns where it ends.
    fn push_record(&mut self, start: usize, line: usize, unquoter: &mut Unquoter) -> Result<usize, Problem> {
        let bytes = self.source.as_bytes();
        let separator = self.separator.byte();
        let spaces = self.separator == Separator::Spaces;
        let is_blank = |byte| byte == b' ' || (byte == b'\t' && separator != b'\t');
        let ends_cell = |byte| byte == separator || byte == b'\n' || (spaces && byte == b'\t');
        let ends_line = |at: usize| bytes.get(at).is_none_or(|&byte| byte == b'\n');
        let first = self.quoted.len();
        let mut at = start;
        loop {
            at += bytes[at..].iter().take_while(|&&byte| is_blank(byte)).count();
            if spaces && ends_line(at) {
                break;
            }
            let quoted = unquoter.read(&bytes[at..]);
            let (text, length) = quoted.unwrap_or_else(|| {
                let length = bytes[at..].iter().take_while(|&&byte| !ends_cell(byte)).count();
                (&self.source[at..at + length], length)
            });
            // Indenting with non-breaking spaces does not make a column.
            if !spaces || quoted.is_some() || !text.chars().all(is_padding) {
                self.cells.push(text);
                self.quoted.push(quoted.is_some());
            }
            if self.quoted.len() - first > MAX_COLUMNS {
                return Err(Cause::TooMany(MAX_COLUMNS, "columns").at(line));
            }
            at += length;
            if ends_line(at) {
                break;
            }
            at += 1;
        }
        if self.quoted.len() > MAX_CELLS {
            return Err(Cause::TooMany(MAX_CELLS, "cells").at(line));
        }
        self.spans.push(Span {
            line: line as u32,
            text: start as u32..at as u32,
            cells: first as u32..self.quoted.len() as u32,
        });
        Ok(at)
    }

    pub(crate) fn len(&self) -> usize {
        self.spans.len()
    }

    pub(crate) fn get(&self, index: usize) -> Record<'_> {
        Record { records: self, span: &self.spans[index] }
    }

    pub(crate) fn range(
        &self,
        range: Range<usize>,
    ) -> impl DoubleEndedIterator<Item = Record<'_>> + ExactSizeIterator + Clone {
        range.map(|index| self.get(index))
    }

    pub(crate) fn iter(&self) -> impl DoubleEndedIterator<Item = Record<'_>> + ExactSizeIterator + Clone {
        self.range(0..self.len())
    }
}

/// One row of cells, which is one line unless a quoted cell holds a line break.
#[derive(Clone, Copy)]
pub(crate) struct Record<'a> {
    records: &'a Records<'a>,
    span: &'a Span,
}

impl<'a> Record<'a> {
    pub(crate) fn line(self) -> usize {
        self.span.line as usize
    }

    pub(crate) fn text(self) -> &'a str {
        &self.records.source[self.span.text.start as usize..self.span.text.end as usize]
    }

    pub(crate) fn excerpt(self) -> String {
        excerpt(self.text())
    }

    /// Whether no blank line or comment lies between the two.
    pub(crate) fn touches(self, below: Record) -> bool {
        self.span.text.end + 1 == below.span.text.start
    }

    /// The index in [`Cells`] of the first cell.
    pub(crate) fn first_cell(self) -> usize {
        self.span.cells.start as usize
    }

    pub(crate) fn len(self) -> usize {
        self.span.cells.len()
    }

    /// The length without trailing empty cells.
    pub(crate) fn filled(self) -> usize {
        self.cells().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    }

    /// Empty past the end.
    pub(crate) fn cell(self, column: usize) -> &'a str {
        if column < self.len() { self.records.cells.get(self.first_cell() + column) } else { "" }
    }

    pub(crate) fn is_quoted(self, column: usize) -> bool {
        column < self.len() && self.records.quoted[self.first_cell() + column]
    }

    pub(crate) fn cells(self) -> impl DoubleEndedIterator<Item = &'a str> + ExactSizeIterator + Clone {
        (0..self.len()).map(move |column| self.cell(column))
    }

    pub(crate) fn count_numbers(self) -> usize {
        self.cells().filter(|text| cell::is_number(text)).count()
    }

    /// The error for a record that is not `width` cells wide.
    pub(crate) fn ragged(self, width: usize) -> Problem {
        Cause::Ragged {
            text: self.excerpt(),
            found: if self.len() < width { self.len() } else { self.filled() },
            width,
            separator: self.records.separator.name(),
        }
        .at(self.line())
    }
}

/// Reads quoted cells one at a time. A whole-file CSV reader would let a stray quote in a title
/// swallow the rows below it, and would read `"1"2` as 12.
struct Unquoter {
    separator: Separator,
    /// Built at the first quote, because that costs more than splitting a small file.
    reader: Option<csv_core::Reader>,
    buffer: Vec<u8>,
}

impl Unquoter {
    fn new(separator: Separator) -> Self {
        Self { separator, reader: None, buffer: Vec::new() }
    }

    /// The content and length of a properly quoted cell at the start of `input`.
    fn read(&mut self, input: &[u8]) -> Option<(&str, usize)> {
        if input.first() != Some(&b'"') {
            return None;
        }
        let reader = self.reader.get_or_insert_with(|| {
            self.buffer = vec![0; MAX_QUOTED_BYTES];
            csv_core::ReaderBuilder::new().delimiter(self.separator.byte()).build()
        });
        reader.reset();
        let (result, read, written) = reader.read_field(input, &mut self.buffer);
        let length = match result {
            ReadFieldResult::Field { .. } => read - 1,
            ReadFieldResult::InputEmpty => read,
            ReadFieldResult::OutputFull | ReadFieldResult::End => return None,
        };
        let raw = input[..length].trim_ascii_end();
        let quotes = raw.iter().filter(|&&byte| byte == b'"').count();
        let content = str::from_utf8(&self.buffer[..written]).ok()?;
        // Each quote in the content was doubled, and two more enclose it.
        let is_proper = raw.ends_with(b"\"") && quotes == 2 * content.matches('"').count() + 2;
        is_proper.then_some((content, length))
    }
}
