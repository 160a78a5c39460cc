//! Checks and measurements of a device that are not searches.

use crate::accelerator::Accelerator;
use crate::buffers::{Buffers, Need};
use crate::errors::failure;
use crate::kernels::{self, entry};
use crate::link::link;
use fasi_core::platform::device::Properties;
use fasi_core::{Error, Rng};
use fasi_lang::group::WARP;
use fasi_lang::group::handle::Scalars;
use std::time::{Duration, Instant};

const GROUPS: usize = 5;
const WIDTH: usize = 64;
/// Far larger than any cache.
const COPY_BYTES: u64 = 512 << 20;
const COPIES: usize = 5;

impl Accelerator {
    /// Checks shuffles, barriers and every atomic against sums made here.
    pub fn check_group_profile(&self) -> Result<(), Error> {
        let mut rng = Rng::new(1);
        let words: Vec<u32> = (0..GROUPS * WIDTH).map(|_| rng.u32()).collect();
        let scalars = Scalars::<f32>::default();
        let kernel = self.compile(&link(entry::PROBE, self.properties(), Some(WIDTH), &scalars, &[]))?;
        let mut buffers = Buffers::new(self.device());
        buffers.reserve(&[Need::of(kernels::PREFIX_SUMS, words.len() as u128)], || "a test".to_owned())?;
        buffers.store(kernels::WORDS, &words)?;
        buffers.store(kernels::TALLIES, &[0, u32::MAX, 0, 0, 0])?;
        kernel.bind(&buffers, &scalars).enqueue(GROUPS, WIDTH)?;

        let prefix_sum =
            |slot: usize| words[slot - slot % WARP as usize..=slot].iter().map(|word| u64::from(*word)).sum();
        if !buffers.read(kernels::PREFIX_SUMS, words.len())?.into_iter().eq((0..words.len()).map(prefix_sum)) {
            return Err(failure("shuffles gave wrong prefix sums"));
        }
        let tallies = buffers.read(kernels::TALLIES, 5)?;
        let sum = words.iter().fold(0, |sum: u32, word| sum.wrapping_add(*word));
        let extremes = (words.iter().min(), words.iter().max());
        // Every word but the last to arrive is displaced once.
        if tallies[0] != sum
            || extremes != (tallies.get(1), tallies.get(2))
            || tallies[3].wrapping_add(tallies[4]) != sum
        {
            return Err(failure("atomics gave wrong tallies"));
        }
        Ok(())
    }

    /// The bytes read and written in a second by the driver's own copy between two buffers, at best.
    pub fn copy_bandwidth(&self) -> Result<f64, Error> {
        let device = self.device();
        let Properties { memory, largest_buffer, .. } = self.properties();
        let bytes = COPY_BYTES.min(memory / 4).min(*largest_buffer) as usize;
        let mut from = device.allocate(bytes)?;
        let mut to = device.allocate(bytes)?;
        from.clear()?;
        let mut shortest = Duration::MAX;
        for _ in 0..COPIES {
            device.finish()?;
            let started = Instant::now();
            to.copy_from(&*from)?;
            device.finish()?;
            shortest = shortest.min(started.elapsed());
        }
        Ok(2.0 * bytes as f64 / shortest.as_secs_f64())
    }
}
