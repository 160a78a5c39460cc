//! A search's buffers, under their handles.

use bytemuck::{Pod, Zeroable};
use fasi_core::Error;
use fasi_core::platform::device::{Buffer, Device, Properties};
use fasi_core::platform::require;
use fasi_lang::group::handle::{self, Declared};
use std::marker::PhantomData;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// The room that one buffer must have, in kernels whose `Real` is `R`.
#[derive(Clone, Copy)]
pub struct Need<R> {
    number: usize,
    /// It is wide enough for a size that no device has.
    pub(crate) bytes: u128,
    real: PhantomData<R>,
}

impl<R> Need<R> {
    /// Room for this many elements.
    pub fn of<D: Declared<R, Host: Pod>>(buffer: handle::Buffer<D>, elements: u128) -> Self {
        Need { number: buffer.number, bytes: elements * size_of::<D::Host>() as u128, real: PhantomData }
    }
}

struct Held {
    bytes: usize,
    buffer: Box<dyn Buffer>,
}

/// Buffers on one device, for kernels whose `Real` is `R`.
pub struct Buffers<R> {
    device: Arc<dyn Device>,
    /// Each is at the number of its handle.
    held: Vec<Option<Held>>,
    /// The time spent in `write` and `read`.
    pub transfer: Duration,
    allocations: u64,
    real: PhantomData<R>,
}

impl<R> Buffers<R> {
    /// With none yet.
    pub fn new(device: &Arc<dyn Device>) -> Self {
        Buffers {
            device: device.clone(),
            held: Vec::new(),
            transfer: Duration::ZERO,
            allocations: 0,
            real: PhantomData,
        }
    }

    /// Fails, naming `purpose`, if these and the other buffers cannot all be on the device.
    pub fn check_fits(&self, needs: &[Need<R>], purpose: impl Fn() -> String) -> Result<(), Error> {
        let Properties { name, memory, largest_buffer, .. } = self.device.properties();
        let others = self.held.iter().enumerate().filter(|(number, _)| needs.iter().all(|need| need.number != *number));
        let kept = others.filter_map(|(_, held)| Some(held.as_ref()?.bytes as u128));
        let sizes = kept.chain(needs.iter().map(|need| need.bytes));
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
    pub fn reserve(&mut self, needs: &[Need<R>], purpose: impl Fn() -> String) -> Result<(), Error> {
        self.check_fits(needs, purpose)?;
        for need in needs {
            if self.held.len() <= need.number {
                self.held.resize_with(need.number + 1, || None);
            }
            // Drivers refuse an empty buffer.
            let bytes = (need.bytes as usize).max(8);
            let held = &mut self.held[need.number];
            if held.as_ref().is_none_or(|held| held.bytes < bytes) {
                // The old one goes first, since there may not be room for both.
                *held = None;
                self.allocations += 1;
                *held = Some(Held { bytes, buffer: self.device.allocate(bytes)? });
            }
        }
        Ok(())
    }

    /// How often a buffer has been made or replaced. While this stays the same, so does each one's address.
    pub(crate) fn allocations(&self) -> u64 {
        self.allocations
    }

    /// The buffer whose handle has this number, if it has been reserved.
    pub(crate) fn numbered(&self, number: usize) -> Option<&dyn Buffer> {
        Some(&*self.held.get(number)?.as_ref()?.buffer)
    }

    fn reserved<D>(&mut self, buffer: handle::Buffer<D>) -> &mut dyn Buffer {
        let held = self.held.get_mut(buffer.number).and_then(Option::as_mut);
        &mut *held.expect("a buffer is reserved before it is used").buffer
    }

    /// Makes every element zero.
    pub fn clear<D>(&mut self, buffer: handle::Buffer<D>) -> Result<(), Error> {
        self.reserved(buffer).clear()
    }

    /// Replaces the first elements.
    pub fn write<D>(&mut self, buffer: handle::Buffer<D>, elements: &[D::Host]) -> Result<(), Error>
    where
        D: Declared<R, Host: Pod>,
    {
        let started = Instant::now();
        if !elements.is_empty() {
            self.reserved(buffer).write(bytemuck::cast_slice(elements))?;
        }
        self.transfer += started.elapsed();
        Ok(())
    }

    /// Makes room for these elements, and writes them.
    pub fn store<D>(&mut self, buffer: handle::Buffer<D>, elements: &[D::Host]) -> Result<(), Error>
    where
        D: Declared<R, Host: Pod>,
    {
        self.reserve(&[Need::of(buffer, elements.len() as u128)], || format!("the {}", buffer.name))?;
        self.write(buffer, elements)
    }

    /// The first elements, once all that was queued is done.
    pub fn read<D>(&mut self, buffer: handle::Buffer<D>, count: usize) -> Result<Vec<D::Host>, Error>
    where
        D: Declared<R, Host: Pod>,
    {
        let started = Instant::now();
        let mut elements = vec![D::Host::zeroed(); count];
        self.reserved(buffer).read(bytemuck::cast_slice_mut(&mut elements))?;
        self.transfer += started.elapsed();
        Ok(elements)
    }
}
