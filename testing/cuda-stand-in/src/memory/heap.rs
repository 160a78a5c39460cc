//! A device's global memory.
//!
//! Allocations lie 64 GiB apart and their addresses are never reused, so neither a wild index nor a freed pointer
//! reaches another's bytes.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Condvar, Mutex};

use super::{Region, Shadowed};
use crate::locked;

const SPACING_BITS: u32 = 36;
/// Each allocation begins just short of a multiple of 4 GiB, so that address arithmetic that drops a carry fails.
const START: u64 = (1 << 32) - 256;
const LARGEST_ALLOCATION: usize = 1 << (SPACING_BITS - 1);

/// Starts above the windows of the other spaces, and serves all devices.
static NEXT_NUMBER: AtomicU64 = AtomicU64::new(1024);

pub struct Heap {
    pub capacity: usize,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    allocations: BTreeMap<u64, Arc<Allocation>>,
    used: usize,
}

pub struct Allocation {
    region: Region,
    /// `None` while it is on loan.
    contents: Mutex<Option<Shadowed>>,
    returned: Condvar,
}

/// The sole use of an allocation, so that a launch needs no lock for each access.
pub struct Loan {
    pub region: Region,
    pub memory: Shadowed,
    lender: Arc<Allocation>,
}

impl Heap {
    pub fn new(capacity: usize) -> Self {
        Self { capacity, state: Mutex::default() }
    }

    /// The address of new memory, or `None` if there is too little.
    pub fn allocate(&self, bytes: usize) -> Option<u64> {
        let mut state = locked(&self.state);
        if bytes > (self.capacity - state.used).min(LARGEST_ALLOCATION) {
            return None;
        }
        let number = NEXT_NUMBER.fetch_add(1, Ordering::Relaxed);
        let region = Region { address: (number << SPACING_BITS) + START, bytes, stored_at: 0 };
        let contents = Mutex::new(Some(Shadowed::new(bytes)));
        state.allocations.insert(number, Arc::new(Allocation { region, contents, returned: Condvar::new() }));
        state.used += bytes;
        Some(region.address)
    }

    /// Whether `address` was the start of an allocation.
    pub fn free(&self, address: u64) -> bool {
        let mut state = locked(&self.state);
        let is_start = address % (1 << SPACING_BITS) == START;
        let freed = if is_start { state.allocations.remove(&(address >> SPACING_BITS)) } else { None };
        freed.map(|allocation| state.used -= allocation.region.bytes).is_some()
    }

    pub fn free_all(&self) {
        *locked(&self.state) = State::default();
    }

    pub fn free_bytes(&self) -> usize {
        self.capacity - locked(&self.state).used
    }

    /// The only allocation that could hold `address`.
    pub fn near(&self, address: u64) -> Option<Arc<Allocation>> {
        locked(&self.state).allocations.get(&(address >> SPACING_BITS)).cloned()
    }

    /// The allocation that holds all `bytes` from `address`, and where they lie in it.
    pub fn borrow_range(&self, address: u64, bytes: usize) -> Option<(Loan, Range<usize>)> {
        let allocation = self.near(address)?;
        let start = address.checked_sub(allocation.region.address)? as usize;
        let end = start.checked_add(bytes).filter(|&end| end <= allocation.region.bytes)?;
        Some((allocation.lend(), start..end))
    }
}

impl Allocation {
    pub fn try_lend(self: &Arc<Self>) -> Option<Loan> {
        let memory = locked(&self.contents).take()?;
        Some(Loan { region: self.region, memory, lender: Arc::clone(self) })
    }

    /// Waits for the allocation. The caller must hold no other loan, or two threads could wait for each other.
    pub fn lend(self: &Arc<Self>) -> Loan {
        loop {
            if let Some(loan) = self.try_lend() {
                return loan;
            }
            drop(self.returned.wait_while(locked(&self.contents), |contents| contents.is_none()));
        }
    }
}

impl Loan {
    pub fn is_near(&self, address: u64) -> bool {
        address >> SPACING_BITS == self.region.address >> SPACING_BITS
    }
}

impl Drop for Loan {
    fn drop(&mut self) {
        *locked(&self.lender.contents) = Some(std::mem::take(&mut self.memory));
        self.lender.returned.notify_all();
    }
}
