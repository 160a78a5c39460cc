//! What GraphML and SNDlib's XML share.

use super::draft::Draft;
use super::{graphml, sndlib};
use fasi_core::Error;
use fasi_table::excerpt;
use fasi_xml::XmlExcess;
use roxmltree::{Document, Node};

/// Where each line ends. The parser would count from the start for every element.
pub struct Lines(Vec<usize>);

impl Lines {
    pub fn of(&self, element: Node) -> usize {
        1 + self.0.partition_point(|end| *end < element.range().start)
    }
}

pub fn recognises(text: &str) -> bool {
    text.trim_start().starts_with('<')
}

pub fn parse(text: &str, draft: &mut Draft<'_>) -> Result<(), Error> {
    fasi_xml::check_xml(text).map_err(|excess| match excess {
        XmlExcess::Dtd => draft.error_in_file("a DTD is not supported; remove the <!DOCTYPE>"),
        XmlExcess::Over(limit, what) => draft.error_in_file(format!("the limit is {limit} {what}")),
    })?;
    let trimmed = text.trim_start();
    let skipped = text.len() - trimmed.len();
    let document = Document::parse(trimmed)
        .map_err(|error| draft.error_in_file(format!("the XML is damaged or cut short: {error}")))?;
    let lines = Lines(text.match_indices('\n').map(|(end, _)| end.saturating_sub(skipped)).collect());
    let root = document.root_element();
    let format = match root.tag_name().name() {
        "graphml" => return graphml::parse(root, &lines, draft),
        "network" if children(root, "networkStructure").next().is_some() => {
            return sndlib::parse_xml(root, &lines, draft);
        }
        "network" if children(root, "links").next().is_some() => "a MATSim network".to_owned(),
        "gexf" => "GEXF".to_owned(),
        "graph" => "XGMML".to_owned(),
        "gxl" => "GXL".to_owned(),
        "net" => "a SUMO network".to_owned(),
        "osm" => "OpenStreetMap's XML".to_owned(),
        other => format!("XML with the root {}", excerpt(other)),
    };
    Err(super::lookalikes::refusal(&format, draft))
}

pub fn children<'a, 'x>(parent: Node<'a, 'x>, name: &'a str) -> impl Iterator<Item = Node<'a, 'x>> {
    parent.children().filter(move |child| child.tag_name().name() == name)
}

pub fn text_at<'a>(parent: Node<'a, '_>, path: &'a str) -> Option<&'a str> {
    path.split('/').try_fold(parent, |element, name| children(element, name).next())?.text().map(str::trim)
}

pub fn needed<'a>(value: Option<&'a str>, what: &str, line: usize, draft: &Draft<'_>) -> Result<&'a str, Error> {
    value.ok_or_else(|| draft.error(line, format!("this element has no `{what}`")))
}
