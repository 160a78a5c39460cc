//! Descents that take their steps on a device have the CPU's bits, through every branch of their solvers.

use crate::assert_same;
use fasi::{BatchRun, Bounds, Cpu, Real, Search};
use fasi_device::Accelerator;

/// Objectives that between them need every solver.
#[fasi::fitness]
pub mod problems {
    /// The energy of a Lennard-Jones cluster, with three coordinates for each atom.
    pub fn cluster(x: &[f64]) -> f64 {
        let mut energy = 0.0;
        for a in 0..x.len() / 3 {
            for b in a + 1..x.len() / 3 {
                let square: f64 = (0..3).map(|axis| (x[3 * a + axis] - x[3 * b + axis]).powi(2)).sum();
                let sixth = square.recip().powi(3);
                energy += 4.0 * sixth * (sixth - 1.0);
            }
        }
        energy
    }

    /// The misfit of an exponential decay to readings at times 0, 1, 2 and so on.
    pub fn decay(b: &[f64; 3], readings: &[f64]) -> f64 {
        readings.iter().enumerate().map(|(t, y)| (y - b[0] * (-b[1] * t as f64).exp() - b[2]).powi(2)).sum()
    }

    /// A curved constraint, a band and an equality, whose tangents often cannot all be met.
    pub fn hemmed_in(x: &[f32; 4]) -> (f32, [f32; 2], [f32; 1]) {
        let value = x[0] * x[3] - (x[1] - 2.0).powi(2) + x[2];
        (value, [x[0] * x[0] + x[1] * x[1] - 3.0, (x[2] * x[3] - 0.5).abs() - 0.01], [x[0] + x[3] * x[3] - 2.0])
    }

    /// Where the first variable is above 0, reverse mode finds no slope at all, and forward mode must take over.
    pub fn cancelling(x: &[f32]) -> f32 {
        let bowl: f32 = x.iter().map(|v| (v - 0.3).powi(4) + v).sum();
        let (there, back) = (x.iter().sum::<f32>(), x.iter().map(|v| -v).sum::<f32>());
        if x[0] > 0.0 { bowl + (there + back).sqrt() } else { bowl }
    }
}

/// The readings of a decay at some rate, with a ripple.
pub fn readings(count: u32, rate: f64) -> Vec<f64> {
    (0..count).map(|t| 5.0 / (1.0 + rate * f64::from(t)).powi(2) + 0.01 * f64::from(t % 3)).collect()
}

fn compare<T: Real>(device: &Accelerator, name: &str, search: impl Fn() -> Search<'static, T>) {
    let found = search().seed(1).run(device).unwrap();
    assert_same(&found, &search().seed(1).run(&Cpu::default()).unwrap(), name);
    assert!(found.gradients() > 0, "{name}");
}

/// Each budget ends within a round.
pub fn each_solver_gives_the_cpus_bits(device: &Accelerator) {
    compare(device, "L-BFGS on its bounds", || {
        fasi::minimize(problems::cluster::objective(), Bounds::uniform(27, -0.7..=0.7)).population(4).evaluations(211)
    });
    compare(device, "Levenberg-Marquardt with a logarithm and a fixed variable", || {
        let bounds = Bounds::new([0.0..=9.0, 1e-3..=10.0, 0.1..=0.1]).log(1);
        fasi::minimize(problems::decay::objective(&readings(8, 0.3)), bounds).population(19).evaluations(701)
    });
    compare(device, "SQP under constraints", || {
        fasi::maximize(problems::hemmed_in::objective(), Bounds::uniform(4, -3.0..=3.0)).population(7).evaluations(701)
    });
    compare(device, "slopes that must be found twice", || {
        fasi::minimize(problems::cancelling::objective(), Bounds::uniform(6, -1.0..=2.0)).population(5).evaluations(151)
    });
}

/// The runs have data of different lengths, and stop at different times.
pub fn a_batch_gives_the_cpus_bits(device: &Accelerator) {
    let objective = |run: u32| problems::decay::objective(&readings(5 + run, 0.1 * f64::from(1 + run)));
    let runs = || (0..5).map(|run| BatchRun::default().objective(objective(run)).seed(run.into()));
    let search = || fasi::minimize(objective(0), Bounds::uniform(3, 0.0..=9.0)).population(9).iterations(3).stall(2);
    let expected = search().run_batch(runs(), &Cpu::default()).unwrap();
    for (run, (found, expected)) in search().run_batch(runs(), device).unwrap().into_iter().zip(expected).enumerate() {
        assert_same(&found.unwrap(), &expected.unwrap(), &format!("run {run}"));
    }
}
