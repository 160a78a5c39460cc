//! A device that claims other properties, or compiles other programs, than the one behind it.

use fasi::Error;
use fasi_device::{Accelerator, Buffer, Compiled, Device, Graph, Properties};
use fasi_lang::group::Program;
use fasi_lang::ir::{Effect, Stmt, walk_mut};
use std::sync::Arc;
use std::time::Duration;

struct Altered<F> {
    real: Accelerator,
    properties: Properties,
    alter: F,
}

pub fn with_properties(real: &Accelerator, alter: impl FnOnce(&mut Properties)) -> Accelerator {
    let mut properties = real.properties().clone();
    alter(&mut properties);
    Accelerator::new(Altered { real: real.clone(), properties, alter: |_: &mut Program| {} }, Duration::ZERO)
}

/// The stand-in is far slower than a card. On this one, the clock never cuts a launch short.
pub fn unhurried(real: &Accelerator) -> Accelerator {
    with_properties(real, |properties| properties.launch_time = Duration::from_secs(3600))
}

pub fn with_programs(real: &Accelerator, alter: impl Fn(&mut Program) + Send + Sync + 'static) -> Accelerator {
    Accelerator::new(Altered { real: real.clone(), properties: real.properties().clone(), alter }, Duration::ZERO)
}

pub fn remove_barriers(program: &mut Program) {
    let is_barrier = |stmt: &Stmt| matches!(stmt, Stmt::Effect { effect: Effect::Barrier, .. });
    walk_mut(&mut program.entry.kernel.body, &mut |block| block.retain(|stmt| !is_barrier(stmt)));
}

impl<F: Fn(&mut Program) + Send + Sync> Device for Altered<F> {
    fn properties(&self) -> &Properties {
        &self.properties
    }

    fn compile(&self, program: &Program) -> Result<Arc<dyn Compiled>, Error> {
        let mut program = program.clone();
        (self.alter)(&mut program);
        self.real.device().compile(&program)
    }

    fn allocate(&self, bytes: usize) -> Result<Box<dyn Buffer>, Error> {
        self.real.device().allocate(bytes)
    }

    fn record(&self, launches: &dyn Fn() -> Result<(), Error>) -> Result<Option<Box<dyn Graph>>, Error> {
        self.real.device().record(launches)
    }

    fn finish(&self) -> Result<(), Error> {
        self.real.device().finish()
    }
}
