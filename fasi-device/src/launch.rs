//! Gives a kernel its arguments by their names in the group code.

use crate::device::{Argument, Buffer, Compiled};
use fasi_core::Error;
use fasi_lang::group::Parameter;
use fasi_lang::ir::Scalar;

/// A compiled program. [`Accelerator::compile`](crate::Accelerator::compile) makes one.
pub struct Kernel {
    pub(crate) compiled: Box<dyn Compiled>,
    pub(crate) parameters: Vec<Parameter>,
}

/// A kernel with its arguments, to be launched any number of times.
pub struct Launch<'a> {
    kernel: &'a Kernel,
    arguments: Vec<Argument<'a>>,
}

impl Kernel {
    /// Takes what the kernel needs. Linking drops the parameters that it does not, so there may be more.
    pub fn bind<'a>(&'a self, buffers: &[(&str, &'a dyn Buffer)], scalars: &[(&str, Scalar)]) -> Launch<'a> {
        let argument = |parameter: &Parameter| {
            let name = parameter.name();
            let found = match parameter {
                Parameter::Buffer { .. } => {
                    buffers.iter().find(|known| known.0 == name).map(|known| Argument::Buffer(known.1))
                }
                Parameter::Scalar(wanted) => {
                    let scalar = scalars.iter().find(|known| known.0 == name && known.1.ty == wanted.ty);
                    scalar.map(|known| Argument::Scalar(known.1))
                }
            };
            found.unwrap_or_else(|| panic!("the host does not give the kernel its `{name}`"))
        };
        Launch { kernel: self, arguments: self.parameters.iter().map(argument).collect() }
    }
}

impl Launch<'_> {
    /// Changes a number, if the kernel has it.
    pub fn set(&mut self, name: &str, scalar: impl Into<Scalar>) {
        if let Some(position) = self.kernel.parameters.iter().position(|parameter| parameter.name() == name) {
            self.arguments[position] = Argument::Scalar(scalar.into());
        }
    }

    /// Queues the launch. There must be fewer than 2^31 groups.
    pub fn enqueue(&self, groups: usize, group_size: usize) -> Result<(), Error> {
        self.kernel.compiled.launch(groups as u32, group_size as u32, &self.arguments)
    }
}

/// A count as a kernel's `usize`.
pub fn size(count: usize) -> Scalar {
    (count as u64).into()
}
