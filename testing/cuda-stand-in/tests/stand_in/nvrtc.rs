//! NVRTC's output, run and compared with Rust bit for bit. This guards against misreading PTX.

use std::sync::LazyLock;

use crate::nvidia::compile;
use crate::support::{Buffer, Module, ok};

static ARITHMETIC: LazyLock<String> = LazyLock::new(|| compile(include_str!("kernels/arithmetic.cu")));
static STRUCTURE: LazyLock<String> = LazyLock::new(|| compile(include_str!("kernels/structure.cu")));

/// Blocks of 100 threads, so that both full and partial warps run.
const BLOCKS: u32 = 40;
const THREADS: usize = 100 * BLOCKS as usize;

/// Seeded bits, a share of which are moderate or special numbers when read as `f64`, or by their low half as `f32`.
fn inputs(count: usize) -> Vec<u64> {
    const SPECIAL: [f64; 10] = [0.0, -0.0, 0.5, -1.5, 2.5, 1e-40, 5e-324, 3e9, f64::NEG_INFINITY, f64::NAN];
    let mut state = 0x2545_f491_4f6c_dd1d_u64;
    let mut next = move || {
        state ^= state << 13;
        state ^= state >> 7;
        state ^= state << 17;
        state
    };
    let one = |_| {
        let number = if next() % 3 == 0 { SPECIAL[next() as usize % 10] } else { next() as i32 as f64 / 65537.0 };
        match next() % 4 {
            0 => number.to_bits(),
            1 => next() << 32 | u64::from((number as f32).to_bits()),
            2 => next() >> (next() % 64),
            _ => next(),
        }
    };
    (0..count).map(one).collect()
}

/// Each thread's inputs, and its row of results.
fn rows(kernel: &str, width: usize) -> Vec<([u64; 3], Vec<u64>)> {
    let values = inputs(3 * THREADS);
    let input = Buffer::of(&values);
    let output = Buffer::uninitialised(8 * width * THREADS);
    ok(Module::load(&ARITHMETIC).launch(kernel, BLOCKS, 100, &[input.0, output.0, width as u64]));
    values.as_chunks().0.iter().copied().zip(output.read(width * THREADS).chunks(width).map(Vec::from)).collect()
}

fn compare<const WIDTH: usize>(kernel: &str, expected: impl Fn([u64; 3]) -> [u64; WIDTH]) {
    for (operands, row) in rows(kernel, WIDTH) {
        for (column, (actual, expected)) in row.into_iter().zip(expected(operands)).enumerate() {
            assert_eq!(actual, expected, "column {column} of {operands:x?}");
        }
    }
}

fn flags<const N: usize>(truths: [bool; N]) -> u64 {
    truths.into_iter().rev().fold(0, |flags, truth| flags << 1 | u64::from(truth))
}

#[test]
#[ignore = "needs NVRTC"]
fn integers() {
    compare("integers", |[x, y, z]| {
        let a = x as u32;
        let b = y as u32;
        let c = z as u32;
        let i = x as i32;
        let j = y as i32;
        let a_bytes = a.to_le_bytes();
        let b_bytes = b.to_le_bytes();
        let first_set = if y == 0 { 0 } else { y.trailing_zeros() + 1 };
        [
            a.wrapping_mul(b).wrapping_add(c).into(),
            (u64::from(a) * u64::from(b)).wrapping_add(z),
            (i64::from(i) * i64::from(j)) as u64,
            (u64::from(a) * u64::from(b)) >> 32,
            (i64::from(i) * i64::from(j)) as u64 >> 32,
            x.wrapping_mul(y).wrapping_sub(z),
            ((u128::from(x) * u128::from(y)) >> 64) as u64,
            ((i128::from(x as i64) * i128::from(y as i64)) >> 64) as u64,
            a.checked_div(b).unwrap_or(0).into(),
            if j > 0 { (i % j) as u64 } else { 0 },
            x.checked_rem(y >> 20).unwrap_or(0),
            (x as i64 / 1000) as u64,
            i.min(j) as u64 ^ u64::from(a.max(b)),
            (x as i64 >> 1).unsigned_abs(),
            x << (c & 63) | (y as i64 >> (b & 63)) as u64,
            a.rotate_left(13).into(),
            (y << 32 | u64::from(a)) >> (c & 31) & 0xffff_ffff,
            (x.count_ones() + 100 * i.leading_zeros() + 10000 * first_set).into(),
            x.reverse_bits() ^ u64::from(b.reverse_bits()),
            u32::from_le_bytes([b_bytes[3], a_bytes[2], b_bytes[1], a_bytes[0]]).into(),
            (i64::from(a as i8) * i64::from(b as i16)) as u64,
            (a as u16 / (b as u16 | 1)).into(),
            x >> 11 & 0x3ff,
            flags([i < j, a < b, x as i64 >= y as i64, (a == c) != (x > z)]),
        ]
    });
}

macro_rules! float_row {
    ($float:ty) => {
        |operands: [u64; 3]| {
            let x = operands[0];
            let [a, b, c] = operands.map(|bits| <$float>::from_bits(bits as _));
            let single = |value: f32| if value.is_nan() { 1 } else { value.to_bits().into() };
            let double = |value: f64| if value.is_nan() { 1 } else { value.to_bits() };
            let bits = |value: $float| if value.is_nan() { 1 } else { value.to_bits() as u64 };
            [
                bits(a * b + c),
                bits(a.mul_add(b, c)),
                bits(a / b - c),
                bits(1.0 / a),
                bits(a.abs().sqrt()),
                bits(a.copysign(b)),
                bits(if a < 2.5 { a } else { 2.5 }),
                bits(if a > -2.5 { a } else { -2.5 }),
                bits(a.floor()),
                bits(a.ceil()),
                bits(a.trunc()),
                bits(a.round_ties_even()),
                bits(a.round()),
                flags([a < b, a < c || a.is_nan() || c.is_nan(), b != c, a.is_infinite(), b.is_finite()]),
                bits(x as $float),
                bits(x as i64 as $float),
                bits(x as u32 as $float),
                bits(x as i32 as $float),
                single(a as f32),
                double(a as f64),
                a as i64 as u64,
                (a as u32).into(),
            ]
        }
    };
}

#[test]
#[ignore = "needs NVRTC"]
fn floats() {
    compare("singles", float_row!(f32));
    compare("doubles", float_row!(f64));
}

/// The only comparison that is not exact: CUDA promises these two functions to within 2 units in the last place.
#[test]
#[ignore = "needs NVRTC"]
fn nvidias_maths_library() {
    for (operands, row) in rows("library", 2) {
        let [x, y, _] = operands.map(|bits| f64::from(f32::from_bits(bits as u32)));
        for (actual, expected) in row.into_iter().zip([x.sin() as f32, y.ln() as f32]) {
            let expected = if expected.is_nan() { 1 } else { expected.to_bits().into() };
            assert!(actual.abs_diff(expected) <= 2, "{actual:#x} against {expected:#x} for {x} and {y}");
        }
    }
}

#[test]
#[ignore = "needs NVRTC"]
fn calls_loops_and_state_spaces() {
    let threads = 3 * 90;
    let offset = 1 << 40;
    let weights = [1, 10, 100, 1000];
    let values: Vec<u32> = inputs(4 * threads).into_iter().map(|bits| (bits >> 8) as u32).collect();
    let input = Buffer::of(&values);
    let output = Buffer::uninitialised(8 * threads);
    let settings = [offset, weights[1] << 32 | weights[0], weights[3] << 32 | weights[2]];
    ok(Module::load(&STRUCTURE).launch_shaped(
        "walks",
        [3, 1, 1],
        [90, 1, 1],
        0,
        &[&[input.0], &[output.0], &settings],
    ));

    let expected = values.as_chunks::<4>().0.iter().map(|items| {
        let mut items = items.map(|item| item as usize);
        items.sort_unstable();
        let step = |&value: &u64| (value > 1).then(|| if value & 1 == 1 { 3 * value + 1 } else { value / 2 });
        let walk: Vec<_> = std::iter::successors(Some(items[1] as u64 & 0xffff), step).take(61).collect();
        let scaled = walk.iter().max().unwrap() * [2, 3, 5, 7, 11][(walk.len() - 1) % 5] * weights[items[2] & 3];
        scaled + offset + items[3] as u64 % 3 - 1
    });
    assert_eq!(output.read::<u64>(threads), expected.collect::<Vec<_>>());
}

#[test]
#[ignore = "needs NVRTC"]
fn shared_memory_shuffles_and_atomics() {
    let values = inputs(1000);
    let input = Buffer::of(&values);
    let sums = Buffer::uninitialised(8 * 4);
    let totals = Buffer::of(&[0u64; 3]);
    let arguments: [&[u64]; 4] = [&[input.0], &[1000], &[sums.0], &[totals.0]];
    ok(Module::load(&STRUCTURE).launch_shaped("reduce", [4, 1, 1], [256, 1, 1], 64, &arguments));

    let block_sums = values.chunks(256).map(|block| block.iter().copied().fold(0, u64::wrapping_add));
    assert_eq!(sums.read::<u64>(4), block_sums.collect::<Vec<_>>());
    let odd = values.iter().map(|value| value & 1).sum();
    let greatest = values.iter().copied().max_by_key(|&value| value as i64).unwrap();
    assert_eq!(totals.read::<u64>(3), [odd, greatest, values.iter().fold(0, |all, value| all ^ value)]);
}
