//! Evaluates points that the host has chosen.

use crate::buffers::Buffers;
use crate::launch::{Kernel, size};
use crate::pools::{Fault, Pools};
use crate::{Accelerator, programs};
use fasi_core::platform::{Bound, EvaluateOne};
use fasi_core::{Error, Real};
use fasi_lang::Inputs;
use fasi_lang::group::Packed;
use std::sync::Arc;

pub struct Evaluator {
    kernel: Arc<Kernel>,
    pools: Pools,
    buffers: Buffers,
    dims: usize,
    /// The points that the scratch space on the device is laid out for.
    slots: usize,
}

impl Evaluator {
    pub fn new<T: Real>(accelerator: &Accelerator, objective: &Bound<T>, dims: usize) -> Result<Evaluator, Error> {
        let pools = Pools { packed: Packed::new(objective.program.kernel(), None) };
        let kernel = accelerator.compile(&programs::evaluate(T::TYPE, &pools.packed, accelerator.properties()))?;
        Ok(Evaluator { kernel, pools, buffers: Buffers::new(accelerator), dims, slots: 0 })
    }
}

impl<T: Real> EvaluateOne<T> for Evaluator {
    fn evaluate(
        &mut self,
        objective: &Bound<T>,
        mut is_new: bool,
        positions: &[T],
        inputs: Inputs,
    ) -> Result<Vec<T>, Error> {
        let Evaluator { ref kernel, ref mut pools, ref mut buffers, dims, ref mut slots } = *self;
        let (count, width) = (positions.len() / dims, programs::evaluation_width(kernel.compiled.most_threads()));
        (is_new, *slots) = (is_new || count > *slots, count.max(*slots));
        let needs = [("points", size_of_val(positions)), ("values", count * size_of::<T>()), ("faults", count * 8)];
        buffers.reserve(&needs.map(|(name, bytes)| (name, bytes as u128)), || {
            format!("{count} points in {dims} dimensions")
        })?;
        let by_dimension = (0..dims).flat_map(|dim| positions.chunks_exact(dims).map(move |point| point[dim]));
        buffers.write("points", &by_dimension.collect::<Vec<T>>())?;
        let scalars = [
            ("count", size(count)),
            ("slots", size(*slots)),
            ("dims", size(dims)),
            ("step_cap", inputs.step_cap.into()),
            ("given_seed", inputs.seed.into()),
            ("given_iteration", inputs.iteration.into()),
            ("first_member", inputs.member.into()),
        ];
        loop {
            if std::mem::replace(&mut is_new, true) {
                pools.upload(&[objective], *slots, buffers)?;
            }
            kernel.bind(&buffers.all(), &scalars).enqueue(count.div_ceil(width), width)?;
            let words: Vec<u64> = buffers.read("faults", count)?;
            let mut is_whole = true;
            for (word, point) in words.into_iter().zip(positions.chunks(dims)) {
                match pools.fault(word) {
                    // An earlier point that was cut short may yet fail.
                    Some(Fault::Trap(trap)) if is_whole => return Err(objective.failure(trap, Some(point))),
                    Some(Fault::Outgrown(extent, wanted)) => {
                        pools.grow(extent, wanted, *slots, buffers)?;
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
}
