//! The network files of TNTP, the Transportation Networks test problems. Every link is one-way.

use super::direction::DeclaredDirection;
use super::draft::{Draft, DraftLink};
use super::words::content_lines;
use fasi_core::Error;

/// What follows a link's ends, in a file that does not name its columns.
const STANDARD_COLUMNS: [&str; 8] =
    ["capacity", "length", "free_flow_time", "b", "power", "speed", "toll", "link_type"];

/// The tag and the value of a line such as `<NUMBER OF LINKS> 76`.
fn metadata(line: &str) -> Option<(&str, &str)> {
    let (tag, value) = line.strip_prefix('<')?.split_once('>')?;
    Some((tag, value.trim()))
}

pub fn recognises(text: &str) -> bool {
    // An XML tag with a space in it has a quoted value too.
    let is_phrase = |tag: &str| tag.contains(' ') && tag.chars().all(|c| c.is_ascii_alphabetic() || c == ' ');
    content_lines(text, &['~']).next().and_then(|(_, line)| metadata(line)).is_some_and(|(tag, _)| is_phrase(tag))
}

pub fn parse(text: &str, draft: &mut Draft<'_>) -> Result<(), Error> {
    draft.format = "TNTP";
    draft.statement = DeclaredDirection::Directed;
    let number = |wanted: &str| {
        let mut tags = content_lines(text, &['~']).map_while(|(line, text)| Some((line, metadata(text)?)));
        let (line, (_, value)) = tags.find(|(_, (tag, _))| tag.eq_ignore_ascii_case(wanted))?;
        Some((line, value.parse::<usize>().ok()?))
    };
    let Some((links_line, links)) = number("NUMBER OF LINKS") else {
        return Err(
            draft.error_in_file("this TNTP file has no <NUMBER OF LINKS>; give the network's file, `_net.tntp`")
        );
    };
    let mut names = STANDARD_COLUMNS.to_vec();
    for (line, whole) in content_lines(text, &['<']) {
        if let Some(comment) = whole.strip_prefix('~') {
            names = column_names(comment).filter(|_| draft.links.is_empty()).unwrap_or(names);
            continue;
        }
        let words: Vec<_> = whole.trim_end_matches(';').split_whitespace().collect();
        let [from, to, numbers @ ..] = &words[..] else { return Err(draft.misfit(line, whole)) };
        if [from, to].iter().any(|id| id.parse::<usize>().is_err()) {
            return Err(draft.misfit(line, whole));
        }
        let ends = [draft.node_or_new(from, line)?, draft.node_or_new(to, line)?];
        draft.add_link(DraftLink { ends, way: None, line })?;
        draft.describe_link(names.iter().copied().zip(numbers));
    }
    if let Some((_, first_through)) = number("FIRST THRU NODE") {
        for node in &mut draft.nodes {
            node.is_zone = first_through > 1 && node.id.parse().is_ok_and(|id: usize| id < first_through);
        }
    }
    draft.expect_links(links, links_line)
}

/// The names after the two ends, if this comment is the header.
fn column_names(comment: &str) -> Option<Vec<&str>> {
    let is_tabbed = comment.trim().contains('\t');
    let cells = comment.trim_end_matches(';').split(if is_tabbed { '\t' } else { ' ' });
    let names: Vec<_> = cells.map(str::trim).filter(|name| !name.is_empty()).collect();
    let has_ends = is_tabbed || names.first() == Some(&"init_node");
    (has_ends && names.len() > 2).then(|| names[2..].to_vec())
}
