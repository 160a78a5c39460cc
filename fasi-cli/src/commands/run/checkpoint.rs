//! `--checkpoint`, for one search or a batch.

use super::Run;
use crate::failure::{Failure, tell};
use crate::output::files::OutputFiles;
use crate::settings::given;
use fasi::Checkpoint;
use fasi_core::output::OutputFile;
use fasi_core::platform::checkpoint_kind;
use std::time::Duration;

/// With `--command`, checkpoints are frequent, because the program may fail at any time and its evaluations cost far
/// more than a checkpoint.
const PROGRAM_INTERVAL: Duration = Duration::from_secs(1);

pub fn claim(run: &Run, outputs: &mut OutputFiles) -> Result<Option<OutputFile>, Failure> {
    outputs.optional(run.checkpoint.as_deref(), checkpoint_kind())
}

/// Opens the checkpoint. This may empty the file, so it is called only after every other flag has been checked.
pub fn begin(run: &Run, file: &OutputFile) -> Result<Checkpoint, Failure> {
    // Only `--force` lets another kind of file come this far.
    if file.is_foreign().is_ok_and(|is_foreign| is_foreign) {
        file.write(&[])?;
    }
    let path = file.path();
    if path.metadata().is_ok_and(|file| file.len() > 0) {
        let what = if run.is_batch() {
            "the runs that it holds are printed and not run again"
        } else {
            "the search goes on from it if it can; the limits count from the search's start"
        };
        tell("note", &format!("{} exists, so {what}", path.display()));
    }
    let checkpoint = Checkpoint::new(path).label(run.problem.command.as_deref().unwrap_or_default());
    let checkpoint = if run.trust_values { checkpoint.trust_values() } else { checkpoint };
    let interval = run.checkpoint_every.or(run.problem.command.as_ref().map(|_| PROGRAM_INTERVAL));
    Ok(given(checkpoint, interval, Checkpoint::every))
}
