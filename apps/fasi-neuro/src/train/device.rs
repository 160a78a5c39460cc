//! Training on CUDA or OpenCL. The kernel is `kernels/train.rs`.

use super::{Learner, NOISE, Sample, Step, TANH_TABLE, Trainer};
use crate::Settings;
use crate::kernels::{self, entry};
use crate::network::{Layer, Network, Samples, layers};
use fasi_core::Error;
use fasi_core::platform::require;
use fasi_device::{Accelerator, Buffers, CompiledKernel, Properties, link};
use fasi_lang::group::Program;
use fasi_lang::group::handle::Scalars;
use std::collections::HashMap;
use std::sync::{LazyLock, Mutex, PoisonError};

/// The one kernel, which serves every topology. Its name has a checksum, so that no binary of another can pass for it.
pub fn program(settings: &Settings, device: &Properties) -> Result<Program, Error> {
    // Linking takes longer than a short training.
    static LINKED: LazyLock<Mutex<HashMap<(usize, bool), Program>>> = LazyLock::new(Mutex::default);
    let Settings { tile, table_tanh, .. } = *settings;
    settings.check()?;
    require!(
        tile * tile <= device.most_threads,
        "{} cannot run tiles of {tile} by {tile}; set a smaller tile",
        device.name
    );
    let make = || {
        let constants = Scalars::<f32>::default().with(kernels::TILE, tile).with(kernels::HAS_TABLE, table_tanh);
        let mut program = link(entry::TRAIN, device, Some(tile * tile), &constants, &[]);
        program.entry.name = format!("train_{:08x}", crc32fast::hash(&program.identity()));
        program
    };
    Ok(LINKED.lock().unwrap_or_else(PoisonError::into_inner).entry((tile, table_tanh)).or_insert_with(make).clone())
}

/// In the kernel's order.
#[derive(Clone, Copy)]
enum Mode {
    Gather,
    Hidden,
    Linear,
    SquaredError,
    CrossEntropy,
    Backward,
    Update,
}

/// A matrix in the kernel's state.
#[derive(Clone, Copy, Default)]
struct View {
    start: usize,
    down: usize,
    across: usize,
}

impl View {
    fn by_rows(start: usize, width: usize) -> View {
        View { start, down: width, across: 1 }
    }

    fn transposed(self) -> View {
        View { start: self.start, down: self.across, across: self.down }
    }
}

/// One launch.
struct Pass {
    mode: Mode,
    /// The rows and columns of the result, and the length of its sums.
    shape: [usize; 3],
    factors: [View; 2],
    result: View,
    extra: View,
}

/// The state holds the weights, the outputs, the mean squares, and then the other activations and the deltas.
/// So all that the host reads is at its start.
pub struct DeviceLearner<'a> {
    samples: &'a Samples,
    buffers: Buffers<f32>,
    kernel: CompiledKernel,
    tile: usize,
    batch: usize,
    layers: Vec<Layer>,
    weights: usize,
    mean_squares: usize,
    activations: Vec<View>,
    deltas: Vec<View>,
}

impl<'a> DeviceLearner<'a> {
    pub fn new(
        device: &Accelerator,
        Trainer { samples, settings, .. }: Trainer<'a>,
        network: &Network,
        batch: usize,
    ) -> Result<Self, Error> {
        let layers = layers(&network.sizes);
        let mut state = network.weights.clone();
        let mut append = |width: usize, rows: usize, fill: f32| {
            state.resize(state.len() + width * rows, fill);
            View::by_rows(state.len() - width * rows, width)
        };
        let outputs = append(samples.outputs, batch, 0.0);
        let mean_squares = append(network.weights.len(), 1, 0.0).start;
        let activations = layers.iter().map(|layer| append(layer.inputs + 1, batch, 1.0)).chain([outputs]).collect();
        let deltas = layers.iter().map(|layer| append(layer.outputs, batch, 0.0)).collect();
        let mut buffers = Buffers::new(device.device());
        buffers.store(kernels::STATE, &state)?;
        buffers.store(kernels::INPUTS, &samples.inputs)?;
        buffers.store(kernels::TARGETS, &samples.targets)?;
        buffers.store(kernels::NOISE, &NOISE)?;
        buffers.store(kernels::TABLE, &TANH_TABLE)?;
        let kernel = device.compile(&program(settings, device.properties())?)?;
        let tile = settings.tile;
        Ok(DeviceLearner {
            samples,
            buffers,
            kernel,
            tile,
            batch,
            layers,
            weights: network.weights.len(),
            mean_squares,
            activations,
            deltas,
        })
    }

    fn forward(&self, count: usize) -> Vec<Pass> {
        let (factors, extra) = Default::default();
        let gather = Pass {
            mode: Mode::Gather,
            shape: [count, self.samples.width, 0],
            factors,
            result: self.activations[0],
            extra,
        };
        let through = |(index, layer): (usize, &Layer)| Pass {
            mode: if index + 1 < self.layers.len() { Mode::Hidden } else { Mode::Linear },
            shape: [count, layer.outputs, layer.inputs + 1],
            factors: [self.activations[index], View::by_rows(layer.start, layer.outputs)],
            result: self.activations[index + 1],
            extra,
        };
        [gather].into_iter().chain(self.layers.iter().enumerate().map(through)).collect()
    }

    fn backward(&self, count: usize) -> Vec<Pass> {
        let last = self.layers.len();
        let mode = if self.samples.has_classes { Mode::CrossEntropy } else { Mode::SquaredError };
        let shape = [count, self.samples.outputs, 0];
        let factors = Default::default();
        let mut passes =
            vec![Pass { mode, shape, factors, result: self.deltas[last - 1], extra: self.activations[last] }];
        for (index, &Layer { inputs, outputs, start }) in self.layers.iter().enumerate().rev() {
            let weights = View::by_rows(start, outputs);
            let activations = self.activations[index];
            let deltas = self.deltas[index];
            if index > 0 {
                let shape = [count, inputs, outputs];
                let factors = [deltas, weights.transposed()];
                passes.push(Pass {
                    mode: Mode::Backward,
                    shape,
                    factors,
                    result: self.deltas[index - 1],
                    extra: activations,
                });
            }
            let shape = [inputs + 1, outputs, count];
            let extra = View::by_rows(self.mean_squares + start, outputs);
            passes.push(Pass {
                mode: Mode::Update,
                shape,
                factors: [activations.transposed(), deltas],
                result: weights,
                extra,
            });
        }
        passes
    }

    fn launch(&self, passes: &[Pass], first: usize, step: Step) -> Result<(), Error> {
        for &Pass { mode, shape: [rows, columns, inner], factors: [left, right], result, extra } in passes {
            let scalars = Scalars::default()
                .with(kernels::ROWS, rows)
                .with(kernels::COLUMNS, columns)
                .with(kernels::INNER, inner)
                .with(kernels::LEFT, left.start)
                .with(kernels::LEFT_DOWN, left.down)
                .with(kernels::LEFT_ACROSS, left.across)
                .with(kernels::RIGHT, right.start)
                .with(kernels::RIGHT_DOWN, right.down)
                .with(kernels::RIGHT_ACROSS, right.across)
                .with(kernels::RESULT, result.start)
                .with(kernels::RESULT_DOWN, result.down)
                .with(kernels::EXTRA, extra.start)
                .with(kernels::EXTRA_DOWN, extra.down)
                .with(kernels::FIRST, first)
                .with(kernels::MODE, mode as u32)
                .with(kernels::RATE, step.rate)
                .with(kernels::DECAY, step.decay)
                .with(kernels::JITTER, step.jitter);
            self.kernel
                .bind(&self.buffers, &scalars)
                .enqueue(rows.div_ceil(self.tile) * columns.div_ceil(self.tile), self.tile * self.tile)?;
        }
        Ok(())
    }
}

impl Learner for DeviceLearner<'_> {
    fn learn(&mut self, order: &[Sample], step: Step) -> Result<(), Error> {
        self.buffers.store(kernels::ORDER, order.as_flattened())?;
        for (index, batch) in order.chunks(self.batch).enumerate() {
            [self.forward(batch.len()), self.backward(batch.len())]
                .iter()
                .try_for_each(|passes| self.launch(passes, index * self.batch, step))?;
        }
        Ok(())
    }

    fn outputs(&mut self, rows: &[Sample]) -> Result<Vec<f32>, Error> {
        self.buffers.store(kernels::ORDER, rows.as_flattened())?;
        self.launch(&self.forward(rows.len()), 0, Step::default())?;
        Ok(self.buffers.read(kernels::STATE, self.weights + rows.len() * self.samples.outputs)?.split_off(self.weights))
    }

    fn weights(&mut self) -> Result<Vec<f32>, Error> {
        self.buffers.read(kernels::STATE, self.weights)
    }
}
