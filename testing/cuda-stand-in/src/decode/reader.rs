//! Hands out one instruction's modifiers and operands, checking their types, and refuses any that are left over.

use super::builder::{Builder, Draft, Origin, Register, Symbol};
use crate::program::Guard;
use crate::registers::{Special, Uniform};
use crate::syntax::{Instruction, Operand};
use crate::types::{Fit, Type};

/// An error is a message, to which the builder adds the line.
pub type Decoded<T = ()> = Result<T, String>;

pub struct Reader<'r, 'a> {
    pub builder: &'r mut Builder<'a>,
    modifiers: Vec<&'r str>,
    operands: std::slice::Iter<'r, Operand<'r>>,
    pub writes: Vec<Register>,
    pub reads: Vec<Register>,
}

impl<'r, 'a> Reader<'r, 'a> {
    pub fn decode(builder: &'r mut Builder<'a>, instruction: &'r Instruction<'r>) -> Decoded<Draft> {
        let guard = instruction.guard.as_ref().map(|guard| builder.predicate(guard)).transpose()?;
        let mut parts = instruction.opcode.split('.');
        let name = parts.next().unwrap_or_default();
        let modifiers = parts.collect();
        let operands = instruction.operands.iter();
        let mut reader = Self { builder, modifiers, operands, writes: Vec::new(), reads: Vec::new() };
        let is_work = matches!(name, "mul" | "mad" | "fma") && reader.is_float();
        let action = super::action(name, &mut reader)?;
        if let Some(modifier) = reader.modifiers.first() {
            return Err(format!("the modifier .{modifier} is unknown here, or not modelled"));
        }
        if reader.operands.next().is_some() {
            return Err("too many operands".into());
        }
        Ok(Draft { action, guard, writes: reader.writes, reads: reader.reads, is_work, line: instruction.line })
    }

    /// Takes a modifier, if the instruction has it.
    pub fn take(&mut self, modifier: &str) -> bool {
        self.modifiers.iter().position(|&own| own == modifier).map(|index| self.modifiers.remove(index)).is_some()
    }

    /// Takes at most one of some modifiers that change nothing here.
    pub fn allow(&mut self, modifiers: &[&str]) -> bool {
        modifiers.iter().any(|modifier| self.take(modifier))
    }

    pub fn option<T: Copy>(&mut self, choices: &[(&str, T)]) -> Option<T> {
        choices.iter().find(|(modifier, _)| self.take(modifier)).map(|&(_, choice)| choice)
    }

    pub fn choice<T: Copy>(&mut self, choices: &[(&str, T)]) -> Decoded<T> {
        self.option(choices).ok_or_else(|| {
            let names: Vec<_> = choices.iter().map(|(modifier, _)| format!(".{modifier}")).collect();
            format!("the instruction needs {}; no other form is modelled", names.join(" or "))
        })
    }

    pub fn require(&mut self, modifier: &str) -> Decoded {
        self.choice(&[(modifier, ())])
    }

    pub fn require_target(&self, oldest: u32) -> Decoded {
        if self.builder.module.target < oldest { Err(format!("this needs sm_{oldest} or later")) } else { Ok(()) }
    }

    pub fn is_float(&self) -> bool {
        self.modifiers.iter().any(|&modifier| Type::parse(modifier).is_some_and(Type::is_float))
    }

    /// Takes the next type among the modifiers.
    pub fn ty(&mut self, allowed: impl Fn(Type) -> bool) -> Decoded<Type> {
        let found = self.modifiers.iter().enumerate().find_map(|(index, name)| Some((index, Type::parse(name)?)));
        let (index, ty) = found.ok_or("the instruction's type is missing, or not modelled")?;
        self.modifiers.remove(index);
        if allowed(ty) { Ok(ty) } else { Err(format!("the instruction does not take the type {ty}")) }
    }

    pub fn operand(&mut self) -> Decoded<&'r Operand<'r>> {
        self.operands.next().ok_or_else(|| "too few operands".into())
    }

    /// Takes a destination and then sources, of exactly these types.
    pub fn signature(&mut self, destination: Type, sources: &[Type]) -> Decoded {
        let operand = self.operand()?;
        self.write(operand, destination, Fit::Exact)?;
        self.sources(sources)
    }

    pub fn sources(&mut self, types: &[Type]) -> Decoded {
        for &ty in types {
            let operand = self.operand()?;
            self.read(operand, ty, Fit::Exact)?;
        }
        Ok(())
    }

    /// Takes `d` or `d|p`, and tells whether there was a `p`.
    pub fn destination_pair(&mut self, ty: Type) -> Decoded<bool> {
        match self.operand()? {
            &Operand::Pair(value, predicate) => {
                self.write(&Operand::Name(value), ty, Fit::Exact)?;
                self.write(&Operand::Name(predicate), Type::PREDICATE, Fit::Exact).map(|_| true)
            }
            single => self.write(single, ty, Fit::Exact).map(|_| false),
        }
    }

    /// Takes `p` or `!p` as a source, and tells whether it is negated.
    pub fn negatable_predicate(&mut self) -> Decoded<bool> {
        match self.operand()? {
            &Operand::Negated(name) => self.read(&Operand::Name(name), Type::PREDICATE, Fit::Exact).map(|_| true),
            plain => self.read(plain, Type::PREDICATE, Fit::Exact).map(|_| false),
        }
    }

    /// Adds a destination, and gives the type that it was declared with.
    pub fn write(&mut self, operand: &Operand, ty: Type, fit: Fit) -> Decoded<Type> {
        let register = match operand {
            Operand::Name("_") => self.builder.new_register(ty, Origin::Instructions),
            Operand::Name(name) => self.builder.register(name, ty, fit)?,
            _ => return Err("a destination must be a register".into()),
        };
        self.writes.push(register);
        Ok(self.builder.type_of(register))
    }

    /// Adds a destination that nothing reads.
    pub fn discard(&mut self, ty: Type) {
        self.writes.push(self.builder.new_register(ty, Origin::Instructions));
    }

    /// Adds a source, and gives the type that it was declared with.
    pub fn read(&mut self, operand: &Operand, ty: Type, fit: Fit) -> Decoded<Type> {
        match operand {
            Operand::Name(name) => {
                let register = self.builder.register(name, ty, fit)?;
                self.reads.push(register);
                Ok(self.builder.type_of(register))
            }
            Operand::Literal(literal) => {
                self.read_literal(ty, literal.bits_as(ty).ok_or_else(|| format!("the constant is no {ty}"))?);
                Ok(ty)
            }
            _ => Err("a source must be a register or a constant".into()),
        }
    }

    /// As `read`, for `mov` and `cvt`, the only instructions that may name a special register.
    pub fn read_or_special(&mut self, operand: &Operand, ty: Type, fit: Fit) -> Decoded<Type> {
        let special = if let Operand::Name(name) = operand { special_register(name) } else { None };
        let Some(special) = special else { return self.read(operand, ty, fit) };
        if !ty.accepts(Type::U32, Fit::OrWider) {
            return Err(format!("a special register is no {ty}"));
        }
        self.reads.push(self.builder.preset(Type::U32, special));
        Ok(Type::U32)
    }

    pub fn read_literal(&mut self, ty: Type, bits: u64) {
        self.reads.push(self.builder.preset(ty, Origin::Uniform(Uniform::Literal(bits))));
    }
}

impl Builder<'_> {
    fn register(&mut self, name: &str, ty: Type, fit: Fit) -> Decoded<Register> {
        let Symbol::Register(register) = self.find(name)? else { return Err(format!("`{name}` is not a register")) };
        let declared = self.type_of(register);
        if ty.accepts(declared, fit) { Ok(register) } else { Err(format!("`{name}` is a {declared}, not a {ty}")) }
    }

    pub fn predicate(&mut self, operand: &Operand) -> Decoded<Guard<Register>> {
        let (Operand::Name(name) | Operand::Negated(name)) = operand else { return Err("expected a predicate".into()) };
        let predicate = self.register(name, Type::PREDICATE, Fit::Exact)?;
        Ok(Guard { predicate, negated: matches!(operand, Operand::Negated(_)) })
    }
}

fn special_register(name: &str) -> Option<Origin> {
    match name {
        "%laneid" => return Some(Origin::Special(Special::Lane)),
        // As `cooperative_groups` reads them.
        "%envreg1" => return Some(Origin::Uniform(Uniform::Workspace { shift: 32 })),
        "%envreg2" => return Some(Origin::Uniform(Uniform::Workspace { shift: 0 })),
        _ => {}
    }
    let (vector, axis) = name.split_once('.')?;
    let axis = ["x", "y", "z"].iter().position(|&letter| letter == axis)?;
    Some(Origin::Special(match vector {
        "%tid" => Special::Thread(axis),
        "%ntid" => Special::BlockSize(axis),
        "%ctaid" => Special::Block(axis),
        "%nctaid" => Special::GridSize(axis),
        _ => return None,
    }))
}
