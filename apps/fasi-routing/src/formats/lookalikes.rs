//! Formats that are not read. Each would pass for an edge list, whole or in part, and give another network.

use super::draft::Draft;
use super::words::{content_lines, whole_numbers};
use fasi_core::Error;
use fasi_table::Table;
use std::collections::HashSet;

const LINES_LOOKED_AT: usize = 100;
pub const COMMENTS: &[char] = &['#', '%'];

pub fn refusal(format: &str, draft: &Draft<'_>) -> Error {
    draft.error_in_file(format!("this is {format}, which FASI does not read; save it as GraphML or as an edge list"))
}

pub fn refuse_text(text: &str, draft: &Draft<'_>) -> Result<(), Error> {
    let lines: Vec<_> = text.lines().take(LINES_LOOKED_AT).map(str::trim).collect();
    let format = format_by_its_start(text)
        .or_else(|| is_konect_bipartite(&lines).then_some("a bipartite KONECT file, with two sets of node numbers"))
        .or_else(|| is_tgf(text).then_some("TGF"))
        .or_else(|| is_lgl(&lines).then_some("an LGL file"))
        .or_else(|| is_harwell_boeing(&lines).then_some("a Harwell-Boeing matrix"))
        .or_else(|| is_metis(text).then_some("a METIS file"));
    if let Some(format) = format {
        return Err(refusal(format, draft));
    }
    if let Some(line) = lines.iter().position(|line| line.contains(" {") && line.ends_with('}')) {
        let cause = "this link's attributes are a Python dictionary; have networkx use `write_weighted_edgelist`";
        return Err(draft.error(line + 1, cause));
    }
    Ok(())
}

fn format_by_its_start(text: &str) -> Option<&'static str> {
    let text = text.trim_start();
    let text = text.strip_prefix("/*").and_then(|rest| rest.split_once("*/")).map_or(text, |(_, rest)| rest);
    let lines = content_lines(text, &['#', '%', '/']).take(LINES_LOOKED_AT);
    let lines: Vec<String> = lines.map(|(_, line)| line.chars().take(200).collect::<String>().to_lowercase()).collect();
    let first = lines.first()?;
    let words: Vec<_> = first.split(|c: char| c.is_whitespace() || "{=:,".contains(c)).collect();
    let opens_a_brace = lines.iter().take(2).any(|line| line.contains('{'));
    let has_line = |start: &str| lines.iter().any(|line| line.starts_with(start));
    let has_an_arrow = lines.iter().any(|line| line.contains("--"));
    Some(match words[..] {
        ["graph" | "digraph" | "strict", ..] if opens_a_brace => "Graphviz's DOT",
        ["graph" | "flowchart", "td" | "tb" | "lr" | "rl" | "bt"] if has_an_arrow => "a Mermaid diagram",
        ["dl"] | ["dl", "n" | "nr" | "format", ..] if has_line("data") => "UCINET's DL",
        ["*node" | "*tie", "data" | "properties"] => "NetDraw's VNA",
        ["leda.graph"] => "a LEDA file",
        ["33d32945", ..] => "SteinLib's STP",
        ["dgs003" | "dgs004"] => "GraphStream's DGS",
        ["(tlp", ..] => "Tulip's TLP",
        _ if first.starts_with("nodedef>") => "GDF",
        _ if has_line("node_coord_section") || has_line("edge_weight_section") || has_line("edge_data_section") => {
            "TSPLIB's format"
        }
        _ if is_json(first) => "JSON",
        _ => return None,
    })
}

fn is_json(first_line: &str) -> bool {
    let mut signs = first_line.chars().filter(|c| !c.is_whitespace());
    matches!(signs.next(), Some('{' | '[')) && matches!(signs.next(), None | Some('{' | '[' | '"'))
}

fn is_konect_bipartite(lines: &[&str]) -> bool {
    lines.first().and_then(|line| line.strip_prefix('%')?.split_whitespace().next()) == Some("bip")
}

/// TGF has a line for each node, then a lone `#`, and then links between those nodes.
fn is_tgf(text: &str) -> bool {
    let Some((nodes, links)) = text.split_once("\n#\n") else { return false };
    let mut ids = HashSet::new();
    let are_nodes =
        nodes.lines().filter_map(|line| line.split_whitespace().next()).all(|id| id != "#" && ids.insert(id));
    let is_link = |line: &str| line.split_whitespace().take(2).filter(|id| ids.contains(id)).count() == 2;
    are_nodes && links.lines().next().is_some_and(is_link) && content_lines(links, &[]).all(|(_, line)| is_link(line))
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

/// Its fourth line has Fortran's formats, as in `(16I5) (16I5)`.
fn is_harwell_boeing(lines: &[&str]) -> bool {
    lines.get(3).is_some_and(|line| line.starts_with('(') && line.contains(['I', 'i']))
        && whole_numbers(lines[1]).is_some_and(|counts| counts.len() > 3)
}

/// METIS has the numbers of nodes and links, and then a line of neighbours for each node.
fn is_metis(text: &str) -> bool {
    let mut lines = text.trim_start().lines().filter(|line| !line.trim_start().starts_with('%')).map(whole_numbers);
    let Some(Some(size)) = lines.next() else { return false };
    let (nodes, links, code) = match size[..] {
        [nodes, links] => (nodes, links, 0),
        [nodes, links, code] | [nodes, links, code, _] if [0, 1, 10, 11, 100, 101, 110, 111].contains(&code) => {
            (nodes, links, code)
        }
        _ => return false,
    };
    // The code's digits say whether a node has a size, whether it has weights, and whether a link has one.
    let before_neighbours = code / 100 + (code / 10 % 10).saturating_mul(size.get(3).copied().unwrap_or(1));
    let mut arcs = HashSet::new();
    for (node, numbers) in (1..).zip(lines) {
        let Some(numbers) = numbers.filter(|numbers| node <= nodes || numbers.is_empty()) else { return false };
        arcs.extend(numbers.into_iter().skip(before_neighbours).step_by(1 + code % 10).map(|to| [node, to]));
    }
    // Every link is listed at both its ends.
    links > 0
        && arcs.len() / 2 <= links
        && !arcs.is_empty()
        && arcs.iter().all(|[a, b]| a != b && arcs.contains(&[*b, *a]))
}

/// For a table whose header, if any, does not clearly name the ends of links.
pub fn refuse_matrix(table: &Table, draft: &Draft<'_>) -> Result<(), Error> {
    let rows = table.rows();
    let labels = table.width().wrapping_sub(rows);
    if rows < 3 || labels > 1 {
        return Ok(());
    }
    // With a word in its corner, the row of labels may not have been taken for a header.
    let has_label_row = labels == 0 && (1..rows).all(|row| table.text(row, 0) == table.text(0, row));
    let is_labelled =
        labels == 1 && table.header().is_some_and(|names| (0..rows).all(|row| names[row + 1] == table.text(row, 0)));
    let is_no_link = |text: &str| ["", "-", "∞"].contains(&text) || text.parse().is_ok_and(|x: f64| !x.is_normal());
    // Three numbered links with weights are as square as a matrix, but their diagonal is not empty.
    let has_empty_diagonal = (usize::from(has_label_row)..rows).all(|row| is_no_link(table.text(row, labels + row)));
    if is_labelled || has_label_row && !table.is_number(1, 0) || has_empty_diagonal {
        let cause = "this looks like an adjacency matrix; give a row for each link, or --ends if it has one";
        return Err(draft.error(table.line(0), cause));
    }
    Ok(())
}
