//! The rules by which one access races with an earlier one.

use super::{AccessKind, Clock};
use crate::lanes::WARP_SIZE;
use crate::types::Space;

/// An access: its time, above its block's number, above an atomic flag, above who made it. Zero is no access at all.
pub type Stamp = u64;

const TIME_SHIFT: u32 = 25;
const BLOCK_SHIFT: u32 = 12;
/// No card holds so many blocks that this is a block's number, so it also stands for several blocks.
const BLOCK: Stamp = (1 << TIME_SHIFT) - (1 << BLOCK_SHIFT);
const ATOMIC: Stamp = 1 << 11;
const WHO: Stamp = ATOMIC - 1;
/// Who is a thread of the block, or this plus a warp for several of its lanes, or `SEVERAL_WARPS`.
const SEVERAL_LANES: Stamp = 1024;
const SEVERAL_WARPS: Stamp = WHO;
/// Earlier than every launch.
pub const BY_HOST: Stamp = 1;

pub enum Violation {
    Uninitialised,
    /// With a description of the earlier access.
    Race(String),
}

/// The clock's times, as stamps of one memory.
#[derive(Clone, Copy)]
pub struct Order<'a> {
    /// Writes before this one left nothing behind.
    alive: Stamp,
    launch: Stamp,
    /// Nothing orders other blocks' stamps from this one on.
    horizon: Stamp,
    /// When the running block began.
    block: Stamp,
    pub phase: Stamp,
    /// The stamp of lane 0 of the running warp.
    now: Stamp,
    epoch: u64,
    takes_turns: bool,
    clock: &'a Clock,
}

impl<'a> Order<'a> {
    #[inline(always)]
    pub fn new(epoch: u64, space: Space, clock: &'a Clock) -> Self {
        let stamp = |time: u64| (epoch + time) << TIME_SHIFT;
        let block = stamp(clock.block_began);
        // Shared and local memory begin afresh with each block.
        let [alive, launch, horizon] =
            if space == Space::Global { [BY_HOST, stamp(0), stamp(clock.horizon)] } else { [block; 3] };
        let now = stamp(clock.now) + ((clock.block << BLOCK_SHIFT) + clock.warp * WARP_SIZE) as Stamp;
        Self {
            alive,
            launch,
            horizon,
            block,
            phase: stamp(clock.phase_began),
            now,
            epoch,
            takes_turns: clock.takes_turns,
            clock,
        }
    }

    #[inline(always)]
    fn is_foreign(&self, stamp: Stamp) -> bool {
        precedes(stamp, self.block) | (self.takes_turns & ((stamp ^ self.now) & BLOCK != 0))
    }

    /// Whether another block made the access, and no grid barrier lies between.
    #[inline(always)]
    fn by_other_block(&self, stamp: Stamp) -> bool {
        !precedes(stamp, self.horizon) & self.is_foreign(stamp)
    }

    #[inline(always)]
    fn by_this_warp(&self, stamp: Stamp) -> bool {
        let who = stamp & WHO;
        let warp = self.clock.warp as Stamp;
        who / WARP_SIZE as Stamp == warp || who == SEVERAL_LANES + warp
    }

    /// Whether nothing orders the access of `stamp` before what `lane` does now.
    #[inline(always)]
    fn is_concurrent(&self, stamp: Stamp, lane: usize) -> bool {
        if stamp < self.phase || self.is_foreign(stamp) {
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
            self.joined_across_blocks(earlier)
        } else if !self.is_concurrent(earlier, lane) {
            self.now + lane as Stamp
        } else if self.by_this_warp(earlier) {
            (self.now & !WHO) + SEVERAL_LANES + self.clock.warp as Stamp
        } else {
            self.now | SEVERAL_WARPS
        }
    }

    /// Another block's stamp will do, unless that block may run again and take it for its own.
    #[inline(always)]
    fn joined_across_blocks(&self, earlier: Stamp) -> Stamp {
        if self.takes_turns { self.now | BLOCK } else { earlier }
    }

    /// Does what the rules below would for one cell a lane, from lane `first` on, provided that no other thread of the
    /// block has touched the cells in this phase and that all is well. It has no branches, so it runs as vectors.
    #[inline(always)]
    pub fn try_consecutive(&self, kind: AccessKind, writes: &mut [Stamp], reads: &mut [Stamp], first: usize) -> bool {
        // Each arm is compiled for its own constant, which spares plain launches the blocks' numbers.
        if self.takes_turns {
            Self { takes_turns: true, ..*self }.consecutive(kind, writes, reads, first)
        } else {
            Self { takes_turns: false, ..*self }.consecutive(kind, writes, reads, first)
        }
    }

    #[inline(always)]
    fn consecutive(&self, kind: AccessKind, writes: &mut [Stamp], reads: &mut [Stamp], first: usize) -> bool {
        let own = |index: usize| self.now + (first + index) as Stamp;
        let undisturbed = |stamp: Stamp, index| precedes(stamp, self.phase) | ((stamp ^ own(index)) & WHO == 0);
        let (oldest, newest, stores) = match kind {
            AccessKind::Load => (self.alive, Stamp::MAX, false),
            AccessKind::NonCoherentLoad => (self.alive, self.launch - 1, false),
            AccessKind::Store => (0, Stamp::MAX, true),
            AccessKind::Atomic(_) => return false,
        };
        let mut doubts = 0;
        for (index, (&write, &read)) in writes.iter().zip(&*reads).enumerate() {
            let write_is_plain = !self.by_other_block(write) & undisturbed(write, index);
            let read_is_plain = if self.by_other_block(read) { !stores } else { undisturbed(read, index) };
            let in_time = write.wrapping_sub(oldest) <= newest - oldest;
            doubts |= u64::from(!(in_time & write_is_plain & read_is_plain));
        }
        if doubts == 0 {
            for (index, stamp) in if stores { writes } else { reads }.iter_mut().enumerate() {
                *stamp = if self.by_other_block(*stamp) { self.joined_across_blocks(*stamp) } else { own(index) };
            }
        }
        doubts == 0
    }

    #[inline(always)]
    fn require_after(&self, earlier: Stamp, lane: usize, access: &str) -> Result<(), Violation> {
        if self.is_concurrent(earlier, lane) { Err(race(access, earlier, self.is_foreign(earlier))) } else { Ok(()) }
    }

    #[inline(always)]
    fn require_initialised(&self, write: Stamp) -> Result<(), Violation> {
        if write < self.alive { Err(Violation::Uninitialised) } else { Ok(()) }
    }

    #[inline(always)]
    pub fn load(&self, write: &mut Stamp, read: &mut Stamp, lane: usize) -> Result<(), Violation> {
        self.require_initialised(*write)?;
        self.require_after(*write, lane, "a write")?;
        *read = self.joined(*read, lane);
        Ok(())
    }

    #[inline(always)]
    pub fn load_non_coherent(&self, write: &mut Stamp, read: &mut Stamp, lane: usize) -> Result<(), Violation> {
        if *write >= self.launch {
            return Err(race("a write, which .nc need not see,", *write, self.is_foreign(*write)));
        }
        self.load(write, read, lane)
    }

    #[inline(always)]
    pub fn store(&self, write: &mut Stamp, read: &mut Stamp, lane: usize) -> Result<(), Violation> {
        self.require_after(*write, lane, "a write")?;
        self.require_after(*read, lane, "a read or atomic")?;
        *write = self.now + lane as Stamp;
        Ok(())
    }

    /// A store that is excused from racing with the last one, whose bytes it repeats.
    pub fn store_again(&self, write: &mut Stamp, read: &mut Stamp, lane: usize) -> Result<(), Violation> {
        self.require_after(*read, lane, "a read or atomic")?;
        *write = self.joined(*write, lane);
        Ok(())
    }

    /// In global memory only a plain store races with an atomic, which is just what races with a load.
    #[inline(always)]
    pub fn update_global(&self, write: &mut Stamp, read: &mut Stamp, lane: usize) -> Result<(), Violation> {
        self.load(write, read, lane)
    }

    /// In shared memory a load races with an atomic too.
    #[inline(always)]
    pub fn update_shared(&self, write: &mut Stamp, read: &mut Stamp, lane: usize) -> Result<(), Violation> {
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

/// No stamp reaches the top bit, and vectors compare signed numbers more cheaply.
#[inline(always)]
fn precedes(stamp: Stamp, other: Stamp) -> bool {
    stamp.cast_signed() < other.cast_signed()
}

#[cold]
fn race(access: &str, earlier: Stamp, by_other_block: bool) -> Violation {
    Violation::Race(match earlier & WHO {
        _ if by_other_block => format!("{access} by another block"),
        thread if thread < SEVERAL_LANES => format!("{access} by thread {thread}"),
        _ => format!("{access} by several threads"),
    })
}
