//! Runs the random programs on the CPU, with each instruction set that this machine has.

use fasi::{Cpu, Engine, InstructionSet};
use fasi_testing::AnyPlatform;

fn check_on_every_instruction_set(engine: Engine) {
    for set in InstructionSet::available() {
        println!("checking on {set:?}");
        let cpu = Cpu::default().threads(1).instruction_set(set).engine(engine);
        fasi_random_programs::check_all(&AnyPlatform::new(cpu));
    }
}

#[test]
fn simd_code_agrees_with_rustc() {
    check_on_every_instruction_set(Engine::Macro);
}

#[test]
fn machine_code_agrees_with_rustc() {
    check_on_every_instruction_set(Engine::Jit);
}

#[test]
fn the_interpreter_agrees_with_rustc() {
    check_on_every_instruction_set(Engine::Interpreter);
}
