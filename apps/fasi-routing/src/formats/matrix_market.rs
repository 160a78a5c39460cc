//! Matrix Market's coordinate format. The entry in row i and column j is a link from node i to node j.

use super::direction::DeclaredDirection;
use super::draft::Draft;
use super::words::{content_lines, whole_numbers};
use fasi_core::Error;
use fasi_table::excerpt;

pub fn recognises(text: &str) -> bool {
    content_lines(text, &[]).next().is_some_and(|(_, first)| first.to_lowercase().contains("%matrixmarket"))
}

pub fn parse(text: &str, draft: &mut Draft<'_>) -> Result<(), Error> {
    draft.format = "Matrix Market";
    let (banner_line, banner) = content_lines(text, &[]).next().unwrap_or_default();
    let banner = banner.to_lowercase();
    let words: Vec<_> = banner.split_whitespace().collect();
    if let Some(kind) = ["array", "complex", "hermitian", "skew-symmetric"].iter().find(|kind| words.contains(kind)) {
        let cause = format!("a Matrix Market file that is {} holds no network that FASI reads", excerpt(kind));
        return Err(draft.error(banner_line, cause));
    }
    draft.statement = DeclaredDirection::directed_if(!words.contains(&"symmetric"));
    let mut lines = content_lines(text, &['%']);
    let (size_line, size) = lines.next().ok_or_else(|| draft.error_in_file("the file ends before its size line"))?;
    let Some(&[rows, columns, entries]) = whole_numbers(size).as_deref() else {
        return Err(draft.error(size_line, "Matrix Market has the numbers of rows, columns and entries here"));
    };
    if rows != columns {
        let cause =
            format!("this Matrix Market file has {rows} rows and {columns} columns, but a network's matrix is square");
        return Err(draft.error(size_line, cause));
    }
    draft.add_numbered_nodes(rows, size_line)?;
    for (line, entry) in lines {
        let words: Vec<_> = entry.split_whitespace().collect();
        let ([from, to] | [from, to, _]) = words[..] else { return Err(draft.misfit(line, entry)) };
        draft.connect([from, to], None, line)?;
        draft.describe_link(words.get(2).map(|value| ("value", value)));
    }
    draft.expect_links(entries, size_line)
}
