//! Gives each register a row, and works out which reads need checking as the kernel runs.
//!
//! Generated kernels have thousands of registers, most of which live and die within one straight run of instructions.
//! Lanes are never set aside in the middle of such a run, so those registers can take turns in a few rows that all
//! warps have in common. That keeps the rows in the host's cache, and such a register is plainly written before use.

use super::builder::{Draft, Origin, Register};
use crate::program::{Action, Guard, Instruction, Operands, Tracking};
use crate::registers::{RegisterPlan, Slot};
use crate::types::Type;

#[derive(Clone, Copy, Default)]
struct Usage {
    first_run: Option<usize>,
    last_instruction: usize,
    /// Whether its value may have to survive while other lanes or warps run.
    lasting: bool,
    /// Its number among the registers that some instruction reads without being sure that they are written.
    tracked: Option<usize>,
    /// The latest run in which it is sure to be written from here on.
    written_in_run: Option<usize>,
    slot: Option<Slot>,
}

pub fn place(drafts: Vec<Draft>, labels: &[usize], registers: &[(Type, Origin)]) -> (Vec<Instruction>, RegisterPlan) {
    let mut placer = Placer {
        registers,
        usage: vec![Usage::default(); registers.len()],
        plan: RegisterPlan::default(),
        free: Default::default(),
    };
    let runs = runs(&drafts, labels);
    let checks: Vec<_> =
        drafts.iter().enumerate().map(|(index, draft)| placer.survey(draft, index, runs[index])).collect();
    let code = drafts.into_iter().zip(checks).enumerate();
    let code = code.map(|(index, (draft, checks))| placer.finish(draft, index, checks, labels)).collect();
    (code, placer.plan)
}

/// For each instruction, the number of its run: a stretch that lanes enter at the top and do not pause in.
fn runs(drafts: &[Draft], labels: &[usize]) -> Vec<usize> {
    let mut begins = vec![false; drafts.len() + 1];
    for (index, draft) in drafts.iter().enumerate() {
        match draft.action {
            Action::Compute(_) | Action::Access(_) | Action::Fence { .. } => continue,
            Action::Branch(label) | Action::Retry(label) => begins[labels[label]] = true,
            _ => {}
        }
        begins[index + 1] = true;
    }
    let count_so_far = |run: &mut usize, begins: bool| {
        *run += usize::from(begins);
        Some(*run)
    };
    begins.into_iter().scan(0, count_so_far).collect()
}

struct Placer<'a> {
    registers: &'a [(Type, Origin)],
    usage: Vec<Usage>,
    plan: RegisterPlan,
    /// Common rows whose register has died: narrow, then wide.
    free: [Vec<Slot>; 2],
}

impl Placer<'_> {
    /// Notes how an instruction uses its registers, and gives the reads that it must check.
    fn survey(&mut self, draft: &Draft, index: usize, run: usize) -> Tracking {
        // The guard is checked in every lane that reaches it, and the operands only where it holds.
        let guard = draft.guard.and_then(|guard| self.check(guard.predicate, run, true));
        let reads = draft.reads.iter().filter_map(|&read| self.check(read, run, draft.guard.is_none())).collect();
        for register in mentioned(draft) {
            let usage = &mut self.usage[register.0];
            usage.lasting |=
                *usage.first_run.get_or_insert(run) != run || matches!(draft.action, Action::Collective(_));
            usage.last_instruction = index;
        }
        if draft.guard.is_none() {
            draft.writes.iter().for_each(|write| self.usage[write.0].written_in_run = Some(run));
        }
        Tracking { guard, reads, writes: Vec::new() }
    }

    /// The tracked number of a register that is read, unless it is sure to have been written.
    fn check(&mut self, register: Register, run: usize, in_every_lane: bool) -> Option<usize> {
        let usage = &mut self.usage[register.0];
        if self.registers[register.0].1 != Origin::Instructions || usage.written_in_run == Some(run) {
            return None;
        }
        if in_every_lane {
            usage.written_in_run = Some(run);
        }
        usage.lasting = true;
        if usage.tracked.is_none() {
            usage.tracked = Some(self.plan.tracked);
            self.plan.tracked += 1;
        }
        usage.tracked
    }

    fn finish(&mut self, draft: Draft, index: usize, checks: Tracking, labels: &[usize]) -> Instruction {
        let mut operands = Operands::default();
        let pairs = operands.reads.iter_mut().zip(&draft.reads).chain(operands.writes.iter_mut().zip(&draft.writes));
        pairs.for_each(|(slot, &register)| *slot = self.slot(register));
        let guard = draft.guard.map(|Guard { predicate, negated }| Guard { predicate: self.slot(predicate), negated });
        for register in mentioned(&draft) {
            let usage = &mut self.usage[register.0];
            if self.registers[register.0].1 == Origin::Instructions && !usage.lasting && usage.last_instruction == index
            {
                usage.slot.take().into_iter().for_each(|slot| self.free[usize::from(slot.is_wide())].push(slot));
            }
        }
        let writes = draft.writes.iter().filter_map(|write| self.usage[write.0].tracked).collect();
        let tracking = Tracking { writes, ..checks };
        let tracking = (tracking != Tracking::default()).then(|| Box::new(tracking));
        let action = match draft.action {
            Action::Branch(label) => Action::Branch(labels[label]),
            Action::Retry(label) => Action::Retry(labels[label]),
            other => other,
        };
        Instruction { action, guard, operands, tracking, is_work: draft.is_work, line: draft.line }
    }

    fn slot(&mut self, register: Register) -> Slot {
        let (ty, origin) = self.registers[register.0];
        let usage = self.usage[register.0];
        if let Some(slot) = usage.slot {
            return slot;
        }
        let wide = ty.is_wide();
        let slot = match origin {
            Origin::Instructions if usage.lasting => self.new_row(wide, true),
            Origin::Instructions => self.free[usize::from(wide)].pop().unwrap_or_else(|| self.new_row(wide, false)),
            Origin::Uniform(_) => self.new_row(wide, false),
            Origin::Special(_) => self.new_row(wide, true),
        };
        match origin {
            Origin::Instructions => {}
            Origin::Uniform(uniform) => self.plan.uniforms.push((slot, uniform)),
            Origin::Special(special) => self.plan.specials.push((slot, special)),
        }
        self.usage[register.0].slot = Some(slot);
        slot
    }

    fn new_row(&mut self, wide: bool, per_warp: bool) -> Slot {
        let counts = if per_warp { &mut self.plan.rows_per_warp } else { &mut self.plan.common_rows };
        counts[usize::from(wide)] += 1;
        Slot::new(counts[usize::from(wide)] - 1, wide, per_warp)
    }
}

fn mentioned(draft: &Draft) -> impl Iterator<Item = Register> {
    draft.guard.map(|guard| guard.predicate).into_iter().chain(draft.reads.iter().chain(&draft.writes).copied())
}
