//! Which of a warp's own rows still matter where its lanes can pause. A block that waits keeps only those.

use std::collections::HashMap;

use super::{Action, Instruction};
use crate::registers::Slot;

/// A set of a warp's own rows.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Rows(Vec<u64>);

impl Rows {
    fn set(&mut self, slot: Slot, live: bool) {
        let Some(number) = slot.own_number() else { return };
        self.0.resize(self.0.len().max(number / 64 + 1), 0);
        let word = &mut self.0[number / 64];
        *word = *word & !(1 << (number % 64)) | u64::from(live) << (number % 64);
    }

    /// Tells whether that added any.
    pub fn include(&mut self, other: &Self) -> bool {
        self.0.resize(self.0.len().max(other.0.len()), 0);
        let mut added = 0;
        for (own, other) in self.0.iter_mut().zip(&other.0) {
            added |= other & !*own;
            *own |= other;
        }
        added != 0
    }

    pub fn slots(&self) -> impl Iterator<Item = Slot> {
        let words = self.0.iter().enumerate().filter(|&(_, &word)| word != 0);
        let bits = words
            .flat_map(|(index, word)| (0..64).filter(move |bit| word >> bit & 1 == 1).map(move |bit| 64 * index + bit));
        bits.map(Slot::from_own_number)
    }
}

/// The rows that a thread may read before it writes them, from each barrier, collective and branch target on.
pub fn live_rows(code: &[Instruction]) -> HashMap<usize, Rows> {
    let point = |(pc, instruction): (usize, &Instruction)| match instruction.action {
        Action::Branch(target) | Action::Retry(target) => Some((target, Rows::default())),
        Action::Barrier(_) | Action::Collective(_) => Some((pc, Rows::default())),
        _ => None,
    };
    let mut points = code.iter().enumerate().filter_map(point).collect();
    while sweep(code, &mut points) {}
    points
}

/// Goes through the code from its end, and tells whether it learnt anything.
fn sweep(code: &[Instruction], points: &mut HashMap<usize, Rows>) -> bool {
    let mut live = Rows::default();
    let mut learnt = false;
    for (pc, Instruction { action, guard, operands, .. }) in code.iter().enumerate().rev() {
        if guard.is_none() {
            operands.writes.iter().for_each(|&slot| live.set(slot, false));
            if matches!(action, Action::Branch(_) | Action::Retry(_) | Action::Exit | Action::Trap) {
                live = Rows::default();
            }
        }
        if let Action::Branch(target) | Action::Retry(target) = action {
            live.include(&points[target]);
        }
        operands.reads.into_iter().chain(guard.map(|guard| guard.predicate)).for_each(|slot| live.set(slot, true));
        learnt |= points.get_mut(&pc).is_some_and(|known| known.include(&live));
    }
    learnt
}
