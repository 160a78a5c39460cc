//! Streams, and the graphs that they capture.

use super::{answer, status};
use crate::Status;
use crate::driver::{Driver, Handle};

/// Creates a stream, which with the flag 1 does not block the legacy stream.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cuStreamCreateWithPriority(stream: *mut Handle, flags: u32, _priority: i32) -> Status {
    // SAFETY: by the parent module's contract.
    unsafe { answer(stream, || Driver::current()?.with_streams(|streams| streams.create(flags))) }
}

/// Checks that a stream may be waited for. No work is ever outstanding.
#[unsafe(no_mangle)]
pub extern "C" fn cuStreamSynchronize(stream: Handle) -> Status {
    status(|| Driver::current()?.with_streams(|streams| streams.use_now(stream)))
}

/// Destroys a stream.
#[unsafe(no_mangle)]
pub extern "C" fn cuStreamDestroy_v2(stream: Handle) -> Status {
    status(|| Driver::current()?.with_streams(|streams| streams.destroy(stream)))
}

/// Makes a stream record its launches rather than run them.
#[unsafe(no_mangle)]
pub extern "C" fn cuStreamBeginCapture_v2(stream: Handle, mode: u32) -> Status {
    status(|| Driver::current()?.with_streams(|streams| streams.begin_capture(stream, mode)))
}

/// Ends a capture, and gives its graph, or on failure null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cuStreamEndCapture(stream: Handle, graph: *mut Handle) -> Status {
    // SAFETY: by the parent module's contract.
    unsafe {
        _ = answer(graph, || Ok(0));
        answer(graph, || Driver::current()?.end_capture(stream))
    }
}

/// Makes an executable graph, which outlives the graph.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cuGraphInstantiateWithFlags(executable: *mut Handle, graph: Handle, flags: u64) -> Status {
    // SAFETY: by the parent module's contract.
    unsafe { answer(executable, || Driver::current()?.instantiate(graph, flags)) }
}

/// Runs a graph's kernels in order, up to the first fault.
#[unsafe(no_mangle)]
pub extern "C" fn cuGraphLaunch(executable: Handle, stream: Handle) -> Status {
    status(|| Driver::current()?.launch_graph(executable, stream))
}

/// Destroys an executable graph.
#[unsafe(no_mangle)]
pub extern "C" fn cuGraphExecDestroy(executable: Handle) -> Status {
    status(|| Driver::current()?.destroy_executable(executable))
}

/// Destroys a graph.
#[unsafe(no_mangle)]
pub extern "C" fn cuGraphDestroy(graph: Handle) -> Status {
    status(|| Driver::current()?.destroy_graph(graph))
}
