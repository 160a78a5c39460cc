//! Pajek's `.net` files. Arcs are one-way and edges are two-way.

use super::direction::{DeclaredDirection, LinkDirection};
use super::draft::Draft;
use super::words::content_lines;
use fasi_core::Error;

#[derive(Clone, Copy)]
enum Section {
    /// The network's name, or a partition or a vector in a project's file.
    Other,
    Vertices,
    /// A line for each link.
    Pairs(LinkDirection),
    /// A line for each node, with its neighbours.
    Lists(LinkDirection),
    /// So many of its entries have been read.
    Matrix(usize),
}

/// A line such as `*Vertices 9`, as its keyword in lower case and the words after that.
fn heading(line: &str) -> Option<(String, std::str::SplitWhitespace<'_>)> {
    let mut words = line.strip_prefix('*')?.split_whitespace();
    Some((words.next()?.to_lowercase(), words))
}

pub fn recognises(text: &str) -> bool {
    content_lines(text, &['%', '#']).take(2).filter_map(|(_, line)| heading(line)).any(|(name, _)| name == "vertices")
}

pub fn parse(text: &str, draft: &mut Draft<'_>) -> Result<(), Error> {
    draft.format = "Pajek's format";
    draft.statement = DeclaredDirection::Undirected;
    let mut section = Section::Other;
    // In a network of two kinds of node, a matrix has the first kind's rows and the second's columns.
    let mut first_kind = None;
    let mut has_weights = false;
    for (line, whole) in content_lines(text, &['%', '#']) {
        if let Some((name, words)) = heading(whole) {
            section = match (name.as_str(), section) {
                ("network", _) if !draft.nodes.is_empty() => {
                    return Err(draft.error(line, "a second network begins here; keep one in a file"));
                }
                ("vertices", Section::Other) if !draft.nodes.is_empty() => Section::Other,
                ("vertices", _) => {
                    let mut counts = words.map_while(|word| word.parse().ok());
                    let nodes = counts.next().ok_or_else(|| draft.misfit(line, whole))?;
                    first_kind = counts.next().filter(|count| (1..nodes).contains(count));
                    draft.add_numbered_nodes(nodes, line)?;
                    Section::Vertices
                }
                ("arcs", _) => Section::Pairs(LinkDirection::Forward),
                ("edges", _) => Section::Pairs(LinkDirection::Both),
                ("arcslist", _) => Section::Lists(LinkDirection::Forward),
                ("edgeslist", _) => Section::Lists(LinkDirection::Both),
                ("matrix", _) => Section::Matrix(0),
                ("network" | "partition" | "vector" | "permutation" | "cluster" | "hierarchy", _) => Section::Other,
                _ => return Err(draft.misfit(line, whole)),
            };
            continue;
        }
        let words: Vec<_> = whole.split_whitespace().collect();
        match (&mut section, &words[..]) {
            (Section::Other, _) => {}
            (Section::Vertices, [id, ..]) => describe_node(id, whole[id.len()..].trim_start(), line, draft)?,
            (Section::Pairs(way), [from, to, rest @ ..]) => {
                draft.connect([from, to], Some(*way), line)?;
                // Settings for the drawing, which begin with a letter, may come in place of the weight.
                let weight = rest.first().filter(|word| !word.starts_with(char::is_alphabetic));
                has_weights |= weight.is_some();
                draft.describe_link(weight.map(|weight| ("weight", weight)));
            }
            (Section::Lists(way), [from, neighbours @ ..]) => {
                neighbours.iter().try_for_each(|to| draft.connect([from, to], Some(*way), line))?;
            }
            (Section::Matrix(read), entries) => {
                let first_column = first_kind.unwrap_or(0);
                let width = (draft.nodes.len() - first_column).max(1);
                let way = LinkDirection::directed_if(first_kind.is_none());
                for (index, entry) in (*read..).zip(entries).filter(|(_, entry)| entry.parse() != Ok(0.0)) {
                    let [from, to] = [index / width, first_column + index % width].map(|node| (node + 1).to_string());
                    draft.connect([&from, &to], Some(way), line)?;
                    draft.describe_link([("weight", entry)]);
                }
                *read += entries.len();
            }
            _ => return Err(draft.misfit(line, whole)),
        }
    }
    if has_weights {
        draft.attribute("weight").default = Some("1".to_owned());
    }
    Ok(())
}

/// `rest` is a label, which may be quoted, and then a place in a drawing whose y goes down.
fn describe_node(id: &str, rest: &str, line: usize, draft: &mut Draft<'_>) -> Result<(), Error> {
    let (label, rest) = match rest.strip_prefix('"') {
        Some(quoted) => quoted.split_once('"').unwrap_or((quoted, "")),
        None => rest.split_once(char::is_whitespace).unwrap_or((rest, "")),
    };
    let mut place = rest.split_whitespace().map(|word| word.parse().ok().filter(|x: &f64| x.abs() < 1e100));
    let node = draft.node(id, line)?;
    draft.nodes[node].label = Some(label.trim().to_owned()).filter(|label| !label.is_empty());
    draft.nodes[node].layout = place.next().flatten().zip(place.next().flatten()).map(|(x, y)| [x, -y]);
    Ok(())
}
