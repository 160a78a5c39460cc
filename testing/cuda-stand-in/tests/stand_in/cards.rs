//! The two cards: their attributes, occupancy, and shared memory beyond 48 KiB.

use fasi_cuda_stand_in::Status;
use fasi_cuda_stand_in::abi::*;

use crate::nvidia::tools;
use crate::support::{Buffer, H200, HEADER, Module, enter, framed, ok, with_variables};

const MOST_THREADS: i32 = 0;
const REGISTERS: i32 = 4;
const MOST_DYNAMIC_SHARED: i32 = 8;

/// Multiprocessors; the capability; threads, blocks, registers and shared memory in one; shared memory in a block, on
/// request and reserved; cooperative launches.
fn attributes() -> [i32; 11] {
    enter();
    [16, 75, 76, 39, 106, 82, 81, 8, 97, 111, 95].map(|code| {
        let mut value = 0;
        // SAFETY: the pointer is to a local.
        ok(unsafe { cuDeviceGetAttribute(&mut value, code, 0) });
        value
    })
}

fn attribute(module: &Module, code: i32) -> i32 {
    let mut value = 0;
    // SAFETY: the pointer is to a local.
    ok(unsafe { cuFuncGetAttribute(&mut value, code, module.function("k")) });
    value
}

fn occupancy(module: &Module, threads: i32, shared: usize) -> i32 {
    let mut blocks = 0;
    // SAFETY: the pointer is to a local.
    ok(unsafe { cuOccupancyMaxActiveBlocksPerMultiprocessor(&mut blocks, module.function("k"), threads, shared) });
    blocks
}

/// Has 16 bytes of static shared memory, and stores to the last word of `dynamic` bytes.
fn sharing(dynamic: u32) -> Module {
    Module::load(&format!(
        "{HEADER}.extern .shared .align 4 .b8 extra[];
        .entry k() {{ .shared .b32 fixed[4]; st.shared.u32 [fixed], 1; st.shared.u32 [extra+{}], 1; ret; }}",
        dynamic - 4
    ))
}

fn opt_in_up_to(limit: u32) {
    let most = limit - 16;
    let module = sharing(most);
    let launch = |shared| module.launch_shaped("k", [1; 3], [1; 3], shared, &[]);
    let allow = |bytes: u32| cuFuncSetAttribute(module.function("k"), MOST_DYNAMIC_SHARED, bytes as i32);
    assert_eq!(attribute(&module, MOST_DYNAMIC_SHARED), (48 << 10) - 16);
    assert_eq!((launch(most), occupancy(&module, 1, most as usize)), (Status::InvalidValue, 0));
    assert_eq!(allow(most + 1), Status::InvalidValue);
    ok(allow(most));
    assert_eq!((launch(most), occupancy(&module, 1, most as usize)), (Status::Success, 1));
    ok(allow(8));
    assert_eq!(launch(12), Status::InvalidValue);
    assert_eq!(cuFuncSetAttribute(module.function("k"), REGISTERS, 16), Status::InvalidValue);
}

#[test]
fn the_small_card() {
    assert_eq!(attributes(), [4, 7, 5, 1024, 16, 65536, 64 << 10, 48 << 10, 64 << 10, 0, 1]);
    let module = sharing(4);
    let shapes = [(1, 0), (65, 0), (1024, 0), (1025, 0), (1, 16368), (1, 16369)];
    assert_eq!(shapes.map(|(threads, shared)| occupancy(&module, threads, shared)), [16, 10, 1, 0, 4, 3]);
    opt_in_up_to(64 << 10);
}

#[test]
fn the_large_card() {
    with_variables(&[H200], || {
        assert_eq!(attributes(), [132, 9, 0, 2048, 32, 65536, 228 << 10, 48 << 10, 227 << 10, 1024, 1]);
        let module = sharing(4);
        let shapes = [(1, 0), (384, 0), (1024, 0), (1, (37 << 10) - 16), (1, (37 << 10) - 15)];
        assert_eq!(shapes.map(|(threads, shared)| occupancy(&module, threads, shared)), [32, 5, 2, 6, 5]);
        assert_eq!([REGISTERS, MOST_THREADS].map(|code| attribute(&module, code)), [32, 1024]);
        opt_in_up_to(227 << 10);
    });
}

#[test]
fn an_unknown_card() {
    with_variables(&[("FASI_STAND_IN_CARD", "h2000")], || assert_eq!(cuInit(0), Status::InvalidValue));
}

#[test]
fn the_large_card_reduces_across_a_warp() {
    with_variables(&[H200], || {
        let reduce = |operation: &str| {
            let body = format!("sub.u32 %r0, %t, 2; redux.sync.{operation} %r1, %r0, -1; st.global.u32 [%mine], %r1;");
            let ptx = framed(&body).replace("6.3", "7.8").replace("sm_75", "sm_90");
            let data = Buffer::uninitialised(4 * 7);
            ok(Module::load(&ptx).launch("k", 1, 7, &[data.0, 0]));
            data.read::<u32>(7)[6] as i32
        };
        let operations = ["add.s32", "min.s32", "min.u32", "max.s32", "max.u32", "and.b32", "or.b32", "xor.b32"];
        assert_eq!(operations.map(reduce), [7, -2, 0, 4, -1, 0, -1, 5]);
    });
}

#[test]
#[ignore = "needs ptxas"]
fn registers_counted_by_ptxas_limit_the_block() {
    let ptxas = tools().expect("FASI_NVIDIA_TOOLS is not set").join("bin/ptxas");
    with_variables(&[H200, ("FASI_STAND_IN_PTXAS", ptxas.to_str().unwrap())], || {
        // Volatile accesses keep their order, so all the values are held at once.
        let loads = (0..100).map(|i| format!("ld.volatile.global.u32 %v{i}, [%base+{}];", 4 * i));
        let stores = (0..100).map(|i| format!("@%p0 st.volatile.global.u32 [%base+{}], %v{i};", 400 + 4 * i));
        let body = format!(".reg .b32 %v<100>; setp.eq.u32 %p0, %t, 0; {}", loads.chain(stores).collect::<String>());
        let module = Module::load(&framed(&body));
        assert!((97..=128).contains(&attribute(&module, REGISTERS)));
        assert_eq!((attribute(&module, MOST_THREADS), occupancy(&module, 96, 0)), (512, 5));
        let data = Buffer::of(&[0u32; 200]);
        assert_eq!(module.launch("k", 1, 513, &[data.0, 0]), Status::LaunchOutOfResources);
        ok(module.launch("k", 1, 512, &[data.0, 0]));
    });
}
