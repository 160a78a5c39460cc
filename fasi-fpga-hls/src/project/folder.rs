//! Writes a project over an earlier one, and knows from a list of checksums which files have been edited.

use crate::refusal;
use fasi_core::output::Draft;
use fasi_core::{Error, ErrorKind};
use sha2::{Digest, Sha256};
use std::collections::BTreeMap;
use std::path::{Component, Path};
use std::{fs, io};

const LIST: &str = ".fasi-files";
/// A list of another version vouches for nothing.
const HEADER: &str = "# The files that FASI wrote here, version 1";

#[derive(PartialEq)]
pub enum EditedFiles {
    Keep,
    Replace,
}

/// Line ends do not count, since a checkout may change them.
fn checksum(bytes: &[u8]) -> String {
    format!("{:x}", bytes.split(|byte| *byte == b'\r').fold(Sha256::new(), Sha256::chain_update).finalize())
}

pub fn write(folder: &Path, files: &[(String, String)], edited: EditedFiles) -> Result<(), Error> {
    let list = fs::read_to_string(folder.join(LIST)).unwrap_or_default();
    let entries = list.strip_prefix(HEADER).unwrap_or_default().lines().filter_map(|line| line.split_once("  "));
    let is_inside = |path: &str| Path::new(path).components().all(|part| matches!(part, Component::Normal(_)));
    let written: BTreeMap<&str, &str> =
        entries.map(|(sum, path)| (path, sum)).filter(|(path, _)| is_inside(path)).collect();
    let present = |path: &str| {
        fs::symlink_metadata(folder.join(path)).ok().map(|_| checksum(&fs::read(folder.join(path)).unwrap_or_default()))
    };
    let is_edited = |(path, text): &&(String, String)| {
        present(path)
            .is_some_and(|sum| written.get(path.as_str()) != Some(&sum.as_str()) && sum != checksum(text.as_bytes()))
    };
    let conflicts: Vec<&str> = files.iter().filter(is_edited).map(|(path, _)| path.as_str()).collect();
    if edited == EditedFiles::Keep && !conflicts.is_empty() {
        return Err(refusal(format!(
            "nothing was written, since these files in {} are not as FASI left them: {}; choose another folder, or ask to overwrite them",
            folder.display(),
            conflicts.join(", ")
        )));
    }
    let sums = files.iter().map(|(path, text)| format!("{}  {path}\n", checksum(text.as_bytes())));
    let new_list = (LIST.to_owned(), format!("{HEADER}\n{}", sums.collect::<String>()));
    let unwritten = |path: &str, error: io::Error| {
        Error::new(ErrorKind::Io, format!("cannot write {}: {error}", folder.join(path).display()))
    };
    // All are drafted before any is replaced, so that a full disk does not leave half of each project.
    let mut drafts = Vec::new();
    for (path, text) in files.iter().chain([&new_list]) {
        let drafted = draft(&folder.join(path), text).map_err(|error| unwritten(path, error))?;
        drafts.extend(drafted.map(|draft| (path, draft)));
    }
    for (path, draft) in drafts {
        draft.commit().map_err(|error| unwritten(path, error))?;
    }
    // Another board's scripts would only mislead.
    let left_over = written
        .into_iter()
        .filter(|(path, sum)| files.iter().all(|file| file.0 != *path) && present(path).as_deref() == Some(sum));
    left_over.for_each(|(path, _)| _ = fs::remove_file(folder.join(path)));
    Ok(())
}

/// A file that is already right keeps its date, so that `make` does not synthesise again.
fn draft<'a>(path: &Path, text: &'a str) -> io::Result<Option<Draft<'a>>> {
    if fs::read(path).is_ok_and(|old| old == text.as_bytes()) {
        return Ok(None);
    }
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    Draft::rehearse(path)?;
    Draft::new(path, text.as_bytes()).map(Some)
}
