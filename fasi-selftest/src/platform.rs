//! All that the checks ask of a platform, apart from running searches.

use fasi::{Cpu, Engine, Platform};
use fasi_core::platform::Reads;

/// What defines a platform's bits: the reference interpreter on one thread, with the platform's arithmetic.
///
/// `from_cpu` gives it the platform's type, so that a search is compiled for only that one.
pub fn reference_for<P: Platform>(platform: &P, from_cpu: fn(Cpu) -> P) -> P {
    platform.replay().unwrap_or_else(|| from_cpu(Cpu::default().threads(1).engine(Engine::Reference)))
}

/// Whether a platform's arithmetic differs from Rust's.
pub fn has_own_arithmetic(platform: &impl Platform) -> bool {
    platform.replay().is_some()
}

/// Whether a platform runs a swarm whose move reads all of these.
pub fn provides_all(platform: &impl Platform, reads: &[Reads]) -> bool {
    reads.iter().all(|reads| platform.provides(*reads))
}

/// Whether a platform can copy a swarm's members out, as a checkpoint needs.
pub fn has_snapshots(platform: &impl Platform) -> bool {
    !platform.is_fixed_function()
}
