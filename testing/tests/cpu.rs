//! Enrols the CPU in the conformance suite, in each of its ways of running.

use fasi::{Cpu, Engine, InstructionSet};
use fasi_core::platform::Body;
use fasi_testing::conformance_suite;

/// The n-th best instruction set that this machine has, or the last.
fn ranked(rank: usize) -> Cpu {
    let set = InstructionSet::available().nth(rank).unwrap_or(InstructionSet::Portable);
    Cpu::default().threads(1).instruction_set(set)
}

conformance_suite!(one_thread, ranked(0));
conformance_suite!(two_threads, ranked(0).threads(2));
conformance_suite!(seven_threads, ranked(0).threads(7));
conformance_suite!(second_instruction_set, ranked(1));
conformance_suite!(portable, ranked(0).instruction_set(InstructionSet::Portable));
conformance_suite!(interpreter, ranked(0).engine(Engine::Interpreter));
conformance_suite!(interpreter_on_second_instruction_set, ranked(1).engine(Engine::Interpreter).threads(7));

/// Without it, every suite above would quietly test the interpreter.
#[test]
fn an_optimised_crate_gets_simd_code() {
    #[fasi::fitness]
    fn first(x: &[f32]) -> f32 {
        x[0]
    }
    let objective = first::objective();
    assert!(matches!(objective.body(), Body::Kernel(kernel) if kernel.program.native().is_some()));
}
