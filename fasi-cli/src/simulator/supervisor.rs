//! Sees that the process groups of a pool end, however this process does.

use super::{SimulatorError, lock};
use rustix::process::{Pid, Signal, kill_process, kill_process_group};
use std::fs;
use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex, Weak};

const SHELL: &str = "/bin/sh";

/// A script that kills the process groups on the last line that it read, once its input closes. The input closes when
/// this process ends, even by SIGKILL.
const WATCHDOG: &str =
    "trap '' HUP INT QUIT TERM; live=; while read -r line; do live=$line; done; kill -s KILL -- $live";

static SUPERVISORS: Mutex<Vec<Weak<Supervisor>>> = Mutex::new(Vec::new());

pub struct Supervisor(Mutex<ProcessGroups>);

struct ProcessGroups {
    live: Vec<Pid>,
    watchdog: Child,
    is_closed: bool,
}

impl Supervisor {
    pub fn start() -> Result<Arc<Supervisor>, SimulatorError> {
        let watchdog = Command::new(SHELL)
            .args(["-c", WATCHDOG])
            .env_clear()
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()
            .map_err(|cause| SimulatorError::CannotStart { program: SHELL.to_owned(), cause })?;
        let supervisor =
            Arc::new(Supervisor(Mutex::new(ProcessGroups { live: Vec::new(), watchdog, is_closed: false })));
        lock(&SUPERVISORS).push(Arc::downgrade(&supervisor));
        Ok(supervisor)
    }

    pub fn watch(&self, group: Pid) -> io::Result<()> {
        let mut groups = lock(&self.0);
        if groups.is_closed {
            return Err(io::Error::other("the search is being stopped"));
        }
        groups.live.push(group);
        groups.tell_watchdog();
        Ok(())
    }

    pub fn kill(&self, group: Pid) {
        kill_family(group);
        let mut groups = lock(&self.0);
        groups.live.retain(|live| *live != group);
        groups.tell_watchdog();
    }
}

impl ProcessGroups {
    fn tell_watchdog(&mut self) {
        let line: String = self.live.iter().map(|group| format!("-{} ", group.as_raw_nonzero())).collect();
        if let Some(pipe) = &mut self.watchdog.stdin {
            // A search can go on if someone has killed the watchdog.
            _ = pipe.write_all((line + "\n").as_bytes());
        }
    }
}

impl Drop for ProcessGroups {
    fn drop(&mut self) {
        _ = self.watchdog.kill();
        _ = self.watchdog.wait();
    }
}

pub fn kill_all() {
    for supervisor in lock(&SUPERVISORS).iter().filter_map(Weak::upgrade) {
        let mut groups = lock(&supervisor.0);
        groups.is_closed = true;
        groups.live.drain(..).for_each(kill_family);
        groups.tell_watchdog();
    }
}

/// Kills a group, and the leader's descendants that have left it, as those under `timeout` and `mpirun` do.
fn kill_family(leader: Pid) {
    let mut family = vec![leader];
    let mut visited = 0;
    while let Some(&parent) = family.get(visited) {
        // The parent is stopped first, so that it can neither start another child nor reap one that is listed.
        _ = kill_process(parent, Signal::STOP);
        family.extend(children(parent));
        visited += 1;
    }
    for member in family.into_iter().rev() {
        _ = kill_process_group(member, Signal::KILL);
        _ = kill_process(member, Signal::KILL);
    }
}

/// Lists a process's children. The list is empty on systems other than Linux, which have no such files.
fn children(parent: Pid) -> Vec<Pid> {
    let threads = fs::read_dir(format!("/proc/{}/task", parent.as_raw_nonzero())).into_iter().flatten().flatten();
    let lists: String = threads.filter_map(|thread| fs::read_to_string(thread.path().join("children")).ok()).collect();
    lists.split_whitespace().filter_map(|pid| Pid::from_raw(pid.parse().ok()?)).collect()
}
