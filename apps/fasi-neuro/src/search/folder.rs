//! The folder of a search's checkpoints: one for each phase that evolves, and a file that gives the folder's version.

use crate::Phase;
use fasi_core::output::{Kind, OutputError, OutputFile};
use fasi_core::{Checkpoint, Error};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::Duration;

const VERSION_FILE: &str = "version";
const VERSION_2: &str = "FASI network search 2";

/// The rules by which a search was begun. Its stored errors hold only under those, so it goes on by them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Version {
    /// It has no version file. Initial weights are always Glorot's, and any suspect row may be left out.
    One,
    Two,
}

impl Version {
    pub const CURRENT: Version = Version::Two;
}

#[derive(Clone, Copy)]
pub struct Folder<'a>(pub &'a Path);

impl Folder<'_> {
    fn file(self, phase: Phase) -> PathBuf {
        self.0.join(format!("{phase}.ckpt"))
    }

    pub fn checkpoint(self, phase: Phase) -> Checkpoint {
        // Training gives other last bits on another processor or device, and the label identifies the problem.
        Checkpoint::new(self.file(phase)).every(Duration::ZERO).trust_values()
    }

    pub fn stored_seed(self) -> Option<u64> {
        Phase::ALL.iter().find_map(|phase| self.checkpoint(*phase).stored_seed())
    }

    /// Makes it if it is new.
    pub fn open(self) -> Result<Version, Error> {
        let failed = |error| Error::input(format!("cannot use the checkpoint folder {}: {error}", self.0.display()));
        let path = self.0.join(VERSION_FILE);
        std::fs::create_dir_all(self.0).map_err(failed)?;
        match std::fs::read(&path) {
            Ok(text) if text.trim_ascii() == VERSION_2.as_bytes() => Ok(Version::Two),
            Ok(_) => Err(Error::input(format!(
                "{} is from a later FASI, or from another program; choose another checkpoint folder",
                path.display()
            ))),
            Err(error) if error.kind() != ErrorKind::NotFound => Err(failed(error)),
            Err(_) if Phase::ALL.iter().any(|phase| self.file(*phase).exists()) => Ok(Version::One),
            Err(_) => {
                let kind = Kind::new("a search's version", |head| head.starts_with(VERSION_2.as_bytes()));
                OutputFile::new(path, kind)
                    .write(format!("{VERSION_2}\n").as_bytes())
                    .map_err(OutputError::into_error)?;
                Ok(Version::Two)
            }
        }
    }
}
