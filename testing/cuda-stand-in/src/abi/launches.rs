//! Launches.

use std::ffi::c_void;

use super::status;
use crate::Status;
use crate::driver::{Driver, Handle, Launch, Reply};
use crate::machine::{Geometry, Schedule};

/// Runs a kernel to its end on the calling thread. A fault fails this launch alone.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cuLaunchKernel(
    function: Handle,
    grid_x: u32,
    grid_y: u32,
    grid_z: u32,
    block_x: u32,
    block_y: u32,
    block_z: u32,
    dynamic_shared_bytes: u32,
    stream: Handle,
    parameters: *mut *mut c_void,
    extra: *mut *mut c_void,
) -> Status {
    if !extra.is_null() {
        return Status::NotSupported;
    }
    let geometry = Geometry {
        grid: [grid_x, grid_y, grid_z],
        block: [block_x, block_y, block_z],
        dynamic_shared_bytes: dynamic_shared_bytes as usize,
        schedule: Schedule::Plain,
    };
    // SAFETY: by the parent module's contract.
    status(|| unsafe { launch(function, geometry, stream, parameters) })
}

/// As [`cuLaunchKernel`], with all blocks resident at once, so that they can wait for each other.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cuLaunchCooperativeKernel(
    function: Handle,
    grid_x: u32,
    grid_y: u32,
    grid_z: u32,
    block_x: u32,
    block_y: u32,
    block_z: u32,
    dynamic_shared_bytes: u32,
    stream: Handle,
    parameters: *mut *mut c_void,
) -> Status {
    let geometry = Geometry {
        grid: [grid_x, grid_y, grid_z],
        block: [block_x, block_y, block_z],
        dynamic_shared_bytes: dynamic_shared_bytes as usize,
        schedule: Schedule::Cooperative,
    };
    // SAFETY: by the parent module's contract.
    status(|| unsafe { launch(function, geometry, stream, parameters) })
}

/// `parameters` must be null or hold a pointer for each of the kernel's parameters, null or to a value of its size.
unsafe fn launch(function: Handle, geometry: Geometry, stream: Handle, parameters: *mut *mut c_void) -> Reply {
    let device = Driver::current()?;
    let layout = &device.function(function)?.entry.parameters;
    let mut arguments = vec![0; layout.bytes()];
    for (index, region) in layout.regions().iter().enumerate() {
        // SAFETY: the caller vouches that there is a pointer for each parameter.
        let value = if parameters.is_null() { std::ptr::null_mut() } else { unsafe { parameters.add(index).read() } };
        if value.is_null() {
            return Err(Status::InvalidValue);
        }
        let place = &mut arguments[region.stored_at..][..region.bytes];
        // SAFETY: and that each points to a value of that parameter's size.
        unsafe { place.as_mut_ptr().copy_from_nonoverlapping(value.cast(), place.len()) };
    }
    device.launch(Launch { function, geometry, arguments }, stream)
}
