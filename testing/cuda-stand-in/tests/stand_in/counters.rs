//! The counters, against figures worked out by hand.

use crate::support::{run, take_counters};
use fasi_cuda_stand_in::Counters;
use fasi_cuda_stand_in::abi::stand_in_take_widest_launch;

/// The counters of one warp running `body`, with `%rd0` and `%r0` at `stride` bytes a thread in the two spaces.
fn count(stride: u32, body: &str) -> Counters {
    take_counters();
    run(1, 32, &format!("mad.wide.u32 %rd0, %t, {stride}, %base; mad.lo.u32 %r0, %t, {stride}, %tile; {body}"))
        .unwrap();
    take_counters()
}

#[test]
fn global_loads() {
    let figures = |stride, body| {
        let counters = count(stride, body);
        assert_eq!((counters.global_bytes_stored, counters.sectors_stored), (0, 0));
        (counters.global_bytes_loaded, counters.sectors_loaded, counters.uncoalesced_accesses)
    };
    let load = "ld.global.u32 %r1, [%rd0];";
    assert_eq!(figures(4, load), (128, 4, 0));
    assert_eq!(figures(0, load), (4, 1, 0));
    assert_eq!(figures(8, load), (128, 8, 1));
    assert_eq!(figures(128, load), (128, 32, 1));
    assert_eq!(figures(4, "ld.u32 %r1, [%rd0+4];"), (128, 5, 0));
    assert_eq!(figures(16, "ld.global.v4.u32 {%r1, %r2, %r3, %r4}, [%rd0];"), (512, 16, 0));
    assert_eq!(figures(4, "setp.lt.u32 %p0, %t, 9; @%p0 ld.global.u32 %r1, [%rd0];"), (36, 2, 0));
    assert_eq!(figures(4, "and.b32 %r1, %t, 7; setp.eq.u32 %p0, %r1, 0; @%p0 ld.global.u32 %r1, [%rd0];"), (16, 4, 0));
    let shuffled_pairs = "xor.b32 %r1, %t, 21; and.b32 %r1, %r1, 30; mad.wide.u32 %rd0, %r1, 2, %base;";
    assert_eq!(figures(0, &format!("{shuffled_pairs} {load}")), (64, 2, 0));
}

#[test]
fn global_stores_and_atomics() {
    let figures = |counters: Counters| {
        [
            counters.global_bytes_loaded,
            counters.global_bytes_stored,
            counters.sectors_stored,
            counters.uncoalesced_accesses,
        ]
    };
    assert_eq!(figures(count(4, "st.global.u32 [%rd0], 1;")), [0, 128, 4, 0]);
    assert_eq!(figures(count(32, "st.global.u32 [%rd0], 1;")), [0, 128, 32, 1]);
    assert_eq!(figures(count(0, "red.global.add.u32 [%rd0], 1;")), [4, 4, 1, 0]);
}

#[test]
fn bank_conflicts() {
    let conflicts = |stride, body: &str| count(stride, body).bank_conflicts;
    let narrow = "st.shared.u32 [%r0], 1;";
    let wide = "st.shared.u64 [%r0], %base;";
    assert_eq!([4, 8, 12, 16, 128].map(|stride| conflicts(stride, narrow)), [0, 1, 0, 3, 31]);
    assert_eq!([8, 16, 24, 128].map(|stride| conflicts(stride, wide)), [0, 2, 0, 30]);
    assert_eq!(conflicts(2, "st.shared.u8 [%r0], %t;"), 0);
    let two_words_of_one_bank = "st.shared.u32 [%slot], 1; st.shared.u32 [%slot+128], 1; bar.sync 0;
        and.b32 %r1, %t, 1; mad.lo.u32 %r1, %r1, 128, %tile; ld.shared.u32 %r2, [%r1]; ld.shared.u32 %r2, [tile];";
    let counters = count(0, two_words_of_one_bank);
    assert_eq!((counters.shared_accesses, counters.bank_conflicts), (4, 1));
}

#[test]
fn launches_instructions_shuffles_and_copies() {
    let expected = Counters {
        launches: 1,
        warp_instructions: 6 + 2 + 1 + 1,
        shuffles: 1,
        bytes_to_device: 4096,
        bytes_to_host: 4096,
        kernels: 1,
        copies_to_host: 1,
        ..Counters::default()
    };
    assert_eq!(count(0, "shfl.sync.bfly.b32 %r1, %t, 1, 31, -1;"), expected);
    assert_eq!(take_counters(), Counters::default());
}

#[test]
fn lanes_that_branch_apart_join_again() {
    let counters = count(
        4,
        "setp.lt.u32 %p0, %t, 7; @%p0 bra ELSE; mov.u32 %r1, 1; bra JOIN;
        ELSE: mov.u32 %r1, 2; JOIN: st.global.u32 [%rd0], %r1;",
    );
    assert_eq!((counters.warp_instructions, counters.sectors_stored), (6 + 2 + 6 + 1, 4));
}

#[test]
fn the_widest_launch_is_the_one_with_most_working_threads() {
    let take = || {
        let mut width = [0; 5];
        // SAFETY: the pointer is to a local.
        unsafe { stand_in_take_widest_launch(&mut width) };
        width
    };
    let some = "setp.lt.u32 %p0, %t, 40; setp.lt.and.u32 %p0, %b, 2, %p0; @%p0 mul.rn.f32 %f0, 2.0, 3.0;";
    run(9, 512, "add.rn.f32 %f0, 2.0, 3.0; mul.lo.u32 %r0, %t, %t;").unwrap();
    run(3, 256, &format!("{some} bar.sync 0; {some}")).unwrap();
    run(1, 79, "fma.rn.f64 %fd0, 2.0, 3.0, 4.0;").unwrap();
    assert_eq!(take(), [3, 256, 2, 80, 4]);
    assert_eq!(take(), [0; 5]);
    run(2, 79, "fma.rn.f64 %fd0, 2.0, 3.0, 4.0;").unwrap();
    assert_eq!(take(), [2, 79, 2, 158, 10]);
}
