//! A checkpoint on disk: [`MAGIC`], the version and the CRC-32 of the contents as little-endian `u32`s, and the contents in postcard.

use super::recheck::Sample;
use super::{Saved, encoded};
use crate::Error;
use crate::output::{Kind, OutputError, OutputFile};
use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, BufReader, Read};
use std::path::Path;

const MAGIC: &[u8; 16] = b"FASI checkpoint\n";
pub(super) const BATCH_MAGIC: &[u8; 16] = b"FASI batch ckpt\n";
/// Version 2 has a closure's samples after the search.
const VERSION: u32 = 2;

/// Checkpoints of any version, as a kind of output.
pub fn kind() -> Kind {
    Kind::new("a checkpoint", |head| head.starts_with(MAGIC) || head.starts_with(BATCH_MAGIC))
}

pub(super) fn refusal(path: &Path, cause: impl Display) -> Error {
    Error::input(format!("{} {cause}; it has been left alone", path.display()))
}

pub(super) fn unreadable(path: &Path, error: io::Error) -> Error {
    refusal(path, format!("cannot be read ({error})"))
}

/// The version and what follows it. `None` if there is no file, or an empty one such as `mktemp` makes.
pub(super) fn open(path: &Path, magic: &[u8; 16], newest: u32) -> Result<Option<(u32, BufReader<File>)>, Error> {
    let mut reader = match fs::metadata(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        Ok(found) if !found.is_file() => {
            return Err(refusal(path, "is not an ordinary file, which a checkpoint must be"));
        }
        Ok(found) if found.len() == 0 => return Ok(None),
        _ => BufReader::new(File::open(path).map_err(|error| unreadable(path, error))?),
    };
    let mut head = Vec::new();
    reader.by_ref().take(magic.len() as u64 + 4).read_to_end(&mut head).map_err(|error| unreadable(path, error))?;
    let cause = match head.strip_prefix(magic).and_then(|rest| rest.try_into().ok()).map(u32::from_le_bytes) {
        Some(version) if (1..=newest).contains(&version) => return Ok(Some((version, reader))),
        Some(version) => &format!("is a checkpoint of version {version}, and this FASI reads up to version {newest}"),
        None if head.starts_with(magic) => "is a damaged checkpoint",
        None if head.starts_with(MAGIC) => "is the checkpoint of one search, and not of a batch",
        None if head.starts_with(BATCH_MAGIC) => "is the checkpoint of a batch, and not of one search",
        None => "is not a FASI checkpoint",
    };
    Err(refusal(path, cause))
}

pub(super) fn read(path: &Path) -> Result<Option<Saved>, Error> {
    let Some((version, mut reader)) = open(path, MAGIC, VERSION)? else { return Ok(None) };
    let mut rest = Vec::new();
    reader.read_to_end(&mut rest).map_err(|error| unreadable(path, error))?;
    decode(version, &rest).map(Some).ok_or_else(|| refusal(path, "is a damaged checkpoint"))
}

fn decode(version: u32, bytes: &[u8]) -> Option<Saved> {
    let (_, contents) =
        bytes.split_first_chunk::<4>().filter(|(sum, contents)| crc32fast::hash(contents).to_le_bytes() == **sum)?;
    let (saved, rest) = postcard::take_from_bytes::<Saved>(contents).ok()?;
    let samples: Vec<Sample> = match version {
        1 => rest.is_empty().then(Vec::new)?,
        _ => postcard::from_bytes(rest).ok()?,
    };
    Some(Saved { samples, ..saved })
}

pub(super) fn check_writable(path: &Path) -> Result<(), Error> {
    OutputFile::new(path, kind()).check().map_err(OutputError::into_error)
}

pub(super) fn write(path: &Path, saved: &Saved) -> Result<(), Error> {
    let contents = encoded(&(saved, &saved.samples));
    let bytes = [&MAGIC[..], &VERSION.to_le_bytes(), &crc32fast::hash(&contents).to_le_bytes(), &contents].concat();
    OutputFile::new(path, kind()).write(&bytes).map_err(OutputError::into_error)
}
