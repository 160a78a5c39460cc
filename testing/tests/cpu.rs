//! Enrols the CPU in the conformance suite, in each of its ways of running.

use fasi::{Cpu, Engine, InstructionSet};
use fasi_core::platform::Body;
use fasi_selftest::{Check, reference_for};
use fasi_testing::suite::{self, Subject};
use fasi_testing::{AnyPlatform, conformance_suite};

/// The n-th best instruction set that this machine has, or the last.
fn ranked(rank: usize) -> Cpu {
    let set = InstructionSet::available().nth(rank).unwrap_or(InstructionSet::Portable);
    Cpu::default().threads(1).instruction_set(set)
}

fn on(cpu: Cpu) -> impl Fn(&Check<Subject>) {
    move |check| (check.run)(&suite::subject(AnyPlatform::new(cpu)))
}

/// This is the code that [`suite::subject`] compares the other platforms with.
fn against_the_reference(check: &Check<Subject>) {
    let platform = AnyPlatform::new(Cpu::default().threads(1));
    let reference = reference_for(&platform);
    (check.run)(&Subject::new(platform, reference));
}

conformance_suite!(one_thread, against_the_reference);
conformance_suite!(two_threads, on(ranked(0).threads(2)));
conformance_suite!(seven_threads, on(ranked(0).threads(7)));
conformance_suite!(second_instruction_set, on(ranked(1)));
conformance_suite!(portable, on(ranked(0).instruction_set(InstructionSet::Portable)));
conformance_suite!(only_the_macro, on(ranked(0).engine(Engine::Macro)));
conformance_suite!(only_the_jit, on(ranked(0).engine(Engine::Jit).threads(2)));
conformance_suite!(interpreter, on(ranked(0).engine(Engine::Interpreter)));
conformance_suite!(interpreter_on_second_instruction_set, on(ranked(1).engine(Engine::Interpreter).threads(7)));

/// Without it, every suite above would quietly test other code than the macro's.
#[test]
fn an_optimised_crate_gets_simd_code() {
    #[fasi::fitness]
    fn first(x: &[f32]) -> f32 {
        x[0]
    }
    let objective = first::objective();
    assert!(matches!(objective.body(), Body::Kernel(kernel) if kernel.program.native().is_some()));
}
