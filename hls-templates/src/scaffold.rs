//! The description of a kernel that the templates are filled from.

use serde::Serialize;

use crate::{Block, Host};

/// What the kernel does when it is started.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Job {
    /// It runs iterations of a swarm and returns the best point.
    Search,
    /// It returns the objective's value at each of the points that it is given.
    Evaluate,
}

/// A kernel as seen from outside: all that the scripts and drivers need to know.
#[derive(Clone, Debug, PartialEq)]
pub struct Scaffold {
    /// What drives the kernel.
    pub host: Host,
    /// What the kernel does.
    pub job: Job,
    /// How many numbers the objective gives for each point. In a search, one.
    pub outputs: usize,
    /// The FPGA, in letters, digits, `.`, `_` and `-`.
    pub part: String,
    /// The clock that the kernel is built for.
    pub clock_mhz: f64,
    /// The README's heading, in any text.
    pub title: String,
    /// A plain-text table of the predicted figures, for the README.
    pub prediction: String,
    /// Identifies the kernel, so that a driver can refuse another bitstream.
    pub fingerprint: u64,
    /// What the host writes.
    pub arguments: Block,
    /// What the host reads.
    pub results: Block,
    /// A complete arguments block for the job as emitted.
    pub defaults: Vec<u32>,
}
