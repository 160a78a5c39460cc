//! Corners of Rust where inlining everything and inferring types ourselves could go wrong.

#![allow(clippy::all, reason = "each function takes the long way on purpose")]

use fasi::{Cpu, Engine};
use fasi_testing::AnyPlatform;
use fasi_testing::case::Case;

/// A test for each function, which must give Rust's bits from every engine.
macro_rules! exact {
    ($($name:ident($($data:expr),*) { $($item:tt)* })*) => {$(
        #[test]
        fn $name() {
            #[fasi::fitness]
            $($item)*
            let case = Case { name: stringify!($name), bounds: vec![-4.0..=4.0; 6], exact: true };
            for engine in [Engine::Macro, Engine::Jit, Engine::Interpreter] {
                case.check(&AnyPlatform::new(Cpu::default().engine(engine)), &f::objective($($data),*), |x, _| f(x, $($data),*));
            }
        }
    )*};
}

use std::f32::consts::TAU;

const STEPS: u32 = 7;
const LEN: usize = 4;
const GAIN: f32 = 0.1;
const TABLE: [[f64; 2]; 3] = [[1.5, 2.0], [-0.25, 4.0], [3.0, 0.1]];
const RAGGED: &[&[f64]] = &[&[1.0], &[2.0, 3.0], &[]];
const PAIRS: [(u8, f64); 2] = [(3, 0.3), (200, -1.1)];
const PLANT: Plant = Plant { mass: 2.5, poles: [0.5, 0.25] };
static OFFSET: i64 = -3;

struct Plant {
    mass: f64,
    poles: [f64; 2],
}

exact! {
    outer_scalars() {
        fn f(x: &[f64]) -> f64 {
            let mut total = (GAIN * 3.0) as f64 + TAU.sqrt() as f64 + (LEN - 1) as f64 + OFFSET as f64;
            for step in 0..STEPS {
                total += x[step as usize % LEN] * step as f64;
            }
            total + (x[0] as f32 * TAU * GAIN) as f64
        }
    }
    a_huge_angle_that_all_lanes_share(1e30) {
        fn f(x: &[f32], angle: f64) -> f32 {
            x[0] + (angle.tan() * 8.0).round() as f32
        }
    }
    outer_tables() {
        fn f(x: &[f64]) -> f64 {
            let picked = TABLE[x[0].abs() as usize % TABLE.len()][1];
            let rows: f64 = RAGGED.iter().map(|row| row.iter().sum::<f64>() * row.len() as f64 * x[1]).sum();
            let pairs: f64 = PAIRS.iter().map(|&(count, weight)| count as f64 * weight).sum();
            let mut poles: [f64; 2] = PLANT.poles;
            poles[(x[2] > 0.0) as usize] += PLANT.mass;
            picked * x[3] + rows + pairs + poles[0] * poles[1]
        }
    }
    outer_arrays_as_values() {
        fn f(x: &[f64]) -> f64 {
            let (mut poles, mut row) = (PLANT.poles, TABLE[(x[0] > 0.0) as usize]);
            poles[1] *= x[1];
            row.reverse();
            let dot: f64 = x.iter().zip(PLANT.poles).zip(&TABLE[2]).map(|((v, a), b)| v * a + b).sum();
            dot + poles[1] * row[0] + x[2].clamp(TABLE[1][0], PLANT.mass)
        }
    }
    outer_array_length() {
        fn f(x: &[f64]) -> f64 {
            let mut sums = [0.0; LEN];
            x.iter().enumerate().for_each(|(i, v)| sums[i % LEN] += v);
            let squares: [f64; LEN] = std::array::from_fn(|i| sums[i] * sums[i]);
            squares.iter().sum()
        }
    }
    nested_data(&[vec![1.0, 2.0], vec![], vec![3.0, 4.0, 5.0]], (2, -0.5), &[true, false, true], [7, 250]) {
        fn f(x: &[f64], rows: &[Vec<f64>], (power, shift): (i8, f64), used: &[bool], bytes: [u8; 2]) -> f64 {
            let dots = rows.iter().zip(used).filter(|(_, used)| **used).map(|(row, _)| row.iter().zip(x).map(|(a, b)| a * b).sum::<f64>());
            dots.sum::<f64>() * power as f64 + shift + bytes[0].wrapping_add(bytes[1]) as f64
        }
    }
    copies_do_not_follow_their_original() {
        fn f(x: &[f32]) -> f32 {
            let mut grid = [[x[0], x[1]], [x[2], x[3]]];
            let (row, whole) = (grid[0], grid);
            let through_reference = *&grid[1];
            grid[0][0] = 9.0;
            grid[1] = row;
            grid.swap(0, (x[4] > 0.0) as usize);
            row[0] + 2.0 * whole[1][0] + 3.0 * through_reference[1] + 5.0 * grid[0][0] + 7.0 * grid[1][0]
        }
    }
    slices_in_variables() {
        fn f(x: &[f64]) -> f64 {
            let (other, mut rest, mut total) = ([x[5], 1.0, 2.0], x, 0.0);
            while let [first, second, tail @ ..] = rest {
                let before = &rest[..1];
                rest = if *first > 2.0 && rest.len() > 4 { &other } else { tail };
                total += first * second + before[0] + rest.len() as f64;
            }
            total
        }
    }
    ragged_vecs() {
        fn f(x: &[f64]) -> f64 {
            let mut bins = vec![Vec::new(); 3];
            for v in x {
                bins[v.abs() as usize % 3].push(*v);
            }
            bins.sort_by_key(|bin| bin.len());
            bins.iter().zip(1..).map(|(bin, rank)| bin.iter().fold(0.5, |a, b| a * 0.5 + b) * rank as f64).sum()
        }
    }
    an_option_read_before_it_is_first_written() {
        fn f(x: &[f64]) -> f64 {
            let (mut previous, mut total) = (None::<i32>, 0);
            for v in x.iter().filter(|v| **v > -2.0) {
                if let Some(before) = previous {
                    total += before.abs() * *v as i32;
                }
                previous = Some((v * 10.0) as i32);
            }
            total as f64
        }
    }
    literals_take_their_type_from_later_uses() {
        fn f(x: &[f32]) -> f32 {
            let (tenth, mut byte, mut history) = (0.1, 200, Vec::new());
            let widened = tenth as f64 * 1e9;
            history.push(0.7);
            byte += (x[0] * 30.0) as u8;
            history.push(x[1] * tenth);
            (widened - 1e8) as f32 + byte as f32 + (history[0] as f64 * 1e9 - 7e8) as f32 + (0.1 as f32)
        }
    }
    skipped_items_still_have_their_effects() {
        fn f(x: &[f64]) -> f64 {
            let mut running = 0.0;
            let sum: f64 = x.iter().map(|v| { running += v; running }).skip(2).step_by(2).sum();
            let mut scale = 2.0;
            let frozen = move |v: f64| v * scale;
            scale += x[0];
            sum + running + frozen(scale)
        }
    }
    a_turbofish_types_an_array() {
        fn f(x: &[f64]) -> f64 {
            let tenths: [_; 2] = std::array::from_fn::<f32, 2, _>(|_| 0.1);
            tenths[0] as f64 + std::array::from_fn::<f64, 3, _>(|i| x[i]).iter().sum::<f64>()
        }
    }
    defaults_and_conversions_are_the_users_own() {
        fn f(x: &[f64]) -> f64 {
            struct Tank(f64);
            impl Default for Tank {
                fn default() -> Tank { Tank(3.0) }
            }
            impl From<f64> for Tank {
                fn from(level: f64) -> Tank { Tank(level * 2.0) }
            }
            impl std::iter::Sum for Tank {
                fn sum<I: Iterator<Item = Tank>>(tanks: I) -> Tank { Tank(tanks.fold(1.0, |level, tank| level * 0.5 + tank.0)) }
            }
            let mut tank: Tank = x[0].into();
            let emptied = std::mem::take(&mut tank);
            let all: Tank = x.iter().map(|v| Tank(*v)).sum();
            let roots = x[..2].iter().map(|v| (*v > 0.0).then(|| v.sqrt())).collect::<Option<Vec<_>>>();
            emptied.0 + tank.0 + all.0 + (x[1] > 0.0).then_some(Tank(x[1])).unwrap_or_default().0 + roots.map_or(0.0, |roots| roots[1])
        }
    }
    traits_are_told_apart() {
        fn f(x: &[f64]) -> f64 {
            #[derive(Clone, Copy)]
            struct V(f64);
            trait Twice { fn scaled(&self) -> f64; }
            trait Thrice { fn scaled(&self) -> f64; }
            impl Twice for V { fn scaled(&self) -> f64 { self.0 * 2.0 } }
            impl Thrice for V { fn scaled(&self) -> f64 { self.0 * 3.0 } }
            impl std::ops::Sub for V { type Output = f64; fn sub(self, other: V) -> f64 { self.0 - other.0 } }
            impl std::ops::Sub<&V> for &V { type Output = f64; fn sub(self, other: &V) -> f64 { self.0 / other.0 } }
            let (a, b) = (V(x[0]), V(x[1]));
            <V as Thrice>::scaled(&a) + Twice::scaled(&b) + (a - b) * (&a - &b)
        }
    }
    mutable_items_can_be_searched_for() {
        fn f(x: &[f64]) -> f64 {
            let (mut bins, mut machines) = ([0.0; 4], vec![(0u32, 0.0); 3]);
            for size in x.iter().map(|v| v.abs()) {
                if let Some(bin) = bins.iter_mut().find(|bin| **bin + size <= 4.0) {
                    *bin += size;
                }
                machines.iter_mut().min_by(|a, b| f64::total_cmp(&a.1, &b.1)).unwrap().1 += size;
                machines.iter_mut().max_by_key(|machine| machine.1 as u32).unwrap().0 += 1;
            }
            *bins.iter_mut().last().unwrap() += x.chunks_exact(4).remainder()[1];
            bins.iter().fold(0.0, |a, b| a * 3.0 + b) + machines.iter().fold(0.0, |a, m| a * 5.0 + m.0 as f64 * m.1)
        }
    }
    a_vec_carries_its_items_across_branches() {
        fn f(x: &[f64]) -> f64 {
            let (mut latest, mut total) = (Vec::new(), 0.0);
            for i in 0..x.len() {
                if i == 0 || x[i] > 0.0 {
                    if i < 2 {
                        latest.clear();
                        latest.push(i as f64 + 1.0);
                    }
                    total += latest[0];
                }
            }
            total
        }
    }
    written_types_reach_empty_containers() {
        fn f(x: &[f64]) -> f64 {
            #[derive(Default)]
            struct Log { counts: Vec<u64>, last: Option<f32> }
            fn or_large(count: Option<u64>) -> f64 { (count.unwrap_or(100_000) * 100_000) as f64 }
            fn bits() -> impl Iterator<Item = u64> { (1..3).map(|_| 1) }
            let mut log = Log::default();
            log.counts.push(1 << 40);
            log.last = Some(0.1);
            let shifted: f64 = bits().map(|bit| (bit << 35) as f64).sum();
            (log.counts[0] as f64 + or_large(None) + shifted + None::<u64>.unwrap_or(1 << 33) as f64) * log.last.unwrap() as f64 + x[0]
        }
    }
    references_and_receivers_keep_what_they_saw() {
        fn f(x: &[f64]) -> f64 {
            use std::f64::consts::*;
            let (a, b) = (Some([x[0], x[1]]), Some([x[2], x[3]]));
            let mut current = &a;
            let earlier = current;
            current = &b;
            let mut held = Some(x[4]);
            held.unwrap_or(held.replace(x[5]).unwrap()) + earlier.unwrap()[0] * current.unwrap()[1] + TAU
        }
    }
    functions_are_values() {
        fn f(x: &[f64]) -> f64 {
            fn half(v: f64) -> f64 { v / 2.0 }
            const SHAPES: [fn(f64) -> f64; 3] = [half, f64::abs, |v| v * v];
            let chosen = if x[0] > 0.0 { f64::floor } else { f64::ceil };
            let mut count = x[1];
            let mut tick = move || { count += 1.0; count };
            let mut copy = tick;
            tick();
            SHAPES.iter().map(|shape| shape(x[2])).sum::<f64>() + SHAPES[x[3].abs() as usize % 3](x[4]) + chosen(x[5]) + copy() * tick()
        }
    }
    float_methods_that_rust_defines() {
        fn f(x: &[f64]) -> f64 {
            let (a, b) = ((x[0] * 4.0).round() / 2.0, x[1]);
            let parts = [
                a.round(), a.round_ties_even(), a.fract(), a.signum(), b.recip(), b.to_degrees(), b.to_radians(), a.rem_euclid(b),
                a.div_euclid(b), a % b, a.midpoint(b), b.next_up(), a.next_down(), a.mul_add(b, x[2]), a.clamp(-1.0, 2.0), a.copysign(b),
                (a / a).max(b), b.min(a / a), (b / a).is_finite() as u8 as f64, a.total_cmp(&-a) as i32 as f64, (b * 1e-309).is_subnormal() as i32 as f64,
            ];
            parts.iter().fold(0u64, |hash, part| (hash ^ part.to_bits()).rotate_left(7).wrapping_mul(31)) as f64
        }
    }
    integer_methods_at_their_limits() {
        fn f(x: &[f32]) -> f32 {
            let (a, b, big) = ((x[0] * 40.0) as i8, (x[1] * 40.0) as i8, (x[2] * 1e19) as u64);
            let parts = [
                a.wrapping_mul(b) as i64, a.saturating_add(b) as i64, a.saturating_sub(b) as i64, a.saturating_mul(b) as i64, a.abs_diff(b) as i64,
                a.checked_div(b).unwrap_or(7) as i64, a.checked_mul(b).is_some() as i64, a.midpoint(b) as i64, a.rotate_left(11) as i64,
                a.leading_zeros() as i64, a.trailing_zeros() as i64, (a >> 3) as i64, (a as u16).pow(1) as i64, a.rem_euclid(5) as i64,
                big.isqrt() as i64, big.count_ones() as i64, (big >> 2).next_power_of_two() as i64, big.div_ceil(7) as i64,
                (big as f32) as i64,
            ];
            parts.iter().fold(0i64, |hash, part| hash.wrapping_mul(31) ^ part).rem_euclid(1 << 23) as f32
        }
    }
}
