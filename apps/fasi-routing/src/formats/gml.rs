//! GML. The crates for it are unmaintained, and refuse comments and exponents.

use super::direction::{DeclaredDirection, LinkDirection, truth_of};
use super::draft::{Attributes, Draft};
use fasi_core::Error;
use fasi_table::excerpt;

const MOST_DEPTH: usize = 64;
/// No key of a file has a space.
const DRAWN_LABEL: &str = "drawn label";

/// Words, brackets and strings with their quotes, each with its line.
fn tokens(mut rest: &str) -> impl Iterator<Item = (&str, usize)> {
    let mut line = 1;
    let pieces = std::iter::from_fn(move || {
        let len = match rest.chars().next()? {
            '#' => rest.find('\n'),
            '"' => rest[1..].find('"').map(|end| end + 2),
            '[' | ']' => Some(1),
            first if first.is_whitespace() => rest.find(|c: char| !c.is_whitespace()),
            _ => rest.find(|c: char| c.is_whitespace() || "[]\"".contains(c)),
        };
        let (piece, after) = rest.split_at(len.unwrap_or(rest.len()));
        let start = line;
        line += piece.bytes().filter(|byte| *byte == b'\n').count();
        rest = after;
        Some((piece, start))
    });
    pieces.filter(|(piece, _)| !piece.starts_with(|c: char| c == '#' || c.is_whitespace()))
}

/// DOT has `graph [` too, but inside braces.
pub fn recognises(text: &str) -> bool {
    let pairs = tokens(text).zip(tokens(text).skip(1)).take(100);
    pairs
        .take_while(|((key, _), _)| !key.ends_with('{'))
        .any(|((key, _), (value, _))| key.eq_ignore_ascii_case("graph") && value == "[")
}

/// A node or an edge, while it is read.
#[derive(Default)]
struct Element<'a> {
    attributes: Attributes<'a>,
    has_graphics: bool,
    /// Whether there is an arrow at the source and at the target, if its graphics speak of arrows.
    arrows: Option<[bool; 2]>,
    line: usize,
}

impl<'a> Element<'a> {
    /// Takes what matters from the lists in which an editor keeps its drawing.
    fn add_drawn(&mut self, kind: &str, key: &'a str, value: &'a str) {
        match key {
            "x" | "y" if kind.eq_ignore_ascii_case("node") => self.attributes.add(key, value),
            "sourceArrow" => self.arrows.get_or_insert_default()[0] = value != "none",
            "targetArrow" => self.arrows.get_or_insert_default()[1] = value != "none",
            "arrow" => self.arrows = Some(["first", "last"].map(|end| value == end || value == "both")),
            "text" => self.attributes.add(DRAWN_LABEL, html_escape::decode_html_entities(value)),
            _ => {}
        }
    }

    /// The first drawn label stands in for a missing `label`.
    fn settle_label(&mut self) {
        let drawn = self.attributes.get(DRAWN_LABEL).filter(|_| self.attributes.get("label").is_none());
        let drawn = drawn.map(String::from);
        self.attributes.0.retain(|(name, _)| *name != DRAWN_LABEL);
        drawn.into_iter().for_each(|label| self.attributes.add("label", label));
    }

    fn needed(&self, kind: &str, key: &str, draft: &Draft<'_>) -> Result<&str, Error> {
        self.attributes.get(key).ok_or_else(|| draft.error(self.line, format!("this {kind} has no `{key}`")))
    }
}

pub fn parse(text: &str, draft: &mut Draft<'_>) -> Result<(), Error> {
    draft.format = "GML";
    draft.statement = DeclaredDirection::Undirected;
    let mut tokens = tokens(text);
    // The keys of the lists that are open, each with its line.
    let mut open = Vec::<(&str, usize)>::new();
    let mut element = Element::default();
    let mut edges = Vec::new();
    let mut has_graph = false;
    let mut is_from_yed = false;
    while let Some((key, line)) = tokens.next() {
        let is_in_graph = open.first().is_some_and(|(name, _)| name.eq_ignore_ascii_case("graph"));
        if key == "]" {
            let (kind, line) = open.pop().ok_or_else(|| draft.error(line, "this `]` closes nothing"))?;
            if is_in_graph && open.len() == 1 {
                let mut element = Element { line, ..std::mem::take(&mut element) };
                element.settle_label();
                if kind.eq_ignore_ascii_case("node") {
                    draft.add_node(element.needed("node", "id", draft)?, &element.attributes, line)?;
                } else if kind.eq_ignore_ascii_case("edge") {
                    edges.push(element);
                }
            }
            continue;
        }
        let is_key = key.starts_with(|c: char| c.is_alphabetic() || c == '_');
        match tokens.next().filter(|(value, _)| is_key && *value != "]") {
            None => return Err(draft.error(line, format!("expected a key and its value at {}", excerpt(key)))),
            Some(("[", _)) if open.len() == MOST_DEPTH => {
                return Err(draft.error(line, format!("the limit is {MOST_DEPTH} levels of nesting")));
            }
            Some(("[", _)) => {
                if open.is_empty() && key.eq_ignore_ascii_case("graph") && std::mem::replace(&mut has_graph, true) {
                    return Err(draft.error(line, "a second graph begins here; keep one in a file"));
                }
                element.has_graphics |= is_in_graph && open.len() == 2 && key == "graphics";
                open.push((key, line));
            }
            Some((value, _)) => {
                let value = value.trim_matches('"');
                match open[..] {
                    [] => is_from_yed |= key == "Creator" && value.starts_with("yFiles"),
                    _ if !is_in_graph => {}
                    [_] if key.eq_ignore_ascii_case("directed") => {
                        draft.statement = DeclaredDirection::directed_if(truth_of(value) != Some(false));
                    }
                    [_, _] => element.attributes.add(key, html_escape::decode_html_entities(value)),
                    [_, (kind, _), _] => element.add_drawn(kind, key, value),
                    _ => {}
                }
            }
        }
    }
    if let Some((name, line)) = open.pop() {
        return Err(draft.error(line, format!("the file ends inside this {}", excerpt(name))));
    }
    // yEd calls every graph directed, and says nothing of an arrow that it does not draw.
    let draws_arrows = is_from_yed || edges.iter().any(|edge| edge.arrows.is_some());
    for edge in edges {
        let arrows = edge.arrows.or((draws_arrows && edge.has_graphics).then_some([false; 2]));
        let way = arrows.map(|[at_source, at_target]| LinkDirection::of_arrows(at_source, at_target));
        let [from, to] = ["source", "target"].map(|end| edge.needed("edge", end, draft));
        draft.connect([from?, to?], way, edge.line)?;
        draft.describe_link(edge.attributes.0.into_iter().filter(|(name, _)| !["source", "target"].contains(name)));
    }
    Ok(())
}
