//! Bytes to text.

use encoding_rs::{UTF_8, WINDOWS_1252};

/// Decodes UTF-8, UTF-16 with its byte-order mark, or Windows-1252. The mark is removed; line ends stay as they are.
pub fn decode_text(bytes: &[u8]) -> String {
    // A byte-order mark overrules this choice.
    let encoding = if str::from_utf8(bytes).is_ok() { UTF_8 } else { WINDOWS_1252 };
    encoding.decode(bytes).0.into_owned()
}
