//! Logical time within a launch, which decides whether two accesses are ordered.
//!
//! Blocks run one after another, and between two barriers so do a block's warps. The time of an access therefore
//! tells whether it came from an earlier block, from before a barrier, or from the current phase. The blocks of a
//! cooperative launch take turns instead, so they have numbers too, and each has a clock that catches up in its turn.

use crate::lanes::{Lanes, PerLane, WARP_SIZE, each};

#[derive(Default)]
pub struct Clock {
    pub now: u64,
    pub block_began: u64,
    /// When the block last passed a barrier.
    pub phase_began: u64,
    /// What other blocks did before this time is ordered before the running lanes, thanks to a grid barrier.
    pub horizon: u64,
    /// Whether the launch is cooperative. If it is not, `block` is 0.
    pub takes_turns: bool,
    pub block: usize,
    /// The warp that is running, within its block.
    pub warp: usize,
    /// `known[a][b]`: what lane `b` of its warp did before this time is ordered before thread `a`, thanks to
    /// `bar.warp.sync`. Entries that an earlier block left are too old to order anything, so they need no clearing.
    known: Vec<PerLane<u64>>,
}

impl Clock {
    /// A clock for another block of a cooperative launch, which goes on from this one's time.
    pub fn for_block(&self, block: usize) -> Self {
        Self { now: self.now, takes_turns: true, block, ..Self::default() }
    }

    pub fn begin_block(&mut self) {
        self.begin_phase();
        self.block_began = self.now;
    }

    pub fn begin_phase(&mut self) {
        self.now += 1;
        self.phase_began = self.now;
    }

    pub fn synchronise_lanes(&mut self, lanes: Lanes) {
        self.now += 1;
        let first = self.warp * WARP_SIZE;
        self.known.resize(self.known.len().max(first + WARP_SIZE), [0; WARP_SIZE]);
        let joined = std::array::from_fn(|other| match lanes >> other & 1 {
            1 => self.now,
            _ => each(lanes).map(|lane| self.known[first + lane][other]).max().unwrap_or(0),
        });
        for lane in each(lanes) {
            self.known[first + lane] = joined;
        }
    }

    /// Whether `lane` has synchronised with `other` since `time`.
    #[inline(always)]
    pub fn has_met(&self, lane: usize, other: usize, time: u64) -> bool {
        self.known.get(self.warp * WARP_SIZE + lane).is_some_and(|known| known[other] > time)
    }
}
