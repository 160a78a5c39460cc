//! GraphML, and SNDlib's XML.

use super::draft::{Attributes, Draft, DraftLink};
use fasi_core::Error;
use fasi_table::{XmlExcess, excerpt};
use roxmltree::{Document, Node};
use std::collections::HashMap;

/// Where each line ends. The parser would count from the start for every element.
struct Lines(Vec<usize>);

impl Lines {
    fn of(&self, element: Node) -> usize {
        1 + self.0.partition_point(|end| *end < element.range().start)
    }
}

pub fn parse(text: &str, draft: &mut Draft<'_>) -> Result<(), Error> {
    let refuse = |cause: String| Error::input(format!("{}: {cause}", draft.file));
    fasi_table::check_xml(text).map_err(|excess| match excess {
        XmlExcess::Dtd => refuse("a DTD is not supported; remove the <!DOCTYPE>".to_owned()),
        XmlExcess::Over(limit, what) => refuse(format!("the limit is {limit} {what}")),
    })?;
    let (trimmed, skipped) = (text.trim_start(), text.len() - text.trim_start().len());
    let document =
        Document::parse(trimmed).map_err(|error| refuse(format!("the XML is damaged or cut short: {error}")))?;
    let (root, lines) = (
        document.root_element(),
        Lines(text.match_indices('\n').map(|(end, _)| end.saturating_sub(skipped)).collect()),
    );
    match root.tag_name().name() {
        "graphml" => graphml(root, &lines, draft),
        "network" => sndlib(root, &lines, draft),
        other => Err(refuse(format!("this XML is neither GraphML nor SNDlib: its root is {}", excerpt(other)))),
    }
}

fn children<'a, 'x>(parent: Node<'a, 'x>, name: &'a str) -> impl Iterator<Item = Node<'a, 'x>> {
    parent.children().filter(move |child| child.tag_name().name() == name)
}

fn text_at<'a>(parent: Node<'a, '_>, path: &'a str) -> Option<&'a str> {
    path.split('/').try_fold(parent, |element, name| children(element, name).next())?.text().map(str::trim)
}

fn needed(value: Option<&str>, what: &str, line: usize, draft: &Draft<'_>) -> Result<String, Error> {
    value.map(String::from).ok_or_else(|| draft.error(line, format!("this element has no `{what}`")))
}

fn sndlib(root: Node, lines: &Lines, draft: &mut Draft<'_>) -> Result<(), Error> {
    let attributes_of = |element, paths: &[(&str, &'static str)]| {
        Attributes(
            paths
                .iter()
                .filter_map(|(name, path)| Some(((*name).to_owned(), text_at(element, path)?.to_owned())))
                .collect(),
        )
    };
    let sections = |name| children(root, "networkStructure").flat_map(move |structure| children(structure, name));
    for nodes in sections("nodes") {
        let [across, up] =
            if nodes.attribute("coordinatesType") == Some("pixel") { ["x", "y"] } else { ["longitude", "latitude"] };
        for (node, line) in children(nodes, "node").map(|node| (node, lines.of(node))) {
            let place = attributes_of(node, &[(across, "coordinates/x"), (up, "coordinates/y")]);
            draft.add_node(&needed(node.attribute("id"), "id", line, draft)?, &place, line)?;
        }
    }
    let numbers = [
        ("preInstalledCapacity", "preInstalledModule/capacity"),
        ("preInstalledCost", "preInstalledModule/cost"),
        ("routingCost", "routingCost"),
        ("setupCost", "setupCost"),
        ("moduleCapacity", "additionalModules/addModule/capacity"),
        ("moduleCost", "additionalModules/addModule/cost"),
    ];
    for (link, line) in sections("links").flat_map(|links| children(links, "link")).map(|link| (link, lines.of(link))) {
        let [from, to] = ["source", "target"].map(|end| needed(text_at(link, end), end, line, draft));
        draft.add_link(DraftLink {
            ends: [from?, to?],
            is_directed: false,
            attributes: attributes_of(link, &numbers),
            line,
        })?;
    }
    Ok(())
}

fn graphml(root: Node, lines: &Lines, draft: &mut Draft<'_>) -> Result<(), Error> {
    let name_of = |key: Node| key.attribute("attr.name").or(key.attribute("id")).unwrap_or_default().to_owned();
    let names: HashMap<_, _> = children(root, "key").map(|key| (key.attribute("id"), name_of(key))).collect();
    let defaults: Vec<_> = children(root, "key")
        .filter_map(|key| Some((key.attribute("for").unwrap_or("all"), name_of(key), text_at(key, "default")?)))
        .take(100)
        .collect();
    let attributes_of = |element: Node| {
        let mut attributes = Attributes::default();
        for data in children(element, "data") {
            attributes.add(
                names.get(&data.attribute("key")).map_or(data.attribute("key").unwrap_or_default(), String::as_str),
                data.text().unwrap_or_default(),
            );
        }
        // The first of a name counts, so defaults come last.
        for (_, name, value) in defaults.iter().filter(|(kind, ..)| ["all", element.tag_name().name()].contains(kind)) {
            attributes.add(name, value);
        }
        // yEd keeps a label inside its own markup.
        let drawn = children(element, "data")
            .flat_map(|data| data.descendants())
            .find(|inner| inner.tag_name().name() == "NodeLabel");
        drawn.and_then(|label| label.text()).into_iter().for_each(|label| attributes.add("label", label));
        attributes
    };
    if let Some(second) = children(root, "graph").nth(1) {
        return Err(draft.error(lines.of(second), "a second graph begins here; keep one in a file"));
    }
    for graph in root.descendants().filter(|element| element.tag_name().name() == "graph") {
        for (element, line) in graph.children().map(|element| (element, lines.of(element))) {
            let [id, from, to] =
                ["id", "source", "target"].map(|name| needed(element.attribute(name), name, line, draft));
            match element.tag_name().name() {
                "node" => draft.add_node(&id?, &attributes_of(element), line)?,
                "edge" => {
                    let is_directed = element
                        .attribute("directed")
                        .map_or(graph.attribute("edgedefault") == Some("directed"), |text| {
                            ["true", "1"].contains(&text)
                        });
                    draft.add_link(DraftLink {
                        ends: [from?, to?],
                        is_directed,
                        attributes: attributes_of(element),
                        line,
                    })?;
                }
                "hyperedge" => return Err(draft.error(line, "hyperedges are not supported")),
                _ => {}
            }
        }
    }
    Ok(())
}
