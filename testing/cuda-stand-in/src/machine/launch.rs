//! Runs a grid: one block after another, and in each block one warp after another from barrier to barrier.

use std::cell::RefCell;

use super::access::Spaces;
use super::little_endian;
use super::warp::Warp;
use crate::counters::Counters;
use crate::fault::{Fault, FaultKind, LaneFault, quote_line};
use crate::lanes::{ALL_LANES, WARP_SIZE, lowest};
use crate::memory::Heap;
use crate::program::DecodedEntry;
use crate::registers::{Registers, Special, Uniform};

thread_local! {
    /// Kept between launches, because mapping it afresh would cost more than a small kernel does.
    static REGISTERS: RefCell<Registers> = RefCell::default();
}

#[derive(Clone, Copy)]
pub struct Geometry {
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub dynamic_shared_bytes: usize,
}

impl Geometry {
    pub fn threads(&self) -> usize {
        self.block.iter().map(|&size| size as usize).product()
    }

    fn thread_index(&self, thread: usize) -> [u32; 3] {
        let thread = thread as u32;
        let [width, height, _] = self.block;
        if thread < width { [thread, 0, 0] } else { [thread % width, thread / width % height, thread / width / height] }
    }
}

/// What a warp works on.
pub struct Machine<'a> {
    pub kernel: &'a DecodedEntry,
    pub registers: &'a mut Registers,
    pub spaces: Spaces<'a>,
    pub counters: &'a mut Counters,
}

/// Runs a kernel to its end or its first fault. `arguments` is laid out as the kernel's parameters are.
pub fn launch(
    kernel: &DecodedEntry,
    geometry: Geometry,
    arguments: &[u8],
    heap: &Heap,
    counters: &mut Counters,
) -> Result<(), Fault> {
    REGISTERS.with_borrow_mut(|registers| {
        // Without barriers each warp ends before the next begins, so they can all use the same rows.
        let resident = if kernel.has_barrier { geometry.threads().div_ceil(WARP_SIZE) } else { 1 };
        registers.reserve(&kernel.registers, resident);
        for &(slot, uniform) in &kernel.registers.uniforms {
            let value = match uniform {
                Uniform::Literal(value) => value,
                Uniform::Parameter { offset, ty } => ty.extend(little_endian(&arguments[offset..][..ty.bytes()])),
            };
            registers.write_any(slot, &[value; WARP_SIZE], ALL_LANES);
        }
        let spaces = Spaces::new(kernel, arguments, heap, geometry.threads(), geometry.dynamic_shared_bytes);
        let machine = Machine { kernel, registers, spaces, counters };
        let warps = std::iter::repeat_with(Warp::default).take(resident).collect();
        let mut block = Block { machine, geometry, warps, index: [0; 3] };
        for z in 0..geometry.grid[2] {
            for y in 0..geometry.grid[1] {
                for x in 0..geometry.grid[0] {
                    block.index = [x, y, z];
                    block.run()?;
                }
            }
        }
        Ok(())
    })
}

struct Block<'a> {
    machine: Machine<'a>,
    geometry: Geometry,
    warps: Vec<Warp>,
    index: [u32; 3],
}

impl Block<'_> {
    fn run(&mut self) -> Result<(), Fault> {
        let count = self.geometry.threads().div_ceil(WARP_SIZE);
        self.machine.spaces.clock.begin_block();
        for warp in 0..count {
            let resident = self.select(warp);
            self.start(warp, resident);
            self.warps[resident].run(&mut self.machine).map_err(|fault| self.locate(*fault, warp))?;
        }
        while self.all_at_barrier()? {
            self.machine.spaces.clock.begin_phase();
            for warp in 0..count {
                self.select(warp);
                self.warps[warp].pass_barrier();
                self.warps[warp].run(&mut self.machine).map_err(|fault| self.locate(*fault, warp))?;
            }
        }
        Ok(())
    }

    /// Makes `warp` the running one, and tells which of the resident states is its own.
    fn select(&mut self, warp: usize) -> usize {
        let resident = warp.min(self.warps.len() - 1);
        self.machine.registers.select_warp(&self.machine.kernel.registers, resident);
        self.machine.spaces.clock.warp = warp;
        resident
    }

    fn start(&mut self, warp: usize, resident: usize) {
        let plan = &self.machine.kernel.registers;
        let geometry = self.geometry;
        let first = warp * WARP_SIZE;
        for &(slot, special) in &plan.specials {
            *self.machine.registers.row_mut(slot) = match special {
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

    /// Whether every thread waits at one barrier, rather than every thread having exited. Anything else is a fault.
    fn all_at_barrier(&self) -> Result<bool, Fault> {
        let waiting = || {
            let warps = self.warps.iter().enumerate();
            warps.flat_map(|(index, warp)| warp.at_barrier.iter().map(move |&(path, barrier)| (index, path, barrier)))
        };
        let Some((warp, first, barrier)) = waiting().next() else { return Ok(false) };
        let arrived: usize = waiting().map(|(_, path, _)| path.lanes.count_ones() as usize).sum();
        let elsewhere =
            waiting().find(|&(_, path, other)| other != barrier || (barrier.aligned && path.pc != first.pc));
        let detail = match (elsewhere, self.geometry.threads() - arrived) {
            (Some((_, path, _)), _) => format!("other threads wait at line {}", self.machine.kernel.code[path.pc].line),
            (None, 0) => return Ok(true),
            (None, exited) => format!("{exited} of the block's threads exited without reaching the barrier"),
        };
        Err(self.locate(*LaneFault::new(FaultKind::DivergentBarrier, lowest(first.lanes), detail).at(first.pc), warp))
    }

    #[cold]
    fn locate(&self, LaneFault { fault, lane, pc }: LaneFault, warp: usize) -> Fault {
        let DecodedEntry { name, source, code, .. } = self.machine.kernel;
        let line = quote_line(source, pc.map_or(0, |pc| code[pc].line));
        let block = self.index;
        let thread = self.geometry.thread_index(warp * WARP_SIZE + lane);
        let detail = format!("{}, in kernel {name} at {line}, block {block:?}, thread {thread:?}", fault.detail);
        Fault { detail, ..fault }
    }
}
