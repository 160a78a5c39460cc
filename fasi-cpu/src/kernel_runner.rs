//! Runs one kernel over a block of members, with whichever engine applies.

use crate::at_run_time::{AtRunTime, Compiling};
use crate::tiles::{locate, member_row};
use fasi_core::platform::{Block, Native, Outcome, Program, Trap};
use fasi_core::simd::Isa;
use fasi_core::{Engine, Real};
use fasi_lang::{Inputs, interpret};

/// An instruction set and an engine.
#[derive(Clone, Copy)]
pub struct Target {
    pub isa: Isa,
    pub engine: Engine,
}

impl Target {
    pub fn may_compile(self) -> bool {
        matches!(self.engine, Engine::Fastest | Engine::Jit) && !matches!(self.isa, Isa::Portable(_))
    }

    fn may_use_the_macro(self) -> bool {
        matches!(self.engine, Engine::Fastest | Engine::Macro) && !matches!(self.isa, Isa::Portable(_))
    }
}

pub enum KernelRunner<T: Real> {
    Macro(Native<T>),
    AtRunTime(Box<AtRunTime<T>>),
    Reference(Program<T>),
}

impl<T: Real> KernelRunner<T> {
    /// For blocks whose member buffers have these widths.
    pub fn new(program: &Program<T>, target: Target, widths: &[usize]) -> Self {
        let policy = match (program.native().filter(|_| target.may_use_the_macro()), target.engine) {
            (Some(native), _) => return KernelRunner::Macro(native),
            (_, Engine::Reference) => return KernelRunner::Reference(program.clone()),
            _ if !target.may_compile() => Compiling::Never,
            (_, Engine::Jit) => Compiling::AtOnce,
            _ => Compiling::WhenItPays,
        };
        KernelRunner::AtRunTime(Box::new(AtRunTime::new(program, target.isa, widths, policy)))
    }

    /// The last that it has taken up.
    pub fn engine(&self) -> Engine {
        match self {
            KernelRunner::Macro(_) => Engine::Macro,
            KernelRunner::AtRunTime(kernel) => kernel.engine(),
            KernelRunner::Reference(_) => Engine::Reference,
        }
    }

    #[inline]
    pub fn run(&self, block: &mut Block<'_, '_, T>) -> Outcome {
        match self {
            KernelRunner::Macro(native) => native(block),
            KernelRunner::AtRunTime(kernel) => kernel.run(block),
            KernelRunner::Reference(program) => {
                (0..block.count).try_for_each(|member| run_reference(program, block, member))
            }
        }
    }
}

fn run_reference<T: Real>(program: &Program<T>, block: &mut Block<'_, '_, T>, member: usize) -> Outcome {
    let mut rows: Vec<Vec<u64>> =
        block.members.iter().map(|rows| member_row(rows.tiles, rows.width, member).map(T::to_word).collect()).collect();
    let inputs = Inputs { member: block.inputs.member + member as u32, ..block.inputs };
    interpret(program.kernel(), inputs, &mut rows, block.data).map_err(|site| Trap { site, member: Some(member) })?;
    for (buffer, row) in block.members.iter_mut().zip(rows) {
        let (tiles, lane) = locate(buffer.width, member);
        buffer.tiles[tiles].iter_mut().zip(row).for_each(|(tile, word)| tile.0[lane] = T::from_word(word));
    }
    Ok(())
}
