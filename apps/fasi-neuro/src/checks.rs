//! Checks and timings of the trainer, for the tests, the benchmarks and `fasi selftest`. A check panics if it fails.

use crate::Settings;
use crate::network::{Network, Samples, activations, softmax};
use crate::train::cpu::CpuLearner;
use crate::train::{Learner, Monitor, Sample, Step, Trainer, TrainingPlan, bayesian};
use fasi_core::{Error, Rng};
use fasi_device::Accelerator;
use std::time::Instant;

/// How far a device's weights and outputs may be from the CPU's after five steps. The table's entries are
/// 0.002 apart, so with it a difference in rounding can become one of those.
const TOLERANCE: f32 = 1e-4;
const TOLERANCE_WITH_THE_TABLE: f32 = 1e-2;

fn random_samples(sizes: &[usize], rows: usize, has_classes: bool, rng: &mut Rng) -> Samples {
    let width = sizes[0];
    let outputs = sizes[sizes.len() - 1];
    let target = |index: usize| {
        if has_classes { f32::from(index % outputs == index / outputs % outputs) } else { rng.normal_f32() }
    };
    let targets = (0..rows * outputs).map(target).collect();
    Samples { width, inputs: (0..rows * width).map(|_| rng.normal_f32()).collect(), outputs, targets, has_classes }
}

fn central_difference(weights: &[f64], index: usize, function: impl Fn(&[f64]) -> f64) -> f64 {
    let at = |shift: f64| {
        function(
            &weights
                .iter()
                .enumerate()
                .map(|(place, weight)| weight + f64::from(place == index) * shift)
                .collect::<Vec<_>>(),
        )
    };
    (at(1e-6) - at(-1e-6)) / 2e-6
}

/// RMSprop's gradients for both losses, and the Jacobian of Levenberg-Marquardt.
pub fn gradients_agree_with_finite_differences() {
    let sizes = [5, 7, 4, 3];
    let rng = &mut Rng::new(1);
    let batch = (0..9).map(|row| [row, 0]).collect::<Vec<Sample>>();
    for has_classes in [false, true] {
        let samples = &random_samples(&sizes, 9, has_classes, rng);
        let mut network = Network::random(&sizes, rng);
        network.weights.iter_mut().for_each(|weight| *weight += 0.1 * rng.normal_f32());
        let settings = &Settings::default();
        let monitor = &Monitor::default();
        let mut learner = CpuLearner::new(Trainer { samples, settings, device: None, monitor }, &network, 9);
        learner.learn(&batch, Step::default()).unwrap();
        let outputs = |weights: &[f64], row: u32| activations(&sizes, weights, samples.input(row)).swap_remove(3);
        let loss = |weights: &[f64], row: u32| -> f64 {
            let outputs = outputs(weights, row);
            let targets = samples.target(row).iter().map(|target| f64::from(*target));
            match has_classes {
                true => softmax(&outputs).iter().zip(targets).map(|(chance, target)| -target * chance.ln()).sum(),
                false => outputs.iter().zip(targets).map(|(output, target)| (output - target).powi(2) / 2.0).sum(),
            }
        };
        let weights: Vec<f64> = network.weights.iter().map(|weight| f64::from(*weight)).collect();
        let mut slopes = weights.clone();
        bayesian::differentiate(&sizes, &weights, &activations(&sizes, &weights, samples.input(0)), 1, &mut slopes);
        for (index, (gradient, slope)) in learner.gradients.iter().zip(slopes).enumerate() {
            let expected =
                central_difference(&weights, index, |weights| (0..9).map(|row| loss(weights, row) / 9.0).sum());
            assert!((f64::from(*gradient) - expected).abs() < 1e-5, "weight {index}: {gradient} for {expected}");
            assert!(
                (slope - central_difference(&weights, index, |weights| outputs(weights, 0)[1])).abs() < 1e-8,
                "weight {index}"
            );
        }
    }
}

/// With sizes that are not multiples of the tile, both losses, noise, decay, and a last batch that is short.
pub fn device_agrees_with_the_cpu(device: &Accelerator, settings: &Settings) {
    let sizes = [19, 21, 6, 3];
    let rng = &mut Rng::new(2);
    for has_classes in [false, true] {
        let samples = &random_samples(&sizes, 50, has_classes, rng);
        let network = Network::random(&sizes, rng);
        let order: Vec<Sample> = (0..90).map(|_| [rng.below(50), rng.below(1000)]).collect();
        let [ours, reference] = [Some(device), None].map(|device| {
            let monitor = &Monitor::default();
            let mut learner = Trainer { samples, settings, device, monitor }.learner(&network, 20).unwrap();
            learner.learn(&order, Step { rate: 1e-3, decay: 0.01, jitter: 0.2 }).unwrap();
            [learner.weights().unwrap(), learner.outputs(&order[..7]).unwrap()].concat()
        });
        let farthest = |others: &[f32]| {
            ours.iter().zip(others).map(|(own, other)| (own - other).abs()).max_by(f32::total_cmp).unwrap()
        };
        let tolerance = if settings.table_tanh { TOLERANCE_WITH_THE_TABLE } else { TOLERANCE };
        assert!(farthest(&reference) < tolerance, "the device is {} from the CPU", farthest(&reference));
        assert!(farthest(&network.weights) > TOLERANCE_WITH_THE_TABLE, "the weights have hardly moved");
    }
}

/// The same for each tile that the device can run, and with the table.
pub fn every_variant_agrees_with_the_cpu(device: &Accelerator) {
    for (tile, table_tanh) in [(4, false), (8, true), (16, false), (32, false)] {
        if tile * tile <= device.properties().most_threads {
            device_agrees_with_the_cpu(device, &Settings { tile, table_tanh, ..Settings::default() });
        }
    }
}

/// How fast a classifier of these widths trains on one core or on a device.
pub fn samples_per_second(
    sizes: &[usize],
    batch: usize,
    steps: usize,
    device: Option<&Accelerator>,
) -> Result<f64, Error> {
    let rng = &mut Rng::new(3);
    let rows = (0..8000).collect::<Vec<u32>>();
    let samples = &random_samples(sizes, rows.len(), true, rng);
    let network = Network::random(sizes, rng);
    let trainer =
        Trainer { samples, settings: &Settings { batch, ..Settings::default() }, device, monitor: &Monitor::default() };
    let plan = TrainingPlan { decay: 1e-4, ..TrainingPlan::plain(&rows, steps) };
    trainer.train(&network, TrainingPlan { steps: 1, ..plan }, rng)?;
    let started = Instant::now();
    trainer.train(&network, plan, rng).map(|_| (steps * batch) as f64 / started.elapsed().as_secs_f64())
}
