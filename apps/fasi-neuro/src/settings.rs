//! What a user may set.

use fasi_core::Error;
use fasi_core::platform::require;
use serde::{Deserialize, Serialize};
use std::fmt;

const WIDEST: usize = 4096;

/// What the network is to give.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Task {
    /// A number.
    Regression,
    /// One of the target's values.
    Classification,
}

/// The phases, in their order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Phase {
    /// A GA chooses columns by the delta test.
    Inputs,
    /// A replicator network finds rows to leave out.
    Rows,
    /// NSGA-II trades error against connections.
    Topology,
    /// A GA or DE chooses the initial weights.
    Weights,
    /// The network is trained on all but the test rows.
    Final,
}

impl Phase {
    /// Every phase.
    pub const ALL: &[Phase] = &[Phase::Inputs, Phase::Rows, Phase::Topology, Phase::Weights, Phase::Final];
}

/// What evolves initial weights.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Evolver {
    /// A genetic algorithm.
    Ga,
    /// Differential evolution.
    De,
}

/// How a topology is judged.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Fitness {
    /// By the mean error of several initialisations.
    Mean,
    /// By the least.
    Best,
    /// By the best initial weights that a small search of its own finds.
    Nested(Evolver),
    /// By one training, from layers that were first trained as autoencoders.
    Autoencoder,
}

macro_rules! displayed_in_lower_case {
    ($($name:ty)*) => {$(
        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(&format!("{self:?}").to_lowercase())
            }
        }
    )*};
}
displayed_in_lower_case!(Task Phase);

/// The settings of a search. Start from the default, and change fields.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Settings {
    /// By default, classification if the target has words, or at most 20 whole numbers that recur.
    pub task: Option<Task>,
    /// Columns that are not inputs, by name or by number from 1.
    pub ignore: Vec<String>,
    /// Columns that are inputs even if they look like IDs.
    pub keep: Vec<String>,
    /// Columns of numbers that stand for categories.
    pub categories: Vec<String>,
    /// Whether words that differ only in case or spacing are one class or category: yes.
    pub merge_spellings: bool,
    /// The share of the rows that is kept for the test, unless that has a table of its own: 0.2.
    pub test_share: f64,
    /// The phases to run: all.
    pub phases: Vec<Phase>,
    /// The widest hidden layers to try, or without that phase the layers themselves: 60 and 30.
    pub hidden: [usize; 2],
    /// [`Fitness::Mean`].
    pub fitness: Fitness,
    /// For the mean or the best: 2.
    pub initialisations: usize,
    /// NSGA-II's members: 16.
    pub population: usize,
    /// Its generations after the first: 8.
    pub generations: u64,
    /// What the weights' own phase uses: [`Evolver::De`].
    pub evolver: Evolver,
    /// The most batches in one training: 1200. The final training has more.
    pub steps: usize,
    /// The rows in a batch: 128.
    pub batch: usize,
    /// RMSprop's step: 0.005.
    pub rate: f64,
    /// Whether training takes tanh from a table of 4096 values, as the paper's FPGA does: no.
    pub table_tanh: bool,
    /// The side of a device's tiles, which is 4, 8, 16 or 32: 16.
    pub tile: usize,
}

impl Default for Settings {
    fn default() -> Self {
        Settings {
            task: None,
            ignore: Vec::new(),
            keep: Vec::new(),
            categories: Vec::new(),
            merge_spellings: true,
            test_share: 0.2,
            phases: Phase::ALL.to_vec(),
            hidden: [60, 30],
            fitness: Fitness::Mean,
            initialisations: 2,
            population: 16,
            generations: 8,
            evolver: Evolver::De,
            steps: 1200,
            batch: 128,
            rate: 0.005,
            table_tanh: false,
            tile: 16,
        }
    }
}

impl Settings {
    pub(crate) fn check(&self) -> Result<(), Error> {
        let counts = [
            ("a hidden layer", self.hidden[0], 1..=WIDEST),
            ("a hidden layer", self.hidden[1], 1..=WIDEST),
            ("initialisations", self.initialisations, 1..=1000),
            ("the population", self.population, 4..=10_000),
            ("steps", self.steps, 1..=100_000_000),
            ("the batch", self.batch, 1..=65_536),
        ];
        for (name, count, range) in counts {
            require!(range.contains(&count), "{name} must be from {} to {}, not {count}", range.start(), range.end());
        }
        require!(
            self.test_share > 0.0 && self.test_share < 1.0,
            "the test share must be between 0 and 1, not {}",
            self.test_share
        );
        require!(self.rate > 0.0 && self.rate <= 1.0, "the rate must be above 0 and at most 1, not {}", self.rate);
        require!([4, 8, 16, 32].contains(&self.tile), "the tile must be 4, 8, 16 or 32, not {}", self.tile);
        Ok(())
    }
}
