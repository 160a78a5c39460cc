//! Evaluates points that the host has chosen.

use crate::accelerator::Accelerator;
use crate::buffers::Buffers;
use crate::pace::Pace;
use crate::point_kernel::{PointKernel, point_needs, point_scalars};
use crate::programs::Points;
use crate::{kernels, programs};
use fasi_core::platform::{Body, BoundKernel, Dims, Evaluate, Failure};
use fasi_core::{Error, Real};
use fasi_lang::Inputs;
use fasi_lang::group::Parallelism;
use std::collections::HashMap;
use std::collections::hash_map::Entry;

pub struct Evaluator<T: Real> {
    accelerator: Accelerator,
    /// One for each run.
    objectives: Vec<BoundKernel<T>>,
    dims: usize,
    work: Parallelism,
    buffers: Buffers<T>,
    /// By the threads that a point has.
    forms: HashMap<usize, (PointKernel<T>, Pace)>,
}

impl<T: Real> Evaluator<T> {
    /// For runs that differ only in their data. It compiles nothing yet.
    pub fn new(accelerator: &Accelerator, objectives: Vec<BoundKernel<T>>, dims: usize) -> Self {
        let work = programs::parallelism(&objectives[0], dims);
        let buffers = Buffers::new(accelerator.device());
        Evaluator { accelerator: accelerator.clone(), objectives, dims, work, buffers, forms: HashMap::new() }
    }

    /// Compiles the kernel that so many points would get, and gives the threads that each then has.
    pub fn prepare(&mut self, count: usize) -> Result<usize, Error> {
        let threads = self.accelerator.threads_for_a_point(self.work, count);
        if let Entry::Vacant(place) = self.forms.entry(threads) {
            let points = if self.objectives.len() == 1 { Points::OneRun } else { Points::SeveralRuns };
            let kernel = PointKernel::new(&self.accelerator, &self.objectives, points, threads)?;
            let pace = Pace::new(kernel.wave);
            place.insert((kernel, pace));
        }
        Ok(threads)
    }

    /// `runs` has each point's run, if there are several. Gives the points that fail, in order, but of one run only the first.
    pub fn evaluate_runs(
        &mut self,
        runs: &[usize],
        positions: &[T],
        inputs: Inputs,
        outputs: &mut [T],
    ) -> Result<Vec<Failure>, Error> {
        let dims = self.dims;
        let count = positions.len() / dims;
        let threads = self.prepare(count)?;
        let Evaluator { accelerator, objectives, buffers, forms, .. } = self;
        let (kernel, pace) = forms.get_mut(&threads).expect("it has just been prepared");
        let run_of = |index: usize| if objectives.len() == 1 { 0 } else { runs[index] };
        buffers.reserve(&point_needs(count, dims, outputs.len() / count), || {
            format!("{count} points in {dims} dimensions")
        })?;
        buffers.write(kernels::POINTS, &transposed(positions, dims).collect::<Vec<T>>())?;
        // A run that fails leaves its outputs unwritten, and so does a short data set of a fit. They are read with the others.
        if objectives.len() > 1 || matches!(objectives[0].dims, Dims::NoPoint) {
            buffers.clear(kernels::VALUES)?;
        }
        if objectives.len() > 1 {
            buffers.write(kernels::RUNS, &runs.iter().map(|run| *run as u32).collect::<Vec<_>>())?;
        }
        let failures = loop {
            kernel.prepare(count)?;
            let mut launch = kernel.bind(buffers, &point_scalars(count, dims, inputs));
            pace.in_pieces(count, 1, accelerator, |piece| kernel.enqueue(&mut launch, piece))?;
            let mut failures: Vec<Failure> = Vec::new();
            let mut is_whole = true;
            for (index, fault) in buffers.read(kernels::FAULTS, count)?.into_iter().enumerate() {
                if fault != 0 && failures.last().is_none_or(|last| run_of(last.index) != run_of(index)) {
                    match kernel.mend(fault, run_of(index), &positions[index * dims..][..dims]) {
                        Ok(()) => is_whole = false,
                        Err(error) => failures.push(Failure { index, step: 0, error }),
                    }
                }
            }
            // An earlier point that was cut short may yet fail.
            if is_whole {
                break failures;
            }
        };
        if objectives.len() == 1 && !failures.is_empty() {
            return Ok(failures);
        }
        let values = buffers.read(kernels::VALUES, outputs.len())?;
        outputs.iter_mut().zip(transposed(&values, count)).for_each(|(place, value)| *place = value);
        Ok(failures)
    }
}

impl<T: Real> Evaluate<T> for Evaluator<T> {
    fn evaluate(&mut self, _: &Body<'_, T>, positions: &[T], inputs: Inputs, outputs: &mut [T]) -> Result<(), Error> {
        if positions.is_empty() {
            return Ok(());
        }
        self.evaluate_runs(&[], positions, inputs, outputs)?.into_iter().try_for_each(|failure| Err(failure.error))
    }
}

/// The columns of a matrix whose rows are this wide. On a device, neighbouring threads want neighbouring elements.
fn transposed<T: Copy>(rows: &[T], width: usize) -> impl Iterator<Item = T> {
    (0..width).flat_map(move |column| rows.chunks_exact(width).map(move |row| row[column]))
}
