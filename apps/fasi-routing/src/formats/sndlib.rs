//! SNDlib's native format, which has a line for each node and link, and its XML. No crate reads them.

use super::direction::DeclaredDirection;
use super::draft::{Attributes, Draft};
use super::xml::{Lines, children, needed, text_at};
use fasi_core::Error;
use fasi_table::excerpt;
use roxmltree::Node;

/// A link's numbers in the order of the native format, each with its name and its path in the XML.
const LINK_NUMBERS: [(&str, &str); 4] = [
    ("preInstalledCapacity", "preInstalledModule/capacity"),
    ("preInstalledCost", "preInstalledModule/cost"),
    ("routingCost", "routingCost"),
    ("setupCost", "setupCost"),
];
/// The same for its first module.
const MODULE_NUMBERS: [(&str, &str); 2] =
    [("moduleCapacity", "additionalModules/addModule/capacity"), ("moduleCost", "additionalModules/addModule/cost")];

pub fn recognises(text: &str) -> bool {
    text.trim_start().starts_with("?SNDlib")
        || text.lines().take(1000).any(|line| line.split_whitespace().eq(["NODES", "("]))
}

pub fn parse(text: &str, draft: &mut Draft<'_>) -> Result<(), Error> {
    draft.format = "SNDlib's format";
    draft.statement = DeclaredDirection::Undirected;
    let mut section = String::new();
    let mut depth = 0;
    let mut has_links = false;
    for (line, whole) in (1..).zip(text.lines()).filter(|(_, whole)| !whole.trim_start().starts_with('?')) {
        let spaced = whole.split('#').next().unwrap_or_default().replace('(', " ( ").replace(')', " ) ");
        let words: Vec<&str> = spaced.split_whitespace().collect();
        match (depth, section.as_str(), &words[..]) {
            (.., []) | (1, _, [")"]) => {}
            (0, _, [name, "(", ..]) => {
                section = (*name).to_owned();
                has_links |= *name == "LINKS";
            }
            (1, "NODES", [id]) => _ = draft.add_node(id, &Attributes::default(), line)?,
            (1, "NODES", [id, "(", east, north, ")"])
                if [east, north].iter().all(|word| word.parse::<f64>().is_ok()) =>
            {
                draft.add_node(id, &Attributes::from_iter([("longitude", *east), ("latitude", *north)]), line)?;
            }
            (1, "LINKS", [_, "(", from, to, ")", rest @ ..]) if rest.contains(&"(") == rest.contains(&")") => {
                draft.connect([from, to], None, line)?;
                let parts = rest.split(|word| ["(", ")"].contains(word));
                for (numbers, part) in [&LINK_NUMBERS[..], &MODULE_NUMBERS].into_iter().zip(parts) {
                    draft.describe_link(numbers.iter().map(|(name, _)| *name).zip(part));
                }
            }
            (..=0, ..) | (_, "NODES" | "LINKS", _) => return Err(draft.misfit(line, whole)),
            _ => {}
        }
        depth += spaced.matches('(').count() as i64 - spaced.matches(')').count() as i64;
    }
    match (depth, has_links) {
        (0, true) => Ok(()),
        (0, false) => Err(draft.error(text.lines().count(), "the file ends with no LINKS section")),
        _ => Err(draft.error(text.lines().count(), format!("the file ends inside its section {}", excerpt(&section)))),
    }
}

pub fn parse_xml(root: Node, lines: &Lines, draft: &mut Draft<'_>) -> Result<(), Error> {
    draft.format = "SNDlib's XML";
    draft.statement = DeclaredDirection::Undirected;
    let sections = |name| children(root, "networkStructure").flat_map(move |structure| children(structure, name));
    for nodes in sections("nodes") {
        let [across, up] =
            if nodes.attribute("coordinatesType") == Some("pixel") { ["x", "y"] } else { ["longitude", "latitude"] };
        for node in children(nodes, "node") {
            let line = lines.of(node);
            let place = values_at(node, [(across, "coordinates/x"), (up, "coordinates/y")]).collect();
            draft.add_node(needed(node.attribute("id"), "id", line, draft)?, &place, line)?;
        }
    }
    // The XML leaves out a routing cost that the native format gives as 0.
    draft.attribute("routingCost").default = Some("0".to_owned());
    for link in sections("links").flat_map(|links| children(links, "link")) {
        let line = lines.of(link);
        let [from, to] = ["source", "target"].map(|end| needed(text_at(link, end), end, line, draft));
        draft.connect([from?, to?], None, line)?;
        draft.describe_link(values_at(link, LINK_NUMBERS.into_iter().chain(MODULE_NUMBERS)));
    }
    Ok(())
}

fn values_at<'a>(
    element: Node<'a, '_>,
    paths: impl IntoIterator<Item = (&'a str, &'a str)>,
) -> impl Iterator<Item = (&'a str, &'a str)> {
    paths.into_iter().filter_map(move |(name, path)| Some((name, text_at(element, path)?)))
}
