//! Training on one core, with `faer`'s matrix products.

use super::{LEAST_SCORE, Learner, NOISE, Sample, Step, TANH_TABLE, Trainer, fast_tanh, rmsprop, table_index};
use crate::network::{Layer, Network, Samples, layers};
use faer::linalg::matmul::matmul;
use faer::{Accum, MatMut, MatRef, Par};
use fasi_core::Error;
use fasi_core::simd::{Isa, vectorised};

/// Its matrices have a column for each sample, so each layer's weights have a column for each input.
pub struct CpuLearner<'a> {
    samples: &'a Samples,
    has_table: bool,
    isa: Isa,
    batch: usize,
    layers: Vec<Layer>,
    weights: Vec<f32>,
    mean_squares: Vec<f32>,
    /// Of the last batch's mean loss.
    pub gradients: Vec<f32>,
    /// From the inputs to the outputs.
    activations: Vec<Vec<f32>>,
    /// The loss's slope by each layer's sums.
    deltas: Vec<Vec<f32>>,
}

fn matrix(elements: &[f32], rows: usize, columns: usize) -> MatRef<'_, f32> {
    MatRef::from_column_major_slice(&elements[..rows * columns], rows, columns)
}

fn multiply(result: &mut [f32], accumulate: Accum, left: MatRef<'_, f32>, right: MatRef<'_, f32>) {
    let rows = left.nrows();
    let columns = right.ncols();
    matmul(
        MatMut::from_column_major_slice_mut(&mut result[..rows * columns], rows, columns),
        accumulate,
        left,
        right,
        1.0,
        Par::Seq,
    );
}

impl<'a> CpuLearner<'a> {
    pub fn new(trainer: Trainer<'a>, Network { sizes, weights }: &Network, batch: usize) -> Self {
        let activations: Vec<_> = sizes.iter().map(|width| vec![0.0; width * batch]).collect();
        CpuLearner {
            samples: trainer.samples,
            has_table: trainer.settings.table_tanh,
            isa: Isa::available().next().expect("there is always the portable one"),
            batch,
            layers: layers(sizes),
            weights: weights.clone(),
            mean_squares: vec![0.0; weights.len()],
            gradients: vec![0.0; weights.len()],
            deltas: activations[1..].to_vec(),
            activations,
        }
    }

    #[inline(always)]
    fn forward(&mut self, batch: &[Sample], jitter: f32) {
        for (inputs, [row, start]) in self.activations[0].chunks_mut(self.samples.width).zip(batch) {
            for ((input, plain), noise) in
                inputs.iter_mut().zip(self.samples.input(*row)).zip(&NOISE[*start as usize..])
            {
                *input = plain + jitter * noise;
            }
        }
        for (index, layer @ &Layer { inputs, outputs, .. }) in self.layers.iter().enumerate() {
            let (weights, biases) = self.weights[layer.span()].split_at(inputs * outputs);
            let (before, after) = self.activations.split_at_mut(index + 1);
            let sums = &mut after[0][..outputs * batch.len()];
            sums.chunks_mut(outputs).for_each(|column| column.copy_from_slice(biases));
            multiply(sums, Accum::Add, matrix(weights, outputs, inputs), matrix(&before[index], inputs, batch.len()));
            if index + 1 == self.layers.len() {
                break;
            } else if self.has_table {
                sums.iter_mut().for_each(|sum| *sum = TANH_TABLE[table_index(*sum)].copysign(*sum));
            } else {
                for sum in sums {
                    *sum = fast_tanh(*sum);
                }
            }
        }
    }

    #[inline(always)]
    fn output_error(&mut self, batch: &[Sample]) {
        let last = self.layers.len();
        let width = self.samples.outputs;
        let columns = self.deltas[last - 1].chunks_mut(width).zip(self.activations[last].chunks(width));
        for ((deltas, outputs), [row, _]) in columns.zip(batch) {
            deltas.copy_from_slice(outputs);
            let mut scale = 1.0;
            if self.samples.has_classes {
                let highest = outputs.iter().copied().fold(f32::MIN, f32::max);
                deltas.iter_mut().for_each(|score| *score = (*score - highest).max(LEAST_SCORE).exp());
                scale /= deltas.iter().sum::<f32>();
            }
            for (delta, target) in deltas.iter_mut().zip(self.samples.target(*row)) {
                *delta = (*delta * scale - target) / batch.len() as f32;
            }
        }
    }

    #[inline(always)]
    fn backward(&mut self, count: usize, Step { rate, decay, .. }: Step) {
        for (index, layer @ &Layer { inputs, outputs, .. }) in self.layers.iter().enumerate().rev() {
            let (earlier, own) = self.deltas.split_at_mut(index);
            let activations = &self.activations[index];
            let weights = &mut self.weights[layer.span()];
            let deltas = &own[0][..outputs * count];
            if let Some(earlier) = earlier.last_mut() {
                multiply(
                    earlier,
                    Accum::Replace,
                    matrix(weights, outputs, inputs).transpose(),
                    matrix(deltas, outputs, count),
                );
                for (delta, activation) in earlier.iter_mut().zip(activations) {
                    *delta *= 1.0 - activation * activation;
                }
            }
            let (of_weights, of_biases) = self.gradients[layer.span()].split_at_mut(inputs * outputs);
            multiply(
                of_weights,
                Accum::Replace,
                matrix(deltas, outputs, count),
                matrix(activations, inputs, count).transpose(),
            );
            for (gradient, weight) in of_weights.iter_mut().zip(&*weights) {
                *gradient += decay * weight;
            }
            of_biases.fill(0.0);
            for column in deltas.chunks(outputs) {
                for (gradient, delta) in of_biases.iter_mut().zip(column) {
                    *gradient += delta;
                }
            }
        }
        for ((weight, mean_square), gradient) in
            self.weights.iter_mut().zip(&mut self.mean_squares).zip(&self.gradients)
        {
            (*weight, *mean_square) = rmsprop(*weight, *mean_square, *gradient, rate);
        }
    }
}

impl Learner for CpuLearner<'_> {
    fn learn(&mut self, order: &[Sample], step: Step) -> Result<(), Error> {
        for batch in order.chunks(self.batch) {
            vectorised!(self.isa, _simd => {
                self.forward(batch, step.jitter);
                self.output_error(batch);
                self.backward(batch.len(), step);
            });
        }
        Ok(())
    }

    fn outputs(&mut self, rows: &[Sample]) -> Result<Vec<f32>, Error> {
        vectorised!(self.isa, _simd => self.forward(rows, 0.0));
        Ok(self.activations[self.layers.len()][..rows.len() * self.samples.outputs].to_vec())
    }

    fn weights(&mut self) -> Result<Vec<f32>, Error> {
        Ok(self.weights.clone())
    }
}
