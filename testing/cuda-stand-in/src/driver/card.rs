//! The cards that a device can be, and how many blocks their multiprocessors hold.

use super::{Reply, Status};
use crate::decode::{CONSTANT_BYTES, SHARED_BYTES};
use crate::lanes::WARP_SIZE;

pub const MOST_THREADS: usize = 1024;
pub const LARGEST_BLOCK: [u32; 3] = [1024, 1024, 64];
pub const LARGEST_GRID: [u32; 3] = [i32::MAX as u32, 65535, 65535];

/// Of a multiprocessor, and of a block.
const REGISTERS: usize = 1 << 16;
/// A warp takes its registers in lots of this size, all from one of the multiprocessor's partitions.
const REGISTER_LOT: usize = 256;
const PARTITIONS: usize = 4;

#[derive(Clone, Copy)]
pub struct Card {
    /// The compute capability, as `.target` writes it.
    pub architecture: u32,
    pub multiprocessors: usize,
    threads_per_multiprocessor: usize,
    blocks_per_multiprocessor: usize,
    shared_per_multiprocessor: usize,
    /// What the driver keeps for itself in each block.
    reserved_shared: usize,
    /// A block takes shared memory in lots of this size.
    shared_lot: usize,
}

impl Card {
    pub const SMALL: Self = Self {
        architecture: 75,
        multiprocessors: 4,
        threads_per_multiprocessor: 1024,
        blocks_per_multiprocessor: 16,
        shared_per_multiprocessor: 64 << 10,
        reserved_shared: 0,
        shared_lot: 256,
    };
    const H200: Self = Self {
        architecture: 90,
        multiprocessors: 132,
        threads_per_multiprocessor: 2048,
        blocks_per_multiprocessor: 32,
        shared_per_multiprocessor: 228 << 10,
        reserved_shared: 1 << 10,
        shared_lot: 128,
    };

    /// The most shared memory that a block can opt in to.
    pub fn most_shared(&self) -> usize {
        self.shared_per_multiprocessor - self.reserved_shared
    }

    /// The value of a `CUdevice_attribute`.
    pub fn attribute(&self, code: i32) -> Reply<i32> {
        Ok(match code {
            1 => MOST_THREADS as i32,
            2..=4 => LARGEST_BLOCK[code as usize - 2] as i32,
            5..=7 => LARGEST_GRID[code as usize - 5] as i32,
            8 => SHARED_BYTES as i32,
            9 => CONSTANT_BYTES as i32,
            10 => WARP_SIZE as i32,
            12 | 82 => REGISTERS as i32,
            13 | 36 => 1_000_000, // kilohertz of the processor, of the memory
            16 => self.multiprocessors as i32,
            37 => 64,      // bits of the memory bus
            38 => 1 << 20, // bytes of level 2 cache
            39 => self.threads_per_multiprocessor as i32,
            41 | 95 => 1, // unified addressing, cooperative launches
            75 => self.architecture as i32 / 10,
            76 => self.architecture as i32 % 10,
            81 => self.shared_per_multiprocessor as i32,
            97 => self.most_shared() as i32,
            106 => self.blocks_per_multiprocessor as i32,
            111 => self.reserved_shared as i32,
            11..=128 => 0, // textures, and other things that it lacks
            _ => return Err(Status::InvalidValue),
        })
    }

    /// How many blocks one multiprocessor holds, by the rules of NVIDIA's `cuda_occupancy.h`.
    pub fn resident_blocks(&self, threads: usize, registers: usize, shared: usize) -> usize {
        let warps = (self.threads_per_multiprocessor / WARP_SIZE).min(warps_with(registers));
        let shared = (shared + self.reserved_shared).next_multiple_of(self.shared_lot);
        let by_shared = self.shared_per_multiprocessor.checked_div(shared).unwrap_or(usize::MAX);
        (warps / threads.div_ceil(WARP_SIZE)).min(by_shared).min(self.blocks_per_multiprocessor)
    }
}

impl std::str::FromStr for Card {
    type Err = ();

    fn from_str(name: &str) -> Result<Self, ()> {
        match name {
            "small" => Ok(Self::SMALL),
            "h200" => Ok(Self::H200),
            _ => Err(()),
        }
    }
}

/// How many warps the register file holds when each thread needs so many registers.
pub fn warps_with(registers: usize) -> usize {
    REGISTERS / PARTITIONS / (registers.max(1) * WARP_SIZE).next_multiple_of(REGISTER_LOT) * PARTITIONS
}
