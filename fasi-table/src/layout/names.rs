//! The names that a line gives the columns, however it separates them.

use crate::cell::is_unit;
use crate::cell::number::is_number;
use crate::grid::{Record, Role, comment_text, split_line};
use crate::options::Separator;

/// The cells as names, each on one line.
pub(super) fn of_cells(record: Record) -> Vec<String> {
    record.texts().map(|name| name.replace(['\n', '\u{a0}'], " ")).collect()
}

/// Whether most of its cells are units.
pub(super) fn are_units(record: Record) -> bool {
    2 * record.texts().filter(|text| !text.is_empty() && is_unit(text)).count() > record.count_filled()
}

/// One name for each of `width` columns, from a line whose cells are not that.
///
/// NumPy and gnuplot write the names in a comment, and instruments align them with spaces.
pub(super) fn in_text(record: Record, width: usize) -> Option<Vec<String>> {
    let separator = record.grid().separator?;
    let line = record.text();
    let is_comment = matches!(record.role(), Role::Comment | Role::Marked);
    let text = match record.filled() {
        _ if is_comment => comment_text(&line)?.trim_start_matches(['#', '%']),
        1 => record.cell(0).text,
        _ => &line,
    };
    let cells = split_line(text, separator);
    // In `#,x,y` the marker is itself the first name.
    if is_comment && cells.len() == width && cells[0].is_empty() && !record.has_value() {
        return Some(cells);
    }
    let aligned = text.split('\t').flat_map(|part| part.split("  ")).map(str::trim).filter(|part| !part.is_empty());
    let mut readings = vec![cells, aligned.map(str::to_owned).collect()];
    // Above commas, a few words are more often a title.
    if is_comment || matches!(separator, Separator::Spaces | Separator::Tab) {
        let words = split_line(text, Separator::Spaces);
        readings.splice(1..1, [words.clone(), join_units(words)]);
        readings.push(split_line(text, Separator::Comma));
    }
    readings.into_iter().find_map(|names| without_label(names, width))
}

/// Drops a label such as `Data:` or `~A` that stands before the names.
fn without_label(mut names: Vec<String>, width: usize) -> Option<Vec<String>> {
    while names.last().is_some_and(String::is_empty) {
        names.pop();
    }
    if names.len() == width + 1 && (names[0].ends_with(':') || names[0].starts_with('~')) {
        names.remove(0);
    }
    let is_name = |name: &String| {
        name.contains(char::is_alphabetic) && !is_number(name) && !name.ends_with(':') && !name.contains('=')
    };
    (names.len() == width && names.iter().all(is_name)).then_some(names)
}

/// `time`, `(s)` to `time (s)`.
fn join_units(words: Vec<String>) -> Vec<String> {
    let mut names: Vec<String> = Vec::new();
    for word in words {
        match names.last_mut() {
            Some(name) if word.starts_with(['(', '[']) => *name = format!("{name} {word}"),
            _ => names.push(word),
        }
    }
    names
}
