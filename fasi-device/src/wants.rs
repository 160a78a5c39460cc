//! What a descent on the device is waiting for. `build.rs` gives the kernels these too.

pub const WANTS_NOTHING: u32 = 0;
/// To put its trial point where `evaluate` finds it.
pub const WANTS_A_POINT: u32 = 1;
pub const WANTS_SLOPES: u32 = 2;
/// The same again, from the kernel that has no tape.
pub const WANTS_TAPELESS: u32 = 3;
/// This is added to either of those when the evaluation has a fault, which the host must look at.
pub const IS_HELD_UP: u32 = 4;
