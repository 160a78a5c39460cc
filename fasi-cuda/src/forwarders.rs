//! The driver functions that we call, or that `cust` calls on our behalf, found at run time.

#![allow(unsafe_code)]

use fasi_device::{VendorLibrary, forward, never_called};

/// Any pointer or handle.
type Pointer = *mut std::ffi::c_void;
const NO_DEVICE: i32 = 100;

/// macOS has no CUDA, so there the library is never found.
const LIBRARY: &str = if cfg!(windows) {
    "nvcuda.dll"
} else if cfg!(target_os = "macos") {
    "libcuda.dylib"
} else {
    "libcuda.so.1"
};

// SAFETY: this is the library that the linker would otherwise have had loaded at start-up.
pub static DRIVER: VendorLibrary = unsafe { VendorLibrary::new(LIBRARY) };

forward! {
    DRIVER, NO_DEVICE, [seen by crate::errors::note]
    cuInit(flags: u32);
    cuDriverGetVersion(version: Pointer);
    cuGetErrorName(error: i32, name: Pointer);
    cuGetErrorString(error: i32, text: Pointer);
    cuDeviceGetCount(count: Pointer);
    cuDeviceGet(device: Pointer, ordinal: i32);
    cuDeviceGetName(name: Pointer, capacity: i32, device: i32);
    cuDeviceTotalMem_v2(bytes: Pointer, device: i32);
    cuDeviceGetAttribute(value: Pointer, attribute: u32, device: i32);
    cuDevicePrimaryCtxRetain(context: Pointer, device: i32);
    cuDevicePrimaryCtxRelease_v2(device: i32);
    cuCtxSetCurrent(context: Pointer);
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
    cuLaunchCooperativeKernel(
        function: Pointer, grid_x: u32, grid_y: u32, grid_z: u32, block_x: u32, block_y: u32, block_z: u32,
        shared_bytes: u32, stream: Pointer, parameters: Pointer
    );
    cuFuncSetAttribute(function: Pointer, attribute: i32, value: i32);
    cuOccupancyMaxActiveBlocksPerMultiprocessor(blocks: Pointer, function: Pointer, threads: i32, shared_bytes: usize);
    cuStreamBeginCapture_v2(stream: Pointer, mode: i32);
    cuStreamEndCapture(stream: Pointer, graph: Pointer);
    cuGraphInstantiateWithFlags(executable: Pointer, graph: Pointer, flags: u64);
    cuGraphLaunch(executable: Pointer, stream: Pointer);
    cuGraphExecDestroy(executable: Pointer);
    cuGraphDestroy(graph: Pointer);
}

// The rest of what `cust` names.
never_called! {
    cuArray3DCreate_v2 cuArray3DGetDescriptor_v2 cuArrayDestroy cuCtxCreate_v2 cuCtxDestroy_v2 cuCtxGetApiVersion
    cuCtxGetCacheConfig cuCtxGetCurrent cuCtxGetDevice cuCtxGetFlags cuCtxGetLimit cuCtxGetSharedMemConfig
    cuCtxGetStreamPriorityRange cuCtxPopCurrent_v2 cuCtxPushCurrent_v2 cuCtxSetCacheConfig cuCtxSetLimit
    cuCtxSetSharedMemConfig cuDestroyExternalMemory cuDevicePrimaryCtxReset_v2 cuDevicePrimaryCtxSetFlags_v2
    cuCtxSynchronize cuEventCreate cuEventDestroy_v2 cuEventElapsedTime cuEventQuery cuEventRecord cuEventSynchronize
    cuExternalMemoryGetMappedBuffer cuFuncSetCacheConfig cuFuncSetSharedMemConfig cuGraphAddKernelNode cuGraphCreate
    cuGraphDebugDotPrint cuGraphGetEdges cuGraphGetNodes cuGraphKernelNodeGetParams cuGraphNodeGetType
    cuImportExternalMemory cuLaunchHostFunc cuLinkAddData_v2 cuLinkComplete cuLinkCreate_v2 cuLinkDestroy cuMemAdvise
    cuMemAllocAsync cuMemAllocHost_v2 cuMemAllocManaged cuMemFreeAsync cuMemFreeHost cuMemGetInfo_v2 cuMemPrefetchAsync
    cuMemcpy2D_v2 cuMemcpyAtoH_v2 cuMemcpyDtoDAsync_v2 cuMemcpyDtoHAsync_v2 cuMemcpyHtoA_v2 cuMemcpyHtoDAsync_v2
    cuMemsetD16Async cuMemsetD16_v2 cuMemsetD32Async cuMemsetD32_v2 cuMemsetD8Async cuModuleGetGlobal_v2 cuModuleLoad
    cuModuleLoadData cuOccupancyAvailableDynamicSMemPerBlock
    cuOccupancyMaxPotentialBlockSize cuStreamGetFlags cuStreamGetPriority cuStreamWaitEvent cuSurfObjectCreate
    cuSurfObjectDestroy cuSurfObjectGetResourceDesc cuTexObjectCreate cuTexObjectDestroy cuTexObjectGetResourceDesc
}
