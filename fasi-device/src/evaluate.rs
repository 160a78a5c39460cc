//! Evaluates points that the host has chosen.

use crate::buffers::Buffers;
use crate::launch::size;
use crate::pools::{Fault, Pools};
use crate::{Accelerator, programs};
use fasi_core::platform::Bound;
use fasi_core::{Error, Real};
use fasi_lang::Inputs;
use fasi_lang::group::Packed;

pub fn evaluate<T: Real>(
    accelerator: &Accelerator,
    objective: &Bound<T>,
    positions: &[T],
    dims: usize,
    inputs: Inputs,
) -> Result<Vec<T>, Error> {
    let count = positions.len() / dims;
    if count == 0 {
        return Ok(Vec::new());
    }
    let mut pools = Pools { packed: Packed::new(objective.program.kernel(), None) };
    let kernel = accelerator.compile(&programs::evaluate(T::TYPE, &pools.packed, accelerator.properties()))?;
    let width = programs::evaluation_width(kernel.compiled.most_threads());
    let mut buffers = Buffers::new(accelerator);
    let needs = [("points", size_of_val(positions)), ("values", count * size_of::<T>()), ("faults", count * 8)];
    buffers.reserve(&needs.map(|(name, bytes)| (name, bytes as u128)), || {
        format!("{count} points in {dims} dimensions")
    })?;
    let by_dimension = (0..dims).flat_map(|dim| positions.chunks_exact(dims).map(move |point| point[dim]));
    buffers.write("points", &by_dimension.collect::<Vec<T>>())?;
    let scalars = [
        ("count", size(count)),
        ("slots", size(count)),
        ("dims", size(dims)),
        ("step_cap", inputs.step_cap.into()),
        ("given_seed", inputs.seed.into()),
        ("given_iteration", inputs.iteration.into()),
        ("first_member", inputs.member.into()),
    ];
    loop {
        pools.upload(&[objective], count, &mut buffers)?;
        kernel.bind(&buffers.all(), &scalars).enqueue(count.div_ceil(width), width)?;
        let words: Vec<u64> = buffers.read("faults", count)?;
        let mut is_whole = true;
        for (word, point) in words.into_iter().zip(positions.chunks(dims)) {
            match pools.fault(word) {
                // An earlier point that was cut short may yet fail.
                Some(Fault::Trap(trap)) if is_whole => return Err(objective.failure(trap, Some(point))),
                Some(Fault::Outgrown(extent, wanted)) => {
                    pools.grow(extent, wanted, count, &buffers)?;
                    is_whole = false;
                }
                _ => {}
            }
        }
        if is_whole {
            return buffers.read("values", count);
        }
    }
}
