//! Allocating, copying and filling device memory.

use std::ffi::c_void;

use super::{answer, status};
use crate::Status;
use crate::driver::{Driver, Reply, Streams};
use crate::memory::Heap;

/// The current device's memory, unless a capture forbids allocating and freeing.
fn heap() -> Reply<&'static Heap> {
    let device = Driver::current()?;
    device.with_streams(Streams::check_allocation).map(|()| &device.heap)
}

/// Allocates uninitialised memory, aligned to 256 bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cuMemAlloc_v2(address: *mut u64, bytes: usize) -> Status {
    let allocate = || {
        let heap = heap()?;
        if bytes == 0 { Err(Status::InvalidValue) } else { heap.allocate(bytes).ok_or(Status::OutOfMemory) }
    };
    // SAFETY: by the parent module's contract.
    unsafe { answer(address, allocate) }
}

/// Frees an allocation.
#[unsafe(no_mangle)]
pub extern "C" fn cuMemFree_v2(address: u64) -> Status {
    status(|| if heap()?.free(address) || address == 0 { Ok(()) } else { Err(Status::InvalidValue) })
}

/// Gives the free and the total memory of the current device.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cuMemGetInfo_v2(free: *mut usize, total: *mut usize) -> Status {
    // SAFETY: by the parent module's contract.
    unsafe {
        match answer(free, || Ok(Driver::current()?.heap.free_bytes())) {
            Status::Success => answer(total, || Ok(Driver::current()?.heap.capacity)),
            failure => failure,
        }
    }
}

/// Copies from the host to the device.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cuMemcpyHtoD_v2(destination: u64, source: *const c_void, bytes: usize) -> Status {
    status(|| {
        let device = Driver::current()?;
        let source = match bytes {
            0 => &[],
            _ if source.is_null() => return Err(Status::InvalidValue),
            // SAFETY: `source` is not null, so by the parent module's contract it holds `bytes` bytes.
            _ => unsafe { std::slice::from_raw_parts(source.cast(), bytes) },
        };
        device.copy_from_host(destination, source)
    })
}

/// Copies from the device to the host. Bytes that nothing has written are a fault.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cuMemcpyDtoH_v2(destination: *mut c_void, source: u64, bytes: usize) -> Status {
    status(|| {
        let device = Driver::current()?;
        if destination.is_null() && bytes != 0 {
            return Err(Status::InvalidValue);
        }
        // SAFETY: by the parent module's contract `destination` holds `bytes` bytes, which is the length of `contents`.
        device.copy_to_host(source, bytes, |contents| unsafe {
            destination.cast::<u8>().copy_from_nonoverlapping(contents.as_ptr(), contents.len());
        })
    })
}

/// Copies within the device.
#[unsafe(no_mangle)]
pub extern "C" fn cuMemcpyDtoD_v2(destination: u64, source: u64, bytes: usize) -> Status {
    status(|| Driver::current()?.copy_within(destination, source, bytes))
}

/// Fills `count` bytes.
#[unsafe(no_mangle)]
pub extern "C" fn cuMemsetD8_v2(address: u64, value: u8, count: usize) -> Status {
    status(|| Driver::current()?.fill(address, [value], count))
}

/// Fills `count` aligned 32-bit words.
#[unsafe(no_mangle)]
pub extern "C" fn cuMemsetD32_v2(address: u64, value: u32, count: usize) -> Status {
    status(|| Driver::current()?.fill(address, value.to_le_bytes(), count))
}
