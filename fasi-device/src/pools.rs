//! An objective's data and scratch space on the device, as [`Packed`] lays them out.

use crate::buffers::{Buffers, Need};
use fasi_core::platform::{Bound, Trap};
use fasi_core::{Error, Real};
use fasi_lang::Column;
use fasi_lang::group::{Extent, Packed};
use fasi_lang::ir::Site;

const DATA: [&str; 2] = ["narrow_data", "wide_data"];
const SCRATCH: [&str; 2] = ["narrow_scratch", "wide_scratch"];
const ELEMENT_BYTES: [usize; 2] = [4, 8];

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
    pub fn grow(&mut self, extent: usize, wanted: u64, slots: usize, buffers: &Buffers) -> Result<(), Error> {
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

    fn scratch_needs(&self, slots: usize) -> [Need; 2] {
        let mut elements = [0, 0];
        for extent in &self.packed.extents {
            if let Extent::Scratch { ty, capacity, .. } = extent {
                elements[usize::from(ty.is_wide())] += u128::from(*capacity);
            }
        }
        let with_zero = |elements: u128| elements + u128::from(elements > 0);
        [0, 1].map(|pool| (SCRATCH[pool], with_zero(elements[pool]) * (slots * ELEMENT_BYTES[pool]) as u128))
    }

    /// Copies the data of each run, and makes scratch space for all their `slots` threads.
    pub fn upload<T: Real>(&self, objectives: &[&Bound<T>], slots: usize, buffers: &mut Buffers) -> Result<(), Error> {
        let mut data = ELEMENT_BYTES.map(|bytes| vec![0u8; bytes]);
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
                    let pool = &mut data[usize::from(column.ty().is_wide())];
                    let start = pool.len() / column.ty().bytes();
                    pool.extend_from_slice(column.as_bytes());
                    [start as u64, column.len() as u64]
                });
                *previous = Some((column, place));
                extents.push(place);
            }
        }
        let contents = [("extents", bytemuck::cast_slice(&extents)), (DATA[0], &data[0][..]), (DATA[1], &data[1][..])];
        buffers.reserve(&contents.map(|(name, bytes)| (name, bytes.len() as u128)), || {
            "the objective's data".to_owned()
        })?;
        let scratch = self.scratch_needs(slots);
        buffers.reserve(&scratch, || scratch_purpose(slots))?;
        if extents.is_empty() {
            return Ok(());
        }
        contents.into_iter().try_for_each(|(name, bytes)| buffers.write(name, bytes))?;
        scratch.into_iter().filter(|(_, bytes)| *bytes > 0).try_for_each(|(name, _)| buffers.get(name).clear())
    }
}

fn scratch_purpose(slots: usize) -> String {
    format!("the objective's arrays and `Vec`s, of which each of {slots} threads has its own")
}
