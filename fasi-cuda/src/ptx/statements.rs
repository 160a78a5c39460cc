//! One routine's registers and control flow.

use super::registers::{Register, Registers, immediate, typed};
use fasi_lang::group::{Program, Routine};
use fasi_lang::ir::{Label, Scalar, Stmt, Type, Value, Var};
use std::collections::{HashMap, HashSet};
use std::fmt::{Display, Write};
use std::mem::{replace, take};

pub struct Printer<'a> {
    pub program: &'a Program,
    pub routine: &'a Routine,
    pub is_entry: bool,
    /// The functions that it calls and does not inline.
    pub called: HashSet<&'a str>,
    /// Where each memory begins.
    pub bases: HashMap<&'a str, Register>,
    /// The address of each memory and index that has been computed since the last label.
    pub addresses: HashMap<(&'a str, Value), Register>,
    pub registers: Registers,
    values: HashMap<Value, Register>,
    vars: Vec<Register>,
    labels: u32,
    first_label: u32,
    depth: usize,
    text: String,
}

impl<'a> Printer<'a> {
    pub fn new(program: &'a Program, routine: &'a Routine) -> Self {
        let mut registers = Registers::default();
        let vars = routine.kernel.vars.iter().map(|ty| registers.take(*ty)).collect();
        let (bases, addresses, values, called, text) = Default::default();
        let is_entry = std::ptr::eq(routine, &program.entry);
        let labels = routine.kernel.labels;
        Printer {
            program,
            routine,
            is_entry,
            called,
            bases,
            addresses,
            registers,
            values,
            vars,
            labels,
            first_label: 0,
            depth: 1,
            text,
        }
    }

    /// Has `print` put another routine's statements here, with registers and labels of their own.
    pub fn within<R>(&mut self, routine: &'a Routine, print: impl FnOnce(&mut Self) -> R) -> R {
        let vars = routine.kernel.vars.iter().map(|ty| self.registers.take(*ty)).collect();
        let outer = (
            replace(&mut self.routine, routine),
            replace(&mut self.vars, vars),
            replace(&mut self.first_label, self.labels),
            take(&mut self.values),
            take(&mut self.addresses),
        );
        self.labels += routine.kernel.labels;
        self.depth += 1;
        let result = print(self);
        (self.routine, self.vars, self.first_label, self.values, self.addresses) = outer;
        self.depth -= 1;
        result
    }

    fn after(&self, label: Label) -> String {
        format!("$after{}", self.first_label + label.0)
    }

    /// Declares the memories, and gives each variable its parameter or zero.
    pub fn start(&mut self, parameters: &[(Var, &str)]) {
        self.locate_memories();
        for (var, ty) in (0..).map(Var).zip(&self.routine.kernel.vars) {
            let parameter = parameters.iter().find(|(known, _)| *known == var);
            let first = parameter.map_or_else(|| immediate(Scalar::zero(*ty)), |(_, name)| (*name).to_owned());
            self.line(format!("mov.{} {}, {first}", typed(*ty), self.var(var)));
        }
    }

    /// The body, in its braces. What it calls is added to `called`.
    pub fn finish(self, called: &mut HashSet<&'a str>) -> String {
        called.extend(self.called);
        format!("{{\n{}{}    ret;\n}}\n", self.registers.declarations(), self.text)
    }

    pub fn line(&mut self, instruction: impl Display) {
        self.bare(format_args!("{instruction};"));
    }

    pub fn bare(&mut self, text: impl Display) {
        _ = writeln!(self.text, "{:1$}{text}", "", 2 + 2 * self.depth);
    }

    fn label(&mut self, name: &str) {
        self.addresses.clear();
        self.bare(format_args!("{name}:"));
    }

    pub fn ty(&self, value: Value) -> Type {
        self.routine.kernel[value].ty
    }

    pub fn var(&self, var: Var) -> Register {
        self.vars[var.index()]
    }

    /// The register that a statement defines.
    pub fn target(&mut self, value: Value) -> Register {
        let register = self.registers.take(self.ty(value));
        self.values.insert(value, register);
        register
    }

    /// Puts an instruction's result in a new register.
    pub fn temporary(&mut self, ty: Type, opcode: impl Display, operands: impl Display) -> Register {
        let register = self.registers.take(ty);
        self.line(format_args!("{opcode} {register}, {operands}"));
        register
    }

    /// A value where only a register will do.
    pub fn register(&mut self, value: Value) -> Register {
        match self.routine.kernel.constant(value) {
            Some(scalar) => self.temporary(scalar.ty, format_args!("mov.{}", typed(scalar.ty)), immediate(scalar)),
            None => self.values[&value],
        }
    }

    pub fn operand(&mut self, value: Value) -> String {
        match self.routine.kernel.constant(value) {
            Some(scalar) if scalar.ty != Type::Bool => immediate(scalar),
            _ => self.register(value).to_string(),
        }
    }

    pub fn block(&mut self, block: &[Stmt]) {
        block.iter().for_each(|stmt| self.stmt(stmt));
    }

    fn nested(&mut self, block: &[Stmt]) {
        self.depth += 1;
        self.block(block);
        self.depth -= 1;
    }

    fn new_labels(&mut self, names: [&str; 2]) -> [String; 2] {
        self.labels += 1;
        names.map(|name| format!("${name}{}", self.labels))
    }

    fn stmt(&mut self, stmt: &Stmt) {
        match *stmt {
            Stmt::Let(value, expr) => self.expression(value, expr),
            Stmt::Set(var, value) => {
                let source = self.operand(value);
                self.line(format!("mov.{} {}, {source}", typed(self.ty(value)), self.var(var)));
            }
            Stmt::If { condition, ref then, ref otherwise } => self.branch(condition, then, otherwise),
            Stmt::For { counter, count, ref body, .. } => {
                let [head, end] = self.new_labels(["for", "end_for"]);
                let counter = self.target(counter);
                let count = self.operand(count);
                self.line(format!("mov.u64 {counter}, 0"));
                self.label(&head);
                let is_done = self.temporary(Type::Bool, "setp.ge.u64", format!("{counter}, {count}"));
                self.line(format!("@{is_done} bra {end}"));
                self.nested(body);
                self.line(format!("add.u64 {counter}, {counter}, 1"));
                self.line(format!("bra {head}"));
                self.label(&end);
            }
            Stmt::Loop { ref body, .. } => {
                let [head, _] = self.new_labels(["loop"; 2]);
                self.label(&head);
                self.nested(body);
                self.line(format!("bra {head}"));
            }
            Stmt::Block { label, ref body } => {
                self.block(body);
                self.label(&self.after(label));
            }
            Stmt::Break(label) => self.line(format!("bra {}", self.after(label))),
            Stmt::Effect { effect, result, ref operands } => self.effect(effect, result, operands),
            Stmt::Store { .. } | Stmt::Reserve { .. } | Stmt::Check { .. } => unreachable!("linking removes these"),
        }
    }

    fn branch(&mut self, condition: Value, then: &[Stmt], otherwise: &[Stmt]) {
        let condition = self.register(condition);
        let (takes, skips, first, second) =
            if then.is_empty() { ("@!", "@", otherwise, then) } else { ("@", "@!", then, otherwise) };
        if let ([Stmt::Break(label)], []) = (first, second) {
            return self.line(format!("{takes}{condition} bra {}", self.after(*label)));
        }
        let [other, end] = self.new_labels(["else", "end_if"]);
        self.line(format!("{skips}{condition} bra {}", if second.is_empty() { &end } else { &other }));
        self.nested(first);
        if !second.is_empty() {
            self.line(format!("bra {end}"));
            self.label(&other);
            self.nested(second);
        }
        self.label(&end);
    }
}
