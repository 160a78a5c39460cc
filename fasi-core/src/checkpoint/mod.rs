//! Saves a search, and goes on from what was saved.

mod file;
mod identity;

pub use file::kind;

use crate::frame::Frame;
use crate::host::HostState;
use crate::noise::Established;
use crate::platform::require;
use crate::score::{Tried, narrowed, widened};
use crate::settings::{Course, Settings};
use crate::snapshot::Snapshot;
use crate::solution::Improvement;
use crate::tally::Tally;
use crate::{Error, Real, Schedule};
use identity::{Identity, Witness, witness};
use serde::{Deserialize, Serialize};
use std::path::PathBuf;
use std::time::{Duration, Instant};

/// A file that a search saves itself to, and goes on from; see [`Search::checkpoint`](crate::Search::checkpoint).
///
/// A file that is damaged, or is of another problem, is refused and left alone.
///
/// ```
/// use fasi_core::{Bounds, Checkpoint, builtins, minimize};
///
/// let saved = Checkpoint::new("ackley.ckpt").every(std::time::Duration::from_secs(10));
/// let search = minimize(builtins::ackley::objective(), Bounds::uniform(4, -32.0..=32.0)).checkpoint(saved);
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Checkpoint {
    path: PathBuf,
    interval: Duration,
    label: String,
}

impl Checkpoint {
    /// Saves to this file every minute.
    pub fn new(path: impl Into<PathBuf>) -> Checkpoint {
        Checkpoint { path: path.into(), interval: Duration::from_secs(60), label: String::new() }
    }

    /// Saves after the first iteration that ends this long after the last save.
    pub fn every(self, interval: Duration) -> Checkpoint {
        Checkpoint { interval, ..self }
    }

    /// Names the problem. FASI can tell annotated functions and their data apart, but it cannot tell closures apart without this.
    pub fn label(self, label: impl Into<String>) -> Checkpoint {
        Checkpoint { label: label.into(), ..self }
    }

    /// The seed of the search in the file, if there is one.
    #[doc(hidden)]
    pub fn stored_seed(&self) -> Option<u64> {
        Some(file::read(&self.path).ok()??.seed)
    }

    /// A default population follows the budget, which may have been raised since.
    pub(crate) fn stored_population(&self) -> Option<usize> {
        let (swarm, _) = file::read(&self.path).ok()??.state.into_swarm()?;
        Some(swarm.snapshot.best_value.len())
    }
}

/// The contents of a file. This and all that it holds are a stored format: a change needs a new version.
#[derive(Serialize, Deserialize)]
struct Saved {
    identity: Identity,
    /// The best point, and what the [`Witness`] said of it.
    best: (Vec<f64>, u32),
    seed: u64,
    elapsed: Duration,
    /// The iteration, the evaluations, the value, the violation and the position of each improvement.
    history: Vec<(u64, u64, f64, f64, Vec<f64>)>,
    state: State,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum State {
    Swarm(Box<SwarmState>),
    Host(Box<HostState>),
    /// A swarm whose horizon has changed, with each later horizon after the first iteration that had it.
    RescheduledSwarm(Box<SwarmState>, Vec<(u64, u64)>),
}

impl State {
    pub fn of_swarm(swarm: SwarmState, changes: &[(u64, u64)]) -> State {
        match changes {
            [] => State::Swarm(Box::new(swarm)),
            _ => State::RescheduledSwarm(Box::new(swarm), changes.to_vec()),
        }
    }

    pub fn into_swarm(self) -> Option<(SwarmState, Schedule)> {
        let (swarm, changes) = match self {
            State::Swarm(swarm) => (swarm, Vec::new()),
            State::RescheduledSwarm(swarm, changes) => (swarm, changes),
            State::Host(_) => return None,
        };
        let schedule = Schedule { first: swarm.horizon, changes };
        Some((*swarm, schedule))
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct SwarmState {
    pub snapshot: Snapshot<f64>,
    /// The evaluations that were made outside the iterations.
    pub aside: u64,
    /// That of the first iteration.
    pub horizon: u64,
    pub best_start: Option<Tried>,
    pub established: Established,
}

/// A checkpoint in use.
pub(crate) struct Keeper {
    checkpoint: Checkpoint,
    identity: Identity,
    witness: Witness,
    stored: Option<Saved>,
    last_saved: Instant,
}

impl Keeper {
    /// Fails now if the file cannot be used, and not an hour into the search.
    pub fn open<T: Real>(
        checkpoint: &Checkpoint,
        settings: &Settings<'_, T>,
        course: &Course<T>,
        frame: &Frame<T>,
    ) -> Result<Keeper, Error> {
        let (stored, identity) =
            (file::read(&checkpoint.path)?, Identity::of(settings, course, frame, &checkpoint.label));
        let witness = witness(&settings.objective.0);
        if let Some(stored) = &stored {
            let has_other_seed = settings.seed.is_some_and(|seed| seed != stored.seed);
            let difference = identity.difference(&stored.identity, settings).or(has_other_seed.then_some("seed"));
            let difference =
                difference.or_else(|| (witness(&stored.best.0) != stored.best.1).then_some("objective or data"));
            let path = checkpoint.path.display();
            require!(
                difference.is_none(),
                "{path} is the checkpoint of another search, with a different {}; it has been left alone",
                difference.unwrap_or_default()
            );
        }
        file::check_writable(&checkpoint.path)?;
        Ok(Keeper { checkpoint: checkpoint.clone(), identity, witness, stored, last_saved: Instant::now() })
    }

    pub fn seed(&self) -> Option<u64> {
        self.stored.as_ref().map(|stored| stored.seed)
    }

    /// Gives the tally what it had, and the algorithm the rest.
    pub fn restore<T: Real>(&mut self, tally: &mut Tally<'_, T>) -> Option<State> {
        let Saved { elapsed, history, state, .. } = self.stored.take()?;
        let improvement =
            |(iteration, evaluations, value, violation, position): (u64, u64, f64, f64, Vec<f64>)| Improvement {
                iteration,
                evaluations,
                value: T::nearest(value),
                violation: T::nearest(violation),
                position: narrowed(&position),
            };
        (tally.time_before, tally.solution.history) = (elapsed, history.into_iter().map(improvement).collect());
        Some(state)
    }

    pub fn due(&self) -> Option<Instant> {
        self.last_saved.checked_add(self.checkpoint.interval)
    }

    pub fn is_due(&self) -> bool {
        self.last_saved.elapsed() >= self.checkpoint.interval
    }

    pub fn save<T: Real>(&mut self, state: State, tally: &mut Tally<'_, T>) -> Result<(), Error> {
        tally.read_clock();
        let solution = &*tally.solution;
        let entry = |step: &Improvement<T>| {
            (step.iteration, step.evaluations, step.value.into(), step.violation.into(), widened(&step.position))
        };
        let position = widened(&solution.position);
        let checksum = (self.witness)(&position);
        let history = solution.history.iter().map(entry).collect();
        file::write(
            &self.checkpoint.path,
            &Saved {
                identity: self.identity.clone(),
                best: (position, checksum),
                seed: solution.seed,
                elapsed: solution.elapsed,
                history,
                state,
            },
        )?;
        self.last_saved = Instant::now();
        Ok(())
    }
}
