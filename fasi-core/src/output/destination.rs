//! What a path leads to.

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

pub(super) enum Destination {
    /// An ordinary file or the place for one, by a path that has no links.
    File { path: PathBuf, old: Option<Metadata> },
    /// This process's stdout or stderr. To replace a file behind it would lose what has been printed.
    Printed(File),
    /// A pipe or a device.
    Stream,
}

impl Destination {
    pub fn of(path: &Path) -> io::Result<Destination> {
        let old = match fs::metadata(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            found => Some(found?),
        };
        if let Some(stream) = old.as_ref().and_then(standard_stream) {
            return Ok(Destination::Printed(stream));
        }
        match &old {
            Some(old) if old.is_dir() => Err(io::Error::other("it is a folder")),
            Some(old) if !old.is_file() => Ok(Destination::Stream),
            _ => Ok(Destination::File { path: without_links(path)?, old }),
        }
    }
}

/// Unlike `canonicalize`, it follows a link to a file that does not exist yet.
fn without_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..MOST_LINKS {
        let ends_as_a_folder = path.to_string_lossy().ends_with(std::path::is_separator);
        let name = path.file_name().filter(|_| !ends_as_a_folder);
        let name = name.ok_or_else(|| io::Error::other("it is not the name of a file"))?;
        let folder = path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
        let folder = folder.canonicalize().map_err(|error| match error.kind() {
            ErrorKind::NotFound => io::Error::other(format!("there is no folder {}", folder.display())),
            _ => error,
        })?;
        match fs::read_link(folder.join(name)) {
            Ok(target) => path = folder.join(target),
            Err(_) => return Ok(folder.join(name)),
        }
    }
    Err(io::Error::other("its links go round in a circle"))
}

/// Whether two paths lead to one ordinary file, or to the place for one.
pub fn is_same_file(first: &Path, second: &Path) -> bool {
    match (fs::metadata(first), fs::metadata(second)) {
        #[cfg(unix)]
        (Ok(first), Ok(second)) => first.is_file() && is_same_inode(&first, &second),
        _ => without_links(first).is_ok_and(|first| without_links(second).is_ok_and(|second| first == second)),
    }
}

#[cfg(unix)]
fn is_same_inode(first: &Metadata, second: &Metadata) -> bool {
    use std::os::unix::fs::MetadataExt;
    first.dev() == second.dev() && first.ino() == second.ino()
}

#[cfg(unix)]
fn standard_stream(file: &Metadata) -> Option<File> {
    use std::os::fd::AsFd;
    let streams = [io::stdout().as_fd().try_clone_to_owned(), io::stderr().as_fd().try_clone_to_owned()];
    let is_it = |stream: &File| stream.metadata().is_ok_and(|stream| is_same_inode(&stream, file));
    streams.into_iter().flatten().map(File::from).find(is_it)
}

#[cfg(not(unix))]
fn standard_stream(_: &Metadata) -> Option<File> {
    None
}
