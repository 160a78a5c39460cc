//! Turns a file's bytes into an XML tree, within limits.

use std::borrow::Cow;

use fasi_xml::XmlExcess;
use roxmltree::{Document, Error, ParsingOptions};

use super::error::Problem;
use super::fields::clip;

pub(super) const MAX_BYTES: usize = 32 << 20;
const MAX_NODES: u32 = 2_000_000;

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
    fasi_xml::check_xml(trimmed).map_err(|excess| match excess {
        XmlExcess::Dtd => Problem::Dtd,
        XmlExcess::Over(limit, what) => Problem::OverLimit(limit, what),
    })?;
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
