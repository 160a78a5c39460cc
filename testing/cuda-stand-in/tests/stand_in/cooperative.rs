//! Cooperative launches: grid barriers order blocks, and each way of breaking one is reported.

use fasi_cuda_stand_in::FaultKind::{self, EndlessWait, GlobalRace};
use fasi_cuda_stand_in::Status;

use crate::support::{Buffer, H200, Module, framed, last_fault, ok, plant, with_variables};

const ROUNDS: u32 = 3;

/// The classic barrier, on the word at `%word`. Parts that tests take out have comments to be found by.
const BARRIER: &str = "{
    bar.sync 0; /*gather*/
    setp.ne.u32 %p0, %t, 0; @%p0 bra PASSED;
    mov.u32 %r0, %nctaid.x; sub.u32 %r0, 0x80000001, %r0; setp.eq.u32 %p0, %b, 0; selp.u32 %r0, %r0, 1, %p0;
    membar.gl; /*release*/
    atom.global.add.u32 %r1, [%word], %r0;
    SPIN: ld.volatile.global.u32 %r2, [%word]; xor.b32 %r2, %r2, %r1; setp.ge.s32 %p0, %r2, 0; @%p0 bra SPIN;
    membar.gl; /*acquire*/
    PASSED: bar.sync 0; /*spread*/
}";

/// Each round, every thread posts its value, and then takes that of its fellow in the next block and adds one. The
/// value also passes through shared and local memory while the block waits.
fn relay(first_barrier: &str, second_barrier: &str) -> String {
    format!(
        ".reg .b32 %value, %round; .reg .b64 %word, %own, %next;
        ld.param.u64 %word, [blank]; mov.u32 %r0, %ntid.x; mov.u32 %r1, %nctaid.x;
        mad.lo.u32 %value, %b, %r0, %t; mad.wide.u32 %own, %value, 4, %base;
        add.u32 %r2, %b, 1; rem.u32 %r2, %r2, %r1; mad.lo.u32 %r2, %r2, %r0, %t; mad.wide.u32 %next, %r2, 4, %base;
        mov.u32 %round, 0;
        ROUND: st.global.u32 [%own], %value; {first_barrier}
        ld.global.u32 %value, [%next]; st.shared.u32 [%slot], %value; st.local.u32 [frame], %value; {second_barrier}
        ld.shared.u32 %r3, [%slot]; ld.local.u32 %r4, [frame]; sub.u32 %r3, %r3, %r4; add.u32 %value, %value, %r3;
        add.u32 %value, %value, 1; add.u32 %round, %round, 1; setp.lt.u32 %p1, %round, {ROUNDS}; @%p1 bra ROUND;
        st.global.u32 [%own], %value;"
    )
}

/// Runs a relay, and checks its result. An error is the fault's description.
#[track_caller]
fn run_relay(module: &Module, (blocks, threads): (u32, u32)) -> Result<(), String> {
    let count = blocks * threads;
    let data = Buffer::of(&vec![0u32; count as usize]);
    let word = Buffer::of(&[0u32]);
    // The second launch finds the word as the first left it.
    for _ in 0..2 {
        if module.launch_together("k", (blocks, threads), 0, &[&[data.0], &[word.0]]) != Status::Success {
            return Err(last_fault());
        }
        let expected = (0..count).map(|thread| (thread + ROUNDS * threads) % count + ROUNDS);
        assert!(data.read::<u32>(count as usize).into_iter().eq(expected));
    }
    Ok(())
}

#[track_caller]
fn assert_fault(kind: FaultKind, outcome: Result<(), String>) {
    let fault = outcome.expect_err("the fault went unnoticed");
    assert!(fault.starts_with(&format!("{kind}: ")), "expected {kind}, got {fault}");
}

/// Shows that the relay faults if either of its barriers is `wrong`, and passes with `right`.
#[track_caller]
fn plant_in_relay(kind: FaultKind, wrong: &str, right: &str) {
    let load = |first, second| Module::load(&framed(&relay(first, second)));
    let [first_wrong, second_wrong, twin] = [load(wrong, right), load(right, wrong), load(right, right)];
    for shape in [(2, 2), (3, 32), (5, 70)] {
        assert_fault(kind, run_relay(&first_wrong, shape));
        assert_fault(kind, run_relay(&second_wrong, shape));
        run_relay(&twin, shape).expect("the corrected twin must pass");
    }
}

#[track_caller]
fn changed(text: &str, old: &str, new: &str) -> String {
    assert!(text.contains(old), "{old}");
    text.replace(old, new)
}

#[test]
fn every_part_of_the_barrier_is_needed() {
    for part in [
        BARRIER,
        "bar.sync 0; /*gather*/",
        "membar.gl; /*release*/",
        "@%p0 bra SPIN;",
        "membar.gl; /*acquire*/",
        "bar.sync 0; /*spread*/",
    ] {
        plant_in_relay(GlobalRace, &changed(BARRIER, part, ""), BARRIER);
    }
}

#[test]
fn weaker_parts_do_not_serve() {
    for (old, new) in [
        ("membar.gl; /*release*/", "membar.cta;"),
        ("membar.gl; /*acquire*/", "membar.cta;"),
        ("membar.gl; /*release*/", "setp.ne.u32 %p2, %b, 1; @%p2 membar.gl;"),
        ("membar.gl; /*acquire*/", "setp.ne.u32 %p2, %b, 1; @%p2 membar.gl;"),
        ("ld.volatile", "ld"),
    ] {
        plant_in_relay(GlobalRace, &changed(BARRIER, old, new), BARRIER);
    }
}

#[test]
fn release_and_acquire_serve_for_the_fences() {
    let unfenced = changed(BARRIER, "membar.gl;", "");
    let right = changed(&changed(&unfenced, "atom.", "atom.release.gpu."), "ld.volatile", "ld.acquire.gpu");
    plant_in_relay(GlobalRace, &changed(&right, ".release", ".relaxed"), &right);
    plant_in_relay(GlobalRace, &changed(&right, ".acquire", ".relaxed"), &right);
}

#[test]
fn a_spin_may_have_other_shapes() {
    for (old, new) in [
        ("@%p0 bra SPIN;", "@!%p0 bra OUT; add.u32 %r0, %r0, 1; bra SPIN; OUT:"),
        ("ld.volatile.global.u32 %r2, [%word];", "atom.global.or.b32 %r2, [%word], 0;"),
        ("PASSED:", "PASSED: shfl.sync.idx.b32 %r5, %value, 0, 31, -1;"),
    ] {
        let barrier = changed(BARRIER, old, new);
        run_relay(&Module::load(&framed(&relay(&barrier, &barrier))), (3, 64)).unwrap();
    }
}

#[test]
fn a_barrier_does_not_refresh_the_non_coherent_cache() {
    let body = changed(&relay(BARRIER, BARRIER), "ld.global.u32", "ld.global.nc.u32");
    assert_fault(GlobalRace, run_relay(&Module::load(&framed(&body)), (2, 32)));
}

#[test]
fn a_block_that_read_first_still_races_with_later_readers() {
    let body = |barrier: &str| {
        format!(
            ".reg .b64 %word; ld.param.u64 %word, [blank]; ld.global.u32 %r3, [%mine]; {barrier}
            setp.eq.u32 %p1, %b, 0; @%p1 st.global.u32 [%mine], 1;"
        )
    };
    for threads in [1, 32] {
        let run = |barrier: &str| {
            let buffers = [Buffer::of(&[0u32; 32]), Buffer::of(&[0u32])];
            Module::load(&framed(&body(barrier))).launch_together(
                "k",
                (2, threads),
                0,
                &[&[buffers[0].0], &[buffers[1].0]],
            )
        };
        assert_eq!(run(&changed(BARRIER, "membar.gl; /*release*/", "")), Status::LaunchFailed);
        assert_fault(GlobalRace, Err(last_fault()));
        ok(run(BARRIER));
    }
}

#[test]
fn a_barrier_that_one_block_never_reaches() {
    let leaving = |block: u32| format!("setp.eq.u32 %p2, %b, {block}; @%p2 exit; {BARRIER}");
    for (barrier, is_stuck) in [(leaving(1), true), (leaving(3), false)] {
        let outcome = run_relay(&Module::load(&framed(&relay(&barrier, BARRIER))), (3, 40));
        if is_stuck { assert_fault(EndlessWait, outcome) } else { outcome.unwrap() }
    }
}

#[test]
fn a_barrier_in_a_plain_launch() {
    let module = Module::load(&framed(&relay(BARRIER, BARRIER)));
    let data = Buffer::of(&[0u32; 64]);
    let word = Buffer::of(&[0u32]);
    ok(module.launch("k", 1, 64, &[data.0, word.0]));
    assert_eq!(module.launch("k", 2, 32, &[data.0, word.0]), Status::LaunchFailed);
    assert_fault(EndlessWait, Err(last_fault()));
}

#[test]
fn a_spin_on_another_warp() {
    for poll in ["ld.volatile.global.u32 %r0, [%base];", "atom.global.cas.b32 %r0, [%base], 5, 6;"] {
        let body = format!(
            "setp.eq.u32 %p0, %t, ?; @%p0 red.global.add.u32 [%base], 1; setp.ne.u32 %p0, %t, 0; @%p0 exit;
            SPIN: {poll} setp.eq.u32 %p1, %r0, 0; @%p1 bra SPIN;"
        );
        plant(EndlessWait, (1, 64), &body, "64", "63");
    }
}

#[test]
fn all_blocks_must_be_resident() {
    let module = Module::load(&framed(""));
    let launch = |shape, shared| module.launch_together("k", shape, shared, &[&[0], &[0]]);
    assert_eq!([16, 17].map(|blocks| launch((blocks, 256), 0)), [Status::Success, Status::CooperativeLaunchTooLarge]);
    assert_eq!(
        [4, 5].map(|blocks| launch((blocks, 1), 40 << 10)),
        [Status::Success, Status::CooperativeLaunchTooLarge]
    );
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_card_with_thousands_of_registers_takes_little_memory() {
    with_variables(&[H200], || {
        // Each value crosses a branch, so each needs a row of its warp's own: 1 GB, if waiting blocks kept them all.
        let define: String = (0..2000).map(|i| format!("add.u32 %v{i}, %t, {i};")).collect();
        let sum: String = (0..2000).map(|i| format!("add.u32 %r7, %r7, %v{i};")).collect();
        let work = format!(
            ".reg .b32 %v<2000>; setp.ne.u32 %p3, %round, 0; @%p3 bra DONE;
            {define} mov.u32 %r7, 0; bra SUM; SUM: {sum} DONE: {BARRIER}"
        );
        let module = Module::try_load(&framed(&relay(&work, BARRIER)).replace("sm_75", "sm_50")).unwrap();
        run_relay(&module, (132, 1024)).unwrap();
        run_relay(&module, (256, 256)).unwrap();
        let status = std::fs::read_to_string("/proc/self/status").unwrap();
        let peak = status.split_once("VmHWM:").unwrap().1.split_whitespace().next().unwrap();
        assert!(peak.parse::<u32>().unwrap() < 200 << 10, "{peak} KiB");
    });
}
