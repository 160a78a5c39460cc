//! However many threads a device gives a member, the result is the CPU's.

use crate::{Subject, assert_same};
use fasi::{Bounds, Cpu, ErrorKind, Knobs, Platform, Qpso};
use fasi_device::Accelerator;
use loops::{FIRST_FAILURE_LINE, every_kind, failing};

#[fasi::fitness]
mod loops {
    /// A loop of each kind that threads can share, among branches that they do not all take.
    pub fn every_kind(x: &[f32], rows: &[[f32; 2]]) -> f32 {
        if x[0] > 3.0 {
            return 1e6 + x[1];
        }
        let mean = x.iter().map(|v| v * v * v).sum::<f32>() / x.len() as f32;
        let mut total = 0.0;
        if x[1] < mean {
            for [t, y] in rows {
                let fitted: f32 = x.iter().take(5).map(|v| (v * t + mean).abs().sqrt()).sum();
                total += (y - fitted).powi(2);
            }
        } else {
            let mut last = mean;
            for v in x {
                total += (v - last).powi(2);
                last = 0.5 * v;
            }
        }
        let squares: Vec<f32> = x.iter().map(|v| (v - mean).powi(2)).collect();
        for i in 0..x.len().min(7) {
            for j in i + 1..x.len() {
                if squares[i] < squares[j] {
                    total += (squares[j] - squares[i]).sqrt();
                }
            }
        }
        total
    }

    pub const FIRST_FAILURE_LINE: u32 = line!() + 5;
    /// Each of three lines fails from its own step on. The second is in the part of the loop that runs in order.
    pub fn failing(x: &[f32], steps: usize, limits: [f32; 3]) -> f32 {
        let mut count = 0.0;
        for step in 0..steps {
            assert!((step as f32 + x[0]).floor() < limits[0]);
            assert!(count < limits[1]);
            assert!((step as f32 + x[1]).floor() < limits[2]);
            count += (x[0] * step as f32 + 1.0).sqrt().min(1.0);
        }
        count
    }
}

/// The settings for a group's threads and a member's.
pub fn knobs(group_size: usize, threads_per_member: usize) -> Knobs {
    let mut knobs = Knobs::default();
    knobs.group_size = Some(group_size);
    knobs.threads_per_member = Some(threads_per_member);
    knobs
}

/// QPSO takes every shape, and each other swarm one.
pub fn every_shape_gives_the_cpus_bits(device: &Accelerator) {
    let rows: Vec<[f32; 2]> = (0..150u8).map(f32::from).map(|row| [row / 50.0, row % 7.0]).collect();
    // Each is a population and its variables, and then the threads of a group and of a member.
    let shapes = [(70, 37, 128, 4), (9, 11, 64, 64), (40, 9, 256, 2), (21, 70, 64, 8)];
    let subject = Subject::new(device.backend(), Cpu::default().threads(1).backend());
    subject.for_each_algorithm(&|algorithm| {
        let shapes = match algorithm.name {
            _ if !algorithm.is_swarm() => &[],
            "qpso" => &shapes[..],
            _ => std::slice::from_ref(algorithm.share_of(&shapes)),
        };
        for &(members, dims, group_size, threads) in shapes {
            let search = || {
                let search =
                    algorithm.minimize(every_kind::objective(&rows), &Bounds::uniform(dims, -3.0..=4.0), members);
                search.evaluations(algorithm.budget(members, 4)).knobs(knobs(group_size, threads)).seed(9)
            };
            let context = format!("{members} x {dims}, with {threads} of {group_size} threads to a member");
            assert_same(&search().run(device).unwrap(), &search().run(&subject.reference).unwrap(), &context);
        }
    });
}

/// Terms are computed at once, and still the failure that Rust would meet first is the one reported.
pub fn the_first_failure_of_a_shared_loop_is_reported(device: &Accelerator) {
    let cases = [([70.0, 90.0, 80.0], 0), ([70.0, 70.0, 70.0], 0), ([71.0, 70.0, 70.0], 1), ([600.0, 999.0, 599.0], 2)];
    for (limits, line) in cases {
        let search = fasi::minimize(failing::objective(700, limits), Bounds::uniform(2, 0.1..=0.9));
        let error =
            search.algorithm(Qpso::default()).population(9).knobs(knobs(64, 16)).iterations(1).run(device).unwrap_err();
        let place = format!("{}:{}:", file!(), FIRST_FAILURE_LINE + line);
        assert!(error.kind() == ErrorKind::Objective && error.to_string().starts_with(&place), "{limits:?}: {error}");
    }
}
