//! Steps one warp through a kernel.
//!
//! Lanes that branch apart become separate paths. The path with the lowest program counter runs first, so that in
//! structured code it catches up with the others and merges with them.

use std::cmp::Reverse;

use super::collective::{Arrival, exchange};
use super::lanewise::with_host_vectors;
use super::launch::Machine;
use crate::fault::{FaultKind, LaneFault, Outcome};
use crate::lanes::{ALL_LANES, Lanes, lanes_where, lowest};
use crate::program::{Action, Barrier, Collective, Instruction, Tracking};

/// Lanes that are at the same instruction.
#[derive(Clone, Copy)]
pub struct Path {
    pub pc: usize,
    pub lanes: Lanes,
}

#[derive(Default)]
pub struct Warp {
    /// The lanes that exist and have not exited.
    alive: Lanes,
    /// By falling program counter, so that the next to run is last.
    ready: Vec<Path>,
    /// Lanes that wait for the rest of a member mask.
    waiting: Vec<Arrival>,
    /// Room for the arrivals that meet, kept to spare each shuffle an allocation.
    party: Vec<Arrival>,
    pub at_barrier: Vec<(Path, Barrier)>,
    /// Lanes that have made way for other threads, at the branch that takes them round their loop again.
    pub retrying: Vec<Path>,
    /// The lanes that have multiplied floats.
    pub working: Lanes,
    /// For each tracked register, the lanes that have written it.
    written: Vec<Lanes>,
}

impl Warp {
    pub fn start(&mut self, lanes: Lanes, tracked_registers: usize) {
        self.alive = lanes;
        self.working = 0;
        self.schedule(0, lanes);
        self.written.clear();
        self.written.resize(tracked_registers, 0);
    }

    pub fn pass_barrier(&mut self) {
        while let Some((path, _)) = self.at_barrier.pop() {
            self.schedule(path.pc + 1, path.lanes);
        }
    }

    /// Sends the retrying lanes round their loops, and tells whether there were any.
    pub fn retry(&mut self, code: &[Instruction]) -> bool {
        while let Some(path) = self.retrying.pop() {
            self.schedule(retry_target(code, path), path.lanes);
        }
        !self.ready.is_empty()
    }

    /// The instructions from which the lanes will go on, once `run` has returned.
    pub fn paused_at(&self, code: &[Instruction]) -> impl Iterator<Item = usize> {
        let at_barrier = self.at_barrier.iter().map(|(path, _)| path.pc);
        let at_collective = self.waiting.iter().map(|arrival| arrival.path.pc);
        at_barrier.chain(at_collective).chain(self.retrying.iter().map(|&path| retry_target(code, path)))
    }

    /// Runs until each lane has exited, is at a barrier, or waits on a retry.
    pub fn run(&mut self, machine: &mut Machine) -> Outcome {
        loop {
            with_host_vectors(
                #[inline(always)]
                || {
                    while let Some(mut path) = self.ready.pop() {
                        self.follow(&mut path, machine).map_err(|fault| fault.at(path.pc))?;
                    }
                    Outcome::Ok(())
                },
            )?;
            // Lanes may have been waiting for others that have since exited.
            for arrival in self.waiting.clone() {
                self.try_exchange(arrival, machine)?;
            }
            if self.ready.is_empty() {
                // Lanes that retry may yet arrive.
                let Some(stuck) = self.waiting.first().filter(|_| self.retrying.is_empty()) else { return Ok(()) };
                return Err(stuck.abandoned(self.arrived_with(stuck), self.alive));
            }
        }
    }

    /// Runs a path until it ends, waits, or is no longer the earliest. After a fault it is at the guilty instruction.
    #[inline(always)]
    fn follow(&mut self, path: &mut Path, machine: &mut Machine) -> Outcome {
        let code = &machine.kernel.code[..];
        let next_path = self.ready.last().map_or(usize::MAX, |other| other.pc);
        while path.pc < next_path {
            let instruction = &code[path.pc];
            machine.counters.warp_instructions += 1;
            let mut lanes = path.lanes;
            if let Some(guard) = instruction.guard {
                lanes &=
                    machine.registers.true_lanes(guard.predicate, lanes) ^ if guard.negated { ALL_LANES } else { 0 };
            }
            if let Some(tracking) = &instruction.tracking {
                self.track(tracking, path.lanes, lanes)?;
            }
            if lanes != 0 {
                match &instruction.action {
                    Action::Compute(compute) => {
                        self.working |= if instruction.is_work { lanes } else { 0 };
                        compute(machine.registers, &instruction.operands, lanes);
                    }
                    Action::Access(access) => {
                        let Machine { spaces, registers, counters, .. } = machine;
                        spaces.access(access, &instruction.operands, lanes, registers, counters)?;
                    }
                    &Action::Branch(target) if lanes == path.lanes => {
                        path.pc = target;
                        continue;
                    }
                    Action::Fence { spans_grid: true } => machine.spaces.fence(lanes),
                    Action::Fence { spans_grid: false } => {}
                    _ => {
                        self.schedule(path.pc + 1, path.lanes & !lanes);
                        return self.divert(instruction, Path { pc: path.pc, lanes }, machine);
                    }
                }
            }
            path.pc += 1;
        }
        self.schedule(path.pc, path.lanes);
        Ok(())
    }

    /// Sends lanes wherever an instruction takes them other than to the next one.
    fn divert(&mut self, instruction: &Instruction, path: Path, machine: &mut Machine) -> Outcome {
        match instruction.action {
            Action::Branch(target) => self.schedule(target, path.lanes),
            Action::Retry(_) => self.retrying.push(path),
            Action::Barrier(barrier) => self.at_barrier.push((path, barrier)),
            Action::Collective(collective) => self.arrive(collective, instruction, path, machine)?,
            Action::Exit => self.alive &= !path.lanes,
            Action::Trap => return Err(LaneFault::new(FaultKind::Trap, lowest(path.lanes), "the kernel gave up")),
            Action::Compute(_) | Action::Access(_) | Action::Fence { .. } => unreachable!("these do not divert lanes"),
        }
        Ok(())
    }

    fn schedule(&mut self, pc: usize, lanes: Lanes) {
        if lanes != 0 {
            match self.ready.binary_search_by_key(&Reverse(pc), |path| Reverse(path.pc)) {
                Ok(index) => self.ready[index].lanes |= lanes,
                Err(index) => self.ready.insert(index, Path { pc, lanes }),
            }
        }
    }

    /// `reached` lanes read the guard, and of those the `enabled` ones use the operands.
    #[inline(always)]
    fn track(&mut self, tracking: &Tracking, reached: Lanes, enabled: Lanes) -> Outcome {
        let mut unwritten = tracking.guard.map_or(0, |register| reached & !self.written[register]);
        for &register in &tracking.reads {
            unwritten |= enabled & !self.written[register];
        }
        if unwritten != 0 {
            let detail = "a register is read before it is written";
            return Err(LaneFault::new(FaultKind::UnwrittenRegister, lowest(unwritten), detail));
        }
        for &register in &tracking.writes {
            self.written[register] |= enabled;
        }
        Ok(())
    }

    fn arrive(
        &mut self,
        collective: Collective,
        instruction: &Instruction,
        path: Path,
        machine: &mut Machine,
    ) -> Outcome {
        let masks = *machine.registers.row::<u32>(instruction.operands.reads[0]);
        let mut left = path.lanes;
        // Parts of a warp may run one instruction with member masks of their own.
        while left != 0 {
            let members = masks[lowest(left)];
            let lanes = lanes_where(left, &masks, |mask| mask == members);
            if lanes & !members != 0 {
                let detail = format!("member mask {members:#010x} leaves out a lane that uses it");
                return Err(LaneFault::new(FaultKind::MemberMask, lowest(lanes & !members), detail));
            }
            let arrival = Arrival { path: Path { pc: path.pc, lanes }, collective, members };
            self.waiting.push(arrival);
            self.try_exchange(arrival, machine)?;
            left &= !lanes;
        }
        Ok(())
    }

    fn arrived_with(&self, arrival: &Arrival) -> Lanes {
        self.waiting.iter().filter(|other| other.meets(arrival)).fold(0, |lanes, other| lanes | other.path.lanes)
    }

    fn try_exchange(&mut self, arrival: Arrival, machine: &mut Machine) -> Outcome {
        if self.arrived_with(&arrival) == arrival.awaited(self.alive) {
            self.party.extend(self.waiting.extract_if(.., |other| other.meets(&arrival)));
            exchange(machine, &self.party)?;
            while let Some(Arrival { path, .. }) = self.party.pop() {
                self.schedule(path.pc + 1, path.lanes);
            }
        }
        Ok(())
    }
}

fn retry_target(code: &[Instruction], path: Path) -> usize {
    let Action::Retry(target) = code[path.pc].action else { unreachable!("lanes retry nowhere else") };
    target
}
