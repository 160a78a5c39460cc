//! Takes every barrier out of the branches around it, and puts the branches around the code between barriers instead.
//!
//! A barrier in a branch that the whole group takes alike is valid OpenCL. But PoCL then copies all the code after it,
//! which can take minutes, and it may run a later branch as the group's first thread does. Afterwards, each barrier is
//! reached on every path through the kernel, and each loop around one goes round at least once.

use crate::ir::builder::{Builder, rewrite_block};
use crate::ir::{
    BinaryOp, CompareOp, Effect, Expr, Input, Kernel, Label, Launch, Site, Stmt, Type, Value, Var, rename, walk,
};
use rustc_hash::FxHashMap;

/// What [`Predicator::halt`] holds in a thread that is running.
const RUNNING: u32 = 0;

struct Predicator {
    /// In a thread that is skipping to the end of a block, one more than that block's label.
    halt: Var,
    /// How often the whole kernel reads each value.
    reads: FxHashMap<Value, usize>,
}

/// Leaves no barrier in a branch, or in a loop that may be skipped. The kernel must have been linked.
pub fn predicate_barriers(kernel: &mut Kernel) {
    if !kernel.body.iter().any(has_a_barrier) {
        return;
    }
    let body = std::mem::take(&mut kernel.body);
    let predicator = Predicator { halt: kernel.new_var(Type::U32), reads: count_reads(&body) };
    let mut out = Vec::new();
    let builder = &mut Builder { kernel, out: &mut out };
    // This is `RUNNING` in every thread, but PoCL cannot tell. It puts barriers of its own into loops that it can.
    let thread = builder.define(Type::U32, Expr::Input(Input::Launch(Launch::Thread)));
    let bits = builder.constant(16u32);
    let state = builder.op(BinaryOp::Shr, thread, bits);
    builder.out.push(Stmt::Set(predicator.halt, state));
    predicator.block(builder, body);
    kernel.body = out;
}

fn has_a_barrier(stmt: &Stmt) -> bool {
    matches!(stmt, Stmt::Effect { effect: Effect::Barrier, .. }) || stmt.blocks().flatten().any(has_a_barrier)
}

fn count_reads(block: &[Stmt]) -> FxHashMap<Value, usize> {
    let mut reads = FxHashMap::default();
    walk(block, &mut |stmt| stmt.operands().into_iter().for_each(|value| *reads.entry(value).or_default() += 1));
    reads
}

impl Predicator {
    fn block(&self, builder: &mut Builder<'_>, block: Vec<Stmt>) {
        let mut stretch = Vec::new();
        for stmt in block {
            if has_a_barrier(&stmt) {
                self.stretch(builder, std::mem::take(&mut stretch));
                self.around_a_barrier(builder, stmt);
            } else {
                stretch.push(stmt);
            }
        }
        self.stretch(builder, stretch);
    }

    fn around_a_barrier(&self, builder: &mut Builder<'_>, stmt: Stmt) {
        match stmt {
            Stmt::Block { label, body } => {
                self.block(builder, body);
                self.resume(builder, label);
            }
            Stmt::If { condition, then, otherwise } => {
                for (arm, skipped_if) in [(then, false), (otherwise, true)] {
                    if !arm.is_empty() {
                        let label = builder.kernel.new_label();
                        let skipped_if = builder.constant(skipped_if);
                        let is_skipped = builder.test(CompareOp::Eq, condition, skipped_if);
                        self.skip_if(builder, is_skipped, label);
                        self.around_a_barrier(builder, Stmt::Block { label, body: arm });
                    }
                }
            }
            Stmt::For { counter, count, body, site } => {
                let label = builder.kernel.new_label();
                let next = builder.kernel.new_var(builder.ty(counter));
                let [zero, one] = [0u64, 1].map(|number| builder.constant(number));
                builder.out.push(Stmt::Set(next, zero));
                let is_empty = builder.test(CompareOp::Eq, count, zero);
                self.skip_if(builder, is_empty, label);
                self.repeat(builder, site, |builder| {
                    builder.out.push(Stmt::Let(counter, Expr::Get(next)));
                    self.block(builder, body);
                    let following = builder.op(BinaryOp::Add, counter, one);
                    builder.out.push(Stmt::Set(next, following));
                    let is_last = builder.test(CompareOp::Eq, following, count);
                    self.skip_if(builder, is_last, label);
                });
                self.resume(builder, label);
            }
            Stmt::Loop { body, site } => self.repeat(builder, site, |builder| self.block(builder, body)),
            barrier => builder.out.push(barrier),
        }
    }

    fn is_in_state(&self, builder: &mut Builder<'_>, state: u32) -> Value {
        let [halt, state] = [builder.get(self.halt), builder.constant(state)];
        builder.test(CompareOp::Eq, halt, state)
    }

    /// If a condition holds, the thread goes from one state to another.
    fn change(&self, builder: &mut Builder<'_>, condition: Value, from: u32, to: u32) {
        let applies = self.is_in_state(builder, from);
        let changes = builder.op(BinaryOp::And, applies, condition);
        let [old, new] = [builder.get(self.halt), builder.constant(to)];
        let state = builder.select(changes, new, old);
        builder.out.push(Stmt::Set(self.halt, state));
    }

    fn skip_if(&self, builder: &mut Builder<'_>, condition: Value, label: Label) {
        self.change(builder, condition, RUNNING, label.0 + 1);
    }

    fn resume(&self, builder: &mut Builder<'_>, label: Label) {
        let always = builder.constant(true);
        self.change(builder, always, label.0 + 1, RUNNING);
    }

    /// A loop that goes round again for as long as the group is running at its end.
    fn repeat(&self, builder: &mut Builder<'_>, site: Site, body: impl FnOnce(&mut Builder<'_>)) {
        let label = builder.kernel.new_label();
        let body = builder.block(|builder| {
            body(builder);
            let condition = self.is_in_state(builder, RUNNING);
            builder.out.push(Stmt::If { condition, then: Vec::new(), otherwise: vec![Stmt::Break(label)] });
        });
        builder.out.push(Stmt::Block { label, body: vec![Stmt::Loop { body, site }] });
        // LLVM may give the loop an exit for each state, and PoCL aborts unless those meet at a barrier.
        builder.effect(Effect::Barrier, None, &[]);
    }

    /// Code with no barrier in it. Later code finds its values through variables.
    fn stretch(&self, builder: &mut Builder<'_>, stretch: Vec<Stmt>) {
        if stretch.is_empty() {
            return;
        }
        let own_reads = count_reads(&stretch);
        let exits: Vec<Label> = stretch.iter().flat_map(Stmt::exits).collect();
        let (mut body, mut names, mut exports) = (Vec::new(), FxHashMap::default(), Vec::new());
        for stmt in stretch {
            let defined = match stmt {
                Stmt::Let(value, _) | Stmt::Effect { result: Some(value), .. } => Some(value),
                _ => None,
            };
            body.push(stmt);
            if let Some(value) = defined.filter(|value| self.reads.get(value) > own_reads.get(value)) {
                let var = builder.kernel.new_var(builder.ty(value));
                names.insert(value, builder.kernel.new_value(builder.ty(value)));
                body.push(Stmt::Set(var, value));
                exports.push(Stmt::Let(value, Expr::Get(var)));
            }
        }
        rename(&mut body, &names);
        let label = builder.kernel.new_label();
        rewrite_block(builder.kernel, &mut body, |builder, stmt| match stmt {
            Stmt::Break(left) if exits.contains(&left) => {
                let state = builder.constant(left.0 + 1);
                builder.out.extend([Stmt::Set(self.halt, state), Stmt::Break(label)]);
            }
            _ => builder.out.push(stmt),
        });
        let then = if exits.is_empty() { body } else { vec![Stmt::Block { label, body }] };
        let condition = self.is_in_state(builder, RUNNING);
        builder.out.push(Stmt::If { condition, then, otherwise: Vec::new() });
        builder.out.append(&mut exports);
    }
}
