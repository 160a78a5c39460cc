//! Measures how fast the stand-in runs a few typical mixes of instructions, with all its checks on.

#![allow(unsafe_code)]

use std::ffi::{CString, c_void};
use std::ptr::null_mut;
use std::time::{Duration, Instant};

use fasi_cuda_stand_in::abi::*;
use fasi_cuda_stand_in::{Counters, Status};

const ARITHMETIC: &str = "mul.wide.u32 %rd0, %r0, 0xD2511F53; mov.b64 {%r1, %r2}, %rd0; xor.b32 %r0, %r1, %r2;
    add.u32 %r0, %r0, %i; shr.u32 %r3, %r0, 8; cvt.rn.f32.u32 %f1, %r3; mul.rn.f32 %f2, %f1, 0f33800000;
    fma.rn.f32 %f3, %f2, %f2, 0.5; setp.lt.f32 %p0, %f3, %f0; selp.f32 %f0, %f3, %f2, %p0;";
const GLOBAL: &str = "ld.global.f32 %f1, [%mine]; add.rn.f32 %f1, %f1, 1.0; st.global.f32 [%mine], %f1;";
const REDUCTION: &str = "shfl.sync.down.b32 %r1, %r0, 1, 31, -1; st.shared.u32 [%slot], %r1; bar.sync 0;
    ld.shared.u32 %r0, [tile]; bar.sync 0;";

fn main() {
    let mut context = 0;
    let mut buffer = 0;
    ok(cuInit(0));
    // SAFETY: the pointers are to locals.
    unsafe {
        ok(cuDevicePrimaryCtxRetain(&mut context, 0));
        ok(cuCtxSetCurrent(context));
        ok(cuMemAlloc_v2(&mut buffer, 4 << 16));
    }
    ok(cuMemsetD32_v2(buffer, 0, 1 << 16));
    let mixed = ARITHMETIC.repeat(3) + GLOBAL;
    for (name, body, rounds, blocks, threads) in [
        ("arithmetic", ARITHMETIC.repeat(20), 20, 1, 256),
        ("arithmetic, 5 lanes", ARITHMETIC.repeat(20), 20, 8, 5),
        ("2 global accesses in 33", mixed, 4, 16, 256),
        ("2 global accesses in 3", GLOBAL.repeat(10), 2, 16, 256),
        ("shuffles, shared memory, barriers", REDUCTION.repeat(10), 10, 2, 256),
        ("one short warp", GLOBAL.into(), 1, 1, 32),
    ] {
        let (counters, seconds) = measure(&looped(&body, rounds), blocks, threads, buffer);
        let lane_instructions = (counters.warp_instructions * u64::from(threads.min(32))) as f64;
        println!(
            "{name:34} {:5.0} M lane instructions/s {:5.1} ns a warp instruction {:9.1} us a launch",
            lane_instructions / seconds / 1e6,
            seconds / counters.warp_instructions as f64 * 1e9,
            seconds * 1e6,
        );
    }
}

fn ok(status: Status) {
    assert_eq!(status, Status::Success);
}

fn looped(body: &str, rounds: u32) -> String {
    format!(
        ".version 6.3 .target sm_75 .address_size 64
        .entry k(.param .u64 data) {{
            .reg .pred %p0; .reg .b32 %r<4>, %i, %slot; .reg .b64 %rd0, %mine; .reg .f32 %f<4>;
            .shared .b32 tile[256];
            mov.u32 %r0, %tid.x; mov.u32 %slot, tile; mad.lo.u32 %slot, %r0, 4, %slot;
            mov.u32 %r1, %ctaid.x; mad.lo.u32 %r0, %r1, 256, %r0;
            ld.param.u64 %mine, [data]; mad.wide.u32 %mine, %r0, 4, %mine;
            mov.u32 %i, 0; mov.f32 %f0, 1.0;
            LOOP: {body} add.u32 %i, %i, 1; setp.lt.u32 %p0, %i, {rounds}; @%p0 bra LOOP;
        }}"
    )
}

/// Launches a kernel again and again for a second, and gives the counters and seconds of its quickest launch.
fn measure(ptx: &str, blocks: u32, threads: u32, mut buffer: u64) -> (Counters, f64) {
    let ptx = CString::new(ptx).unwrap();
    let mut module = 0;
    let mut kernel = 0;
    let mut counters = Counters::default();
    let mut arguments = [(&raw mut buffer).cast::<c_void>()];
    // SAFETY: the pointers are to locals and C strings, and the kernel takes one 64-bit parameter.
    unsafe {
        ok(cuModuleLoadData(&mut module, ptx.as_ptr().cast()));
        ok(cuModuleGetFunction(&mut kernel, module, c"k".as_ptr()));
        let began = Instant::now();
        let mut quickest = Duration::MAX;
        while began.elapsed() < Duration::from_secs(1) {
            let launched = Instant::now();
            ok(cuLaunchKernel(kernel, blocks, 1, 1, threads, 1, 1, 0, 0, arguments.as_mut_ptr(), null_mut()));
            quickest = quickest.min(launched.elapsed());
            stand_in_take_counters((&raw mut counters).cast());
        }
        (counters, quickest.as_secs_f64())
    }
}
