//! Loads, stores and atomics, in every state space.

use std::mem::{replace, take};

use super::launch::{Geometry, Inputs, Schedule};
use super::traffic::{Footprint, Pattern};
use super::transfer::Transfer;
use crate::counters::Counters;
use crate::fault::{FaultKind, LaneFault, Outcome};
use crate::lanes::{Lanes, WARP_SIZE, lanes_where, lowest, span};
use crate::memory::{AccessKind, Clock, Layout, Loan, Region, Rendezvous, Shadowed, Violation};
use crate::program::{Access, DecodedEntry, Operands};
use crate::registers::Registers;
use crate::types::Space;

/// All the memory that a launch can reach.
pub struct Spaces<'a> {
    pub clock: Clock,
    /// Grows whenever global memory may have changed.
    pub changes: u64,
    kernel: &'a DecodedEntry,
    inputs: Inputs<'a>,
    threads: usize,
    /// The allocations touched so far.
    loans: Vec<Loan>,
    shared_layout: Layout,
    shared: Shadowed,
    /// Each thread's in turn.
    local: Shadowed,
    /// Only in a cooperative launch.
    rendezvous: Option<Rendezvous>,
}

/// What a block takes with it when it makes way for others.
pub struct BlockMemory {
    clock: Clock,
    shared: Shadowed,
    local: Shadowed,
}

/// What an address leads to.
enum Storage<'a> {
    Writable(&'a mut Shadowed),
    ReadOnly(&'a [u8]),
}

impl<'a> Spaces<'a> {
    pub fn new(kernel: &'a DecodedEntry, geometry: Geometry, inputs: Inputs<'a>) -> Self {
        let mut spaces = Self {
            clock: Clock::default(),
            changes: 0,
            kernel,
            inputs,
            threads: geometry.threads(),
            loans: Vec::new(),
            shared_layout: kernel.shared.with_dynamic_bytes(geometry.dynamic_shared_bytes),
            shared: Shadowed::default(),
            local: Shadowed::default(),
            rendezvous: None,
        };
        match geometry.schedule {
            // One block's memory serves them all.
            Schedule::Plain => spaces.allocate_for_block(),
            Schedule::Cooperative => spaces.rendezvous = Some(Rendezvous::new(geometry.blocks())),
        }
        spaces
    }

    /// Gives the next block to run a number and memory of its own.
    pub fn admit_block(&mut self, number: usize) {
        self.clock = self.clock.for_block(number);
        self.allocate_for_block();
    }

    fn allocate_for_block(&mut self) {
        self.shared = Shadowed::new(self.shared_layout.bytes());
        self.local = Shadowed::new(self.kernel.local.padded_bytes() * self.threads);
    }

    pub fn park_block(&mut self) -> BlockMemory {
        let successor = self.clock.for_block(0);
        BlockMemory {
            clock: replace(&mut self.clock, successor),
            shared: take(&mut self.shared),
            local: take(&mut self.local),
        }
    }

    pub fn resume_block(&mut self, BlockMemory { mut clock, shared, local }: BlockMemory) {
        clock.now = self.clock.now;
        self.clock = clock;
        self.shared = shared;
        self.local = local;
    }

    pub fn pass_block_barrier(&mut self) {
        self.clock.begin_phase();
        if let Some(rendezvous) = &mut self.rendezvous {
            rendezvous.pass_block_barrier(&self.clock);
        }
    }

    pub fn fence(&mut self, lanes: Lanes) {
        if let Some(rendezvous) = &mut self.rendezvous {
            rendezvous.fence(&self.clock, lanes);
        }
    }

    #[inline(always)]
    pub fn access(
        &mut self,
        access: &Access,
        operands: &Operands,
        lanes: Lanes,
        registers: &mut Registers,
        counters: &mut Counters,
    ) -> Outcome {
        let size = access.bytes();
        let address_bits = if operands.reads[0].is_wide() { u64::MAX } else { u32::MAX.into() };
        let mut addresses = registers.read_any(operands.reads[0], lanes);
        for address in &mut addresses[span(lanes)] {
            *address = address.wrapping_add_signed(access.offset) & address_bits;
        }
        let footprint = Footprint::new(&addresses, lanes, size);
        let space_of = |lane: usize| access.space.unwrap_or_else(|| Space::of_generic(addresses[lane]));
        let fault = |kind, lane, what: &str| describe(kind, lane, access, space_of(lane), addresses[lane], what);

        let misaligned = match footprint.pattern {
            Pattern::Other => lanes_where(lanes, &addresses, |address| address & (size as u64 - 1) != 0),
            _ if addresses[lowest(lanes)] & (size as u64 - 1) != 0 => lanes,
            _ => 0,
        };
        if misaligned != 0 {
            return Err(fault(FaultKind::Misaligned, lowest(misaligned), "is not aligned to its size"));
        }

        if let Some(rendezvous) = &self.rendezvous {
            self.clock.horizon = rendezvous.horizon(&self.clock, lanes);
        }
        let allowances = self.inputs.allowances;
        let changes = self.changes;

        // Each round serves the lanes that point into one allocation or variable, which is nearly always all of them.
        let mut left = lanes;
        let mut global = 0;
        let mut shared = 0;
        while left != 0 {
            let first = lowest(left);
            let space = space_of(first);
            let window = if access.space.is_some() { 0 } else { space.window() };
            let local_stride = self.kernel.local.padded_bytes() as u64;
            let Some((region, storage, clock)) = self.near(space, addresses[first] - window) else {
                return Err(fault(FaultKind::OutOfRange, first, "is in no allocation or variable"));
            };
            let mut offsets = addresses;
            for offset in &mut offsets[span(lanes)] {
                *offset = offset.wrapping_sub(window + region.address);
            }
            let starts = (region.bytes + 1).saturating_sub(size) as u64;
            if offsets[first] >= starts {
                let what = format!("is at offset {} of {} bytes", offsets[first] as i64, region.bytes);
                return Err(fault(FaultKind::OutOfRange, first, &what));
            }
            let served = match footprint.pattern {
                Pattern::Broadcast => left,
                Pattern::Consecutive if offsets[left.ilog2() as usize] < starts => left,
                _ => lanes_where(left, &offsets, |offset| offset < starts),
            };
            if space != Space::Global {
                let stride = if space == Space::Local { local_stride } else { 0 };
                let mut start = region.stored_at as u64 + (clock.warp * WARP_SIZE) as u64 * stride;
                for offset in &mut offsets[span(lanes)] {
                    *offset = offset.wrapping_add(start);
                    start += stride;
                }
            }

            let pattern = if space == Space::Local { Pattern::Other } else { footprint.part(served).pattern };
            let transfer = Transfer { access, operands, space, offsets: &offsets, lanes: served, pattern };
            match (storage, access.kind) {
                (Storage::ReadOnly(bytes), AccessKind::Load) => transfer.load(bytes, registers),
                (Storage::ReadOnly(_), _) => return Err(fault(FaultKind::WrongSpace, first, "is read-only")),
                (_, AccessKind::Atomic(_)) if space == Space::Local => {
                    return Err(fault(FaultKind::WrongSpace, first, "is in a space without atomics"));
                }
                (Storage::Writable(memory), _) => {
                    let changed =
                        transfer.checked(memory, registers, clock, allowances).map_err(|(lane, violation)| {
                            match violation {
                                Violation::Uninitialised => {
                                    fault(FaultKind::UninitialisedMemory, lane, "was never written")
                                }
                                Violation::Race(earlier) => {
                                    let kind = if space == Space::Global {
                                        FaultKind::GlobalRace
                                    } else {
                                        FaultKind::SharedRace
                                    };
                                    fault(kind, lane, &format!("races with {earlier}"))
                                }
                            }
                        })?;
                    self.changes += u64::from(changed && space == Space::Global);
                }
            }
            global |= if space == Space::Global { served } else { 0 };
            shared |= if space == Space::Shared { served } else { 0 };
            left &= !served;
        }
        if global != 0 {
            footprint.part(global).count_global(access.kind, counters);
            if let Some(rendezvous) = &mut self.rendezvous {
                rendezvous.record(
                    &mut self.clock,
                    (access.kind, access.semantics),
                    &addresses,
                    global,
                    self.changes != changes,
                );
            }
        }
        if shared != 0 {
            footprint.part(shared).count_shared(counters);
        }
        Ok(())
    }

    /// The only allocation or variable that could hold `address`.
    #[inline(always)]
    fn near(&mut self, space: Space, address: u64) -> Option<(Region, Storage<'_>, &Clock)> {
        let kernel = self.kernel;
        let (region, storage) = match space {
            Space::Global => {
                let index =
                    self.loans.iter().position(|loan| loan.is_near(address)).or_else(|| self.borrow(address))?;
                let loan = &mut self.loans[index];
                (loan.region, Storage::Writable(&mut loan.memory))
            }
            Space::Shared => (self.shared_layout.near(address)?, Storage::Writable(&mut self.shared)),
            Space::Local => (kernel.local.near(address)?, Storage::Writable(&mut self.local)),
            Space::Const => (kernel.constants.layout.near(address)?, Storage::ReadOnly(&kernel.constants.bytes)),
            Space::Param => (kernel.parameters.near(address)?, Storage::ReadOnly(self.inputs.arguments)),
        };
        Some((region, storage, &self.clock))
    }

    #[cold]
    fn borrow(&mut self, address: u64) -> Option<usize> {
        let allocation = self.inputs.heap.near(address)?;
        let loan = allocation.try_lend().unwrap_or_else(|| {
            // Another host thread has it, and may be about to want one of ours.
            self.return_loans();
            allocation.lend()
        });
        self.loans.push(loan);
        Some(self.loans.len() - 1)
    }

    fn return_loans(&mut self) {
        for mut loan in self.loans.drain(..) {
            loan.memory.end_launch(&self.clock);
        }
    }
}

impl Drop for Spaces<'_> {
    fn drop(&mut self) {
        self.return_loans();
    }
}

#[cold]
fn describe(kind: FaultKind, lane: usize, access: &Access, space: Space, address: u64, what: &str) -> Box<LaneFault> {
    let verb = match access.kind {
        AccessKind::Load | AccessKind::NonCoherentLoad => "load",
        AccessKind::Store => "store",
        AccessKind::Atomic(_) => "atomic",
    };
    LaneFault::new(kind, lane, format!("a {space} {verb} of {} bytes at {address:#x} {what}", access.bytes()))
}
