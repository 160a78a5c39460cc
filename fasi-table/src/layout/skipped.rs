//! Warnings of the lines that are not rows as read, but could have been meant as rows.

use super::blocks::Block;
use super::header::Heading;
use crate::error::{Warnings, count, line_list};
use crate::grid::{Grid, Record, Role};
use crate::options::TableOptions;

/// `summaries` are the indices of records that have had their warning.
pub(super) fn report(
    grid: &Grid,
    block: &Block,
    heading: &Heading,
    summaries: &[usize],
    options: &TableOptions,
    warnings: &mut Warnings,
) {
    let first = block.first(grid);
    let last = block.last(grid);
    let top = heading.index.unwrap_or(first.index);
    let is_told =
        |record: &Record| Some(record.index) == heading.index || summaries.binary_search(&record.index).is_ok();
    let text =
        |range| -> Vec<Record> { grid.range(range).filter(|record| record.is_content() && !is_told(record)).collect() };
    let mut places = vec![(text(top..first.index), "between the header and the rows")];
    // Whoever chooses a block knows that there is more in the file.
    if options.blocks.is_none() {
        places.push((text(0..top), "above the table"));
        places.push((text(last.index + 1..grid.len()), "below the table"));
    }
    for (records, place) in places {
        if let Some(first) = records.first() {
            let message =
                format!("skipped {} {place}, starting with {}", count(records.len(), "line"), first.excerpt());
            warnings.add(first.line(), message);
        }
    }

    let inside = grid.range(first.index..last.index);
    let could_be_missing = |record: &Record| block.shape.width() == 1 || record.len() > 1;
    let blanks: Vec<Record> = inside.filter(|record| record.role() == Role::Blank).filter(could_be_missing).collect();
    if let Some(first) = blanks.first().filter(|_| options.blocks.is_none()) {
        warnings.add(first.line(), format!("skipped {} inside the table", count(blanks.len(), "empty row")));
    }

    let shape = &block.shape;
    let is_row = |record: &Record| block.rows.binary_search(&(record.index as u32)).is_ok();
    let is_like_row = |record: &Record| {
        // Between spaces, the marker may be a cell of its own.
        let width = record.filled() - usize::from(grid.is_split_at_spaces() && record.cell(0).text.len() == 1);
        let values = record.count_values() + 1;
        record.has_value() && !record.is_setting() && width == shape.width() && values >= shape.value_columns().count()
    };
    let end = last.below().map_or(grid.len(), |below| below.index);
    let comments = grid.range(top..end).filter(|record| matches!(record.role(), Role::Comment | Role::Marked));
    let comments: Vec<Record> = comments.filter(|record| !is_row(record) && is_like_row(record)).collect();
    if let Some(first) = comments.first() {
        let message = format!(
            "skipped {} shaped like a row, starting with {}; for data, give --keep-lines {}",
            count(comments.len(), "comment"),
            first.excerpt(),
            line_list(comments.iter().map(|record| record.line()))
        );
        warnings.add(first.line(), message);
    }

    if let Some(line) = grid.dittos.iter().find(|line| (first.line()..=last.line()).contains(line)) {
        warnings.add(*line, "a ditto mark was read as the cell above it");
    }
}
