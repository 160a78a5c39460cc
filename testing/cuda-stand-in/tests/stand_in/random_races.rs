//! Seeded random accesses, on which the compact shadow must agree with comparing every pair of them.

use crate::support::{Buffer, Module, WORDS, framed, last_fault};
use fasi_cuda_stand_in::Status;

const BLOCKS: u32 = 2;
const THREADS: u32 = 40;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Load,
    Store,
    Atomic,
}

/// One thread's part in an instruction.
struct Touch {
    kind: Kind,
    block: u32,
    thread: u32,
    /// How many barriers came before.
    phase: u32,
    bytes: std::ops::Range<u32>,
}

fn race(a: &Touch, b: &Touch, shared: bool) -> bool {
    let overlap = a.bytes.start < b.bytes.end && b.bytes.start < a.bytes.end;
    let unordered = if a.block == b.block { a.phase == b.phase && a.thread != b.thread } else { !shared };
    overlap && unordered && (a.kind == Kind::Store || b.kind == Kind::Store || (shared && a.kind != b.kind))
}

/// A kernel's body, and all that its threads touch.
fn program(shared: bool, pick: &mut impl FnMut(&[u32]) -> u32) -> (String, Vec<Touch>) {
    let (space, base) = if shared { ("shared", "%rd1") } else { ("global", "%base") };
    let mut body = String::from(
        "cvt.u64.u32 %rd1, %tile; mad.lo.u32 %r1, %t, 16, %tile;
        st.shared.v4.u32 [%r1], {0, 0, 0, 0}; st.shared.v4.u32 [%r1+640], {0, 0, 0, 0}; bar.sync 0;",
    );
    let mut touches = Vec::new();
    let mut phase = 0;
    let usual_size = pick(&[4, 8]);
    for _ in 0..pick(&[2, 3, 4, 5]) {
        if pick(&[0, 0, 1]) == 1 {
            body += "bar.sync 0;";
            phase += 1;
        }
        let kind = [Kind::Load, Kind::Store, Kind::Atomic][pick(&[0, 0, 0, 1, 1, 2]) as usize];
        let size = if kind == Kind::Atomic { usual_size } else { pick(&[usual_size, usual_size, usual_size, 1, 4]) };
        let [stride, block_stride, start] = [pick(&[1, 1, 1, 0, 2]), pick(&[40, 40, 0]), pick(&[0, 0, 0, 1, 32])];
        let first = pick(&[0, 0, 1, 32]);
        let count = pick(&[THREADS, THREADS, 1, 8]);
        let place = format!("[%rd0+{}]", start * size);
        let bits = 8 * size;
        let value = if size == 8 { "%base" } else { "%t" };
        let access = match kind {
            Kind::Load => format!("ld.{space}.u{bits} %rd2, {place}"),
            Kind::Store => format!("st.{space}.u{bits} {place}, {value}"),
            Kind::Atomic => format!("red.{space}.add.u{bits} {place}, {value}"),
        };
        body += &format!(
            "mul.lo.u32 %r0, %t, {stride}; mad.lo.u32 %r0, %b, {block_stride}, %r0;
            mad.wide.u32 %rd0, %r0, {size}, {base}; sub.u32 %r1, %t, {first}; setp.lt.u32 %p0, %r1, {count};
            @%p0 {access};\n"
        );
        for block in 0..BLOCKS {
            touches.extend((first..THREADS.min(first + count)).map(|thread| {
                let at = (start + thread * stride + block * block_stride) * size;
                Touch { kind, block, thread, phase, bytes: at..at + size }
            }));
        }
    }
    (body, touches)
}

#[test]
fn the_shadow_finds_exactly_the_races() {
    let mut state = 1u64;
    let mut pick = |choices: &[u32]| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        choices[(state >> 33) as usize % choices.len()]
    };
    let cases = 1500;
    let mut racy = 0;
    for case in 0..cases {
        let shared = case % 2 == 0;
        let (body, touches) = program(shared, &mut pick);
        let expected = touches.iter().any(|a| touches.iter().any(|b| race(a, b, shared)));
        racy += usize::from(expected);
        let module = Module::try_load(&framed(&body)).unwrap();
        let data = Buffer::of(&[0u32; WORDS]);
        // The second launch meets the first one's records, none of which may count against it.
        for _ in 0..2 {
            let failed = module.launch("k", BLOCKS, THREADS, &[data.0, 0]) != Status::Success;
            assert_eq!(failed, expected, "{body}\n{}", last_fault());
            assert!(!failed || last_fault().starts_with(if shared { "shared-race" } else { "global-race" }));
        }
    }
    assert!((cases / 4..cases * 3 / 4).contains(&racy), "{racy} of the cases race");
}
