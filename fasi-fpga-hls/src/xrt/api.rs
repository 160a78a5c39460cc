//! The functions of `libxrt_coreutil`, as `xrt_device.h`, `xrt_kernel.h` and `xrt_bo.h` declare them.
#![allow(unsafe_code)]

use std::ffi::{c_char, c_int, c_uint, c_void};
use std::path::Path;

use libloading::Library;

use super::XrtError;

pub(super) type Handle = *mut c_void;
pub(super) type Uuid = [u8; 16];

pub(super) const SYNC_TO_DEVICE: c_uint = 0;
pub(super) const SYNC_FROM_DEVICE: c_uint = 1;
pub(super) const STATE_COMPLETED: c_uint = 4;
pub(super) const NO_BUFFER_FLAGS: u64 = 0;

macro_rules! api {
    ($($field:ident = $symbol:literal: $signature:ty;)*) => {
        /// The addresses stay valid for the rest of the process.
        #[derive(Clone, Copy, Debug)]
        pub(super) struct Api {
            $(pub $field: $signature,)*
        }

        impl Api {
            fn resolve(library: &'static Library) -> Result<Api, libloading::Error> {
                // SAFETY: each type is the one that XRT's headers give the symbol, and the library is never unloaded.
                unsafe { Ok(Api { $($field: *library.get(concat!($symbol, "\0").as_bytes())?,)* }) }
            }
        }
    };
}

api! {
    device_open = "xrtDeviceOpen": unsafe extern "C" fn(c_uint) -> Handle;
    device_close = "xrtDeviceClose": unsafe extern "C" fn(Handle) -> c_int;
    device_load = "xrtDeviceLoadXclbinFile": unsafe extern "C" fn(Handle, *const c_char) -> c_int;
    device_uuid = "xrtDeviceGetXclbinUUID": unsafe extern "C" fn(Handle, *mut Uuid) -> c_int;
    kernel_open = "xrtPLKernelOpenExclusive": unsafe extern "C" fn(Handle, *const Uuid, *const c_char) -> Handle;
    kernel_close = "xrtKernelClose": unsafe extern "C" fn(Handle) -> c_int;
    kernel_group = "xrtKernelArgGroupId": unsafe extern "C" fn(Handle, c_int) -> c_int;
    buffer_allocate = "xrtBOAlloc": unsafe extern "C" fn(Handle, usize, u64, u32) -> Handle;
    buffer_free = "xrtBOFree": unsafe extern "C" fn(Handle) -> c_int;
    buffer_write = "xrtBOWrite": unsafe extern "C" fn(Handle, *const c_void, usize, usize) -> c_int;
    buffer_read = "xrtBORead": unsafe extern "C" fn(Handle, *mut c_void, usize, usize) -> c_int;
    buffer_sync = "xrtBOSync": unsafe extern "C" fn(Handle, c_uint, usize, usize) -> c_int;
    run_open = "xrtRunOpen": unsafe extern "C" fn(Handle) -> Handle;
    run_close = "xrtRunClose": unsafe extern "C" fn(Handle) -> c_int;
    run_set_argument = "xrtRunSetArg": unsafe extern "C" fn(Handle, c_int, ...) -> c_int;
    run_start = "xrtRunStart": unsafe extern "C" fn(Handle) -> c_int;
    run_wait = "xrtRunWait": unsafe extern "C" fn(Handle) -> c_uint;
}

impl Api {
    pub fn load(path: &Path) -> Result<Api, XrtError> {
        let failed = |cause: libloading::Error| XrtError::Library { path: path.into(), cause: cause.to_string() };
        // SAFETY: this runs the initialisers of the XRT that the user installed, as linking to it would.
        let library = unsafe { Library::new(path) }.map_err(failed)?;
        // XRT starts threads that outlive its handles, so its code must stay mapped.
        Api::resolve(Box::leak(Box::new(library))).map_err(failed)
    }
}
