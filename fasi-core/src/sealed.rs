//! Keeps other crates from implementing the traits that have hidden items.

pub trait Sealed {}
