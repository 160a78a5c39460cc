//! What the file of a built-in algorithm provides.

use super::host::HostAlgorithm;
use crate::backend::Dataflow;
use crate::outcome::Error;
use crate::real::Real;
use std::sync::Arc;

/// A built-in algorithm with its settings.
pub trait Definition: Sized {
    /// The forms that the command line knows. Each has its name, and then any other names.
    fn presets() -> Vec<(&'static [&'static str], Self)>;

    /// Takes its settings by name, as from `--set`.
    fn configure(self, _options: &mut dyn Options) -> Result<Self, Error> {
        Ok(self)
    }

    /// Checks the settings, and says what is to be run.
    fn method<T: Real>(&self) -> Result<Method<T>, Error>;
}

/// Where an algorithm chooses its points.
#[derive(Clone)]
pub enum Method<T: Real> {
    /// On the platform, in a move that is compiled for it.
    Swarm(Dataflow<T>),
    /// On the host, while the platform only evaluates.
    Host(Arc<dyn HostAlgorithm>),
}

impl<T: Real> Method<T> {
    /// Whether a search with no budget ends when the algorithm has converged, and not after a fixed number of iterations.
    pub fn stops_by_itself(&self) -> bool {
        matches!(self, Method::Host(algorithm) if algorithm.stops_by_itself())
    }
}

/// Settings by name. Each method gives `None` if the user has not set that one.
pub trait Options {
    /// A number.
    fn number(&mut self, name: &str) -> Result<Option<f64>, Error>;

    /// A whole number.
    fn count(&mut self, name: &str) -> Result<Option<u32>, Error>;

    /// One of these words, by its position among them.
    fn word(&mut self, name: &str, words: &[&str]) -> Result<Option<usize>, Error>;

    /// Tells the user of a setting that is valid but unwise.
    fn warn(&mut self, message: &str);
}

impl dyn Options + '_ {
    /// The value that belongs to one of these words.
    pub(super) fn choice<V: Copy>(&mut self, name: &str, choices: &[(&str, V)]) -> Result<Option<V>, Error> {
        let words: Vec<&str> = choices.iter().map(|(word, _)| *word).collect();
        Ok(self.word(name, &words)?.map(|position| choices[position].1))
    }
}
