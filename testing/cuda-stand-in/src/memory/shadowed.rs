//! Bytes with a shadow that remembers their last writer and readers, to find races and uninitialised reads.

use std::ops::Range;

use super::Clock;
use crate::lanes::{Lanes, PerLane, WARP_SIZE, each, lowest};
use crate::program::AccessKind;
use crate::types::Space;

/// An access: its time, above an atomic flag, above who made it. Zero is no access at all.
type Stamp = u64;

const TIME_SHIFT: u32 = 12;
const ATOMIC: Stamp = 1 << 11;
const WHO: Stamp = ATOMIC - 1;
/// Who is a thread of the block, or this plus a warp for several of its lanes, or `SEVERAL_WARPS`.
const SEVERAL_LANES: Stamp = 1024;
const SEVERAL_WARPS: Stamp = WHO;
/// Earlier than every launch.
const BY_HOST: Stamp = 1;

pub enum Violation {
    Uninitialised,
    /// With a description of the earlier access.
    Race(String),
}

#[derive(Default)]
pub struct Shadowed {
    pub bytes: Vec<u8>,
    /// Each stamp covers `1 << grain` bytes. The grain shrinks to the smallest access yet, so the shadow stays small.
    grain: u32,
    writes: Vec<Stamp>,
    reads: Vec<Stamp>,
    /// Added to a launch's times, so that they all lie after those of earlier launches.
    epoch: u64,
}

impl Shadowed {
    pub fn new(bytes: usize) -> Self {
        let cells = bytes.div_ceil(8);
        Self { bytes: vec![0; bytes], grain: 3, writes: vec![0; cells], reads: vec![0; cells], epoch: 1 }
    }

    pub fn end_launch(&mut self, clock: &Clock) {
        self.epoch += clock.now + 1;
    }

    #[inline(always)]
    fn refine_to(&mut self, boundary: usize) {
        if boundary.trailing_zeros() < self.grain {
            self.split_cells(boundary.trailing_zeros());
        }
    }

    #[cold]
    fn split_cells(&mut self, grain: u32) {
        let pieces = 1 << (self.grain - grain);
        for stamps in [&mut self.writes, &mut self.reads] {
            // Zeros are left alone, so that the pages of an untouched shadow are never mapped.
            let mut finer = vec![0; stamps.len() * pieces];
            for (cell, &stamp) in stamps.iter().enumerate().filter(|&(_, &stamp)| stamp != 0) {
                finer[cell * pieces..][..pieces].fill(stamp);
            }
            *stamps = finer;
        }
        self.grain = grain;
    }

    fn cells_of(&mut self, range: Range<usize>) -> Range<usize> {
        self.refine_to(range.start | if range.end == self.bytes.len() { 0 } else { range.end });
        range.start >> self.grain..range.end.div_ceil(1 << self.grain)
    }

    /// Records what the host did to a range between launches.
    pub fn set_initialised(&mut self, range: Range<usize>, initialised: bool) {
        let cells = self.cells_of(range);
        self.writes[cells].fill(if initialised { BY_HOST } else { 0 });
    }

    /// The parts of a range that nothing has written.
    pub fn uninitialised(&mut self, range: Range<usize>) -> Vec<Range<usize>> {
        let mut gaps = Vec::<Range<usize>>::new();
        for cell in self.cells_of(range.clone()).filter(|&cell| self.writes[cell] == 0) {
            let bytes = cell << self.grain..((cell + 1) << self.grain).min(range.end);
            match gaps.last_mut() {
                Some(gap) if gap.end == bytes.start => gap.end = bytes.end,
                _ => gaps.push(bytes),
            }
        }
        gaps
    }

    /// Checks and records an aligned access of `size` bytes by each of the lanes. A violation comes with its lane.
    #[inline(always)]
    pub fn touch(
        &mut self,
        (kind, space): (AccessKind, Space),
        offsets: &PerLane<u64>,
        size: usize,
        lanes: Lanes,
        clock: &Clock,
    ) -> Result<(), (usize, Violation)> {
        self.refine_to(size);
        let order = Order::new(self.epoch, space, clock);
        let (grain, writes, reads) = (self.grain, &mut self.writes[..], &mut self.reads[..]);
        macro_rules! for_each_cell {
            ($rule:ident) => {
                for piece in 0..size >> grain {
                    for lane in each(lanes) {
                        let cell = (offsets[lane] >> grain) as usize + piece;
                        order.$rule(&mut writes[cell], &mut reads[cell], lane).map_err(|found| (lane, found))?;
                    }
                }
            };
        }
        match kind {
            AccessKind::Load => for_each_cell!(load),
            AccessKind::NonCoherentLoad => for_each_cell!(load_non_coherent),
            AccessKind::Store => for_each_cell!(store),
            AccessKind::Atomic(_) if space == Space::Global => for_each_cell!(update_global),
            AccessKind::Atomic(_) => for_each_cell!(update_shared),
        }
        Ok(())
    }

    /// Which lanes to `touch` with when all load the same bytes. Two leave the record that all of them would,
    /// unless the bytes were written in this phase, when each lane's own order matters.
    #[inline(always)]
    pub fn witnesses(&self, space: Space, offset: usize, size: usize, lanes: Lanes, clock: &Clock) -> Lanes {
        let phase = Order::new(self.epoch, space, clock).phase;
        let cells = offset >> self.grain..=(offset + size - 1) >> self.grain;
        let others = lanes & (lanes - 1);
        if others == 0 || self.writes[cells].iter().any(|&write| write >= phase) {
            return lanes;
        }
        1 << lowest(lanes) | 1 << lowest(others)
    }
}

/// The clock's times, as stamps of one memory.
struct Order<'a> {
    /// Writes before this one left nothing behind.
    alive: Stamp,
    /// Stamps from `launch` up to `block` belong to other blocks.
    launch: Stamp,
    block: Stamp,
    phase: Stamp,
    /// The stamp of lane 0 of the running warp.
    now: Stamp,
    epoch: u64,
    clock: &'a Clock,
}

impl<'a> Order<'a> {
    #[inline(always)]
    fn new(epoch: u64, space: Space, clock: &'a Clock) -> Self {
        let stamp = |time: u64| (epoch + time) << TIME_SHIFT;
        let block = stamp(clock.block_began);
        // Shared and local memory begin afresh with each block.
        let (alive, launch) = if space == Space::Global { (BY_HOST, stamp(0)) } else { (block, block) };
        let now = stamp(clock.now) + (clock.warp * WARP_SIZE) as Stamp;
        Self { alive, launch, block, phase: stamp(clock.phase_began), now, epoch, clock }
    }

    #[inline(always)]
    fn by_other_block(&self, stamp: Stamp) -> bool {
        stamp.wrapping_sub(self.launch) < self.block - self.launch
    }

    #[inline(always)]
    fn by_this_warp(&self, stamp: Stamp) -> bool {
        let (who, warp) = (stamp & WHO, self.clock.warp as Stamp);
        who / WARP_SIZE as Stamp == warp || who == SEVERAL_LANES + warp
    }

    /// Whether nothing orders the access of `stamp` before what `lane` does now.
    #[inline(always)]
    fn is_concurrent(&self, stamp: Stamp, lane: usize) -> bool {
        if stamp < self.phase {
            return self.by_other_block(stamp);
        }
        let who = stamp & WHO;
        if who == (self.now & WHO) + lane as Stamp {
            return false;
        }
        // Which lanes "several" were is not kept, so any `bar.warp.sync` of this lane is taken to have met them.
        let other = if who < SEVERAL_LANES { who as usize % WARP_SIZE } else { lane };
        !(self.by_this_warp(stamp) && self.clock.has_met(lane, other, (stamp >> TIME_SHIFT) - self.epoch))
    }

    /// A stamp that is concurrent with whatever `earlier`, or an access by `lane` now, is concurrent with.
    #[inline(always)]
    fn joined(&self, earlier: Stamp, lane: usize) -> Stamp {
        if self.by_other_block(earlier) {
            earlier
        } else if !self.is_concurrent(earlier, lane) {
            self.now + lane as Stamp
        } else if self.by_this_warp(earlier) {
            (self.now & !WHO) + SEVERAL_LANES + self.clock.warp as Stamp
        } else {
            self.now | SEVERAL_WARPS
        }
    }

    #[inline(always)]
    fn require_after(&self, earlier: Stamp, lane: usize, access: &str) -> Result<(), Violation> {
        if self.is_concurrent(earlier, lane) { Err(race(access, earlier, earlier < self.block)) } else { Ok(()) }
    }

    #[inline(always)]
    fn require_initialised(&self, write: Stamp) -> Result<(), Violation> {
        if write < self.alive { Err(Violation::Uninitialised) } else { Ok(()) }
    }

    #[inline(always)]
    fn load(&self, write: &mut Stamp, read: &mut Stamp, lane: usize) -> Result<(), Violation> {
        self.require_initialised(*write)?;
        self.require_after(*write, lane, "a write")?;
        *read = self.joined(*read, lane);
        Ok(())
    }

    #[inline(always)]
    fn load_non_coherent(&self, write: &mut Stamp, read: &mut Stamp, lane: usize) -> Result<(), Violation> {
        if *write >= self.launch {
            return Err(race("a write, which .nc need not see,", *write, *write < self.block));
        }
        self.load(write, read, lane)
    }

    #[inline(always)]
    fn store(&self, write: &mut Stamp, read: &mut Stamp, lane: usize) -> Result<(), Violation> {
        self.require_after(*write, lane, "a write")?;
        self.require_after(*read, lane, "a read or atomic")?;
        *write = self.now + lane as Stamp;
        Ok(())
    }

    /// In global memory only a plain store races with an atomic, which is just what races with a load.
    #[inline(always)]
    fn update_global(&self, write: &mut Stamp, read: &mut Stamp, lane: usize) -> Result<(), Violation> {
        self.load(write, read, lane)
    }

    /// In shared memory a load races with an atomic too.
    #[inline(always)]
    fn update_shared(&self, write: &mut Stamp, read: &mut Stamp, lane: usize) -> Result<(), Violation> {
        self.require_initialised(*write)?;
        self.require_after(*read, lane, "a read")?;
        if *write & ATOMIC == 0 && *write >= self.phase {
            // The plain store stays on record, since it races with more than the atomic does.
            return self.require_after(*write, lane, "a write");
        }
        *write = self.joined(*write, lane) | ATOMIC;
        Ok(())
    }
}

#[cold]
fn race(access: &str, earlier: Stamp, by_other_block: bool) -> Violation {
    Violation::Race(match earlier & WHO {
        _ if by_other_block => format!("{access} by another block"),
        thread if thread < SEVERAL_LANES => format!("{access} by thread {thread}"),
        _ => format!("{access} by several threads"),
    })
}
