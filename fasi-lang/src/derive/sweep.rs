//! Turns a block into its forward and reverse sweeps, in one walk from its last statement to its first.
//!
//! On reaching a definition the walk knows whether the reverse sweep wants the value. If so, the reverse of the block
//! begins by computing it again. Only a read of state that is later overwritten goes on the tape.

use super::activity::{Activity, Node, target};
use super::reverse::Adjoints;
use super::tape::{Frame, Slot, Tape};
use super::tidy::set;
use crate::ir::BinaryOp::{Add, Sub};
use crate::ir::builder::Builder;
use crate::ir::{CompareOp, Expr, Kernel, Label, Site, Stmt, Type, Value, walk, walk_mut};
use rustc_hash::{FxHashMap, FxHashSet};

/// The two sweeps of some code.
#[derive(Default)]
pub struct Sweeps {
    pub forward: Vec<Stmt>,
    pub reverse: Vec<Stmt>,
}

pub struct Sweeper<'a> {
    kernel: &'a mut Kernel,
    activity: &'a Activity,
    adjoints: &'a mut Adjoints,
    tape: &'a mut Tape,
    /// The source's values that are out of scope in the reverse sweep: all but those of the outermost block.
    hidden: FxHashSet<Value>,
    /// What stands for each of those that the reverse sweep wants.
    copies: FxHashMap<Value, Value>,
    /// What may be written after the statement that the walk has reached.
    overwritten: FxHashSet<Node>,
}

/// The innermost loop around some code. It is left only in its last step, so one slot outside it can record such a break.
struct Enclosing<'a> {
    /// The frame of the block that holds the loop.
    frame: &'a mut Frame,
    /// The labels of the breaks that leave it.
    exits: Vec<Label>,
    /// Whether the reverse sweep is undoing the last step.
    is_last: Value,
}

impl<'a> Sweeper<'a> {
    /// The reverse sweep must follow the forward sweep in its block, or lie inside a statement that does.
    pub fn run(
        kernel: &'a mut Kernel,
        body: &[Stmt],
        activity: &'a Activity,
        adjoints: &'a mut Adjoints,
        tape: &'a mut Tape,
    ) -> Sweeps {
        let mut hidden = FxHashSet::default();
        walk(body, &mut |stmt| {
            if let Stmt::Let(value, _) | Stmt::For { counter: value, .. } = stmt {
                hidden.insert(*value);
            }
        });
        for stmt in body {
            if let Stmt::Let(value, _) = stmt {
                hidden.remove(value);
            }
        }
        let (copies, overwritten) = Default::default();
        Sweeper { kernel, activity, adjoints, tape, hidden, copies, overwritten }.block(body, None)
    }

    fn builder<'b>(&'b mut self, out: &'b mut Vec<Stmt>) -> Builder<'b> {
        Builder { kernel: self.kernel, out }
    }

    /// A value of the forward sweep, as the reverse sweep names it.
    fn again(&mut self, value: Value) -> Value {
        if !self.hidden.contains(&value) {
            return value;
        }
        *self.copies.entry(value).or_insert_with(|| self.kernel.new_value(self.kernel[value].ty))
    }

    fn note_writes(&mut self, stmt: &Stmt) {
        walk(std::slice::from_ref(stmt), &mut |stmt| {
            self.overwritten.extend(target(stmt).filter(|node| !matches!(node, Node::Value(_))));
        });
    }

    fn block(&mut self, block: &[Stmt], mut around: Option<&mut Enclosing<'_>>) -> Sweeps {
        let mut frame = Frame::new(self.kernel, around.is_some());
        let breaks_end_loop = around
            .as_ref()
            .is_some_and(|around| block.iter().flat_map(Stmt::exits).all(|label| around.exits.contains(&label)));
        // These two are gathered backwards, a piece for each statement.
        let (mut forward, mut prologue) = (Vec::new(), Vec::new());
        // What undoes the code after a possible break runs only if the forward sweep passed that break.
        let (mut guarded, mut unguarded) = (Vec::new(), Vec::new());
        let mut progress: Option<(Slot, Value)> = None;
        for (position, stmt) in block.iter().enumerate().rev() {
            if !unguarded.is_empty() && !stmt.exits().is_empty() {
                let (slot, reached) = *progress.get_or_insert_with(|| {
                    let owner = around.as_mut().filter(|_| breaks_end_loop).map_or(&mut frame, |around| around.frame);
                    (owner.slot(self.kernel, Type::U32), self.kernel.new_value(Type::U32))
                });
                let b = &mut self.builder(&mut guarded);
                let mark = b.constant(position as u32 + 1);
                forward.push(b.block(|b| slot.save(b, mark)));
                let condition = b.test(CompareOp::Le, mark, reached);
                b.out.push(Stmt::If { condition, then: std::mem::take(&mut unguarded), otherwise: Vec::new() });
            }
            let mut sweeps = self.stmt(stmt, &mut frame, around.as_deref_mut());
            if let Stmt::Let(value, expr) = *stmt {
                prologue.push(self.revive(value, expr, &mut frame, &mut sweeps.forward));
            }
            forward.push(sweeps.forward);
            unguarded.append(&mut sweeps.reverse);
        }
        let mut sweeps = Sweeps::default();
        self.tape.close(self.kernel, frame, &mut sweeps.forward, &mut sweeps.reverse);
        if let Some((slot, reached)) = progress {
            let [start, end] = [0, u32::MAX].map(|mark| self.kernel.new_constant(mark.into()));
            slot.save(&mut self.builder(&mut sweeps.forward), start);
            let b = &mut self.builder(&mut sweeps.reverse);
            let saved = slot.restore(b);
            let mark = around.filter(|_| breaks_end_loop).map_or(saved, |around| b.select(around.is_last, saved, end));
            b.alias(reached, mark);
        }
        sweeps.forward.extend(forward.into_iter().rev().flatten());
        sweeps.reverse.extend(prologue.into_iter().rev().flatten().chain(guarded).chain(unguarded));
        sweeps
    }

    /// What the reverse of a block must do first for one of its values: clear the adjoint, and bring the value back.
    fn revive(&mut self, value: Value, expr: Expr, frame: &mut Frame, forward: &mut Vec<Stmt>) -> Vec<Stmt> {
        let mut out = Vec::new();
        self.adjoints.clear_value(&mut Builder { kernel: self.kernel, out: &mut out }, value);
        let Some(&copy) = self.copies.get(&value) else { return out };
        let is_lost = match expr {
            Expr::Get(var) => self.overwritten.contains(&Node::Var(var)),
            Expr::Load(array, _) => self.overwritten.contains(&Node::Array(array)),
            _ => false,
        };
        if is_lost {
            let slot = frame.slot(self.kernel, self.kernel[value].ty);
            slot.save(&mut self.builder(forward), value);
            let b = &mut self.builder(&mut out);
            let saved = slot.restore(b);
            b.alias(copy, saved);
        } else {
            out.push(Stmt::Let(copy, expr.map(|operand| self.again(operand))));
        }
        out
    }

    fn stmt(&mut self, stmt: &Stmt, frame: &mut Frame, mut around: Option<&mut Enclosing<'_>>) -> Sweeps {
        if !self.activity.touches(stmt) {
            self.note_writes(stmt);
            return Sweeps { forward: vec![stmt.clone()], reverse: Vec::new() };
        }
        match *stmt {
            Stmt::If { condition, ref then, ref otherwise } => {
                let [otherwise, then] = [otherwise, then].map(|arm| self.block(arm, around.as_deref_mut()));
                let again = self.again(condition);
                Sweeps {
                    forward: vec![Stmt::If { condition, then: then.forward, otherwise: otherwise.forward }],
                    reverse: vec![Stmt::If { condition: again, then: then.reverse, otherwise: otherwise.reverse }],
                }
            }
            Stmt::Block { label, ref body } => {
                let Sweeps { forward, reverse } = self.block(body, around);
                Sweeps { forward: vec![Stmt::Block { label, body: forward }], reverse }
            }
            Stmt::For { counter, count, ref body, site } => {
                self.repeat(stmt, Some((counter, count)), body, site, frame)
            }
            Stmt::Loop { ref body, site } => self.repeat(stmt, None, body, site, frame),
            _ => {
                self.note_writes(stmt);
                let mut reverse = Vec::new();
                self.adjoints.undo(&mut Builder { kernel: self.kernel, out: &mut reverse }, self.activity, stmt);
                walk_mut(&mut reverse, &mut |block| {
                    block.iter_mut().for_each(|stmt| stmt.map_operands(|operand| self.again(operand)));
                });
                Sweeps { forward: vec![stmt.clone()], reverse }
            }
        }
    }

    /// A loop, with its counter and count if it has them.
    fn repeat(
        &mut self,
        stmt: &Stmt,
        counted: Option<(Value, Value)>,
        body: &[Stmt],
        site: Site,
        frame: &mut Frame,
    ) -> Sweeps {
        self.note_writes(stmt);
        let (undone, is_last) = (self.kernel.new_value(Type::U64), self.kernel.new_value(Type::Bool));
        let inner = self.block(body, Some(&mut Enclosing { frame, exits: stmt.exits(), is_last }));
        let [zero, one] = [0u64, 1].map(|constant| self.kernel.new_constant(constant.into()));
        let (mut outer, mut step) = (Sweeps::default(), Sweeps::default());
        let steps = match counted {
            Some((_, count)) if stmt.exits().is_empty() => self.again(count),
            _ => {
                // A break may skip what follows the loop, so each step records itself as it begins.
                let (slot, begun) = (frame.slot(self.kernel, Type::U64), self.kernel.new_var(Type::U64));
                let b = &mut self.builder(&mut outer.forward);
                set(b, begun, 0u64);
                slot.save(b, zero);
                let b = &mut self.builder(&mut step.forward);
                let before = b.get(begun);
                let after = b.op(Add, before, one);
                b.out.push(Stmt::Set(begun, after));
                slot.save(b, after);
                slot.restore(&mut self.builder(&mut outer.reverse))
            }
        };
        step.reverse.push(Stmt::Let(is_last, Expr::Compare(CompareOp::Eq, undone, zero)));
        if let Some(copy) = counted.and_then(|(counter, _)| self.copies.get(&counter).copied()) {
            let last = self.builder(&mut outer.reverse).op(Sub, steps, one);
            step.reverse.push(Stmt::Let(copy, Expr::Binary(Sub, last, undone)));
        }
        step.forward.extend(inner.forward);
        step.reverse.extend(inner.reverse);
        outer.forward.push(match counted {
            Some((counter, count)) => Stmt::For { counter, count, body: step.forward, site },
            None => Stmt::Loop { body: step.forward, site },
        });
        outer.reverse.push(Stmt::For { counter: undone, count: steps, body: step.reverse, site });
        outer
    }
}
