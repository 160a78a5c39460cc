//! What lets a search end at any moment, with a model.

use crate::network::Network;
use fasi_core::{Error, ErrorKind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

/// Watches for an interrupt, and keeps the best network so far. The default is never interrupted.
#[derive(Default)]
pub struct Monitor {
    interrupt: Arc<AtomicBool>,
    /// The trained network with the least error on the optimisation rows, and that error.
    best: Mutex<Option<(f64, Network)>>,
}

impl Monitor {
    pub fn new(interrupt: Arc<AtomicBool>) -> Monitor {
        Monitor { interrupt, best: Mutex::default() }
    }

    pub fn is_interrupted(&self) -> bool {
        self.interrupt.load(Ordering::Relaxed)
    }

    /// Fails once the search is interrupted, so that unfinished work reaches no fitness and no checkpoint.
    pub fn check(&self) -> Result<(), Error> {
        if self.is_interrupted() { Err(interruption()) } else { Ok(()) }
    }

    /// Keeps a network if it is the best so far.
    pub fn offer(&self, error: f64, network: Network) {
        let mut best = self.best.lock().unwrap_or_else(PoisonError::into_inner);
        if best.as_ref().is_none_or(|(least, _)| error < *least || least.is_nan()) {
            *best = Some((error, network));
        }
    }

    pub fn take_best(&self) -> Option<Network> {
        self.best.lock().unwrap_or_else(PoisonError::into_inner).take().map(|(_, network)| network)
    }
}

/// An interrupted search of `fasi_core` takes an error of this kind as its end, and gives its last whole generation.
pub fn interruption() -> Error {
    Error::new(ErrorKind::Objective, "the training was interrupted")
}
