//! Runs one kernel over blocks of members, by whichever engine was chosen.

use crate::interpreter::Bytecode;
use crate::tiles::{locate, member_row};
use fasi_core::Real;
use fasi_core::platform::{Block, Native, Outcome, Program, Trap};
use fasi_core::simd::Isa;
use fasi_lang::{Inputs, interpret};

/// How kernels are run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Engine {
    /// The macro's SIMD code where there is some, and otherwise the interpreter.
    #[default]
    Fastest,
    /// The SIMD interpreter, which runs each instruction over a block of candidates.
    Interpreter,
    /// The scalar interpreter that defines what kernels mean. It is slow, and is for checking the others.
    Reference,
}

/// What kernels are run on and by.
#[derive(Clone, Copy)]
pub struct Target {
    pub isa: Isa,
    pub engine: Engine,
}

impl Target {
    pub fn runs_natively<T>(self, program: &Program<T>) -> bool {
        self.engine == Engine::Fastest && program.native().is_some() && !matches!(self.isa, Isa::Portable(_))
    }
}

pub enum KernelRunner<T: Real> {
    Native(Native<T>),
    Interpreter(Box<Bytecode>),
    Reference(Program<T>),
}

impl<T: Real> KernelRunner<T> {
    pub fn new(program: &Program<T>, target: Target) -> Self {
        match (target.engine, program.native()) {
            (Engine::Reference, _) => KernelRunner::Reference(program.clone()),
            (_, Some(native)) if target.runs_natively(program) => KernelRunner::Native(native),
            _ => KernelRunner::Interpreter(Box::new(Bytecode::new(program.kernel(), target.isa))),
        }
    }

    #[inline]
    pub fn run(&self, block: &mut Block<'_, '_, T>) -> Outcome {
        match self {
            KernelRunner::Native(native) => native(block),
            KernelRunner::Interpreter(bytecode) => bytecode.run(block),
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
