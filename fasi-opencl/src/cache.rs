//! Keeps compiled programs on disk. Any file may be deleted at any time.
//!
//! A file is [`HEADER`], the SHA-256 of the driver's binary, and the binary. Its name is the SHA-256
//! of all that went into the compiler.

use sha2::{Digest, Sha256};
use std::cmp::Reverse;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::SystemTime;

/// A file of another version is a miss, and is replaced.
const HEADER: &[u8] = b"FASI OpenCL program, version 1\n";
const EXTENSION: &str = "clbin";
/// Past this, the programs that have gone longest unused are deleted.
const MOST_BYTES: u64 = 256 << 20;

pub struct Cache {
    folder: PathBuf,
    most_bytes: u64,
}

pub struct Entry<'a> {
    cache: &'a Cache,
    path: PathBuf,
}

impl Cache {
    /// In `FASI_CACHE_DIR`, or else the user's cache folder. There is none if the variable is empty.
    pub fn of_this_user() -> Option<Cache> {
        let root = match std::env::var_os("FASI_CACHE_DIR") {
            Some(path) => (!path.is_empty()).then(|| PathBuf::from(path))?,
            None => dirs::cache_dir()?.join("fasi"),
        };
        Some(Cache { folder: root.join("opencl"), most_bytes: MOST_BYTES })
    }

    pub fn entry(&self, inputs: &[&str]) -> Entry<'_> {
        let key = inputs.iter().fold(Sha256::new(), |key, input| key.chain_update(input).chain_update([0]));
        Entry { cache: self, path: self.folder.join(format!("{:x}.{EXTENSION}", key.finalize())) }
    }

    fn trim(&self) -> io::Result<()> {
        let paths = fs::read_dir(&self.folder)?.filter_map(|entry| Some(entry.ok()?.path()));
        let describe =
            |path: PathBuf| fs::metadata(&path).and_then(|file| Ok((Reverse(file.modified()?), file.len(), path))).ok();
        let mut files: Vec<_> =
            paths.filter(|path| path.extension() == Some(EXTENSION.as_ref())).filter_map(describe).collect();
        files.sort();
        let mut total = 0;
        for (_, bytes, path) in files {
            total += bytes;
            if total > self.most_bytes {
                fs::remove_file(path)?;
            }
        }
        Ok(())
    }
}

impl Entry<'_> {
    /// Drivers may crash on a damaged binary, so none reaches them.
    pub fn load(&self) -> Option<Vec<u8>> {
        let contents = fs::read(&self.path).ok()?;
        let (sum, binary) = contents.strip_prefix(HEADER)?.split_first_chunk::<32>()?;
        _ = File::open(&self.path).and_then(|file| file.set_modified(SystemTime::now()));
        (Sha256::digest(binary)[..] == sum[..] && !binary.is_empty()).then(|| binary.to_vec())
    }

    /// Other processes see the whole file or none of it.
    pub fn store(&self, binary: &[u8]) -> io::Result<()> {
        fs::create_dir_all(&self.cache.folder)?;
        let mut file = tempfile::NamedTempFile::new_in(&self.cache.folder)?;
        file.write_all(&[HEADER, &Sha256::digest(binary), binary].concat())?;
        file.persist(&self.path)?;
        self.cache.trim()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_whole_file_for_the_same_inputs_is_a_hit() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache { folder: folder.path().join("new"), most_bytes: MOST_BYTES };
        let entry = cache.entry(&["ab", "c"]);
        entry.store(b"binary").unwrap();
        assert_eq!(entry.load().unwrap(), b"binary");
        assert_eq!(cache.entry(&["a", "bc"]).load(), None);
        let whole = fs::read(&entry.path).unwrap();
        for position in 0..whole.len() {
            let mut flipped = whole.clone();
            flipped[position] ^= 1;
            for damaged in [&flipped, &whole[..position]] {
                fs::write(&entry.path, damaged).unwrap();
                assert_eq!(entry.load(), None, "at byte {position}");
            }
        }
    }

    #[test]
    fn the_longest_unused_programs_make_room_and_other_files_stay() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache { folder: folder.path().to_owned(), most_bytes: 2500 };
        fs::write(folder.path().join("notes.txt"), [0; 5000]).unwrap();
        let entries = ["used", "unused", "new"].map(|name| cache.entry(&[name]));
        for entry in &entries[..2] {
            entry.store(&[7; 1000]).unwrap();
            File::open(&entry.path).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
        }
        entries[0].load().unwrap();
        entries[2].store(&[7; 1000]).unwrap();
        assert_eq!(entries.map(|entry| entry.path.exists()), [true, false, true]);
        assert!(folder.path().join("notes.txt").exists());
    }
}
