//! Writes the code of a plan, which every thread of the group runs.

use super::Team;
use super::plan::{Head, Part, plan};
use super::terms::{Division, can_fail, contains, inputs};
use crate::group::{Memory, Space};
use crate::ir::builder::{Builder, rewrite_block};
use crate::ir::{AtomicOp, BinaryOp, CompareOp, Effect, Expr, Input, Launch, Site, Stmt, Type, Value, Var, rename};
use crate::passes::ENDLESS;
use rustc_hash::{FxHashMap, FxHashSet};

/// What [`Emitter::halt`] holds in a thread that is not an owner, or whose member has failed or is not wanted.
const FOR_GOOD: u32 = u32::MAX;
/// The most terms that a thread computes between two barriers.
const MOST_ROUNDS: usize = 16;
/// An owner's steps are unrolled this many times, so that it loads terms ahead of their use, if each has so few statements.
const STRETCH: usize = 16;
const SHORT_STEP: usize = 8;
/// A term's failure is its step within the batch, above this many bits for the number of its check.
const CHECK_BITS: u32 = 17;
const NO_FAILURE: u32 = u32::MAX;

/// One call of lane code.
pub struct Call<'a> {
    pub team: Team,
    /// The member buffers that are the same for the whole group.
    pub common_buffers: &'a [usize],
    /// Whether this thread's member is to be worked on.
    pub is_wanted: Value,
    /// It is given one more than a site that fails, counted from `first_site`. Only an owner's is.
    pub fault: Var,
    pub first_site: u32,
    /// The kernel's memories, which this adds to.
    pub memories: &'a mut Vec<Memory>,
}

struct Emitter<'a> {
    call: Call<'a>,
    /// Which of the group's members this thread works for, and which of that member's threads it is.
    column: Value,
    slice: Value,
    is_owner: Value,
    /// 0 in an owner that is running. In one that has left a block, one more than that block's label.
    halt: Var,
    /// The owner's statements that are still to be written.
    pending: Vec<Stmt>,
    /// The values that every thread has.
    common: FxHashSet<Value>,
    /// Whether nothing has yet happened that the other threads would have to hear of, or wait for.
    is_quiet: bool,
    /// Where terms are handed over, and the type of its words.
    handover: (u32, Type),
}

/// Appends the code. It leaves no check, and a barrier must come before any thread reads what another has stored.
pub fn spread(builder: &mut Builder<'_>, body: &[Stmt], call: Call<'_>) {
    let parts = plan(builder.kernel, body, call.common_buffers, true);
    let thread = builder.define(Type::U32, Expr::Input(Input::Launch(Launch::Thread)));
    let thread = builder.define(Type::U64, Expr::Cast(thread));
    let [members, zero] = [call.team.members as u64, 0].map(|number| builder.constant(number));
    let column = builder.op(BinaryOp::Rem, thread, members);
    let slice = builder.op(BinaryOp::Div, thread, members);
    let is_owner = builder.test(CompareOp::Eq, slice, zero);
    let runs = builder.op(BinaryOp::And, is_owner, call.is_wanted);
    let [running, halted] = [0, FOR_GOOD].map(|state| builder.constant(state));
    let halt = builder.kernel.new_var(Type::U32);
    let state = builder.select(runs, running, halted);
    builder.out.push(Stmt::Set(halt, state));
    let word = if hands_over(&parts, &|value| builder.ty(value).is_wide()) { Type::U64 } else { Type::U32 };
    let handover = (new_memory(call.memories, "handed", word, 0), word);
    let (pending, common) = Default::default();
    Emitter { call, column, slice, is_owner, halt, pending, common, is_quiet: true, handover }.parts(builder, parts);
    // The caller has a barrier of its own.
    builder.out.pop_if(|stmt| matches!(stmt, Stmt::Effect { effect: Effect::Barrier, .. }));
}

fn hands_over(parts: &[Part], is_wanted: &dyn Fn(Value) -> bool) -> bool {
    parts.iter().any(|part| match part {
        Part::Common(..) | Part::Owned(_) => false,
        Part::Divided(_, division) => division.handed.iter().any(|value| is_wanted(*value)),
        Part::Loop(_, parts) | Part::Block(_, parts) => hands_over(parts, is_wanted),
        Part::Branch(_, arms) => arms.iter().any(|arm| hands_over(arm, is_wanted)),
    })
}

fn new_memory(memories: &mut Vec<Memory>, name: &str, ty: Type, len: usize) -> u32 {
    memories.push(Memory { name: format!("{name}{}", memories.len()), ty, space: Space::Group(len as u64) });
    memories.len() as u32 - 1
}

/// New names for the values that a block defines outside its nested blocks.
fn fresh_names(builder: &mut Builder<'_>, block: &[Stmt]) -> FxHashMap<Value, Value> {
    let defined = block.iter().filter_map(|stmt| if let Stmt::Let(value, _) = stmt { Some(*value) } else { None });
    defined.map(|value| (value, builder.kernel.new_value(builder.ty(value)))).collect()
}

/// Stores a value of any type in group memory that holds words.
fn put(builder: &mut Builder<'_>, (memory, word): (u32, Type), index: Value, value: Value) {
    let bits = match builder.ty(value) {
        Type::Bool => value,
        ty => builder.define(bits_of(ty), Expr::Bitcast(value)),
    };
    let operands = [builder.constant(memory), index, builder.constant(true), builder.define(word, Expr::Cast(bits))];
    builder.effect(Effect::Store { offset: 0 }, None, &operands);
}

/// Undoes [`put`].
fn take(builder: &mut Builder<'_>, (memory, word): (u32, Type), index: Value, ty: Type) -> Value {
    let stored = builder.kernel.new_value(word);
    let operands = [builder.constant(memory), index, builder.constant(true)];
    builder.effect(Effect::Load { offset: 0 }, Some(stored), &operands);
    let bits = builder.define(bits_of(ty), Expr::Cast(stored));
    if ty != Type::Bool {
        return builder.define(ty, Expr::Bitcast(bits));
    }
    let zero = builder.constant(0u32);
    builder.test(CompareOp::Ne, bits, zero)
}

fn bits_of(ty: Type) -> Type {
    if ty.is_wide() { Type::U64 } else { Type::U32 }
}

/// `a * factor + b`.
fn offset(builder: &mut Builder<'_>, a: Value, factor: usize, b: Value) -> Value {
    let factor = builder.constant(factor as u64);
    let product = builder.op(BinaryOp::Mul, a, factor);
    builder.op(BinaryOp::Add, product, b)
}

/// How many parts of some size it takes to cover a count.
fn covering(builder: &mut Builder<'_>, count: Value, size: usize) -> Value {
    let [spare, size] = [size - 1, size].map(|number| builder.constant(number as u64));
    let padded = builder.op(BinaryOp::Add, count, spare);
    builder.op(BinaryOp::Div, padded, size)
}

fn least(builder: &mut Builder<'_>, a: Value, b: Value) -> Value {
    let is_less = builder.test(CompareOp::Lt, a, b);
    builder.select(is_less, a, b)
}

fn repeat(builder: &mut Builder<'_>, count: Value, site: Site, body: impl FnOnce(&mut Builder<'_>, Value)) {
    let counter = builder.kernel.new_value(Type::U64);
    let body = builder.block(|builder| body(builder, counter));
    builder.out.push(Stmt::For { counter, count, body, site });
}

fn only_if(builder: &mut Builder<'_>, condition: Value, then: impl FnOnce(&mut Builder<'_>)) {
    let then = builder.block(then);
    builder.out.push(Stmt::If { condition, then, otherwise: Vec::new() });
}

/// The threads go round a loop even for owners that have failed. Its count may be why, so an endless one becomes 0.
fn finite(builder: &mut Builder<'_>, count: Value) -> Value {
    let [zero, endless] = [0, ENDLESS].map(|number| builder.constant(number));
    let is_finite = builder.test(CompareOp::Le, count, endless);
    builder.select(is_finite, count, zero)
}

impl Emitter<'_> {
    fn parts(&mut self, builder: &mut Builder<'_>, parts: Vec<Part>) {
        for part in parts {
            match part {
                Part::Common(value, expr) => {
                    self.common.insert(value);
                    builder.out.push(Stmt::Let(value, expr));
                }
                Part::Owned(stmt) => self.pending.push(stmt),
                Part::Divided(head, division) => self.divided(builder, head, division),
                Part::Loop(Head { counter, count, site }, parts) => {
                    self.flush(builder);
                    self.is_quiet = false;
                    self.common.insert(counter);
                    let count = finite(builder, count);
                    let body = builder.block(|builder| self.parts(builder, parts));
                    builder.out.push(Stmt::For { counter, count, body, site });
                }
                Part::Branch(condition, arms) => {
                    self.flush(builder);
                    let [then, otherwise] = arms.map(|arm| builder.block(|builder| self.parts(builder, arm)));
                    builder.out.push(Stmt::If { condition, then, otherwise });
                }
                Part::Block(label, parts) => {
                    self.parts(builder, parts);
                    let [has_left, running] = [label.0 + 1, 0].map(|state| builder.constant(state));
                    let state = builder.get(self.halt);
                    let resumes = builder.test(CompareOp::Eq, state, has_left);
                    builder.when(resumes, Stmt::Set(self.halt, running));
                }
            }
        }
        self.flush(builder);
    }

    fn is_running(&self, builder: &mut Builder<'_>) -> Value {
        let state = builder.get(self.halt);
        let running = builder.constant(0u32);
        builder.test(CompareOp::Eq, state, running)
    }

    fn fail(&self, builder: &mut Builder<'_>, site: Site) {
        let [fault, state] = [site.0 - self.call.first_site + 1, FOR_GOOD].map(|number| builder.constant(number));
        builder.out.extend([Stmt::Set(self.call.fault, fault), Stmt::Set(self.halt, state)]);
    }

    /// Writes the owner's pending statements. Later ones find their values through variables.
    fn flush(&mut self, builder: &mut Builder<'_>) {
        let mut body = std::mem::take(&mut self.pending);
        if body.is_empty() {
            return;
        }
        let exits: Vec<_> = body.iter().flat_map(Stmt::exits).collect();
        self.is_quiet &=
            exits.is_empty() && !contains(&body, |stmt| matches!(stmt, Stmt::Check { .. } | Stmt::Store { .. }));
        let label = builder.kernel.new_label();
        let names = fresh_names(builder, &body);
        let mut exports = Vec::new();
        for stmt in std::mem::take(&mut body) {
            let export = if let Stmt::Let(value, _) = stmt { Some(value) } else { None };
            body.push(stmt);
            if let Some(value) = export {
                let var = builder.kernel.new_var(builder.ty(value));
                body.push(Stmt::Set(var, value));
                exports.push(Stmt::Let(value, Expr::Get(var)));
            }
        }
        rename(&mut body, &names);
        rewrite_block(builder.kernel, &mut body, |builder, stmt| match stmt {
            Stmt::Check { holds, site } => {
                let mut otherwise = builder.block(|builder| self.fail(builder, site));
                otherwise.push(Stmt::Break(label));
                builder.out.push(Stmt::If { condition: holds, then: Vec::new(), otherwise });
            }
            Stmt::Break(left) if exits.contains(&left) => {
                let state = builder.constant(left.0 + 1);
                builder.out.extend([Stmt::Set(self.halt, state), Stmt::Break(label)]);
            }
            _ => builder.out.push(stmt),
        });
        let is_running = self.is_running(builder);
        builder.when(is_running, Stmt::Block { label, body });
        builder.out.extend(exports);
    }

    /// Gives all of a member's threads the owner's values that some terms read. Says whether the member is running.
    fn tell_helpers(&mut self, builder: &mut Builder<'_>, terms: &mut Vec<Stmt>, counter: Value) -> Value {
        let is_owned = |value: &Value| {
            *value != counter && builder.kernel[*value].constant.is_none() && !self.common.contains(value)
        };
        let mut values: Vec<Value> = inputs(terms).into_iter().filter(is_owned).collect();
        if self.is_quiet && values.is_empty() {
            return self.call.is_wanted;
        }
        let is_running = self.is_running(builder);
        values.push(is_running);
        let mut names = FxHashMap::default();
        let slot = |value: &Value| {
            let word = bits_of(builder.ty(*value));
            (new_memory(self.call.memories, "told", word, self.call.team.members), word)
        };
        let slots: Vec<_> = values.iter().map(slot).collect();
        only_if(builder, self.is_owner, |builder| {
            values.iter().zip(&slots).for_each(|(value, slot)| put(builder, *slot, self.column, *value));
        });
        builder.effect(Effect::Barrier, None, &[]);
        for (value, slot) in values.into_iter().zip(slots) {
            names.insert(value, take(builder, slot, self.column, builder.ty(value)));
        }
        rename(terms, &names);
        names[&is_running]
    }

    fn divided(&mut self, builder: &mut Builder<'_>, head: Head, mut division: Division) {
        let Team { members, threads, room } = self.call.team;
        let bytes_a_round = division.handed.len() * members * threads * self.handover.1.bytes();
        let most_rounds =
            builder.kernel[head.count].constant.map_or(usize::MAX, |count| (count as usize).div_ceil(threads));
        let rounds = (room / bytes_a_round.max(1)).min(MOST_ROUNDS).min(most_rounds);
        if rounds == 0 {
            return self.undivided(builder, head, division);
        }
        self.flush(builder);
        let failures = can_fail(&division.terms).then(|| new_memory(self.call.memories, "failed", Type::U32, members));
        if let Some(failures) = failures {
            let none = builder.constant(NO_FAILURE);
            only_if(builder, self.is_owner, |builder| put(builder, (failures, Type::U32), self.column, none));
            self.is_quiet = false;
        }
        let is_active = self.tell_helpers(builder, &mut division.terms, head.counter);
        self.is_quiet = false;
        let count = finite(builder, head.count);
        let zero = builder.constant(0u64);
        if division.ordered.is_empty() && failures.is_none() {
            let batch = Batch { head, first: zero, len: count, size: 0, failures };
            self.terms(builder, &batch, is_active, division.terms, &[]);
            return builder.effect(Effect::Barrier, None, &[]);
        }
        let size = rounds * threads;
        if let Space::Group(len) = &mut self.call.memories[self.handover.0 as usize].space {
            *len = (*len).max((division.handed.len() * size * members) as u64);
        }
        // There is always a batch, so that a barrier parts this loop's reads of what it was told from the next writes.
        let [one, most] = [1, size as u64].map(|number| builder.constant(number));
        let batches = covering(builder, count, size);
        let is_empty = builder.test(CompareOp::Eq, batches, zero);
        let batches = builder.select(is_empty, one, batches);
        repeat(builder, batches, head.site, |builder, number| {
            let is_later = builder.test(CompareOp::Ne, number, zero);
            only_if(builder, is_later, |builder| builder.effect(Effect::Barrier, None, &[]));
            let first = builder.op(BinaryOp::Mul, number, most);
            let left = builder.op(BinaryOp::Sub, count, first);
            let batch = Batch { head, first, len: least(builder, left, most), size, failures };
            let sites = self.terms(builder, &batch, is_active, division.terms, &division.handed);
            builder.effect(Effect::Barrier, None, &[]);
            self.in_order(builder, &batch, &division.ordered, &division.handed, &sites);
            self.flush(builder);
        });
    }

    /// Has the owner run a loop whose terms would not fit the group's memory.
    fn undivided(&mut self, builder: &mut Builder<'_>, Head { counter, count, site }: Head, mut division: Division) {
        let names = fresh_names(builder, &division.ordered);
        rename(&mut division.ordered, &names);
        self.pending.push(Stmt::For { counter, count, body: [division.terms, division.ordered].concat(), site });
    }

    /// Where a step hands over its first value, or else a place so many steps further on.
    fn place(&self, builder: &mut Builder<'_>, step: Value, further: usize) -> Value {
        let members = self.call.team.members;
        let within = offset(builder, step, members, self.column);
        let distance = builder.constant((further * members) as u64);
        builder.op(BinaryOp::Add, within, distance)
    }

    /// Each thread computes every so many of a batch's terms. Gives the sites of their checks, by their numbers.
    fn terms(
        &self,
        builder: &mut Builder<'_>,
        batch: &Batch,
        is_active: Value,
        mut terms: Vec<Stmt>,
        handed: &[Value],
    ) -> Vec<Site> {
        let threads = self.call.team.threads;
        let mut sites = Vec::new();
        let rounds = covering(builder, batch.len, threads);
        let each_round = |builder: &mut Builder<'_>, round: Value| {
            let step = offset(builder, round, threads, self.slice);
            let label = builder.kernel.new_label();
            rewrite_block(builder.kernel, &mut terms, |builder, stmt| match (stmt, batch.failures) {
                (Stmt::Check { holds, site }, Some(failures)) => {
                    let mut otherwise = builder.block(|builder| {
                        let check = builder.constant(sites.len() as u64);
                        let failure = offset(builder, step, 1 << CHECK_BITS, check);
                        let operands =
                            [builder.constant(failures), self.column, builder.define(Type::U32, Expr::Cast(failure))];
                        let earlier = builder.kernel.new_value(Type::U32);
                        builder.effect(Effect::Atomic(AtomicOp::Min), Some(earlier), &operands);
                    });
                    otherwise.push(Stmt::Break(label));
                    sites.push(site);
                    builder.out.push(Stmt::If { condition: holds, then: Vec::new(), otherwise });
                }
                (stmt, _) => builder.out.push(stmt),
            });
            let body = builder.block(|builder| {
                builder.out.append(&mut terms);
                for (which, value) in handed.iter().enumerate() {
                    let place = self.place(builder, step, which * batch.size);
                    put(builder, self.handover, place, *value);
                }
            });
            builder.out.push(Stmt::Let(batch.head.counter, Expr::Binary(BinaryOp::Add, batch.first, step)));
            // The first form also shows that an index is within its array, and the second has only 32 bits.
            let exists = match builder.kernel[batch.head.count].constant {
                Some(_) => builder.test(CompareOp::Lt, batch.head.counter, batch.head.count),
                None => builder.test(CompareOp::Lt, step, batch.len),
            };
            builder.when(exists, Stmt::Block { label, body });
        };
        only_if(builder, is_active, |builder| repeat(builder, rounds, batch.head.site, each_round));
        sites
    }

    /// Has the owner take a batch's steps in order, up to the first whose term has failed.
    fn in_order(&mut self, builder: &mut Builder<'_>, batch: &Batch, rest: &[Stmt], handed: &[Value], sites: &[Site]) {
        self.pending = builder.block(|builder| {
            let failure = batch.failures.map(|failures| take(builder, (failures, Type::U32), self.column, Type::U32));
            let len = failure.map_or(batch.len, |failure| {
                let bits = builder.constant(CHECK_BITS);
                let step = builder.op(BinaryOp::Shr, failure, bits);
                let step = builder.define(Type::U64, Expr::Cast(step));
                least(builder, step, batch.len)
            });
            let take_step = |builder: &mut Builder<'_>, step: Value, ahead: usize| {
                let mut rest = rest.to_vec();
                let mut names = fresh_names(builder, &rest);
                let counter = builder.op(BinaryOp::Add, batch.first, step);
                let distance = builder.constant(ahead as u64);
                names.insert(batch.head.counter, builder.op(BinaryOp::Add, counter, distance));
                for (which, value) in handed.iter().enumerate() {
                    let place = self.place(builder, step, which * batch.size + ahead);
                    names.insert(*value, take(builder, self.handover, place, builder.ty(*value)));
                }
                rename(&mut rest, &names);
                builder.out.append(&mut rest);
            };
            let is_short =
                rest.len() <= SHORT_STEP && rest.iter().all(|stmt| matches!(stmt, Stmt::Let(..) | Stmt::Set(..)));
            let stretch = builder.constant(if is_short { STRETCH as u64 } else { 1 });
            let [whole, left] = [BinaryOp::Div, BinaryOp::Rem].map(|op| builder.op(op, len, stretch));
            repeat(builder, whole, batch.head.site, |builder, number| {
                let step = builder.op(BinaryOp::Mul, number, stretch);
                (0..if is_short { STRETCH } else { 1 }).for_each(|ahead| take_step(builder, step, ahead));
            });
            if is_short {
                repeat(builder, left, batch.head.site, |builder, number| {
                    let step = offset(builder, whole, STRETCH, number);
                    take_step(builder, step, 0);
                });
            }
            let Some(failure) = failure else { return };
            let [none, mask] = [NO_FAILURE, (1 << CHECK_BITS) - 1].map(|number| builder.constant(number));
            let has_failed = builder.test(CompareOp::Ne, failure, none);
            only_if(builder, has_failed, |builder| {
                let check = builder.op(BinaryOp::And, failure, mask);
                for (number, site) in (0u32..).zip(sites) {
                    let number = builder.constant(number);
                    let holds = builder.test(CompareOp::Ne, check, number);
                    builder.out.push(Stmt::Check { holds, site: *site });
                }
            });
        });
    }
}

/// As many steps of a divided loop as go between two barriers.
struct Batch {
    head: Head,
    /// The first step's counter, and how many steps there are.
    first: Value,
    len: Value,
    /// The most steps that there may be.
    size: usize,
    /// The memory that holds each member's first failure, if a term can fail.
    failures: Option<u32>,
}
