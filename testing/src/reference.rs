//! What defines a platform's bits.

use fasi::{Cpu, Engine, Error, Platform, Real};
use fasi_core::platform::{Body, Evaluate, Plan, Swarm};

/// The reference interpreter, with the arithmetic of some platform.
#[derive(Clone)]
pub enum Reference<P> {
    /// Rust's arithmetic.
    Usual(Cpu),
    /// The platform's own.
    Replay(P),
}

/// The reference for a platform.
pub fn reference_for<P: Platform>(platform: &P) -> Reference<P> {
    platform
        .replay()
        .map_or_else(|| Reference::Usual(Cpu::default().threads(1).engine(Engine::Reference)), Reference::Replay)
}

impl<P: Platform> Platform for Reference<P> {
    fn prepare<T: Real>(&self, plan: &Plan<T>, objective: &Body<'_, T>) -> Result<Box<dyn Swarm<T>>, Error> {
        match self {
            Reference::Usual(cpu) => cpu.prepare(plan, objective),
            Reference::Replay(replay) => replay.prepare(plan, objective),
        }
    }

    fn evaluator<T: Real>(&self, objective: &Body<'_, T>, dims: usize) -> Result<Box<dyn Evaluate<T>>, Error> {
        match self {
            Reference::Usual(cpu) => cpu.evaluator(objective, dims),
            Reference::Replay(replay) => replay.evaluator(objective, dims),
        }
    }

    fn is_fixed_function(&self) -> bool {
        matches!(self, Reference::Replay(replay) if replay.is_fixed_function())
    }
}
