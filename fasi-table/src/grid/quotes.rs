//! Which quotes enclose a cell.
//!
//! A CSV reader would let a stray quote in a title swallow the rows below it, and would read `"1"2` as 12.

use std::borrow::Cow;

use crate::limits::MAX_QUOTED_BYTES;

/// The content and length of a cell at the start of `text` that quotes enclose, up to a byte that `ends_cell`.
pub(super) fn quoted_cell(text: &str, ends_cell: impl Fn(u8) -> bool) -> Option<(Cow<'_, str>, usize)> {
    let rest = text.strip_prefix('"')?;
    let bytes = rest.as_bytes();
    let mut quotes = (0..bytes.len().min(MAX_QUOTED_BYTES)).filter(|at| bytes[*at] == b'"');
    let end = loop {
        let quote = quotes.next()?;
        if bytes.get(quote + 1) != Some(&b'"') {
            break quote;
        }
        quotes.next();
    };
    let padding = bytes[end + 1..].iter().take_while(|&&byte| byte.is_ascii_whitespace() && !ends_cell(byte)).count();
    let content = &rest[..end];
    let content = if content.contains('"') { content.replace("\"\"", "\"").into() } else { content.into() };
    bytes.get(end + 1 + padding).is_none_or(|byte| ends_cell(*byte)).then_some((content, end + 2 + padding))
}
