//! A checkpoint on disk: [`MAGIC`], the version and the CRC-32 of the contents as little-endian `u32`s, and the contents in postcard.

use super::Saved;
use crate::{Error, ErrorKind};
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

const MAGIC: &[u8; 16] = b"FASI checkpoint\n";
const VERSION: u32 = 1;

/// `None` if there is no file.
pub(super) fn read(path: &Path) -> Result<Option<Saved>, Error> {
    let refusal = |cause: &dyn std::fmt::Display| {
        Error::new(ErrorKind::InvalidInput, format!("{} {cause}; it has been left alone", path.display()))
    };
    let unreadable = |error: io::Error| refusal(&format_args!("cannot be read ({error})"));
    let mut file = match File::open(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        opened => opened.map_err(unreadable)?,
    };
    let (mut head, mut contents) = (Vec::new(), Vec::new());
    Read::by_ref(&mut file).take(MAGIC.len() as u64 + 8).read_to_end(&mut head).map_err(unreadable)?;
    let Some((&[version, sum], [])) = head.strip_prefix(MAGIC).map(|rest| rest.as_chunks::<4>()) else {
        return Err(refusal(&"is not a FASI checkpoint"));
    };
    let version = u32::from_le_bytes(version);
    if version != VERSION {
        return Err(refusal(&format_args!(
            "is a checkpoint of version {version}, and this FASI reads version {VERSION}"
        )));
    }
    file.read_to_end(&mut contents).map_err(unreadable)?;
    let saved = (crc32fast::hash(&contents).to_le_bytes() == sum).then(|| postcard::from_bytes(&contents).ok());
    saved.flatten().map(Some).ok_or_else(|| refusal(&"is a damaged checkpoint"))
}

/// Where a checkpoint is written before it takes the old one's place. A process that is killed leaves at most this one behind.
fn draft(path: &Path) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(".fasi-draft");
    name.into()
}

pub(super) fn check_writable(path: &Path) -> Result<(), Error> {
    let written = File::create(draft(path)).and_then(|_| fs::remove_file(draft(path)));
    written.map_err(|error| {
        Error::new(ErrorKind::InvalidInput, format!("cannot write the checkpoint {}: {error}", path.display()))
    })
}

/// Writes a file so that a failure or a kill leaves the old one whole.
pub fn replace_file(path: &Path, parts: &[&[u8]]) -> io::Result<()> {
    let mut file = File::create(draft(path))?;
    parts.iter().try_for_each(|part| file.write_all(part))?;
    // Otherwise a power cut could leave the new name on an empty file.
    file.sync_all()?;
    fs::rename(draft(path), path)
}

pub(super) fn write(path: &Path, saved: &Saved) -> Result<(), Error> {
    let contents = postcard::to_allocvec(saved).expect("writing to memory cannot fail");
    replace_file(path, &[MAGIC, &VERSION.to_le_bytes(), &crc32fast::hash(&contents).to_le_bytes(), &contents])
        .map_err(|error| Error::new(ErrorKind::Io, format!("cannot write the checkpoint {}: {error}", path.display())))
}
