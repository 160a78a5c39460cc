//! Initialisation, devices and contexts.

use std::ffi::c_char;

use super::{answer, status, write_text};
use crate::Status;
use crate::driver::{Device, Driver, Handle, Streams};

/// CUDA 13.0.
const DRIVER_VERSION: i32 = 13_000;

/// Starts the driver, reading the `FASI_STAND_IN_*` variables on the first call.
#[unsafe(no_mangle)]
pub extern "C" fn cuInit(flags: u32) -> Status {
    status(|| if flags == 0 { Driver::initialise() } else { Err(Status::InvalidValue) })
}

/// Gives the version of CUDA that the driver claims.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cuDriverGetVersion(version: *mut i32) -> Status {
    // SAFETY: by the parent module's contract.
    unsafe { answer(version, || Ok(DRIVER_VERSION)) }
}

/// Gives the number of devices.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cuDeviceGetCount(count: *mut i32) -> Status {
    // SAFETY: by the parent module's contract.
    unsafe { answer(count, || Ok(Driver::get()?.devices.len() as i32)) }
}

/// Gives a device's handle, which is its ordinal.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cuDeviceGet(device: *mut i32, ordinal: i32) -> Status {
    // SAFETY: by the parent module's contract.
    unsafe { answer(device, || Ok(Driver::device(ordinal)?.ordinal)) }
}

/// Gives a device's name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cuDeviceGetName(name: *mut c_char, capacity: i32, device: i32) -> Status {
    status(|| {
        Driver::device(device)?;
        if name.is_null() || capacity <= 0 {
            return Err(Status::InvalidValue);
        }
        // SAFETY: by the parent module's contract.
        unsafe { write_text(Device::NAME, name.cast(), capacity as usize) };
        Ok(())
    })
}

/// Gives the size of a device's memory.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cuDeviceTotalMem_v2(bytes: *mut usize, device: i32) -> Status {
    // SAFETY: by the parent module's contract.
    unsafe { answer(bytes, || Ok(Driver::device(device)?.heap.capacity)) }
}

/// Gives one of a device's attributes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cuDeviceGetAttribute(value: *mut i32, attribute: i32, device: i32) -> Status {
    // SAFETY: by the parent module's contract.
    unsafe { answer(value, || Driver::device(device)?.card.attribute(attribute)) }
}

/// Retains a device's primary context, without making it current.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cuDevicePrimaryCtxRetain(context: *mut Handle, device: i32) -> Status {
    // SAFETY: by the parent module's contract.
    unsafe { answer(context, || Ok(Driver::device(device)?.retain())) }
}

/// Releases a device's primary context. The last release destroys all that was made in it.
#[unsafe(no_mangle)]
pub extern "C" fn cuDevicePrimaryCtxRelease_v2(device: i32) -> Status {
    status(|| Driver::device(device)?.release())
}

/// Accepts any scheduling flags, since launches are synchronous.
#[unsafe(no_mangle)]
pub extern "C" fn cuDevicePrimaryCtxSetFlags_v2(device: i32, _flags: u32) -> Status {
    status(|| Driver::device(device).map(drop))
}

/// Binds a context to the calling thread.
#[unsafe(no_mangle)]
pub extern "C" fn cuCtxSetCurrent(context: Handle) -> Status {
    status(|| Driver::set_current(context))
}

/// Gives the calling thread's context, or null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cuCtxGetCurrent(context: *mut Handle) -> Status {
    // SAFETY: by the parent module's contract.
    unsafe { answer(context, Driver::current_context) }
}

/// Gives the device of the calling thread's context.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cuCtxGetDevice(device: *mut i32) -> Status {
    // SAFETY: by the parent module's contract.
    unsafe { answer(device, || Ok(Driver::current()?.ordinal)) }
}

/// Checks that there is a context, and that none of its streams captures. No work is ever outstanding.
#[unsafe(no_mangle)]
pub extern "C" fn cuCtxSynchronize() -> Status {
    status(|| Driver::current()?.with_streams(Streams::synchronise_all))
}
