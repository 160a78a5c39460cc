//! Limits on XML files.
//!
//! This crate is internal to FASI and its interface may change in any release. Depend on `fasi`.

const MAX_DEPTH: usize = 64;
// The parser's time grows with the square of these two.
const MAX_ATTRIBUTES: usize = 128;
const MAX_NAMESPACES: usize = 16;

/// Why XML must not be parsed.
#[derive(Debug, Clone, Copy)]
pub enum XmlExcess {
    /// It has a DTD.
    Dtd,
    /// It has more than so many of these.
    Over(usize, &'static str),
}

/// Applies the limits that `roxmltree` lacks, in one pass. Bad syntax is left for the parser to describe.
pub fn check_xml(text: &str) -> Result<(), XmlExcess> {
    let mut rest = text;
    let mut depth = 0_usize;
    let mut namespaces = 0;
    while let Some((_, markup)) = rest.split_once('<') {
        let skipped = [("!--", "-->"), ("![CDATA[", "]]>"), ("?", "?>")]
            .into_iter()
            .find_map(|(start, end)| Some(markup.strip_prefix(start)?.split_once(end).map_or("", |(_, after)| after)));
        if let Some(after) = skipped {
            rest = after;
            continue;
        }
        if markup.starts_with("!DOCTYPE") {
            return Err(XmlExcess::Dtd);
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
                return Err(XmlExcess::Over(limit, what));
            }
        }
    }
    Ok(())
}

/// The text up to the first `>` outside quotes, and the number of quoted values in it.
fn tag_at(markup: &str) -> (&str, usize) {
    let mut quote = None;
    let mut values = 0;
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
