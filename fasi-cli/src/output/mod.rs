//! What the commands print, and the files that they write.

pub mod files;
pub mod kinds;
pub mod plot;
pub mod progress;
pub mod report;
pub mod tabular;
pub mod workers;

use crate::failure::Failure;
use std::io::Write;

#[derive(clap::Args)]
pub struct FormatFlags {
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
}

pub fn print(output: &str) -> Result<(), Failure> {
    printed(writeln!(std::io::stdout(), "{output}"))
}

/// Turns the outcome of a write to stdout into the command's. A reader such as `head` may close the pipe early, and
/// that is not a failure.
pub fn printed(outcome: std::io::Result<()>) -> Result<(), Failure> {
    match outcome {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => {
            Err(Failure::other(format!("cannot write the result: {error}")))
        }
        _ => Ok(()),
    }
}
