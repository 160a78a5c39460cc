//! A loaded kernel, and what it asks of its card.

use std::sync::atomic::{AtomicUsize, Ordering};

use super::card::{Card, LARGEST_BLOCK, LARGEST_GRID, MOST_THREADS, warps_with};
use super::{Reply, Status};
use crate::decode::SHARED_BYTES;
use crate::lanes::WARP_SIZE;
use crate::machine::{Geometry, Schedule};
use crate::program::DecodedEntry;

/// The most that leave room for all the threads that a multiprocessor can have.
pub const NOMINAL_REGISTERS: usize = 32;

/// Two of the `CUfunction_attribute`.
const MOST_DYNAMIC_SHARED: i32 = 8;
const PREFERRED_CARVEOUT: i32 = 9;

pub struct Function {
    pub entry: DecodedEntry,
    card: Card,
    registers: usize,
    most_dynamic_shared: AtomicUsize,
}

impl Function {
    pub fn new(entry: DecodedEntry, card: Card, registers: usize) -> Self {
        let most_dynamic_shared = AtomicUsize::new(SHARED_BYTES - entry.shared.bytes());
        Self { entry, card, registers, most_dynamic_shared }
    }

    /// The value of a `CUfunction_attribute`.
    pub fn attribute(&self, code: i32) -> Reply<i32> {
        Ok(match code {
            0 => self.most_threads() as i32,
            1 => self.entry.shared.bytes() as i32,
            2 => self.entry.constants.bytes.len() as i32,
            3 => self.entry.local.bytes() as i32,
            4 => self.registers as i32,
            5 | 6 => self.card.architecture as i32, // of the PTX, of the binary
            7 => 0,                                 // cache mode
            MOST_DYNAMIC_SHARED => self.most_dynamic_shared() as i32,
            _ => return Err(Status::InvalidValue),
        })
    }

    pub fn set_attribute(&self, code: i32, value: i32) -> Reply {
        let room = self.card.most_shared() - self.entry.shared.bytes();
        match code {
            MOST_DYNAMIC_SHARED if (0..=room as i32).contains(&value) => {
                self.most_dynamic_shared.store(value as usize, Ordering::Relaxed);
            }
            // Only a hint.
            PREFERRED_CARVEOUT if (-1..=100).contains(&value) => {}
            _ => return Err(Status::InvalidValue),
        }
        Ok(())
    }

    /// How many blocks of at least one thread a multiprocessor holds. None, if such a block cannot be launched.
    pub fn resident_blocks(&self, threads: usize, dynamic_shared: usize) -> usize {
        if threads > self.most_threads() || dynamic_shared > self.most_dynamic_shared() {
            return 0;
        }
        self.card.resident_blocks(threads, self.registers, self.entry.shared.bytes() + dynamic_shared)
    }

    pub fn check_launch(&self, geometry: Geometry) -> Reply {
        let within = |sizes: [u32; 3], limits: [u32; 3]| (0..3).all(|axis| (1..=limits[axis]).contains(&sizes[axis]));
        let is_valid = within(geometry.grid, LARGEST_GRID)
            && within(geometry.block, LARGEST_BLOCK)
            && geometry.threads() <= self.most_declared_threads()
            && self.entry.required_block.is_none_or(|required| required == geometry.block)
            && geometry.dynamic_shared_bytes <= self.most_dynamic_shared();
        if !is_valid {
            return Err(Status::InvalidValue);
        }
        match self.resident_blocks(geometry.threads(), geometry.dynamic_shared_bytes) * self.card.multiprocessors {
            room if geometry.schedule == Schedule::Cooperative && geometry.blocks() > room => {
                Err(Status::CooperativeLaunchTooLarge)
            }
            0 => Err(Status::LaunchOutOfResources),
            _ => Ok(()),
        }
    }

    fn most_dynamic_shared(&self) -> usize {
        self.most_dynamic_shared.load(Ordering::Relaxed)
    }

    fn most_threads(&self) -> usize {
        self.most_declared_threads().min(warps_with(self.registers) * WARP_SIZE)
    }

    fn most_declared_threads(&self) -> usize {
        let limit = self.entry.largest_block.or(self.entry.required_block);
        limit.map_or(usize::MAX, |sizes| sizes.into_iter().fold(1, u32::saturating_mul) as usize).min(MOST_THREADS)
    }
}
