//! Why a search could not start or finish.

use super::{ErrorDetail, Solution, Stop};
use crate::real::Real;
use serde::{Deserialize, Serialize};
use std::fmt;

/// Why a search could not start or finish. Its text names the cause.
#[derive(Clone, Serialize, Deserialize)]
pub struct Error {
    kind: ErrorKind,
    message: String,
    detail: Option<Box<ErrorDetail>>,
    /// How the search stood when it failed.
    so_far: Option<Box<Solution<f64>>>,
}

/// The broad cause of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The bounds or a setting cannot be used. Nothing was evaluated.
    InvalidInput,
    /// An evaluation failed where Rust would have panicked, or ran past the step cap.
    Objective,
    /// Every value was NaN or the worst infinity.
    NothingFound,
    /// The platform could not do what was asked.
    Platform,
    /// A file could not be written.
    Io,
}

impl Error {
    /// An error of your own, such as a worker's handler gives for a context that it cannot use.
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Error {
        Error { kind, message: message.into(), detail: None, so_far: None }
    }

    /// An error of the kind [`ErrorKind::InvalidInput`].
    #[doc(hidden)]
    pub fn input(message: impl fmt::Display) -> Error {
        Error::new(ErrorKind::InvalidInput, message.to_string())
    }

    /// The broad cause.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The variable, setting, line of source or checkpoint that the error is about, if it is about one.
    ///
    /// ```
    /// use fasi_core::{Error, ErrorDetail};
    ///
    /// fn field_to_highlight(error: &Error) -> Option<usize> {
    ///     if let ErrorDetail::Variable { index, .. } = error.detail()? { Some(*index) } else { None }
    /// }
    /// ```
    pub fn detail(&self) -> Option<&ErrorDetail> {
        self.detail.as_deref()
    }

    /// The same error, with what it is about.
    #[doc(hidden)]
    #[must_use]
    pub fn about(self, detail: ErrorDetail) -> Error {
        Error { detail: Some(Box::new(detail)), ..self }
    }

    /// The best that the search had found before it failed, if it had found anything. An `f32` search's numbers are
    /// widened, which keeps their values.
    ///
    /// Its [`stop`](Solution::stop) is [`Stop::Failed`]. Of a noisy search, its value is not a fresh mean, and so may be
    /// a lucky draw.
    pub fn best_so_far(&self) -> Option<&Solution<f64>> {
        self.so_far.as_deref().filter(|so_far| so_far.check_found().is_ok())
    }

    /// The same error, of a search that had come this far.
    pub(crate) fn after<T: Real>(self, so_far: Solution<T>) -> Error {
        Error { so_far: Some(Box::new(Solution { stop: Stop::Failed, ..so_far.converted() })), ..self }
    }

    pub(crate) fn so_far_mut(&mut self) -> Option<&mut Solution<f64>> {
        self.so_far.as_deref_mut()
    }
}

/// Errors are equal if their causes are, however far their searches had come.
impl PartialEq for Error {
    fn eq(&self, other: &Error) -> bool {
        self.kind == other.kind && self.message == other.message
    }
}

impl Eq for Error {}

/// Fails with [`ErrorKind::InvalidInput`] and a formatted message unless a condition holds.
///
/// An [`ErrorDetail`] may come first, as in `require!(variable.detail() => low <= high, "...")`.
#[doc(hidden)]
#[macro_export]
macro_rules! __require {
    ($detail:expr => $holds:expr, $($message:tt)*) => {
        match $holds {
            true => {}
            false => return Err($crate::Error::input(format!($($message)*)).about($detail)),
        }
    };
    ($holds:expr, $($message:tt)*) => {
        match $holds {
            true => {}
            false => return Err($crate::Error::new($crate::ErrorKind::InvalidInput, format!($($message)*))),
        }
    };
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

// `main` and `unwrap` print this form, so it is as readable as the other.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {}", self.kind, self.message)
    }
}

impl std::error::Error for Error {}
