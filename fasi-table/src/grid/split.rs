//! Text to records, for a given separator.

use std::ops::Range;

use super::quotes::quoted_cell;
use super::{Grid, Origin, is_padding};
use crate::cell::number::is_number;
use crate::cell::{self, Kind};
use crate::error::Problem;
use crate::options::{Separator, TableOptions};

/// The text after the marker, if the line begins like a comment.
pub(crate) fn comment_text(line: &str) -> Option<&str> {
    let line = line.trim_start();
    let text = line.strip_prefix(['#', '%']).or_else(|| line.strip_prefix("//"))?;
    (!cell::starts_with_spreadsheet_error(line)).then_some(text)
}

/// Splits text whose lines end in `\n`.
pub(crate) fn split<'a>(source: &'a str, separator: Separator, options: &TableOptions) -> Result<Grid<'a>, Problem> {
    let grid = Grid::new(source, Some(separator));
    let mut splitter = Splitter { grid, source, separator };
    let mut start = 0;
    let mut line = 1;
    while start < source.len() {
        let line_end = end_of_line(source, start);
        let mut end = line_end;
        if !options.skips(line) {
            end = splitter.push_cells(start..line_end, line)?;
            splitter.grid.end_record(line, start..end, options);
        }
        line += 1 + source[line_end..end].matches('\n').count();
        start = end + 1;
    }
    Ok(splitter.grid)
}

/// The cells of one line.
pub(crate) fn split_line(line: &str, separator: Separator) -> Vec<String> {
    let grid = split(line, separator, &TableOptions::default());
    grid.ok().and_then(|grid| Some(grid.iter().next()?.texts().map(str::to_owned).collect())).unwrap_or_default()
}

/// The row in a line such as `2,17.1 # checked`.
fn before_remark(line: &str) -> Option<&str> {
    let (row, remark) = line.split_once('#')?;
    let is_row = row.ends_with(' ') && cell::words(row).next().is_some() && cell::words(row).all(is_number);
    (is_row && remark.starts_with(' ') && !row.contains('"')).then(|| row.trim_end_matches(' '))
}

fn end_of_line(source: &str, from: usize) -> usize {
    source[from..].find('\n').map_or(source.len(), |length| from + length)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Quotes {
    Enclose,
    AreText,
}

struct Splitter<'a> {
    grid: Grid<'a>,
    source: &'a str,
    separator: Separator,
}

impl Splitter<'_> {
    /// Adds the cells of the record that starts with this line, and returns where it ends.
    fn push_cells(&mut self, first_line: Range<usize>, line: usize) -> Result<usize, Problem> {
        if let Some(row) = before_remark(&self.source[first_line.clone()]) {
            return self.push_cells(first_line.start..first_line.start + row.len(), line).map(|_| first_line.end);
        }
        let text = &self.source[first_line.clone()];
        let has_quotes = text.contains('"');
        let may_span_lines = has_quotes && comment_text(text).is_none() && !self.would_merge_rows(&first_line);
        let end = if may_span_lines { self.source.len() } else { first_line.end };
        let quotes = if has_quotes && !self.has_dittos(text) { Quotes::Enclose } else { Quotes::AreText };
        let mut outcome = Ok(());
        let length = scan(&self.source[first_line.start..end], self.separator, quotes, |text, origin| {
            outcome = self.grid.push_cell(text, origin, line);
            outcome.is_ok()
        });
        outcome.map(|()| first_line.start + length)
    }

    fn width_above(&self) -> Option<usize> {
        self.grid.len().checked_sub(1).map(|last| self.grid.get(last).len()).filter(|width| *width > 1)
    }

    /// Whether lone quotes, as in `",",3`, give the width of the record above only as cells of their own.
    fn has_dittos(&self, line: &str) -> bool {
        if !line.split(char::from(self.separator.byte())).any(|cell| cell.trim() == "\"") {
            return false;
        }
        let quoted = LineShape::of(line, self.separator, Quotes::Enclose);
        let literal = LineShape::of(line, self.separator, Quotes::AreText);
        self.width_above().is_some_and(|width| literal.width == width && quoted.width != width)
    }

    /// Whether the line's quotes are ditto or inch marks, which would merge rows if they were taken to enclose.
    fn would_merge_rows(&self, first_line: &Range<usize>) -> bool {
        let rest = &self.source[first_line.start..];
        let length = scan(rest, self.separator, Quotes::Enclose, |_, _| true);
        if length == first_line.len() {
            return false;
        }
        let readings: Vec<LineShape> =
            rest[..length].lines().map(|line| LineShape::of(line, self.separator, Quotes::Enclose)).collect();
        let width = self.width_above().unwrap_or(readings[0].width);
        let is_row = |reading: &LineShape| reading.width == width && (reading.has_value || readings[0].has_lone_quote);
        width > 1
            && readings.iter().filter(|reading| reading.width > 1 || reading.has_value).all(is_row)
            && is_row(&readings[0])
            && readings.last().is_some_and(is_row)
    }
}

/// What a line would be as a record of its own.
#[derive(Default)]
struct LineShape {
    width: usize,
    has_value: bool,
    has_lone_quote: bool,
}

impl LineShape {
    fn of(line: &str, separator: Separator, quotes: Quotes) -> Self {
        let mut reading = Self::default();
        scan(line, separator, quotes, |text, origin| {
            reading.width += 1;
            reading.has_value = reading.has_value || Kind::of(text.trim()).is_value();
            reading.has_lone_quote |= origin == Origin::Bare && text.trim() == "\"";
            true
        });
        reading
    }
}

/// Visits the cells of the record at the start of `text`, for as long as `visit` agrees, and returns its length.
fn scan(text: &str, separator: Separator, quotes: Quotes, mut visit: impl FnMut(&str, Origin) -> bool) -> usize {
    let bytes = text.as_bytes();
    let is_aligned = separator == Separator::Aligned;
    let spaces = separator == Separator::Spaces || is_aligned;
    let separator = separator.byte();
    let is_blank = |byte| byte == b' ' || (byte == b'\t' && separator != b'\t');
    let ends_cell = |byte| byte == separator || byte == b'\n' || (spaces && byte == b'\t');
    let ends_line = |at: usize| bytes.get(at).is_none_or(|&byte| byte == b'\n');
    let is_within_cell =
        |at: usize| is_aligned && bytes[at] == b' ' && bytes.get(at + 1).is_some_and(|next| !ends_cell(*next));
    let mut at = 0;
    loop {
        at += bytes[at..].iter().take_while(|&&byte| is_blank(byte)).count();
        if spaces && ends_line(at) {
            return at;
        }
        let quoted = (quotes == Quotes::Enclose).then(|| quoted_cell(&text[at..], ends_cell)).flatten();
        let (goes_on, length) = match quoted {
            Some((cell, length)) => (visit(&cell, Origin::Quoted), length),
            None => {
                let length = (at..bytes.len()).take_while(|&at| !ends_cell(bytes[at]) || is_within_cell(at)).count();
                let cell = &text[at..at + length];
                // Indenting with non-breaking spaces does not make a column.
                ((spaces && cell.chars().all(is_padding)) || visit(cell, Origin::Bare), length)
            }
        };
        at += length;
        if ends_line(at) || !goes_on {
            return at;
        }
        at += 1;
    }
}
