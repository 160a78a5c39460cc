//! The builder that describes a search.

mod folder;
mod prepare;
mod proposals;
mod run;

use crate::{Data, Found, Progress, Settings, Trials};
use fasi_core::{Error, Objective, Platform};
use std::fmt;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

/// Describes a search for a network that predicts one column, given by name or by number from 1, from the others.
pub fn search<'a>(data: &'a Data, target: &'a str) -> Search<'a> {
    Search {
        data,
        target,
        test: None,
        settings: Settings::default(),
        seed: None,
        checkpoint: None,
        interrupt: Arc::default(),
        on_progress: Mutex::new(Box::new(|_| ControlFlow::Continue(()))),
        is_stopped: AtomicBool::new(false),
        remote: None,
    }
}

type Remote<'a> = dyn Fn(&Trials) -> Objective<'static, f32> + Send + Sync + 'a;
type Callback<'a> = dyn FnMut(&Progress) -> ControlFlow<()> + Send + 'a;

/// A search that has not started.
#[must_use = "a search does nothing until it is run"]
pub struct Search<'a> {
    data: &'a Data,
    target: &'a str,
    test: Option<&'a Data>,
    settings: Settings,
    seed: Option<u64>,
    checkpoint: Option<PathBuf>,
    interrupt: Arc<AtomicBool>,
    on_progress: Mutex<Box<Callback<'a>>>,
    /// Whether the callback has asked to stop.
    is_stopped: AtomicBool,
    remote: Option<Box<Remote<'a>>>,
}

impl fmt::Debug for Search<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Search")
            .field("target", &self.target)
            .field("settings", &self.settings)
            .field("seed", &self.seed)
            .finish_non_exhaustive()
    }
}

impl<'a> Search<'a> {
    /// Tests on this table, and learns from the whole of the other.
    pub fn test(self, test: &'a Data) -> Self {
        Search { test: Some(test), ..self }
    }

    /// Replaces the default settings.
    pub fn settings(self, settings: Settings) -> Self {
        Search { settings, ..self }
    }

    /// The seed, which gives the same model on any number of threads. Without one, each search draws its own.
    pub fn seed(self, seed: u64) -> Self {
        Search { seed: Some(seed), ..self }
    }

    /// Saves each generation in this folder, and goes on from what is there.
    pub fn checkpoint(self, folder: impl Into<PathBuf>) -> Self {
        Search { checkpoint: Some(folder.into()), ..self }
    }

    /// Once `flag` is set, the search ends within about a second, with the best network so far. On a cluster it first ends its generation.
    pub fn interrupt_with(self, flag: Arc<AtomicBool>) -> Self {
        Search { interrupt: flag, ..self }
    }

    /// Calls `callback` with notes, and after each generation. A `Break` interrupts the search.
    pub fn on_progress(self, callback: impl FnMut(&Progress) -> ControlFlow<()> + Send + 'a) -> Self {
        Search { on_progress: Mutex::new(Box::new(callback)), ..self }
    }

    /// Has phases 3 and 4 search these objectives on the platform itself, which is a cluster.
    #[doc(hidden)]
    pub fn remote(self, objective: impl Fn(&Trials) -> Objective<'static, f32> + Send + Sync + 'a) -> Self {
        Search { remote: Some(Box::new(objective)), ..self }
    }

    /// Runs the search. On a device, all training by RMSprop is there.
    pub fn run(self, platform: &impl Platform) -> Result<Found, Error> {
        self.settings.check()?;
        // A checkpoint's label stands for the table and the settings.
        let reworded =
            |error: Error| Error::new(error.kind(), error.to_string().replace("label or command", "table or setting"));
        run::run(&self, platform).map_err(reworded)
    }

    fn tell(&self, progress: Progress) {
        let mut callback = self.on_progress.lock().unwrap_or_else(PoisonError::into_inner);
        self.is_stopped.fetch_or(callback(&progress).is_break(), Ordering::Relaxed);
    }

    fn is_interrupted(&self) -> bool {
        self.interrupt.load(Ordering::Relaxed) || self.is_stopped.load(Ordering::Relaxed)
    }
}
