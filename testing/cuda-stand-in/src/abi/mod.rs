//! The exported C functions: part of the CUDA driver API, and three of the stand-in's own.
//!
//! # Safety
//!
//! The functions that take pointers ask what NVIDIA's do: each pointer is null, which is refused, or valid for what
//! the driver API reads or writes through it. Handles and device addresses are plain numbers, and are checked.

#![allow(unsafe_code)]
#![allow(clippy::missing_safety_doc, reason = "the one contract is stated above")]

mod devices;
mod kernels;
mod launches;
mod memory;
mod streams;

use std::ffi::c_char;

pub use devices::*;
pub use kernels::*;
pub use launches::*;
pub use memory::*;
pub use streams::*;

use crate::driver::{COUNTERS, LAST_FAULT, Reply, WIDEST_LAUNCH};
use crate::{Counters, Status, Width};

fn status(body: impl FnOnce() -> Reply) -> Status {
    body().err().unwrap_or(Status::Success)
}

/// Stores what `body` gives in `out`, which must be null or valid for a write.
unsafe fn answer<T>(out: *mut T, body: impl FnOnce() -> Reply<T>) -> Status {
    if out.is_null() {
        return Status::InvalidValue;
    }
    // SAFETY: `out` is not null, so the caller vouches for it.
    status(|| body().map(|value| unsafe { out.write(value) }))
}

/// Writes as much of `text` as fits before a NUL, and gives that length. `buffer` must be null or hold `capacity`.
unsafe fn write_text(text: &str, buffer: *mut u8, capacity: usize) -> usize {
    if buffer.is_null() || capacity == 0 {
        return 0;
    }
    let length = text.len().min(capacity - 1);
    // SAFETY: `length + 1 <= capacity`, and the caller's buffer cannot overlap our own text.
    unsafe {
        buffer.copy_from_nonoverlapping(text.as_ptr(), length);
        buffer.add(length).write(0);
    }
    length
}

/// Gives the name of a result code.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cuGetErrorName(code: u32, name: *mut *const c_char) -> Status {
    // SAFETY: by this module's contract.
    unsafe { answer(name, || Status::describe(code).map(|[name, _]| name.as_ptr()).ok_or(Status::InvalidValue)) }
}

/// Gives the description of a result code.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cuGetErrorString(code: u32, text: *mut *const c_char) -> Status {
    // SAFETY: by this module's contract.
    unsafe { answer(text, || Status::describe(code).map(|[_, text]| text.as_ptr()).ok_or(Status::InvalidValue)) }
}

/// Copies out the calling thread's [`Counters`], and resets them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn stand_in_take_counters(out: *mut [u64; 14]) {
    let counters = COUNTERS.take();
    // SAFETY: by this module's contract, and `Counters` is fourteen `u64` in C's layout.
    _ = unsafe { answer(out.cast::<Counters>(), || Ok(counters)) };
}

/// Copies out the [`Width`] of the calling thread's kernel run that had the most working threads, and resets it to
/// zeros.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn stand_in_take_widest_launch(out: *mut [u64; 5]) {
    let width = WIDEST_LAUNCH.take();
    // SAFETY: by this module's contract, and `Width` is five `u64` in C's layout.
    _ = unsafe { answer(out.cast::<Width>(), || Ok(width)) };
}

/// Copies out the description of the calling thread's latest fault, cut to fit and followed by a NUL. Gives the
/// number of bytes before the NUL, which is 0 if the thread has had no fault.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn stand_in_last_fault(buffer: *mut u8, capacity: usize) -> usize {
    // SAFETY: by this module's contract.
    LAST_FAULT.with_borrow(|fault| unsafe { write_text(fault, buffer, capacity) })
}
