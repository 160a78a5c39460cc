//! Divergence, cooperation between lanes, calls, and the shape of a launch.

use crate::support::{Buffer, HEADER, Module, framed, ok, run};

/// Checks what each of a warp's lanes leaves in `%r0`.
#[track_caller]
fn check(body: &str, expected: impl Fn(u32) -> u32) {
    let words = run(1, 32, &format!("{body} st.global.u32 [%mine], %r0;")).unwrap();
    assert_eq!(words[..32], Vec::from_iter((0..32).map(expected)));
}

#[test]
fn loops_of_unequal_length() {
    let triangle = "mov.u32 %r0, 0; mov.u32 %r1, 0;
        LOOP: setp.gt.u32 %p0, %r1, %t; @%p0 bra DONE; add.u32 %r0, %r0, %r1; add.u32 %r1, %r1, 1; bra LOOP; DONE:";
    check(triangle, |lane| lane * (lane + 1) / 2);
}

#[test]
fn shuffles_and_their_bounds() {
    check("shfl.sync.down.b32 %r0, %t, 5, 31, -1;", |lane| if lane < 27 { lane + 5 } else { lane });
    check("shfl.sync.up.b32 %r0, %t, 3, 0x1800, -1;", |lane| if lane % 8 >= 3 { lane - 3 } else { lane });
    check("shfl.sync.bfly.b32 %r0, %t, 9, 31, -1;", |lane| lane ^ 9);
    check("shfl.sync.idx.b32 %r0, %t, 10, 0x181f, -1;", |lane| lane / 8 * 8 + 2);
    check("shfl.sync.down.b32 %r1|%p0, %t, 2, 0x101f, -1; selp.u32 %r0, 1, 0, %p0;", |lane| (lane % 16 < 14).into());
}

#[test]
fn lanes_meet_at_different_shuffles() {
    let body = "setp.lt.u32 %p0, %t, 16; @%p0 bra LOW;
        add.u32 %r1, %t, 100; shfl.sync.bfly.b32 %r0, %r1, 16, 31, -1; bra JOIN;
        LOW: add.u32 %r2, %t, 200; shfl.sync.bfly.b32 %r0, %r2, 16, 31, -1; JOIN:";
    check(body, |lane| (lane ^ 16) + if lane < 16 { 100 } else { 200 });
}

#[test]
fn votes() {
    check("setp.lt.u32 %p0, %t, 5; vote.sync.ballot.b32 %r0, !%p0, -1;", |_| !0b11111);
    // The low half is split and the high half unanimous.
    let halves = "setp.gt.u32 %p0, %t, 3; and.b32 %r1, %t, 16; shl.b32 %r1, 0xffff, %r1;";
    for (vote, low, high) in [("all.pred %p1, %p0", 0, 1), ("any.pred %p1, !%p0", 1, 0), ("uni.pred %p1, !%p0", 0, 1)] {
        let body = format!("{halves} vote.sync.{vote}, %r1; selp.u32 %r0, 1, 0, %p1;");
        check(&body, |lane| if lane < 16 { low } else { high });
    }
    let others_leave_later = "setp.lt.u32 %p0, %t, 4; @!%p0 bra OUT;
        vote.sync.ballot.b32 %r0, %p0, -1; st.global.u32 [%mine], %r0; OUT:";
    assert_eq!(run(1, 32, others_leave_later).unwrap()[..5], [15, 15, 15, 15, 4]);
}

#[test]
fn each_warp_keeps_its_registers_across_a_barrier() {
    let body = "mul.lo.u32 %r0, %t, 3; st.shared.u32 [%slot], %r0; bar.sync 0;
        sub.u32 %r1, 99, %t; mad.lo.u32 %r1, %r1, 4, %tile; ld.shared.u32 %r2, [%r1];
        mad.lo.u32 %r2, %r2, 1000, %r0; st.global.u32 [%mine], %r2;";
    assert_eq!(run(1, 100, body).unwrap()[..100], Vec::from_iter((0..100).map(|t| (99 - t) * 3000 + t * 3)));
}

#[test]
fn calls_pass_registers_and_parameters() {
    let functions = ".func (.reg .b32 out) at_least_ten(.reg .b32 in)
        { .reg .pred small; mov.b32 out, in; setp.lt.u32 small, in, 10; @!small ret; mov.b32 out, 10; ret; }
        .func (.param .b32 out) doubled(.param .b32 in)
        { .reg .b32 %r<2>; ld.param.b32 %r0, [in]; call (%r1), at_least_ten, (%r0);
          add.u32 %r1, %r1, %r1; st.param.b32 [out], %r1; ret; }";
    let body = "{ .param .b32 a; .param .b32 b; st.param.b32 [a], %t; call (b), doubled, (a); ld.param.b32 %r0, [b]; }
        setp.lt.u32 %p0, %t, 20; @%p0 call (%r0), doubled, (%r0); st.global.u32 [%mine], %r0;";
    let module = Module::load(&framed(body).replace(HEADER, &format!("{HEADER}{functions}")));
    let data = Buffer::uninitialised(128);
    ok(module.launch("k", 1, 32, &[data.0, 0]));
    assert_eq!(data.read::<u32>(32), Vec::from_iter((0..32).map(|t| t.max(10) * if t < 20 { 4 } else { 2 })));
}

#[test]
fn special_registers_in_three_dimensions() {
    let mut body = String::from("mov.u32 %r0, 0;");
    for (index, size) in [("%ctaid", "%nctaid"), ("%tid", "%ntid")] {
        for axis in ["z", "y", "x"] {
            body += &format!("mov.u32 %r1, {index}.{axis}; mov.u32 %r2, {size}.{axis}; mad.lo.u32 %r0, %r0, %r2, %r1;");
        }
    }
    body += "mad.wide.u32 %rd0, %r0, 4, %base; mov.u32 %r1, %laneid; st.global.u32 [%rd0], %r1;";
    let data = Buffer::uninitialised(4 * 24 * 105);
    ok(Module::load(&framed(&body)).launch_shaped("k", [2, 3, 4], [7, 5, 3], 0, &[&[data.0], &[0]]));
    assert_eq!(data.read::<u32>(24 * 105), Vec::from_iter((0..24 * 105).map(|thread| thread % 105 % 32)));
}
