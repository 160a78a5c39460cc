//! Prints a legalised routine as C. A [`Dialect`] supplies what C itself has no words for.

mod expressions;

pub use expressions::{Expressions, literal, table};

use crate::group::Routine;
use crate::ir::{Effect, Expr, Input, Kernel, Scalar, Stmt, Type, UnaryOp, Value, Var};
use std::collections::{BTreeSet, HashMap};
use std::fmt::Write;

/// A value that is used once is printed where it is used, if it is no longer than this.
const LONGEST_INLINED: usize = 48;

/// What differs between the languages that extend C.
pub trait Dialect {
    /// The name of a type.
    fn type_name(&self, ty: Type) -> &'static str;
    /// What makes an integer literal 64 bits wide.
    fn wide_suffix(&self) -> &'static str;
    /// The function for one of the operations after [`UnaryOp::Not`].
    fn unary_function(&self, op: UnaryOp, ty: Type) -> &'static str;
    /// The same bits as another type.
    fn bitcast(&self, operand: &str, to: Type) -> String;
    /// The expression for an input.
    fn input(&self, input: Input) -> String;
    /// The expression for an atomic or a barrier. A memory's operand is its name.
    fn effect(&self, effect: Effect, operands: &[String]) -> String;
    /// The name of the n-th piece of lane code.
    fn code_name(&self, code: u32) -> &str;
}

/// The text of one routine's statements.
pub struct Printer<'a> {
    dialect: &'a dyn Dialect,
    routine: &'a Routine,
    uses: Vec<usize>,
    /// Expressions that are waiting for their one use.
    pending: HashMap<Value, String>,
    /// The conversions from a float to an integer that the text calls.
    conversions: &'a mut Conversions,
    text: String,
}

/// Rust's saturating casts, as functions that must be printed before their callers.
#[derive(Default)]
pub struct Conversions(BTreeSet<String>);

impl Conversions {
    /// Their definitions.
    pub fn definitions(&self) -> String {
        self.0.iter().map(String::as_str).collect()
    }
}

/// The name of a variable.
pub fn var_name(var: Var) -> String {
    format!("r{}", var.0)
}

impl<'a> Expressions<'a> for Printer<'a> {
    fn dialect(&self) -> &'a dyn Dialect {
        self.dialect
    }

    fn kernel(&self) -> &'a Kernel {
        &self.routine.kernel
    }

    fn conversions(&mut self) -> &mut Conversions {
        self.conversions
    }

    fn operand(&mut self, value: Value) -> String {
        match (self.routine.kernel.constant(value), self.pending.remove(&value)) {
            (Some(scalar), _) => literal(self.dialect, scalar),
            (_, Some(text)) if is_one_term(&text) => text,
            (_, Some(text)) => format!("({text})"),
            _ => format!("v{}", value.0),
        }
    }

    fn whole(&mut self, value: Value) -> String {
        self.pending.remove(&value).unwrap_or_else(|| self.operand(value))
    }
}

impl<'a> Printer<'a> {
    /// A printer for one routine.
    pub fn new(dialect: &'a dyn Dialect, routine: &'a Routine, conversions: &'a mut Conversions) -> Self {
        let mut uses = vec![0; routine.kernel.values.len()];
        count_uses(&routine.kernel.body, &mut uses);
        Printer { dialect, routine, uses, pending: HashMap::new(), conversions, text: String::new() }
    }

    /// The declarations of the variables that are not `parameters`, and then the body.
    pub fn body(mut self, parameters: &[Var]) -> String {
        let kernel = &self.routine.kernel;
        for var in (0..kernel.vars.len() as u32).map(Var).filter(|var| !parameters.contains(var)) {
            let ty = self.dialect.type_name(kernel[var]);
            let zero = literal(self.dialect, Scalar::zero(kernel[var]));
            self.line(1, format!("{ty} {} = {zero};", var_name(var)));
        }
        self.block(&kernel.body, 1);
        self.text
    }

    fn line(&mut self, depth: usize, line: impl AsRef<str>) {
        _ = writeln!(self.text, "{:1$}{2}", "", 4 * depth, line.as_ref());
    }

    fn define(&mut self, depth: usize, value: Value, text: &str) {
        let ty = self.dialect.type_name(self.routine.kernel[value].ty);
        self.line(depth, format!("const {ty} v{} = {text};", value.0));
    }

    fn block(&mut self, block: &[Stmt], depth: usize) {
        block.iter().for_each(|stmt| self.stmt(stmt, depth));
    }

    fn braced(&mut self, depth: usize, head: String, body: &[Stmt]) {
        self.line(depth, head + "{");
        self.block(body, depth + 1);
        self.line(depth, "}");
    }

    fn stmt(&mut self, stmt: &Stmt, depth: usize) {
        match *stmt {
            Stmt::Let(value, expr) => {
                let text = self.expression(value, expr);
                // A variable may change before the use.
                if self.uses[value.index()] == 1 && text.len() <= LONGEST_INLINED && !matches!(expr, Expr::Get(_)) {
                    self.pending.insert(value, text);
                } else {
                    self.define(depth, value, &text);
                }
            }
            Stmt::Set(var, value) => {
                let text = format!("{} = {};", var_name(var), self.whole(value));
                self.line(depth, text);
            }
            Stmt::If { condition, ref then, ref otherwise } if then.is_empty() => {
                let head = format!("if (!{}) ", self.operand(condition));
                self.braced(depth, head, otherwise);
            }
            Stmt::If { condition, ref then, ref otherwise } => {
                let head = format!("if ({}) ", self.whole(condition));
                self.braced(depth, head, then);
                if !otherwise.is_empty() {
                    self.braced(depth, "else ".to_owned(), otherwise);
                }
            }
            Stmt::For { counter, count, ref body, .. } => {
                let ty = self.dialect.type_name(Type::U64);
                let name = self.operand(counter);
                let count = self.operand(count);
                self.braced(depth, format!("for ({ty} {name} = 0; {name} < {count}; {name}++) "), body);
            }
            Stmt::Loop { ref body, .. } => self.braced(depth, "for (;;) ".to_owned(), body),
            Stmt::Block { label, ref body } => {
                self.braced(depth, String::new(), body);
                self.line(depth, format!("after{}:;", label.0));
            }
            Stmt::Break(label) => self.line(depth, format!("goto after{};", label.0)),
            Stmt::Effect { effect, result, ref operands } => self.effect(effect, result, operands, depth),
            Stmt::Store { .. } | Stmt::Reserve { .. } | Stmt::Check { .. } => unreachable!("linking removes these"),
        }
    }

    fn effect(&mut self, effect: Effect, result: Option<Value>, operands: &[Value], depth: usize) {
        let text = match effect {
            Effect::Begin(code) => return self.line(depth, format!("// {}", self.dialect.code_name(code))),
            Effect::End(code) => return self.line(depth, format!("// end of {}", self.dialect.code_name(code))),
            Effect::Load { offset } | Effect::Store { offset } => {
                let index = match offset {
                    0 => self.whole(operands[1]),
                    _ => format!("{} + {offset}", self.operand(operands[1])),
                };
                let element = format!("{}[{index}]", self.routine.memory(operands[0]).name);
                let is_guarded = self.routine.kernel[operands[2]].constant != Some(1);
                match (operands.get(3), is_guarded) {
                    (None, false) => element,
                    (None, true) => format!("{} ? {element} : 0", self.operand(operands[2])),
                    (Some(value), false) => format!("{element} = {}", self.whole(*value)),
                    (Some(value), true) => {
                        format!("if ({}) {element} = {}", self.whole(operands[2]), self.whole(*value))
                    }
                }
            }
            _ => {
                let mut texts: Vec<String> = operands.iter().map(|operand| self.whole(*operand)).collect();
                if let Effect::Atomic(_) = effect {
                    texts[0].clone_from(&self.routine.memory(operands[0]).name);
                }
                self.dialect.effect(effect, &texts)
            }
        };
        match result {
            Some(value) => self.define(depth, value, &text),
            None => self.line(depth, text + ";"),
        }
    }
}

/// A use in a nested block counts twice, which keeps its value from being computed in a loop.
fn count_uses(block: &[Stmt], uses: &mut [usize]) {
    let mut defined_here = BTreeSet::new();
    for stmt in block {
        let weight = if let Stmt::For { .. } = stmt { 2 } else { 1 };
        for operand in stmt.operands() {
            uses[operand.index()] += if defined_here.contains(&operand) { weight } else { 2 };
        }
        if let Stmt::Let(value, _) = stmt {
            defined_here.insert(*value);
        }
        stmt.blocks().for_each(|nested| count_uses(nested, uses));
    }
}

/// Whether the text is a name or a call, which no operator can split.
fn is_one_term(text: &str) -> bool {
    let (name, rest) = text.split_at(text.find('(').unwrap_or(text.len()));
    let mut depth = 0;
    let closes = rest.chars().position(|c| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        depth == 0
    });
    !name.is_empty()
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        && closes.is_none_or(|end| end + 1 == rest.len())
}
