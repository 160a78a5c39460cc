//! Ctrl-C, and the signal with which a job scheduler asks the same.

use crate::failure::tell;
use crate::simulator;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// The exit status after a second signal. It is what a shell reports for a command that Ctrl-C ended.
pub const ABORTED: u8 = 130;

static IS_ABORTED: AtomicBool = AtomicBool::new(false);

/// Whether a second signal has come.
pub fn is_aborted() -> bool {
    IS_ABORTED.load(Ordering::SeqCst)
}

/// The flag that the first signal sets. The second ends the process.
pub fn flag() -> Arc<AtomicBool> {
    let flag = Arc::new(AtomicBool::new(false));
    let set = flag.clone();
    // If the handler cannot be set, the signal just ends the process, so the error is ignored.
    _ = ctrlc::set_handler(move || {
        if set.swap(true, Ordering::Relaxed) {
            IS_ABORTED.store(true, Ordering::SeqCst);
            simulator::kill_all();
            // Killing a program's copies lets the search end, and print its best, by itself.
            std::thread::sleep(std::time::Duration::from_secs(1));
            std::process::exit(ABORTED.into());
        }
        tell("note", "stopping after the work in hand; press Ctrl-C again to stop now");
    });
    flag
}
