//! Races in shared and global memory are planted and reported, and their corrected twins pass.

use fasi_cuda_stand_in::FaultKind::{self, GlobalRace, SharedRace};

use crate::support::{plant, run, with_variables};

const BARRIER: &str = "bar.sync 0;";

/// Plants a race within a block of 64 in both spaces. `OWN` is the thread's word, `FIRST` word 0 and `PEER` the word
/// of the thread whose number differs by `distance`.
#[track_caller]
fn plant_in_both(distance: u32, template: &str, wrong: &str, right: &str) {
    let spaces: [(FaultKind, _, _); 2] =
        [(SharedRace, "shared", ["%slot", "%tile", "%r7"]), (GlobalRace, "global", ["%mine", "%base", "%rd3"])];
    for (kind, space, [own, first, peer]) in spaces {
        let fill =
            |text: &str| text.replace("SPACE", space).replace("OWN", own).replace("FIRST", first).replace("PEER", peer);
        let body = format!(
            "xor.b32 %r6, %t, {distance}; mad.lo.u32 %r7, %r6, 4, %tile; mad.wide.u32 %rd3, %r6, 4, %base;
            setp.eq.u32 %p0, %t, 0; setp.eq.u32 %p1, %t, 63; st.shared.u32 [%slot], 0; bar.sync 0; {template}"
        );
        plant(kind, (1, 64), &fill(&body), &fill(wrong), &fill(right));
    }
}

#[test]
fn a_missing_barrier_between_warps_or_within_one() {
    for distance in [1, 32] {
        plant_in_both(distance, "st.SPACE.u32 [OWN], 1; ? ld.SPACE.u32 %r0, [PEER];", "", BARRIER);
        plant_in_both(distance, "ld.SPACE.u32 %r0, [PEER]; ? st.SPACE.u32 [OWN], 1;", "", BARRIER);
        plant_in_both(distance, "st.SPACE.u32 [OWN], 1; ? st.SPACE.u32 [PEER], 1;", "membar.gl;", BARRIER);
    }
}

#[test]
fn lanes_that_store_to_one_word() {
    plant_in_both(1, "? st.SPACE.u32 [FIRST], 1;", "", "@%p0");
}

#[test]
fn a_store_by_one_of_many_readers() {
    for writer in ["@%p0", "@%p1"] {
        plant_in_both(1, &format!("ld.SPACE.u32 %r0, [FIRST]; ? {writer} st.SPACE.u32 [FIRST], 1;"), "", BARRIER);
    }
    plant_in_both(1, "@%p0 st.SPACE.u32 [FIRST], 1; ? ld.SPACE.u32 %r0, [FIRST];", "", BARRIER);
}

#[test]
fn a_warp_sync_orders_only_its_own_lanes() {
    let exchange = "st.SPACE.u32 [OWN], 1; ? ld.SPACE.u32 %r0, [PEER];";
    plant_in_both(1, exchange, "shfl.sync.idx.b32 %r1, %t, 0, 31, -1;", "bar.warp.sync -1;");
    plant_in_both(32, exchange, "bar.warp.sync -1;", BARRIER);
    let halves = "and.b32 %r1, %t, 16; shl.b32 %r1, 0xffff, %r1; bar.warp.sync %r1;";
    plant_in_both(16, exchange, halves, "bar.warp.sync -1;");
}

#[test]
fn races_are_judged_by_the_byte() {
    plant_in_both(1, "st.SPACE.u8 [OWN], %t; st.SPACE.u8 [PEER+?], %t;", "0", "1");
    plant_in_both(1, "@%p0 st.SPACE.u64 [FIRST], %base; @%p1 ld.SPACE.u8 %r0, [FIRST+?];", "7", "8");
}

#[test]
fn atomics_race_with_stores_but_not_with_each_other() {
    plant_in_both(1, "@%p0 st.SPACE.u32 [FIRST], 1; ? red.SPACE.add.u32 [FIRST], 1;", "", BARRIER);
    plant_in_both(1, "red.SPACE.add.u32 [FIRST], 1; ? @%p1 st.SPACE.u32 [FIRST], 1;", "", BARRIER);
    let peek = "st.shared.u32 [%slot], 0; bar.sync 0; red.shared.add.u32 [tile], 1; ? ld.shared.u32 %r0, [tile];";
    plant(SharedRace, (1, 32), peek, "", BARRIER);
    assert_eq!(run(3, 40, "red.global.add.u32 [%base], 1;").unwrap()[0], 120);
}

#[test]
fn no_barrier_orders_two_blocks() {
    let roles = "setp.eq.u32 %p0, %b, 0; bar.sync 0;";
    for accesses in [
        "@%p0 st.global.u32 [%mine], 1; bar.sync 0; @!%p0 st.global.u32 [%mine+?], 1;",
        "@%p0 st.global.u32 [%mine], 1; bar.sync 0; @!%p0 ld.global.u32 %r0, [%mine+?];",
        // The second block's own read must not hide the first block's.
        "ld.global.u32 %r0, [%mine]; bar.sync 0; @!%p0 st.global.u32 [%mine+?], 1;",
    ] {
        plant(GlobalRace, (2, 32), &format!("{roles} {accesses}"), "0", "128");
    }
}

#[test]
fn a_non_coherent_load_of_the_launchs_own_store() {
    plant(GlobalRace, (1, 32), "st.global.u32 [%mine], 1; ld.global?.u32 %r0, [%mine];", ".nc", "");
}

#[test]
fn allowing_stores_of_the_same_value_excuses_nothing_else() {
    with_variables(&[("FASI_STAND_IN_ALLOW", "same-value-stores")], || {
        plant_in_both(1, "st.SPACE.u32 [FIRST], ?;", "%t", "7");
        plant(GlobalRace, (2, 1), "st.global.u32 [%base], ?;", "%b", "7");
        plant_in_both(1, "st.SPACE.u32 [FIRST], 7; ? @%p1 st.SPACE.u32 [FIRST], 8;", "", BARRIER);
        plant_in_both(1, "@%p0 ld.SPACE.u32 %r0, [FIRST]; ? st.SPACE.u32 [FIRST], 0;", "", BARRIER);
    });
}
