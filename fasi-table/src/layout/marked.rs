//! Rows that begin with `#` or `%`: `#12` may be a name, or a row that was commented out.

use super::blocks::Block;
use super::choice::header_above;
use crate::cell::Kind;
use crate::error::{Cause, Problem, Warnings, count, line_list};
use crate::grid::{Grid, Record, Role};

const ID_WORDS: [&str; 6] = ["id", "no", "nr", "num", "number", "#"];

/// Leaves out those that are comments.
pub(super) fn settle(grid: &Grid, block: Block, warnings: &mut Warnings) -> Result<Block, Problem> {
    let is_marked = |record: &Record| record.role() == Role::Marked;
    let marked: Vec<Record> = block.records(grid).filter(is_marked).collect();
    if marked.is_empty() {
        return Ok(block);
    }
    let header = header_above(block.first(grid), &block.shape);
    let mut plain = block.records(grid).filter(|record| !is_marked(record)).map(|record| record.cell(0));
    let is_whole = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    let has_numbers = block.shape.columns[0].is_value();
    let has_measurements = has_numbers && plain.any(|cell| cell.kind.is_value() && !is_whole(cell.text));

    // Without a header, comments above the rows are set apart from them or do not look like their names.
    let first_plain = block.records(grid).find(|record| !is_marked(record));
    let last_gap = block.records(grid).zip(block.records(grid).skip(1)).take_while(|(above, _)| is_marked(above));
    let last_gap = last_gap.filter(|(above, below)| !above.touches(*below)).last();
    let is_preamble = |record: Record| {
        header.is_none()
            && record.is_marked_word()
            && first_plain.is_some_and(|first| record.index < first.index)
            && (has_numbers || last_gap.is_some_and(|(above, _)| record.index <= above.index))
    };
    let is_comment = |record: Record| is_marked(&record) && (has_measurements || is_preamble(record));
    let rows: Vec<Record> = marked.into_iter().filter(|record| !is_comment(*record)).collect();

    if let Some(first) = rows.first() {
        let name = header.map(|header| header.cell(0).text.to_lowercase()).unwrap_or_default();
        let is_id = name.split([' ', '_', '-', '.']).any(|word| ID_WORDS.contains(&word));
        let lines = line_list(rows.iter().map(|record| record.line()));
        if has_numbers && !is_id && 2 * rows.len() < block.rows.len() && block.shape.columns[0] == Kind::Number {
            return Err(Cause::RowOrComment { text: first.excerpt(), lines }.at(first.line()));
        }
        if first_plain.is_some() {
            let message = format!(
                "read {} like {} as data; for comments, give --skip-lines {lines}",
                count(rows.len(), "line"),
                first.excerpt()
            );
            warnings.add(first.line(), message);
        }
    }
    let kept = block.records(grid).filter(|record| !is_comment(*record));
    Ok(Block::new(grid, kept.map(|record| record.index as u32).collect()))
}
