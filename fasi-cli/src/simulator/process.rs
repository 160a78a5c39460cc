//! A running copy and its pipes, which never block.

use super::SimulatorError;
use super::session::Event;
use super::supervisor::Supervisor;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::{Errno, ioctl_fionbio};
use rustix::process::{Pid, WaitId, WaitIdOptions, waitid};
use std::io::{self, ErrorKind, PipeReader, PipeWriter, Read, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus};
use std::sync::Arc;
use std::time::{Duration, Instant};

pub struct Launcher {
    words: Vec<String>,
    supervisor: Arc<Supervisor>,
}

impl Launcher {
    pub fn new(words: Vec<String>) -> Result<Launcher, SimulatorError> {
        Ok(Launcher { words, supervisor: Supervisor::start()? })
    }

    pub fn start(&self) -> Result<Process, SimulatorError> {
        self.spawn().map_err(|cause| SimulatorError::CannotStart { program: self.words[0].clone(), cause })
    }

    fn spawn(&self) -> io::Result<Process> {
        let (stdin, input) = io::pipe()?;
        let (output, stdout) = io::pipe()?;
        ioctl_fionbio(&input, true)?;
        // A pipe of one page polls as writable only when it is empty, which shows that the copy has read it.
        #[cfg(target_os = "linux")]
        let _ = rustix::pipe::fcntl_setpipe_size(&input, 1);
        let mut command = Command::new(&self.words[0]);
        let child = command.args(&self.words[1..]).stdin(stdin).stdout(stdout).process_group(0).spawn()?;
        let group = Pid::from_child(&child);
        let process = Process { child: Some(child), input: Some(input), output, supervisor: self.supervisor.clone() };
        self.supervisor.watch(group)?;
        Ok(process)
    }
}

/// The leader of a process group, which is killed when this is dropped.
pub struct Process {
    /// The child is not reaped until its group is killed, so that no other process can be given its ID before then.
    child: Option<Child>,
    input: Option<PipeWriter>,
    output: PipeReader,
    supervisor: Arc<Supervisor>,
}

impl Process {
    /// Waits for the next event. Output comes before any other, and is added to `printed`.
    pub fn wait(&mut self, has_input: bool, limit: Duration, printed: &mut Vec<u8>) -> io::Result<Event> {
        match self.poll(has_input, limit, printed)? {
            // It may have printed between the poll and its exit.
            Event::Nothing if self.has_exited() => match self.poll(false, Duration::ZERO, printed)? {
                Event::Nothing => Ok(Event::Ended),
                event => Ok(event),
            },
            event => Ok(event),
        }
    }

    fn poll(&self, has_input: bool, limit: Duration, printed: &mut Vec<u8>) -> io::Result<Event> {
        let limit = Timespec::try_from(limit).map_err(io::Error::other)?;
        let output = PollFd::new(&self.output, PollFlags::IN);
        // The input is looked at first, so that all that was printed before it was read is seen.
        let pipes: &mut [PollFd] = match &self.input {
            Some(input) if has_input => &mut [PollFd::new(input, PollFlags::OUT), output],
            _ => &mut [output],
        };
        match poll(pipes, Some(&limit)) {
            Ok(0) | Err(Errno::INTR) => Ok(Event::Nothing),
            Err(error) => Err(error.into()),
            Ok(_) if !pipes[pipes.len() - 1].revents().is_empty() => self.receive(printed),
            Ok(_) if pipes[0].revents() == PollFlags::OUT => Ok(Event::WantsInput),
            Ok(_) => Ok(Event::ClosedInput),
        }
    }

    fn receive(&self, printed: &mut Vec<u8>) -> io::Result<Event> {
        let mut chunk = [0; 16 << 10];
        let count = (&self.output).read(&mut chunk)?;
        printed.extend_from_slice(&chunk[..count]);
        Ok(if count == 0 { Event::Ended } else { Event::Printed })
    }

    /// Writes what fits, and gives its length. A closed pipe is left for `wait` to report.
    pub fn send(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self.input.as_mut().map_or(Ok(0), |input| input.write(bytes)) {
            Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::BrokenPipe) => Ok(0),
            outcome => outcome,
        }
    }

    pub fn close_input(&mut self) {
        self.input = None;
    }

    /// Lets it run until the deadline, then kills its group. Gives its status if it exited by itself.
    pub fn finish(&mut self, deadline: Instant) -> Option<ExitStatus> {
        let mut pause = Duration::from_micros(20);
        while !self.has_exited() && Instant::now() < deadline {
            std::thread::sleep(pause);
            pause = (pause * 2).min(Duration::from_millis(5));
        }
        let has_exited = self.has_exited();
        self.kill().filter(|_| has_exited)
    }

    fn has_exited(&self) -> bool {
        let peek = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        self.child.as_ref().is_none_or(|child| !matches!(waitid(WaitId::Pid(Pid::from_child(child)), peek), Ok(None)))
    }

    fn kill(&mut self) -> Option<ExitStatus> {
        let mut child = self.child.take()?;
        self.supervisor.kill(Pid::from_child(&child));
        child.wait().ok()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
    }
}
