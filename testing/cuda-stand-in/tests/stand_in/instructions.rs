//! Single instructions where PTX differs from x86 or from Rust, with results worked out from the PTX ISA.

use std::fmt::Write;

use crate::support::run;

/// Each case leaves its result in `%r0`, or if `wide` in `%rd0`.
#[track_caller]
fn check(wide: bool, cases: &[(&str, u64)]) {
    let mut body = String::new();
    for (index, (code, _)) in cases.iter().enumerate() {
        let widen = if wide { "" } else { "cvt.u64.u32 %rd0, %r0;" };
        writeln!(body, "{code}; {widen} st.global.u64 [%base+{}], %rd0;", 8 * index).unwrap();
    }
    let words = run(1, 1, &body).unwrap();
    for (&(code, expected), pair) in cases.iter().zip(words.chunks(2)) {
        let actual = u64::from(pair[1]) << 32 | u64::from(pair[0]);
        assert_eq!(actual, expected, "{code} gives {actual:#x}, not {expected:#x}");
    }
}

#[test]
fn shifts_and_fields() {
    check(
        false,
        &[
            ("shl.b32 %r0, 1, 32", 0),
            ("shr.u32 %r0, -1, 33", 0),
            ("shr.s32 %r0, -8, 200", 0xffff_ffff),
            ("mov.b16 %h0, 0x8000; shl.b16 %h0, %h0, 1; shr.u16 %h0, %h0, 1; cvt.u32.u16 %r0, %h0", 0),
            ("shf.l.wrap.b32 %r0, 0x80000000, 1, 33", 3),
            ("shf.l.clamp.b32 %r0, 5, 1, 33", 5),
            ("shf.r.clamp.b32 %r0, 5, 7, 40", 7),
            ("shf.r.wrap.b32 %r0, 5, 7, 32", 5),
            ("bfe.u32 %r0, 0xabcd1234, 28, 8", 0xa),
            ("bfe.s32 %r0, 0x00000c00, 8, 4", 0xffff_fffc),
            ("bfe.s32 %r0, 0x80000000, 40, 4", 0xffff_ffff),
            ("bfe.s32 %r0, -1, 4, 0", 0),
            ("bfi.b32 %r0, 0xab, 0x11111111, 28, 8", 0xb111_1111),
            ("prmt.b32 %r0, 0x03020180, 0x07060504, 0x7801", 0x07ff_8001),
            ("bfind.s32 %r0, -16", 3),
            ("bfind.shiftamt.u32 %r0, 16", 27),
            ("bfind.u64 %r0, 0", 0xffff_ffff),
            ("clz.b64 %r0, 0", 64),
        ],
    );
}

#[test]
fn floats_at_their_edges() {
    check(
        false,
        &[
            ("add.rn.f32 %r0, 0fFFC00001, 1.0", 0x7fff_ffff),
            ("sqrt.rn.f32 %r0, -1.0", 0x7fff_ffff),
            ("neg.f32 %r0, 0f7FC00000", 0x7fff_ffff),
            ("mov.f32 %r0, 0f7FC00001", 0x7fc0_0001),
            ("min.f32 %r0, 0f7FC00000, 2.0", 0x4000_0000),
            ("max.f32 %r0, 2.0, 0f7FC00000", 0x4000_0000),
            ("min.f32 %r0, 0f00000000, 0f80000000", 0x8000_0000),
            ("max.f32 %r0, 0f00000000, 0f80000000", 0),
            ("copysign.f32 %r0, -1.0, 2.0", 0xc000_0000),
            ("mul.rn.f32 %r0, 0f00800000, 0.5", 0x0040_0000),
            ("fma.rn.f32 %r0, 0f3F800001, 0f3F800001, 0fBF800002", 0x2880_0000),
            ("add.rp.f32 %r0, 1.0, 1e-30", 0x3f80_0001),
            ("sub.rz.f32 %r0, 1.0, 1e-30", 0x3f7f_ffff),
            ("sub.rm.f32 %r0, 1.0, 1.0", 0x8000_0000),
            ("add.rz.f32 %r0, 3e38, 3e38", 0x7f7f_ffff),
            ("add.rz.f32 %r0, 0f7F800000, 1.0", 0x7f80_0000),
            ("testp.normal.f32 %p0, 0f00000000; selp.u32 %r0, 1, 0, %p0", 1),
            ("testp.finite.f64 %p0, 0d7FF0000000000000; selp.u32 %r0, 1, 0, %p0", 0),
        ],
    );
}

#[test]
fn comparisons() {
    // For less, equal, greater and unordered operands in turn.
    let table = "eq 0100 ne 1010 lt 1000 le 1100 gt 0010 ge 0110 num 1110 \
        equ 0101 neu 1011 ltu 1001 leu 1101 gtu 0011 geu 0111 nan 0001";
    let mut cases = Vec::new();
    for row in table.split(' ').collect::<Vec<_>>().chunks(2) {
        for (left, holds) in ["0.5", "1.0", "2.0", "0f7FC00000"].into_iter().zip(row[1].chars()) {
            cases.push((format!("setp.{}.f32 %p0, {left}, 1.0; selp.u32 %r0, 1, 0, %p0", row[0]), holds == '1'));
        }
    }
    for (comparison, holds) in [("lt.s32", true), ("lt.u32", false), ("hi.u64", true), ("ge.s16", false)] {
        cases.push((format!("setp.{comparison} %p0, -1, 1; selp.u32 %r0, 1, 0, %p0"), holds));
    }
    let combined = "mov.pred %p2, 0; setp.lt.and.s32 %p0|%p1, 2, 1, !%p2; selp.u32 %r0, 1, 0, ";
    cases.extend([(format!("{combined}%p0"), false), (format!("{combined}%p1"), true)]);
    check(false, &cases.iter().map(|(code, holds)| (&code[..], u64::from(*holds))).collect::<Vec<_>>());
}

#[test]
fn conversions() {
    check(
        false,
        &[
            ("cvt.rzi.s32.f32 %r0, 0f7FC00000", 0),
            ("cvt.rzi.s32.f64 %r0, 0d7FF8000000000000", 0x8000_0000),
            ("cvt.rzi.u32.f64 %r0, 0d7FF8000000000000", 0x8000_0000),
            ("cvt.rzi.u32.f32 %r0, -3.0", 0),
            ("cvt.rzi.s32.f32 %r0, 1e20", 0x7fff_ffff),
            ("cvt.rni.s32.f32 %r0, 2.5", 2),
            ("cvt.rmi.s32.f32 %r0, -0.25", 0xffff_ffff),
            ("cvt.rpi.u32.f64 %r0, 0.25", 1),
            ("cvt.rz.f32.u32 %r0, 0xffffffff", 0x4f7f_ffff),
            ("cvt.rn.f32.u32 %r0, 0xffffffff", 0x4f80_0000),
            ("cvt.rm.f32.s32 %r0, -16777217", 0xcb80_0001),
            ("cvt.rz.f32.f64 %r0, 1e300", 0x7f7f_ffff),
            ("cvt.rp.f32.f64 %r0, 1e-300", 1),
            ("cvt.sat.f32.f32 %r0, 0f7FC00000", 0),
            ("cvt.sat.s8.s32 %r0, -1000", 0xffff_ff80),
            ("mov.u32 %r1, 0x180; cvt.s32.s8 %r0, %r1", 0xffff_ff80),
        ],
    );
    check(
        true,
        &[
            ("cvt.rzi.s64.f32 %rd0, 0f7FC00000", 1 << 63),
            ("cvt.rzi.u64.f64 %rd0, 0d7FF8000000000000", 1 << 63),
            ("cvt.rzi.u64.f64 %rd0, 1e30", u64::MAX),
            ("cvt.rz.f64.u64 %rd0, -1", 0x43ef_ffff_ffff_ffff),
            ("mov.b64 %rd1, 0x180000000; cvt.s64.s32 %rd0, %rd1", 0xffff_ffff_8000_0000),
            ("st.local.u8 [frame], 0xfe; ld.local.s8 %rd0, [frame]", -2i64 as u64),
            (
                "mov.b64 {%h0, %h1, %h2, %h3}, 0x0004000300020001; mov.b64 %rd0, {%h3, %h2, %h1, %h0}",
                0x1_0002_0003_0004,
            ),
        ],
    );
}

#[test]
fn atomics_return_the_old_value_and_leave_the_new() {
    for (operation, new) in [
        ("min.s32 %r1, [%base+2000], -1", 0xffff_ffff),
        ("min.u32 %r1, [%base+2000], -1", 500),
        ("inc.u32 %r1, [%base+2000], 500", 0),
        ("dec.u32 %r1, [%base+2000], 7", 7),
        ("cas.b32 %r1, [%base+2000], 500, 9", 9),
        ("cas.b32 %r1, [%base+2000], 501, 9", 500),
        ("exch.b32 %r1, [%base+2000], 9", 9),
        ("add.f32 %r1, [%base+2000], 0f00000001", 0),
    ] {
        let code = format!("atom.global.{operation}; ld.global.u32 %r2, [%base+2000]; mov.b64 %rd0, {{%r2, %r1}}");
        check(true, &[(&code, 500 << 32 | new)]);
    }
}

#[test]
fn division_by_zero_gives_nothing_usable() {
    let words = run(1, 1, "div.u32 %r0, 7, %t; rem.s32 %r1, 7, %t; st.global.v2.u32 [%base], {%r0, %r1};").unwrap();
    assert!(words[..2].iter().all(|word| ![0, 7, u32::MAX].contains(word)), "{:?}", &words[..2]);
}

#[test]
fn directed_fma_and_approximate_functions() {
    check(
        false,
        &[
            ("fma.rm.f32 %r0, 1.0, 1.0, 0f80000001", 0x3f7f_ffff),
            ("fma.rp.f32 %r0, 0f00000001, 0f00000001, 1.0", 0x3f80_0001),
            ("fma.rz.f32 %r0, 0f7f000000, -4.0, 0.0", 0xff7f_ffff),
            ("fma.rm.f32 %r0, 1.0, 1.0, -1.0", 0x8000_0000),
            ("ex2.approx.f32 %r0, -0.0", 0x3f80_0000),
            ("ex2.approx.f32 %r0, 200.0", 0x7f80_0000),
            ("ex2.approx.f32 %r0, -127.0", 0x0040_0000),
            ("ex2.approx.ftz.f32 %r0, -127.0", 0),
            ("rsqrt.approx.f32 %r0, 9.0", 0x3eaa_aaaa),
            ("rsqrt.approx.f32 %r0, -1.0", 0x7fff_ffff),
            ("rsqrt.approx.ftz.f32 %r0, 0f80000001", 0xff80_0000),
        ],
    );
}
