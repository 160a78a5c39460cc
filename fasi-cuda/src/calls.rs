//! The driver's calls that `cust` does not wrap: cooperative launches, large shared memory and graphs.

#![allow(unsafe_code)]

use crate::errors::{DriverResult, check};
use cust::function::Function;
use cust::stream::Stream;
use std::cell::Cell;
use std::ffi::c_void;
use std::ptr::null_mut;

/// A handle of the driver's.
type Handle = *mut c_void;

/// Values of `CUdevice_attribute`.
pub const COOPERATIVE_LAUNCH: i32 = 95;
pub const MOST_SHARED_BYTES_ON_REQUEST: i32 = 97;
/// `CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES`.
const MOST_DYNAMIC_SHARED_BYTES: i32 = 8;
/// `CU_STREAM_NON_BLOCKING`, and `CU_STREAM_CAPTURE_MODE_THREAD_LOCAL`. With both, other threads go on undisturbed.
const NON_BLOCKING: u32 = 1;
const THREAD_LOCAL: i32 = 1;

unsafe extern "C" {
    fn cuDeviceGetAttribute(value: *mut i32, attribute: i32, device: i32) -> i32;
    fn cuFuncSetAttribute(function: Handle, attribute: i32, value: i32) -> i32;
    fn cuStreamCreateWithPriority(stream: *mut Handle, flags: u32, priority: i32) -> i32;
    fn cuStreamSynchronize(stream: Handle) -> i32;
    fn cuStreamDestroy_v2(stream: Handle) -> i32;
    fn cuStreamBeginCapture_v2(stream: Handle, mode: i32) -> i32;
    fn cuStreamEndCapture(stream: Handle, graph: *mut Handle) -> i32;
    fn cuGraphInstantiateWithFlags(executable: *mut Handle, graph: Handle, flags: u64) -> i32;
    fn cuGraphLaunch(executable: Handle, stream: Handle) -> i32;
    fn cuGraphExecDestroy(executable: Handle) -> i32;
    fn cuGraphDestroy(graph: Handle) -> i32;
    fn cuDriverGetVersion(version: *mut i32) -> i32;
    fn cuLaunchKernel(
        function: Handle,
        grid_x: u32,
        grid_y: u32,
        grid_z: u32,
        block_x: u32,
        block_y: u32,
        block_z: u32,
        shared_bytes: u32,
        stream: Handle,
        parameters: *const *mut c_void,
        extra: *mut *mut c_void,
    ) -> i32;
    fn cuLaunchCooperativeKernel(
        function: Handle,
        grid_x: u32,
        grid_y: u32,
        grid_z: u32,
        block_x: u32,
        block_y: u32,
        block_z: u32,
        shared_bytes: u32,
        stream: Handle,
        parameters: *const *mut c_void,
    ) -> i32;
}

thread_local! {
    /// The stream into which this thread's launches go while it records a graph.
    static RECORDING: Cell<Option<Handle>> = const { Cell::new(None) };
}

pub fn device_attribute(device: cust::device::Device, attribute: i32) -> DriverResult<i32> {
    let mut value = 0;
    // SAFETY: the pointer is to a local.
    check(unsafe { cuDeviceGetAttribute(&raw mut value, attribute, device.as_raw()) }).map(|()| value)
}

/// Lets a kernel be launched with more shared memory than every device gives.
pub fn allow_shared_bytes(function: &Function<'_>, bytes: u32) -> DriverResult<()> {
    // SAFETY: the function is borrowed, and so is loaded.
    check(unsafe { cuFuncSetAttribute(function.to_raw().cast(), MOST_DYNAMIC_SHARED_BYTES, bytes as i32) })
}

/// Waits for a stream, and for the default one, in which copies run. To wait for the context would spoil another thread's graph.
pub fn wait_for(stream: &Stream) -> DriverResult<()> {
    // SAFETY: the one stream is borrowed, and null names the other.
    [stream.as_inner().cast(), null_mut()]
        .into_iter()
        .try_for_each(|stream| check(unsafe { cuStreamSynchronize(stream) }))
}

/// The size of a launch.
#[derive(Clone, Copy)]
pub struct Grid {
    pub blocks: u32,
    pub threads: u32,
    pub dynamic_shared_bytes: u32,
    /// Whether all the blocks must run at once.
    pub is_cooperative: bool,
}

/// Queues a kernel, or adds it to the graph that this thread is recording.
///
/// # Safety
///
/// There must be a pointer to a value for each of the kernel's parameters.
pub unsafe fn launch(
    function: &Function<'_>,
    grid: Grid,
    stream: &Stream,
    parameters: &[*mut c_void],
) -> DriverResult<()> {
    let Grid { blocks, threads, dynamic_shared_bytes: bytes, is_cooperative } = grid;
    let function = function.to_raw().cast();
    let stream = RECORDING.get().unwrap_or(stream.as_inner().cast());
    let parameters = parameters.as_ptr();
    // SAFETY: the caller vouches for the parameters, and a kernel reaches no memory of the host's.
    check(unsafe {
        match is_cooperative {
            true => cuLaunchCooperativeKernel(function, blocks, 1, 1, threads, 1, 1, bytes, stream, parameters),
            false => cuLaunchKernel(function, blocks, 1, 1, threads, 1, 1, bytes, stream, parameters, null_mut()),
        }
    })
}

/// Whether the driver is of CUDA 11.4 or later, which has every call that a [`Recorded`] graph needs.
pub fn has_graphs() -> bool {
    let mut version = 0;
    // SAFETY: the pointer is to a local.
    unsafe { cuDriverGetVersion(&raw mut version) == 0 && version >= 11_040 }
}

/// A graph that is ready to launch. Its context must be current when it is dropped.
pub struct Recorded(Handle);

// SAFETY: the driver lets any thread use a graph, one at a time, and this type is not `Sync`.
unsafe impl Send for Recorded {}

impl Recorded {
    /// Makes a graph of the launches that `work` queues on this thread. Gives its result too.
    pub fn of<R>(work: impl FnOnce() -> R) -> DriverResult<(Recorded, R)> {
        let [mut stream, mut graph, mut executable] = [null_mut(); 3];
        // SAFETY: the pointers are to locals, and each handle is used only between its making and its destruction.
        unsafe {
            check(cuStreamCreateWithPriority(&raw mut stream, NON_BLOCKING, 0))?;
            let captured = check(cuStreamBeginCapture_v2(stream, THREAD_LOCAL)).and_then(|()| {
                RECORDING.set(Some(stream));
                let result = work();
                RECORDING.set(None);
                check(cuStreamEndCapture(stream, &raw mut graph)).map(|()| result)
            });
            cuStreamDestroy_v2(stream);
            let result = captured?;
            let instantiated = check(cuGraphInstantiateWithFlags(&raw mut executable, graph, 0));
            cuGraphDestroy(graph);
            instantiated.map(|()| (Recorded(executable), result))
        }
    }

    pub fn launch(&self, stream: &Stream) -> DriverResult<()> {
        // SAFETY: both handles are borrowed, and a kernel reaches no memory of the host's.
        check(unsafe { cuGraphLaunch(self.0, stream.as_inner().cast()) })
    }
}

impl Drop for Recorded {
    fn drop(&mut self) {
        // SAFETY: the handle is this value's own. The driver frees a graph that is running once it has ended.
        unsafe { cuGraphExecDestroy(self.0) };
    }
}
