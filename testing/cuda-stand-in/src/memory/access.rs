//! The ways in which an instruction can touch memory.

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum AccessKind {
    Load,
    /// `ld.global.nc`, whose cache does not see the launch's own stores.
    NonCoherentLoad,
    Store,
    Atomic(Atomic),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Atomic {
    Add,
    Min,
    Max,
    Increment,
    Decrement,
    And,
    Or,
    Xor,
    Exchange,
    CompareAndSwap,
}

/// The part that an access can play in ordering others.
#[derive(Clone, Copy, Default)]
pub struct Semantics {
    /// It is a strong read, which sees other threads' writes: `atom`, or a volatile, relaxed or acquiring `ld`.
    pub observes: bool,
    pub acquires: bool,
    pub releases: bool,
}
