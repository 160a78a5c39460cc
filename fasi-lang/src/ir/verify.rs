//! The rules that every kernel keeps between passes: types, scopes, labels, arrays and sites.
//!
//! With the feature `verify-passes`, which the workspace's tests switch on, they are checked after
//! each pass. Masked kernels and linked programs have further rules, beside the code that makes them.

use super::{
    Array, BinaryOp, Effect, Expr, Home, Input, Kernel, Label, LaneOp, Launch, Site, Stmt, Type, UnaryOp, Value, walk,
};
use std::fmt::{self, Display, Formatter};

/// The error is the rule that is broken.
pub(crate) type Verdict<T = ()> = Result<T, &'static str>;

pub(crate) fn ensure(holds: bool, rule: &'static str) -> Verdict {
    if holds { Ok(()) } else { Err(rule) }
}

/// A rule that a kernel breaks, and the statement that does, unless the fault is in its tables.
pub(crate) struct Malformed<'a> {
    pub rule: &'static str,
    stmt: Option<&'a Stmt>,
}

impl Display for Malformed<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(self.rule)?;
        let Some(mut head) = self.stmt.cloned() else { return Ok(()) };
        head.blocks_mut().for_each(Vec::clear);
        write!(f, ", at {head:?}")
    }
}

impl Kernel {
    /// With the feature `verify-passes`, panics if the pass has left this kernel malformed.
    #[track_caller]
    pub fn verify_after(&self, pass: &str) {
        self.verify_after_with(pass, |_| Ok(()));
    }

    /// As [`Kernel::verify_after`], with a further rule for each statement of a well-formed kernel.
    #[track_caller]
    pub(crate) fn verify_after_with(&self, pass: &str, rule: impl Fn(&Stmt) -> Verdict) {
        if !cfg!(feature = "verify-passes") {
            return;
        }
        if let Err(malformed) = self.verify_structure().and_then(|()| self.verify_each(rule)) {
            panic!("the kernel is malformed after {pass}: {malformed}");
        }
    }

    pub(super) fn verify_structure(&self) -> Result<(), Malformed<'_>> {
        let constants: Vec<bool> = self.values.iter().map(|info| info.constant.is_some()).collect();
        let mut verifier = Verifier {
            kernel: self,
            is_defined: constants.clone(),
            is_visible: constants,
            labels: Vec::new(),
            current: None,
        };
        let verdict = self.verify_tables().and_then(|()| verifier.block(&self.body, None));
        verdict.map_err(|rule| Malformed { rule, stmt: verifier.current })
    }

    /// Finds the first statement that breaks a rule.
    pub(super) fn verify_each(&self, rule: impl Fn(&Stmt) -> Verdict) -> Result<(), Malformed<'_>> {
        let mut first = None;
        walk(&self.body, &mut |stmt| {
            if first.is_none() {
                first = rule(stmt).err().map(|rule| Malformed { rule, stmt: Some(stmt) });
            }
        });
        first.map_or(Ok(()), Err)
    }

    fn verify_tables(&self) -> Verdict {
        let fits = |ty: Type, bits: u64| ty.is_wide() || bits <= if ty == Type::Bool { 1 } else { u32::MAX.into() };
        for info in &self.values {
            ensure(info.constant.is_none_or(|bits| fits(info.ty, bits)), "a constant is too large for its type")?;
        }
        for array in &self.arrays {
            ensure(array.ty != Type::Bool, "an array holds `bool`s")?;
            if let Home::Table(words) = &array.home {
                ensure(words.iter().all(|bits| fits(array.ty, *bits)), "a table's element is too large for its type")?;
            }
        }
        Ok(())
    }
}

struct Verifier<'a> {
    kernel: &'a Kernel,
    is_defined: Vec<bool>,
    is_visible: Vec<bool>,
    labels: Vec<Label>,
    current: Option<&'a Stmt>,
}

impl<'a> Verifier<'a> {
    fn type_of(&self, value: Value) -> Verdict<Type> {
        ensure(self.is_visible.get(value.index()) == Some(&true), "a value is used where it is not defined")
            .map(|()| self.kernel[value].ty)
    }

    fn expect(&self, ty: Type, values: &[Value]) -> Verdict {
        values.iter().try_for_each(|value| ensure(self.type_of(*value)? == ty, "an operand has the wrong type"))
    }

    fn declared_type(&self, value: Value) -> Verdict<Type> {
        self.kernel.values.get(value.index()).map(|info| info.ty).ok_or("a value is not declared")
    }

    fn array(&self, array: Array) -> Verdict<(Type, &Home)> {
        self.kernel.arrays.get(array.index()).map(|info| (info.ty, &info.home)).ok_or("there is no such array")
    }

    fn site(&self, site: Site) -> Verdict {
        ensure(site.index() < self.kernel.sites.len(), "there is no such site")
    }

    fn define(&mut self, value: Value) -> Verdict {
        ensure(self.is_defined.get(value.index()) == Some(&false), "a value is defined twice, or is not declared")?;
        self.is_defined[value.index()] = true;
        self.is_visible[value.index()] = true;
        Ok(())
    }

    fn block(&mut self, block: &'a [Stmt], counter: Option<Value>) -> Verdict {
        counter
            .into_iter()
            .try_for_each(|counter| self.define(counter).and_then(|()| self.expect(Type::U64, &[counter])))?;
        ensure(!block.iter().rev().skip(1).any(|stmt| matches!(stmt, Stmt::Break(_))), "code follows a break")?;
        block.iter().try_for_each(|stmt| self.statement(stmt))?;
        let own = block.iter().filter_map(|stmt| match *stmt {
            Stmt::Let(value, _) => Some(value),
            Stmt::Effect { result, .. } => result,
            _ => None,
        });
        own.chain(counter).for_each(|value| self.is_visible[value.index()] = false);
        Ok(())
    }

    fn statement(&mut self, stmt: &'a Stmt) -> Verdict {
        self.current = Some(stmt);
        match *stmt {
            Stmt::Let(value, expr) => {
                self.expression(expr, self.declared_type(value)?)?;
                self.define(value)
            }
            Stmt::Set(var, value) => {
                self.expect(*self.kernel.vars.get(var.index()).ok_or("there is no such variable")?, &[value])
            }
            Stmt::Store { array, index, value, mask } => {
                let (ty, home) = self.array(array)?;
                ensure(matches!(home, Home::Member(_) | Home::Scratch), "it writes to what is not its own")?;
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
            Stmt::Effect { effect, result, ref operands } => {
                self.effect(effect, result.map(|result| self.declared_type(result)).transpose()?, operands)?;
                result.map_or(Ok(()), |result| self.define(result))
            }
        }
    }

    fn effect(&self, effect: Effect, result: Option<Type>, operands: &[Value]) -> Verdict {
        use Type::{Bool, I32, U32, U64};
        let types = operands.iter().map(|operand| self.type_of(*operand)).collect::<Verdict<Vec<Type>>>()?;
        let is_well_typed = match (effect, types.as_slice()) {
            (Effect::Load { .. }, [U32, U64, Bool]) => result.is_some(),
            (Effect::Atomic(_), [U32, U64, ty @ (U32 | I32)]) | (Effect::Shuffle, [ty, U32]) => result == Some(*ty),
            (Effect::Call, [U32, U64, U64, U64, U32, Bool, views @ ..]) => {
                result == Some(U32) && views.chunks(4).all(|view| view == [U32, U64, U64, U64])
            }
            (Effect::Store { .. }, [U32, U64, Bool, _])
            | (Effect::Size, [U32, U64])
            | (Effect::GridBarrier, [U32])
            | (Effect::Barrier | Effect::Begin(_) | Effect::End(_), []) => result.is_none(),
            _ => false,
        };
        ensure(is_well_typed, "an effect does not fit its types")
    }

    fn expression(&self, expr: Expr, ty: Type) -> Verdict {
        use {BinaryOp as B, UnaryOp as U};
        let is_float = ty.is_float();
        let is_integer = !ty.is_float() && ty != Type::Bool;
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
                let from = self.type_of(a)?;
                // Passes define one value as another by a cast to its own type, which may be `bool`.
                (from == Type::Bool) == (ty == Type::Bool) && from.is_wide() == ty.is_wide()
            }
            Expr::Math(function, x, y) => {
                of_this_type(&[x, y.unwrap_or(x)], is_float && y.is_some() == (function.arity() == 2))?
            }
            Expr::Get(var) => self.kernel.vars.get(var.index()) == Some(&ty),
            Expr::Load(array, index) => self.array(array)?.0 == ty && self.type_of(index)? == Type::U64,
            Expr::Len(array) => ty == Type::U64 && matches!(self.array(array)?.1, Home::Member(_) | Home::Data(_)),
            Expr::Input(Input::Member) => ty == Type::U32,
            Expr::Input(Input::Seed | Input::Iteration | Input::StepCap) => ty == Type::U64,
            Expr::Input(Input::Launch(Launch::Thread | Launch::Group | Launch::GroupSize)) => ty == Type::U32,
            Expr::Input(Input::Launch(Launch::HasShuffles)) | Expr::Lanes(LaneOp::Occupied) => ty == Type::Bool,
            // Only the template declares the types of its arguments.
            Expr::Input(Input::Launch(Launch::Argument(_))) => true,
            Expr::Lanes(LaneOp::Splat(a)) => of_this_type(&[a], true)?,
            Expr::Lanes(LaneOp::Any(a)) => of_this_type(&[a], ty == Type::Bool)?,
            Expr::Lanes(LaneOp::Largest(a)) => of_this_type(&[a], ty == Type::U64)?,
            Expr::Lanes(LaneOp::Number) => ty == Type::U64,
            Expr::Lanes(LaneOp::Pick(a, lane)) => of_this_type(&[a], self.type_of(lane)? == Type::U64)?,
        };
        ensure(is_well_typed, "an operation does not fit its types")
    }
}
