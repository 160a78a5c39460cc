//! Turns a file's bytes into an XML tree, within limits.

use std::borrow::Cow;

use roxmltree::{Document, Error, ParsingOptions};

use super::error::Problem;
use super::fields::clip;

pub(super) const MAX_BYTES: usize = 32 << 20;
const MAX_NODES: u32 = 2_000_000;
const MAX_DEPTH: usize = 64;
// The parser's time grows with the square of these two.
const MAX_ATTRIBUTES: usize = 128;
const MAX_NAMESPACES: usize = 16;

/// Goes by the bytes, not the XML declaration, which editors leave as it was when they change the encoding.
pub(super) fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, Problem> {
    if bytes.len() > MAX_BYTES {
        return Err(Problem::OverLimit(MAX_BYTES >> 20, "MiB"));
    }
    let utf16 = |unit: fn([u8; 2]) -> u16| {
        let units = bytes.as_chunks().0.iter().copied().map(unit);
        char::decode_utf16(units).map(|character| character.unwrap_or(char::REPLACEMENT_CHARACTER)).collect()
    };
    Ok(match bytes {
        [0xFF, 0xFE, ..] | [1..=0x7F, 0, ..] => utf16(u16::from_le_bytes),
        [0xFE, 0xFF, ..] | [0, 1..=0x7F, ..] => utf16(u16::from_be_bytes),
        [0xEF, 0xBB, 0xBF, rest @ ..] => String::from_utf8_lossy(rest),
        _ => str::from_utf8(bytes).map_or_else(|_| bytes.iter().copied().map(char::from).collect(), Cow::Borrowed),
    })
}

/// Gives a document whose root is `<profile>`.
pub(super) fn parse(text: &str) -> Result<Document<'_>, Problem> {
    let is_padding = |character: char| character.is_whitespace() || matches!(character, '\u{feff}' | '\0' | '\u{1a}');
    let trimmed = text.trim_matches(is_padding);
    if !trimmed.starts_with('<') {
        return Err(match trimmed {
            "" => Problem::Empty,
            _ if ["== Synthesis Summary", "HLS Report for"].iter().any(|title| text.contains(title)) => {
                Problem::TextReport
            }
            _ => Problem::NotXml,
        });
    }
    check_shape(trimmed)?;
    let options = ParsingOptions { allow_dtd: false, nodes_limit: MAX_NODES, ..ParsingOptions::default() };
    let document = Document::parse_with_options(trimmed, options).map_err(|error| match error {
        Error::DtdDetected => Problem::Dtd,
        Error::NodesLimitReached => Problem::OverLimit(MAX_NODES as usize, "XML nodes"),
        _ if trimmed.contains("<profile") && !trimmed.contains("</profile>") => Problem::Truncated,
        _ => Problem::Malformed(clip(&error.to_string())),
    })?;
    match document.root_element().tag_name().name() {
        "profile" => Ok(document),
        other => Err(Problem::OtherXml(clip(other))),
    }
}

/// Applies the limits that the parser lacks, in one pass. Bad syntax is left for the parser to describe.
fn check_shape(text: &str) -> Result<(), Problem> {
    let (mut rest, mut depth, mut namespaces) = (text, 0_usize, 0);
    while let Some((_, markup)) = rest.split_once('<') {
        let skipped = [("!--", "-->"), ("![CDATA[", "]]>"), ("?", "?>")]
            .into_iter()
            .find_map(|(start, end)| Some(markup.strip_prefix(start)?.split_once(end).map_or("", |(_, after)| after)));
        if let Some(after) = skipped {
            rest = after;
            continue;
        }
        if markup.starts_with("!DOCTYPE") {
            return Err(Problem::Dtd);
        }
        let (tag, attributes) = tag_at(markup);
        rest = &markup[tag.len()..];
        if tag.starts_with('/') {
            depth = depth.saturating_sub(1);
        } else if !tag.ends_with('/') {
            depth += 1;
        }
        if attributes > 0 {
            namespaces += tag.matches("xmlns").count();
        }
        for (count, limit, what) in [
            (depth, MAX_DEPTH, "levels of nesting"),
            (attributes, MAX_ATTRIBUTES, "attributes on an element"),
            (namespaces, MAX_NAMESPACES, "XML namespaces"),
        ] {
            if count > limit {
                return Err(Problem::OverLimit(limit, what));
            }
        }
    }
    Ok(())
}

/// The text up to the first `>` outside quotes, and the number of quoted values in it.
fn tag_at(markup: &str) -> (&str, usize) {
    let (mut quote, mut values) = (None, 0);
    for (index, byte) in markup.bytes().enumerate() {
        match (quote, byte) {
            (None, b'>') => return (&markup[..index], values),
            (None, b'"' | b'\'') => (quote, values) = (Some(byte), values + 1),
            (Some(opening), _) if opening == byte => quote = None,
            _ => {}
        }
    }
    (markup, values)
}
