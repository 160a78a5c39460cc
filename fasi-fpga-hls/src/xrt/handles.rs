//! Owners of XRT's handles. Each holds a live handle from its creation to its drop, and keeps its device open.
#![allow(unsafe_code)]

use std::ffi::{CStr, c_int, c_uint};
use std::sync::Arc;

use super::XrtError;
use super::api::{Api, Handle, NO_BUFFER_FLAGS, STATE_COMPLETED, SYNC_FROM_DEVICE, SYNC_TO_DEVICE, Uuid};

/// A handle that is not null.
#[derive(Debug)]
struct Live(Handle);

// SAFETY: a handle is a key to a table that XRT guards with a mutex, and belongs to no thread.
unsafe impl Send for Live {}
// SAFETY: as above. Buffers and runs change only through `&mut`, and `Card` lets one thread at a time program a device.
unsafe impl Sync for Live {}

impl Live {
    fn new(handle: Handle) -> Option<Live> {
        (!handle.is_null()).then_some(Live(handle))
    }
}

/// XRT's failures are negative or positive, by function and release.
fn check(code: c_int, action: &'static str) -> Result<(), XrtError> {
    if code == 0 { Ok(()) } else { Err(XrtError::Call { action, code }) }
}

#[derive(Debug)]
pub(super) struct Device {
    api: Api,
    handle: Live,
}

impl Device {
    pub fn open(api: Api, index: usize) -> Result<Device, XrtError> {
        // SAFETY: any index is allowed; one without a card gives null.
        let handle = c_uint::try_from(index).ok().and_then(|index| Live::new(unsafe { (api.device_open)(index) }));
        Ok(Device { api, handle: handle.ok_or(XrtError::NoCard { index })? })
    }

    /// Gives the identity of the loaded xclbin, or XRT's code.
    pub fn program(&self, xclbin: &CStr) -> Result<Uuid, c_int> {
        let mut uuid = Uuid::default();
        // SAFETY: the handle is live, the path ends in NUL, and XRT writes the 16 bytes of a `Uuid`.
        let code = unsafe {
            match (self.api.device_load)(self.handle.0, xclbin.as_ptr()) {
                0 => (self.api.device_uuid)(self.handle.0, &mut uuid),
                code => code,
            }
        };
        if code == 0 { Ok(uuid) } else { Err(code) }
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        // SAFETY: the handle is live, and everything made from it has been dropped.
        unsafe { (self.api.device_close)(self.handle.0) };
    }
}

#[derive(Debug)]
pub(super) struct ComputeUnit {
    device: Arc<Device>,
    handle: Live,
}

impl ComputeUnit {
    pub fn open_exclusive(device: &Arc<Device>, xclbin: &Uuid, name: &CStr) -> Option<ComputeUnit> {
        // SAFETY: the handle is live, XRT reads the 16 bytes of a `Uuid`, and the name ends in NUL.
        let handle = Live::new(unsafe { (device.api.kernel_open)(device.handle.0, xclbin, name.as_ptr()) })?;
        Some(ComputeUnit { device: Arc::clone(device), handle })
    }

    fn memory_group(&self, port: u8) -> Result<u32, XrtError> {
        // SAFETY: the handle is live, and XRT checks the index.
        let code = unsafe { (self.device.api.kernel_group)(self.handle.0, port.into()) };
        u32::try_from(code).map_err(|_| XrtError::Call { action: "find the memory of the kernel's two ports", code })
    }
}

impl Drop for ComputeUnit {
    fn drop(&mut self) {
        // SAFETY: the handle is live and is not used again.
        unsafe { (self.device.api.kernel_close)(self.handle.0) };
    }
}

/// Words in the card's memory, with a copy on the host.
#[derive(Debug)]
pub(super) struct Buffer {
    device: Arc<Device>,
    handle: Live,
    name: &'static str,
    capacity: usize,
}

impl Buffer {
    /// Allocates in the memory that the kernel's `port` is wired to.
    pub fn allocate(kernel: &ComputeUnit, port: u8, name: &'static str, words: usize) -> Result<Buffer, XrtError> {
        let device = &kernel.device;
        let group = kernel.memory_group(port)?;
        // XRT refuses an empty buffer.
        let bytes = words.max(1).checked_mul(size_of::<u32>());
        // SAFETY: the handle is live, and XRT checks the size and the group.
        let allocate = |bytes| unsafe { (device.api.buffer_allocate)(device.handle.0, bytes, NO_BUFFER_FLAGS, group) };
        let handle = bytes.map(allocate).and_then(Live::new).ok_or(XrtError::Allocation { buffer: name, words })?;
        Ok(Buffer { device: Arc::clone(device), handle, name, capacity: words })
    }

    pub fn check_holds(&self, words: usize) -> Result<(), XrtError> {
        if words > self.capacity {
            return Err(XrtError::TooLong { buffer: self.name, words, capacity: self.capacity });
        }
        Ok(())
    }

    pub fn send(&mut self, words: &[u32]) -> Result<(), XrtError> {
        self.check_holds(words.len())?;
        if words.is_empty() {
            return Ok(());
        }
        let api = &self.device.api;
        let bytes = size_of_val(words);
        // SAFETY: the handle is live, and both the slice and the buffer hold `bytes`.
        unsafe {
            check((api.buffer_write)(self.handle.0, words.as_ptr().cast(), bytes, 0), "write a buffer")?;
            check((api.buffer_sync)(self.handle.0, SYNC_TO_DEVICE, bytes, 0), "copy a buffer to the card")
        }
    }

    pub fn fetch(&mut self, words: &mut [u32]) -> Result<(), XrtError> {
        self.check_holds(words.len())?;
        if words.is_empty() {
            return Ok(());
        }
        let api = &self.device.api;
        let bytes = size_of_val(words);
        // SAFETY: the handle is live, both the slice and the buffer hold `bytes`, and any bytes make a `u32`.
        unsafe {
            check((api.buffer_sync)(self.handle.0, SYNC_FROM_DEVICE, bytes, 0), "copy a buffer from the card")?;
            check((api.buffer_read)(self.handle.0, words.as_mut_ptr().cast(), bytes, 0), "read a buffer")
        }
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        // SAFETY: the handle is live, and no run is under way: `Run::execute` borrows its buffers until it has waited.
        unsafe { (self.device.api.buffer_free)(self.handle.0) };
    }
}

/// A command that starts a kernel, reused from call to call.
#[derive(Debug)]
pub(super) struct Run {
    device: Arc<Device>,
    handle: Live,
}

impl Run {
    pub fn open(kernel: &ComputeUnit) -> Result<Run, XrtError> {
        // SAFETY: the handle is live.
        let handle = Live::new(unsafe { (kernel.device.api.run_open)(kernel.handle.0) });
        let handle = handle.ok_or(XrtError::Call { action: "prepare a run of the kernel", code: -1 })?;
        Ok(Run { device: Arc::clone(&kernel.device), handle })
    }

    /// Gives each port its buffer, starts the kernel and waits for its end.
    pub fn execute(&mut self, ports: &[(u8, &Buffer)]) -> Result<(), XrtError> {
        let api = &self.device.api;
        for &(port, buffer) in ports {
            // SAFETY: both handles are live, and a pointer argument takes one buffer handle from the variadic list.
            let code = unsafe { (api.run_set_argument)(self.handle.0, port.into(), buffer.handle.0) };
            check(code, "set an argument of the kernel")?;
        }
        // SAFETY: the handle is live, and the buffers are borrowed until the wait is over.
        let state = unsafe {
            check((api.run_start)(self.handle.0), "start the kernel")?;
            (api.run_wait)(self.handle.0)
        };
        if state == STATE_COMPLETED { Ok(()) } else { Err(XrtError::Run { state }) }
    }
}

impl Drop for Run {
    fn drop(&mut self) {
        // SAFETY: the handle is live and is not used again.
        unsafe { (self.device.api.run_close)(self.handle.0) };
    }
}
