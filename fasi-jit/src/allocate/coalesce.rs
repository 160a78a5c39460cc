//! Removes the moves that reading and assigning variables leave behind, and the results that nothing reads.
//! It also moves loads down to their uses.

use super::lifetimes::Lifetimes;
use crate::code::{Class, Code, Inst, Op, Reg};

pub fn coalesce(code: &mut Code) {
    read_in_place(code);
    remove_unread(code);
    assign_in_place(code);
    load_late(code);
}

/// How often each register is assigned, and how often it is read.
fn counts(code: &Code) -> [Vec<u32>; 2] {
    let [mut writes, mut reads] = [(); 2].map(|()| vec![0; code.regs.len()]);
    for inst in &code.insts {
        inst.target.inspect(|target| writes[target.index()] += 1);
        inst.sources().iter().for_each(|source| reads[source.index()] += 1);
    }
    [writes, reads]
}

/// Tells whether a register keeps its content for as long as another lasts.
struct Assignments {
    lifetimes: Lifetimes,
    /// Each register that is assigned more than once, with each position, in order.
    repeated: Vec<(Reg, usize)>,
}

impl Assignments {
    fn of(code: &Code, writes: &[u32]) -> Assignments {
        let all = code.insts.iter().enumerate().filter_map(|(position, inst)| Some((inst.target?, position)));
        let mut repeated = Vec::from_iter(all.filter(|(reg, _)| writes[reg.index()] > 1));
        repeated.sort_unstable();
        Assignments { lifetimes: Lifetimes::of(code), repeated }
    }

    /// Whether `reg` is not assigned after `position`, until `other` has been read for the last time.
    fn outlasts(&self, reg: Reg, position: usize, other: Reg) -> bool {
        let next = self.repeated.get(self.repeated.partition_point(|assignment| *assignment <= (reg, position)));
        next.is_none_or(|(assigned, next)| *assigned != reg || *next >= self.lifetimes.end(other))
    }
}

/// Has the readers of a copy read the original, if that is not assigned while the copy lasts.
fn read_in_place(code: &mut Code) {
    let [writes, _] = counts(code);
    let assignments = Assignments::of(code, &writes);
    let mut originals: Vec<Option<Reg>> = vec![None; code.regs.len()];
    for (position, inst) in code.insts.iter_mut().enumerate() {
        inst.sources_mut().iter_mut().for_each(|source| *source = originals[source.index()].unwrap_or(*source));
        if let (Op::Move, Some(copy), &[original]) = (inst.op, inst.target, inst.sources())
            && writes[copy.index()] == 1
            && assignments.outlasts(original, position, copy)
        {
            originals[copy.index()] = Some(original);
        }
    }
}

fn remove_unread(code: &mut Code) {
    let [_, mut reads] = counts(code);
    code.insts.reverse();
    code.insts.retain(|inst| {
        let is_unread = inst.target.is_some_and(|target| reads[target.index()] == 0);
        inst.sources().iter().filter(|_| is_unread).for_each(|source| reads[source.index()] -= 1);
        !is_unread
    });
    code.insts.reverse();
}

/// Has an operation write straight to where its result is then moved, if nothing in between can tell.
fn assign_in_place(code: &mut Code) {
    let [writes, _] = counts(code);
    let assignments = Assignments::of(code, &writes);
    let mut names: Vec<Option<Reg>> = vec![None; code.regs.len()];
    let mut last_mentions = vec![0; code.regs.len()];
    let mut last_control = 0;
    for (position, inst) in code.insts.iter().enumerate() {
        if let (Op::Move, Some(target), &[result]) = (inst.op, inst.target, inst.sources()) {
            let made_at = assignments.lifetimes.start(result);
            let is_fresh = writes[result.index()] == 1 && names[result.index()].is_none() && made_at > last_control;
            // A gather writes some lanes before it has read all.
            let is_unseen =
                made_at >= last_mentions[target.index()] && !matches!(code.insts[made_at].op, Op::Gather(_));
            if is_fresh && is_unseen && assignments.outlasts(target, position, result) {
                names[result.index()] = Some(target);
            }
        }
        for reg in inst.regs() {
            last_mentions[names[reg.index()].unwrap_or(reg).index()] = position;
        }
        last_control = if inst.op.is_control() { position } else { last_control };
    }
    code.insts.retain_mut(|inst| {
        inst.sources_mut().iter_mut().for_each(|source| *source = names[source.index()].unwrap_or(*source));
        inst.target = inst.target.map(|target| names[target.index()].unwrap_or(target));
        !matches!((inst.op, inst.sources()), (Op::Move, &[source]) if inst.target == Some(source))
    });
}

/// Loads a vector just before it is first read, so that it takes no register until then.
fn load_late(code: &mut Code) {
    /// So few that their addresses fit the general registers.
    const MOST_WAITING: usize = 16;
    let [writes, _] = counts(code);
    let mut waiting: Vec<Inst> = Vec::new();
    for inst in std::mem::replace(&mut code.insts, Vec::with_capacity(writes.len())) {
        let is_barrier = inst.target.is_none() || waiting.len() == MOST_WAITING;
        waiting.retain(|load| {
            let is_due = is_barrier
                || inst.sources().iter().any(|reg| Some(*reg) == load.target)
                || inst.target == Some(load.sources()[0]);
            code.insts.extend(is_due.then_some(*load));
            !is_due
        });
        let is_vector = |reg: Reg| writes[reg.index()] == 1 && code.regs[reg.index()].class == Class::Vector;
        if matches!(inst.op, Op::Load { .. }) && inst.target.is_some_and(is_vector) {
            &mut waiting
        } else {
            &mut code.insts
        }
        .push(inst);
    }
}
