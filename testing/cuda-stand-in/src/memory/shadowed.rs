//! Bytes with a shadow that remembers their last writer and readers, to find races and uninitialised reads.

use std::ops::Range;

use super::order::{BY_HOST, Order, Stamp, Violation};
use super::{AccessKind, Clock};
use crate::lanes::{Lanes, PerLane, each, lowest};
use crate::types::Space;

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
        let grain = self.grain;
        let writes = &mut self.writes[..];
        let reads = &mut self.reads[..];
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

    /// As `touch`, for one lane's store of the bytes that are there already.
    pub fn touch_again(
        &mut self,
        space: Space,
        bytes: Range<usize>,
        lane: usize,
        clock: &Clock,
    ) -> Result<(), Violation> {
        let order = Order::new(self.epoch, space, clock);
        self.cells_of(bytes).try_for_each(|cell| order.store_again(&mut self.writes[cell], &mut self.reads[cell], lane))
    }

    /// A quick `touch` for neighbouring lanes with neighbouring addresses. If it gives `false` it has recorded
    /// nothing, because the case is not a plain one.
    #[inline(always)]
    pub fn touch_consecutive(
        &mut self,
        (kind, space): (AccessKind, Space),
        offset: usize,
        size: usize,
        lanes: Lanes,
        clock: &Clock,
    ) -> bool {
        if size != 1 << self.grain {
            return false;
        }
        let cells = offset >> self.grain..(offset >> self.grain) + lanes.count_ones() as usize;
        let writes = &mut self.writes[cells.clone()];
        let reads = &mut self.reads[cells];
        Order::new(self.epoch, space, clock).try_consecutive(kind, writes, reads, lowest(lanes))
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
