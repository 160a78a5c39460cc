//! Files of cities, and files of tours.

mod matrix;
mod scanner;
mod table;
mod tour;
mod tsplib;

use crate::Instance;
use fasi_core::Error;
use std::path::Path;

impl Instance {
    /// Reads a TSPLIB file, or a table of `x` and `y` or of `latitude` and `longitude`. The content says which.
    pub fn read(path: impl AsRef<Path>) -> Result<Instance, Error> {
        let path = path.as_ref();
        Instance::parse(&path.display().to_string(), &fasi_table::read_text(path).map_err(Error::input)?)
    }

    /// As [`Instance::read`], from the text of a file with this name.
    pub fn parse(file: &str, text: &str) -> Result<Instance, Error> {
        let mut instance = if tsplib::recognises(text) { tsplib::parse(file, text) } else { table::parse(file, text) }?;
        if instance.name.is_empty() {
            instance.name = Path::new(file).file_stem().unwrap_or_default().display().to_string();
        }
        Ok(instance)
    }
}
