//! What can go wrong with a program, and how it is worded.

use std::io;
use std::path::Path;
use std::process::ExitStatus;
use std::time::Duration;

/// The most that a program may print for one point, blank lines included.
pub const MAX_ANSWER_BYTES: usize = 1 << 20;

pub const BUFFERING_ADVICE: &str = "it may be buffering, so have it read one line at a time and flush each line \
    that it prints (python3 -u, fflush(stdout) in C, mawk -W interactive)";

/// Why a program could not be started, or gave no answer for a point.
#[derive(Debug, thiserror::Error)]
pub enum SimulatorError {
    #[error("the command is empty; give a program and its arguments")]
    EmptyCommand,
    #[error("the command has a quote that is not closed, or ends in a backslash")]
    UnclosedQuote,
    #[error("the command runs without a shell, so `{0}` has no effect; quote it, or write the command as sh -c '...'")]
    ShellOperator(char),
    #[error("cannot start `{}`: {cause}{}", excerpt(.program), advice_on_starting(.program, .cause))]
    CannotStart { program: String, cause: io::Error },
    #[error("at the point `{point}`, the program {fault}")]
    Failed { point: String, fault: Fault },
}

impl SimulatorError {
    /// Whether the program cannot be started, or is out of step so that its earlier answers cannot be trusted.
    pub fn is_fatal(&self) -> bool {
        self.is_out_of_step() || !matches!(self, SimulatorError::Failed { .. })
    }

    pub fn is_out_of_step(&self) -> bool {
        matches!(self, SimulatorError::Failed { fault: Fault::Extra(_) | Fault::Unasked(_), .. })
    }
}

/// What a running copy did wrong.
#[derive(Debug, thiserror::Error)]
pub enum Fault {
    #[error("{}", ending(.0))]
    Ended(ExitStatus),
    #[error("closed its output without answering")]
    ClosedOutput,
    #[error("gave no answer within the timeout of {0:?}")]
    TimedOut(Duration),
    #[error("gave no answer within the timeout of {0:?}, and has given none so far; {BUFFERING_ADVICE}")]
    NeverAnswered(Duration),
    #[error("printed `{}`, where `{}` is not a number; print messages to stderr", excerpt(.line), excerpt(.word))]
    NotANumber { line: String, word: String },
    #[error(
        "printed `{}`, which is {found} number{}, not {wanted}; --objectives, --constraints and --equalities say how many to expect",
        excerpt(.line), if *.found == 1 { "" } else { "s" }
    )]
    WrongCount { line: String, found: usize, wanted: usize },
    #[error("printed more than {} MiB without completing a line of numbers", MAX_ANSWER_BYTES >> 20)]
    EndlessLine,
    #[error("printed `{}` after its answer; print one line for each point, and the rest to stderr", excerpt(.0))]
    Extra(String),
    #[error(
        "printed `{}` before it had read the point's whole line; print one line for each line read, and the rest to \
         stderr",
        excerpt(.0)
    )]
    Unasked(String),
    #[error("could not be reached: {0}")]
    Io(#[from] io::Error),
}

impl Fault {
    pub fn at(self, request: &str) -> SimulatorError {
        SimulatorError::Failed { point: shortened(request, 1000), fault: self }
    }
}

fn ending(status: &ExitStatus) -> String {
    match status.code() {
        Some(code) => format!("exited with status {code} instead of answering"),
        None => format!("was killed by {}", status.to_string().replace("signal:", "signal")),
    }
}

fn advice_on_starting(program: &str, cause: &io::Error) -> String {
    let exists = Path::new(program).is_file();
    match cause.kind() {
        io::ErrorKind::NotFound if exists && program.contains('/') => {
            "; check the interpreter on its #! line, and that the line does not end in CRLF".to_owned()
        }
        io::ErrorKind::NotFound if exists => format!("; for the file in this folder write ./{}", excerpt(program)),
        io::ErrorKind::NotFound if program.contains(['=', '$', '~', '*']) => {
            "; for variables, `~` and wildcards, write the command as sh -c '...'".to_owned()
        }
        io::ErrorKind::PermissionDenied if exists => "; make it executable, or name its interpreter first".to_owned(),
        _ => String::new(),
    }
}

fn excerpt(text: &str) -> String {
    shortened(text, 80)
}

/// The start of the text, safe to print on one line.
fn shortened(text: &str, max_chars: usize) -> String {
    let mut chars = text.trim().chars();
    let mut shown = String::new();
    for c in chars.by_ref().take(max_chars) {
        if c.is_control() { shown.extend(c.escape_default()) } else { shown.push(c) }
    }
    if chars.next().is_some() { shown + "..." } else { shown }
}
