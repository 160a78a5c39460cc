//! The ways in which a CPU runs a kernel.

use serde::{Deserialize, Serialize};
use std::fmt;

/// How a CPU runs an objective. All give the same bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Engine {
    /// Whichever of the next three suits each kernel, and the work that it has had. A result never names this one.
    #[default]
    Fastest,
    /// The SIMD code that the macro built into the program. Asked for, it leaves all other kernels to the interpreter,
    /// so nothing is compiled while the program runs.
    Macro,
    /// The SIMD interpreter, which runs each instruction over a block of candidates.
    Interpreter,
    /// Machine code that is made while the program runs, for AVX2, AVX-512 or NEON. Without those, or where the system
    /// forbids executable memory, the interpreter takes its place.
    Jit,
    /// The scalar interpreter that defines what kernels mean. It is slow, and is for checking the others.
    Reference,
}

impl fmt::Display for Engine {
    /// The variant's name in lower case.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}
