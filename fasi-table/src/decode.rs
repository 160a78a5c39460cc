//! Bytes to text.

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE, WINDOWS_1252};

/// Why bytes are not text. The message does not name the file.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum DecodeError {
    /// A known format that is not plain text, described in words.
    #[error("this is {0}; save or export it as plain UTF-8 text (CSV for a table)")]
    Format(&'static str),
    /// Control bytes that text does not hold.
    #[error(
        "this is not plain text (line {line} holds a control byte); save or export it as UTF-8 \
         text (CSV for a table)"
    )]
    Binary {
        /// The line of the first such byte, from 1.
        line: usize,
    },
    /// Bytes that are invalid in the encoding, named here, that the file starts in.
    #[error("the file starts as {0} but is damaged or cut short; save it again as UTF-8")]
    Malformed(&'static str),
}

const SIGNATURES: &[(&[u8], &str)] = &[
    (b"PK\x03\x04", "a workbook (xlsx, ods) or a zip archive"),
    (b"\xD0\xCF\x11\xE0", "an xls workbook or other Office file"),
    (b"\x1F\x8B", "a gzip archive"),
    (b"%PDF-", "a PDF document"),
    (b"{\\rtf", "a rich text document"),
    (b"PAR1\x15", "a Parquet file"),
    (b"\x93NUMPY", "a NumPy array file"),
    (b"\x89HDF", "an HDF5 file"),
    (b"SQLite format 3\0", "an SQLite database"),
    (b"\xFF\xFE\0\0", "UTF-32 text"),
    (b"\0\0\xFE\xFF", "UTF-32 text"),
];

/// Decodes UTF-8 or UTF-16, with or without a byte-order mark, and failing those Latin-1 (as
/// Windows-1252). The mark is removed; line ends are left as they are.
///
/// # Errors
/// If the bytes are binary, or invalid in the encoding that their mark declares.
pub fn decode_text(bytes: &[u8]) -> Result<String, DecodeError> {
    if let Some((_, format)) = SIGNATURES.iter().find(|(s, _)| bytes.starts_with(s)) {
        return Err(DecodeError::Format(format));
    }
    let text = match Encoding::for_bom(bytes).or_else(|| Some((unmarked_utf16(bytes)?, 0))) {
        Some((encoding, mark)) => encoding
            .decode_without_bom_handling_and_without_replacement(&bytes[mark..])
            .ok_or(DecodeError::Malformed(encoding.name()))?,
        None => match str::from_utf8(bytes) {
            Ok(text) => text.into(),
            Err(_) => WINDOWS_1252.decode_without_bom_handling(bytes).0,
        },
    };
    match text.bytes().position(|byte| byte < b'\t') {
        Some(at) => Err(DecodeError::Binary { line: text[..at].matches('\n').count() + 1 }),
        None => Ok(text.into_owned()),
    }
}

/// Mostly-ASCII UTF-16 has a zero in every other byte.
fn unmarked_utf16(bytes: &[u8]) -> Option<&'static Encoding> {
    let pairs = || bytes.chunks_exact(2).take(1024);
    let mostly_zero = |side: usize| {
        let ascii = pairs().filter(|pair| pair[side] == 0 && pair[1 - side] >= b'\t');
        2 * ascii.count() > pairs().len()
    };
    [(1, UTF_16LE), (0, UTF_16BE)].into_iter().find_map(|(side, encoding)| mostly_zero(side).then_some(encoding))
}
