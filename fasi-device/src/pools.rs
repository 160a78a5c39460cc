//! An objective's data and scratch space on the device, as [`Packed`] lays them out.

use crate::buffers::{Buffers, Need};
use crate::kernels;
use bytemuck::Pod;
use fasi_core::platform::{BoundKernel, Trap, require};
use fasi_core::{Error, Real};
use fasi_lang::Column;
use fasi_lang::group::{Extent, Packed};
use fasi_lang::ir::Site;

/// Why an evaluation on the device has no value.
#[derive(Clone, Copy)]
pub enum Fault {
    /// The objective failed.
    Trap(Trap),
    /// The n-th extent must hold this many elements.
    Outgrown(usize, u64),
}

pub struct Pools {
    pub packed: Packed,
}

impl Pools {
    /// Reads the word that `kernels/objective.rs` makes of a fault.
    pub fn fault(&self, word: u64) -> Option<Fault> {
        let site = Site((word as u32).checked_sub(1)?);
        let is_outgrown = |extent: &Extent| matches!(extent, Extent::Scratch { outgrown, .. } if *outgrown == site);
        Some(match self.packed.extents.iter().position(is_outgrown) {
            Some(extent) => Fault::Outgrown(extent, word >> 32),
            None => Fault::Trap(Trap { site, member: None }),
        })
    }

    /// Makes a scratch array long enough, if the device has room for that. Then `upload` again.
    pub fn grow<T>(&mut self, extent: usize, wanted: u64, slots: usize, buffers: &Buffers<T>) -> Result<(), Error> {
        let Extent::Scratch { capacity, .. } = self.packed.extents[extent] else { return Ok(()) };
        if wanted <= capacity {
            return Ok(());
        }
        self.set_capacity(extent, wanted.max(2 * capacity));
        let fits = buffers.check_fits(&self.scratch_needs(slots), || scratch_purpose(slots));
        fits.inspect_err(|_| self.set_capacity(extent, capacity))
    }

    fn set_capacity(&mut self, extent: usize, new: u64) {
        if let Extent::Scratch { capacity, .. } = &mut self.packed.extents[extent] {
            *capacity = new;
        }
    }

    fn scratch_needs<T>(&self, slots: usize) -> [Need<T>; 2] {
        let mut elements = [0, 0];
        for extent in &self.packed.extents {
            if let Extent::Scratch { ty, capacity, .. } = extent {
                elements[usize::from(ty.is_wide())] += u128::from(*capacity);
            }
        }
        let [narrow, wide] = elements.map(|elements| (elements + u128::from(elements > 0)) * slots as u128);
        [Need::of(kernels::NARROW_SCRATCH, narrow), Need::of(kernels::WIDE_SCRATCH, wide)]
    }

    /// Copies the data of each run, and makes scratch space for all their `slots` threads.
    pub fn upload<T: Real>(
        &self,
        objectives: &[&BoundKernel<T>],
        slots: usize,
        buffers: &mut Buffers<T>,
    ) -> Result<(), Error> {
        let mut narrow_data = vec![0u32];
        let mut wide_data = vec![0u64];
        let mut extents: Vec<[u64; 2]> = Vec::new();
        // What each extent held for the run before, since runs that differ in their seeds share their data.
        let mut previous: Vec<Option<(&Column, [u64; 2])>> = vec![None; self.packed.extents.len()];
        for objective in objectives {
            let mut scratch_ends = [1, 1];
            for (extent, previous) in self.packed.extents.iter().zip(&mut previous) {
                let column = match extent {
                    Extent::Data(column) => &objective.data[*column],
                    Extent::Table(column) => column,
                    Extent::Scratch { ty, capacity, .. } => {
                        let end = &mut scratch_ends[usize::from(ty.is_wide())];
                        extents.push([std::mem::replace(end, *end + capacity), *capacity]);
                        continue;
                    }
                };
                let known = previous.filter(|(last, _)| std::ptr::eq(*last, column) || *last == column);
                let place = known.map(|(_, place)| place).unwrap_or_else(|| {
                    if column.ty().is_wide() {
                        append(&mut wide_data, column)
                    } else {
                        append(&mut narrow_data, column)
                    }
                });
                *previous = Some((column, place));
                extents.push(place);
            }
        }
        let fits = |[start, len]: &[u64; 2]| *len <= Packed::LONGEST_COLUMN && start + len <= Packed::LONGEST_POOL;
        require!(
            extents.iter().all(fits),
            "a device takes at most {} numbers of data in a column, and {} in all",
            Packed::LONGEST_COLUMN,
            Packed::LONGEST_POOL
        );
        let extents = extents.as_flattened();
        let data = [
            Need::of(kernels::EXTENTS, extents.len() as u128),
            Need::of(kernels::NARROW_DATA, narrow_data.len() as u128),
            Need::of(kernels::WIDE_DATA, wide_data.len() as u128),
        ];
        buffers.reserve(&data, || "the objective's data".to_owned())?;
        let scratch @ [narrow_scratch, wide_scratch] = self.scratch_needs(slots);
        buffers.reserve(&scratch, || scratch_purpose(slots))?;
        if extents.is_empty() {
            return Ok(());
        }
        buffers.write(kernels::EXTENTS, extents)?;
        buffers.write(kernels::NARROW_DATA, &narrow_data)?;
        buffers.write(kernels::WIDE_DATA, &wide_data)?;
        if narrow_scratch.bytes > 0 {
            buffers.clear(kernels::NARROW_SCRATCH)?;
        }
        if wide_scratch.bytes > 0 {
            buffers.clear(kernels::WIDE_SCRATCH)?;
        }
        Ok(())
    }
}

/// Adds a column's bits to the pool of its width, and gives its start and its length there.
fn append<Word: Pod>(pool: &mut Vec<Word>, column: &Column) -> [u64; 2] {
    let start = pool.len();
    pool.extend_from_slice(bytemuck::cast_slice(column.as_bytes()));
    [start as u64, column.len() as u64]
}

fn scratch_purpose(slots: usize) -> String {
    format!("the objective's arrays and `Vec`s, of which each of {slots} threads has its own")
}
