//! Constants from outside the annotated item. We cannot see them, so each becomes a data column
//! that rustc fills, and how the code uses it tells us its shape.

use super::infer::{Class, Prim, Ty};
use super::lower::{Flow, Lowerer};
use super::slots::{Length, Purpose, Slot};
use super::value::{Access, Cell, Seq, Val};
use crate::ir::{Array, Expr, Home, Value};
use proc_macro2::{Span, TokenStream};
use quote::quote;
use std::rc::Rc;

/// An expression for rustc to evaluate, and the way from it to some numbers.
#[derive(Clone)]
pub struct OuterPath {
    /// A constant expression.
    pub root: TokenStream,
    /// How to go on from it.
    pub steps: Vec<Step>,
    /// Where the user named it.
    pub span: Span,
}

/// One step into a constant.
#[derive(Clone)]
pub enum Step {
    /// Every item in turn.
    Each,
    /// One field.
    Field(syn::Member),
}

/// A data column that the generated code must fill from a constant.
#[derive(Clone)]
pub struct Capture {
    /// What to read.
    pub path: OuterPath,
    /// The column to fill.
    pub column: usize,
    /// Whether the path ends at sequences, whose lengths are wanted, rather than at numbers.
    pub lengths: bool,
}

pub struct Captured {
    pub capture: Capture,
    array: Array,
    /// The column's first element, loaded at the start of the kernel.
    pub first: Value,
}

impl OuterPath {
    pub(super) fn field(&self, member: &syn::Member) -> OuterPath {
        let mut path = self.clone();
        if path.steps.is_empty() {
            let root = &self.root;
            path.root = quote!(#root.#member);
        } else {
            path.steps.push(Step::Field(member.clone()));
        }
        path
    }

    pub(super) fn name(&self) -> String {
        let step = |step: &Step| match step {
            Step::Each => "[_]".to_owned(),
            Step::Field(member) => format!(".{}", quote!(#member)),
        };
        self.steps.iter().map(step).fold(self.root.to_string(), |name, step| name + &step)
    }
}

impl<'a> Val<'a> {
    /// The expression, if this is a whole outer constant that can be part of a larger one.
    pub fn outer_tokens(&self) -> Option<&TokenStream> {
        /// Past this, a chain of `let`s could double an expression's size at every line.
        const LONGEST: usize = 2000;
        match self {
            Val::Outer(path, None) if path.steps.is_empty() && path.root.to_string().len() < LONGEST => {
                Some(&path.root)
            }
            _ => None,
        }
    }
}

impl<'a> Lowerer<'a> {
    pub fn outer(&self, root: TokenStream) -> Val<'a> {
        Val::Outer(Rc::new(OuterPath { root, steps: Vec::new(), span: self.span }), None)
    }

    /// A new data column.
    pub fn column(&mut self, ty: Ty) -> (usize, Array) {
        self.columns.push(ty);
        let column = self.columns.len() - 1;
        (column, self.draft.array(ty, Home::Data(column)))
    }

    fn capture(&mut self, path: &OuterPath, lengths: bool) -> (Array, Value) {
        let name = path.name();
        if let Some(known) =
            self.captured.iter().find(|known| known.capture.lengths == lengths && known.capture.path.name() == name)
        {
            return (known.array, known.first);
        }
        let ty = if lengths { self.draft.types.fresh(Prim::U64) } else { self.draft.types.foreign(Class::ANY) };
        let (column, array) = self.column(ty);
        let zero = self.draft.size(0);
        let first = self.draft.load(array, zero);
        self.draft.captures.extend(self.draft.block.pop());
        self.captured.push(Captured { capture: Capture { path: path.clone(), column, lengths }, array, first });
        (array, first)
    }

    pub fn outer_number(&mut self, path: &OuterPath, index: Option<Value>) -> Value {
        let (array, first) = self.capture(path, false);
        index.map_or(first, |index| self.draft.load(array, index))
    }

    pub fn outer_sequence(&mut self, path: &OuterPath, index: Option<Value>) -> Seq<'a> {
        let (ends, first) = self.capture(path, true);
        let (start, len) = match index {
            Some(index) => self.extent(Length::Ends(ends), index),
            None => (self.draft.size(0), first),
        };
        let mut item = path.clone();
        item.steps.push(Step::Each);
        Seq { item: Rc::new(Slot::Outer(Rc::new(item))), start, len, fixed: index.is_none(), access: Access::Frozen }
    }

    /// A variable that starts as an outer constant: a number, unless an earlier attempt found otherwise.
    pub fn declare_outer(&mut self, path: &OuterPath, index: Option<Value>) -> Flow<Cell<'a>> {
        let value = if self.hints.outer_sequences.contains(&path.name()) {
            Val::Seq(self.outer_sequence(path, index))
        } else {
            Val::Num(self.outer_number(path, index))
        };
        let cell = self.declare(value, Purpose::Variable)?;
        if let Slot::Var(var) = cell.slot {
            self.outer_starts.insert(var, path.name());
        }
        Ok(cell)
    }

    /// Notes that a variable which we took for a number is used as an array, so that the next attempt knows.
    pub fn reconsider_outer(&mut self, value: &Val<'a>) -> &mut Self {
        if let Val::Num(number) = value
            && let Some(Expr::Get(var)) = self.draft.definitions.get(number)
            && self.draft.class(*number) == Class::ANY
        {
            self.hints.outer_sequences.extend(self.outer_starts.get(var).cloned());
        }
        self
    }

    /// Refuses a constant whose type matters but which no use pinned down.
    pub fn check_captures(&mut self) -> Flow<()> {
        match self.captured.iter().find(|known| self.draft.types.is_ambiguous(self.columns[known.capture.column])) {
            Some(Captured { capture: Capture { path, .. }, .. }) => {
                let name = path.name();
                self.span = path.span;
                self.fail(format!(
                    "cannot tell the type of `{name}`, which is outside the annotated item; \
                     bind it with its type, as in `let k: f64 = ...`, or move it into a `#[fasi::fitness]` module"
                ))
            }
            None => Ok(()),
        }
    }
}
