//! The driver functions that `cust` calls on our behalf, found at run time.

#![allow(unsafe_code)]

use fasi_device::{VendorLibrary, forward};

/// Any pointer or handle.
type Pointer = *mut std::ffi::c_void;
const NO_DEVICE: i32 = 100;

// SAFETY: this is the library that the linker would otherwise have had loaded at start-up.
pub static DRIVER: VendorLibrary = unsafe { VendorLibrary::new("libcuda.so.1") };

forward! {
    DRIVER, NO_DEVICE,
    cuInit(flags: u32);
    cuGetErrorString(error: i32, text: Pointer);
    cuDeviceGetCount(count: Pointer);
    cuDeviceGet(device: Pointer, ordinal: i32);
    cuDeviceGetName(name: Pointer, capacity: i32, device: i32);
    cuDeviceTotalMem_v2(bytes: Pointer, device: i32);
    cuDeviceGetAttribute(value: Pointer, attribute: u32, device: i32);
    cuDevicePrimaryCtxRetain(context: Pointer, device: i32);
    cuDevicePrimaryCtxRelease_v2(device: i32);
    cuCtxSetCurrent(context: Pointer);
    cuCtxSynchronize();
    cuStreamCreateWithPriority(stream: Pointer, flags: u32, priority: i32);
    cuStreamSynchronize(stream: Pointer);
    cuStreamDestroy_v2(stream: Pointer);
    cuMemAlloc_v2(address: Pointer, bytes: usize);
    cuMemFree_v2(address: u64);
    cuMemcpyHtoD_v2(to: u64, from: Pointer, bytes: usize);
    cuMemcpyDtoH_v2(to: Pointer, from: u64, bytes: usize);
    cuMemcpyDtoD_v2(to: u64, from: u64, bytes: usize);
    cuMemsetD8_v2(to: u64, value: u8, bytes: usize);
    cuModuleLoadDataEx(module: Pointer, image: Pointer, count: u32, options: Pointer, values: Pointer);
    cuModuleUnload(module: Pointer);
    cuModuleGetFunction(function: Pointer, module: Pointer, name: Pointer);
    cuFuncGetAttribute(value: Pointer, attribute: u32, function: Pointer);
    cuLaunchKernel(
        function: Pointer, grid_x: u32, grid_y: u32, grid_z: u32, block_x: u32, block_y: u32, block_z: u32,
        shared_bytes: u32, stream: Pointer, parameters: Pointer, extra: Pointer
    );
}
