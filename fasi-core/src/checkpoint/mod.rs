//! Saves a search, and goes on from what was saved.

mod file;
mod frames;
mod identity;
mod journal;
mod recheck;
mod record;

pub use file::kind;
pub(crate) use journal::Journal;
pub(crate) use record::Record;

use crate::frame::Frame;
use crate::host::HostState;
use crate::noise::Established;
use crate::objective::Body;
use crate::platform::require;
use crate::score::{Tried, narrowed, widened};
use crate::settings::{Course, Settings};
use crate::snapshot::Snapshot;
use crate::solution::Improvement;
use crate::tally::Tally;
use crate::{Error, ErrorKind, Objective, Real, Schedule};
use identity::{Identity, Witness, witness};
use recheck::{Candidates, Recheck, Sample};
use serde::{Deserialize, Serialize};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// A search's state is copied at intervals of so many times what that takes, to be saved if the search fails.
const COPY_COST_RATIO: u32 = 100;
/// A kernel's swarm may be on a device, where a copy has costs that cannot be timed from here.
const LEAST_KERNEL_COPY_INTERVAL: Duration = Duration::from_secs(2);
const LEAST_CLOSURE_COPY_INTERVAL: Duration = Duration::from_millis(5);

/// A file that a search or a batch saves itself to, and goes on from; see [`Search::checkpoint`](crate::Search::checkpoint).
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
    rechecks: bool,
}

impl Checkpoint {
    /// Saves to this file every minute.
    pub fn new(path: impl Into<PathBuf>) -> Checkpoint {
        Checkpoint { path: path.into(), interval: Duration::from_secs(60), label: String::new(), rechecks: true }
    }

    /// Saves after the first iteration that ends this long after the last save. A batch saves every run as it ends, and
    /// syncs the file this often.
    pub fn every(self, interval: Duration) -> Checkpoint {
        Checkpoint { interval, ..self }
    }

    /// Names the problem. A checkpoint with another label is refused without any evaluation.
    pub fn label(self, label: impl Into<String>) -> Checkpoint {
        Checkpoint { label: label.into(), ..self }
    }

    /// Goes on without checking that a closure still gives the stored values, which otherwise takes up to three
    /// evaluations if it does. Only the [label](Checkpoint::label) then tells closures apart.
    pub fn trust_values(self) -> Checkpoint {
        Checkpoint { rechecks: false, ..self }
    }

    /// The seed of the search in the file, if there is one.
    #[doc(hidden)]
    pub fn stored_seed(&self) -> Option<u64> {
        Some(file::read(&self.path).ok()??.seed)
    }

    /// A default population follows the budget, which may have been raised since.
    #[doc(hidden)]
    pub fn stored_population(&self) -> Option<usize> {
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
    /// What a closure gave at some points. In the file they follow the rest.
    #[serde(skip)]
    samples: Vec<Sample>,
}

fn encoded(value: &impl Serialize) -> Vec<u8> {
    postcard::to_allocvec(value).expect("writing to memory cannot fail")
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
    /// Those of the stored search, or else none until they are chosen from the candidates.
    samples: Vec<Sample>,
    candidates: Arc<Candidates>,
    /// The latest state, if the file has an older one.
    unsaved: Option<Saved>,
    last_saved: Instant,
    next_copy: Instant,
    least_copy_interval: Duration,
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
        let (first_copy, least_copy_interval) = match settings.objective.0 {
            Body::Kernel(_) => (LEAST_KERNEL_COPY_INTERVAL, LEAST_KERNEL_COPY_INTERVAL),
            Body::Closure(_) => (Duration::ZERO, LEAST_CLOSURE_COPY_INTERVAL),
        };
        Ok(Keeper {
            checkpoint: checkpoint.clone(),
            identity,
            witness,
            samples: stored.as_ref().map(|stored| stored.samples.clone()).unwrap_or_default(),
            stored,
            candidates: Arc::default(),
            unsaved: None,
            last_saved: Instant::now(),
            next_copy: Instant::now() + first_copy,
            least_copy_interval,
        })
    }

    /// The objective to search in place of a closure whose samples are still to be taken.
    pub fn sampled<'a, T: Real>(&self, settings: &Settings<'a, T>) -> Option<Objective<'a, T>> {
        let Body::Closure(closure) = &settings.objective.0 else { return None };
        let collecting = || self.candidates.clone().collect_from(closure.clone(), settings.is_maximised).into();
        self.samples.is_empty().then(collecting)
    }

    /// Fails if a closure no longer gives the values of the search that has been restored into the tally.
    pub fn recheck<T: Real>(&self, settings: &Settings<'_, T>, tally: &mut Tally<'_, T>) -> Result<(), Error> {
        let Some(recheck) = Recheck::of(&self.checkpoint, &settings.objective, settings) else { return Ok(()) };
        let solution = &mut *tally.solution;
        let best = Sample { position: widened(&solution.position), outputs: vec![solution.value.into()] };
        let outcome = recheck.search(&self.samples, &best);
        if outcome.as_ref().is_err_and(|error| error.kind() == ErrorKind::InvalidInput) {
            // The stored best is no result of this objective.
            solution.start_again(solution.seed);
        }
        tally.restart_clock();
        outcome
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

    /// When it next wants the search's state.
    pub fn due(&self) -> Option<Instant> {
        let next_save = self.last_saved.checked_add(self.checkpoint.interval);
        next_save.into_iter().chain([self.next_copy]).min()
    }

    pub fn is_due(&self) -> bool {
        self.due().is_some_and(|moment| Instant::now() >= moment)
    }

    /// Takes a state that the search can go on from. It is written if the interval has passed or the search has stopped.
    pub fn save<T: Real>(&mut self, state: impl FnOnce() -> State, tally: &mut Tally<'_, T>) -> Result<(), Error> {
        let started = Instant::now();
        let state = state();
        tally.read_clock();
        let solution = &*tally.solution;
        let entry = |step: &Improvement<T>| {
            (step.iteration, step.evaluations, step.value.into(), step.violation.into(), widened(&step.position))
        };
        let position = widened(&solution.position);
        let checksum = (self.witness)(&position);
        let history = solution.history.iter().map(entry).collect();
        self.unsaved = Some(Saved {
            identity: self.identity.clone(),
            best: (position, checksum),
            seed: solution.seed,
            elapsed: solution.elapsed,
            history,
            state,
            samples: if self.samples.is_empty() { self.candidates.choose() } else { self.samples.clone() },
        });
        self.next_copy = Instant::now() + self.least_copy_interval.max(started.elapsed() * COPY_COST_RATIO);
        if !tally.is_running() || self.last_saved.elapsed() >= self.checkpoint.interval { self.flush() } else { Ok(()) }
    }

    /// Writes the latest state, if that is still to do.
    pub fn flush(&mut self) -> Result<(), Error> {
        if let Some(saved) = self.unsaved.take() {
            file::write(&self.checkpoint.path, &saved)?;
            self.last_saved = Instant::now();
        }
        Ok(())
    }
}
