//! An array, and the banks that it is split into.

use super::number::Scalar;

/// How one dimension is split.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Partition {
    Whole,
    Complete,
    Cyclic(u64),
    Block(u64),
}

/// What one bank can do in a clock.
#[derive(Clone, Copy)]
pub struct Ports {
    pub reads: u64,
    pub writes: u64,
    pub accesses: u64,
}

impl Ports {
    pub const DUAL: Ports = Ports { reads: 2, writes: 2, accesses: 2 };
    pub const SINGLE: Ports = Ports { reads: 1, writes: 1, accesses: 1 };

    /// The ports of one of `bind_storage`'s types.
    pub fn of_storage(storage: &str) -> Ports {
        match storage {
            "ram_1p" => Ports::SINGLE,
            "ram_2p" => Ports { writes: 1, ..Ports::DUAL },
            "ram_s2p" => Ports { accesses: 2, ..Ports::SINGLE },
            "rom_1p" => Ports { writes: 0, ..Ports::SINGLE },
            "rom_2p" => Ports { writes: 0, ..Ports::DUAL },
            _ => Ports::DUAL,
        }
    }
}

pub struct Memory {
    pub name: String,
    pub element: Scalar,
    /// Zero where the length is not known.
    pub extents: Vec<u64>,
    pub partitions: Vec<Partition>,
    pub ports: Ports,
    pub load_clocks: u64,
    pub is_argument: bool,
}

impl Memory {
    pub fn new(name: String, element: Scalar, extents: Vec<u64>) -> Memory {
        let partitions = vec![Partition::Whole; extents.len()];
        Memory { name, element, extents, partitions, ports: Ports::DUAL, load_clocks: 1, is_argument: false }
    }

    /// Whether each element is a register, with no ports to run out of.
    pub fn is_registers(&self) -> bool {
        self.partitions.iter().all(|partition| *partition == Partition::Complete)
    }

    pub fn banks_along(&self, dimension: usize) -> u64 {
        match self.partitions[dimension] {
            Partition::Whole => 1,
            Partition::Complete => self.extents[dimension],
            Partition::Cyclic(factor) | Partition::Block(factor) => factor.min(self.extents[dimension]),
        }
    }

    pub fn banks(&self) -> u64 {
        (0..self.extents.len()).map(|dimension| self.banks_along(dimension)).fold(1, u64::saturating_mul)
    }

    /// The banks that an access may reach, given those of its indices that are constant.
    pub fn banks_reached(&self, indices: impl Iterator<Item = Option<i128>>) -> Vec<u64> {
        let mut banks = vec![0];
        for (dimension, index) in indices.enumerate() {
            let count = self.banks_along(dimension);
            let extent = self.extents[dimension];
            let index = index.and_then(|index| u64::try_from(index).ok()).filter(|index| *index < extent);
            let only = index.map(|index| match self.partitions[dimension] {
                Partition::Block(_) => index / extent.div_ceil(count),
                _ => index % count,
            });
            let along = only.map_or(0..count, |bank| bank..bank + 1);
            banks = banks.iter().flat_map(|outer| along.clone().map(move |inner| outer * count + inner)).collect();
        }
        banks
    }
}
