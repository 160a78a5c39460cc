//! The checkpoint of a batch: [`BATCH_MAGIC`], the version as a little-endian `u32`, a frame that says which batch it
//! is, and a frame for each finished run. Runs are only ever appended, so each costs the same.

use super::file::{self, BATCH_MAGIC, refusal};
use super::frames::{self, Next};
use super::identity::Identity;
use super::recheck::Recheck;
use super::record::Record;
use super::{Checkpoint, encoded};
use crate::batch::Entry;
use crate::frame::Frame;
use crate::output::{OutputError, OutputFile};
use crate::settings::{Course, Settings};
use crate::{Error, ErrorKind, Real, Solution};
use serde::{Deserialize, Serialize};
use std::fs::{File, TryLockError};
use std::io::{self, BufReader, Seek, SeekFrom, Write};
use std::iter::Peekable;
use std::path::Path;
use std::time::Instant;

const VERSION: u32 = 1;
/// The best points of so many stored runs of a closure are evaluated again.
const RECHECKED_RUNS: usize = 3;

#[derive(Serialize, Deserialize)]
struct Header {
    identity: Identity,
    seed: u64,
}

/// A batch's checkpoint in use.
pub(crate) struct Journal {
    checkpoint: Checkpoint,
    file: File,
    /// The index of each run that is yet to be recalled, in order, with where its frame begins.
    stored: Peekable<std::vec::IntoIter<(u64, u64)>>,
    /// Where an unfinished frame may begin. It is cut off only when there is something to add.
    torn_from: Option<u64>,
    recalled: usize,
    last_synced: Instant,
}

impl Checkpoint {
    /// The seed of the batch in the file, if there is one.
    #[doc(hidden)]
    pub fn stored_batch_seed(&self) -> Option<u64> {
        Some(read_header(&self.path).ok()??.0.seed)
    }
}

fn damaged(path: &Path) -> Error {
    refusal(path, "is a damaged checkpoint")
}

fn unwritable(path: &Path, cause: io::Error) -> Error {
    Error::new(ErrorKind::Io, format!("cannot write {}: {cause}", path.display()))
}

/// `None` if there is no batch yet.
fn read_header(path: &Path) -> Result<Option<(Header, BufReader<File>)>, Error> {
    let Some((_, mut reader)) = file::open(path, BATCH_MAGIC, VERSION)? else { return Ok(None) };
    match frames::next(&mut reader).map_err(|error| file::unreadable(path, error))? {
        Next::Whole(contents) => Ok(Some((postcard::from_bytes(&contents).map_err(|_| damaged(path))?, reader))),
        Next::End | Next::Damaged => Err(damaged(path)),
    }
}

impl Journal {
    pub fn open<T: Real>(
        checkpoint: Checkpoint,
        settings: &Settings<'_, T>,
        course: &Course<T>,
        frame: &Frame<T>,
        seed: u64,
    ) -> Result<Journal, Error> {
        let path = &*checkpoint.path;
        let header = Header { identity: Identity::of_batch(settings, course, frame, &checkpoint.label), seed };
        let is_new = read_header(path)?.is_none();
        let output = OutputFile::new(path, file::kind());
        output.check().map_err(OutputError::into_error)?;
        if is_new {
            let first = frames::frame(&encoded(&header)).map_err(|error| unwritable(path, error))?;
            output
                .write(&[&BATCH_MAGIC[..], &VERSION.to_le_bytes(), &first].concat())
                .map_err(OutputError::into_error)?;
        }
        let file = File::options().read(true).write(true).open(path).map_err(|error| unwritable(path, error))?;
        // A file system that has no locks gives another error, and is trusted.
        if let Err(TryLockError::WouldBlock) = file.try_lock() {
            return Err(refusal(path, "is in use by a batch that is still running"));
        }
        let mut journal = Journal {
            checkpoint,
            file,
            stored: Vec::new().into_iter().peekable(),
            torn_from: None,
            recalled: 0,
            last_synced: Instant::now(),
        };
        journal.list_stored(&header).map(|()| journal)
    }

    fn list_stored(&mut self, wanted: &Header) -> Result<(), Error> {
        let path = &*self.checkpoint.path;
        let (header, mut reader) = read_header(path)?.ok_or_else(|| damaged(path))?;
        let difference = wanted.identity.differences(&header.identity).next();
        if let Some(difference) = difference.or((header.seed != wanted.seed).then_some("seed")) {
            return Err(refusal(path, format!("is the checkpoint of another batch, with a different {difference}")));
        }
        let mut end = reader.stream_position().map_err(|error| file::unreadable(path, error))?;
        let mut stored = Vec::new();
        loop {
            match frames::next(&mut reader).map_err(|error| file::unreadable(path, error))? {
                Next::Whole(contents) => {
                    let record: Record = postcard::from_bytes(&contents).map_err(|_| damaged(path))?;
                    stored.push((record.index, end));
                    end += frames::size(&contents);
                }
                Next::End => break,
                Next::Damaged => return Err(damaged(path)),
            }
        }
        stored.sort_unstable();
        self.stored = stored.into_iter().peekable();
        self.torn_from = Some(end);
        Ok(())
    }

    /// A run's result, if it is stored. Runs must be asked for in order.
    pub fn recall<'a, T: Real>(
        &mut self,
        entry: &Entry<'a, T>,
        settings: &Settings<'a, T>,
    ) -> Result<Option<Solution<T>>, Error> {
        let index = entry.index as u64;
        while self.stored.next_if(|(stored, _)| *stored < index).is_some() {}
        let Some((_, offset)) = self.stored.next_if(|(stored, _)| *stored == index) else { return Ok(None) };
        let path = &*self.checkpoint.path;
        let found = self.file.seek(SeekFrom::Start(offset)).and_then(|_| frames::next(&mut BufReader::new(&self.file)));
        let Next::Whole(contents) = found.map_err(|error| file::unreadable(path, error))? else {
            return Err(damaged(path));
        };
        let record: Record = postcard::from_bytes(&contents).map_err(|_| damaged(path))?;
        if let Some(difference) = record.difference(entry, settings) {
            let cause =
                format!("is the checkpoint of another batch, whose run {} has a different {difference}", index + 1);
            return Err(refusal(path, cause));
        }
        let best = record.best();
        let found: Solution<T> = record.into_solution(settings.is_maximised).ok_or_else(|| damaged(path))?;
        self.recalled += 1;
        if let Some(recheck) = Recheck::of(&self.checkpoint, entry.run.objective_in(settings), settings)
            && self.recalled <= RECHECKED_RUNS
        {
            recheck.result(&best, found.standard_error)?;
        }
        Ok(Some(found))
    }

    /// The run outlasts a kill at once, and a power cut once the checkpoint's interval has passed.
    pub fn append(&mut self, record: &Record) -> Result<(), Error> {
        let mut write = || {
            if let Some(end) = self.torn_from.take() {
                self.file.set_len(end)?;
            }
            self.file.seek(SeekFrom::End(0))?;
            self.file.write_all(&frames::frame(&encoded(record))?)
        };
        write().map_err(|error| unwritable(&self.checkpoint.path, error))?;
        if self.last_synced.elapsed() >= self.checkpoint.interval { self.sync() } else { Ok(()) }
    }

    pub fn sync(&mut self) -> Result<(), Error> {
        self.file.sync_data().map_err(|error| unwritable(&self.checkpoint.path, error))?;
        self.last_synced = Instant::now();
        Ok(())
    }
}

impl Drop for Journal {
    fn drop(&mut self) {
        // A child process that is being started shares the lock, and would keep it for a moment.
        _ = self.file.unlock();
    }
}
