//! Checks and measurements of a device that are not searches.

use crate::buffers::Buffers;
use crate::device::{Properties, failure};
use crate::{Accelerator, programs};
use fasi_core::{Error, Rng};
use fasi_lang::group::{Program, WARP};
use fasi_lang::ir::Type;
use std::time::{Duration, Instant};

const GROUPS: usize = 5;
const WIDTH: usize = 64;
/// Far larger than any cache.
const COPY_BYTES: u64 = 512 << 20;
const COPIES: usize = 5;

impl Accelerator {
    /// The kernel of [`Accelerator::check_group_profile`].
    pub fn probe_program(device: &Properties) -> Program {
        programs::link(("probe", Type::F32), device, Some(WIDTH), &[], &[])
    }

    /// Checks shuffles, barriers and every atomic against sums made here.
    pub fn check_group_profile(&self) -> Result<(), Error> {
        let mut rng = Rng::new(1);
        let words: Vec<u32> = (0..GROUPS * WIDTH).map(|_| rng.u32()).collect();
        let (kernel, mut buffers) = (self.compile(&Accelerator::probe_program(self.properties()))?, Buffers::new(self));
        let needs = [("words", 4 * words.len() as u128), ("prefix_sums", 8 * words.len() as u128), ("tallies", 4 * 5)];
        buffers.reserve(&needs, || "a test".to_owned())?;
        buffers.write("words", &words)?;
        buffers.write("tallies", &[0, u32::MAX, 0, 0, 0])?;
        kernel.bind(&buffers.all(), &[]).enqueue(GROUPS, WIDTH)?;

        let prefix_sum =
            |slot: usize| words[slot - slot % WARP as usize..=slot].iter().map(|word| u64::from(*word)).sum();
        if !buffers.read::<u64>("prefix_sums", words.len())?.into_iter().eq((0..words.len()).map(prefix_sum)) {
            return Err(failure("shuffles gave wrong prefix sums"));
        }
        let (tallies, sum) =
            (buffers.read::<u32>("tallies", 5)?, words.iter().fold(0, |sum: u32, word| sum.wrapping_add(*word)));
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
        let (device, Properties { memory, largest_buffer, .. }) = (self.device(), self.properties());
        let bytes = COPY_BYTES.min(memory / 4).min(*largest_buffer) as usize;
        let (mut from, mut to) = (device.allocate(bytes)?, device.allocate(bytes)?);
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
