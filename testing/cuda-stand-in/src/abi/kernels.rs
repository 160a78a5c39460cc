//! Modules and functions.

use std::ffi::{CStr, c_char, c_void};
use std::slice;

use super::{answer, status, write_text};
use crate::Status;
use crate::driver::{Driver, Handle, LAST_FAULT, Reply};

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
    unsafe { answer(value, || Driver::current()?.function(function)?.attribute(attribute)) }
}

/// Sets how much dynamic shared memory a kernel's launches may ask for.
#[unsafe(no_mangle)]
pub extern "C" fn cuFuncSetAttribute(function: Handle, attribute: i32, value: i32) -> Status {
    status(|| Driver::current()?.function(function)?.set_attribute(attribute, value))
}

/// Gives how many of a kernel's blocks one multiprocessor holds.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cuOccupancyMaxActiveBlocksPerMultiprocessor(
    blocks: *mut i32,
    function: Handle,
    threads: i32,
    dynamic_shared_bytes: usize,
) -> Status {
    let count = || {
        let function = Driver::current()?.function(function)?;
        if threads <= 0 {
            return Err(Status::InvalidValue);
        }
        Ok(function.resident_blocks(threads as usize, dynamic_shared_bytes) as i32)
    };
    // SAFETY: by the parent module's contract.
    unsafe { answer(blocks, count) }
}
