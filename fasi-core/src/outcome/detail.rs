//! What an error is about, in a form that a program can match on.

use serde::{Deserialize, Serialize};
use std::fmt;
use std::path::PathBuf;

/// What an [`Error`](crate::Error) is about; see [`Error::detail`](crate::Error::detail).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum ErrorDetail {
    /// The bounds, the scale or the start of one variable cannot be used.
    #[non_exhaustive]
    Variable {
        /// Its index in a position. The error's text counts variables from 1, so it says one more.
        index: usize,
    },
    /// A setting of the search or of its algorithm cannot be used.
    #[non_exhaustive]
    Setting {
        /// The name of the method or the knob that sets it, such as `population` or `beta_end`.
        name: String,
    },
    /// An annotated objective or move failed where Rust would have panicked, or ran past the step cap.
    #[non_exhaustive]
    Fault {
        /// The source file.
        file: String,
        /// The line, from 1.
        line: u32,
        /// The column, from 1.
        column: u32,
        /// The point that was being evaluated, if the platform could tell.
        position: Option<Vec<f64>>,
    },
    /// A checkpoint was refused, and has been left alone.
    #[non_exhaustive]
    Checkpoint {
        /// Its file.
        path: PathBuf,
        /// Why it was refused.
        problem: CheckpointProblem,
    },
}

/// Why a checkpoint was refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum CheckpointProblem {
    /// The file cannot be read.
    Unreadable,
    /// The file is not a checkpoint.
    NotACheckpoint,
    /// The file has been cut short or altered.
    Damaged,
    /// A later FASI wrote it.
    UnknownVersion,
    /// It belongs to another search or batch, or the objective now gives other values.
    OtherSearch,
    /// A batch that is still running has it.
    InUse,
}

impl ErrorDetail {
    pub(crate) fn setting(name: &str) -> ErrorDetail {
        ErrorDetail::Setting { name: name.to_owned() }
    }
}

/// A variable by its index. Every message names variables through this, so all of them count from 1.
#[derive(Clone, Copy)]
pub(crate) struct Variable(pub usize);

impl fmt::Display for Variable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "variable {}", self.0 as u128 + 1)
    }
}

impl Variable {
    pub fn detail(self) -> ErrorDetail {
        ErrorDetail::Variable { index: self.0 }
    }
}
