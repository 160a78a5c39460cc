//! Finds elements, and reads text and numbers as Vitis spells them.

use roxmltree::Node;

use super::error::Problem;

const MAX_CHARACTERS: usize = 1000;
const UNKNOWN: [&str; 6] = ["", "-", "?", "undef", "inf", "N/A"];

pub(super) fn clip(text: &str) -> String {
    text.trim().chars().take(MAX_CHARACTERS).collect()
}

/// Follows a path such as `AreaEstimates/Resources`.
pub(super) fn find<'a, 'xml>(node: Node<'a, 'xml>, path: &str) -> Option<Node<'a, 'xml>> {
    path.split('/').try_fold(node, |parent, name| parent.children().find(|child| child.has_tag_name(name)))
}

pub(super) fn require<'a, 'xml>(node: Node<'a, 'xml>, path: &str) -> Result<Node<'a, 'xml>, Problem> {
    find(node, path).ok_or_else(|| Problem::Missing(path.into()))
}

/// The children of the element at `path`, if there is one.
pub(super) fn elements_in<'a, 'xml>(node: Node<'a, 'xml>, path: &str) -> impl Iterator<Item = Node<'a, 'xml>> {
    find(node, path).into_iter().flat_map(|parent| parent.children()).filter(Node::is_element)
}

fn text(node: Node) -> String {
    clip(&node.children().filter(Node::is_text).filter_map(|child| child.text()).collect::<String>())
}

/// The text at `path`, unless it is absent or a mark for "unknown".
pub(super) fn known_text(node: Node, path: &str) -> Option<String> {
    find(node, path).map(text).filter(|text| !UNKNOWN.contains(&text.as_str()))
}

/// The whole of a single figure, or the upper end of `3 ~ 39` or of a `<range>`.
fn upper_end(element: Node) -> String {
    text(find(element, "range/max").unwrap_or(element)).rsplit('~').next().unwrap_or_default().trim().into()
}

pub(super) fn count(node: Node, path: &str) -> Result<Option<u64>, Problem> {
    let Some(element) = find(node, path) else { return Ok(None) };
    match upper_end(element).as_str() {
        figure if UNKNOWN.contains(&figure) => Ok(None),
        figure => figure.parse().map(Some).map_err(|_| bad_number(element, figure, "a whole number")),
    }
}

/// For a figure that decides nothing, where an unforeseen spelling need not cost the whole report.
pub(super) fn count_if_readable(node: Node, path: &str) -> Option<u64> {
    upper_end(find(node, path)?).parse().ok()
}

pub(super) fn nanoseconds(node: Node, path: &str) -> Result<Option<f64>, Problem> {
    let Some((element, text)) = find(node, path).zip(known_text(node, path)) else { return Ok(None) };
    match text.strip_suffix("ns").unwrap_or(&text).trim().parse::<f64>() {
        Ok(time) if time.is_finite() && time >= 0.0 => Ok(Some(time)),
        _ => Err(bad_number(element, &text, "a time in nanoseconds")),
    }
}

fn bad_number(element: Node, text: &str, expected: &'static str) -> Problem {
    let line = element.document().text_pos_at(element.range().start).row;
    Problem::BadNumber { line, element: element.tag_name().name().into(), text: text.into(), expected }
}
