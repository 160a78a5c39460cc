//! Modules, functions and launches.

use std::ffi::{CStr, c_char, c_void};
use std::slice;

use super::{answer, status, write_text};
use crate::Status;
use crate::driver::{Driver, Handle, LAST_FAULT, Reply, function_attribute};
use crate::machine::Geometry;

/// Pairs of `CUjit_option`: a log's buffer, and its size.
const INFO_LOG: [u32; 2] = [3, 4];
const ERROR_LOG: [u32; 2] = [5, 6];

/// `text` must be null or end with a NUL, and outlive the result.
unsafe fn read_text<'a>(text: *const c_char) -> Reply<std::borrow::Cow<'a, str>> {
    // SAFETY: `text` is not null there, so the caller vouches for it.
    if text.is_null() { Err(Status::InvalidValue) } else { Ok(unsafe { CStr::from_ptr(text) }.to_string_lossy()) }
}

/// Loads a module from PTX text.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cuModuleLoadData(module: *mut Handle, image: *const c_void) -> Status {
    // SAFETY: by the parent module's contract.
    unsafe { answer(module, || Driver::current()?.load_module(&read_text(image.cast())?)) }
}

/// Loads a module from PTX text. Of the options, only those for the two logs have any effect.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cuModuleLoadDataEx(
    module: *mut Handle,
    image: *const c_void,
    option_count: u32,
    options: *mut u32,
    values: *mut *mut c_void,
) -> Status {
    let options = match option_count {
        0 => &[],
        _ if options.is_null() || values.is_null() => return Status::InvalidValue,
        // SAFETY: by the parent module's contract there are so many options.
        _ => unsafe { slice::from_raw_parts(options, option_count as usize) },
    };
    // SAFETY: by the parent module's contract.
    let outcome = unsafe { cuModuleLoadData(module, image) };
    let errors = if outcome == Status::InvalidPtx { LAST_FAULT.with_borrow(String::clone) } else { String::new() };
    for (log, text) in [(INFO_LOG, ""), (ERROR_LOG, &errors)] {
        if let [Some(buffer), Some(size)] = log.map(|wanted| options.iter().position(|&option| option == wanted)) {
            // SAFETY: each option has its value, and the buffer has the size that is given. That size is an
            // `unsigned` in place of a pointer, and is replaced by the length of the log.
            unsafe {
                let length =
                    write_text(text, values.add(buffer).read().cast(), values.add(size).read() as u32 as usize);
                values.add(size).write(std::ptr::without_provenance_mut(length));
            }
        }
    }
    outcome
}

/// Unloads a module.
#[unsafe(no_mangle)]
pub extern "C" fn cuModuleUnload(module: Handle) -> Status {
    status(|| Driver::current()?.unload_module(module))
}

/// Finds a kernel of a module.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cuModuleGetFunction(function: *mut Handle, module: Handle, name: *const c_char) -> Status {
    // SAFETY: by the parent module's contract.
    unsafe { answer(function, || Driver::current()?.find_kernel(module, &read_text(name)?)) }
}

/// Gives one of a kernel's attributes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cuFuncGetAttribute(value: *mut i32, attribute: i32, function: Handle) -> Status {
    // SAFETY: by the parent module's contract.
    unsafe { answer(value, || function_attribute(&*Driver::current()?.kernel(function)?, attribute)) }
}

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
    status(|| {
        let device = Driver::current()?;
        let kernel = device.kernel(function)?;
        device.check_stream(stream)?;
        if !extra.is_null() {
            return Err(Status::NotSupported);
        }
        let mut arguments = vec![0; kernel.parameters.bytes()];
        for (index, region) in kernel.parameters.regions().iter().enumerate() {
            // SAFETY: by the parent module's contract there is a pointer for each of the kernel's parameters.
            let value =
                if parameters.is_null() { std::ptr::null_mut() } else { unsafe { parameters.add(index).read() } };
            if value.is_null() {
                return Err(Status::InvalidValue);
            }
            let place = &mut arguments[region.stored_at..][..region.bytes];
            // SAFETY: and each points to a value of that parameter's size.
            unsafe { place.as_mut_ptr().copy_from_nonoverlapping(value.cast(), place.len()) };
        }
        let grid = [grid_x, grid_y, grid_z];
        let block = [block_x, block_y, block_z];
        let geometry = Geometry { grid, block, dynamic_shared_bytes: dynamic_shared_bytes as usize };
        device.launch(&kernel, geometry, &arguments)
    })
}
