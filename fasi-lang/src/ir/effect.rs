//! What the group profile adds to the IR. No pass moves, merges or repeats an effect.

use serde::{Deserialize, Serialize};

/// Something that threads can observe of one another. A memory is named by a constant `u32` operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[allow(missing_docs, reason = "each variant's text covers its fields")]
pub enum Effect {
    /// `[memory, index, guard]`: the element at `index + offset`, unchecked, or zero if the guard is false.
    Load { offset: u32 },
    /// `[memory, index, guard, value]`: writes that element if the guard is true.
    Store { offset: u32 },
    /// `[memory, index, value]`: updates a 32-bit integer in one step, and gives what it was.
    Atomic(AtomicOp),
    /// Waits for the whole group, which then sees every store that its threads made before.
    Barrier,
    /// `[memory]`: the same for every group of the launch, which must all be running. Only it uses the memory's one `u32`.
    GridBarrier,
    /// `[value, lane]`: the value of thread `lane % 32` of this thread's warp of 32.
    Shuffle,
    /// `[memory, length]`: sizes group or private memory. Linking removes it.
    Size,
    /// `[code, seed, iteration, step cap, member, is wanted]`, then `[memory, start, stride, length]` for each array.
    /// It runs lane code and gives 0, or one more than the site that failed. Linking inlines it.
    Call,
    /// Marks where the n-th piece of lane code begins, for whoever reads the printed kernel.
    Begin(u32),
    /// Marks where it ends.
    End(u32),
}

/// How an [`Effect::Atomic`] combines the old and the new.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[allow(missing_docs, reason = "named after Rust's operations")]
pub enum AtomicOp {
    Add,
    Min,
    Max,
    Swap,
}

/// What a launch tells a thread of group code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Launch {
    /// The thread's place in its group, a `u32`.
    Thread,
    /// The group's place in the launch, a `u32`.
    Group,
    /// The number of threads in a group, a `u32`.
    GroupSize,
    /// Whether a shuffle is an instruction, and not a trip through group memory. Linking removes it.
    HasShuffles,
    /// The kernel's n-th scalar argument.
    Argument(u32),
}
