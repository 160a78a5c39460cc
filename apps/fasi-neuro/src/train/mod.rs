//! RMSprop, on the CPU or a device.

pub mod bayesian;
pub mod cpu;
pub mod device;
mod initial;
mod monitor;

pub use initial::{Initialisation, MOST_INPUTS_FOR_SAMPLING};
pub use monitor::{Monitor, interruption};

use crate::Settings;
use crate::network::{Network, Samples, mean, shuffle};
use fasi_core::{Error, Rng};
use fasi_device::Accelerator;
use std::sync::LazyLock;
use std::time::Instant;

include!("../../kernels/rules.rs");

/// Steps between looks at the validation rows, and the looks without a gain that end a training.
const STRETCH: usize = 40;
const PATIENCE: usize = 6;
/// The weights times the samples between looks at the interrupt: under a tenth of a second's work.
const WORK_BETWEEN_LOOKS: usize = 1 << 29;
/// More rows than this tell little more of a network's error.
pub const MOST_JUDGED: usize = 4000;
/// A sample's noise begins at one of so many places in `NOISE`.
const NOISE_STARTS: usize = 1 << 14;

static TANH_TABLE: LazyLock<Vec<f32>> =
    LazyLock::new(|| (0..TABLE_LEN).map(|index| (index as f32 / TABLE_DENSITY).tanh()).collect());
static NOISE: LazyLock<Vec<f32>> = LazyLock::new(|| {
    let mut rng = Rng::new(0);
    (0..NOISE_STARTS + crate::data::MOST_INPUTS + crate::data::MOST_CLASSES).map(|_| rng.normal_f32()).collect()
});

/// A row, and where its noise begins.
pub type Sample = [u32; 2];

#[derive(Clone, Copy, Debug, Default)]
pub struct Step {
    pub rate: f32,
    pub decay: f32,
    pub jitter: f32,
}

/// A network and its optimiser's state, wherever they are.
pub trait Learner {
    /// Takes a step for each batch.
    fn learn(&mut self, order: &[Sample], step: Step) -> Result<(), Error>;
    /// For at most a batch of rows.
    fn outputs(&mut self, rows: &[Sample]) -> Result<Vec<f32>, Error>;
    fn weights(&mut self) -> Result<Vec<f32>, Error>;
}

/// Where and how networks are trained.
#[derive(Clone, Copy)]
pub struct Trainer<'a> {
    pub samples: &'a Samples,
    pub settings: &'a Settings,
    pub device: Option<&'a Accelerator>,
    pub monitor: &'a Monitor,
}

/// The rows and the settings for training one network.
#[derive(Clone, Copy)]
pub struct TrainingPlan<'a> {
    pub rows: &'a [u32],
    /// With these the step is fixed, and the weights that did best on them are kept. Without, the step falls to nothing.
    pub validation: Option<&'a [u32]>,
    pub steps: usize,
    pub decay: f32,
    pub jitter: f32,
    /// It ends early at this time, with what it has.
    pub deadline: Option<Instant>,
}

impl<'a> TrainingPlan<'a> {
    /// With no early stopping, decay or noise.
    pub fn plain(rows: &'a [u32], steps: usize) -> Self {
        TrainingPlan { rows, validation: None, steps, decay: 0.0, jitter: 0.0, deadline: None }
    }

    fn is_overdue(&self) -> bool {
        self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }
}

impl<'a> Trainer<'a> {
    pub fn learner(&self, network: &Network, batch: usize) -> Result<Box<dyn Learner + 'a>, Error> {
        Ok(match self.device {
            Some(device) => Box::new(device::DeviceLearner::new(device, *self, network, batch)?),
            None => Box::new(cpu::CpuLearner::new(*self, network, batch)),
        })
    }

    pub fn train(&self, network: &Network, plan: TrainingPlan<'_>, rng: &mut Rng) -> Result<Network, Error> {
        let batch = self.settings.batch.min(plan.rows.len());
        let mut learner = self.learner(network, batch)?;
        let mut deck = plan.rows.to_vec();
        let mut dealt = plan.rows.len();
        let mut best = network.weights.clone();
        let mut least = f64::INFINITY;
        let mut idle = 0;
        let between_looks = batch * (WORK_BETWEEN_LOOKS / (batch * network.weights.len())).max(1);
        for done in (0..plan.steps).step_by(STRETCH).take_while(|_| !plan.is_overdue()) {
            let deal = |_| {
                if dealt == deck.len() {
                    shuffle(&mut deck, rng);
                    dealt = 0;
                }
                dealt += 1;
                [deck[dealt - 1], rng.u32() % NOISE_STARTS as u32]
            };
            let order: Vec<Sample> = (0..STRETCH.min(plan.steps - done) * batch).map(deal).collect();
            let share = if plan.validation.is_some() { 1.0 } else { 1.0 - done as f64 / plan.steps as f64 };
            let step = Step { rate: (share * self.settings.rate) as f32, decay: plan.decay, jitter: plan.jitter };
            for order in order.chunks(between_looks).take_while(|_| !plan.is_overdue()) {
                self.monitor.check()?;
                learner.learn(order, step)?;
            }
            let Some(rows) = plan.validation else { continue };
            let loss =
                mean(&self.each_row(&mut *learner, batch, &rows[..rows.len().min(MOST_JUDGED)], Samples::loss)?);
            if loss < least {
                best = learner.weights()?;
                least = loss;
                idle = 0;
            } else if idle + 1 == PATIENCE {
                break;
            } else {
                idle += 1;
            }
        }
        Ok(Network {
            sizes: network.sizes.clone(),
            weights: if plan.validation.is_some() { best } else { learner.weights()? },
        })
    }

    pub fn losses(&self, network: &Network, rows: &[u32]) -> Result<Vec<f64>, Error> {
        self.measure(network, rows, Samples::loss)
    }

    /// Some figure of the outputs for each row.
    pub fn measure(
        &self,
        network: &Network,
        rows: &[u32],
        figure: fn(&Samples, u32, &[f32]) -> f64,
    ) -> Result<Vec<f64>, Error> {
        self.each_row(&mut *self.learner(network, self.settings.batch)?, self.settings.batch, rows, figure)
    }

    fn each_row(
        &self,
        learner: &mut dyn Learner,
        batch: usize,
        rows: &[u32],
        figure: fn(&Samples, u32, &[f32]) -> f64,
    ) -> Result<Vec<f64>, Error> {
        let mut figures = Vec::with_capacity(rows.len());
        for rows in rows.chunks(batch) {
            self.monitor.check()?;
            let outputs = learner.outputs(&rows.iter().map(|row| [*row, 0]).collect::<Vec<_>>())?;
            figures.extend(
                rows.iter()
                    .zip(outputs.chunks(self.samples.outputs))
                    .map(|(row, outputs)| figure(self.samples, *row, outputs)),
            );
        }
        Ok(figures)
    }
}
