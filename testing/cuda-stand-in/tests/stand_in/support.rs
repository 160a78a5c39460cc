//! Safe wrappers over the C ABI, and a frame for short kernels.

use std::ffi::{CString, c_void};
use std::process::Command;
use std::ptr::null_mut;
use std::thread;

use fasi_cuda_stand_in::abi::*;
use fasi_cuda_stand_in::{Counters, FaultKind, Status};

pub const HEADER: &str = ".version 6.3\n.target sm_75\n.address_size 64\n";

#[track_caller]
pub fn ok(status: Status) {
    assert_eq!(status, Status::Success, "{}", last_fault());
}

/// Makes device 0's context current on this thread. It is never released, so tests cannot destroy each other's.
pub fn enter() {
    let mut context = 0;
    ok(cuInit(0));
    // SAFETY: the pointer is to a local.
    ok(unsafe { cuDevicePrimaryCtxRetain(&mut context, 0) });
    ok(cuCtxSetCurrent(context));
}

pub const H200: (&str, &str) = ("FASI_STAND_IN_CARD", "h200");

/// Runs the calling test again in a process of its own with some variables set, and there runs `body`.
pub fn with_variables(variables: &[(&str, &str)], body: impl FnOnce()) {
    const MARK: &str = "FASI_STAND_IN_TEST_IS_ALONE";
    if std::env::var_os(MARK).is_some() {
        return body();
    }
    let mut child = Command::new(std::env::current_exe().unwrap());
    child.args(["--include-ignored", "--exact", thread::current().name().unwrap()]);
    let output = child.env(MARK, "1").envs(variables.iter().copied()).output().unwrap();
    let printed = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success() && printed.contains("1 passed"), "{printed}");
}

pub fn last_fault() -> String {
    let mut text = [0; 1024];
    // SAFETY: the capacity is the buffer's.
    let length = unsafe { stand_in_last_fault(text.as_mut_ptr(), text.len()) };
    String::from_utf8_lossy(&text[..length]).into()
}

pub fn take_counters() -> Counters {
    let mut counters = Counters::default();
    // SAFETY: `Counters` is fourteen `u64`.
    unsafe { stand_in_take_counters((&raw mut counters).cast()) };
    counters
}

/// A number with no padding, for which any bits are valid.
pub trait Plain: Copy + Default {}
impl Plain for u8 {}
impl Plain for u32 {}
impl Plain for u64 {}
impl Plain for f32 {}
impl Plain for f64 {}

/// Device memory, by its address.
pub struct Buffer(pub u64);

impl Buffer {
    pub fn uninitialised(bytes: usize) -> Self {
        enter();
        let mut address = 0;
        // SAFETY: the pointer is to a local.
        ok(unsafe { cuMemAlloc_v2(&mut address, bytes) });
        Self(address)
    }

    pub fn of<T: Plain>(values: &[T]) -> Self {
        let buffer = Self::uninitialised(size_of_val(values));
        // SAFETY: the size is the slice's.
        ok(unsafe { cuMemcpyHtoD_v2(buffer.0, values.as_ptr().cast(), size_of_val(values)) });
        buffer
    }

    pub fn try_read<T: Plain>(&self, count: usize) -> Result<Vec<T>, Status> {
        let mut values = vec![T::default(); count];
        // SAFETY: the size is the vector's, and `T` is plain.
        match unsafe { cuMemcpyDtoH_v2(values.as_mut_ptr().cast(), self.0, count * size_of::<T>()) } {
            Status::Success => Ok(values),
            failure => Err(failure),
        }
    }

    #[track_caller]
    pub fn read<T: Plain>(&self, count: usize) -> Vec<T> {
        self.try_read(count).unwrap_or_else(|_| panic!("{}", last_fault()))
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        _ = cuMemFree_v2(self.0);
    }
}

/// A module, by its handle.
pub struct Module(pub usize);

impl Module {
    /// An error is the fault's description.
    pub fn try_load(ptx: &str) -> Result<Self, String> {
        enter();
        let mut module = 0;
        let text = CString::new(ptx).unwrap();
        // SAFETY: the pointers are to a local and a C string.
        match unsafe { cuModuleLoadData(&mut module, text.as_ptr().cast()) } {
            Status::Success => Ok(Self(module)),
            Status::InvalidPtx => Err(last_fault()),
            other => panic!("{other:?}"),
        }
    }

    /// Where NVIDIA's tools are installed, this also makes sure that the test's PTX is valid.
    #[track_caller]
    pub fn load(ptx: &str) -> Self {
        if let Some(Err(complaint)) = crate::nvidia::assemble(ptx) {
            panic!("ptxas refuses the test's PTX: {complaint}\n{ptx}");
        }
        Self::try_load(ptx).unwrap()
    }

    pub fn function(&self, name: &str) -> usize {
        let mut function = 0;
        let name = CString::new(name).unwrap();
        // SAFETY: the pointers are to a local and a C string.
        ok(unsafe { cuModuleGetFunction(&mut function, self.0, name.as_ptr()) });
        function
    }

    pub fn launch(&self, name: &str, blocks: u32, threads: u32, arguments: &[u64]) -> Status {
        let arguments: Vec<_> = arguments.iter().map(std::slice::from_ref).collect();
        self.launch_shaped(name, [blocks, 1, 1], [threads, 1, 1], 0, &arguments)
    }

    pub fn launch_shaped(&self, name: &str, grid: [u32; 3], block: [u32; 3], shared: u32, values: &[&[u64]]) -> Status {
        let mut pointers: Vec<*mut c_void> = values.iter().map(|value| value.as_ptr().cast_mut().cast()).collect();
        let function = self.function(name);
        let [gx, gy, gz] = grid;
        let [bx, by, bz] = block;
        // SAFETY: each test gives its kernel a value for every parameter, at least as large as the parameter.
        unsafe { cuLaunchKernel(function, gx, gy, gz, bx, by, bz, shared, 0, pointers.as_mut_ptr(), null_mut()) }
    }

    /// Launches a kernel cooperatively on the null stream.
    pub fn launch_together(&self, name: &str, (blocks, threads): (u32, u32), shared: u32, values: &[&[u64]]) -> Status {
        let mut pointers: Vec<*mut c_void> = values.iter().map(|value| value.as_ptr().cast_mut().cast()).collect();
        let function = self.function(name);
        // SAFETY: as in `launch_shaped`.
        unsafe { cuLaunchCooperativeKernel(function, blocks, 1, 1, threads, 1, 1, shared, 0, pointers.as_mut_ptr()) }
    }
}

impl Drop for Module {
    fn drop(&mut self) {
        _ = cuModuleUnload(self.0);
    }
}

/// The 32-bit words of the buffer, and of the shared array, that a framed kernel has.
pub const WORDS: usize = 1024;

/// A kernel `k` around `body`, which finds the thread in `%t`, the block in `%b`, the buffer `data` at `%base` with
/// this thread's word at `%mine`, and the shared array `tile` at `%tile` with this thread's word at `%slot`.
pub fn framed(body: &str) -> String {
    format!(
        "{HEADER}.visible .entry k(.param .u64 data, .param .u64 blank)
        {{
            .reg .pred %p<4>; .reg .b16 %h<4>; .reg .b32 %r<8>, %t, %b, %tile, %slot;
            .reg .b64 %rd<4>, %base, %mine; .reg .f32 %f<4>; .reg .f64 %fd<4>;
            .shared .align 16 .b8 tile[4096];
            .shared .align 16 .b8 neighbour[16];
            .local .align 8 .b8 frame[16];
            ld.param.u64 %base, [data];
            mov.u32 %t, %tid.x; mov.u32 %b, %ctaid.x; mov.u32 %tile, tile;
            mad.wide.u32 %mine, %t, 4, %base;
            mad.lo.u32 %slot, %t, 4, %tile;
            {body}
            ret;
        }}"
    )
}

/// Runs a framed kernel on words that count up from 0, and gives the words afterwards or the fault's description.
/// The parameter `blank` points to as many uninitialised words.
#[track_caller]
pub fn run(blocks: u32, threads: u32, body: &str) -> Result<Vec<u32>, String> {
    let data = Buffer::of(&Vec::from_iter(0..WORDS as u32));
    let blank = Buffer::uninitialised(4 * WORDS);
    match Module::load(&framed(body)).launch("k", blocks, threads, &[data.0, blank.0]) {
        Status::Success => Ok(data.read(WORDS)),
        _ => Err(last_fault()),
    }
}

/// Shows that `template` faults with `wrong` in place of its `?`, and passes with `right` there.
#[track_caller]
pub fn plant(kind: FaultKind, (blocks, threads): (u32, u32), template: &str, wrong: &str, right: &str) {
    let fault = run(blocks, threads, &template.replace('?', wrong)).map(drop).expect_err("the fault went unnoticed");
    assert!(fault.starts_with(&format!("{kind}: ")), "expected {kind}, got {fault}");
    run(blocks, threads, &template.replace('?', right)).expect("the corrected twin must pass");
}
