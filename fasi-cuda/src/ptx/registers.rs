//! Virtual registers, and PTX's names for types and constants.

use fasi_lang::ir::{Scalar, Type};
use std::fmt;

/// The prefix and the type of each class of registers, as `nvcc` has them.
const CLASSES: [(&str, &str); 5] = [("p", "pred"), ("r", "b32"), ("rd", "b64"), ("f", "f32"), ("fd", "f64")];

#[derive(Clone, Copy)]
pub struct Register {
    class: usize,
    number: u32,
}

/// How many of each class a routine has taken.
#[derive(Default)]
pub struct Registers([u32; CLASSES.len()]);

impl Registers {
    pub fn take(&mut self, ty: Type) -> Register {
        let class = match ty {
            Type::Bool => 0,
            Type::I32 | Type::U32 => 1,
            Type::I64 | Type::U64 => 2,
            Type::F32 => 3,
            Type::F64 => 4,
        };
        self.0[class] += 1;
        Register { class, number: self.0[class] - 1 }
    }

    pub fn declarations(&self) -> String {
        let used = CLASSES.iter().zip(self.0).filter(|(_, count)| *count > 0);
        used.map(|((prefix, ty), count)| format!("    .reg .{ty} %{prefix}<{count}>;\n")).collect()
    }
}

impl fmt::Display for Register {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "%{}{}", CLASSES[self.class].0, self.number)
    }
}

/// The suffix of an instruction that cares what the bits mean.
pub fn typed(ty: Type) -> &'static str {
    match ty {
        Type::Bool => "pred",
        Type::I32 => "s32",
        Type::I64 => "s64",
        _ => ty.name(),
    }
}

/// The suffix of one that does not.
pub fn bits(ty: Type) -> &'static str {
    match ty {
        Type::Bool => "pred",
        _ if ty.is_wide() => "b64",
        _ => "b32",
    }
}

/// Predicates cannot be loaded or stored.
pub fn in_memory(ty: Type) -> Type {
    if ty == Type::Bool { Type::U32 } else { ty }
}

pub fn immediate(Scalar { ty, bits }: Scalar) -> String {
    match ty {
        Type::F32 => format!("0f{bits:08X}"),
        Type::F64 => format!("0d{bits:016X}"),
        _ if bits < 1 << 16 => bits.to_string(),
        _ => format!("{bits:#x}"),
    }
}
