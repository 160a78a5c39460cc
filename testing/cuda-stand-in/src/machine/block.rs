//! Runs a block: one warp after another, from barrier to barrier.

use super::access::BlockMemory;
use super::launch::Machine;
use super::warp::Warp;
use crate::fault::{Fault, FaultKind, LaneFault, quote_line};
use crate::lanes::{ALL_LANES, WARP_SIZE, lowest};
use crate::program::{DecodedEntry, Rows};
use crate::registers::{SavedRows, Special};

pub struct Block {
    /// One for each warp, or a single one that they all use if none can pause.
    warps: Vec<Warp>,
    index: [u32; 3],
    has_worked: bool,
}

/// A block that has made way for others, with all that it needs to go on.
pub struct ParkedBlock {
    block: Block,
    memory: BlockMemory,
    rows: Vec<SavedRows>,
}

impl Block {
    pub fn new(warps: usize) -> Self {
        Self { warps: std::iter::repeat_with(Warp::default).take(warps).collect(), index: [0; 3], has_worked: false }
    }

    /// Runs the block at `index` until it ends or waits.
    pub fn start(&mut self, machine: &mut Machine, index: [u32; 3]) -> Result<(), Fault> {
        self.index = index;
        self.has_worked = false;
        machine.spaces.clock.begin_block();
        for warp in 0..machine.geometry.threads().div_ceil(WARP_SIZE) {
            let resident = self.select(machine, warp);
            self.start_warp(machine, warp, resident);
            self.run_warp(machine, warp, resident)?;
        }
        self.pass_barriers(machine)
    }

    /// Whether some thread waits for memory to change. If none does, the block has ended.
    pub fn is_waiting(&self) -> bool {
        self.warps.iter().any(|warp| !warp.retrying.is_empty())
    }

    /// Runs on until the block ends, or its waiting threads have looked so many times.
    pub fn retry(&mut self, machine: &mut Machine, times: usize) -> Result<(), Fault> {
        for _ in 0..times {
            if !self.is_waiting() {
                break;
            }
            for warp in 0..self.warps.len() {
                if self.warps[warp].retry(&machine.kernel.code) {
                    self.select(machine, warp);
                    self.run_warp(machine, warp, warp)?;
                }
            }
            self.pass_barriers(machine)?;
        }
        Ok(())
    }

    pub fn park_if_waiting(self, machine: &mut Machine) -> Option<ParkedBlock> {
        if !self.is_waiting() {
            return None;
        }
        let save = |(number, warp): (usize, &Warp)| {
            let mut live = Rows::default();
            for pc in warp.paused_at(&machine.kernel.code) {
                live.include(machine.kernel.live_rows(pc));
            }
            self.select(machine, number);
            machine.registers.save(live.slots())
        };
        let rows = self.warps.iter().enumerate().map(save).collect();
        Some(ParkedBlock { block: self, memory: machine.spaces.park_block(), rows })
    }

    /// The fault of a waiting block that nothing will ever release.
    pub fn stuck(&self, machine: &Machine, reason: &str) -> Fault {
        let mut waiting =
            self.warps.iter().enumerate().filter_map(|(index, warp)| Some((index, warp.retrying.first()?)));
        let (warp, path) = waiting.next().expect("only a waiting block can be stuck");
        let detail = format!("a loop waits for memory that nothing changes; {reason}");
        self.locate(machine, *LaneFault::new(FaultKind::EndlessWait, lowest(path.lanes), detail).at(path.pc), warp)
    }

    fn pass_barriers(&mut self, machine: &mut Machine) -> Result<(), Fault> {
        while !self.is_waiting() && self.all_at_barrier(machine)? {
            machine.spaces.pass_block_barrier();
            for warp in 0..self.warps.len() {
                self.select(machine, warp);
                self.warps[warp].pass_barrier();
                self.run_warp(machine, warp, warp)?;
            }
        }
        Ok(())
    }

    /// Makes `warp` the running one, and tells which of the resident states is its own.
    fn select(&self, machine: &mut Machine, warp: usize) -> usize {
        let resident = warp.min(self.warps.len() - 1);
        machine.registers.select_warp(&machine.kernel.registers, resident);
        machine.spaces.clock.warp = warp;
        resident
    }

    fn start_warp(&mut self, machine: &mut Machine, warp: usize, resident: usize) {
        let plan = &machine.kernel.registers;
        let geometry = machine.geometry;
        let first = warp * WARP_SIZE;
        for &(slot, special) in &plan.specials {
            *machine.registers.row_mut(slot) = match special {
                Special::Thread(axis) => std::array::from_fn(|lane| geometry.thread_index(first + lane)[axis]),
                Special::Lane => std::array::from_fn(|lane| lane as u32),
                Special::BlockSize(axis) => [geometry.block[axis]; WARP_SIZE],
                Special::Block(axis) => [self.index[axis]; WARP_SIZE],
                Special::GridSize(axis) => [geometry.grid[axis]; WARP_SIZE],
            };
        }
        let absent = (first + WARP_SIZE).saturating_sub(geometry.threads());
        self.warps[resident].start(ALL_LANES >> absent, plan.tracked);
    }

    fn run_warp(&mut self, machine: &mut Machine, warp: usize, resident: usize) -> Result<(), Fault> {
        let had_worked = self.warps[resident].working;
        self.warps[resident].run(machine).map_err(|fault| self.locate(machine, *fault, warp))?;
        let newly_working = self.warps[resident].working & !had_worked;
        if newly_working != 0 {
            machine.work.threads += u64::from(newly_working.count_ones());
            machine.work.blocks += u64::from(!self.has_worked);
            self.has_worked = true;
        }
        Ok(())
    }

    /// Whether every thread waits at one barrier, rather than every thread having exited. Anything else is a fault.
    fn all_at_barrier(&self, machine: &Machine) -> Result<bool, Fault> {
        let waiting = || {
            let warps = self.warps.iter().enumerate();
            warps.flat_map(|(index, warp)| warp.at_barrier.iter().map(move |&(path, barrier)| (index, path, barrier)))
        };
        let Some((warp, first, barrier)) = waiting().next() else { return Ok(false) };
        let arrived: usize = waiting().map(|(_, path, _)| path.lanes.count_ones() as usize).sum();
        let elsewhere =
            waiting().find(|&(_, path, other)| other != barrier || (barrier.aligned && path.pc != first.pc));
        let detail = match (elsewhere, machine.geometry.threads() - arrived) {
            (Some((_, path, _)), _) => format!("other threads wait at line {}", machine.kernel.code[path.pc].line),
            (None, 0) => return Ok(true),
            (None, exited) => format!("{exited} of the block's threads exited without reaching the barrier"),
        };
        Err(self.locate(
            machine,
            *LaneFault::new(FaultKind::DivergentBarrier, lowest(first.lanes), detail).at(first.pc),
            warp,
        ))
    }

    #[cold]
    fn locate(&self, machine: &Machine, LaneFault { fault, lane, pc }: LaneFault, warp: usize) -> Fault {
        let DecodedEntry { name, source, code, .. } = machine.kernel;
        let line = quote_line(source, pc.map_or(0, |pc| code[pc].line));
        let block = self.index;
        let thread = machine.geometry.thread_index(warp * WARP_SIZE + lane);
        let detail = format!("{}, in kernel {name} at {line}, block {block:?}, thread {thread:?}", fault.detail);
        Fault { detail, ..fault }
    }
}

impl ParkedBlock {
    pub fn resume(self, machine: &mut Machine) -> Block {
        machine.spaces.resume_block(self.memory);
        for (warp, rows) in self.rows.iter().enumerate() {
            self.block.select(machine, warp);
            machine.registers.restore(rows);
        }
        self.block
    }
}
