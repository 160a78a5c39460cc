//! One routine's registers and control flow.

use super::registers::{Register, Registers, immediate, typed};
use fasi_lang::group::{Program, Routine};
use fasi_lang::ir::{Effect, Label, Scalar, Stmt, Type, Value, Var};
use std::collections::{HashMap, HashSet};
use std::fmt::{Display, Write};
use std::mem::{replace, take};

/// The most statements with no branch among them, in a kernel that must keep to few registers.
const LONGEST_RUN: usize = 300;
/// A step with so many loads hides their latency already. `ptxas` would unroll its loop even so, and then spill.
const ENOUGH_LOADS: usize = 16;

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
    /// The 32-bit registers of the `u64` values that fit one.
    pub narrow: HashMap<Value, Register>,
    pub registers: Registers,
    values: HashMap<Value, Register>,
    vars: Vec<Register>,
    labels: u32,
    first_label: u32,
    /// The statements since the last label.
    run: usize,
    depth: usize,
    text: String,
}

impl<'a> Printer<'a> {
    pub fn new(program: &'a Program, routine: &'a Routine) -> Self {
        let mut registers = Registers::default();
        let vars = routine.kernel.vars.iter().map(|ty| registers.take(*ty)).collect();
        let (bases, addresses, narrow, values, called, text) = Default::default();
        let is_entry = std::ptr::eq(routine, &program.entry);
        let labels = routine.kernel.labels;
        Printer {
            program,
            routine,
            is_entry,
            called,
            bases,
            addresses,
            narrow,
            registers,
            values,
            vars,
            labels,
            first_label: 0,
            run: 0,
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
            take(&mut self.narrow),
        );
        self.labels += routine.kernel.labels;
        self.depth += 1;
        let result = print(self);
        (self.routine, self.vars, self.first_label, self.values, self.addresses, self.narrow) = outer;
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

    pub fn label(&mut self, name: &str) {
        self.addresses.clear();
        self.run = 0;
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

    pub fn new_labels(&mut self, names: [&str; 2]) -> [String; 2] {
        self.labels += 1;
        names.map(|name| format!("${name}{}", self.labels))
    }

    /// `ptxas` starts every independent chain of a long run at once, and then spills. It moves nothing past a trap that
    /// it cannot rule out, and no launch has a second dimension.
    fn end_run(&mut self) {
        self.run = 0;
        self.labels += 1;
        let height = self.temporary(Type::U32, "mov.u32", "%nctaid.y");
        let never = self.temporary(Type::Bool, "setp.eq.u32", format!("{height}, {}", self.labels + 1));
        self.line(format!("@{never} trap"));
    }

    fn stmt(&mut self, stmt: &Stmt) {
        self.run += 1;
        if self.run > LONGEST_RUN && self.program.most_registers.is_some() {
            self.end_run();
        }
        match *stmt {
            Stmt::Let(value, expr) => self.expression(value, expr),
            Stmt::Set(var, value) => {
                let source = self.operand(value);
                self.line(format!("mov.{} {}, {source}", typed(self.ty(value)), self.var(var)));
            }
            Stmt::If { condition, ref then, ref otherwise } => self.branch(condition, then, otherwise),
            Stmt::For { counter, count, ref body, .. } => self.for_loop(counter, count, body),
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

    /// It counts in 32 bits if it can.
    fn for_loop(&mut self, counter: Value, count: Value, body: &[Stmt]) {
        let [head, end] = self.new_labels(["for", "end_for"]);
        let is_short = self.routine.kernel[count].constant.is_some_and(|count| count <= u32::MAX.into());
        let (ty, count) = match self.narrow.get(&count) {
            Some(narrow) => (Type::U32, narrow.to_string()),
            None => (if is_short { Type::U32 } else { Type::U64 }, self.operand(count)),
        };
        let name = typed(ty);
        let step = self.temporary(ty, format_args!("mov.{name}"), 0);
        self.label(&head);
        let is_a_load = |stmt: &&Stmt| matches!(stmt, Stmt::Effect { effect: Effect::Load { .. }, .. });
        if body.iter().filter(is_a_load).count() >= ENOUGH_LOADS {
            self.line(".pragma \"nounroll\"");
        }
        let is_done = self.temporary(Type::Bool, format_args!("setp.ge.{name}"), format!("{step}, {count}"));
        self.line(format!("@{is_done} bra {end}"));
        if ty == Type::U32 {
            let wide = self.target(counter);
            self.line(format!("cvt.u64.u32 {wide}, {step}"));
            self.narrow.insert(counter, step);
        } else {
            self.values.insert(counter, step);
        }
        self.nested(body);
        self.line(format!("add.{name} {step}, {step}, 1"));
        self.line(format!("bra {head}"));
        self.label(&end);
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
