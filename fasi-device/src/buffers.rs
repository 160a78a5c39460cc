//! A search's buffers, under their names in the group code.

use crate::Accelerator;
use crate::device::{Buffer, Properties};
use bytemuck::Pod;
use fasi_core::Error;
use fasi_core::platform::require;
use std::collections::BTreeMap;
use std::time::{Duration, Instant};

/// A buffer's name, and the bytes that it must hold.
pub type Need = (&'static str, u128);

/// Buffers on one device.
pub struct Buffers {
    accelerator: Accelerator,
    held: BTreeMap<&'static str, (usize, Box<dyn Buffer>)>,
    /// The time spent in `write` and `read`.
    pub transfer: Duration,
}

impl Buffers {
    /// With none yet.
    pub fn new(accelerator: &Accelerator) -> Buffers {
        Buffers { accelerator: accelerator.clone(), held: BTreeMap::new(), transfer: Duration::ZERO }
    }

    /// Fails, naming `purpose`, if these and the other buffers cannot all be on the device.
    pub fn check_fits(&self, needs: &[Need], purpose: impl Fn() -> String) -> Result<(), Error> {
        let Properties { name, memory, largest_buffer, .. } = self.accelerator.properties();
        let others = self.held.iter().filter(|(held, _)| needs.iter().all(|(needed, _)| needed != *held));
        let sizes = others.map(|(_, (bytes, _))| *bytes as u128).chain(needs.iter().map(|(_, bytes)| *bytes));
        let (total, largest) = sizes.fold((0, 0), |(total, largest), bytes| (total + bytes, bytes.max(largest)));
        let mib = |bytes: u128| bytes.div_ceil(1 << 20);
        require!(
            total <= (*memory).into(),
            "too little device memory for {}: it needs {} MiB, and {name} has {} MiB",
            purpose(),
            mib(total),
            memory >> 20
        );
        require!(
            largest <= (*largest_buffer).into(),
            "too little device memory for {}: it needs {} MiB in one buffer, and {name} allows {} MiB",
            purpose(),
            mib(largest),
            largest_buffer >> 20
        );
        Ok(())
    }

    /// Replaces each buffer that is too short. The new one holds nothing in particular.
    pub fn reserve(&mut self, needs: &[Need], purpose: impl Fn() -> String) -> Result<(), Error> {
        self.check_fits(needs, purpose)?;
        for (name, bytes) in needs {
            // Drivers refuse an empty buffer.
            let bytes = (*bytes as usize).max(8);
            if self.held.get(name).is_none_or(|(held, _)| *held < bytes) {
                self.held.remove(name);
                self.held.insert(name, (bytes, self.accelerator.device().allocate(bytes)?));
            }
        }
        Ok(())
    }

    /// For [`Kernel::bind`](crate::Kernel::bind).
    pub fn all(&self) -> Vec<(&'static str, &dyn Buffer)> {
        self.held.iter().map(|(name, (_, buffer))| (*name, &**buffer)).collect()
    }

    /// One that has been reserved.
    pub fn get(&mut self, name: &str) -> &mut dyn Buffer {
        &mut *self.held.get_mut(name).expect("a buffer is reserved before it is used").1
    }

    /// Replaces the first elements.
    pub fn write<E: Pod>(&mut self, name: &str, elements: &[E]) -> Result<(), Error> {
        let started = Instant::now();
        if !elements.is_empty() {
            self.get(name).write(bytemuck::cast_slice(elements))?;
        }
        self.transfer += started.elapsed();
        Ok(())
    }

    /// Makes room for these elements, and writes them.
    pub fn store<E: Pod>(&mut self, name: &'static str, elements: &[E]) -> Result<(), Error> {
        self.reserve(&[(name, size_of_val(elements) as u128)], || format!("the {name}"))?;
        self.write(name, elements)
    }

    /// The first elements, once all that was queued is done.
    pub fn read<E: Pod>(&mut self, name: &str, count: usize) -> Result<Vec<E>, Error> {
        let (started, mut elements) = (Instant::now(), vec![E::zeroed(); count]);
        self.get(name).read(bytemuck::cast_slice_mut(&mut elements))?;
        self.transfer += started.elapsed();
        Ok(elements)
    }
}
