//! The driver API around the interpreter: contexts, memory, launches, threads and the environment.

use std::ffi::{CStr, c_char};
use std::thread;

use fasi_cuda_stand_in::Status;
use fasi_cuda_stand_in::abi::*;

use crate::nvidia::Library;
use crate::support::{Buffer, HEADER, Module, enter, framed, last_fault, ok, take_counters, with_variables};

#[test]
fn a_thread_needs_a_current_context() {
    let buffer = Buffer::of(&[7u32]);
    thread::scope(|scope| {
        scope.spawn(|| {
            assert_eq!(buffer.try_read::<u32>(1), Err(Status::InvalidContext));
            enter();
            assert_eq!(buffer.read::<u32>(1), [7]);
            ok(cuCtxSetCurrent(0));
            assert_eq!(cuCtxSynchronize(), Status::InvalidContext);
        });
    });
}

#[test]
fn the_host_cannot_read_what_was_never_written() {
    let first = Buffer::uninitialised(13);
    let second = Buffer::of(&[1u8; 16]);
    assert_eq!(first.0 % 256, 0);
    ok(cuMemsetD32_v2(first.0, 0x0403_0201, 2));
    ok(cuMemsetD8_v2(first.0 + 9, 9, 4));
    assert_eq!(first.try_read::<u8>(13), Err(Status::LaunchFailed));
    assert!(last_fault().starts_with("uninitialised-memory: a copy to the host reads bytes 8..9"), "{}", last_fault());

    ok(cuMemcpyDtoD_v2(second.0 + 1, first.0, 13));
    assert_eq!(second.read::<u8>(9), [1, 1, 2, 3, 4, 1, 2, 3, 4]);
    assert_eq!(second.try_read::<u8>(10), Err(Status::LaunchFailed));
    ok(cuMemsetD8_v2(second.0 + 9, 8, 1));
    assert_eq!(second.read::<u8>(16)[8..], [4, 8, 9, 9, 9, 9, 1, 1]);
}

#[test]
fn stale_and_stray_addresses_and_handles_are_refused() {
    let module = Module::load(&framed("st.global.u32 [%mine], 1;"));
    let buffer = Buffer::of(&[0u32; 4]);
    assert_eq!(buffer.try_read::<u32>(5), Err(Status::InvalidValue));
    assert_eq!(cuMemsetD32_v2(buffer.0 + 2, 0, 1), Status::InvalidValue);
    assert_eq!(cuMemFree_v2(buffer.0 + 4), Status::InvalidValue);
    ok(cuMemFree_v2(buffer.0));
    assert_eq!(cuMemFree_v2(buffer.0), Status::InvalidValue);
    assert_eq!(module.launch("k", 1, 1, &[buffer.0, 0]), Status::IllegalAddress);

    let mut handle = 0;
    let function = module.function("k");
    // SAFETY: the pointers are to locals and a C string.
    unsafe {
        assert_eq!(cuModuleGetFunction(&mut handle, module.0, c"absent".as_ptr()), Status::NotFound);
        drop(module);
        assert_eq!(cuFuncGetAttribute(&mut 0, 0, function), Status::InvalidHandle);
        ok(cuStreamCreateWithPriority(&mut handle, 0, 0));
    }
    ok(cuStreamDestroy_v2(handle));
    assert_eq!(cuStreamSynchronize(handle), Status::InvalidHandle);
}

#[test]
fn the_shape_of_a_launch_is_checked() {
    let module = Module::load(&format!(
        "{HEADER}.extern .shared .align 4 .b8 extra[];
        .entry any() {{ ret; }} .entry most() .maxntid 64 {{ ret; }} .entry exact() .reqntid 8, 2 {{ ret; }}
        .entry sized() {{ .shared .b32 fixed; st.shared.u32 [fixed], 1; st.shared.u32 [extra+8], 1; ret; }}"
    ));
    for (name, grid, block, shared, expected) in [
        ("any", [1, 1, 1], [1024, 1, 1], 0, Status::Success),
        ("any", [1, 1, 1], [513, 2, 1], 0, Status::InvalidValue),
        ("any", [1, 1, 1], [1, 1, 65], 0, Status::InvalidValue),
        ("any", [0, 1, 1], [1, 1, 1], 0, Status::InvalidValue),
        ("any", [1, 65536, 1], [1, 1, 1], 0, Status::InvalidValue),
        ("most", [1, 1, 1], [32, 2, 1], 0, Status::Success),
        ("most", [1, 1, 1], [65, 1, 1], 0, Status::InvalidValue),
        ("exact", [1, 1, 1], [8, 2, 1], 0, Status::Success),
        ("exact", [1, 1, 1], [16, 1, 1], 0, Status::InvalidValue),
        ("sized", [1, 1, 1], [1, 1, 1], 12, Status::Success),
        ("sized", [1, 1, 1], [1, 1, 1], 8, Status::IllegalAddress),
        ("sized", [1, 1, 1], [1, 1, 1], 48 << 10, Status::InvalidValue),
    ] {
        assert_eq!(
            module.launch_shaped(name, grid, block, shared, &[]),
            expected,
            "{name} {grid:?} {block:?} {shared}"
        );
    }
}

#[test]
fn threads_launch_side_by_side_even_on_common_memory() {
    let body = "ld.param.u64 %rd0, [blank]; mov.u32 %r0, 0;
        LOOP: red.global.add.u32 [%base], 1; red.global.add.u32 [%rd0], 1;
        add.u32 %r0, %r0, 1; setp.lt.u32 %p0, %r0, 50; @%p0 bra LOOP;";
    let module = &Module::load(&framed(body));
    let a = Buffer::of(&[0u32]);
    let b = Buffer::of(&[0u32]);
    thread::scope(|scope| {
        // Opposite orders would deadlock a driver that held one allocation while it waited for the other.
        for arguments in [[a.0, b.0], [b.0, a.0], [a.0, b.0], [b.0, a.0]] {
            scope.spawn(move || {
                enter();
                (0..200).for_each(|_| ok(module.launch("k", 1, 32, &arguments)));
                assert_eq!(take_counters().launches, 200);
            });
        }
    });
    assert_eq!([a.read::<u32>(1), b.read(1)], [[4 * 200 * 32 * 50]; 2]);
}

#[test]
#[cfg(target_os = "linux")]
fn once_loaded_the_library_answers_to_the_drivers_name() {
    Library::open(&std::env::current_exe().unwrap().with_file_name("libfasi_cuda_stand_in.so"));
    let library = Library::open("libcuda.so.1".as_ref());
    let mut name = [0; 64];
    // SAFETY: the types are those of cuda.h, and the capacity is the buffer's.
    unsafe {
        assert_eq!(library.function::<extern "C" fn(u32) -> u32>(c"cuInit")(0), 0);
        let get_name = library.function::<unsafe extern "C" fn(*mut c_char, i32, i32) -> u32>(c"cuDeviceGetName");
        assert_eq!(get_name(name.as_mut_ptr(), 64, 0), 0);
        assert_eq!(CStr::from_ptr(name.as_ptr()), c"FASI stand-in (interprets PTX)");
    }
}

#[test]
fn no_devices() {
    with_variables(&[("FASI_STAND_IN_DEVICES", "0")], || {
        assert_eq!(cuInit(0), Status::NoDevice);
        assert_eq!(cuCtxSynchronize(), Status::NotInitialized);
    });
}

#[test]
fn devices_have_their_own_memory_until_their_context_is_released() {
    with_variables(&[("FASI_STAND_IN_DEVICES", "2")], || {
        let buffer = Buffer::of(&[1u32]);
        let mut second = 0;
        // SAFETY: the pointers are to a local.
        unsafe {
            assert_eq!(cuDevicePrimaryCtxRetain(&mut second, 2), Status::InvalidDevice);
            ok(cuDevicePrimaryCtxRetain(&mut second, 1));
        }
        assert_eq!(buffer.try_read::<u32>(1), Ok(vec![1]));
        ok(cuDevicePrimaryCtxRelease_v2(0));
        assert_eq!(buffer.try_read::<u32>(1), Err(Status::ContextIsDestroyed));
        let other = Buffer::of(&[2u32]);
        assert_eq!(buffer.try_read::<u32>(1), Err(Status::InvalidValue));
        ok(cuCtxSetCurrent(second));
        assert_eq!(other.try_read::<u32>(1), Err(Status::InvalidValue));
    });
}

#[test]
fn too_little_memory() {
    with_variables(&[("FASI_STAND_IN_MEMORY", "1000")], || {
        let first = Buffer::uninitialised(600);
        let mut free = 0;
        let mut total = 0;
        // SAFETY: the pointers are to locals.
        unsafe {
            ok(cuMemGetInfo_v2(&mut free, &mut total));
            assert_eq!((free, total), (400, 1000));
            assert_eq!(cuMemAlloc_v2(&mut 0, 401), Status::OutOfMemory);
        }
        drop(first);
        Buffer::uninitialised(1000);
    });
}

#[test]
fn a_launch_that_is_set_to_fail() {
    with_variables(&[("FASI_STAND_IN_FAIL_LAUNCH", "2")], || {
        let module = Module::load(&framed(""));
        let outcomes = [(); 3].map(|()| module.launch("k", 1, 1, &[0, 0]));
        assert_eq!(outcomes, [Status::Success, Status::LaunchFailed, Status::Success]);
    });
}

#[test]
fn a_launch_fails_with_any_chosen_code() {
    with_variables(&[("FASI_STAND_IN_FAIL_LAUNCH", "1"), ("FASI_STAND_IN_FAIL_CODE", "12345")], || {
        assert_eq!(Module::load(&framed("")).launch("k", 1, 1, &[0, 0]), Status(12345));
    });
}

#[test]
fn newer_codes_have_names() {
    let mut name = std::ptr::null();
    // SAFETY: the pointer is to a local, and is then set to a static C string.
    unsafe {
        assert_eq!(cuGetErrorName(12345, &mut name), Status::InvalidValue);
        for code in [222, 802, 803, 804, 911] {
            ok(cuGetErrorString(code, &mut name));
        }
        ok(cuGetErrorName(803, &mut name));
        assert_eq!(CStr::from_ptr(name), c"CUDA_ERROR_SYSTEM_DRIVER_MISMATCH");
    }
}
