//! The one list of algorithms that every check of a search goes through.

use crate::grey_wolf::pack::grey_wolf;
use fasi::{Bounds, Error, Knobs, Objective, Real, Search};
use fasi_core::platform::{BuiltIn, Method, Options, Preset, Reads};

/// So many members are one group on a device, and not a whole number of tiles on the CPU.
pub(crate) const FEW_MEMBERS: usize = 20;
/// So many members are several groups, of which the last is not full.
pub(crate) const MANY_MEMBERS: usize = 260;
/// The most members of a swarm in which each has trials for every other.
const MOST_ALL_TO_ALL: usize = 5;

/// An algorithm must come this near to the bottom of a bowl, unless it is listed below.
const USUAL_TOLERANCE: f64 = 1e-10;
const SLOW_TO_CONVERGE: [(&str, f64); 6] = [
    ("soma", 1e-2),
    ("soma-all-to-rand", 1e-2),
    ("soma-all-to-all", 1e-2),
    ("ga", 1e-4),
    ("nsga2", 1e-4),
    ("grey-wolf", 1e-4),
];

/// The default settings, except that a migration of SOMA is only a few trials long.
struct ShortMigrations;

impl Options for ShortMigrations {
    fn number(&mut self, name: &str) -> Result<Option<f64>, Error> {
        let settings = [("path_length", 2.2), ("step", 0.7), ("prt", 0.3)];
        Ok(settings.into_iter().find(|(known, _)| *known == name).map(|(_, value)| value))
    }

    fn count(&mut self, _: &str) -> Result<Option<u32>, Error> {
        Ok(None)
    }

    fn word(&mut self, _: &str, _: &[&str]) -> Result<Option<usize>, Error> {
        Ok(None)
    }

    fn warn(&mut self, message: &str) {
        panic!("the suite's settings are unwise: {message}");
    }
}

type Choose<T> = dyn Fn(Search<'static, T>) -> Search<'static, T>;

/// An algorithm with its settings, and what the checks need to know of it.
pub struct Algorithm<T: Real> {
    /// For messages.
    pub name: &'static str,
    /// How near to zero it takes a bowl in two variables, within 300 iterations of a few members.
    pub(crate) tolerance: f64,
    /// Its place in the list.
    index: usize,
    pub(crate) knobs: Knobs,
    method: Method<T>,
    choose: Box<Choose<T>>,
}

impl<T: Real> Algorithm<T> {
    /// Every variant of every built-in algorithm, and a user's own.
    pub fn all() -> Vec<Self> {
        let built_in = |Preset { name, algorithm, .. }| {
            Self::new(name, algorithm.configure(&mut ShortMigrations).expect("the suite's settings are valid"))
        };
        let mut all: Vec<Self> = BuiltIn::presets().into_iter().map(built_in).collect();
        all.push(Self::new("grey-wolf", grey_wolf(2.0)));
        for (index, algorithm) in all.iter_mut().enumerate() {
            algorithm.index = index;
        }
        all
    }

    fn new(name: &'static str, algorithm: impl fasi::Algorithm + Copy + 'static) -> Self {
        let tolerance = SLOW_TO_CONVERGE
            .iter()
            .find(|(slow, _)| *slow == name)
            .map_or(USUAL_TOLERANCE, |(_, tolerance)| *tolerance);
        let method = algorithm.method().expect("the suite's settings are valid");
        Algorithm {
            name,
            tolerance,
            index: 0,
            knobs: Knobs::default(),
            method,
            choose: Box::new(move |search| search.algorithm(algorithm)),
        }
    }

    /// Whether the platform moves its members. Otherwise the host does, and the platform only evaluates.
    pub fn is_swarm(&self) -> bool {
        matches!(self.method, Method::Swarm(_))
    }

    /// What its move needs of a platform.
    pub(crate) fn reads(&self) -> &[Reads] {
        match &self.method {
            Method::Swarm(dataflow) => dataflow.map_dimension.reads,
            Method::Host(_) => &[],
        }
    }

    /// How often each of so many members is evaluated in an iteration.
    fn trials(&self, members: usize) -> u64 {
        match &self.method {
            Method::Swarm(dataflow) => dataflow.trials.count(members),
            Method::Host(_) => 1,
        }
    }

    /// As many members as are wanted, unless an iteration costs the square of their number.
    fn affordable(&self, members: usize) -> usize {
        if self.trials(members) > self.trials(MOST_ALL_TO_ALL) { MOST_ALL_TO_ALL } else { members }
    }

    /// Gives a search this algorithm, and as many of these members as it can afford.
    pub fn apply(&self, search: Search<'static, T>, members: usize) -> Search<'static, T> {
        (self.choose)(search).population(self.affordable(members)).knobs(self.knobs)
    }

    /// A search for a minimum; see [`Algorithm::apply`].
    pub fn minimize(&self, objective: Objective<'static, T>, bounds: &Bounds, members: usize) -> Search<'static, T> {
        self.apply(fasi::minimize(objective, bounds.clone()), members)
    }

    /// A budget of so many evaluations for each member, but at least two iterations, which ends within an iteration.
    pub(crate) fn budget(&self, members: usize, evaluations_each: u64) -> u64 {
        let members = self.affordable(members);
        members as u64 * evaluations_each.max(1 + 2 * self.trials(members)) + 3
    }

    /// One of some cases, chosen so that the algorithms together cover them all.
    ///
    /// A device compiles a kernel for each algorithm, objective and layout, so their full product is too slow.
    pub(crate) fn share_of<'a, C>(&self, cases: &'a [C]) -> &'a C {
        &cases[self.index % cases.len()]
    }

    /// Its population in the checks that try only one.
    pub(crate) fn few_or_many(&self) -> usize {
        *self.share_of(&[MANY_MEMBERS, FEW_MEMBERS])
    }
}
