//! The one list of algorithms that every check of a search goes through.

use crate::grey_wolf::pack::grey_wolf;
use fasi::prelude::*;
use fasi::{Objective, Real, Search};
use fasi_core::platform::{Method, Reads};

/// So many members are one group on a device, and not a whole number of tiles on the CPU.
pub(crate) const FEW_MEMBERS: usize = 20;
/// So many members are several groups, of which the last is not full.
pub(crate) const MANY_MEMBERS: usize = 260;
/// The most members of a swarm in which each has trials for every other.
const MOST_ALL_TO_ALL: usize = 5;

type Choose<T> = dyn Fn(Search<'static, T>) -> Search<'static, T>;

/// An algorithm with its settings, and what the checks need to know of it.
pub struct Algorithm<T: Real> {
    /// For messages.
    pub name: &'static str,
    /// How near to zero it takes a bowl in two variables, within 300 iterations of a few members.
    pub(crate) tolerance: f64,
    /// Its place in the list.
    index: usize,
    method: Method<T>,
    choose: Box<Choose<T>>,
}

impl<T: Real> Algorithm<T> {
    /// Every variant of every built-in algorithm, and a user's own.
    pub fn all() -> Vec<Self> {
        // These settings make a migration a few trials long.
        let soma = |migration| Soma::default().migration(migration).step(0.7).prt(0.3);
        let mut all = vec![
            Self::new("qpso", Qpso::default(), 1e-10),
            Self::new("pso", Pso::default(), 1e-10),
            Self::new("pso-ring", Pso::default().topology(Topology::Ring), 1e-10),
            Self::new("soma", soma(Migration::AllToOne), 1e-2),
            Self::new("soma-all-to-rand", soma(Migration::AllToRand), 1e-2),
            Self::new("soma-all-to-all", soma(Migration::AllToAll).path_length(1.5), 1e-2),
            Self::new("de", De::default(), 1e-10),
            Self::new("ga", Ga::default(), 1e-4),
            Self::new("auto", Auto::default(), 1e-10),
            Self::new("cma-es", CmaEs::default(), 1e-10),
            Self::new("nsga2", Nsga2::default(), 1e-4),
            Self::new("grey-wolf", grey_wolf(2.0), 1e-4),
        ];
        for (index, algorithm) in all.iter_mut().enumerate() {
            algorithm.index = index;
        }
        all
    }

    fn new(name: &'static str, algorithm: impl fasi::Algorithm + Copy + 'static, tolerance: f64) -> Self {
        let method = algorithm.method().expect("the suite's settings are valid");
        Algorithm { name, tolerance, index: 0, method, choose: Box::new(move |search| search.algorithm(algorithm)) }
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
        (self.choose)(search).population(self.affordable(members))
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
