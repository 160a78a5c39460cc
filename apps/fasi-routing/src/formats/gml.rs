//! GML. The crates for it are unmaintained, and refuse comments and exponents.

use super::draft::{Attributes, Draft, DraftLink};
use fasi_core::Error;
use fasi_table::excerpt;

const MOST_DEPTH: usize = 64;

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
        let (piece, start);
        ((piece, rest), start) = (rest.split_at(len.unwrap_or(rest.len())), line);
        line += piece.matches('\n').count();
        Some((piece, start))
    });
    pieces.filter(|(piece, _)| !piece.starts_with(|c: char| c == '#' || c.is_whitespace()))
}

pub fn recognises(text: &str) -> bool {
    tokens(text)
        .zip(tokens(text).skip(1))
        .take(100)
        .any(|((key, _), (value, _))| key.eq_ignore_ascii_case("graph") && value == "[")
}

pub fn parse(text: &str, draft: &mut Draft<'_>) -> Result<(), Error> {
    let (mut tokens, mut open) = (tokens(text), Vec::<(String, usize)>::new());
    let (mut attributes, mut links, mut is_directed, mut graphs) = (Attributes::default(), Vec::new(), false, 0);
    while let Some((key, line)) = tokens.next() {
        let is_in_graph = open.first().is_some_and(|(name, _)| name == "graph");
        if key == "]" {
            let (name, line) = open.pop().ok_or_else(|| draft.error(line, "this `]` closes nothing"))?;
            if is_in_graph && open.len() == 1 {
                let attributes = std::mem::take(&mut attributes);
                let needed = |key: &str| {
                    attributes
                        .get(key)
                        .map(String::from)
                        .ok_or_else(|| draft.error(line, format!("this {name} has no `{key}`")))
                };
                match name.as_str() {
                    "node" => draft.add_node(&needed("id")?, &attributes, line)?,
                    "edge" => links.push(DraftLink {
                        ends: [needed("source")?, needed("target")?],
                        is_directed: false,
                        attributes,
                        line,
                    }),
                    _ => {}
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
                graphs += usize::from(open.is_empty() && key.eq_ignore_ascii_case("graph"));
                if graphs > 1 {
                    return Err(draft.error(line, "a second graph begins here; keep one in a file"));
                }
                open.push((key.to_lowercase(), line));
            }
            Some((value, _)) if is_in_graph => match open.len() {
                1 if key.eq_ignore_ascii_case("directed") => {
                    is_directed = !["0", "false"].contains(&value.trim_matches('"'))
                }
                // An editor keeps a node's place in a list of its own.
                depth if depth == 2 || depth == 3 && open[1].0 == "node" && ["x", "y"].contains(&key) => {
                    attributes.add(key, &html_escape::decode_html_entities(value.trim_matches('"')));
                }
                _ => {}
            },
            Some(_) => {}
        }
    }
    if let Some((name, line)) = open.pop() {
        return Err(draft.error(line, format!("the file ends inside this {}", excerpt(&name))));
    }
    links.into_iter().try_for_each(|link| {
        draft.add_link(DraftLink { is_directed: link.attributes.direction().unwrap_or(is_directed), ..link })
    })
}
