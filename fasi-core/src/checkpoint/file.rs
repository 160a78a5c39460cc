//! A checkpoint on disk: [`MAGIC`], the version and the CRC-32 of the contents as little-endian `u32`s, and the contents in postcard.

use super::Saved;
use crate::output::{Kind, OutputError, OutputFile};
use crate::{Error, ErrorKind};
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

const MAGIC: &[u8; 16] = b"FASI checkpoint\n";
const VERSION: u32 = 1;

/// `None` if there is no file, or an empty one such as `mktemp` makes.
pub(super) fn read(path: &Path) -> Result<Option<Saved>, Error> {
    let refusal = |cause: &dyn std::fmt::Display| {
        Error::new(ErrorKind::InvalidInput, format!("{} {cause}; it has been left alone", path.display()))
    };
    let unreadable = |error: io::Error| refusal(&format_args!("cannot be read ({error})"));
    let mut file = match fs::metadata(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        Ok(found) if !found.is_file() => return Err(refusal(&"is not an ordinary file, which a checkpoint must be")),
        Ok(found) if found.len() == 0 => return Ok(None),
        _ => File::open(path).map_err(unreadable)?,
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

/// Checkpoints of any version, as a kind of output.
pub fn kind() -> Kind {
    Kind::new("a checkpoint", |head| head.starts_with(MAGIC))
}

pub(super) fn check_writable(path: &Path) -> Result<(), Error> {
    OutputFile::new(path, kind()).check().map_err(OutputError::into_error)
}

pub(super) fn write(path: &Path, saved: &Saved) -> Result<(), Error> {
    let contents = postcard::to_allocvec(saved).expect("writing to memory cannot fail");
    let bytes = [&MAGIC[..], &VERSION.to_le_bytes(), &crc32fast::hash(&contents).to_le_bytes(), &contents].concat();
    OutputFile::new(path, kind()).write(&bytes).map_err(OutputError::into_error)
}
