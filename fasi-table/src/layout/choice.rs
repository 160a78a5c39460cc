//! Which block is the table. Settings and stray lines with numbers in them do not compete with a table.

use super::blocks::Block;
use super::names;
use super::shape::Shape;
use crate::cell::number::is_number;
use crate::cell::{self, Kind};
use crate::error::{Cause, Problem, count, line_span};
use crate::grid::{Grid, Record, Role};
use crate::options::{Blocks, Header, TableOptions};

const MAX_LISTED: usize = 20;

/// How much a block looks like a table.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum TableLikeness {
    /// `Gain: 5`, and lines of prose.
    Settings,
    /// A single row, or names with one value each.
    Slight,
    Table,
}

/// A block, with what is needed to choose it and to list it.
pub(super) struct Candidate {
    pub(super) block: Block,
    pub(super) likeness: TableLikeness,
    /// The index of a line above that has a name for each column.
    pub(super) header: Option<usize>,
}

impl Candidate {
    pub(super) fn of_numbers(grid: &Grid, block: Block, options: &TableOptions) -> Self {
        let shape = &block.shape;
        let first = block.first(grid);
        let header = header_above(first, shape);
        let is_named = first.upwards().take(8).any(|record| options.is_header(record.line()));
        let values = shape.value_columns().count();
        let has_keys = block.records(grid).all(|row| row.is_setting());
        let is_marked = block.records(grid).all(Record::is_marked_word);
        let is_prose = grid.is_split_at_spaces() && values <= shape.count_text_columns();
        // Under spaces, any title of the right length looks like a header.
        let has_header = header.is_some_and(|header| !grid.is_split_at_spaces() || header.touches(first));
        let likeness = match block.rows.len() {
            _ if is_named || first.role() == Role::Kept => TableLikeness::Table,
            _ if has_keys || (is_marked && !has_header) => TableLikeness::Settings,
            1 if has_header && shape.width() > 1 && !is_prose => TableLikeness::Table,
            1 if shape.leads_with_values() && !is_prose => TableLikeness::Slight,
            1 => TableLikeness::Settings,
            _ if has_header || (shape.leads_with_values() && !is_prose) => TableLikeness::Table,
            3.. if values > 1 && !is_prose => TableLikeness::Table,
            _ => TableLikeness::Slight,
        };
        Self { header: header.filter(|_| has_header).map(|header| header.index), block, likeness }
    }

    /// Whether its rows could be more rows of the other.
    fn is_like(&self, grid: &Grid, other: &Candidate) -> bool {
        let own = &self.block.shape;
        let others = &other.block.shape;
        others.fits(self.block.first(grid))
            && own.width() == others.width()
            && own.value_columns().eq(others.value_columns())
            && !self.block.first(grid).is_setting()
    }

    /// Whether it stands above the other's header, and apart from it.
    fn is_preamble_of(&self, grid: &Grid, other: &Candidate) -> bool {
        other.header.is_some_and(|header| {
            let last = self.block.last(grid);
            let is_apart = last.index + 1 < header;
            last.index < header && (is_apart || self.block.shape.width() == 1) && self.block.shape.width() <= 2
        })
    }

    /// Whether it is a few numbers one to a line, or of prose, above a far longer table. Instruments write settings so.
    fn is_dwarfed_by(&self, grid: &Grid, other: &Candidate) -> bool {
        let shape = &self.block.shape;
        let is_prose = grid.is_split_at_spaces() && shape.value_columns().count() < shape.count_text_columns();
        (shape.width() == 1 || is_prose)
            && self.block.rows[0] < other.block.rows[0]
            && 10 * self.block.rows.len() < other.block.rows.len()
    }

    fn describe(&self, grid: &Grid) -> String {
        let first = self.block.first(grid);
        let shown = self.header.map_or(first, |header| grid.get(header));
        format!(
            "{}, {} of {}, {} {}",
            line_span(first.line(), self.block.last(grid).line()),
            count(self.block.rows.len(), "row"),
            count(self.block.shape.width(), "column"),
            if self.header.is_some() { "under" } else { "from" },
            shown.excerpt()
        )
    }
}

/// The nearest line above that has a word for nearly every column, or else the one above its units.
pub(super) fn header_above<'a>(first_row: Record<'a>, shape: &Shape) -> Option<Record<'a>> {
    let named = shape.columns.iter().filter(|kind| **kind != Kind::Empty).count();
    let is_header = |record: &Record| {
        shape.fits(*record)
            && shape.agreement(*record).matches == 0
            && record.filled() >= shape.width()
            && record.count_filled() + 1 >= named
            && !record.is_setting()
    };
    let nearest = first_row.above()?;
    let is_units = shape.fits(nearest) && names::are_units(nearest);
    nearest.above().filter(|_| is_units).filter(is_header).or(Some(nearest).filter(is_header))
}

/// The blocks that compete to be the table.
pub(super) fn rivals(grid: &Grid, mut candidates: Vec<Candidate>) -> Vec<Candidate> {
    let best = candidates.iter().map(|candidate| candidate.likeness).max();
    let is_best = |candidate: &Candidate| Some(candidate.likeness) == best;
    let Some(largest) = candidates.iter().filter(|each| is_best(each)).max_by_key(|each| each.block.rows.len()) else {
        return candidates;
    };
    let is_rival = |each: &Candidate| {
        (is_best(each) && !each.is_dwarfed_by(grid, largest))
            || (each.is_like(grid, largest) && !each.is_preamble_of(grid, largest))
    };
    let mut verdicts = candidates.iter().map(is_rival).collect::<Vec<_>>().into_iter();
    candidates.retain(|_| verdicts.next() == Some(true));
    candidates
}

/// The rival that the user chose, or the only one. `check` looks for damaged rows, which may be what divides a table.
pub(super) fn choose(
    grid: &Grid,
    mut rivals: Vec<Candidate>,
    options: &TableOptions,
    check: impl Fn(&Candidate, &[Candidate]) -> Result<(), Problem>,
) -> Result<Candidate, Problem> {
    let list = |rivals: &[Candidate]| {
        let lines = (1..).zip(rivals).take(MAX_LISTED).map(|(n, each)| format!("\n  {n}: {}", each.describe(grid)));
        let more = (rivals.len() > MAX_LISTED).then(|| format!("\n  and {} more", rivals.len() - MAX_LISTED));
        lines.chain(more).collect::<String>()
    };
    let are_alike = |rivals: &[Candidate]| rivals.iter().all(|each| each.is_like(grid, &rivals[0]));
    let chosen = match (options.blocks, options.header) {
        (Some(Blocks::One(number)), _) if (1..=rivals.len()).contains(&number) => number - 1..number,
        (Some(Blocks::One(number)), _) => return Err(Cause::NoSuchBlock { number, list: list(&rivals) }.into()),
        (Some(Blocks::All), _) if !are_alike(&rivals) || !have_same_names(grid, &rivals) => {
            return Err(Cause::UnlikeBlocks { list: list(&rivals) }.into());
        }
        (None, Some(Header::Line(line))) => {
            let Some(first) = rivals.iter().position(|each| each.block.first(grid).line() > line) else {
                return Err(Cause::NoRowsBelowHeader.at(line));
            };
            let goes_on = |next: &Candidate| next.header.is_none() && next.is_like(grid, &rivals[first]);
            first..first + 1 + rivals[first + 1..].iter().take_while(|next| goes_on(next)).count()
        }
        _ => 0..rivals.len(),
    };
    if are_alike(&rivals[chosen.clone()]) {
        rivals[chosen.clone()].iter().try_for_each(|candidate| check(candidate, &rivals))?;
    }
    if chosen.len() > 1 && options.blocks != Some(Blocks::All) {
        let touch = |pair: &[Candidate]| pair[0].block.last(grid).touches(pair[1].block.first(grid));
        let joining = if are_alike(&rivals) && have_same_names(grid, &rivals) {
            ", or join them with --block all".to_owned()
        } else if rivals.windows(2).all(touch) {
            let [first, last] =
                [rivals[0].block.first(grid), rivals[rivals.len() - 1].block.last(grid)].map(Record::line);
            format!(
                ", or read them as one, in which short rows lack their last cells, with --keep-lines {first}-{last}"
            )
        } else {
            String::new()
        };
        return Err(Cause::SeveralBlocks { blocks: rivals.len(), joining, list: list(&rivals) }.into());
    }
    if chosen.len() == 1 {
        return Ok(rivals.swap_remove(chosen.start));
    }
    let block = Block::new(grid, rivals.iter().flat_map(|each| each.block.rows.iter().copied()).collect());
    Ok(Candidate { block, ..rivals.swap_remove(0) })
}

/// Whether the headers agree, in their units too.
fn have_same_names(grid: &Grid, rivals: &[Candidate]) -> bool {
    let texts = |candidate: &Candidate| {
        let lines =
            grid.range(candidate.header?..candidate.block.first(grid).index).take(2).filter(|line| line.is_content());
        Some(lines.flat_map(|line| line.texts().take(line.filled())).collect::<Vec<_>>())
    };
    let mut headers = rivals.iter().filter_map(texts);
    headers.next().is_none_or(|first| headers.all(|header| header == first))
}

/// Refuses a line that borders on the rows, is in no rival, and may be a row of another width.
pub(super) fn check_edges(
    grid: &Grid,
    block: &Block,
    rivals: &[Candidate],
    options: &TableOptions,
) -> Result<(), Problem> {
    let shape = &block.shape;
    // Many formats state their size just above the rows.
    let states_size = |record: Record| {
        let sizes = [block.rows.len(), shape.width()].map(|size| size.to_string());
        record.texts().any(|text| text == sizes[0])
            && record.texts().all(|text| text.is_empty() || sizes.contains(&text.to_owned()))
    };
    let is_damaged_row = |record: &Record| {
        !shape.fits(*record)
            && !options.is_header(record.line())
            && !is_in_rival(*record, rivals)
            && shape.may_be_damaged_row(*record)
    };
    let is_under_header = |record: &Record| matches!(options.header, Some(Header::Line(line)) if record.line() < line);
    // A comment such as `#DATA` marks where the rows begin.
    let nearest = block.first(grid).upwards().find(|record| record.role() != Role::Blank);
    let above = nearest.filter(|record| record.is_content() && !states_size(*record) && !is_under_header(record));
    match above.filter(is_damaged_row).or(block.last(grid).below().filter(is_damaged_row)) {
        Some(record) => Err(ragged(record, shape.width())),
        None => Ok(()),
    }
}

pub(super) fn is_in_rival(record: Record, rivals: &[Candidate]) -> bool {
    let grid = record.grid();
    let after = rivals.partition_point(|each| each.block.last(grid).index < record.index);
    rivals.get(after).is_some_and(|each| each.header.unwrap_or(each.block.first(grid).index) <= record.index)
}

/// The error for a record that is not `width` cells wide.
pub(super) fn ragged(record: Record, width: usize) -> Problem {
    let found = if record.len() < width { record.len() } else { record.filled() };
    let separator = record.grid().separator.map_or("cells", |separator| separator.plural());
    let line = record.line();
    let remedy = match (found < width, record.grid().is_split_at_spaces()) {
        (true, false) => format!(", or read its last cells as missing with --keep-lines {line}"),
        (true, true) => {
            format!(", or give --keep-lines {line} if it is its last cells that are missing, and no others")
        }
        (false, false) => ", or put quotes around a cell that holds the separator".to_owned(),
        (false, true) => ", or give --separator aligned if two spaces or more stand between cells".to_owned(),
    };
    Cause::Ragged { text: record.excerpt(), line, found, width, separator, remedy }.at(line)
}

/// Refuses a file in which lines that were taken for text are rows under another separator.
pub(super) fn check_other_separators(grid: &Grid, options: &TableOptions) -> Result<(), Problem> {
    if options.separator.is_some() || options.blocks.is_some() || grid.separator.is_none() {
        return Ok(());
    }
    let is_row = |record: Record| {
        record.role() == Role::Content && !record.has_value() && {
            let text = record.text();
            cell::words(&text).nth(1).is_some() && cell::words(&text).all(is_number) && !is_number(text.trim())
        }
    };
    let mut pairs = grid.iter().zip(grid.iter().skip(1));
    match pairs.find(|(first, second)| is_row(*first) && is_row(*second)) {
        Some((first, _)) => Err(Cause::OtherSeparator(first.excerpt()).at(first.line())),
        None => Ok(()),
    }
}
