//! The loader's functions that `ocl` calls on our behalf, found at run time.

#![allow(unsafe_code)]

use fasi_device::{VendorLibrary, forward, never_called};

/// Any pointer or handle.
type Pointer = *mut std::ffi::c_void;
const PLATFORM_NOT_FOUND: i32 = -1001;
const NULL: Pointer = std::ptr::null_mut();

const LIBRARY: &str = if cfg!(windows) {
    "OpenCL.dll"
} else if cfg!(target_os = "macos") {
    "/System/Library/Frameworks/OpenCL.framework/OpenCL"
} else {
    "libOpenCL.so.1"
};

// SAFETY: this is the library that the linker would otherwise have had loaded at start-up.
pub static DRIVER: VendorLibrary = unsafe { VendorLibrary::new(LIBRARY) };

forward! {
    DRIVER, PLATFORM_NOT_FOUND,
    clGetPlatformIDs(capacity: u32, platforms: Pointer, count: Pointer);
    clGetPlatformInfo(platform: Pointer, name: u32, capacity: usize, value: Pointer, size: Pointer);
    clGetDeviceIDs(platform: Pointer, kind: u64, capacity: u32, devices: Pointer, count: Pointer);
    clGetDeviceInfo(device: Pointer, name: u32, capacity: usize, value: Pointer, size: Pointer);
    clGetContextInfo(context: Pointer, name: u32, capacity: usize, value: Pointer, size: Pointer);
    clGetCommandQueueInfo(queue: Pointer, name: u32, capacity: usize, value: Pointer, size: Pointer);
    clGetProgramInfo(program: Pointer, name: u32, capacity: usize, value: Pointer, size: Pointer);
    clGetKernelInfo(kernel: Pointer, name: u32, capacity: usize, value: Pointer, size: Pointer);
    clGetProgramBuildInfo(program: Pointer, device: Pointer, name: u32, capacity: usize, value: Pointer, size: Pointer);
    clGetKernelWorkGroupInfo(kernel: Pointer, device: Pointer, name: u32, capacity: usize, value: Pointer, size: Pointer);
    clBuildProgram(program: Pointer, count: u32, devices: Pointer, options: Pointer, notify: Pointer, data: Pointer);
    clSetKernelArg(kernel: Pointer, index: u32, size: usize, value: Pointer);
    clEnqueueReadBuffer(
        queue: Pointer, buffer: Pointer, blocks: u32, offset: usize, size: usize, to: Pointer,
        waits: u32, wait_list: Pointer, event: Pointer
    );
    clEnqueueWriteBuffer(
        queue: Pointer, buffer: Pointer, blocks: u32, offset: usize, size: usize, from: Pointer,
        waits: u32, wait_list: Pointer, event: Pointer
    );
    clEnqueueFillBuffer(
        queue: Pointer, buffer: Pointer, pattern: Pointer, pattern_size: usize, offset: usize, size: usize,
        waits: u32, wait_list: Pointer, event: Pointer
    );
    clEnqueueCopyBuffer(
        queue: Pointer, from: Pointer, to: Pointer, from_offset: usize, to_offset: usize, size: usize,
        waits: u32, wait_list: Pointer, event: Pointer
    );
    clEnqueueNDRangeKernel(
        queue: Pointer, kernel: Pointer, axes: u32, offset: Pointer, global: Pointer, local: Pointer,
        waits: u32, wait_list: Pointer, event: Pointer
    );
    clFinish(queue: Pointer);
    clRetainContext(context: Pointer);
    clReleaseContext(context: Pointer);
    clReleaseCommandQueue(queue: Pointer);
    clReleaseMemObject(buffer: Pointer);
    clRetainProgram(program: Pointer);
    clReleaseProgram(program: Pointer);
    clReleaseKernel(kernel: Pointer);
}

/// Nothing calls these until a platform has been found, so the loader is there.
macro_rules! constructors {
    ($($name:ident $arguments:tt;)*) => {$(forward!(DRIVER, NULL, $name $arguments -> Pointer);)*};
}

constructors! {
    clCreateContext(properties: Pointer, count: u32, devices: Pointer, notify: Pointer, data: Pointer, error: Pointer);
    clCreateCommandQueue(context: Pointer, device: Pointer, properties: u64, error: Pointer);
    clCreateBuffer(context: Pointer, flags: u64, size: usize, host: Pointer, error: Pointer);
    clCreateProgramWithSource(context: Pointer, count: u32, texts: Pointer, lengths: Pointer, error: Pointer);
    clCreateProgramWithBinary(
        context: Pointer, count: u32, devices: Pointer, lengths: Pointer, binaries: Pointer, status: Pointer, error: Pointer
    );
    clCreateKernel(program: Pointer, name: Pointer, error: Pointer);
}

// The rest of what `ocl` names.
never_called! {
    clCompileProgram clCreateContextFromType clCreateImage clCreateKernelsInProgram clCreateProgramWithIL
    clCreateSampler clCreateSubBuffer clCreateUserEvent clEnqueueBarrierWithWaitList clEnqueueCopyBufferRect
    clEnqueueCopyBufferToImage clEnqueueCopyImage clEnqueueCopyImageToBuffer clEnqueueFillImage clEnqueueMapBuffer
    clEnqueueMapImage clEnqueueMarkerWithWaitList clEnqueueMigrateMemObjects clEnqueueNativeKernel
    clEnqueueReadBufferRect clEnqueueReadImage clEnqueueTask clEnqueueUnmapMemObject clEnqueueWriteBufferRect
    clEnqueueWriteImage clFlush clGetEventInfo clGetEventProfilingInfo clGetExtensionFunctionAddressForPlatform
    clGetImageInfo clGetKernelArgInfo clGetMemObjectInfo clGetSamplerInfo clGetSupportedImageFormats clLinkProgram
    clReleaseDevice clReleaseEvent clReleaseSampler clRetainCommandQueue clRetainDevice clRetainEvent clRetainKernel
    clRetainMemObject clRetainSampler clSetEventCallback clSetMemObjectDestructorCallback clSetUserEventStatus
    clUnloadPlatformCompiler clWaitForEvents
}
