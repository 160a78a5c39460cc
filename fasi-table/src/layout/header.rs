//! Where a block's rows begin, and what names the lines above them give its columns.

use super::blocks::Block;
use super::choice::header_above;
use super::first_row::{self, FirstRowKind};
use super::names;
use crate::cell::{Kind, is_unit};
use crate::error::{Cause, Problem, Warnings};
use crate::grid::{Cell, Grid, Origin, Record, Role};
use crate::options::{Header, Separator, TableOptions};

/// The most lines that a header has, with its units and the names of groups of columns.
const MAX_HEADER_LINES: usize = 5;

/// The lines at the top of a table.
#[derive(Default)]
pub(crate) struct Heading {
    pub(crate) names: Option<Vec<String>>,
    /// The names in the header's other lines.
    pub(crate) aliases: Vec<Vec<String>>,
    /// The index of the record with the names.
    pub(crate) index: Option<usize>,
}

impl Heading {
    pub(super) fn of(record: Record, names: Vec<String>) -> Self {
        Self { names: Some(names), index: Some(record.index), ..Self::default() }
    }
}

/// Finds the header, and moves the block's start to the first row.
pub(super) fn find(
    grid: &Grid,
    block: &mut Block,
    options: &TableOptions,
    is_list: bool,
    warnings: &mut Warnings,
) -> Result<Heading, Problem> {
    drop_units(grid, block, options)?;
    extend_upwards(grid, block, options);
    match options.header {
        Some(Header::Absent) => Ok(Heading::default()),
        Some(Header::Line(line)) => given(grid, block, line, options),
        None => {
            let heading = HeaderFinder { grid, block, options }.above()?;
            if heading.names.is_some() {
                return Ok(heading);
            }
            without_header(grid, block, is_list, warnings)
        }
    }
}

/// Whether it could be a row of units: it has words, and no value but `1`, which is the unit of a pure number.
fn may_be_units(record: Record) -> bool {
    let is_word = |cell: Cell| cell.kind == Kind::Word || (cell.kind == Kind::Damaged && is_unit(cell.text));
    record.role() != Role::Kept
        && record.cells().any(is_word)
        && record.cells().all(|cell| is_word(cell) || is_unit(cell.text))
}

fn is_units(record: Record) -> bool {
    let is_symbol = |cell: Cell| matches!(cell.kind, Kind::Word | Kind::Damaged) && is_unit(cell.text);
    may_be_units(record) && record.cells().any(is_symbol) && (record.has_value() || names::are_units(record))
}

/// Leaves out a first row such as `1,s`.
fn drop_units(grid: &Grid, block: &mut Block, options: &TableOptions) -> Result<(), Problem> {
    let first = block.first(grid);
    let agreement = block.shape.agreement(first);
    let has_header = options.header.is_some() || header_above(first, &block.shape).is_some();
    if !has_header || block.rows.len() < 2 || !may_be_units(first) || agreement.words + agreement.strays == 0 {
        return Ok(());
    }
    if !is_units(first) {
        return Err(Cause::RowOrUnits { text: first.excerpt(), line: first.line() }.at(first.line()));
    }
    *block = Block::new(grid, block.rows[1..].to_vec());
    Ok(())
}

/// Adds the rows above the first value, in which every value is missing or damaged.
fn extend_upwards(grid: &Grid, block: &mut Block, options: &TableOptions) {
    let shape = &block.shape;
    let is_row = |record: &Record| {
        let agreement = shape.agreement(*record);
        let is_under_names = || record.above().is_some_and(|above| shape.agreement(above).words > 0);
        shape.fits(*record)
            && agreement.words == 0
            && !record.has_value()
            && !record.is_setting()
            && !options.is_header(record.line())
            && !(is_units(*record) && is_under_names() && (agreement.strays > 0 || shape.count_text_columns() == 0))
    };
    let above = std::iter::successors(block.first(grid).above(), |record| record.above());
    let mut rows: Vec<Record> = above.take_while(is_row).collect();
    // A title in a spreadsheet is a name with empty cells beside it.
    if rows.last().is_some_and(|top| header_above(*top, shape).is_none()) {
        while rows.last().is_some_and(|top| top.count_filled() == 1 && shape.width() > 1) {
            rows.pop();
        }
    }
    block.rows.splice(0..0, rows.iter().rev().map(|record| record.index as u32));
}

/// The header on the line that the user gave.
pub(super) fn given(grid: &Grid, block: &Block, line: usize, options: &TableOptions) -> Result<Heading, Problem> {
    let first = block.first(grid);
    let record = first.upwards().find(|record| record.line() == line && record.role() != Role::Blank);
    let record = record.ok_or_else(|| Cause::NoHeaderThere(first.line()).at(line))?;
    let width = block.shape.width() - usize::from(options.has_row_names);
    let is_plain = record.is_content() && record.filled() == width;
    let mut names = names::in_text(record, width)
        .or_else(|| around_timestamp(record, block))
        .filter(|_| !is_plain)
        .unwrap_or_else(|| names::of_cells(record));
    if options.has_row_names {
        names.insert(0, String::new());
    }
    Ok(Heading::of(record, names))
}

/// The names of a header that has one name for a date and a time which spaces have parted. Those two get none.
fn around_timestamp(record: Record, block: &Block) -> Option<Vec<String>> {
    let columns = &block.shape.columns;
    let date = columns.windows(2).position(|pair| pair == [Kind::DateTime; 2])?;
    let mut names = names::of_cells(record);
    if !record.grid().is_split_at_spaces() || record.has_value() || names.len() + 1 != columns.len() {
        return None;
    }
    names.splice(date..=date, [String::new(), String::new()]);
    Some(names)
}

/// Checks the first row of a block that has no header above it.
fn without_header(grid: &Grid, block: &mut Block, is_list: bool, warnings: &mut Warnings) -> Result<Heading, Problem> {
    let first = block.first(grid);
    if first.role() == Role::Kept || is_list {
        return Ok(Heading::default());
    }
    let agreement = block.shape.agreement(first);
    let is_flawed = agreement.words + agreement.strays > 0 && block.rows.len() > 1;
    let is_dash = |column: usize| first.cell(column).kind == Kind::Damaged && first.cell(column).text.len() <= 3;
    // A matrix may have dashes on its diagonal.
    let is_matrix = is_dash(0) && block.rows.len() == block.shape.width();
    let is_wordy = block.shape.count_text_columns() > 2 * block.shape.value_columns().count();
    match first_row::judge(grid, first, block) {
        FirstRowKind::Header => {
            warnings.add(first.line(), format!("{} was read as the header", first.excerpt()));
            *block = Block::new(grid, block.rows[1..].to_vec());
            Ok(Heading::of(first, names::of_cells(first)))
        }
        FirstRowKind::Row if !is_flawed || is_matrix || is_wordy => Ok(Heading::default()),
        FirstRowKind::Row | FirstRowKind::Doubt => Err(row_or_header(first)),
    }
}

fn row_or_header(record: Record) -> Problem {
    Cause::RowOrHeader { text: record.excerpt(), line: record.line() }.at(record.line())
}

struct HeaderFinder<'a> {
    grid: &'a Grid<'a>,
    block: &'a Block,
    options: &'a TableOptions,
}

impl<'a> HeaderFinder<'a> {
    /// The header above the first row, if there is one.
    fn above(&self) -> Result<Heading, Problem> {
        let shape = &self.block.shape;
        let first = self.block.first(self.grid);
        let Some(nearest) = first.above() else {
            return Ok(self.in_comment());
        };
        if shape.fits(nearest) && shape.agreement(nearest).matches > 0 && !is_units(nearest) {
            return self.labelled(nearest);
        }
        let lines = self.stacked(nearest);
        if !lines.is_empty() {
            return self.among(&lines);
        }
        let in_comment = self.in_comment();
        if in_comment.names.is_some() {
            return Ok(in_comment);
        }
        if let Some(names) = names::in_text(nearest, shape.width()).or_else(|| around_timestamp(nearest, self.block)) {
            return Ok(Heading::of(nearest, names));
        }
        self.of_other_width(nearest)
    }

    /// Decides a line such as `x,1,2` or `Gain,5`, which has values but begins with a word.
    fn labelled(&self, record: Record<'a>) -> Result<Heading, Problem> {
        let shape = &self.block.shape;
        if !shape.is_labelled(record) && !record.is_setting() {
            // It is the last row of the block above, from which comments or blank lines part this one.
            return Ok(self.in_comment());
        }
        let is_labelled = |record: &Record| shape.fits(*record) && shape.agreement(*record).matches > 0;
        let top = std::iter::successors(Some(record), |record| record.above().filter(is_labelled)).last();
        let top = top.unwrap_or(record);
        let header = header_above(top, shape).filter(|header| header.touches(top));
        if header.is_none() && first_row::judge(self.grid, record, self.block) == FirstRowKind::Header {
            return Ok(Heading::of(record, names::of_cells(record)));
        }
        let is_apart = !record.touches(self.block.first(self.grid));
        match header {
            _ if record.is_setting() => Ok(self.in_comment()),
            Some(_) if !is_apart => {
                Err(Cause::RowOrLabel { text: record.excerpt(), lines: record.line().to_string() }.at(record.line()))
            }
            _ if record.count_filled() <= 2 || record.filled() < shape.width() => Ok(self.in_comment()),
            _ => Err(row_or_header(record)),
        }
    }

    /// The lines of the table's width that stand one on another above the rows, nearest first.
    fn stacked(&self, nearest: Record<'a>) -> Vec<Record<'a>> {
        let shape = &self.block.shape;
        let named = shape.columns.iter().filter(|kind| **kind != Kind::Empty).count();
        let is_header_line = |record: &Record| {
            let is_padded_title = record.count_filled() == 1 && record.filled() < shape.width();
            shape.fits(*record)
                && (shape.agreement(*record).matches == 0 || is_units(*record))
                && (!is_padded_title || (is_units(*record) && record.index == nearest.index))
                && !(record.is_setting() && (self.grid.is_split_at_spaces() || shape.width() <= 2))
        };
        let next = |below: &Record<'a>| {
            let is_joined =
                |above: &Record| self.grid.range(above.index..below.index).all(|line| line.role() != Role::Blank);
            below.above().filter(is_joined).filter(is_header_line)
        };
        let lines: Vec<Record> = std::iter::successors(Some(nearest).filter(is_header_line), next).collect();
        if lines
            .iter()
            .any(|line| 2 * line.count_filled() >= named && !(is_units(*line) && line.count_filled() == 1 && named > 1))
        {
            lines
        } else {
            Vec::new()
        }
    }

    /// Takes the names from the fullest line that is not of units, and the lowest of those.
    fn among(&self, lines: &[Record<'a>]) -> Result<Heading, Problem> {
        let shape = &self.block.shape;
        let is_wordy = shape.count_text_columns() >= shape.value_columns().count();
        if is_wordy && lines.len() > self.block.rows.len().max(MAX_HEADER_LINES) {
            return Err(Cause::NoNumbers(lines[0].excerpt()).at(lines[0].line()));
        }
        let lines = &lines[..lines.len().min(MAX_HEADER_LINES)];
        let count_names = |record: &Record| {
            let mut names: Vec<&str> = record.texts().filter(|text| !text.is_empty()).collect();
            names.sort_unstable();
            names.dedup();
            names.len()
        };
        // Of equal lines `max_by_key` keeps the last, which is the lowest.
        let best = lines.iter().rev().filter(|line| !names::are_units(**line)).max_by_key(|line| count_names(line));
        let best = *best.unwrap_or(&lines[lines.len() - 1]);
        let is_full = |line: &Record| line.count_filled() >= best.count_filled() && !line.is_setting();
        if is_wordy
            && best.index == lines[0].index
            && lines.get(1).is_some_and(is_full)
            && !self.grid.is_split_at_spaces()
        {
            return Err(Cause::TwoHeaders { text: best.excerpt(), above: lines[1].line() }.at(best.line()));
        }
        let unnamed_values = (best.filled()..shape.width()).filter(|column| shape.columns[*column].is_value());
        if self.grid.separator.is_some() && self.is_always_filled(unnamed_values) {
            return self.of_other_width(best);
        }
        let others = lines.iter().filter(|line| line.index != best.index);
        Ok(Heading {
            aliases: others.map(|line| names::of_cells(*line)).collect(),
            ..Heading::of(best, names::of_cells(best))
        })
    }

    fn is_always_filled(&self, mut columns: impl Iterator<Item = usize>) -> bool {
        columns.any(|column| self.block.records(self.grid).all(|row| row.cell(column).kind != Kind::Empty))
    }

    /// The header in the last comment that has words, with no other text below it.
    fn in_comment(&self) -> Heading {
        let above = self.block.first(self.grid).upwards().take_while(|record| !record.is_content());
        let comments =
            above.filter(|record| record.text().contains(char::is_alphabetic) && record.role() != Role::Rule);
        let width = self.block.shape.width();
        let mut named = comments.take(2).map_while(|record| Some((record, names::in_text(record, width)?)));
        match (named.next(), named.next()) {
            (Some((_, units)), Some((record, names))) if units.iter().all(|text| is_unit(text)) => {
                Heading { aliases: vec![units], ..Heading::of(record, names) }
            }
            (Some((record, names)), _) => Heading::of(record, names),
            _ => Heading::default(),
        }
    }

    /// Decides a line that does not have one name for each column.
    fn of_other_width(&self, record: Record<'a>) -> Result<Heading, Problem> {
        let Self { grid, block, options } = *self;
        let width = block.shape.width();
        let first = block.first(grid);
        let is_one_short = record.filled() + 1 == width && !record.is_setting();
        let labels = || block.records(grid).map(|row| row.cell(0));
        // R's `write.table` quotes its row names, and gives them no name.
        let has_quoted_names = record.cell(0).origin == Origin::Quoted
            && record.len() == record.filled()
            && labels().all(|cell| cell.origin == Origin::Quoted)
            && first.cells().any(|cell| cell.origin == Origin::Bare);
        let labels_matrix = || labels().map(|cell| cell.text).eq(record.texts().take(record.filled()));
        if is_one_short && (options.has_row_names || has_quoted_names || labels_matrix()) {
            let names = [String::new()].into_iter().chain(names::of_cells(record)).collect();
            return Ok(Heading::of(record, names));
        }

        // A sentence has a space after its comma, where the rows have none.
        let is_sentence =
            grid.separator == Some(Separator::Comma) && record.text().contains(", ") && !first.text().contains(", ");
        let is_title = grid.separator.is_none()
            || grid.is_split_at_spaces()
            || is_sentence
            || record.has_value()
            || record.is_setting()
            || record.count_filled() < 2
            || 2 * record.count_filled() < width
            || !record.touches(first);
        if is_title {
            return Ok(Heading::default());
        }
        let cause = Cause::HeaderWidth { text: record.excerpt(), line: record.line(), found: record.filled(), width };
        Err(cause.at(record.line()))
    }
}
