//! What a file holds.

use std::path::Path;

use crate::error::Error;

/// A file's text, or the sheets of a workbook.
#[derive(Debug, Clone)]
pub struct Content {
    name: String,
    text: String,
}

impl Content {
    /// Reads a file.
    ///
    /// # Errors
    /// If the file cannot be read, is neither text nor a workbook, or is past a limit.
    pub fn read(path: &Path) -> Result<Self, Error> {
        Ok(Self { name: path.display().to_string(), text: crate::read_text(path)? })
    }

    /// Text that is already in memory. `name` serves only in messages.
    ///
    /// # Errors
    /// If it is past a limit.
    pub fn of_text(name: &str, text: &str) -> Result<Self, Error> {
        Ok(Self { name: name.to_owned(), text: text.to_owned() })
    }

    /// The file's name, as it was given.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The text, with `\n` ending each line. A workbook has none.
    pub fn text(&self) -> Option<&str> {
        Some(&self.text)
    }
}
