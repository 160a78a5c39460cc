//! GraphML, with the labels and arrows that yEd keeps in markup of its own.

use super::direction::{DeclaredDirection, LinkDirection, truth_of};
use super::draft::{Attributes, Draft};
use super::xml::{Lines, children, needed, text_at};
use fasi_core::Error;
use roxmltree::Node;
use std::collections::HashMap;

/// Each is copied to every node.
const MOST_NODE_DEFAULTS: usize = 100;

/// The name of each key, by its id.
type Names<'a> = HashMap<&'a str, &'a str>;

pub fn parse(root: Node, lines: &Lines, draft: &mut Draft<'_>) -> Result<(), Error> {
    draft.format = "GraphML";
    if let Some(second) = children(root, "graph").nth(1) {
        return Err(draft.error(lines.of(second), "a second graph begins here; keep one in a file"));
    }
    let mut names = Names::new();
    let mut node_defaults = Vec::new();
    for key in children(root, "key") {
        let id = key.attribute("id").unwrap_or_default();
        let name = key.attribute("attr.name").unwrap_or(id);
        names.insert(id, name);
        let Some(default) = text_at(key, "default").filter(|default| !default.is_empty()) else { continue };
        let owner = key.attribute("for").unwrap_or("all");
        if ["all", "edge"].contains(&owner) {
            draft.attribute(name).default = Some(default.to_owned());
        }
        if ["all", "node"].contains(&owner) && node_defaults.len() < MOST_NODE_DEFAULTS {
            node_defaults.push((name, default));
        }
    }
    let graphs: Vec<_> = root.descendants().filter(|element| element.tag_name().name() == "graph").collect();
    let is_directed = |graph: &Node| graph.attribute("edgedefault").map(|way| way.eq_ignore_ascii_case("directed"));
    draft.statement =
        graphs.first().and_then(is_directed).map_or(DeclaredDirection::None, DeclaredDirection::directed_if);
    // A link may come before its nodes.
    for node in graphs.iter().flat_map(|graph| children(*graph, "node")) {
        let line = lines.of(node);
        let mut attributes = data_of(node, &names);
        node_defaults.iter().for_each(|(name, default)| attributes.add(name, *default));
        drawn_label(node).into_iter().for_each(|label| attributes.add("label", label));
        draft.add_node(needed(node.attribute("id"), "id", line, draft)?, &attributes, line)?;
    }
    for graph in &graphs {
        if let Some(hyperedge) = children(*graph, "hyperedge").next() {
            return Err(draft.error(lines.of(hyperedge), "hyperedges are not supported"));
        }
        for edge in children(*graph, "edge") {
            add_link(edge, data_of(edge, &names), is_directed(graph), lines.of(edge), draft)?;
        }
    }
    Ok(())
}

fn add_link<'a>(
    edge: Node<'a, '_>,
    mut attributes: Attributes<'a>,
    is_directed: Option<bool>,
    line: usize,
    draft: &mut Draft<'_>,
) -> Result<(), Error> {
    let [from, to] = ["source", "target"].map(|end| needed(edge.attribute(end), end, line, draft));
    let mut ends = [from?, to?];
    // networkx writes an undirected link's ends in any order, so OSMnx adds the street's own as attributes.
    let own_ends = ["from", "to"].map(|name| attributes.get(name));
    if own_ends == [Some(ends[1]), Some(ends[0])] && is_directed != Some(true) {
        ends.reverse();
    }
    attributes.0.retain(|(name, value)| !(["from", "to"].contains(name) && ends.contains(&value.trim())));
    let is_directed = edge.attribute("directed").and_then(truth_of).or(is_directed);
    draft.connect(ends, drawn_way(edge).or(is_directed.map(LinkDirection::directed_if)), line)?;
    if attributes.get("label").is_none() {
        drawn_label(edge).into_iter().for_each(|label| attributes.add("label", label));
    }
    draft.describe_link(attributes.0);
    Ok(())
}

fn data_of<'a>(element: Node<'a, '_>, names: &Names<'a>) -> Attributes<'a> {
    let named = |data: Node<'a, '_>| {
        let key = data.attribute("key").unwrap_or_default();
        (names.get(key).copied().unwrap_or(key), data.text().unwrap_or_default())
    };
    children(element, "data").map(named).collect()
}

fn markup<'a, 'x>(element: Node<'a, 'x>) -> impl Iterator<Item = Node<'a, 'x>> {
    children(element, "data").flat_map(|data| data.descendants().skip(1)).filter(Node::is_element)
}

/// The desktop's yEd has the first two kinds of label, and yEd Live the others.
fn drawn_label<'a>(element: Node<'a, '_>) -> Option<&'a str> {
    let labels = markup(element).filter_map(|inner| match inner.tag_name().name() {
        "NodeLabel" | "EdgeLabel" | "Label.Text" => inner.text(),
        "Label" => inner.attribute("Text"),
        _ => None,
    });
    labels.map(str::trim).find(|label| !label.is_empty())
}

/// yEd calls every graph directed, whatever is drawn.
fn drawn_way(edge: Node) -> Option<LinkDirection> {
    let arrows = markup(edge).find(|inner| inner.tag_name().name() == "Arrows")?;
    let has_arrow = |end| arrows.attribute(end).is_some_and(|shape| shape != "none");
    Some(LinkDirection::of_arrows(has_arrow("source"), has_arrow("target")))
}
