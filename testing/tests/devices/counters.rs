//! What the stand-in has counted.

#![allow(unsafe_code)]

use crate::cuda::STAND_IN;
use std::ops::Sub;

/// What one thread of the host has had the device do.
#[derive(Clone, Copy, Debug)]
pub struct Counters([u64; 14]);

/// The places of some of the counters.
#[derive(Clone, Copy)]
pub enum Count {
    Launches = 0,
    BytesLoaded = 2,
    BytesStored = 3,
    Uncoalesced = 6,
    SharedAccesses = 7,
    BankConflicts = 8,
    BytesToHost = 11,
    Kernels = 12,
    CopiesToHost = 13,
}

/// The launch that had the most threads at work.
#[derive(Clone, Copy, Debug)]
pub struct Widest {
    pub threads_a_block: u64,
    pub working_blocks: u64,
    pub working_threads: u64,
    pub blocks_a_unit: u64,
}

/// Calls a function of the stand-in that fills so many numbers, and resets them.
fn take<const N: usize>(function: &str) -> [u64; N] {
    let mut numbers = [0; N];
    // SAFETY: that is the type of both functions that this is called with.
    unsafe { STAND_IN.get::<unsafe extern "C" fn(*mut [u64; N])>(function.as_bytes()).unwrap()(&raw mut numbers) };
    numbers
}

pub fn counted(work: impl FnOnce()) -> Counters {
    take::<14>("stand_in_take_counters");
    work();
    Counters(take("stand_in_take_counters"))
}

/// Since this was last called.
pub fn widest_launch() -> Widest {
    let [_, threads_a_block, working_blocks, working_threads, blocks_a_unit] = take("stand_in_take_widest_launch");
    Widest { threads_a_block, working_blocks, working_threads, blocks_a_unit }
}

impl Counters {
    pub fn of(self, count: Count) -> u64 {
        self.0[count as usize]
    }
}

impl Sub for Counters {
    type Output = Counters;

    fn sub(self, earlier: Counters) -> Counters {
        Counters(std::array::from_fn(|place| self.0[place].saturating_sub(earlier.0[place])))
    }
}
