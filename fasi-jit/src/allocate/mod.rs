//! Gives virtual registers real ones in one pass, and has each operation assembled as it goes.
//!
//! When none is free, the register whose content is wanted last gives way. The first jump to a label fixes what is
//! in each register there, and every other way there puts that back. So a rare branch pays for its own disorder.

mod coalesce;
mod lifetimes;
mod loops;

use crate::code::{Class, Code, Inst, Label, Op, Place, Reg};
use crate::machine::{Assembler, Machine, REGISTERS};
use lifetimes::Lifetimes;
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::RangeInclusive;

#[derive(Clone, Copy)]
struct Holder {
    reg: Reg,
    /// Whether its slot in the frame is out of date.
    is_dirty: bool,
}

/// What each real register holds. Whatever is in none is in memory.
type State = [Option<Holder>; REGISTERS];

struct Allocator<'a> {
    code: &'a Code,
    lifetimes: Lifetimes,
    machine: &'a Machine,
    assembler: &'a mut dyn Assembler,
    position: usize,
    state: State,
    /// The real register that each virtual one was last given. It is still there if the state agrees.
    latest: Vec<u8>,
    /// Each label's position, and the state there once some way to it has been seen.
    labels: Vec<(usize, Option<State>)>,
    /// The loops around the position, outermost first.
    loops: Vec<RangeInclusive<usize>>,
    slots: Vec<Option<usize>>,
    /// Each slot's offset, after the position from which it is free again.
    leases: BinaryHeap<Reverse<(usize, usize)>>,
    frame_bytes: usize,
}

/// Assembles the code, with its spills from the offset `spills` on, and gives the size of the frame.
pub fn allocate(code: &mut Code, spills: usize, machine: &Machine, assembler: &mut dyn Assembler) -> usize {
    coalesce::coalesce(code);
    let mut labels = vec![(0, None); code.labels];
    for (position, inst) in code.insts.iter().enumerate() {
        if let Op::Label(label) = inst.op {
            labels[label.0].0 = position;
        }
    }
    let mut allocator = Allocator {
        code,
        lifetimes: Lifetimes::of(code),
        machine,
        assembler,
        position: 0,
        state: [None; REGISTERS],
        latest: vec![0; code.regs.len()],
        labels,
        loops: Vec::new(),
        slots: vec![None; code.regs.len()],
        leases: BinaryHeap::new(),
        frame_bytes: spills,
    };
    let mut is_reachable = true;
    for (position, inst) in code.insts.iter().enumerate() {
        allocator.position = position;
        is_reachable = allocator.step(*inst, is_reachable);
    }
    allocator.frame_bytes
}

impl Allocator<'_> {
    /// Takes whether the operation can be reached from the one before, and says whether the next can.
    fn step(&mut self, inst: Inst, is_reachable: bool) -> bool {
        match inst.op {
            Op::LoopStart => {
                self.loops.push(self.lifetimes.loop_from(self.position));
                if is_reachable {
                    self.enter_loop();
                }
            }
            Op::LoopEnd => drop(self.loops.pop()),
            Op::Label(label) => {
                if is_reachable {
                    self.prepare_for(label);
                }
                let Some(state) = self.labels[label.0].1 else { return false };
                self.take_state(state);
                self.assembler.emit(inst.op, None, &[]);
                return true;
            }
            _ if !is_reachable => {}
            Op::Jump(label) | Op::JumpIf(_, label) => {
                self.prepare_for(label);
                self.compute(inst);
            }
            Op::Exit(_) => {
                self.conform_to([None; REGISTERS], self.position);
                self.compute(inst);
            }
            _ => self.compute(inst),
        }
        is_reachable && !matches!(inst.op, Op::Jump(_) | Op::Fail(_))
    }

    fn class(&self, reg: Reg) -> Class {
        self.code.regs[reg.index()].class
    }

    fn register_of(&self, reg: Reg) -> Option<usize> {
        let register = usize::from(self.latest[reg.index()]);
        self.state[register].is_some_and(|holder| holder.reg == reg).then_some(register)
    }

    fn hold(&mut self, register: usize, holder: Holder) {
        self.state[register] = Some(holder);
        self.latest[holder.reg.index()] = register as u8;
    }

    fn take_state(&mut self, state: State) {
        self.state = state;
        for (register, holder) in state.iter().enumerate() {
            holder.inspect(|holder| self.latest[holder.reg.index()] = register as u8);
        }
    }

    /// Where a register's content is while no real one has it.
    fn memory(&mut self, reg: Reg) -> Place {
        if let Some(home) = self.code.regs[reg.index()].home {
            return home;
        }
        let slot = self.slots[reg.index()].get_or_insert_with(|| {
            let is_free = self.leases.peek().is_some_and(|Reverse((end, _))| *end < self.position);
            let offset = match is_free.then(|| self.leases.pop()).flatten() {
                Some(Reverse((_, offset))) => offset,
                None => {
                    self.frame_bytes += self.machine.vector_bytes;
                    self.frame_bytes - self.machine.vector_bytes
                }
            };
            self.leases.push(Reverse((self.lifetimes.end(reg), offset)));
            offset
        });
        Place::Frame(*slot)
    }

    fn place(&mut self, reg: Reg) -> Place {
        self.register_of(reg).map_or_else(|| self.memory(reg), |register| Place::Register(register as u8))
    }

    fn write_back(&mut self, register: usize) {
        if let Some(Holder { reg, is_dirty: true }) = self.state[register] {
            let slot = self.memory(reg);
            self.assembler.spill(register as u8, slot);
            self.state[register] = Some(Holder { reg, is_dirty: false });
        }
    }

    fn fill(&mut self, register: usize, holder: Holder) {
        let source = self.place(holder.reg);
        self.register_of(holder.reg).inspect(|old| self.state[*old] = None);
        self.assembler.emit(Op::Move, Some(register as u8), &[source]);
        self.hold(register, holder);
    }

    /// How many operations pass before a register is next mentioned, going round the innermost loop if need be.
    fn distance(&self, reg: Reg) -> usize {
        let first_from = |position| self.lifetimes.mentions_from(reg, position).first().map(|next| *next as usize);
        let Some(around) = self.loops.last() else { return first_from(self.position).unwrap_or(usize::MAX) };
        match (first_from(self.position), first_from(*around.start())) {
            (Some(next), _) if around.contains(&next) => next - self.position,
            (_, Some(again)) if around.contains(&again) => around.end() - self.position + again - around.start(),
            (next, _) => next.map_or(usize::MAX, |next| next + self.code.insts.len()),
        }
    }

    /// Empties a real register that holds none of `spared`.
    fn vacate(&mut self, class: Class, spared: &[Reg]) -> usize {
        let is_dead = |holder: Holder| self.lifetimes.end(holder.reg) < self.position;
        if let Some(free) = self.machine.allocatable(class).find(|register| self.state[*register].is_none_or(is_dead)) {
            self.state[free] = None;
            return free;
        }
        let held = self.machine.allocatable(class).filter_map(|register| Some((register, self.state[register]?.reg)));
        let victim = held.filter(|(_, reg)| !spared.contains(reg)).max_by_key(|(_, reg)| self.distance(*reg));
        let (register, _) = victim.expect("an operation has fewer sources than there are registers");
        self.write_back(register);
        self.state[register] = None;
        register
    }

    fn compute(&mut self, inst: Inst) {
        let sources = inst.sources();
        // At most one vector is read from memory, and the last is the likeliest to be allowed to.
        let mut in_memory = None;
        for (index, source) in sources.iter().enumerate().rev() {
            if self.class(*source) == Class::Scalar || self.register_of(*source).is_some() {
                continue;
            }
            if in_memory.is_none()
                && (self.machine.may_be_in_memory)(inst.op, index)
                && !sources[..index].contains(source)
                && !self.is_worth_loading(*source)
            {
                in_memory = Some(*source);
            } else {
                let register = self.vacate(Class::Vector, sources);
                self.fill(register, Holder { reg: *source, is_dirty: false });
            }
        }
        let mut places = [Place::Immediate(0); 4];
        sources.iter().zip(&mut places).for_each(|(source, place)| *place = self.place(*source));
        let register = inst.target.map(|target| {
            let register = self
                .register_of(target)
                .or_else(|| self.register_of_dying_source(&inst, self.class(target)))
                .unwrap_or_else(|| self.vacate(self.class(target), sources));
            self.hold(register, Holder { reg: target, is_dirty: true });
            register as u8
        });
        self.assembler.emit(inst.op, register, &places[..sources.len()]);
    }

    /// Whether the next operations read a vector again, as the other parts do a constant, and a register is to spare.
    fn is_worth_loading(&self, reg: Reg) -> bool {
        let is_spare = |holder: Holder| {
            self.lifetimes.end(holder.reg) < self.position || (self.code.regs[holder.reg.index()].home.is_some())
        };
        let mentions = self.lifetimes.mentions_from(reg, self.position);
        mentions.get(2).is_some_and(|third| *third as usize <= self.position + 3)
            && self
                .machine
                .allocatable(Class::Vector)
                .filter(|register| self.state[*register].is_none_or(is_spare))
                .count()
                > 1
    }

    fn register_of_dying_source(&self, inst: &Inst, class: Class) -> Option<usize> {
        // A gather writes some lanes before it has read all.
        let sources = if let Op::Gather(_) = inst.op { &[] } else { inst.sources() };
        let is_dying = |reg: &&Reg| self.class(**reg) == class && self.lifetimes.end(**reg) == self.position;
        sources.iter().filter(is_dying).find_map(|reg| self.register_of(*reg))
    }

    fn prepare_for(&mut self, label: Label) {
        match self.labels[label.0] {
            (position, Some(wanted)) => self.conform_to(wanted, position.max(self.position)),
            (position, None) => {
                let is_live = |holder: &Holder| self.lifetimes.end(holder.reg) >= position;
                self.labels[label.0].1 = Some(self.state.map(|holder| holder.filter(is_live)));
            }
        }
    }

    /// Makes the state `wanted`, and loses nothing that lasts until `position`.
    fn conform_to(&mut self, wanted: State, position: usize) {
        for register in 0..REGISTERS {
            let Some(Holder { reg, .. }) = self.state[register] else { continue };
            let stays = wanted[register].filter(|holder| holder.reg == reg);
            let there = stays.or_else(|| wanted.iter().flatten().copied().find(|holder| holder.reg == reg));
            if self.lifetimes.end(reg) >= position && !there.is_some_and(|holder| holder.is_dirty) {
                self.write_back(register);
            }
            self.state[register] = self.state[register].filter(|_| there.is_some());
        }
        let is_wrong = |state: &State, register: usize| {
            wanted[register].is_some_and(|wanted| state[register].is_none_or(|held| held.reg != wanted.reg))
        };
        while let Some(first) = (0..REGISTERS).find(|register| is_wrong(&self.state, *register)) {
            let empty =
                (first..REGISTERS).find(|register| self.state[*register].is_none() && wanted[*register].is_some());
            match empty.and_then(|register| Some((register, wanted[register]?))) {
                Some((register, holder)) => self.fill(register, holder),
                // Those that are left wait for each other in circles.
                None => {
                    self.write_back(first);
                    self.state[first] = None;
                }
            }
        }
        self.take_state(wanted);
    }
}
