//! Checks an objective that comes from elsewhere. What passes reaches no memory but its own on any platform.

use super::{Array, BinaryOp, Expr, Home, Input, Kernel, Label, Site, Stmt, Type, UnaryOp, Value};
use crate::Column;
use serde::{Deserialize, Deserializer};
use std::cell::Cell;

/// The candidate and the result.
const MEMBER_BUFFERS: usize = 2;
const MOST_DEPTH: usize = 200;

type Verdict<T = ()> = Result<T, &'static str>;

fn ensure(holds: bool, fault: &'static str) -> Verdict {
    if holds { Ok(()) } else { Err(fault) }
}

/// Decodes a block, unless it is nested so deeply that the stack might run out.
pub(super) fn nested<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Stmt>, D::Error> {
    thread_local!(static DEPTH: Cell<usize> = const { Cell::new(0) });
    let depth = DEPTH.replace(DEPTH.get() + 1);
    let block = if depth < MOST_DEPTH {
        Vec::deserialize(deserializer)
    } else {
        Err(serde::de::Error::custom("blocks are nested too deeply"))
    };
    DEPTH.set(depth);
    block
}

struct Verifier<'a> {
    kernel: &'a Kernel,
    is_defined: Vec<bool>,
    is_visible: Vec<bool>,
    labels: Vec<Label>,
}

impl Kernel {
    /// Says what is wrong, if this is not well-typed lane code for candidates of type `real` and this data.
    pub fn verify(&self, real: Type, data: &[Column]) -> Verdict {
        let fits = |ty: Type, bits: u64| ty.is_wide() || bits <= if ty == Type::Bool { 1 } else { u32::MAX.into() };
        ensure(
            self.values.iter().all(|info| info.constant.is_none_or(|bits| fits(info.ty, bits))),
            "a constant is too large for its type",
        )?;
        ensure(data.iter().all(Column::is_sound), "a column of data is malformed")?;
        ensure(self.labels < 1 << 24, "it has too many labels")?;
        for array in &self.arrays {
            let is_sound = match &array.home {
                Home::Member(buffer) => *buffer < MEMBER_BUFFERS && array.ty == real,
                Home::Data(column) => data.get(*column).is_some_and(|column| column.ty() == array.ty),
                Home::Table(words) => words.iter().all(|bits| fits(array.ty, *bits)),
                Home::Scratch => true,
            };
            ensure(is_sound && array.ty != Type::Bool, "an array does not match what it stands for")?;
        }
        let constants: Vec<bool> = self.values.iter().map(|info| info.constant.is_some()).collect();
        Verifier { kernel: self, is_defined: constants.clone(), is_visible: constants, labels: Vec::new() }
            .block(&self.body, None)
    }
}

impl Verifier<'_> {
    fn type_of(&self, value: Value) -> Verdict<Type> {
        ensure(self.is_visible.get(value.index()) == Some(&true), "a value is used where it is not defined")
            .map(|()| self.kernel[value].ty)
    }

    fn expect(&self, ty: Type, values: &[Value]) -> Verdict {
        values.iter().try_for_each(|value| ensure(self.type_of(*value)? == ty, "an operand has the wrong type"))
    }

    fn array(&self, array: Array) -> Verdict<(Type, &Home)> {
        self.kernel.arrays.get(array.index()).map(|info| (info.ty, &info.home)).ok_or("there is no such array")
    }

    fn site(&self, site: Site) -> Verdict {
        ensure(site.index() < self.kernel.sites.len(), "there is no such site")
    }

    fn define(&mut self, value: Value) -> Verdict {
        ensure(self.is_defined.get(value.index()) == Some(&false), "a value is defined twice, or is not declared")?;
        (self.is_defined[value.index()], self.is_visible[value.index()]) = (true, true);
        Ok(())
    }

    fn block(&mut self, block: &[Stmt], counter: Option<Value>) -> Verdict {
        counter
            .into_iter()
            .try_for_each(|counter| self.define(counter).and_then(|()| self.expect(Type::U64, &[counter])))?;
        ensure(!block.iter().rev().skip(1).any(|stmt| matches!(stmt, Stmt::Break(_))), "code follows a break")?;
        block.iter().try_for_each(|stmt| self.statement(stmt))?;
        let own = block.iter().filter_map(|stmt| if let Stmt::Let(value, _) = stmt { Some(*value) } else { None });
        own.chain(counter).for_each(|value| self.is_visible[value.index()] = false);
        Ok(())
    }

    fn statement(&mut self, stmt: &Stmt) -> Verdict {
        match *stmt {
            Stmt::Let(value, expr) => {
                self.expression(expr, self.kernel.values.get(value.index()).ok_or("a value is not declared")?.ty)?;
                self.define(value)
            }
            Stmt::Set(var, value) => {
                self.expect(*self.kernel.vars.get(var.index()).ok_or("there is no such variable")?, &[value])
            }
            Stmt::Store { array, index, value, mask } => {
                let (ty, home) = self.array(array)?;
                ensure(matches!(home, Home::Member(1) | Home::Scratch), "it writes to what is not its own")?;
                self.expect(Type::U64, &[index])
                    .and(self.expect(ty, &[value]))
                    .and(self.expect(Type::Bool, mask.as_slice()))
            }
            Stmt::Reserve { array, len, site } => {
                ensure(*self.array(array)?.1 == Home::Scratch, "it grows what is not its own")?;
                self.expect(Type::U64, &[len]).and(self.site(site))
            }
            Stmt::Check { holds, site } => self.expect(Type::Bool, &[holds]).and(self.site(site)),
            Stmt::If { condition, ref then, ref otherwise } => {
                self.expect(Type::Bool, &[condition])?;
                self.block(then, None).and_then(|()| self.block(otherwise, None))
            }
            Stmt::For { counter, count, ref body, site } => {
                self.expect(Type::U64, &[count]).and(self.site(site)).and_then(|()| self.block(body, Some(counter)))
            }
            Stmt::Loop { ref body, site } => self.site(site).and_then(|()| self.block(body, None)),
            Stmt::Block { label, ref body } => {
                ensure(
                    label.0 < self.kernel.labels && !self.labels.contains(&label),
                    "a label is not declared, or is inside itself",
                )?;
                self.labels.push(label);
                self.block(body, None).map(|()| _ = self.labels.pop())
            }
            Stmt::Break(label) => ensure(self.labels.contains(&label), "a break is outside its block"),
            Stmt::Effect { .. } => Err("it has group code"),
        }
    }

    fn expression(&self, expr: Expr, ty: Type) -> Verdict {
        use {BinaryOp as B, UnaryOp as U};
        let (is_float, is_integer) = (ty.is_float(), !ty.is_float() && ty != Type::Bool);
        let of_this_type = |operands: &[Value], is_allowed: bool| self.expect(ty, operands).map(|()| is_allowed);
        let is_well_typed = match expr {
            Expr::Unary(U::Neg, a) => of_this_type(&[a], ty != Type::Bool)?,
            Expr::Unary(U::Not, a) => of_this_type(&[a], !is_float)?,
            Expr::Unary(U::CountOnes | U::LeadingZeros, a) => of_this_type(&[a], is_integer)?,
            Expr::Unary(_, a) => of_this_type(&[a], is_float)?,
            Expr::Binary(B::Add | B::Sub | B::Mul | B::Div, a, b) => of_this_type(&[a, b], ty != Type::Bool)?,
            Expr::Binary(B::And | B::Or | B::Xor, a, b) => of_this_type(&[a, b], !is_float)?,
            Expr::Binary(B::Rem | B::Shl | B::Shr, a, b) => of_this_type(&[a, b], is_integer)?,
            Expr::Binary(B::CopySign, a, b) => of_this_type(&[a, b], is_float)?,
            Expr::Compare(_, a, b) => self.type_of(a)? == self.type_of(b)? && ty == Type::Bool,
            Expr::Fma(a, b, c) => of_this_type(&[a, b, c], is_float)?,
            Expr::Select(condition, a, b) => of_this_type(&[a, b], self.type_of(condition)? == Type::Bool)?,
            Expr::Cast(a) => self.type_of(a).map(|_| ty != Type::Bool)?,
            Expr::Bitcast(a) => {
                self.type_of(a).map(|from| from != Type::Bool && ty != Type::Bool && from.is_wide() == ty.is_wide())?
            }
            Expr::Math(function, x, y) => of_this_type(
                &[x, y.unwrap_or(x)],
                is_float && !function.is_cold() && y.is_some() == (function.arity() == 2),
            )?,
            Expr::Get(var) => self.kernel.vars.get(var.index()) == Some(&ty),
            Expr::Load(array, index) => self.array(array)?.0 == ty && self.type_of(index)? == Type::U64,
            Expr::Len(array) => ty == Type::U64 && matches!(self.array(array)?.1, Home::Member(_) | Home::Data(_)),
            Expr::Input(Input::Member) => ty == Type::U32,
            Expr::Input(Input::Seed | Input::Iteration | Input::StepCap) => ty == Type::U64,
            Expr::Input(Input::Launch(_)) | Expr::Lanes(_) => {
                return Err("it has group code, or operations across lanes");
            }
        };
        ensure(is_well_typed, "an operation does not fit its types")
    }
}
