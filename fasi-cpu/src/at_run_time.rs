//! Runs a kernel for which the macro has made no code: in the interpreter at first, and as machine code once that pays.

use crate::code_cache::{SharedCode, shared_code};
use crate::interpreter::{Bytecode, STEPS_OF_MATHS};
use fasi_core::platform::{Block, Outcome, Program};
use fasi_core::simd::{Isa, LANES};
use fasi_core::{Engine, Real};
use fasi_jit::{Call, Compiled};
use fasi_lang::Column;
use fasi_lang::ir::{Expr, Home, Kernel, Stmt, walk};
use fasi_lang::passes::specialise;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

/// In about half the time that compiling takes, the interpreter takes this many steps for each statement.
const STEPS_A_STATEMENT: u64 = 200;
/// The statements that a call of the maths library becomes, and those that take as long as mapping the pages does.
const STATEMENTS_OF_MATHS: u64 = 50;
const STATEMENTS_OF_MAPPING: u64 = 20;

/// When a kernel is compiled.
#[derive(Clone, Copy, PartialEq)]
pub enum Compiling {
    Never,
    /// Once the interpreter has taken a good share of the time that compiling would. So no search loses much either way.
    WhenItPays,
    AtOnce,
}

pub struct AtRunTime<T: Real> {
    program: Program<T>,
    isa: Isa,
    widths: Vec<usize>,
    policy: Compiling,
    /// The steps that the interpreter may take before the kernel is compiled.
    allowance: u64,
    code: Arc<SharedCode>,
    has_run_compiled: AtomicBool,
}

/// About how many statements a kernel has once its maths is inlined.
pub fn statements_to_compile(kernel: &Kernel) -> u64 {
    let mut count = STATEMENTS_OF_MAPPING;
    walk(&kernel.body, &mut |stmt| {
        count += if matches!(stmt, Stmt::Let(_, Expr::Math(..))) { STATEMENTS_OF_MATHS } else { 1 };
    });
    count
}

impl<T: Real> AtRunTime<T> {
    /// For blocks whose member buffers have these widths.
    pub fn new(program: &Program<T>, isa: Isa, widths: &[usize], policy: Compiling) -> Self {
        AtRunTime {
            program: program.clone(),
            isa,
            widths: widths.to_vec(),
            policy,
            allowance: STEPS_A_STATEMENT * statements_to_compile(program.kernel()),
            code: shared_code(isa, &[Some(program.clone())], widths.iter().map(|width| *width as u64).collect()),
            has_run_compiled: AtomicBool::new(false),
        }
    }

    pub fn engine(&self) -> Engine {
        if self.has_run_compiled.load(Relaxed) { Engine::Jit } else { Engine::Interpreter }
    }

    pub fn run(&self, block: &mut Block<'_, '_, T>) -> Outcome {
        if let Some(compiled) = self.compiled(block) {
            let Block { inputs, count, members, data, scratch, .. } = block;
            let call = &mut Call { inputs: *inputs, count: *count, members, data: &|column| &data[column] };
            if let Some(outcome) = compiled.run(call, scratch) {
                // Threads share this, and a store would take its cache line from the others.
                if self.engine() != Engine::Jit {
                    self.has_run_compiled.store(true, Relaxed);
                }
                return outcome;
            }
        }
        let (outcome, steps) =
            self.code.bytecode.get_or_init(|| Bytecode::new(self.program.kernel(), self.isa)).run(block);
        if self.code.compiled.get().is_none() && self.policy == Compiling::WhenItPays {
            self.code.interpreted.fetch_add(steps, Relaxed);
        }
        outcome
    }

    fn compiled(&self, block: &Block<'_, '_, T>) -> Option<&Compiled> {
        let is_due = match self.policy {
            Compiling::Never => false,
            Compiling::WhenItPays => self.code.compiled.get().is_some() || self.is_worth_compiling(block),
            Compiling::AtOnce => true,
        };
        let compile = || {
            let length = |home: &Home| if let Home::Member(buffer) = home { Some(self.widths[*buffer]) } else { None };
            let mut kernel = self.program.kernel().clone();
            specialise(&mut kernel, length);
            Compiled::new(kernel, self.isa, length)
        };
        is_due.then(|| self.code.compiled.get_or_init(compile).as_ref())?
    }

    /// A block cannot change its engine midway, so it counts for what it is likely to take: some steps for each number.
    fn is_worth_compiling(&self, block: &Block<'_, '_, T>) -> bool {
        let numbers = block.data.iter().map(Column::len).chain(self.widths.iter().copied()).sum::<usize>();
        let likely = (numbers as u64).saturating_mul(block.count.div_ceil(LANES) as u64 * STEPS_OF_MATHS);
        self.code.interpreted.load(Relaxed).saturating_add(likely) >= self.allowance
    }
}
