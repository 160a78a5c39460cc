//! Chooses what stays in registers all through a loop.

use super::{Allocator, Holder, State};
use crate::code::{Class, Place, Reg};
use crate::machine::REGISTERS;
use std::cmp::Reverse;
use std::collections::BTreeMap;

/// How a loop uses a register from outside it.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Demand {
    is_assigned: bool,
    mentions: usize,
}

impl Allocator<'_> {
    /// Fills the registers that the loop's own values leave free: first with what it assigns, and then with what it reads most.
    pub(super) fn enter_loop(&mut self) {
        let mut wanted: State = [None; REGISTERS];
        for class in [Class::Scalar, Class::Vector] {
            let (mut demands, pressure) = self.survey(class);
            demands.sort_by_key(|(_, demand)| Reverse(*demand));
            let registers = self.machine.allocatable(class).count();
            let assigned = demands.iter().filter(|(_, demand)| demand.is_assigned).count();
            demands.truncate(registers.saturating_sub(pressure + 1).max(assigned.min(registers / 2)));
            demands.sort_by_key(|(reg, _)| self.register_of(*reg).is_none());
            for (reg, demand) in demands {
                let register = self
                    .register_of(reg)
                    .or_else(|| self.machine.allocatable(class).find(|free| wanted[*free].is_none()));
                wanted[register.expect("no more are kept than there are registers")] =
                    Some(Holder { reg, is_dirty: demand.is_assigned });
            }
        }
        self.conform_to(wanted, self.position);
    }

    /// The demands of the loop that begins here, and the most of its own values that are alive at once.
    fn survey(&self, class: Class) -> (Vec<(Reg, Demand)>, usize) {
        let around = self.lifetimes.loop_from(self.position);
        let mut demands: BTreeMap<Reg, Demand> = BTreeMap::new();
        let mut deaths = vec![0; around.clone().count()];
        let (mut alive, mut pressure) = (0, 0);
        for (step, inst) in self.code.insts[around].iter().enumerate() {
            alive -= deaths[step];
            for reg in inst.regs().filter(|reg| self.class(*reg) == class) {
                let start = self.lifetimes.start(reg);
                let needs_no_register =
                    matches!(self.code.regs[reg.index()].home, Some(Place::Immediate(_) | Place::Register(_)));
                if start <= self.position && !needs_no_register {
                    let demand = demands.entry(reg).or_default();
                    demand.is_assigned |= inst.target == Some(reg);
                    demand.mentions += 1;
                } else if start == self.position + step {
                    alive += 1;
                    deaths.get_mut(self.lifetimes.end(reg) - self.position).into_iter().for_each(|deaths| *deaths += 1);
                }
            }
            pressure = pressure.max(alive);
        }
        (demands.into_iter().collect(), pressure)
    }
}
