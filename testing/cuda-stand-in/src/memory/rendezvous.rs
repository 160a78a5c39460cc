//! Finds the grid barriers of a cooperative launch in its fences and atomics, by the release and acquire patterns of
//! PTX's memory model.
//!
//! A block *arrives* at a word when one of its threads updates the word atomically. If all blocks have arrived, and
//! each has released all its global accesses, the present time becomes the word's *horizon*. A thread that reads the
//! word and then acquires is ordered after all that came before the horizon, and `bar.sync` passes that on to its
//! block. Nothing less orders two blocks.

use std::collections::HashMap;

use super::{AccessKind, Clock, Semantics};
use crate::lanes::{Lanes, PerLane, WARP_SIZE, each, lowest};

pub struct Rendezvous {
    blocks: Vec<Block>,
    /// By address.
    words: HashMap<u64, Word>,
}

#[derive(Default)]
struct Word {
    /// The blocks that have arrived, each with its count of accesses if it had released them all.
    arrivals: HashMap<usize, Option<u64>>,
    horizon: u64,
}

#[derive(Clone, Default)]
struct Block {
    /// How many global accesses it has made, other than polls.
    accesses: u64,
    /// Who made those since its last barrier.
    authors: Authors,
    /// What all its threads have acquired, and the most that any has.
    horizon: u64,
    furthest: u64,
    /// Up to the last thread that has synchronised.
    threads: Vec<Thread>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Authors {
    #[default]
    Nobody,
    Only(usize),
    Several,
}

#[derive(Clone, Copy, Default)]
struct Thread {
    /// How many of the block's accesses it has released.
    released: u64,
    /// The latest horizon that it has read, and the latest that it has acquired.
    observed: u64,
    acquired: u64,
}

impl Rendezvous {
    pub fn new(blocks: usize) -> Self {
        Self { blocks: vec![Block::default(); blocks], words: HashMap::new() }
    }

    /// The horizon that all of these lanes of the running warp have acquired.
    pub fn horizon(&self, clock: &Clock, lanes: Lanes) -> u64 {
        let block = &self.blocks[clock.block];
        if block.furthest == block.horizon {
            return block.horizon;
        }
        let acquired = |lane| block.threads.get(thread_of(clock, lane)).map_or(0, |thread| thread.acquired);
        each(lanes).map(acquired).min().unwrap_or(0).max(block.horizon)
    }

    pub fn pass_block_barrier(&mut self, clock: &Clock) {
        let block = &mut self.blocks[clock.block];
        block.authors = Authors::Nobody;
        block.horizon = block.furthest;
    }

    pub fn fence(&mut self, clock: &Clock, lanes: Lanes) {
        let block = &mut self.blocks[clock.block];
        for thread in each(lanes).map(|lane| thread_of(clock, lane)) {
            block.release(thread);
            let observed = block.thread(thread).observed;
            block.acquire(thread, observed);
        }
    }

    /// Takes note of a global access that has been made, and whether it may have changed memory.
    pub fn record(
        &mut self,
        clock: &mut Clock,
        (kind, semantics): (AccessKind, Semantics),
        addresses: &PerLane<u64>,
        lanes: Lanes,
        changed: bool,
    ) {
        let sole_thread = lanes.is_power_of_two().then(|| thread_of(clock, lowest(lanes)));
        let is_poll =
            !changed && semantics.observes && each(lanes).all(|lane| self.words.contains_key(&addresses[lane]));
        let block = &mut self.blocks[clock.block];
        if let (AccessKind::Atomic(_), Some(thread), false) = (kind, sole_thread, is_poll) {
            if semantics.releases {
                block.release(thread);
            }
            let has_released_all = block.thread(thread).released == block.accesses;
            block.count_access(sole_thread);
            let released = has_released_all.then_some(block.accesses);
            self.arrive(clock, addresses[lowest(lanes)], released);
        } else if !is_poll {
            block.count_access(sole_thread);
        }
        if semantics.observes {
            for lane in each(lanes) {
                self.observe(clock, lane, addresses[lane], semantics.acquires);
            }
        }
    }

    fn arrive(&mut self, clock: &mut Clock, address: u64, released: Option<u64>) {
        let word = self.words.entry(address).or_default();
        word.arrivals.insert(clock.block, released);
        if word.arrivals.len() == self.blocks.len()
            && word.arrivals.drain().all(|(block, released)| released == Some(self.blocks[block].accesses))
        {
            clock.now += 1;
            word.horizon = clock.now;
        }
    }

    fn observe(&mut self, clock: &Clock, lane: usize, address: u64, acquires: bool) {
        let Some(word) = self.words.get(&address) else { return };
        let block = &mut self.blocks[clock.block];
        let observed = &mut block.thread(thread_of(clock, lane)).observed;
        *observed = word.horizon.max(*observed);
        if acquires {
            block.acquire(thread_of(clock, lane), word.horizon);
        }
    }
}

impl Block {
    fn thread(&mut self, thread: usize) -> &mut Thread {
        if self.threads.len() <= thread {
            self.threads.resize(thread + 1, Thread::default());
        }
        &mut self.threads[thread]
    }

    fn count_access(&mut self, sole_thread: Option<usize>) {
        self.accesses += 1;
        self.authors = sole_thread.filter(|&thread| self.is_behind(thread)).map_or(Authors::Several, Authors::Only);
    }

    /// Whether all the block's accesses so far are ordered before what `thread` does next.
    fn is_behind(&self, thread: usize) -> bool {
        self.authors == Authors::Nobody || self.authors == Authors::Only(thread)
    }

    fn release(&mut self, thread: usize) {
        if self.is_behind(thread) {
            self.thread(thread).released = self.accesses;
        }
    }

    fn acquire(&mut self, thread: usize, horizon: u64) {
        let acquired = &mut self.thread(thread).acquired;
        *acquired = horizon.max(*acquired);
        self.furthest = horizon.max(self.furthest);
    }
}

fn thread_of(clock: &Clock, lane: usize) -> usize {
    clock.warp * WARP_SIZE + lane
}
