//! The one writer of every file that FASI gives a user.

mod destination;
mod draft;

pub use destination::is_same_file;
pub use draft::Draft;

use crate::outcome::{Error, ErrorKind};
use destination::Destination;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// How much of a file its kind is told from.
const HEAD_BYTES: u64 = 1 << 20;

type Recogniser = dyn Fn(&[u8]) -> bool + Send + Sync;

/// A kind of output, and how to know one by its contents.
#[derive(Clone)]
pub struct Kind {
    name: &'static str,
    recognises: Arc<Recogniser>,
}

impl Kind {
    /// The name is as in "a plot". `recognises` is given a file's first MiB.
    pub fn new(name: &'static str, recognises: impl Fn(&[u8]) -> bool + Send + Sync + 'static) -> Kind {
        Kind { name, recognises: Arc::new(recognises) }
    }
}

/// A place to write an output. It replaces only an empty file or one of its own kind, unless it is forced.
#[derive(Clone)]
pub struct OutputFile {
    path: PathBuf,
    kind: Kind,
    is_forced: bool,
}

/// Why an output was not written.
#[derive(Debug)]
pub enum OutputError {
    /// A file of another kind is in its place.
    Foreign(Error),
    /// The place cannot be written to.
    Unwritable(Error),
}

impl OutputError {
    /// Not `From`, since a second conversion to [`Error`] would break type inference in users' programs.
    pub fn into_error(self) -> Error {
        let (OutputError::Foreign(error) | OutputError::Unwritable(error)) = self;
        error
    }
}

impl OutputFile {
    /// Touches nothing yet.
    pub fn new(path: impl Into<PathBuf>, kind: Kind) -> OutputFile {
        OutputFile { path: path.into(), kind, is_forced: false }
    }

    /// Whether it replaces a file of any kind.
    pub fn force(self, is_forced: bool) -> OutputFile {
        OutputFile { is_forced, ..self }
    }

    /// The path, as it was given.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether a file of another kind is in its place.
    pub fn is_foreign(&self) -> io::Result<bool> {
        let Destination::File { path, old: Some(_) } = Destination::of(&self.path)? else { return Ok(false) };
        let mut head = Vec::new();
        File::open(path)?.take(HEAD_BYTES).read_to_end(&mut head)?;
        Ok(!head.is_empty() && !(self.kind.recognises)(&head))
    }

    /// Finds out now what would otherwise fail after the work is done.
    pub fn check(&self) -> Result<(), OutputError> {
        self.check_kind(ErrorKind::InvalidInput)?;
        Draft::rehearse(&self.path).map_err(|error| self.unwritable(ErrorKind::InvalidInput, &error))
    }

    /// Writes it so that a failure or a kill leaves the old file whole.
    pub fn write(&self, contents: &[u8]) -> Result<(), OutputError> {
        // Another file may have taken the place since it was checked.
        self.check_kind(ErrorKind::Io)?;
        Draft::new(&self.path, contents).and_then(Draft::commit).map_err(|error| self.unwritable(ErrorKind::Io, &error))
    }

    fn check_kind(&self, if_unwritable: ErrorKind) -> Result<(), OutputError> {
        if self.is_forced || !self.is_foreign().map_err(|error| self.unwritable(if_unwritable, &error))? {
            return Ok(());
        }
        Err(OutputError::Foreign(Error::input(format!(
            "{} exists and is not {} that FASI wrote, so it has been left alone",
            self.path.display(),
            self.kind.name
        ))))
    }

    fn unwritable(&self, kind: ErrorKind, cause: &io::Error) -> OutputError {
        OutputError::Unwritable(Error::new(kind, format!("cannot write {}: {cause}", self.path.display())))
    }
}
