//! The algorithms. Each is one file, and one line of the list below.
//!
//! A swarm algorithm is a move that every platform compiles, as in `qpso.rs`. A host algorithm proposes points for a
//! platform to evaluate, as in `nelder_mead.rs`. Either implements [`definition::Definition`]. Budgets, constraints,
//! noise, checkpoints, batches, ask and tell, the command line and the conformance suite then need nothing more from it.

mod custom;
mod definition;
mod descents;
pub(crate) mod host;
mod local;
pub(crate) mod portable;
mod portfolio;
mod registry;
pub(crate) mod scatter;

pub use custom::Custom;
pub use definition::{Method, Options};
pub(crate) use nsga2::pareto_front;
pub use registry::{Algorithm, Preset};

// Each line is a file, its algorithm, and any other types that it exports.
registry::register! {
    auto: Auto;
    cma_es: CmaEs, Restarts;
    lbfgs: Lbfgs;
    levenberg_marquardt: LevenbergMarquardt;
    sqp: Sqp;
    augmented_lagrangian: AugmentedLagrangian;
    trust_region: TrustRegion;
    nelder_mead: NelderMead;
    nsga2: Nsga2;
    de: De;
    ga: Ga;
    qpso: Qpso;
    pso: Pso, Topology;
    soma: Soma, Migration;
}
