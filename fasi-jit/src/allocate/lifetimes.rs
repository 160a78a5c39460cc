//! Where each virtual register is mentioned, and for how long it must keep its content.

use crate::code::{Code, Op, Reg};
use std::ops::RangeInclusive;

pub struct Lifetimes {
    /// The positions of every register's mentions, one register after another, and where those of each begin.
    mentions: Vec<u32>,
    firsts: Vec<u32>,
    /// A register that the code does not compute begins at 0. One that enters a loop lasts to the loop's end.
    spans: Vec<RangeInclusive<usize>>,
    /// At each `LoopStart` the position of its `LoopEnd`.
    loop_ends: Vec<u32>,
}

impl Lifetimes {
    pub fn of(code: &Code) -> Lifetimes {
        let mut firsts = vec![0; code.regs.len() + 1];
        let mut loop_ends = vec![0; code.insts.len()];
        let mut open = Vec::new();
        for (position, inst) in code.insts.iter().enumerate() {
            inst.regs().for_each(|reg| firsts[reg.index() + 1] += 1);
            match inst.op {
                Op::LoopStart => open.push(position),
                Op::LoopEnd => loop_ends[open.pop().expect("loops nest")] = position as u32,
                _ => {}
            }
        }
        (1..firsts.len()).for_each(|index| firsts[index] += firsts[index - 1]);
        let mut mentions = vec![0; firsts[code.regs.len()] as usize];
        let mut cursors = firsts.clone();
        let mut spans = vec![0..=0; code.regs.len()];
        for (position, inst) in code.insts.iter().enumerate() {
            match inst.op {
                Op::LoopStart => open.push(position),
                Op::LoopEnd => drop(open.pop()),
                _ => {}
            }
            for index in inst.regs().map(Reg::index) {
                let is_new = cursors[index] == firsts[index] && code.regs[index].home.is_none();
                let start = if is_new { position } else { *spans[index].start() };
                let entered = open.iter().find(|loop_start| **loop_start >= start);
                let end = entered.map_or(position, |loop_start| loop_ends[*loop_start] as usize);
                spans[index] = start..=end.max(*spans[index].end());
                mentions[cursors[index] as usize] = position as u32;
                cursors[index] += 1;
            }
        }
        Lifetimes { mentions, firsts, spans, loop_ends }
    }

    pub fn mentions(&self, reg: Reg) -> &[u32] {
        &self.mentions[self.firsts[reg.index()] as usize..self.firsts[reg.index() + 1] as usize]
    }

    /// Its mentions at `position` and later.
    pub fn mentions_from(&self, reg: Reg, position: usize) -> &[u32] {
        let mentions = self.mentions(reg);
        &mentions[mentions.partition_point(|mention| (*mention as usize) < position)..]
    }

    pub fn start(&self, reg: Reg) -> usize {
        *self.spans[reg.index()].start()
    }

    pub fn end(&self, reg: Reg) -> usize {
        *self.spans[reg.index()].end()
    }

    pub fn loop_from(&self, start: usize) -> RangeInclusive<usize> {
        start..=self.loop_ends[start] as usize
    }
}
