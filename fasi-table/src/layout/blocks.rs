//! Blocks: the parts of a run that could each be a table.

use std::cmp::Ordering;

use super::runs::{self, Run};
use super::shape::Shape;
use crate::cell::number::{is_number, parse_either};
use crate::cell::{self, Kind};
use crate::grid::{Grid, Record, Role, comment_text};
use crate::options::TableOptions;

/// How far above a run its comments are looked at.
const MAX_PREAMBLE: usize = 200;

#[derive(Debug, Clone)]
pub(crate) struct Block {
    /// The indices of its records. There is at least one.
    pub(crate) rows: Vec<u32>,
    pub(crate) shape: Shape,
}

impl Block {
    pub(crate) fn new(grid: &Grid, rows: Vec<u32>) -> Self {
        Self { shape: Shape::of(rows.iter().map(|index| grid.get(*index as usize))), rows }
    }

    pub(crate) fn records<'a>(
        &self,
        grid: &'a Grid,
    ) -> impl DoubleEndedIterator<Item = Record<'a>> + ExactSizeIterator + Clone {
        self.rows.iter().map(|index| grid.get(*index as usize))
    }

    /// Whether its rows touch each other and hold no word, as in most long tables.
    pub(super) fn is_plain(&self, grid: &Grid) -> bool {
        self.last(grid).index - self.first(grid).index + 1 == self.rows.len()
            && self.records(grid).all(|row| row.kinds().all(|kind| kind != Kind::Word))
    }

    pub(crate) fn first<'a>(&self, grid: &'a Grid) -> Record<'a> {
        grid.get(self.rows[0] as usize)
    }

    pub(crate) fn last<'a>(&self, grid: &'a Grid) -> Record<'a> {
        grid.get(self.rows[self.rows.len() - 1] as usize)
    }
}

/// The blocks that have a column of values, in the file's order.
pub(super) fn find(grid: &Grid, options: &TableOptions) -> Vec<Block> {
    let blocks = runs::find(grid, options).into_iter().flat_map(|run| divide(grid, run));
    blocks.filter(|block| block.shape.value_columns().next().is_some()).collect()
}

/// Leaves out the records that have a value but are no rows, and divides the run where another table begins.
fn divide(grid: &Grid, run: Run) -> Vec<Block> {
    let whole = Block::new(grid, run);
    if whole.is_plain(grid) {
        return vec![whole];
    }
    let shape = &whole.shape;
    let has_keys = 2 * whole.records(grid).filter(|record| record.is_setting()).count() > whole.rows.len()
        && !shape.leads_with_values();
    let has_mixed_names = has_mixed_names(grid, &whole);
    let names = Names::of(grid, &whole);
    let is_text = |record: Record| {
        let agreement = shape.agreement(record);
        // `time,10 mM,20 mM` has values, and is a header.
        let is_names = record.has_value() && agreement.matches == 0 && agreement.words > 0;
        record.role() == Role::Content
            && ((is_names && shape.count_text_columns() < shape.value_columns().count())
                || (record.is_setting() && !has_keys)
                || names.is_title(record))
    };
    let is_aside = |record: Record| is_text(record) || (shape.is_labelled(record) && !has_mixed_names);

    // Stretches of plain rows with nothing between them.
    let mut stretches: Vec<Stretch> = Vec::new();
    for (position, record) in whole.records(grid).enumerate().filter(|(_, record)| !is_aside(*record)) {
        match stretches.last_mut() {
            Some(stretch) if stretch.last.touches(record) => stretch.push(record, position, shape),
            _ => stretches.push(Stretch::new(record, position, shape)),
        }
    }
    let Some(first) = stretches.first() else {
        return Vec::new();
    };
    if stretches.len() == 1 && first.len() == whole.rows.len() {
        return vec![whole];
    }

    let preamble = Preamble::above(first.first);
    let mut blocks = Vec::new();
    let mut start = first.start;
    for (index, stretch) in stretches.iter().enumerate() {
        let next = stretches.get(index + 1);
        let aside = stretch.end..next.map_or(whole.rows.len(), |next| next.start);
        let text = aside.clone().find(|position| is_text(grid.get(whole.rows[*position] as usize)));
        let end = match (text, next) {
            (Some(text), _) => text,
            (None, Some(next)) if stretch.ends_table(next, &preamble) => stretch.end,
            (None, Some(_)) => continue,
            // Labelled lines below the rows may be totals, so they stay for now.
            (None, None) => aside.end,
        };
        blocks.push(Block::new(grid, whole.rows[start..end].to_vec()));
        start = aside.end;
    }
    blocks
}

/// Whether a first column of numbers holds names: its words are common, as among tickets, or they name groups of rows.
pub(super) fn has_mixed_names(grid: &Grid, block: &Block) -> bool {
    let is_labelled = |record: &Record| block.shape.is_labelled(*record);
    let inner = block.records(grid).skip_while(is_labelled).filter(is_labelled).count();
    let lead = block.shape.lead();
    let mut pairs = block.records(grid).zip(block.records(grid).skip(1));
    (inner >= 10 && 10 * inner >= block.rows.len() && block.shape.width() > 2)
        || pairs.any(|(row, next)| {
            is_labelled(&row) && row.cell(lead).kind == Kind::Word && row.cell(lead).text == next.cell(lead).text
        })
}

/// What the names of a block's rows look like.
struct Names {
    most_have_digits: bool,
    some_have_spaces: bool,
}

impl Names {
    fn of(grid: &Grid, block: &Block) -> Self {
        let lead = block.shape.lead();
        let mut names =
            block.records(grid).filter(|row| row.has_value() && !row.is_setting()).map(|row| row.cell(lead).text);
        let rows = names.clone().count();
        let with_digits = names.clone().filter(|name| name.contains(|c: char| c.is_ascii_digit())).count();
        Self { most_have_digits: 2 * with_digits > rows, some_have_spaces: names.any(|name| name.contains(' ')) }
    }

    /// Whether a name with empty cells beside it is a spreadsheet's title, and not a row whose values are missing.
    fn is_title(&self, record: Record) -> bool {
        let mut filled = record.cells().filter(|cell| cell.kind != Kind::Empty);
        let (Some(cell), None) = (filled.next(), filled.next()) else { return false };
        cell.kind == Kind::Word
            && ((self.most_have_digits && !cell.text.contains(|c: char| c.is_ascii_digit()))
                || (!self.some_have_spaces && cell.text.matches(' ').count() > 1))
    }
}

struct Stretch<'a> {
    /// Its positions in the run.
    start: usize,
    end: usize,
    first: Record<'a>,
    last: Record<'a>,
    first_value: Option<f64>,
    last_value: Option<f64>,
    /// Which way the first column goes. It is `Equal` if that does not only rise or only fall.
    trend: Option<Ordering>,
    /// For each column, whether all its cells are the same.
    is_constant: Vec<bool>,
}

fn lead_value(record: Record, shape: &Shape) -> Option<f64> {
    Some(record.cell(shape.lead())).filter(|cell| cell.kind == Kind::Number).and_then(|cell| parse_either(cell.text))
}

fn direction(from: Option<f64>, to: Option<f64>) -> Ordering {
    from.zip(to).and_then(|(from, to)| to.partial_cmp(&from)).unwrap_or(Ordering::Equal)
}

impl<'a> Stretch<'a> {
    fn new(record: Record<'a>, position: usize, shape: &Shape) -> Self {
        let value = lead_value(record, shape);
        Self {
            start: position,
            end: position + 1,
            first: record,
            last: record,
            first_value: value,
            last_value: value,
            trend: None,
            is_constant: vec![true; record.filled()],
        }
    }

    fn push(&mut self, record: Record<'a>, position: usize, shape: &Shape) {
        let value = lead_value(record, shape);
        let step = direction(self.last_value, value);
        self.trend = Some(self.trend.filter(|trend| *trend != step).map_or(step, |_| Ordering::Equal));
        for (column, is_constant) in self.is_constant.iter_mut().enumerate().filter(|(_, is_constant)| **is_constant) {
            *is_constant = record.cell(column).text == self.first.cell(column).text;
        }
        self.last = record;
        self.last_value = value;
        self.end = position + 1;
    }

    fn len(&self) -> usize {
        self.end - self.start
    }

    /// Whether the blank lines, comments or labelled lines between the two separate two tables.
    fn ends_table(&self, next: &Stretch, preamble: &Preamble) -> bool {
        let between = self.last.grid().range(self.last.index + 1..next.first.index);
        let mut remarks = between.clone().filter_map(remark_key).peekable();
        let has_remark = remarks.peek().is_some();
        if remarks.any(|key| preamble.keys.contains(&key)) {
            return true;
        }
        // A column that names each group makes the groups one table.
        let names_group = |column: usize| {
            self.is_constant[column]
                && next.is_constant.get(column) == Some(&true)
                && self.first.cell(column).text != next.first.cell(column).text
        };
        if self.len() < 2 || next.len() < 2 || (0..self.is_constant.len()).any(names_group) {
            return false;
        }
        let blanks = between.filter(|record| record.role() == Role::Blank).count();
        match self.trend.filter(|trend| trend.is_ne() && next.trend.is_some_and(Ordering::is_ne)) {
            Some(trend) => direction(self.last_value, next.first_value) != trend,
            None => blanks > 1 || (has_remark && (blanks > 0 || preamble.ends_in_remark)),
        }
    }
}

/// The comments above a run.
struct Preamble {
    keys: Vec<String>,
    ends_in_remark: bool,
}

impl Preamble {
    fn above(first_row: Record) -> Self {
        let above = first_row.upwards().take(MAX_PREAMBLE);
        Self {
            keys: above.clone().filter_map(remark_key).collect(),
            ends_in_remark: above.take(1).any(|record| remark_key(record).is_some()),
        }
    }
}

/// A comment's text up to its first digit, colon or equals sign, unless it is a row that was commented out.
fn remark_key(record: Record) -> Option<String> {
    if !matches!(record.role(), Role::Comment | Role::Marked) {
        return None;
    }
    let line = record.text();
    let text = comment_text(&line)?.trim_start_matches(['#', '%', ' ']);
    let is_row = record.filled() > 1 && !record.grid().is_split_at_spaces() && record.has_value();
    if is_row || cell::words(text).all(is_number) {
        return None;
    }
    let key = text.split(|c: char| c.is_ascii_digit() || matches!(c, ':' | '=')).next()?.trim();
    (!key.is_empty()).then(|| key.to_lowercase())
}
