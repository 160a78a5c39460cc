//! Errors and warnings, and the exit status.

use fasi::ErrorKind;
use std::fmt::Display;
use std::io::Write;

/// Why the command failed.
#[derive(Clone, Debug)]
pub struct Failure {
    pub message: String,
    pub status: u8,
}

impl Failure {
    /// Something that the user gave is wrong.
    pub fn input(message: impl Display) -> Failure {
        Failure { message: message.to_string(), status: 2 }
    }

    pub fn is_bad_input(&self) -> bool {
        self.status == 2
    }

    pub fn other(message: impl Display) -> Failure {
        Failure { message: message.to_string(), status: 1 }
    }
}

impl From<fasi::Error> for Failure {
    fn from(error: fasi::Error) -> Failure {
        match error.kind() {
            ErrorKind::InvalidInput | ErrorKind::Objective => Failure::input(error),
            _ => Failure::other(error),
        }
    }
}

impl From<fasi_table::Error> for Failure {
    fn from(error: fasi_table::Error) -> Failure {
        Failure::input(error)
    }
}

/// Fails with status 2 and a formatted message.
macro_rules! bad_input {
    ($($message:tt)*) => {
        return Err($crate::failure::Failure::input(format!($($message)*)))
    };
}
pub(crate) use bad_input;

/// Writes a message to stderr. It may quote a user's file, so control characters are made harmless.
pub fn tell(level: &str, message: &str) {
    let printable: String =
        message.chars().map(|c| if c.is_control() && c != '\n' { char::REPLACEMENT_CHARACTER } else { c }).collect();
    // If stderr is closed there is nobody left to tell.
    _ = writeln!(std::io::stderr(), "{level}: {printable}");
}
