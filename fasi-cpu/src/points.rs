//! Evaluates points that the host has chosen, on one thread or on all, whichever the last batch says is quicker.

use crate::evaluator::{Candidates, Evaluator};
use crate::kernel_runner::Target;
use crate::threads::{Threads, WORTH_SPREADING};
use crate::tiles::{member_row, set_member_row};
use fasi_core::platform::{Body, Evaluate, Scratch};
use fasi_core::simd::{LANES, Tile};
use fasi_core::{Engine, Error, Real};
use fasi_lang::Inputs;
use std::time::{Duration, Instant};

pub struct PointEvaluator<T: Real> {
    evaluator: Evaluator<T>,
    dims: usize,
    threads: Threads,
    /// About what a point takes one thread.
    each: Duration,
    positions: Vec<Tile<T>>,
    values: Vec<Tile<T>>,
    scratch: Scratch,
}

impl<T: Real> PointEvaluator<T> {
    pub fn new(objective: &Body<'_, T>, dims: usize, target: Target, threads: usize) -> Self {
        // A closure may take seconds a call, and then even the first batch must use every thread.
        let each = if let Body::Closure(_) = objective { WORTH_SPREADING } else { Duration::ZERO };
        let (positions, values, scratch) = Default::default();
        PointEvaluator {
            evaluator: Evaluator::new(objective, dims, target),
            dims,
            threads: Threads::idle(threads),
            each,
            positions,
            values,
            scratch,
        }
    }
}

impl<T: Real> Evaluate<T> for PointEvaluator<T> {
    fn evaluate(
        &mut self,
        objective: &Body<'_, T>,
        list: &[T],
        inputs: Inputs,
        outputs: &mut [T],
    ) -> Result<(), Error> {
        let dims = self.dims;
        let count = list.len() / self.dims;
        let width = objective.outputs().count();
        for (tiles, width) in [(&mut self.positions, dims), (&mut self.values, width)] {
            tiles.resize(count.div_ceil(LANES) * width, Tile::default());
        }
        list.chunks_exact(dims).enumerate().for_each(|(member, row)| set_member_row(&mut self.positions, member, row));
        let candidates = Candidates { positions: &mut self.positions, values: &mut self.values, dims, count, inputs };
        let shares = if let Body::Closure(_) = objective { count } else { count.div_ceil(LANES) };
        let is_spread =
            self.threads.count > 1 && shares > 1 && self.each.saturating_mul(count as u32) > WORTH_SPREADING;
        let spread = is_spread.then(|| self.threads.spread()).transpose()?;
        let started = Instant::now();
        match spread {
            Some(spread) => self.evaluator.evaluate_spread(objective, candidates, &spread)?,
            None => self.evaluator.evaluate(objective, candidates, &mut self.scratch)?,
        }
        self.each = started.elapsed() / count.max(1) as u32;
        for (member, row) in outputs.chunks_exact_mut(width).enumerate() {
            row.iter_mut().zip(member_row(&self.values, width, member)).for_each(|(place, output)| *place = output);
        }
        Ok(())
    }

    fn engine(&self) -> Option<Engine> {
        self.evaluator.engine()
    }
}
