//! The checkpoint of a batch. After the file's head come a [frame](super::frames) with the [`Header`], and a frame with a
//! [`Record`] for each finished run. Runs are only ever appended, so each costs the same.

use super::file::{self, BATCH_MAGIC, damaged, encoded, unreadable};
use super::frames::{self, Next};
use super::{Identity, Improvement, Schedule};
use crate::outcome::Error;
use serde::{Deserialize, Serialize};
use std::fs::File;
use std::io::{self, BufReader};
use std::path::Path;
use std::time::Duration;

const VERSION: u32 = 1;

/// Which batch it is.
#[derive(Serialize, Deserialize)]
pub struct Header {
    pub identity: Identity,
    pub seed: u64,
}

/// A finished run.
#[derive(Serialize, Deserialize)]
pub struct Record {
    /// The run's position in the batch.
    pub index: u64,
    /// The checksum of its bounds, start and data.
    pub problem: u32,
    /// The checksum of an annotated objective's outputs at the best point.
    pub witness: u32,
    pub seed: u64,
    pub value: f64,
    pub violation: f64,
    pub standard_error: Option<f64>,
    pub position: Vec<f64>,
    pub constraints: Vec<f64>,
    pub evaluations: u64,
    pub gradients: u64,
    pub iterations: u64,
    pub elapsed: Duration,
    /// The name of the variant of `Stop`.
    pub stop: String,
    pub schedule: Option<Schedule>,
    pub device: Option<DeviceReport>,
    pub history: Vec<Improvement>,
    pub front: Vec<Tradeoff>,
    /// The name of the variant of `Engine`.
    pub engine: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct DeviceReport {
    pub initialisation: Duration,
    pub transfer: Duration,
    pub kernel: Duration,
    pub group_size: usize,
}

#[derive(Serialize, Deserialize)]
pub struct Tradeoff {
    pub values: Vec<f64>,
    pub position: Vec<f64>,
}

/// The bytes of a file that holds no run yet.
pub fn empty_file(header: &Header) -> io::Result<Vec<u8>> {
    Ok([&BATCH_MAGIC[..], &VERSION.to_le_bytes(), &frames::frame(&encoded(header))?].concat())
}

/// The header, and a reader at the first record. `None` means that there is no batch in the file yet.
pub fn read_header(path: &Path) -> Result<Option<(Header, BufReader<File>)>, Error> {
    let Some((_, mut reader)) = file::open(path, BATCH_MAGIC, VERSION)? else { return Ok(None) };
    match frames::next(&mut reader).map_err(|error| unreadable(path, error))? {
        Next::Whole(contents) => Ok(Some((postcard::from_bytes(&contents).map_err(|_| damaged(path))?, reader))),
        Next::End | Next::Damaged => Err(damaged(path)),
    }
}
