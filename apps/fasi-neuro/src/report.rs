//! What a search tells.

use crate::{Model, Phase, Score, Task};
use std::time::Duration;

/// What a search found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Found {
    /// The trained network, with its preprocessing.
    pub model: Model,
    /// How it does on the test rows.
    pub test: Score,
    /// The Pareto front, the smallest network first. It is empty without that phase.
    pub front: Vec<Topology>,
    /// How the rows were split.
    pub rows: Split,
    /// The lines of the table that the replicator network had left out.
    pub filtered_lines: Vec<usize>,
    /// How the last phase trained, if it ran.
    pub final_training: Option<FinalTraining>,
    /// Whether the search was cut short. The model is then from the best so far.
    pub is_interrupted: bool,
    /// The seed, which repeats the search.
    pub seed: u64,
    /// How long it took.
    pub elapsed: Duration,
}

/// How many rows a search put to each use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Split {
    /// For the gradients.
    pub training: usize,
    /// For early stopping.
    pub validation: usize,
    /// For judging topologies and initial weights.
    pub optimisation: usize,
    /// For [`Found::test`] alone.
    pub test: usize,
}

/// A point of the Pareto front.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Topology {
    /// The widths of the hidden layers.
    pub hidden: [usize; 2],
    /// What its initial weights come from.
    pub seed: u64,
    /// Its weights, without the biases.
    pub connections: usize,
    /// On the optimisation rows: the cross-entropy, or the mean squared error as a share of the target's variance.
    pub error: f64,
}

/// How the last phase trained.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum FinalTraining {
    /// By Levenberg-Marquardt, with Bayesian regularisation.
    #[non_exhaustive]
    Bayesian {
        /// How many of the weights the data determine.
        effective_weights: f64,
    },
    /// By RMSprop, with the settings that did best in cross-validation.
    #[non_exhaustive]
    WeightDecay {
        /// The share of a weight that is added to its gradient.
        decay: f64,
        /// The standard deviation of the noise on the scaled inputs.
        jitter: f64,
    },
}

/// News from a search that is running.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Progress {
    /// The task, once it is known.
    Task(Task),
    /// What the user should know of the data, or what a phase decided.
    Note(String),
    /// Something in the data that may not have been taken as the user meant.
    Warning(String),
    /// A generation has been evaluated. The first is 0.
    #[non_exhaustive]
    Generation {
        /// Whose it is.
        phase: Phase,
        /// Its number.
        number: u64,
        /// The last one's.
        last: u64,
        /// The least error so far.
        error: f64,
    },
}
