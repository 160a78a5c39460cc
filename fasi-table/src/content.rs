//! What a file holds.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::decode::decode_text;
use crate::error::{Cause, Error};
use crate::limits::{MAX_BYTES, MAX_LINES};

/// A file's text, or a workbook.
#[derive(Debug, Clone)]
pub struct Content {
    name: String,
    pub(crate) body: Body,
}

#[derive(Debug, Clone)]
pub(crate) enum Body {
    /// Each line ends in `\n`.
    Text(String),
    /// Anything else, which must be a workbook to be of use.
    Binary(Vec<u8>),
}

impl Content {
    /// Reads a file.
    ///
    /// # Errors
    /// If the file cannot be read, or is past a limit.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let name = path.display().to_string();
        let bytes = read_within_limit(path).map_err(|cause| cause.in_file(&name))?;
        Self::of_bytes(&name, bytes)
    }

    /// Text that is already in memory. `name` serves only in messages.
    ///
    /// # Errors
    /// If it is past a limit.
    pub fn of_text(name: &str, text: &str) -> Result<Self, Error> {
        Self::of_bytes(name, text.into())
    }

    /// As [`Content::of_text`], for the bytes of a file.
    ///
    /// # Errors
    /// If they are past a limit.
    pub fn of_bytes(name: &str, bytes: Vec<u8>) -> Result<Self, Error> {
        if bytes.len() > MAX_BYTES {
            return Err(Cause::TooLarge.in_file(name));
        }
        let text = decode_text(&bytes);
        // A logger that loses power leaves its file padded with zeros, and DOS programs end one with Ctrl-Z.
        let text = text.trim_end_matches(['\0', '\u{1a}']);
        // Workbooks and other binary files have a zero within their first few bytes.
        let body = if text.chars().take(16).any(|c| c == '\0') {
            Body::Binary(bytes)
        } else {
            Body::Text(with_plain_line_ends(text))
        };
        match &body {
            Body::Text(text) if text.lines().nth(MAX_LINES).is_some() => {
                Err(Cause::TooMany(MAX_LINES, "lines").in_file(name))
            }
            _ => Ok(Self { name: name.to_owned(), body }),
        }
    }

    /// The file's name, as it was given.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The text, with `\n` ending each line. A workbook has none.
    pub fn text(&self) -> Option<&str> {
        match &self.body {
            Body::Text(text) => Some(text),
            Body::Binary(_) => None,
        }
    }
}

/// A file's text in any encoding that a table may have, with `\n` ending each line.
///
/// # Errors
/// If the file cannot be read, is not text, or is past the limits on bytes and lines.
pub fn read_text(path: &Path) -> Result<String, Error> {
    let Content { name, body } = Content::read(path)?;
    match body {
        Body::Text(text) => Ok(text),
        Body::Binary(_) => Err(Cause::NotText.in_file(&name)),
    }
}

fn read_within_limit(path: &Path) -> Result<Vec<u8>, Cause> {
    let file = File::open(path).map_err(Cause::Io)?;
    let size = file.metadata().map_err(Cause::Io)?.len();
    if size > MAX_BYTES as u64 {
        return Err(Cause::TooLarge);
    }
    // A pipe has no size, so the read is bounded too.
    let mut bytes = Vec::with_capacity(size as usize);
    file.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes).map_err(Cause::Io)?;
    Ok(bytes)
}

fn with_plain_line_ends(text: &str) -> String {
    // Python's csv module writes CR CR LF on Windows unless told otherwise.
    let line_ends = ["\r\r\n", "\r\n", "\r"];
    let replace = |text: String, end: &str| if text.contains(end) { text.replace(end, "\n") } else { text };
    line_ends.into_iter().fold(text.to_owned(), replace)
}
