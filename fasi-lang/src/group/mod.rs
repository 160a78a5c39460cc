//! The group profile: kernels whose threads work together, for CUDA and OpenCL devices.
//!
//! Group code is translated when FASI is built, to a [`Template`]. When a search is prepared, a
//! `Linker` fixes some of its arguments and inlines the lane code that it calls. The resulting
//! [`Program`] has no arrays, no checks and no partial operations left, so a printer has little to do.

#[cfg(feature = "front")]
mod build;
#[cfg(feature = "printers")]
pub mod handle;
#[cfg(feature = "printers")]
mod hoist;
#[cfg(feature = "printers")]
mod indices;
#[cfg(feature = "printers")]
mod inline;
#[cfg(feature = "printers")]
mod legalise;
#[cfg(feature = "printers")]
mod link;
#[cfg(feature = "printers")]
mod maths;
#[cfg(feature = "printers")]
mod pack;
#[cfg(feature = "printers")]
mod predicate;
#[cfg(feature = "printers")]
mod spread;
#[cfg(feature = "printers")]
mod verify;

#[cfg(feature = "front")]
pub use build::build_kernels;
#[cfg(feature = "printers")]
pub use link::{Lane, Linker};
#[cfg(feature = "printers")]
pub use maths::Maths;
#[cfg(feature = "printers")]
pub use pack::{Extent, Packed};
#[cfg(feature = "printers")]
pub use predicate::predicate_barriers;
#[cfg(feature = "printers")]
pub use spread::{Parallelism, Team};

pub use crate::ir::declarations::{Argument, Declarations, Memory, Space};

use crate::ir::{Effect, Kernel, MathFn, Stmt, Type, Value, Var, walk};
use serde::{Deserialize, Serialize};

/// The threads among which a shuffle moves values.
pub const WARP: u32 = 32;

/// An array in group memory starts at a multiple of this many bytes, so that one load can fetch several elements.
pub const GROUP_ALIGNMENT: usize = 16;

/// Group code that has not been linked.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Template {
    /// The name of its function.
    pub name: String,
    /// The code.
    pub kernel: Kernel,
    /// What the code's numbers stand for.
    pub declared: Declarations,
    /// How the host knows those things.
    pub handles: HandleNumbers,
}

/// The number of the handle to each of a template's [`Declarations`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct HandleNumbers {
    /// Only global memories have one.
    pub memories: Vec<Option<usize>>,
    /// One for each scalar argument.
    pub arguments: Vec<usize>,
    /// One for each piece of lane code.
    pub code: Vec<usize>,
}

/// A kernel that is ready to print.
#[derive(Clone, Debug, Serialize)]
pub struct Program {
    /// The kernel itself.
    pub entry: Routine,
    /// What a launch must give, in order.
    pub parameters: Vec<Parameter>,
    /// The number of each parameter's handle. That is the host's affair, and so no part of the program's identity.
    #[serde(skip)]
    pub handles: Vec<usize>,
    /// What [`Launch::Argument`](crate::ir::Launch::Argument) counts in.
    pub arguments: Vec<Argument>,
    /// What [`Effect::Begin`] counts in.
    pub code: Vec<String>,
    /// The maths that it calls, each function before its callers.
    pub functions: Vec<Function>,
    /// The size of its groups, unless it works with any.
    pub group_size: Option<u32>,
    /// The registers that a thread should keep to, where the compiler would otherwise take too many for its own convenience.
    pub most_registers: Option<u32>,
}

/// Something that a launch must give.
#[derive(Clone, Debug, Serialize)]
pub enum Parameter {
    /// A buffer, for a memory in [`Space::Global`].
    Buffer {
        /// The memory.
        memory: Memory,
        /// Whether the kernel can change it.
        is_written: bool,
    },
    /// A number.
    Scalar(Argument),
}

/// A body with the memories that it names.
#[derive(Clone, Debug, Serialize)]
pub struct Routine {
    /// Its name in the printed code.
    pub name: String,
    /// The code.
    pub kernel: Kernel,
    /// What the first operand of a load, a store or an atomic counts in.
    pub memories: Vec<Memory>,
}

/// A maths function.
#[derive(Clone, Debug, Serialize)]
pub struct Function {
    /// Which one.
    pub math: MathFn,
    /// The type of its arguments and its result.
    pub ty: Type,
    /// The code.
    pub routine: Routine,
    /// The variables that start as its arguments.
    pub parameters: Vec<Var>,
    /// The variable that ends as its result.
    pub result: Var,
}

impl Program {
    /// Every routine, each before its callers.
    pub fn routines(&self) -> impl Iterator<Item = &Routine> {
        self.functions.iter().map(|function| &function.routine).chain([&self.entry])
    }

    /// Whether any of it needs `f64`.
    pub fn uses_f64(&self) -> bool {
        self.routines().any(|routine| routine.kernel.values.iter().any(|value| value.ty == Type::F64))
    }

    /// The bytes of group memory that it takes, with each array starting at a multiple of [`GROUP_ALIGNMENT`].
    pub fn group_bytes(&self) -> usize {
        self.entry.used_memories().into_iter().map(|(memory, _)| memory.group_bytes()).sum()
    }

    /// Whether its groups wait for each other, and so must all be running at once.
    pub fn is_cooperative(&self) -> bool {
        let mut waits = false;
        walk(&self.entry.kernel.body, &mut |stmt| {
            waits |= matches!(stmt, Stmt::Effect { effect: Effect::GridBarrier, .. })
        });
        waits
    }

    /// Bytes that are equal only for equal programs.
    pub fn identity(&self) -> Vec<u8> {
        postcard::to_allocvec(self).expect("writing to memory cannot fail")
    }
}

impl Memory {
    /// The group memory that it takes, up to where the next array may start.
    pub fn group_bytes(&self) -> usize {
        let Space::Group(len) = self.space else { return 0 };
        (len.max(1) as usize * self.ty.bytes()).next_multiple_of(GROUP_ALIGNMENT)
    }
}

impl Parameter {
    /// Its name in the group code.
    pub fn name(&self) -> &str {
        match self {
            Parameter::Buffer { memory, .. } => &memory.name,
            Parameter::Scalar(argument) => &argument.name,
        }
    }
}

impl Routine {
    /// The memory that an effect's first operand names.
    pub fn memory(&self, operand: Value) -> &Memory {
        &self.memories[number(&self.kernel, operand)]
    }

    /// The memories that its code reaches, in order, and whether it changes each.
    pub fn used_memories(&self) -> Vec<(&Memory, bool)> {
        let mut uses = vec![None; self.memories.len()];
        walk(&self.kernel.body, &mut |stmt| {
            if let Stmt::Effect {
                effect: effect @ (Effect::Load { .. } | Effect::Store { .. } | Effect::Atomic(_) | Effect::GridBarrier),
                operands,
                ..
            } = stmt
            {
                *uses[number(&self.kernel, operands[0])].get_or_insert(false) |= !matches!(effect, Effect::Load { .. });
            }
        });
        self.memories.iter().zip(uses).filter_map(|(memory, is_written)| Some((memory, is_written?))).collect()
    }
}

/// The number of a memory, of lane code or of a memory's elements.
fn number(kernel: &Kernel, operand: Value) -> usize {
    kernel[operand].constant.expect("group code chooses and sizes memories by arguments that linking fixes") as usize
}
