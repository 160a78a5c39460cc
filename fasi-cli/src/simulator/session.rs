//! The exchange of lines with one copy.
//!
//! The newline of a request is held back until the copy has read the numbers. Whatever it printed
//! until then belongs to no point or to an earlier one, and so is never taken for this answer.

use super::error::{BUFFERING_ADVICE, Fault, MAX_ANSWER_BYTES};
use super::line;
use super::process::Process;
use std::io::Write;
use std::sync::Once;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

const ADVISE_AFTER: Duration = Duration::from_secs(10);
/// How often a silent copy is checked on: its descendants may hold its output open after it dies.
const CHECK_EVERY: Duration = Duration::from_millis(50);
/// How long a copy may take to exit after it closes its output.
const EXIT_WITHIN: Duration = Duration::from_secs(2);

/// What a process did while it was waited for.
#[cfg_attr(not(unix), expect(dead_code, reason = "no process is started there"))]
pub enum Event {
    Printed,
    /// It has read all that it was sent, or at least has room for more where the system cannot tell.
    WantsInput,
    ClosedInput,
    /// It will print no more.
    Ended,
    Nothing,
}

pub enum Reply {
    Answered,
    AnsweredAndExited,
    /// It exited cleanly after earlier answers, so a fresh copy should be asked.
    Retired,
}

/// How long the copies of a pool are waited for.
pub struct AnswerTimeout {
    timeout: Option<Duration>,
    any_answered: AtomicBool,
    advice: Once,
}

impl AnswerTimeout {
    pub fn new(timeout: Option<Duration>) -> AnswerTimeout {
        AnswerTimeout { timeout, any_answered: AtomicBool::new(false), advice: Once::new() }
    }

    /// How much longer to wait before asking again.
    fn next_wait(&self, waited: Duration) -> Result<Duration, Fault> {
        let any_answered = self.any_answered.load(Relaxed);
        match self.timeout {
            Some(timeout) if waited < timeout => Ok(CHECK_EVERY.min(timeout - waited)),
            Some(timeout) if any_answered => Err(Fault::TimedOut(timeout)),
            Some(timeout) => Err(Fault::NeverAnswered(timeout)),
            None => {
                if !any_answered && waited >= ADVISE_AFTER {
                    self.advice.call_once(advise);
                }
                Ok(CHECK_EVERY)
            }
        }
    }
}

fn advise() {
    _ = writeln!(std::io::stderr(), "warning: the program has not answered in {ADVISE_AFTER:?}; {BUFFERING_ADVICE}");
}

pub struct Session {
    process: Process,
    has_answered: bool,
    /// Whether it has only ever repeated its input, which `cat` does without waiting for the newline.
    echoes: bool,
}

impl Session {
    pub fn new(process: Process) -> Session {
        Session { process, has_answered: false, echoes: true }
    }

    pub fn into_process(self) -> Process {
        self.process
    }

    pub fn ask(&mut self, request: &str, outputs: &mut [f64], timeout: &AnswerTimeout) -> Result<Reply, Fault> {
        let reply = self.exchange(request.as_bytes(), outputs, timeout)?;
        self.has_answered = true;
        timeout.any_answered.store(true, Relaxed);
        Ok(reply)
    }

    fn exchange(&mut self, request: &[u8], outputs: &mut [f64], timeout: &AnswerTimeout) -> Result<Reply, Fault> {
        let start = Instant::now();
        let mut unsent = request;
        let mut printed = Vec::new();
        let mut is_input_open = true;
        loop {
            let wait = timeout.next_wait(start.elapsed())?;
            match self.process.wait(is_input_open && !unsent.is_empty(), wait, &mut printed)? {
                Event::WantsInput if unsent.len() > 1 => {
                    unsent = &unsent[self.process.send(&unsent[..unsent.len() - 1])?..];
                }
                Event::WantsInput => {
                    self.expect_silence(&printed, request)?;
                    unsent = &unsent[self.process.send(unsent)?..];
                }
                Event::Printed => {
                    // A fresh copy has no earlier point, and may yet exit without reading, as `echo 1` does.
                    if self.has_answered && !unsent.is_empty() {
                        self.expect_silence(&printed, request)?;
                    }
                    if read_answer(&printed, outputs)? && unsent.is_empty() {
                        self.echoes &= printed == request;
                        return Ok(Reply::Answered);
                    }
                }
                Event::ClosedInput => is_input_open = false,
                Event::Ended => return self.reply_after_exit(printed, outputs),
                Event::Nothing => {}
            }
        }
    }

    fn expect_silence(&self, printed: &[u8], request: &[u8]) -> Result<(), Fault> {
        if self.echoes && request.starts_with(printed) && !printed.ends_with(b"\n") {
            return Ok(());
        }
        let text = String::from_utf8_lossy(printed);
        line::content(&text).lines().next().map_or(Ok(()), |line| Err(Fault::Unasked(line.to_owned())))
    }

    fn reply_after_exit(&mut self, mut printed: Vec<u8>, outputs: &mut [f64]) -> Result<Reply, Fault> {
        let status = self.process.finish(Instant::now() + EXIT_WITHIN).ok_or(Fault::ClosedOutput)?;
        // Only a clean exit shows that a line with no newline is whole.
        printed.push(b'\n');
        if status.success() && read_answer(&printed, outputs)? {
            Ok(Reply::AnsweredAndExited)
        } else if status.success() && self.has_answered {
            Ok(Reply::Retired)
        } else {
            Err(Fault::Ended(status))
        }
    }
}

/// Fills `outputs` and gives true, if a whole line has been printed.
fn read_answer(printed: &[u8], outputs: &mut [f64]) -> Result<bool, Fault> {
    if printed.len() > MAX_ANSWER_BYTES {
        return Err(Fault::EndlessLine);
    }
    let text = String::from_utf8_lossy(printed);
    let Some((answer, rest)) = line::content(&text).split_once('\n') else {
        return Ok(false);
    };
    line::parse_answer(answer, outputs)?;
    line::content(rest).lines().next().map_or(Ok(true), |extra| Err(Fault::Extra(extra.to_owned())))
}
