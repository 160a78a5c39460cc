//! What defines a platform's bits.

use fasi::{Cpu, Engine, Error, Platform, Real};
use fasi_core::platform::{Body, Plan, Swarm};
use fasi_lang::Inputs;

/// The reference interpreter, with the arithmetic of some platform.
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

    fn evaluate<T: Real>(
        &self,
        objective: &Body<'_, T>,
        positions: &[T],
        dims: usize,
        inputs: Inputs,
    ) -> Result<Vec<T>, Error> {
        match self {
            Reference::Usual(cpu) => cpu.evaluate(objective, positions, dims, inputs),
            Reference::Replay(replay) => replay.evaluate(objective, positions, dims, inputs),
        }
    }
}
