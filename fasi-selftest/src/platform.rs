//! All that the checks ask of a platform, apart from running searches.

use fasi::{Cpu, Engine};
use fasi_core::platform::{AnyPlatform, Capabilities};

/// What defines a platform's bits: the reference interpreter on one thread, with the platform's arithmetic.
pub fn reference_for(platform: &AnyPlatform) -> AnyPlatform {
    platform.reference().unwrap_or_else(|| AnyPlatform::new(Cpu::default().threads(1).engine(Engine::Reference)))
}

/// Whether a platform's arithmetic differs from Rust's.
pub fn has_own_arithmetic(platform: &AnyPlatform) -> bool {
    platform.reference().is_some()
}

pub fn capabilities(platform: &AnyPlatform) -> Capabilities {
    platform.capabilities().expect("the platform's settings are valid")
}
