//! Stands in for `process` on systems that have no process groups.

use super::SimulatorError;
use super::session::Event;
use std::io;
use std::process::ExitStatus;
use std::time::{Duration, Instant};

pub enum Launcher {}

impl Launcher {
    pub fn new(mut words: Vec<String>) -> Result<Launcher, SimulatorError> {
        let cause = io::Error::other("--command needs a Unix system, such as Linux, macOS or WSL");
        Err(SimulatorError::CannotStart { program: words.swap_remove(0), cause })
    }

    pub fn start(&self) -> Result<Process, SimulatorError> {
        match *self {}
    }
}

pub enum Process {}

impl Process {
    pub fn wait(&mut self, _: bool, _: Duration, _: &mut Vec<u8>) -> io::Result<Event> {
        match *self {}
    }

    pub fn send(&mut self, _: &[u8]) -> io::Result<usize> {
        match *self {}
    }

    pub fn close_input(&mut self) {}

    pub fn finish(&mut self, _: Instant) -> Option<ExitStatus> {
        match *self {}
    }
}
