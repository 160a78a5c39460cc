//! Prints a linked program as OpenCL C 1.2.

use fasi_lang::c::{Conversions, Dialect, Printer, table, var_name};
use fasi_lang::group::{Function, Memory, Parameter, Program, Routine, Space, predicate_barriers};
use fasi_lang::ir::{AtomicOp, Effect, Input, Launch, Type, UnaryOp};

/// Without this option, division and square roots in `f32` may be off by a few ULP.
pub(crate) const EXACT_DIVISION: &str = "-cl-fp32-correctly-rounded-divide-sqrt";

struct OpenClC<'a>(&'a Program);

/// A source file that holds the program's kernel.
pub fn print(program: &Program) -> String {
    let mut program = program.clone();
    predicate_barriers(&mut program.entry.kernel);
    print_with(&program, "")
}

/// How Intel's FPGA compiler is to widen a kernel.
#[derive(Clone, Copy, Debug)]
pub struct FpgaAttributes {
    /// The work-items that share a pipeline.
    pub simd: u32,
    /// The copies of that pipeline.
    pub compute_units: u32,
}

/// As [`print()`], with attributes that other compilers ignore.
pub fn print_for_an_fpga(program: &Program, FpgaAttributes { simd, compute_units }: FpgaAttributes) -> String {
    print_with(
        program,
        &format!("__attribute__((num_simd_work_items({simd})))\n__attribute__((num_compute_units({compute_units})))\n"),
    )
}

fn print_with(program: &Program, attributes: &str) -> String {
    let dialect = OpenClC(program);
    let mut conversions = Conversions::default();
    let functions: String =
        program.functions.iter().map(|function| dialect.function(function, &mut conversions)).collect();
    let entry = dialect.entry(&mut conversions);
    let tables: String =
        program.routines().flat_map(Routine::used_memories).filter_map(|(memory, _)| dialect.table(memory)).collect();
    let doubles = if program.uses_f64() { "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n" } else { "" };
    format!(
        "// `{}`, printed by FASI. Build it with {EXACT_DIVISION}.\n#pragma OPENCL FP_CONTRACT OFF\n{doubles}\n{tables}{}{functions}{attributes}{entry}",
        program.entry.name,
        conversions.definitions()
    )
}

impl OpenClC<'_> {
    fn table(&self, Memory { name, ty, space }: &Memory) -> Option<String> {
        let Space::Constant(words) = space else { return None };
        Some(format!("__constant {} {name}[] = {};\n\n", self.type_name(*ty), table(self, *ty, words)))
    }

    /// The declarations of a routine's own arrays.
    fn arrays(&self, routine: &Routine) -> String {
        let declare = |(Memory { name, ty, space }, _): (&Memory, bool)| match space {
            Space::Group(len) => Some(format!("    __local {} {name}[{}];\n", self.type_name(*ty), len.max(&1))),
            Space::Private(len) => Some(format!("    {} {name}[{}];\n", self.type_name(*ty), len.max(&1))),
            Space::Global | Space::Constant(_) => None,
        };
        routine.used_memories().into_iter().filter_map(declare).collect()
    }

    fn function(
        &self,
        Function { math, ty, routine, parameters, result }: &Function,
        conversions: &mut Conversions,
    ) -> String {
        let ty = self.type_name(*ty);
        let body = Printer::new(self, routine, conversions).body(parameters);
        let parameters: Vec<String> = parameters.iter().map(|var| format!("{ty} {}", var_name(*var))).collect();
        let name = &routine.name;
        let arrays = self.arrays(routine);
        let result = var_name(*result);
        // A copy of a rare path in every unrolled step would take most of the time that compiling does.
        let rarity = if math.is_cold() { "__attribute__((noinline)) " } else { "" };
        format!("{rarity}{ty} {name}({}) {{\n{arrays}{body}    return {result};\n}}\n\n", parameters.join(", "))
    }

    fn entry(&self, conversions: &mut Conversions) -> String {
        let Program { entry, parameters, group_size, .. } = self.0;
        let parameter = |parameter: &Parameter| match parameter {
            // `restrict` would let a compiler carry a value across a barrier, past another thread's store.
            Parameter::Buffer { memory, is_written: true } => {
                format!("\n    __global {} *{}", self.type_name(memory.ty), memory.name)
            }
            Parameter::Buffer { memory, .. } => {
                format!("\n    __global const {} *restrict {}", self.type_name(memory.ty), memory.name)
            }
            Parameter::Scalar(argument) => {
                format!(
                    "\n    const {} {}",
                    self.type_name(if argument.ty == Type::Bool { Type::U32 } else { argument.ty }),
                    argument.name
                )
            }
        };
        let parameters: Vec<String> = parameters.iter().map(parameter).collect();
        let size = group_size
            .map_or_else(String::new, |size| format!("__attribute__((reqd_work_group_size({size}, 1, 1)))\n"));
        let arrays = self.arrays(entry);
        let body = Printer::new(self, entry, conversions).body(&[]);
        format!("{size}__kernel void {}({}\n) {{\n{arrays}{body}}}\n", entry.name, parameters.join(","))
    }
}

impl Dialect for OpenClC<'_> {
    fn type_name(&self, ty: Type) -> &'static str {
        match ty {
            Type::Bool => "bool",
            Type::I32 => "int",
            Type::U32 => "uint",
            Type::I64 => "long",
            Type::U64 => "ulong",
            Type::F32 => "float",
            Type::F64 => "double",
        }
    }

    fn wide_suffix(&self) -> &'static str {
        "l"
    }

    fn unary_function(&self, op: UnaryOp, _: Type) -> &'static str {
        match op {
            UnaryOp::Abs => "fabs",
            UnaryOp::Sqrt => "sqrt",
            UnaryOp::Floor => "floor",
            UnaryOp::Ceil => "ceil",
            UnaryOp::Trunc => "trunc",
            UnaryOp::RoundTiesEven => "rint",
            UnaryOp::CountOnes => "popcount",
            UnaryOp::LeadingZeros => "clz",
            UnaryOp::Neg | UnaryOp::Not => unreachable!("C has operators for these"),
        }
    }

    fn bitcast(&self, operand: &str, to: Type) -> String {
        format!("as_{}({operand})", self.type_name(to))
    }

    fn input(&self, input: Input) -> String {
        match input {
            Input::Launch(Launch::Thread) => "(uint)get_local_id(0)".to_owned(),
            Input::Launch(Launch::Group) => "(uint)get_group_id(0)".to_owned(),
            Input::Launch(Launch::GroupSize) => "(uint)get_local_size(0)".to_owned(),
            Input::Launch(Launch::Argument(position)) => self.0.arguments[position as usize].name.clone(),
            _ => unreachable!("linking removes {input:?}"),
        }
    }

    fn effect(&self, effect: Effect, operands: &[String]) -> String {
        match (effect, operands) {
            (Effect::Barrier, _) => "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)".to_owned(),
            (Effect::Atomic(op), [memory, index, value]) => {
                let name = match op {
                    AtomicOp::Add => "add",
                    AtomicOp::Min => "min",
                    AtomicOp::Max => "max",
                    AtomicOp::Swap => "xchg",
                };
                format!("atomic_{name}(&{memory}[{index}], {value})")
            }
            _ => unreachable!("linking removes {effect:?}"),
        }
    }

    fn code_name(&self, code: u32) -> &str {
        &self.0.code[code as usize]
    }
}
