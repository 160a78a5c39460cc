//! Files of cities, and files of tours.

mod degrees;
mod distances;
mod matrix;
mod scanner;
mod table;
mod tour;
mod tsplib;

use crate::Instance;
use fasi_core::Error;
use fasi_table::{Content, TableOptions};
use std::path::Path;

impl Instance {
    /// Reads a TSPLIB file, a table of `x` and `y` or of `latitude` and `longitude`, or a matrix of distances.
    /// The content says which.
    pub fn read(path: impl AsRef<Path>) -> Result<Instance, Error> {
        Instance::read_with(path, &TableOptions::default())
    }

    /// As [`Instance::read`], for a table whose content leaves something open.
    pub fn read_with(path: impl AsRef<Path>, options: &TableOptions) -> Result<Instance, Error> {
        Instance::of_content(&Content::read(path.as_ref()).map_err(Error::input)?, options)
    }

    /// As [`Instance::read`], from the text of a file with this name.
    pub fn parse(file: &str, text: &str) -> Result<Instance, Error> {
        Instance::of_content(&Content::of_text(file, text).map_err(Error::input)?, &TableOptions::default())
    }

    fn of_content(content: &Content, options: &TableOptions) -> Result<Instance, Error> {
        let file = content.name();
        let mut instance = match content.text().filter(|text| tsplib::recognises(text)) {
            Some(text) => tsplib::parse(file, text)?,
            None => table::parse(content, options)?,
        };
        if instance.name.is_empty() {
            instance.name = Path::new(file).file_stem().unwrap_or_default().display().to_string();
        }
        Ok(instance)
    }
}
