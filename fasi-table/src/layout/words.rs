//! Blocks of rows that may hold no values, as a list of links does. Only the width tells a row from a title.

use super::blocks::Block;
use super::choice::{self, Candidate, TableLikeness};
use super::header::{self, Heading};
use super::names;
use crate::cell::is_unit;
use crate::error::Problem;
use crate::grid::{Grid, Record, Role};
use crate::options::{Header, TableOptions};

const SAMPLE_ROWS: usize = 1000;
/// The most lines of a block's own width that may stand above its header.
const MAX_TITLES: usize = 10;

/// Says whether the first of these lines names the columns of the rest.
pub(crate) type IsHeader<'a> = &'a dyn Fn(&[Vec<&str>]) -> bool;

/// The runs of one width. Each still has its header among its rows.
pub(super) fn candidates(grid: &Grid, options: &TableOptions, is_header: IsHeader) -> Vec<Candidate> {
    let widest = grid.iter().filter(|record| record.is_content()).map(Record::count_filled).max().unwrap_or(0);
    let mut runs: Vec<Vec<u32>> = Vec::new();
    // The cells that the open run's records fill, and those that they all have room for.
    let mut open: Option<(usize, usize)> = None;
    let mut is_after_gap = true;
    for record in grid.iter() {
        let fits = open.is_some_and(|(filled, room)| filled.max(record.filled()) <= room.min(record.room()));
        let is_lone = record.count_filled() == 1 && widest > 1 && record.role() != Role::Kept;
        let is_among_rows = || {
            fits && !is_after_gap
                && record.below().is_some_and(|below| record.touches(below) && below.count_filled() > 1)
        };
        match record.role() {
            _ if options.is_header(record.line()) => open = None,
            Role::Blank | Role::Rule | Role::Comment => {}
            Role::Marked if !fits => {}
            // A title, or a note, with empty cells beside it.
            Role::Content if (is_lone && !is_among_rows()) || (record.is_setting() && (is_after_gap || !fits)) => {
                open = None
            }
            _ => {
                let starts_anew = is_after_gap && open.is_some_and(|(filled, _)| filled < record.filled());
                match (open.filter(|_| fits && !starts_anew), runs.last_mut()) {
                    (Some((filled, room)), Some(run)) => {
                        run.push(record.index as u32);
                        open = Some((filled.max(record.filled()), room.min(record.room())));
                    }
                    _ => {
                        runs.push(vec![record.index as u32]);
                        open = Some((record.filled(), record.room()));
                    }
                }
            }
        }
        is_after_gap = matches!(record.role(), Role::Blank | Role::Rule) || open.is_none();
    }
    let mut candidates: Vec<Candidate> = (runs.into_iter().flat_map(|run| divide(grid, run, options, is_header)))
        .map(|(block, header)| {
            let likeness =
                if block.rows.len() > 1 || header.is_some() { TableLikeness::Table } else { TableLikeness::Slight };
            Candidate { block, likeness, header }
        })
        .collect();
    // Pairs of a name and a value above a header are its settings.
    for at in 1..candidates.len() {
        let above = &candidates[at - 1];
        let below = &candidates[at];
        if above.header.is_none()
            && above.block.shape.width() <= 2
            && below.header.is_some()
            && above.block.rows.len() <= MAX_TITLES
            && !above.block.shape.leads_with_values()
            && (below.block.shape.width() > 2 || above.block.rows.len() == 1)
        {
            candidates[at - 1].likeness = TableLikeness::Settings;
        }
    }
    candidates
}

/// The blocks of a run, each with the index of its header. A header that comes again begins another.
fn divide(grid: &Grid, run: Vec<u32>, options: &TableOptions, is_header: IsHeader) -> Vec<(Block, Option<usize>)> {
    let whole = Block::new(grid, run);
    let found = find_header(grid, &whole, is_header).filter(|_| options.header.is_none());
    let Some((header, first_row)) = found else {
        return vec![(whole, None)];
    };
    let names = grid.get(whole.rows[header] as usize);
    let is_header_again = |index: &u32| grid.get(*index as usize).texts().eq(names.texts());
    let parts = whole.rows[first_row..].split(is_header_again).filter(|rows| !rows.is_empty());
    parts.map(|rows| (Block::new(grid, rows.to_vec()), Some(names.index))).collect()
}

fn cells(record: Record<'_>, width: usize) -> Vec<&str> {
    (0..width).map(|column| record.cell(column).text).collect()
}

/// The positions of the header and of the first row.
fn find_header(grid: &Grid, block: &Block, is_header: IsHeader) -> Option<(usize, usize)> {
    let shape = &block.shape;
    let records: Vec<Record> = block.records(grid).take(SAMPLE_ROWS).collect();
    let lines: Vec<Vec<&str>> = records.iter().map(|record| cells(*record, shape.width())).collect();
    let has_no_values = |record: &Record| {
        let agreement = shape.agreement(*record);
        agreement.matches == 0 && (agreement.words > 0 || record.texts().all(is_unit))
    };
    let is_title = |position: usize| {
        let record = records[position];
        record.count_filled() < shape.width() || has_no_values(&record)
    };
    let is_units = |position: usize| {
        records.get(position).is_some_and(|record| {
            let mut values = shape.value_columns().map(|column| record.cell(column).text).peekable();
            let agreement = shape.agreement(*record);
            // A dash is also a missing value, but then the row has names.
            let is_dashes = agreement.strays > 0 && record.texts().all(|text| !text.contains(char::is_alphanumeric));
            // A variable that is a choice among words has no values either.
            let has_list = record.texts().any(|text| text.contains('|'));
            !has_list && values.peek().is_some() && values.all(is_unit) && (agreement.words > 0 || is_dashes)
        })
    };
    // A line lower down is the header only if those above it are not shaped like rows, or are set apart.
    let may_be_header = |position: &usize| {
        *position == 0 || (0..*position).all(is_title) || !records[position - 1].touches(records[*position])
    };
    let with_first_row = |position: usize| (position, position + 1 + usize::from(is_units(position + 1)));
    let accepts = |&(position, first_row): &(usize, usize)| {
        let sample: Vec<Vec<&str>> = lines[position..=position].iter().chain(&lines[first_row..]).cloned().collect();
        is_header(&sample)
    };
    let positions = (0..records.len().min(MAX_TITLES + 1)).filter(may_be_header);
    let mut accepted =
        positions.filter(|position| *position == 0 || !is_units(*position)).map(with_first_row).filter(accepts);
    let first = accepted.next()?;
    // Of a title and a header that both could name the columns, the header is the lower.
    let is_below_titles = |(position, _): &(usize, usize)| {
        (0..=*position).all(|above| has_no_values(&records[above]) || above < *position && is_title(above))
    };
    Some(accepted.take_while(is_below_titles).last().unwrap_or(first))
}

/// Refuses a line that touches the rows and may be one with a cell too many or too few.
pub(super) fn check_edges(
    grid: &Grid,
    candidate: &Candidate,
    rivals: &[Candidate],
    options: &TableOptions,
) -> Result<(), Problem> {
    let block = &candidate.block;
    let has_header = candidate.header.is_some() || matches!(options.header, Some(Header::Line(_)));
    let first = block.first(grid);
    let last = block.last(grid);
    let width = block.shape.width();
    let is_damaged_row = |record: &Record| {
        !block.shape.fits(*record)
            && !choice::is_in_rival(*record, rivals)
            && !record.is_setting()
            && record.count_filled() > 1
            && record.filled().abs_diff(width) == 1
    };
    let above = first.above().filter(|above| above.touches(first) && !has_header);
    let below = last.below().filter(|below| last.touches(*below));
    match above.filter(is_damaged_row).or(below.filter(is_damaged_row)) {
        Some(record) => Err(choice::ragged(record, width)),
        None => Ok(()),
    }
}

/// The header that was found with the block, or that the user gave, or that a comment above it holds.
pub(super) fn heading(
    grid: &Grid,
    block: &Block,
    found: Option<usize>,
    options: &TableOptions,
    is_header: IsHeader,
) -> Result<Heading, Problem> {
    match (options.header, found) {
        (Some(Header::Line(line)), _) => header::given(grid, block, line, options),
        (Some(Header::Absent), _) => Ok(Heading::default()),
        (None, Some(index)) => Ok(Heading::of(grid.get(index), names::of_cells(grid.get(index)))),
        (None, None) => {
            let width = block.shape.width();
            let comment = block.first(grid).upwards().next().filter(|record| !record.is_content());
            let names = comment.and_then(|comment| names::in_text(comment, width)).filter(|names| {
                let rows = block.records(grid).take(SAMPLE_ROWS).map(|row| cells(row, width));
                is_header(&[names.iter().map(String::as_str).collect()].into_iter().chain(rows).collect::<Vec<_>>())
            });
            Ok(comment.zip(names).map(|(comment, names)| Heading::of(comment, names)).unwrap_or_default())
        }
    }
}
