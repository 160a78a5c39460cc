//! Blocks, branches and loops. Whatever has several ways out becomes a labelled IR block.

use super::calls::Func;
use super::draft::Literal;
use super::infer::Prim;
use super::lower::{Flow, Key, Lowerer, Stop};
use super::pattern::Context;
use super::read::payload_of;
use super::scope::{Entry, Env, Items, Meaning, Namespace, Target};
use super::slots::{Purpose, Slot};
use super::types::Spec;
use super::value::{Access, Cell, Place, Val};
use super::write::Write;
use crate::ir::{BinaryOp, CompareOp, Fault, Label, Stmt, Value};
use std::cell::OnceCell;
use std::rc::Rc;
use syn::Expr;

/// The end of a labelled block, and the storage for the value that each way out leaves there.
pub struct Exit<'a> {
    label: Label,
    key: Key,
    spec: Spec<'a>,
    slot: OnceCell<Slot<'a>>,
}

fn label_name(label: Option<&syn::Lifetime>) -> Option<String> {
    label.map(|label| label.ident.to_string())
}

/// Lets a loop's exit be named with or without its label.
fn with_exit<'a>(
    env: &Env<'a>,
    target: fn(Option<String>) -> Target,
    label: Option<&syn::Label>,
    exit: &Rc<Exit<'a>>,
) -> Env<'a> {
    let named = label_name(label.map(|label| &label.name));
    env.with(Entry::Exit(target(None), exit.clone())).with(Entry::Exit(target(named), exit.clone()))
}

fn attributes(stmt: &syn::Stmt) -> &[syn::Attribute] {
    match stmt {
        syn::Stmt::Local(syn::Local { attrs, .. })
        | syn::Stmt::Macro(syn::StmtMacro { attrs, .. })
        | syn::Stmt::Expr(
            Expr::Block(syn::ExprBlock { attrs, .. })
            | Expr::Call(syn::ExprCall { attrs, .. })
            | Expr::ForLoop(syn::ExprForLoop { attrs, .. })
            | Expr::If(syn::ExprIf { attrs, .. })
            | Expr::Loop(syn::ExprLoop { attrs, .. })
            | Expr::Match(syn::ExprMatch { attrs, .. })
            | Expr::MethodCall(syn::ExprMethodCall { attrs, .. })
            | Expr::Return(syn::ExprReturn { attrs, .. })
            | Expr::While(syn::ExprWhile { attrs, .. }),
            _,
        ) => attrs,
        _ => &[],
    }
}

impl<'a> Lowerer<'a> {
    /// Runs `body` with an exit that it may [`leave`](Self::leave) by, and merges the results.
    pub fn labelled(
        &mut self,
        spec: &Spec<'a>,
        body: impl FnOnce(&mut Self, &Rc<Exit<'a>>) -> Flow<Val<'a>>,
    ) -> Flow<Val<'a>> {
        let exit = Rc::new(Exit {
            label: self.draft.kernel.new_label(),
            key: self.next_key(),
            spec: spec.clone(),
            slot: OnceCell::new(),
        });
        let start = self.draft.block.len();
        let result = body(self, &exit);
        let Some(slot) = exit.slot.get() else { return result };
        match result {
            Ok(value) => self.write(&Cell::whole(slot.clone()), value, Write::First)?,
            Err(Stop::Diverged) => {}
            error => return error,
        }
        let body = self.draft.block.split_off(start);
        self.draft.block.push(Stmt::Block { label: exit.label, body });
        self.view_cell(&Cell { slot: slot.clone(), index: None, access: Access::Frozen })
    }

    pub fn leave<T>(&mut self, exit: &Exit<'a>, value: Val<'a>) -> Flow<T> {
        let value = self.ascribe(value, &exit.spec)?;
        let slot = match exit.slot.get() {
            Some(slot) => slot.clone(),
            None => self.slot_like(&value, exit.key, Purpose::Merge, false)?,
        };
        self.write(&Cell::whole(exit.slot.get_or_init(|| slot).clone()), value, Write::First)?;
        self.draft.block.push(Stmt::Break(exit.label));
        Err(Stop::Diverged)
    }

    pub fn block(&mut self, block: &'a syn::Block, env: &Env<'a>) -> Flow<Val<'a>> {
        self.block_as(block, &Spec::Any, env)
    }

    pub fn block_as(&mut self, block: &'a syn::Block, spec: &Spec<'a>, outer: &Env<'a>) -> Flow<Val<'a>> {
        let items =
            || block.stmts.iter().filter_map(|stmt| if let syn::Stmt::Item(item) = stmt { Some(item) } else { None });
        let mut env = outer.clone();
        if items().next().is_some() {
            env = env.with(Entry::Items(Items::of(items())));
            self.register(items(), &env)?;
        }
        for (position, stmt) in block.stmts.iter().enumerate() {
            self.refuse_cfg(attributes(stmt))?;
            let is_last = position + 1 == block.stmts.len();
            match stmt {
                syn::Stmt::Local(local) => {
                    env = self.at(local, || local.let_token.span, &env, |this| this.local(local, &env))?
                }
                syn::Stmt::Expr(tail, None) if is_last => return self.tail(tail, spec, &env, outer),
                syn::Stmt::Expr(expr, _) => drop(self.place(expr, &env)?),
                syn::Stmt::Macro(call) => {
                    let value = self.at(
                        call,
                        || syn::spanned::Spanned::span(&call.mac.path),
                        &env,
                        |this| this.macro_call(&call.mac, &env),
                    )?;
                    if is_last && call.semi_token.is_none() {
                        return self.ascribe(value, spec);
                    }
                }
                syn::Stmt::Item(_) => {}
            }
        }
        self.ascribe(Val::unit(), spec)
    }

    /// A block's value. An array or `Vec` that goes out of scope here is handed on without a copy.
    fn tail(&mut self, tail: &'a Expr, spec: &Spec<'a>, env: &Env<'a>, outer: &Env<'a>) -> Flow<Val<'a>> {
        if let Expr::Path(path) = tail
            && let Some(name) = path.path.get_ident().map(ToString::to_string)
            && let Some(Meaning::Local(Place::Cell(cell @ Cell { slot: Slot::Seq(..), .. }))) =
                env.lookup(&name, Namespace::Values)
            && !matches!(outer.lookup(&name, Namespace::Values), Some(Meaning::Local(Place::Cell(older))) if older.slot.is(&cell.slot))
        {
            let value = self.view_cell(&Cell { access: Access::Fresh, ..cell })?;
            return self.ascribe(value, spec);
        }
        self.value_as(tail, spec, env)
    }

    fn local(&mut self, local: &'a syn::Local, env: &Env<'a>) -> Flow<Env<'a>> {
        let (pattern, spec) = match &local.pat {
            syn::Pat::Type(typed) => (&*typed.pat, self.spec(&typed.ty, env)?),
            pattern => (pattern, Spec::Any),
        };
        let Some(init) = &local.init else { return self.declare_later(pattern, &spec, env) };
        let place = match spec {
            Spec::Any => self.place(&init.expr, env)?,
            _ => Place::Temporary(self.value_as(&init.expr, &spec, env)?),
        };
        if let Some((_, otherwise)) = &init.diverge {
            let Some(matches) = self.test(pattern, &place, Context::Refutable, env)? else {
                return self.value(otherwise, env).and(Err(Stop::Diverged));
            };
            let fails = self.draft.not(matches);
            self.when(fails, |this| {
                this.value(otherwise, env).and_then(|_| this.fail("the `else` of a `let` must not finish"))
            })?;
            return self.bind(pattern, place, env);
        }
        let env = self.bind_irrefutable(pattern, place, env)?;
        // An empty `Vec` or a `None` has no number to take the type, but its storage has.
        if let syn::Pat::Ident(name) = pattern
            && let Some(Meaning::Local(place @ Place::Cell(_))) = env.lookup(&name.ident.to_string(), Namespace::Values)
        {
            self.infer_place(&place, &spec)?;
        }
        Ok(env)
    }

    /// `let x;`
    fn declare_later(&mut self, pattern: &'a syn::Pat, spec: &Spec<'a>, env: &Env<'a>) -> Flow<Env<'a>> {
        match pattern {
            syn::Pat::Ident(name) => {
                let key = self.next_key();
                let cell = Cell::whole(self.lazy_slot(key, false)?);
                self.clear(&cell)?;
                self.infer_place(&Place::Cell(cell.clone()), spec)?;
                Ok(env.with(Entry::Local(name.ident.to_string(), Place::Cell(cell))))
            }
            syn::Pat::Tuple(tuple) => tuple.elems.iter().enumerate().try_fold(env.clone(), |env, (position, part)| {
                let written = if let Spec::Tuple(specs) = spec { specs.get(position) } else { None };
                self.declare_later(part, written.unwrap_or(&Spec::Any), &env)
            }),
            _ => self.refuse("give this pattern its value in the `let`"),
        }
    }

    pub fn block_expression(&mut self, block: &'a syn::ExprBlock, env: &Env<'a>) -> Flow<Val<'a>> {
        let Some(label) = &block.label else { return self.block(&block.block, env) };
        let target = Target::Break(label_name(Some(&label.name)));
        self.labelled(&Spec::Any, |this, exit| this.block(&block.block, &env.with(Entry::Exit(target, exit.clone()))))
    }

    pub fn condition_of(&mut self, expr: &'a Expr, env: &Env<'a>) -> Flow<Value> {
        let condition = self.number_of(expr, env)?;
        self.require(condition, Prim::Bool)
    }

    /// Runs `then` if a condition holds, with the names that its `let`s bind.
    fn if_holds(
        &mut self,
        condition: &'a Expr,
        env: &Env<'a>,
        then: &mut dyn FnMut(&mut Self, &Env<'a>) -> Flow<()>,
    ) -> Flow<()> {
        match condition {
            Expr::Let(binding) => {
                let place = self.place(&binding.expr, env)?;
                let Some(matches) = self.test(&binding.pat, &place, Context::Refutable, env)? else { return Ok(()) };
                self.when(matches, |this| this.bind(&binding.pat, place, env).and_then(|env| then(this, &env)))
            }
            Expr::Binary(both) if matches!(both.op, syn::BinOp::And(_)) && has_let(condition) => self
                .deeper(|this| this.if_holds(&both.left, env, &mut |this, env| this.if_holds(&both.right, env, then))),
            _ => {
                let holds = self.condition_of(condition, env)?;
                self.when(holds, |this| then(this, env))
            }
        }
    }

    pub fn if_expression(&mut self, mut branch: &'a syn::ExprIf, env: &Env<'a>) -> Flow<Val<'a>> {
        self.labelled(&Spec::Any, |this, exit| {
            loop {
                let mut then = |this: &mut Self, env: &Env<'a>| {
                    this.block(&branch.then_branch, env).and_then(|value| this.leave(exit, value))
                };
                if env.is_library() && !has_let(&branch.cond) {
                    // The prelude asks about types, and only one arm makes sense for each.
                    let holds = this.condition_of(&branch.cond, env)?;
                    match this.draft.literals.get(&holds) {
                        Some(Literal::Integer(0)) => {}
                        Some(_) => return this.block(&branch.then_branch, env),
                        None => this.when(holds, |this| then(this, env))?,
                    }
                } else {
                    this.if_holds(&branch.cond, env, &mut then)?;
                }
                match branch.else_branch.as_ref().map(|(_, otherwise)| &**otherwise) {
                    Some(Expr::If(next)) => branch = next,
                    Some(otherwise) => return this.value(otherwise, env),
                    None => return Ok(Val::unit()),
                }
            }
        })
    }

    pub fn match_expression(&mut self, branch: &'a syn::ExprMatch, env: &Env<'a>) -> Flow<Val<'a>> {
        let place = self.place(&branch.expr, env)?;
        let mut arms = Vec::new();
        let mut covered = self.draft.truth(false);
        for arm in &branch.arms {
            self.refuse_cfg(&arm.attrs)?;
            let (whole, guard) = match &arm.pat {
                syn::Pat::Guard(guarded) => (&*guarded.pat, Some(&*guarded.guard)),
                plain => (plain, None),
            };
            for pattern in super::pattern::alternatives(whole) {
                let Some(matches) = self.test(pattern, &place, Context::Refutable, env)? else { continue };
                if guard.is_none() {
                    covered = self.draft.op(BinaryOp::Or, covered, matches);
                }
                arms.push((arm, pattern, matches, guard));
            }
        }
        // rustc proves that some arm matches, but it never sees a file that the CLI reads.
        if self.origin == super::lower::Origin::File && !env.is_library() {
            self.check(covered, Fault::Panic("no arm of this `match` fits".to_owned()));
        }
        let last = arms.pop_if(|(.., guard)| guard.is_none());
        self.labelled(&Spec::Any, |this, exit| {
            for (arm, pattern, matches, guard) in arms {
                let mut body = |this: &mut Self, env: &Env<'a>| {
                    this.value(&arm.body, env).and_then(|value| this.leave(exit, value))
                };
                this.when(matches, |this| {
                    let env = this.bind(pattern, place.clone(), env)?;
                    match guard {
                        Some(guard) => this.if_holds(guard, &env, &mut body),
                        None => body(this, &env),
                    }
                })?;
            }
            let (arm, pattern, ..) = last.ok_or(Stop::Diverged)?;
            let env = this.bind(pattern, place, env)?;
            this.value(&arm.body, &env)
        })
    }

    pub fn for_loop(&mut self, repeat: &'a syn::ExprForLoop, env: &Env<'a>) -> Flow<Val<'a>> {
        let iterable = self.value(&repeat.expr, env)?;
        self.labelled(&Spec::Any, |this, exit| {
            let env = with_exit(env, Target::Break, repeat.label.as_ref(), exit);
            this.each(iterable, Val::func(Func::LoopBody(repeat, env))).map(|()| Val::unit())
        })
    }

    pub fn for_step(&mut self, repeat: &'a syn::ExprForLoop, env: &Env<'a>, mut item: Vec<Val<'a>>) -> Flow<Val<'a>> {
        let env = self.bind_value(&repeat.pat, item.swap_remove(0), env)?;
        self.loop_body(repeat.label.as_ref(), &repeat.body, &env)
    }

    fn loop_body(&mut self, label: Option<&syn::Label>, body: &'a syn::Block, env: &Env<'a>) -> Flow<Val<'a>> {
        self.labelled(&Spec::Any, |this, exit| {
            this.block(body, &with_exit(env, Target::Continue, label, exit)).map(|_| Val::unit())
        })
    }

    /// `loop`, or `while` if there is a condition.
    pub fn open_loop(
        &mut self,
        label: Option<&syn::Label>,
        condition: Option<&'a Expr>,
        body: &'a syn::Block,
        env: &Env<'a>,
    ) -> Flow<Val<'a>> {
        let site = self.site(Fault::StepCap);
        self.labelled(&Spec::Any, |this, exit| {
            let env = &with_exit(env, Target::Break, label, exit);
            let (body, _) = this.nested_block(|this| match condition {
                None => this.loop_body(label, body, env),
                Some(condition) if !has_let(condition) => {
                    let holds = this.condition_of(condition, env)?;
                    let done = this.draft.not(holds);
                    this.when(done, |this| this.leave(exit, Val::unit()))?;
                    this.loop_body(label, body, env)
                }
                Some(condition) => this.labelled(&Spec::Any, |this, again| {
                    this.if_holds(condition, env, &mut |this, env| {
                        this.loop_body(label, body, env).and_then(|unit| this.leave(again, unit))
                    })?;
                    this.leave(exit, Val::unit())
                }),
            })?;
            this.draft.block.push(Stmt::Loop { body, site });
            Err(Stop::Diverged)
        })
    }

    /// `break`, `continue` or `return`.
    pub fn jump(&mut self, expr: &'a Expr, env: &Env<'a>) -> Flow<Val<'a>> {
        let (target, value) = match expr {
            Expr::Break(jump) => (Target::Break(label_name(jump.label.as_ref())), jump.expr.as_deref()),
            Expr::Continue(jump) => (Target::Continue(label_name(jump.label.as_ref())), None),
            Expr::Return(jump) => (Target::Return, jump.expr.as_deref()),
            _ => unreachable!("not a jump"),
        };
        let Some(exit) = env.exit(&target) else { return self.fail("there is nothing here to leave") };
        let value = value.map_or(Ok(Val::unit()), |value| self.value_as(value, &exit.spec, env))?;
        self.leave(&exit, value)
    }

    /// `?`. In the prelude's `Option` and `Result`, variant 0 is the failure.
    pub fn try_expression(&mut self, attempt: &'a syn::ExprTry, env: &Env<'a>) -> Flow<Val<'a>> {
        let (Val::Variant(outcome), Some(exit)) = (self.value(&attempt.expr, env)?, env.exit(&Target::Return)) else {
            return self.fail("`?` needs an `Option` or a `Result`");
        };
        let zero = self.draft.integer(0, Prim::U32);
        let failed = self.draft.test(CompareOp::Eq, outcome.tag, zero);
        let mut failure = outcome.clone();
        failure.payloads.truncate(1);
        failure.payloads.push(None);
        self.when(failed, |this| this.leave(&exit, Val::Variant(failure)))?;
        let success = payload_of(Place::Temporary(Val::Variant(outcome)), 1).ok_or(Stop::Diverged)?;
        self.field(success, &0.into()).and_then(|field| self.read(&field))
    }
}

fn has_let(mut condition: &Expr) -> bool {
    while let Expr::Binary(both) = condition {
        if matches!(*both.right, Expr::Let(_)) {
            return true;
        }
        condition = &both.left;
    }
    matches!(condition, Expr::Let(_))
}
