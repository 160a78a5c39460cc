//! Device memory, and the record of who touched it when.

mod access;
mod clock;
mod heap;
mod layout;
mod order;
mod rendezvous;
mod shadowed;

pub use access::{AccessKind, Atomic, Semantics};
pub use clock::Clock;
pub use heap::{Heap, Loan};
pub use layout::{Layout, Region};
pub use order::Violation;
pub use rendezvous::Rendezvous;
pub use shadowed::Shadowed;
