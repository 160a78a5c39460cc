//! The host's reads and writes of device memory.

use std::ops::Range;

use super::streams::NULL_STREAM;
use super::{COUNTERS, Device, Reply, Status, report};
use crate::fault::{Fault, FaultKind};
use crate::memory::Loan;

impl Device {
    pub fn copy_from_host(&self, address: u64, source: &[u8]) -> Reply {
        self.use_legacy_stream()?;
        self.overwrite(address, source.len(), |bytes| bytes.copy_from_slice(source))?;
        COUNTERS.with_borrow_mut(|counters| counters.bytes_to_device += source.len() as u64);
        Ok(())
    }

    /// Shows `deliver` the bytes, since the host's buffer may be uninitialised and so cannot be a slice.
    pub fn copy_to_host(&self, address: u64, bytes: usize, deliver: impl FnOnce(&[u8])) -> Reply {
        self.use_legacy_stream()?;
        if bytes == 0 {
            return Ok(());
        }
        let (mut loan, range) = self.borrow(address, bytes)?;
        if let Some(gap) = loan.memory.uninitialised(range.clone()).first() {
            let detail = format!("a copy to the host reads bytes {gap:?} of an allocation, which were never written");
            return Err(report(Fault { kind: FaultKind::UninitialisedMemory, detail }));
        }
        deliver(&loan.memory.bytes[range]);
        COUNTERS.with_borrow_mut(|counters| {
            counters.bytes_to_host += bytes as u64;
            counters.copies_to_host += 1;
        });
        Ok(())
    }

    /// Uninitialised bytes may be copied, and stay uninitialised.
    pub fn copy_within(&self, destination: u64, source: u64, bytes: usize) -> Reply {
        self.use_legacy_stream()?;
        if bytes == 0 {
            return Ok(());
        }
        let (contents, gaps, source_start) = {
            let (mut loan, range) = self.borrow(source, bytes)?;
            (loan.memory.bytes[range.clone()].to_vec(), loan.memory.uninitialised(range.clone()), range.start)
        };
        let (mut loan, range) = self.borrow(destination, bytes)?;
        loan.memory.bytes[range.clone()].copy_from_slice(&contents);
        loan.memory.set_initialised(range.clone(), true);
        let moved = |offset: usize| offset - source_start + range.start;
        for gap in gaps {
            loan.memory.set_initialised(moved(gap.start)..moved(gap.end), false);
        }
        Ok(())
    }

    pub fn fill<const N: usize>(&self, address: u64, element: [u8; N], count: usize) -> Reply {
        self.use_legacy_stream()?;
        let bytes = count.checked_mul(N).filter(|_| address.is_multiple_of(N as u64)).ok_or(Status::InvalidValue)?;
        self.overwrite(address, bytes, |bytes| bytes.as_chunks_mut().0.fill(element))
    }

    pub(super) fn overwrite(&self, address: u64, bytes: usize, write: impl FnOnce(&mut [u8])) -> Reply {
        if bytes != 0 {
            let (mut loan, range) = self.borrow(address, bytes)?;
            write(&mut loan.memory.bytes[range.clone()]);
            loan.memory.set_initialised(range, true);
        }
        Ok(())
    }

    fn use_legacy_stream(&self) -> Reply {
        self.with_streams(|streams| streams.use_now(NULL_STREAM))
    }

    fn borrow(&self, address: u64, bytes: usize) -> Reply<(Loan, Range<usize>)> {
        self.heap.borrow_range(address, bytes).ok_or_else(|| {
            let detail = format!("the host names {bytes} bytes at {address:#x}, which no one allocation holds");
            // The real driver refuses the call, rather than faulting on the device.
            _ = report(Fault { kind: FaultKind::OutOfRange, detail });
            Status::InvalidValue
        })
    }
}
