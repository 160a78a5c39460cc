//! Prints a linked program as PTX.
//!
//! Every float operation names its rounding, which also stops `ptxas` from fusing it with another.

mod calls;
mod effects;
mod expressions;
mod registers;
mod statements;

use fasi_lang::group::{Function, GROUP_ALIGNMENT, Memory, Parameter, Program, Space};
use fasi_lang::ir::Type;
use registers::{bits, in_memory};
use statements::Printer;
use std::collections::HashSet;
use std::fmt::Write;

/// The driver compiles this for any device from Maxwell on.
const HEADER: &str = ".version 6.3\n.target sm_50\n.address_size 64\n";

/// A kernel that has more shared memory than this must ask for it at its launch.
pub const MOST_STATIC_SHARED_BYTES: usize = 48 << 10;
/// The one array that then holds all of it.
const DYNAMIC_SHARED: &str = "group_memory";

/// The shared memory that a launch of the program must ask for.
pub fn dynamic_shared_bytes(program: &Program) -> usize {
    Some(program.group_bytes()).filter(|bytes| *bytes > MOST_STATIC_SHARED_BYTES).unwrap_or(0)
}

/// A module that holds the program's kernel.
pub fn print(program: &Program) -> String {
    let mut text = format!("// `{}`, printed by FASI.\n{HEADER}", program.entry.name);
    for (memory, _) in program.routines().flat_map(|routine| routine.used_memories()) {
        if let Space::Constant(words) = &memory.space {
            let lines =
                words.chunks(8).map(|line| line.iter().map(|word| format!("{word:#x}")).collect::<Vec<_>>().join(", "));
            let elements = lines.collect::<Vec<_>>().join(",\n    ");
            _ = write!(text, "\n{} = {{\n    {elements}\n}};\n", array("const", memory, words.len() as u64));
        }
    }
    if dynamic_shared_bytes(program) > 0 {
        _ = write!(text, "\n.extern .shared .align {GROUP_ALIGNMENT} .b8 {DYNAMIC_SHARED}[];\n");
    }
    let mut called = HashSet::new();
    let mut routines = vec![entry(program, &mut called)];
    for function in program.functions.iter().rev() {
        if called.contains(function.routine.name.as_str()) {
            routines.push(maths_function(program, function, &mut called));
        }
    }
    text.extend(routines.into_iter().rev());
    text
}

/// The declaration of an array in a state space.
fn array(space: &str, memory: &Memory, len: u64) -> String {
    let alignment = if let Space::Group(_) = memory.space { GROUP_ALIGNMENT } else { memory.ty.bytes() };
    format!(".{space} .align {alignment} .{} {}[{}]", bits(in_memory(memory.ty)), memory.name, len.max(1))
}

fn maths_function<'a>(program: &'a Program, function: &'a Function, called: &mut HashSet<&'a str>) -> String {
    let mut printer = Printer::new(program, &function.routine);
    let ty = function.ty.name();
    let names = &["%x", "%y"][..function.parameters.len()];
    printer.start(&function.parameters.iter().copied().zip(names.iter().copied()).collect::<Vec<_>>());
    printer.block(&function.routine.kernel.body);
    let result = printer.var(function.result);
    printer.line(format!("mov.{ty} %result, {result}"));
    let parameters: Vec<String> = names.iter().map(|name| format!(".reg .{ty} {name}")).collect();
    format!(
        "\n.func (.reg .{ty} %result) {}({})\n{}",
        function.routine.name,
        parameters.join(", "),
        printer.finish(called)
    )
}

fn entry<'a>(program: &'a Program, called: &mut HashSet<&'a str>) -> String {
    let mut printer = Printer::new(program, &program.entry);
    printer.start(&[]);
    printer.block(&program.entry.kernel.body);
    let parameter = |parameter: &Parameter| {
        let ty = if let Parameter::Scalar(argument) = parameter { in_memory(argument.ty) } else { Type::U64 };
        format!("\n    .param .{} {}", registers::typed(ty), parameter.name())
    };
    let parameters: Vec<String> = program.parameters.iter().map(parameter).collect();
    let bound = match (program.group_size, program.most_registers) {
        (Some(size @ 257..), _) => format!(".maxntid {size}, 1, 1\n"),
        (_, Some(registers)) => format!(".maxnreg {registers}\n"),
        // A small group can be launched whatever registers it takes, and with a bound `ptxas` would spill for occupancy.
        _ => String::new(),
    };
    format!("\n.visible .entry {}({}\n)\n{bound}{}", program.entry.name, parameters.join(","), printer.finish(called))
}
