//! Runs one kernel over a block of members, with whichever engine applies.

use crate::code_cache::cached;
use crate::interpreter::Bytecode;
use crate::tiles::{locate, member_row};
use fasi_core::platform::{Block, Native, Outcome, Program, Trap};
use fasi_core::simd::Isa;
use fasi_core::{Engine, Real};
use fasi_jit::{Call, Compiled};
use fasi_lang::ir::Home;
use fasi_lang::passes::specialise;
use fasi_lang::{Inputs, interpret};
use std::sync::{Arc, OnceLock};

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
    Jit(Box<Jit<T>>),
    Interpreter(Box<Bytecode>),
    Reference(Program<T>),
}

/// A kernel that is compiled when it is first needed.
pub struct Jit<T: Real> {
    program: Program<T>,
    isa: Isa,
    widths: Vec<usize>,
    compiled: OnceLock<Option<Arc<Compiled>>>,
    /// There is some only if the kernel could not be compiled.
    bytecode: OnceLock<Bytecode>,
}

impl<T: Real> KernelRunner<T> {
    /// For blocks whose member buffers have these widths.
    pub fn new(program: &Program<T>, target: Target, widths: &[usize]) -> Self {
        match program.native().filter(|_| target.may_use_the_macro()) {
            Some(native) => KernelRunner::Macro(native),
            None if target.engine == Engine::Reference => KernelRunner::Reference(program.clone()),
            None if target.may_compile() => {
                let (compiled, bytecode) = Default::default();
                let (program, widths) = (program.clone(), widths.to_vec());
                KernelRunner::Jit(Box::new(Jit { program, isa: target.isa, widths, compiled, bytecode }))
            }
            None => KernelRunner::Interpreter(Box::new(Bytecode::new(program.kernel(), target.isa))),
        }
    }

    /// Compiles now what a block of this many members would need.
    pub fn prepare(&self, count: usize) {
        if let KernelRunner::Jit(jit) = self
            && !jit.compiled().is_some_and(|compiled| compiled.prepare(count))
        {
            jit.bytecode();
        }
    }

    /// The slowest that it has used.
    pub fn engine(&self) -> Engine {
        match self {
            KernelRunner::Macro(_) => Engine::Macro,
            KernelRunner::Jit(jit) if jit.bytecode.get().is_none() => Engine::Jit,
            KernelRunner::Jit(_) | KernelRunner::Interpreter(_) => Engine::Interpreter,
            KernelRunner::Reference(_) => Engine::Reference,
        }
    }

    #[inline]
    pub fn run(&self, block: &mut Block<'_, '_, T>) -> Outcome {
        match self {
            KernelRunner::Macro(native) => native(block),
            KernelRunner::Jit(jit) => jit.run(block),
            KernelRunner::Interpreter(bytecode) => bytecode.run(block),
            KernelRunner::Reference(program) => {
                (0..block.count).try_for_each(|member| run_reference(program, block, member))
            }
        }
    }
}

impl<T: Real> Jit<T> {
    fn compiled(&self) -> Option<&Compiled> {
        let compile = || {
            let length = |home: &Home| if let Home::Member(buffer) = home { Some(self.widths[*buffer]) } else { None };
            let mut kernel = self.program.kernel().clone();
            specialise(&mut kernel, length);
            Compiled::new(kernel, self.isa, length)
        };
        let widths = || self.widths.iter().map(|width| *width as u64).collect();
        self.compiled.get_or_init(|| cached(self.isa, &[Some(self.program.clone())], widths(), compile)).as_deref()
    }

    fn bytecode(&self) -> &Bytecode {
        self.bytecode.get_or_init(|| Bytecode::new(self.program.kernel(), self.isa))
    }

    fn run(&self, block: &mut Block<'_, '_, T>) -> Outcome {
        let Block { inputs, count, members, data, scratch, .. } = block;
        let call = &mut Call { inputs: *inputs, count: *count, members, data: &|column| &data[column] };
        let outcome = self.compiled().and_then(|compiled| compiled.run(call, scratch));
        outcome.unwrap_or_else(|| self.bytecode().run(block))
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
