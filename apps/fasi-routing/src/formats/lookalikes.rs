//! Formats that would pass for an edge list, and give another network.

use super::draft::Draft;
use fasi_core::Error;
use fasi_table::Table;
use std::collections::HashSet;

pub const LINES_LOOKED_AT: usize = 100;

pub fn refuse_text(text: &str, draft: &Draft<'_>) -> Result<(), Error> {
    let lines: Vec<_> = text.lines().take(LINES_LOOKED_AT).map(str::trim).collect();
    if let Some(line) = lines.iter().position(|line| line.contains(" {") && line.ends_with('}')) {
        let cause = "this link's attributes are a Python dictionary; have networkx use `write_weighted_edgelist`";
        return Err(draft.error(line + 1, cause));
    }
    if is_lgl(&lines) {
        return Err(draft.error(1, "this is an LGL file; save it as GraphML, or as an edge list (igraph's `ncol`)"));
    }
    Ok(())
}

/// LGL has `# NODE` above each node's neighbours, which may have weights.
fn is_lgl(lines: &[&str]) -> bool {
    let (heads, neighbours): (Vec<&str>, Vec<&str>) = lines.iter().partition(|line| line.starts_with('#'));
    let heads: HashSet<_> = heads.iter().map(|line| line[1..].trim()).collect();
    let mut neighbours = neighbours.iter().map(|line| line.split_whitespace().collect::<Vec<_>>());
    lines.first().is_some_and(|line| line.starts_with('#'))
        && heads.len() > 1
        && neighbours.any(|words| matches!(words[..], [node] | [node, _] if heads.contains(node)))
}

/// For a table whose header, if any, does not name the ends of links.
pub fn refuse_matrix(table: &Table, draft: &Draft<'_>) -> Result<(), Error> {
    let (rows, labels) = (table.rows(), table.width().wrapping_sub(table.rows()));
    let is_zero = |text: &str| text.is_empty() || text.parse() == Ok(0.0);
    // With a word in its corner, the row of labels may not have been taken for a header.
    let has_label_row = labels == 0 && (1..rows).all(|row| table.text(row, 0) == table.text(0, row));
    let has_empty_diagonal = || (usize::from(has_label_row)..rows).all(|row| is_zero(table.text(row, labels + row)));
    // Three numbered links with weights are as square as a matrix, but their diagonal is not empty.
    if rows >= 3 && labels <= 1 && has_empty_diagonal() {
        let cause =
            "this looks like an adjacency matrix; give a row for each link, under the header `source,target,cost`";
        return Err(draft.error(table.line(0), cause));
    }
    Ok(())
}
