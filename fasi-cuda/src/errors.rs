//! Words the driver's errors. `cust` calls every code that is newer than itself unknown, so the driver is asked.

#![allow(unsafe_code)]

use cust::error::CudaError;
use std::cell::Cell;
use std::ffi::{CStr, c_char};

unsafe extern "C" {
    fn cuGetErrorName(code: i32, name: *mut *const c_char) -> i32;
    fn cuGetErrorString(code: i32, text: *mut *const c_char) -> i32;
}

thread_local! {
    /// The code of the last call that failed in a forwarder.
    static LAST_CODE: Cell<Option<i32>> = const { Cell::new(None) };
}

/// A `CUresult` other than success.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct DriverError(i32);

pub type DriverResult<T> = Result<T, DriverError>;

impl From<CudaError> for DriverError {
    fn from(error: CudaError) -> DriverError {
        let hidden = LAST_CODE.take().filter(|_| error == CudaError::UnknownError);
        DriverError(hidden.unwrap_or(error as i32))
    }
}

/// Makes a result of a code.
pub fn check(code: i32) -> DriverResult<()> {
    if code == 0 { Ok(()) } else { Err(DriverError(code)) }
}

/// Remembers a code on its way from the driver to `cust`.
#[cfg(not(feature = "linked"))]
pub fn note(code: i32) -> i32 {
    if code != 0 {
        LAST_CODE.set(Some(code));
    }
    code
}

impl DriverError {
    pub const NO_DEVICE: DriverError = DriverError(CudaError::NoDevice as i32);
    const OUT_OF_MEMORY: DriverError = DriverError(CudaError::OutOfMemory as i32);

    fn ask(self, function: unsafe extern "C" fn(i32, *mut *const c_char) -> i32) -> Option<String> {
        let mut text = std::ptr::null();
        // SAFETY: on success the driver points at a string of its own, which lasts as long as the process.
        unsafe { (function(self.0, &raw mut text) == 0).then(|| CStr::from_ptr(text).to_string_lossy().into_owned()) }
    }
}

impl std::fmt::Display for DriverError {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.ask(cuGetErrorString).zip(self.ask(cuGetErrorName)) {
            _ if *self == DriverError::OUT_OF_MEMORY => write!(out, "too little device memory is free"),
            Some((text, name)) => write!(out, "{text} ({name})"),
            None => write!(out, "error {}, which the driver has no name for; see whether `nvidia-smi` works", self.0),
        }
    }
}
