//! Spreads one member's lane code over several threads of a group.
//!
//! The first of a member's threads is its *owner*, and runs the code as it was written. The others help with each loop
//! whose steps have independent *terms*. They compute those at once and leave them in group memory, and the owner then
//! takes what is left of the steps in order. So sums keep their bits, and a failure its place.
//!
//! `plan` decides who runs each statement, `terms` divides a loop's body, `carried` frees it of variables that only
//! count, `emit` writes the code, and `work` estimates what all that would gain.

mod carried;
mod emit;
mod plan;
mod terms;
mod work;

pub(super) use emit::{Call, spread};
pub use work::Parallelism;

/// How a group's threads are dealt to its members. Thread `t` works for member `t % members`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Team {
    /// The members that a group works on at once.
    pub members: usize,
    /// The threads that each of them has.
    pub threads: usize,
    /// The bytes of group memory that terms may take.
    pub room: usize,
}
