//! New contents, written beside the old file and then renamed over it.

use super::destination::Destination;
use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

/// Contents that are ready to take a file's place. If it is dropped instead, nothing has changed.
pub struct Draft<'a>(Pending<'a>);

enum Pending<'a> {
    Rename(Temporary, PathBuf),
    /// A stream cannot be replaced, and has no old contents to keep.
    Send(File, &'a [u8]),
}

impl<'a> Draft<'a> {
    /// Writes the contents, but not yet under this name.
    pub fn new(path: &Path, contents: &'a [u8]) -> io::Result<Draft<'a>> {
        Ok(Draft(match Destination::of(path)? {
            Destination::Printed(stream) => Pending::Send(stream, contents),
            Destination::Stream => Pending::Send(File::options().write(true).open(path)?, contents),
            Destination::File { path, old } => {
                let mut temporary = Temporary::beside(&path, old.as_ref())?;
                temporary.file.write_all(contents)?;
                // Otherwise a power cut could leave the new name on an empty file.
                temporary.file.sync_all()?;
                Pending::Rename(temporary, path)
            }
        }))
    }

    /// Gives it the name.
    pub fn commit(self) -> io::Result<()> {
        match self.0 {
            Pending::Rename(temporary, path) => fs::rename(&temporary.path, path),
            Pending::Send(mut stream, contents) => stream.write_all(contents),
        }
    }

    /// Shows that a draft can be written, and clears away those that killed processes left for this file.
    ///
    /// A pipe is not tried, since its reader would take that for the whole output.
    pub fn rehearse(path: &Path) -> io::Result<()> {
        let Destination::File { path, old } = Destination::of(path)? else { return Ok(()) };
        let prefix = prefix_for(&path);
        for entry in fs::read_dir(path.with_file_name("")).into_iter().flatten().flatten() {
            let is_draft = entry.file_name().to_string_lossy().starts_with(&prefix)
                && entry.file_type().is_ok_and(|kind| kind.is_file());
            if is_draft && File::open(entry.path()).is_ok_and(|draft| draft.try_lock().is_ok()) {
                _ = fs::remove_file(entry.path());
            }
        }
        // A disk that is full still takes an empty file.
        Temporary::beside(&path, old.as_ref())?.file.write_all(b"\n")
    }
}

/// It holds a checksum of the file's name, which may itself be as long as a name can be.
fn prefix_for(path: &Path) -> String {
    format!(".fasi-draft-{:08x}-", crc32fast::hash(path.file_name().unwrap_or_default().as_encoded_bytes()))
}

/// A new file, which is locked while its process lives and removed unless it has been renamed.
struct Temporary {
    file: File,
    path: PathBuf,
}

impl Temporary {
    fn beside(target: &Path, old: Option<&Metadata>) -> io::Result<Temporary> {
        if let Some(old) = old {
            // A rename would pay no heed to the file's own permissions.
            if old.permissions().readonly() {
                return Err(io::Error::new(ErrorKind::PermissionDenied, "it is read-only"));
            }
            File::options().write(true).open(target)?;
        }
        let temporary = Temporary::create(target)?;
        // Where there are no locks, no draft is taken for an abandoned one either.
        _ = temporary.file.try_lock();
        if let Some(old) = old {
            temporary.inherit(old);
        }
        Ok(temporary)
    }

    fn create(target: &Path) -> io::Result<Temporary> {
        loop {
            let path = target.with_file_name(format!("{}{:016x}", prefix_for(target), unique_number()));
            match File::create_new(&path) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
                created => return Ok(Temporary { file: created?, path }),
            }
        }
    }

    /// As far as it can: only root may give a file away, and some file systems keep no permissions.
    fn inherit(&self, old: &Metadata) {
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            _ = fchown(&self.file, None, Some(old.gid()));
            _ = fchown(&self.file, Some(old.uid()), None);
        }
        _ = self.file.set_permissions(old.permissions());
    }
}

fn unique_number() -> u64 {
    std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), std::process::id())
}

impl Drop for Temporary {
    fn drop(&mut self) {
        _ = fs::remove_file(&self.path);
    }
}
