//! The files that a command writes.

use crate::failure::{Failure, bad_input};
use std::path::{Path, PathBuf};

/// Finds out now what would otherwise fail, or do harm, after a long search.
pub fn check<'a>(inputs: impl IntoIterator<Item = &'a Path>, outputs: &[&'a Option<PathBuf>]) -> Result<(), Failure> {
    let mut taken: Vec<&Path> = inputs.into_iter().collect();
    for path in outputs.iter().copied().flatten() {
        if taken.iter().any(|other| {
            other == path || other.canonicalize().is_ok_and(|other| path.canonicalize().is_ok_and(|path| path == other))
        }) {
            bad_input!("{} is named twice, and writing it would destroy it", path.display());
        }
        if path.is_dir() || path.parent().is_some_and(|folder| !folder.as_os_str().is_empty() && !folder.is_dir()) {
            bad_input!("cannot write {}: it is a folder, or its folder does not exist", path.display());
        }
        taken.push(path);
    }
    Ok(())
}

pub fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<(), Failure> {
    std::fs::write(path, contents).map_err(|error| Failure::other(format!("cannot write {}: {error}", path.display())))
}
