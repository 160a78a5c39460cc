//! The syntax tree.

use crate::circuit::{Binary, Scalar};
use crate::finding::At;
use crate::pragma::Pragma;
use std::collections::BTreeMap;

/// A file with all that it includes.
#[derive(Default)]
pub struct Unit<'a> {
    /// Types and variables, in order.
    pub globals: Vec<Stmt<'a>>,
    pub functions: BTreeMap<&'a str, Function<'a>>,
}

pub struct Function<'a> {
    pub name: &'a str,
    pub at: At<'a>,
    pub type_parameters: Vec<&'a str>,
    pub result: TypeName<'a>,
    pub parameters: Vec<Variable<'a>>,
    pub body: Vec<Stmt<'a>>,
    /// Those of the body, at any depth.
    pub pragmas: Vec<Pragma<'a>>,
}

#[derive(Clone)]
pub enum TypeName<'a> {
    Void,
    Scalar(Scalar),
    Named(&'a str),
    Record { is_union: bool, fields: Vec<Variable<'a>> },
}

/// A variable, a parameter or a field.
#[derive(Clone)]
pub struct Variable<'a> {
    pub name: &'a str,
    pub at: At<'a>,
    pub ty: TypeName<'a>,
    /// `None` for `[]`, and for a pointer parameter.
    pub extents: Vec<Option<Expr<'a>>>,
    pub is_const: bool,
    pub is_static: bool,
    pub is_reference: bool,
    pub initial: Option<Expr<'a>>,
}

pub struct Stmt<'a> {
    pub at: At<'a>,
    pub kind: StmtKind<'a>,
}

pub enum StmtKind<'a> {
    Pragma(Pragma<'a>),
    Type(&'a str, TypeName<'a>),
    Variables(Vec<Variable<'a>>),
    Expr(Expr<'a>),
    Block(Vec<Stmt<'a>>),
    If(Expr<'a>, Vec<Stmt<'a>>, Vec<Stmt<'a>>),
    Loop(Box<Loop<'a>>),
    Label(&'a str),
    Jump(Target<'a>, Option<Expr<'a>>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Target<'a> {
    Break,
    Continue,
    Return,
    Label(&'a str),
}

pub struct Loop<'a> {
    pub label: Option<&'a str>,
    pub start: Vec<Stmt<'a>>,
    pub condition: Option<Expr<'a>>,
    pub steps: Vec<Expr<'a>>,
    pub body: Vec<Stmt<'a>>,
}

#[derive(Clone)]
pub struct Expr<'a> {
    pub at: At<'a>,
    pub kind: ExprKind<'a>,
    pub operands: Vec<Expr<'a>>,
}

#[derive(Clone)]
pub enum ExprKind<'a> {
    Integer(i128, Scalar),
    Float(Scalar),
    Name(&'a str),
    Negate,
    Not,
    Complement,
    Binary(Binary),
    /// `&&` or `||`.
    ShortCircuit {
        is_and: bool,
    },
    Conditional,
    /// `=`, or with an operator `+=`, `++x` and the like.
    Assign(Option<Binary>),
    /// `x++` or `x--`.
    Postfix(Binary),
    Index,
    Field(&'a str),
    /// A cast, or `Type{..}` if the operand is a list.
    Convert(TypeName<'a>),
    SizeOf(TypeName<'a>),
    Call(&'a str, Vec<TypeName<'a>>),
    List,
}

impl<'a> Expr<'a> {
    /// Visits this expression and all within it.
    pub fn walk<'t>(&'t self, visit: &mut impl FnMut(&'t Expr<'a>)) {
        visit(self);
        self.operands.iter().for_each(|operand| operand.walk(visit));
    }

    /// The variable that this is, or is a part of.
    pub fn variable(&self) -> Option<&'a str> {
        match self.kind {
            ExprKind::Name(name) => Some(name),
            ExprKind::Index | ExprKind::Field(_) => self.operands[0].variable(),
            _ => None,
        }
    }
}

impl<'a> Stmt<'a> {
    /// The expressions of this statement, without those of statements within it.
    pub fn expressions(&self) -> Vec<&Expr<'a>> {
        match &self.kind {
            StmtKind::Variables(variables) => variables.iter().flat_map(|variable| &variable.initial).collect(),
            StmtKind::Expr(expr) | StmtKind::If(expr, ..) | StmtKind::Jump(_, Some(expr)) => vec![expr],
            StmtKind::Loop(each) => each.condition.iter().chain(&each.steps).collect(),
            _ => Vec::new(),
        }
    }

    pub fn pragma(&self) -> Option<&Pragma<'a>> {
        if let StmtKind::Pragma(pragma) = &self.kind { Some(pragma) } else { None }
    }
}

/// Visits these statements and all within them.
pub fn walk<'t, 'a>(block: &'t [Stmt<'a>], visit: &mut impl FnMut(&'t Stmt<'a>)) {
    for stmt in block {
        visit(stmt);
        match &stmt.kind {
            StmtKind::Block(inner) => walk(inner, visit),
            StmtKind::If(_, then, otherwise) => [then, otherwise].iter().for_each(|arm| walk(arm, visit)),
            StmtKind::Loop(each) => [&each.start, &each.body].iter().for_each(|part| walk(part, visit)),
            _ => {}
        }
    }
}
