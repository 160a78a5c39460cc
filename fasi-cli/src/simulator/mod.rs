//! A pool of copies of a program that reads a line of numbers and prints a line of numbers.

mod command;
mod error;
mod line;
#[cfg_attr(not(unix), path = "unsupported.rs")]
mod process;
mod session;
#[cfg(unix)]
mod supervisor;
#[cfg(all(test, unix))]
mod tests;

pub use error::SimulatorError;

use error::Fault;
use process::Launcher;
use session::{AnswerTimeout, Reply, Session};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// How long the copies have to tidy up once their input is closed.
const GRACE: Duration = Duration::from_millis(500);

/// Copies of one program, as many as there are threads that call it at once.
pub struct Simulators {
    launcher: Launcher,
    idle: Mutex<Vec<Session>>,
    outputs: usize,
    timeout: AnswerTimeout,
}

impl Simulators {
    /// Starts the first copy, so that a wrong command is found before a search begins.
    pub fn new(command: &str, outputs: usize, timeout: Option<Duration>) -> Result<Simulators, SimulatorError> {
        let launcher = Launcher::new(command::words(command)?)?;
        let first = Session::new(launcher.start()?);
        Ok(Simulators { launcher, idle: Mutex::new(vec![first]), outputs, timeout: AnswerTimeout::new(timeout) })
    }

    /// Asks a copy about one point. After an error, `outputs` holds NaN.
    pub fn evaluate(&self, position: &[f64], outputs: &mut [f64]) -> Result<(), SimulatorError> {
        assert_eq!(outputs.len(), self.outputs, "the program was declared with another number of outputs");
        self.ask(&line::request(position), outputs).inspect_err(|_| outputs.fill(f64::NAN))
    }

    fn ask(&self, request: &str, outputs: &mut [f64]) -> Result<(), SimulatorError> {
        let at_point = |fault: Fault| fault.at(request);
        let mut used = lock(&self.idle).pop();
        // The loop runs at most twice, since only a copy that has answered before can retire.
        loop {
            let mut session = match used.take() {
                Some(session) => session,
                None => Session::new(self.launcher.start()?),
            };
            match session.ask(request, outputs, &self.timeout).map_err(at_point)? {
                Reply::Answered => lock(&self.idle).push(session),
                Reply::AnsweredAndExited => {}
                Reply::Retired => continue,
            }
            return Ok(());
        }
    }
}

impl Drop for Simulators {
    fn drop(&mut self) {
        let mut processes: Vec<_> = lock(&self.idle).drain(..).map(Session::into_process).collect();
        processes.iter_mut().for_each(|process| process.close_input());
        let deadline = Instant::now() + GRACE;
        for mut process in processes {
            process.finish(deadline);
        }
    }
}

/// Kills every copy of every pool, and lets those pools start no more.
pub fn kill_all() {
    #[cfg(unix)]
    supervisor::kill_all();
}

/// Locks even a poisoned mutex, because the processes must still be ended after a panic elsewhere.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
