//! The group profile: kernels whose threads work together, for CUDA and OpenCL devices.
//!
//! Group code is translated when FASI is built, to a [`Template`]. When a search is prepared, a
//! `Linker` fixes some of its arguments and inlines the lane code that it calls. The resulting
//! [`Program`] has no arrays, no checks and no partial operations left, so a printer has little to do.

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
mod verify;

#[cfg(feature = "printers")]
pub use link::{Lane, Linker};
#[cfg(feature = "printers")]
pub use maths::Maths;
#[cfg(feature = "printers")]
pub use pack::{Extent, Packed};

use crate::ir::{Effect, Kernel, MathFn, Stmt, Type, Value, Var, walk};
use serde::{Deserialize, Serialize};

/// The threads among which a shuffle moves values.
pub const WARP: u32 = 32;

/// Group code that has not been linked.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Template {
    /// The name of its function.
    pub name: String,
    /// The code.
    pub kernel: Kernel,
    /// What the code's numbers stand for.
    pub declared: Declarations,
}

/// What group code has named.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Declarations {
    /// The memories that effects name.
    pub memories: Vec<Memory>,
    /// The scalar arguments.
    pub arguments: Vec<Argument>,
    /// The names of the lane code that it calls.
    pub code: Vec<String>,
}

/// An array on a device.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Memory {
    /// An identifier of FASI's own, never a user's text.
    pub name: String,
    /// The type of its elements.
    pub ty: Type,
    /// Where it is.
    pub space: Space,
}

/// Where a memory is, and who shares it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Space {
    /// A buffer that the launch is given.
    Global,
    /// This many elements for each group.
    Group(u64),
    /// This many elements for each thread.
    Private(u64),
    /// These bits.
    Constant(Vec<u64>),
}

/// A number that a launch is given.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Argument {
    /// An identifier of FASI's own.
    pub name: String,
    /// Its type. A `bool` travels as a `u32`.
    pub ty: Type,
}

/// A kernel that is ready to print.
#[derive(Clone, Debug, Serialize)]
pub struct Program {
    /// The kernel itself.
    pub entry: Routine,
    /// What a launch must give, in order.
    pub parameters: Vec<Parameter>,
    /// What [`Launch::Argument`](crate::ir::Launch::Argument) counts in.
    pub arguments: Vec<Argument>,
    /// What [`Effect::Begin`] counts in.
    pub code: Vec<String>,
    /// The maths that it calls, each function before its callers.
    pub functions: Vec<Function>,
    /// The size of its groups, unless it works with any.
    pub group_size: Option<u32>,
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

impl Template {
    /// For a build script: translates its crate's `kernels/` into a file in `OUT_DIR` that is named after `real`.
    #[cfg(feature = "front")]
    pub fn build(real: Type) -> Result<(), Box<dyn std::error::Error>> {
        use std::{fs, path::Path};
        println!("cargo::rerun-if-changed=kernels");
        let mut paths = fs::read_dir("kernels")?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
        paths.sort();
        let files = paths.iter().map(fs::read_to_string).collect::<Result<Vec<_>, _>>()?;
        Ok(fs::write(
            Path::new(&std::env::var("OUT_DIR")?).join(real.name()),
            Template::encode(&Template::translate_all(&files, real)?),
        )?)
    }

    /// Translates each `pub fn` of some files of group code, which share one namespace and see `real` as `Real`.
    #[cfg(feature = "front")]
    pub fn translate_all(files: &[String], real: Type) -> Result<Vec<Template>, String> {
        use crate::front::{Entry, Role, Source, Translated};
        let located = |error: syn::Error| format!("line {}: {error}", error.span().start().line);
        let source = Source::group(files, real).map_err(located)?;
        let translate = |entry: &Entry<'_>| {
            let name = entry.function.sig.ident.to_string();
            let Translated { kernel, declared, .. } =
                source.translate(entry, Role::Group).map_err(|error| format!("in `{name}`, {}", located(error)))?;
            Ok(Template { name, kernel, declared })
        };
        source
            .functions()
            .iter()
            .filter(|entry| matches!(entry.function.vis, syn::Visibility::Public(_)))
            .map(translate)
            .collect()
    }

    /// The form in which a build script embeds templates in a crate. It is not a stored format.
    pub fn encode(templates: &[Template]) -> Vec<u8> {
        postcard::to_allocvec(templates).expect("writing to memory cannot fail")
    }

    /// Undoes [`Template::encode`].
    pub fn decode(bytes: &[u8]) -> Option<Vec<Template>> {
        postcard::from_bytes(bytes).ok()
    }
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

    /// Bytes that are equal only for equal programs.
    pub fn identity(&self) -> Vec<u8> {
        postcard::to_allocvec(self).expect("writing to memory cannot fail")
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
                effect: effect @ (Effect::Load { .. } | Effect::Store { .. } | Effect::Atomic(_)),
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
