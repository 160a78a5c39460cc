//! Each fault other than a race is planted and reported, and its corrected twin passes.

use fasi_cuda_stand_in::FaultKind::*;
use fasi_cuda_stand_in::Status;

use crate::support::{Buffer, Module, framed, last_fault, ok, plant};

const ONE_THREAD: (u32, u32) = (1, 1);
const ONE_WARP: (u32, u32) = (1, 32);
const TWO_WARPS: (u32, u32) = (1, 64);

#[test]
fn accesses_outside_an_allocation() {
    plant(OutOfRange, ONE_WARP, "ld.global.u32 %r0, [%mine+?];", "3972", "3968");
    plant(OutOfRange, ONE_WARP, "st.global.u32 [%mine+?], 1;", "-4", "0");
    plant(OutOfRange, ONE_WARP, "mad.wide.u32 %rd0, %t, ?, %base; ld.u32 %r0, [%rd0];", "136", "132");
    plant(OutOfRange, ONE_THREAD, "mov.u64 %rd0, ?; red.global.add.u32 [%rd0], 1;", "0", "%base");
}

#[test]
fn accesses_outside_a_variable() {
    let next_door = "st.shared.u32 [neighbour], 1; st.shared.u32 [%slot+?], 1;";
    plant(OutOfRange, ONE_THREAD, next_door, "4096", "4092");
    plant(OutOfRange, ONE_WARP, "st.local.u32 [frame+?], 1;", "16", "12");
    plant(OutOfRange, ONE_WARP, "ld.param.u32 %r0, [data+?];", "8", "4");
    plant(OutOfRange, ONE_THREAD, "mov.u64 %rd0, tile; ? st.u32 [%rd0], 1;", "", "cvta.shared.u64 %rd0, %rd0;");
}

#[test]
fn misaligned_accesses() {
    plant(Misaligned, ONE_WARP, "ld.global.u32 %r0, [%mine+?];", "2", "4");
    plant(Misaligned, ONE_WARP, "mad.wide.u32 %rd0, %t, ?, %base; ld.global.v2.u32 {%r0, %r1}, [%rd0];", "12", "16");
    plant(Misaligned, ONE_THREAD, "st.shared.u64 [tile+?], %base;", "4", "8");
    plant(Misaligned, ONE_THREAD, "st.local.u32 [frame+?], 1;", "2", "4");
    plant(Misaligned, ONE_THREAD, "mov.u64 %rd0, data; ld.param.u32 %r0, [%rd0+?];", "2", "4");
}

#[test]
fn an_atomic_in_local_memory() {
    let body = "st.local.u32 [frame], 0; cvta.local.u64 %rd0, frame; red.add.u32 [?], 1;";
    plant(WrongSpace, ONE_THREAD, body, "%rd0", "%base");
}

#[test]
fn uninitialised_memory() {
    let global = "ld.param.u64 %rd0, [blank]; st.global.? [%rd0], %t; ld.global.u32 %r0, [%rd0];";
    plant(UninitialisedMemory, ONE_THREAD, global, "u8", "u32");
    plant(UninitialisedMemory, ONE_THREAD, "? red.shared.add.u32 [tile], 1;", "", "st.shared.u32 [tile], 0;");
    for (space, place) in [("shared", "%slot"), ("local", "frame")] {
        let body = format!("setp.eq.u32 %p0, ?, 0; @%p0 st.{space}.u32 [{place}], 1; ld.{space}.u32 %r0, [{place}];");
        // Neither another thread's store counts, nor an earlier block's.
        plant(UninitialisedMemory, ONE_WARP, &body, "%t", "0");
        plant(UninitialisedMemory, (2, 32), &body, "%b", "0");
    }
}

#[test]
fn unwritten_registers() {
    plant(UnwrittenRegister, ONE_WARP, "? add.u32 %r0, %r0, 1;", "", "mov.u32 %r0, 0;");
    plant(UnwrittenRegister, ONE_WARP, "? @%p0 bra END; END:", "", "mov.pred %p0, 0;");
    let guarded = "setp.lt.u32 %p0, %t, 32; @%p0 mov.u32 %r0, 1; ? st.global.u32 [%mine], %r0;";
    plant(UnwrittenRegister, TWO_WARPS, guarded, "", "@%p0");
    let skipped = "setp.eq.u32 %p0, %t, ?; @%p0 bra JOIN; mov.u32 %r0, 1; JOIN: add.u32 %r1, %r0, 1;";
    plant(UnwrittenRegister, ONE_WARP, skipped, "31", "32");
    let checked_once = "setp.lt.u32 %p0, %t, ?; @%p0 mov.u32 %r0, 1; @%p0 mov.u32 %r1, %r0; mov.u32 %r2, %r0;";
    plant(UnwrittenRegister, ONE_WARP, checked_once, "31", "32");
}

#[test]
fn a_shuffle_from_an_inactive_lane() {
    plant(InactiveLane, (1, 16), "shfl.sync.down.b32 %r0, %t, 1, ?, 0xffff;", "31", "15");
}

#[test]
fn member_masks_that_are_not_met() {
    plant(MemberMask, (1, 16), "shfl.sync.idx.b32 %r0, %t, 0, 31, ?;", "-1", "0xffff");
    let after_exit = "setp.ge.u32 %p0, %t, 8; @%p0 exit; shfl.sync.idx.b32 %r0, %t, 0, 31, ?;";
    plant(MemberMask, ONE_WARP, after_exit, "-1", "0xff");
    plant(MemberMask, ONE_WARP, "shfl.sync.idx.b32 %r0, %t, 0, 31, ?;", "0xffff", "-1");
    let others_at_barrier = "setp.lt.u32 %p0, %t, 8; @%p0 vote.sync.any.pred %p1, %p0, ?; bar.sync 0;";
    plant(MemberMask, ONE_WARP, others_at_barrier, "-1", "0xff");
}

#[test]
fn divergent_barriers() {
    plant(DivergentBarrier, TWO_WARPS, "setp.ge.u32 %p0, %t, ?; @%p0 exit; bar.sync 0;", "63", "64");
    plant(DivergentBarrier, TWO_WARPS, "setp.lt.u32 %p0, %t, ?; @%p0 bar.sync 0;", "32", "64");
    let two_barriers = "setp.lt.u32 %p0, %t, 32; @%p0 ? 0; @!%p0 ? 0;";
    plant(DivergentBarrier, TWO_WARPS, two_barriers, "bar.sync", "barrier.sync");
    plant(DivergentBarrier, TWO_WARPS, "setp.lt.u32 %p0, %t, 32; @%p0 barrier.sync 0; @!%p0 barrier.sync ?;", "1", "0");
}

#[test]
fn a_trap() {
    plant(Trap, ONE_WARP, "setp.eq.u32 %p0, %t, ?; @%p0 trap;", "5", "32");
}

#[test]
fn a_fault_says_where_it_is_and_does_not_stick() {
    let ptx = framed("mad.lo.u32 %r0, %b, 64, %t; mad.wide.u32 %rd0, %r0, 4, %base;\nst.global.u32  [%rd0], %t;");
    let line = 1 + ptx.lines().position(|line| line.starts_with("st.global")).unwrap();
    let module = Module::load(&ptx);
    let data = Buffer::uninitialised(4 * 100);
    assert_eq!(module.launch("k", 2, 64, &[data.0, 0]), Status::IllegalAddress);
    let place = format!("in kernel k at line {line} `st.global.u32 [%rd0], %t;`, block [1, 0, 0], thread [36, 0, 0]");
    assert!(last_fault().ends_with(&place), "{}", last_fault());
    ok(module.launch("k", 2, 36, &[data.0, 0]));
}
