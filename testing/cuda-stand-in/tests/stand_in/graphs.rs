//! Graphs made by stream capture. A capture forbids calls throughout its context, so each test has its own process.

use std::ptr::null_mut;
use std::thread;

use fasi_cuda_stand_in::Status;
use fasi_cuda_stand_in::abi::*;

use crate::support::{Buffer, Module, enter, framed, last_fault, ok, take_counters, with_variables};

const BLOCKING: u32 = 0;
const NON_BLOCKING: u32 = 1;
const THREAD_LOCAL: u32 = 1;

/// A stream, and a kernel that appends a digit to a number.
struct Bench {
    module: Module,
    number: Buffer,
    stream: usize,
}

impl Bench {
    fn new(flags: u32) -> Self {
        let append = "ld.param.u32 %r0, [blank]; ld.global.u32 %r1, [%base]; mad.lo.u32 %r1, %r1, 10, %r0;
            st.global.u32 [%base], %r1;";
        let mut bench = Self { module: Module::load(&framed(append)), number: Buffer::of(&[0u32]), stream: 0 };
        // SAFETY: the pointer is to a local.
        ok(unsafe { cuStreamCreateWithPriority(&mut bench.stream, flags, 0) });
        bench
    }

    fn capturing(flags: u32) -> Self {
        let bench = Self::new(flags);
        ok(cuStreamBeginCapture_v2(bench.stream, THREAD_LOCAL));
        bench
    }

    fn append(&self, digit: u64, blocks: u32) -> Status {
        let mut values = [self.number.0, digit];
        let mut pointers = values.each_mut().map(|value| std::ptr::from_mut(value).cast());
        let function = self.module.function("k");
        // SAFETY: the kernel has these two parameters.
        unsafe { cuLaunchKernel(function, blocks, 1, 1, 1, 1, 1, 0, self.stream, pointers.as_mut_ptr(), null_mut()) }
    }

    /// Ends the capture, and gives an executable graph.
    fn finish(&self) -> Result<usize, Status> {
        let mut graph = 1;
        let mut executable = 0;
        // SAFETY: the pointers are to locals.
        unsafe {
            let status = cuStreamEndCapture(self.stream, &mut graph);
            if status != Status::Success {
                assert_eq!(graph, 0);
                return Err(status);
            }
            ok(cuGraphInstantiateWithFlags(&mut executable, graph, 0));
        }
        ok(cuGraphDestroy(graph));
        assert_eq!(cuGraphDestroy(graph), Status::InvalidValue);
        Ok(executable)
    }
}

#[test]
fn a_graph_repeats_its_kernels_with_the_arguments_of_their_capture() {
    with_variables(&[("FASI_STAND_IN_FAIL_LAUNCH", "3")], || {
        let bench = Bench::capturing(BLOCKING);
        (1..=3).for_each(|digit| ok(bench.append(digit, 1)));
        let graph = bench.finish().unwrap();
        assert_eq!(bench.number.read::<u32>(1), [0]);
        let outcomes = [(); 3].map(|()| cuGraphLaunch(graph, bench.stream));
        assert_eq!(outcomes, [Status::Success, Status::Success, Status::LaunchFailed]);
        assert_eq!(bench.number.read::<u32>(1), [123_123]);
        let counters = take_counters();
        assert_eq!((counters.launches, counters.kernels, counters.copies_to_host), (2, 6, 2));
        ok(cuGraphExecDestroy(graph));
        assert_eq!(cuGraphLaunch(graph, bench.stream), Status::InvalidValue);
    });
}

#[test]
fn a_graph_is_checked_as_it_runs() {
    with_variables(&[], || {
        let bench = Bench::capturing(NON_BLOCKING);
        ok(bench.append(1, 2));
        let graph = bench.finish().unwrap();
        assert_eq!(cuGraphLaunch(graph, 0), Status::LaunchFailed);
        assert!(last_fault().starts_with("global-race"));
        drop(bench);
        assert_eq!(cuGraphLaunch(graph, 0), Status::InvalidHandle);
    });
}

#[test]
fn forbidden_calls_fail_and_spoil_the_capture() {
    type Call = fn(&Bench) -> Status;
    let unsupported = [Status::StreamCaptureUnsupported; 2];
    let implicit = [Status::StreamCaptureImplicit, Status::Success];
    let calls: [(Call, _); 7] = [
        (|bench| cuStreamSynchronize(bench.stream), unsupported),
        (|_| cuCtxSynchronize(), unsupported),
        (|_| cuMemFree_v2(0), unsupported),
        (|_| cuStreamSynchronize(0), implicit),
        (|bench| bench.number.try_read::<u32>(1).err().unwrap_or(Status::Success), implicit),
        (|bench| cuMemsetD32_v2(bench.number.0, 0, 1), implicit),
        (|bench| bench.module.launch("k", 1, 1, &[bench.number.0, 0]), implicit),
    ];
    with_variables(&[], || {
        for (call, outcomes) in calls {
            for (flags, expected) in [BLOCKING, NON_BLOCKING].into_iter().zip(outcomes) {
                let bench = Bench::capturing(flags);
                assert_eq!(call(&bench), expected);
                let after = if expected == Status::Success { expected } else { Status::StreamCaptureInvalidated };
                assert_eq!((bench.append(1, 1), bench.finish().err().unwrap_or(Status::Success)), (after, after));
                ok(call(&bench));
            }
        }
    });
}

#[test]
fn a_capture_is_begun_once_and_ended_by_its_own_thread() {
    with_variables(&[], || {
        let bench = Bench::new(NON_BLOCKING);
        assert_eq!(bench.finish(), Err(Status::IllegalState));
        assert_eq!(cuStreamBeginCapture_v2(0, THREAD_LOCAL), Status::StreamCaptureUnsupported);
        ok(cuStreamBeginCapture_v2(bench.stream, THREAD_LOCAL));
        assert_eq!(cuStreamBeginCapture_v2(bench.stream, THREAD_LOCAL), Status::IllegalState);
        thread::scope(|scope| {
            scope.spawn(|| {
                enter();
                Buffer::of(&[1u32]);
                assert_eq!(bench.finish(), Err(Status::StreamCaptureWrongThread));
            });
        });
        bench.finish().unwrap();
    });
}
