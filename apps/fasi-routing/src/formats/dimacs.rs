//! The formats of the DIMACS challenges, in which a line's first letter says what it is.

use super::direction::{DeclaredDirection, LinkDirection};
use super::draft::Draft;
use super::words::content_lines;
use fasi_core::Error;

/// The line `p PROBLEM NODES LINKS`, which only comments precede.
struct Problem {
    /// The names of the numbers after a link's ends.
    numbers: &'static [&'static str],
    nodes: usize,
    links: usize,
    line: usize,
}

fn problem_of(text: &str) -> Option<Problem> {
    let (line, problem) = content_lines(text, &['c']).next()?;
    let ["p", name, nodes, links] = problem.split_whitespace().collect::<Vec<_>>()[..] else { return None };
    let numbers: &[&str] = match name {
        "sp" => &["length"],
        "max" => &["capacity"],
        "min" => &["lowerCapacity", "capacity", "cost"],
        "asn" => &["cost"],
        "edge" | "edges" | "col" | "tw" | "tdp" | "ds" => &["weight"],
        _ => return None,
    };
    Some(Problem { numbers, nodes: nodes.parse().ok()?, links: links.parse().ok()?, line })
}

pub fn recognises(text: &str) -> bool {
    problem_of(text).is_some()
}

pub fn parse(text: &str, draft: &mut Draft<'_>) -> Result<(), Error> {
    draft.format = "DIMACS";
    draft.statement = DeclaredDirection::Undirected;
    let problem = problem_of(text).expect("it was recognised");
    draft.add_numbered_nodes(problem.nodes, problem.line)?;
    let mut has_arcs = false;
    for (line, whole) in content_lines(text, &['c']).skip(1) {
        let words: Vec<_> = whole.split_whitespace().collect();
        let (way, ends, numbers) = match &words[..] {
            ["a", from, to, numbers @ ..] => (LinkDirection::Forward, [*from, *to], numbers),
            ["e", from, to, numbers @ ..] => (LinkDirection::Both, [*from, *to], numbers),
            ["n" | "v" | "d" | "x", ..] => continue,
            // The PACE challenges leave out the `e`.
            [from, to] if from.parse::<usize>().is_ok() => (LinkDirection::Both, [*from, *to], &[][..]),
            _ => return Err(draft.misfit(line, whole)),
        };
        has_arcs |= way == LinkDirection::Forward;
        draft.connect(ends, Some(way), line)?;
        draft.describe_link(problem.numbers.iter().copied().zip(numbers));
    }
    // Some of the colouring problems count each edge from both its ends.
    let is_counted_twice = !has_arcs && problem.links == 2 * draft.links.len();
    if is_counted_twice { Ok(()) } else { draft.expect_links(problem.links, problem.line) }
}
