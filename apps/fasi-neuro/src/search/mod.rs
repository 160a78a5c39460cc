//! The builder that describes a search.

mod prepare;
mod run;

use crate::{Data, Found, Progress, Settings, Trials};
use fasi_core::{Error, Objective, Platform};
use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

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
        on_progress: Box::new(|_| {}),
        remote: None,
    }
}

type Remote<'a> = dyn Fn(&Trials) -> Objective<'static, f32> + Sync + 'a;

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
    on_progress: Box<dyn Fn(Progress) + Sync + 'a>,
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

    /// Once `flag` is set, the search ends its generation and trains the best that it has.
    pub fn interrupt_with(self, flag: Arc<AtomicBool>) -> Self {
        Search { interrupt: flag, ..self }
    }

    /// Calls `callback` with notes, and after each generation.
    pub fn on_progress(self, callback: impl Fn(Progress) + Sync + 'a) -> Self {
        Search { on_progress: Box::new(callback), ..self }
    }

    /// Has phases 3 and 4 search these objectives on the platform itself, which is a cluster.
    #[doc(hidden)]
    pub fn remote(self, objective: impl Fn(&Trials) -> Objective<'static, f32> + Sync + 'a) -> Self {
        Search { remote: Some(Box::new(objective)), ..self }
    }

    /// Runs the search. On a device, all training by RMSprop is there.
    pub fn run(self, platform: &impl Platform) -> Result<Found, Error> {
        self.settings.check()?;
        run::run(&self, platform)
    }
}
