//! A file or a sheet as records of cells, before any of them is known to be a row.

mod quotes;
mod separator;
mod split;

pub(crate) use separator::{of_numbers, of_words};
pub(crate) use split::{comment_text, split, split_line};

use std::borrow::Cow;
use std::ops::Range;

use crate::cell::{self, Kind};
use crate::error::{Cause, Problem, excerpt};
use crate::limits::{MAX_CELLS, MAX_COLUMNS};
use crate::options::{Separator, TableOptions};

/// Lines with more blank lines and comments than this between them have nothing to do with each other.
const MAX_GAP: usize = 1000;

/// How a cell was written.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Origin {
    Bare,
    Quoted,
    /// A workbook holds it as a number, so it has a decimal point in any locale.
    Stored,
}

#[derive(Debug, Clone, Copy)]
struct Entry {
    start: u32,
    end: u32,
    kind: Kind,
    origin: Origin,
}

/// The trimmed, unquoted text of many cells, in one allocation.
#[derive(Debug, Clone, Default)]
pub(crate) struct Cells {
    text: String,
    entries: Vec<Entry>,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Cell<'a> {
    pub(crate) text: &'a str,
    pub(crate) kind: Kind,
    pub(crate) origin: Origin,
}

impl Cells {
    /// The cell in a column of a row. It is empty past the row's end.
    pub(crate) fn get(&self, row: &Range<u32>, column: usize) -> Cell<'_> {
        if column >= row.len() {
            return Cell { text: "", kind: Kind::Empty, origin: Origin::Bare };
        }
        let Entry { start, end, kind, origin } = self.entries[row.start as usize + column];
        Cell { text: &self.text[start as usize..end as usize], kind, origin }
    }
}

/// White space, and the invisible characters that pasting, joining and fixed-width exports leave behind.
fn is_padding(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\0' | '\u{feff}' | '\u{200b}' | '\u{200e}' | '\u{200f}')
}

/// What a line is, whatever stands around it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    /// It is empty, or holds only separators.
    Blank,
    /// `-----`, or the fence around a pasted Markdown block.
    Rule,
    Comment,
    /// It begins like a comment, but its first cell could be a name such as `#12`.
    Marked,
    Content,
    /// The user has said that it is a row.
    Kept,
}

#[derive(Debug, Clone)]
struct Span {
    line: u32,
    role: Role,
    text: Range<u32>,
    cells: Range<u32>,
}

/// Every line that the user has not left out.
#[derive(Debug, Clone)]
pub(crate) struct Grid<'a> {
    /// A sheet has none.
    pub(crate) separator: Option<Separator>,
    pub(crate) cells: Cells,
    /// Whether a record that stops short has empty cells to any width, as in a sheet.
    pub(crate) is_padded: bool,
    /// The lines in which a ditto mark was replaced by the cell above.
    pub(crate) dittos: Vec<usize>,
    source: &'a str,
    spans: Vec<Span>,
}

impl<'a> Grid<'a> {
    pub(crate) fn new(source: &'a str, separator: Option<Separator>) -> Self {
        let is_padded = separator.is_none();
        Self { separator, cells: Cells::default(), is_padded, dittos: Vec::new(), source, spans: Vec::new() }
    }

    /// Adds a cell to the record that [`Grid::end_record`] will end.
    pub(crate) fn push_cell(&mut self, text: &str, origin: Origin, line: usize) -> Result<(), Problem> {
        let column = self.cells.entries.len() - self.spans.last().map_or(0, |span| span.cells.end as usize);
        if column >= MAX_COLUMNS {
            return Err(Cause::TooMany(MAX_COLUMNS, "columns").at(line));
        }
        if self.cells.entries.len() >= MAX_CELLS {
            return Err(Cause::TooMany(MAX_CELLS, "cells").at(line));
        }
        let text = text.trim_matches(is_padding);
        let above = self.spans.last().filter(|span| matches!(text, "\"" | "〃") && column < span.cells.len());
        let entry = if let Some(above) = above {
            self.dittos.extend((self.dittos.last() != Some(&line)).then_some(line));
            self.cells.entries[above.cells.start as usize + column]
        } else {
            let start = self.cells.text.len() as u32;
            self.cells.text.push_str(text);
            Entry { start, end: self.cells.text.len() as u32, kind: Kind::of(text), origin }
        };
        self.cells.entries.push(entry);
        Ok(())
    }

    /// Ends a record, whose text is this part of the source.
    pub(crate) fn end_record(&mut self, line: usize, text: Range<usize>, options: &TableOptions) {
        let cells = self.spans.last().map_or(0, |span| span.cells.end)..self.cells.entries.len() as u32;
        let text = text.start as u32..text.end as u32;
        self.spans.push(Span { line: line as u32, role: Role::Content, text, cells });
        let index = self.spans.len() - 1;
        let role = match self.get(index).find_role() {
            Role::Blank => Role::Blank,
            _ if options.keeps(line) => Role::Kept,
            role => role,
        };
        self.spans[index].role = role;
        if role == Role::Marked {
            // Whether it is a name or a number that was commented out is for its column to say.
            self.cells.entries[self.spans[index].cells.start as usize].kind = Kind::Neutral;
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.spans.len()
    }

    pub(crate) fn get(&self, index: usize) -> Record<'_> {
        Record { grid: self, index, span: &self.spans[index] }
    }

    pub(crate) fn range(&self, range: Range<usize>) -> impl DoubleEndedIterator<Item = Record<'_>> + Clone {
        range.map(|index| self.get(index))
    }

    pub(crate) fn iter(&self) -> impl DoubleEndedIterator<Item = Record<'_>> + Clone {
        self.range(0..self.len())
    }

    pub(crate) fn is_split_at_spaces(&self) -> bool {
        self.separator == Some(Separator::Spaces)
    }
}

/// The cells of one line, or of several if a quoted cell holds a line break.
#[derive(Clone, Copy)]
pub(crate) struct Record<'a> {
    grid: &'a Grid<'a>,
    pub(crate) index: usize,
    span: &'a Span,
}

impl<'a> Record<'a> {
    pub(crate) fn grid(self) -> &'a Grid<'a> {
        self.grid
    }

    pub(crate) fn line(self) -> usize {
        self.span.line as usize
    }

    pub(crate) fn role(self) -> Role {
        self.span.role
    }

    /// Whether it is neither blank, a rule nor anything like a comment.
    pub(crate) fn is_content(self) -> bool {
        matches!(self.role(), Role::Content | Role::Kept)
    }

    pub(crate) fn text(self) -> Cow<'a, str> {
        match self.grid.separator {
            Some(_) => self.grid.source[self.span.text.start as usize..self.span.text.end as usize].into(),
            None => self.texts().collect::<Vec<_>>().join(", ").into(),
        }
    }

    pub(crate) fn excerpt(self) -> String {
        excerpt(&self.text())
    }

    /// Whether nothing lies between the two.
    pub(crate) fn touches(self, below: Record) -> bool {
        self.index + 1 == below.index
    }

    /// The records before it, nearest first.
    pub(crate) fn upwards(self) -> impl Iterator<Item = Record<'a>> + Clone {
        self.grid.range(0..self.index).rev()
    }

    /// The nearest content before it.
    pub(crate) fn above(self) -> Option<Record<'a>> {
        self.upwards().take(MAX_GAP).find(|record| record.is_content())
    }

    /// The nearest content after it.
    pub(crate) fn below(self) -> Option<Record<'a>> {
        self.grid.range(self.index + 1..self.grid.len()).take(MAX_GAP).find(|record| record.is_content())
    }

    /// Its place in [`Cells`].
    pub(crate) fn cell_range(self) -> Range<u32> {
        self.span.cells.clone()
    }

    /// The cells that were written, trailing empty ones included.
    pub(crate) fn len(self) -> usize {
        self.span.cells.len()
    }

    /// The greatest width of a table that it could be a row of.
    pub(crate) fn room(self) -> usize {
        if self.grid.is_padded || self.role() == Role::Kept { usize::MAX } else { self.len() }
    }

    /// The length without trailing empty cells.
    pub(crate) fn filled(self) -> usize {
        self.kinds().rposition(|kind| kind != Kind::Empty).map_or(0, |last| last + 1)
    }

    /// The number of cells that are not empty.
    pub(crate) fn count_filled(self) -> usize {
        self.kinds().filter(|kind| *kind != Kind::Empty).count()
    }

    pub(crate) fn count_values(self) -> usize {
        self.kinds().filter(|kind| kind.is_value()).count()
    }

    pub(crate) fn has_value(self) -> bool {
        self.kinds().any(Kind::is_value)
    }

    pub(crate) fn cell(self, column: usize) -> Cell<'a> {
        self.grid.cells.get(&self.span.cells, column)
    }

    pub(crate) fn cells(self) -> impl DoubleEndedIterator<Item = Cell<'a>> + ExactSizeIterator + Clone {
        (0..self.len()).map(move |column| self.cell(column))
    }

    pub(crate) fn texts(self) -> impl DoubleEndedIterator<Item = &'a str> + ExactSizeIterator + Clone {
        self.cells().map(|cell| cell.text)
    }

    pub(crate) fn kinds(self) -> impl DoubleEndedIterator<Item = Kind> + ExactSizeIterator + Clone {
        let Range { start, end } = self.span.cells;
        self.grid.cells.entries[start as usize..end as usize].iter().map(|entry| entry.kind)
    }

    /// Whether it begins like `#Version`, and so is more like a comment than one that begins like `#12`.
    pub(crate) fn is_marked_word(self) -> bool {
        self.role() == Role::Marked && !self.cell(0).text.contains(|c: char| c.is_ascii_digit())
    }

    /// Whether it has the form of `Gain: 5` or `b1 = 500`.
    pub(crate) fn is_setting(self) -> bool {
        let is_key = |cell: Cell| cell.kind == Kind::Word && cell.text.ends_with([':', '=']);
        if self.grid.is_split_at_spaces() {
            return self.cells().any(is_key);
        }
        let is_whole = |cell: Cell| cell.kind == Kind::Word && (cell.text.contains(": ") || cell.text.contains('='));
        let first = self.cells().find(|cell| cell.kind != Kind::Empty);
        first.is_some_and(|first| is_key(first) || (is_whole(first) && self.count_filled() == 1))
    }

    fn find_role(self) -> Role {
        if self.filled() == 0 {
            return Role::Blank;
        }
        let first = self.cell(0);
        let is_drawn = |text: &str| ["---", "===", "___"].iter().any(|rule| text.contains(rule));
        if first.text.starts_with("```")
            || (self.texts().all(|text| !text.contains(char::is_alphanumeric)) && self.texts().any(is_drawn))
        {
            return Role::Rule;
        }
        let Some(rest) = comment_text(first.text).filter(|_| first.origin == Origin::Bare) else {
            return Role::Content;
        };
        let is_name = match first.text.as_bytes()[0] {
            // `#1.5` is a value that was commented out.
            b'#' => {
                rest.starts_with(char::is_alphanumeric) && !(rest.contains(['.', ',']) && cell::number::is_number(rest))
            }
            // `% solids`
            b'%' => !self.grid.is_split_at_spaces() && rest.trim_start().starts_with(char::is_alphabetic),
            _ => false,
        };
        if is_name && self.filled() > 1 && !rest.contains([':', '=']) { Role::Marked } else { Role::Comment }
    }
}
