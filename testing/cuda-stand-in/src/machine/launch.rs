//! Runs a grid: one block after another, or in a cooperative launch each in turn for as long as it need not wait.

use std::cell::RefCell;

use super::Allowances;
use super::access::Spaces;
use super::block::{Block, ParkedBlock};
use super::little_endian;
use crate::counters::Counters;
use crate::fault::Fault;
use crate::lanes::{ALL_LANES, WARP_SIZE};
use crate::memory::Heap;
use crate::program::DecodedEntry;
use crate::registers::{Registers, Uniform};

/// How often the waiting blocks may retry between them, with global memory unchanged, before they count as stuck.
const PATIENCE: usize = 1 << 20;
const LEAST_PATIENCE_PER_BLOCK: usize = 1 << 10;

thread_local! {
    /// Kept between launches, because mapping it afresh would cost more than a small kernel does.
    static REGISTERS: RefCell<Registers> = RefCell::default();
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Schedule {
    Plain,
    /// All blocks are resident at once.
    Cooperative,
}

#[derive(Clone, Copy)]
pub struct Geometry {
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub dynamic_shared_bytes: usize,
    pub schedule: Schedule,
}

impl Geometry {
    pub fn threads(&self) -> usize {
        self.block.iter().map(|&size| size as usize).product()
    }

    pub fn blocks(&self) -> usize {
        self.grid.iter().map(|&size| size as usize).product()
    }

    pub(super) fn thread_index(&self, thread: usize) -> [u32; 3] {
        let thread = thread as u32;
        let [width, height, _] = self.block;
        if thread < width { [thread, 0, 0] } else { [thread % width, thread / width % height, thread / width / height] }
    }

    fn block_indices(&self) -> impl Iterator<Item = [u32; 3]> + use<> {
        let [width, height, depth] = self.grid;
        (0..depth).flat_map(move |z| (0..height).flat_map(move |y| (0..width).map(move |x| [x, y, z])))
    }
}

/// What the driver hands a kernel.
#[derive(Clone, Copy)]
pub struct Inputs<'a> {
    /// Laid out as the kernel's parameters are.
    pub arguments: &'a [u8],
    pub heap: &'a Heap,
    /// The address of the grid's workspace, or 0.
    pub workspace: u64,
    pub allowances: Allowances,
}

/// The threads that multiplied floats, and the blocks that have any.
#[derive(Clone, Copy, Default)]
pub struct Work {
    pub blocks: u64,
    pub threads: u64,
}

/// What a warp works on.
pub struct Machine<'a> {
    pub kernel: &'a DecodedEntry,
    pub geometry: Geometry,
    pub registers: &'a mut Registers,
    pub spaces: Spaces<'a>,
    pub counters: &'a mut Counters,
    pub work: Work,
}

/// Runs a kernel to its end or its first fault.
pub fn launch(
    kernel: &DecodedEntry,
    geometry: Geometry,
    inputs: Inputs,
    counters: &mut Counters,
) -> Result<Work, Fault> {
    REGISTERS.with_borrow_mut(|registers| {
        // If none can pause, each warp ends before the next begins, so they can all use the same rows.
        let warps = if kernel.pauses { geometry.threads().div_ceil(WARP_SIZE) } else { 1 };
        registers.reserve(&kernel.registers, warps);
        for &(slot, uniform) in &kernel.registers.uniforms {
            let value = match uniform {
                Uniform::Literal(value) => value,
                Uniform::Parameter { offset, ty } => {
                    ty.extend(little_endian(&inputs.arguments[offset..][..ty.bytes()]))
                }
                Uniform::Workspace { shift } => inputs.workspace >> shift,
            };
            registers.write_any(slot, &[value; WARP_SIZE], ALL_LANES);
        }
        let spaces = Spaces::new(kernel, geometry, inputs);
        let mut machine = Machine { kernel, geometry, registers, spaces, counters, work: Work::default() };
        match geometry.schedule {
            Schedule::Plain => run_in_sequence(&mut machine, warps)?,
            Schedule::Cooperative => run_together(&mut machine, warps)?,
        }
        Ok(machine.work)
    })
}

fn run_in_sequence(machine: &mut Machine, warps: usize) -> Result<(), Fault> {
    let mut block = Block::new(warps);
    for index in machine.geometry.block_indices() {
        block.start(machine, index)?;
        while block.is_waiting() {
            let changes = machine.spaces.changes;
            block.retry(machine, PATIENCE)?;
            if block.is_waiting() && machine.spaces.changes == changes {
                return Err(block.stuck(machine, "no other block need be running, as the launch is not cooperative"));
            }
        }
    }
    Ok(())
}

fn run_together(machine: &mut Machine, warps: usize) -> Result<(), Fault> {
    let mut waiting = Vec::new();
    for (number, index) in machine.geometry.block_indices().enumerate() {
        machine.spaces.admit_block(number);
        let mut block = Block::new(warps);
        block.start(machine, index)?;
        waiting.extend(block.park_if_waiting(machine));
    }
    // A round in which nothing happens earns the blocks one more, with many retries each.
    let mut is_last_chance = false;
    while !waiting.is_empty() {
        let before = (waiting.len(), machine.spaces.changes);
        let retries = if is_last_chance { (PATIENCE / waiting.len()).max(LEAST_PATIENCE_PER_BLOCK) } else { 1 };
        waiting = give_turns(machine, waiting, retries)?;
        let was_idle = before == (waiting.len(), machine.spaces.changes);
        if was_idle && is_last_chance {
            let ended = machine.geometry.blocks() - waiting.len();
            let reason = format!("{} blocks wait and {ended} have ended", waiting.len());
            return Err(waiting.swap_remove(0).resume(machine).stuck(machine, &reason));
        }
        is_last_chance = was_idle;
    }
    Ok(())
}

/// Gives back the blocks that still wait.
fn give_turns(machine: &mut Machine, blocks: Vec<ParkedBlock>, retries: usize) -> Result<Vec<ParkedBlock>, Fault> {
    let mut waiting = Vec::with_capacity(blocks.len());
    for parked in blocks {
        let mut block = parked.resume(machine);
        block.retry(machine, retries)?;
        waiting.extend(block.park_if_waiting(machine));
    }
    Ok(waiting)
}
