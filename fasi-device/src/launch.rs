//! Gives a kernel its arguments, by their handles.

use crate::buffers::Buffers;
use fasi_core::Error;
use fasi_core::platform::device::{Argument, Compiled, Device};
use fasi_lang::group::handle::{Declared, Scalar, Scalars};
use fasi_lang::group::{Parameter, Program};
use std::marker::PhantomData;
use std::sync::Arc;

/// A compiled program, with what a launch must give it.
#[derive(Clone)]
pub struct CompiledKernel {
    compiled: Arc<dyn Compiled>,
    /// Each with the number of its handle.
    parameters: Vec<(Parameter, usize)>,
}

/// A kernel whose `Real` is `R` with its arguments, to be launched any number of times.
pub struct Launch<'a, R> {
    kernel: &'a CompiledKernel,
    arguments: Vec<Argument<'a>>,
    real: PhantomData<R>,
}

impl CompiledKernel {
    pub(crate) fn new(device: &dyn Device, program: &Program) -> Result<CompiledKernel, Error> {
        let parameters = program.parameters.iter().cloned().zip(program.handles.iter().copied()).collect();
        Ok(CompiledKernel { compiled: device.compile(program)?, parameters })
    }

    pub(crate) fn most_threads(&self) -> usize {
        self.compiled.most_threads()
    }

    pub(crate) fn most_groups(&self) -> usize {
        self.compiled.most_groups()
    }

    /// Takes what the kernel needs. Linking drops the parameters that it does not, so there may be more.
    pub fn bind<'a, R>(&'a self, buffers: &'a Buffers<R>, scalars: &Scalars<R>) -> Launch<'a, R> {
        self.bind_several(&[buffers], scalars)
    }

    pub(crate) fn bind_several<'a, R>(&'a self, buffers: &[&'a Buffers<R>], scalars: &Scalars<R>) -> Launch<'a, R> {
        let argument = |(parameter, handle): &(Parameter, usize)| {
            let given = match parameter {
                Parameter::Buffer { .. } => {
                    buffers.iter().find_map(|buffers| buffers.numbered(*handle)).map(Argument::Buffer)
                }
                Parameter::Scalar(_) => scalars.get(*handle).map(Argument::Scalar),
            };
            given.unwrap_or_else(|| panic!("the host does not give the kernel its `{}`", parameter.name()))
        };
        Launch { kernel: self, arguments: self.parameters.iter().map(argument).collect(), real: PhantomData }
    }
}

impl<R> Launch<'_, R> {
    /// Changes a number, if the kernel has it.
    pub fn set<D: Declared<R>>(&mut self, scalar: Scalar<D>, value: D::Host) {
        let is_it = |(parameter, handle): &(Parameter, usize)| {
            matches!(parameter, Parameter::Scalar(_)) && *handle == scalar.number()
        };
        if let Some(position) = self.kernel.parameters.iter().position(is_it) {
            self.arguments[position] = Argument::Scalar(D::scalar(value));
        }
    }

    /// Queues the launch. There must be fewer than 2^31 groups.
    pub fn enqueue(&self, groups: usize, group_size: usize) -> Result<(), Error> {
        self.kernel.compiled.launch(groups as u32, group_size as u32, &self.arguments)
    }
}
