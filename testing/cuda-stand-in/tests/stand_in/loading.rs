//! Modules that must not load.

use std::ffi::{CStr, CString, c_void};

use fasi_cuda_stand_in::Status;
use fasi_cuda_stand_in::abi::cuModuleLoadDataEx;

use crate::nvidia::assemble;
use crate::support::{HEADER, Module, enter, framed};

#[track_caller]
fn refused(statement: &str, reason: &str) -> String {
    let ptx = framed(statement);
    let line = 1 + ptx.lines().position(|line| line.trim() == statement).unwrap();
    let fault = Module::try_load(&ptx).err().unwrap_or_else(|| panic!("`{statement}` was accepted"));
    assert!(fault.contains(reason) && fault.ends_with(&format!("line {line} `{statement}`")), "{fault}");
    ptx
}

#[test]
fn invalid_ptx_is_refused_as_ptxas_refuses_it() {
    for (statement, reason) in [
        ("frobnicate.u32 %r0;", "unknown instruction"),
        ("add.lo.u32 %r0, %t, 1;", "modifier .lo"),
        ("add.u64 %rd0, %t, 1;", "`%t` is a .b32, not a .u64"),
        ("add.u32 %r0, %f0, 1;", "`%f0` is a .f32, not a .u32"),
        ("add.b32 %r0, %t, 1;", "does not take the type .b32"),
        ("and.u32 %r0, %t, 1;", "does not take the type .u32"),
        ("add.u32 %r8, %t, 1;", "`%r8` is not declared"),
        ("add.u32 %r0, %t;", "too few operands"),
        ("add.u32 %r0, %t, 1, 2;", "too many operands"),
        ("add.rn.f32 %f0, %f0, 1;", "the constant is no .f32"),
        ("shl.b64 %rd0, %base, %base;", "not a .u32"),
        ("mul.u32 %r0, %t, %t;", "needs .lo or .hi or .wide"),
        ("cvt.f32.u32 %f0, %t;", "needs .rn"),
        ("cvt.rn.f64.f32 %fd0, %f0;", "modifier .rn"),
        ("setp.lt.b32 %p0, %t, 1;", "no comparison"),
        ("ld.global.u64 %r0, [%base];", "not a .u64"),
        ("ld.global.u32 %r0, [tile];", "is in .shared"),
        ("@%t bra NOWHERE;", "not a .pred"),
        ("bra NOWHERE;", "not declared"),
        ("{ .reg .b32 inner; } mov.u32 inner, 1;", "not declared"),
        ("TWICE: TWICE:", "declared twice"),
        ("mov.u32 %r0 %t;", "expected `,` or `;`"),
        ("// 2 × 3", "not ASCII"),
    ] {
        assert!(!matches!(assemble(&refused(statement, reason)), Some(Ok(()))), "ptxas accepts `{statement}`");
    }
}

#[test]
fn valid_ptx_that_is_not_modelled_is_refused() {
    for (statement, reason) in [
        ("div.approx.f32 %f0, %f1, %f2;", "needs .rn"),
        ("div.full.f32 %f0, %f1, %f2;", "needs .rn"),
        ("sqrt.approx.f32 %f0, %f1;", "needs .rn"),
        ("mul.rn.ftz.f32 %f0, %f1, %f2;", "modifier .ftz"),
        ("mul.rz.f64 %fd0, %fd1, %fd2;", "modifier .rz"),
        ("sin.approx.f32 %f0, %f1;", "unknown instruction"),
        ("bar.sync 0, 64;", "too many operands"),
    ] {
        assert!(!matches!(assemble(&refused(statement, reason)), Some(Err(_))), "ptxas refuses `{statement}`");
    }
}

#[test]
fn whole_modules_that_are_refused() {
    let recursive = format!("{HEADER}.func f() {{ call f; ret; }} .entry k() {{ call f; ret; }}");
    for (ptx, reason) in [
        (recursive, "recursion"),
        (framed("").replace("sm_75", "sm_90"), "up to sm_75"),
        (framed("ld.acquire.gpu.u32 %r0, [%base];").replace("sm_75", "sm_50"), "needs sm_70"),
        (framed("redux.sync.min.u32 %r0, %t, -1;"), "needs sm_80"),
        (framed(".shared .b8 large[49152];"), "more than 49152 bytes of .shared"),
    ] {
        let fault = Module::try_load(&ptx).err().unwrap();
        assert!(fault.contains(reason), "{fault}");
    }
}

#[test]
fn a_module_cut_short_anywhere_is_refused() {
    let ptx = format!("{HEADER}.entry k(.param .u32 a) {{ .reg .f32 x; /* c */ L: ld.param.f32 x, [a+0]; bra L; }}");
    Module::load(&ptx);
    for end in HEADER.len() + 1..ptx.len() {
        assert!(Module::try_load(&ptx[..end]).is_err(), "{}", &ptx[..end]);
    }
}

#[test]
fn the_error_log_is_filled_as_far_as_it_has_room() {
    enter();
    let ptx = CString::new(framed("nop;")).unwrap();
    let mut log = [0xffu8; 40];
    let mut module = 0;
    let mut options = [5, 6];
    let mut values: [*mut c_void; 2] = [log.as_mut_ptr().cast(), std::ptr::without_provenance_mut(33)];
    // SAFETY: there are two options, and the log is larger than its stated size.
    let status =
        unsafe { cuModuleLoadDataEx(&mut module, ptx.as_ptr().cast(), 2, options.as_mut_ptr(), values.as_mut_ptr()) };
    assert_eq!((status, values[1].addr(), log[33]), (Status::InvalidPtx, 32, 0xff));
    assert_eq!(CStr::from_bytes_until_nul(&log), Ok(c"invalid-ptx: unknown instruction"));
}
