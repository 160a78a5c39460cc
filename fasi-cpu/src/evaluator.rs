//! Evaluates an objective for a block of members, on this thread or spread over a pool.

use crate::kernel_runner::{KernelRunner, Target};
use crate::team::unpoisoned;
use crate::tiles::{member_row, set_member_row};
use fasi_core::platform::{Block, Body, Program, Rows, Scratch};
use fasi_core::simd::{LANES, Tile};
use fasi_core::{Engine, Error, Real};
use fasi_lang::Inputs;
use rayon::ThreadPool;
use rayon::prelude::*;
use std::sync::Mutex;

/// The code for one objective's kernel. Its data arrives with each call.
pub struct Evaluator<T: Real> {
    target: Target,
    dims: usize,
    kernel: Option<(Program<T>, KernelRunner<T>)>,
}

/// Consecutive members to evaluate.
pub struct Candidates<'a, T> {
    pub positions: &'a mut [Tile<T>],
    /// A tile for each output of sixteen members, then the same for the next sixteen.
    pub values: &'a mut [Tile<T>],
    pub dims: usize,
    pub count: usize,
    pub inputs: Inputs,
}

/// Threads for a swarm with too few members to give each its own share.
pub struct Spread<'a> {
    pub pool: &'a ThreadPool,
    /// One for each thread.
    pub scratch: &'a [Mutex<Scratch>],
}

impl<T: Real> Evaluator<T> {
    pub fn new(objective: &Body<'_, T>, dims: usize, target: Target) -> Self {
        let mut evaluator = Evaluator { target, dims, kernel: None };
        evaluator.adopt(objective);
        evaluator
    }

    /// Gets ready for an objective. If it has the same kernel as the last, there is nothing to do.
    pub fn adopt(&mut self, objective: &Body<'_, T>) {
        match objective {
            Body::Kernel(bound) if self.kernel.as_ref().is_some_and(|(program, _)| program.is(&bound.program)) => {}
            Body::Kernel(bound) => {
                let runner = KernelRunner::new(&bound.program, self.target, &[self.dims, bound.outputs.count()]);
                self.kernel = Some((bound.program.clone(), runner));
            }
            Body::Closure(_) => self.kernel = None,
        }
    }

    /// A closure has none.
    pub fn engine(&self) -> Option<Engine> {
        self.kernel.as_ref().map(|(_, runner)| runner.engine())
    }

    #[inline]
    pub fn evaluate(
        &self,
        objective: &Body<'_, T>,
        candidates: Candidates<'_, T>,
        scratch: &mut Scratch,
    ) -> Result<(), Error> {
        let Candidates { positions, values, dims, count, inputs } = candidates;
        match (objective, &self.kernel) {
            (Body::Kernel(bound), Some((_, runner))) => {
                let members =
                    &mut [Rows { tiles: positions, width: dims }, Rows { tiles: values, width: bound.outputs.count() }];
                let outcome =
                    runner.run(&mut Block { isa: self.target.isa, inputs, count, members, data: &bound.data, scratch });
                outcome.map_err(|trap| {
                    let position: Option<Vec<T>> =
                        trap.member.map(|member| member_row(members[0].tiles, dims, member).collect());
                    bound.failure(trap, position.as_deref())
                })
            }
            (Body::Closure(closure), _) => {
                let width = closure.outputs.count();
                let (points, outputs): &mut (Vec<T>, Vec<T>) = scratch.get();
                points.clear();
                (0..count).for_each(|member| points.extend(member_row(positions, dims, member)));
                outputs.resize(count * width, T::default());
                (closure.call)(points, dims, inputs, outputs)?;
                outputs.chunks_exact(width).enumerate().for_each(|(member, row)| set_member_row(values, member, row));
                Ok(())
            }
            (Body::Kernel(_), None) => unreachable!("an objective is adopted before it is evaluated"),
        }
    }

    /// Shares out a kernel's tiles, or a closure's single members.
    pub fn evaluate_spread(
        &self,
        objective: &Body<'_, T>,
        candidates: Candidates<'_, T>,
        spread: &Spread<'_>,
    ) -> Result<(), Error> {
        let Candidates { positions, values, dims, count, inputs } = candidates;
        let width = objective.outputs().count();
        if let Body::Closure(closure) = objective {
            let positions = &*positions;
            let mut outputs = vec![T::default(); count * width];
            let evaluate = |(member, row): (usize, &mut [T])| {
                (closure.call)(
                    &member_row(positions, dims, member).collect::<Vec<_>>(),
                    dims,
                    Inputs { member: inputs.member + member as u32, ..inputs },
                    row,
                )
                .err()
            };
            let failure = spread
                .pool
                .install(|| outputs.par_chunks_mut(width).enumerate().with_max_len(1).find_map_any(evaluate));
            outputs.chunks_exact(width).enumerate().for_each(|(member, row)| set_member_row(values, member, row));
            return failure.map_or(Ok(()), Err);
        }
        let tiles = positions.par_chunks_mut(dims).zip(values.par_chunks_mut(width)).enumerate().with_max_len(1);
        let evaluate_tile = |(tile, (positions, values)): (usize, (&mut [_], &mut [_]))| {
            let count = (count - tile * LANES).min(LANES);
            let inputs = Inputs { member: inputs.member + (tile * LANES) as u32, ..inputs };
            let mut scratch = unpoisoned(spread.scratch[rayon::current_thread_index().unwrap_or(0)].lock());
            self.evaluate(objective, Candidates { positions, values, dims, count, inputs }, &mut scratch).err()
        };
        spread.pool.install(|| tiles.find_map_first(evaluate_tile)).map_or(Ok(()), Err)
    }
}
