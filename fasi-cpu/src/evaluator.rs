//! Evaluates an objective for a block of members, on this thread or spread over a pool.

use crate::executor::{Executor, Target};
use crate::shard::{locate, member_row};
use crate::team::unpoisoned;
use fasi_core::platform::{Block, Body, Program, Rows, Scratch};
use fasi_core::simd::{LANES, Tile};
use fasi_core::{Error, Real};
use fasi_lang::Inputs;
use rayon::ThreadPool;
use rayon::prelude::*;
use std::sync::Mutex;

/// The code for one objective's kernel. Its data arrives with each call.
pub struct Evaluator<T: Real> {
    target: Target,
    kernel: Option<(Program<T>, Executor<T>)>,
}

/// Consecutive members to evaluate.
pub struct Candidates<'a, T> {
    pub positions: &'a mut [Tile<T>],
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
    pub fn new(objective: &Body<'_, T>, target: Target) -> Self {
        let mut evaluator = Evaluator { target, kernel: None };
        evaluator.adopt(objective);
        evaluator
    }

    /// Gets ready for an objective. If it has the same kernel as the last, there is nothing to do.
    pub fn adopt(&mut self, objective: &Body<'_, T>) {
        if let Body::Kernel(bound) = objective
            && !self.kernel.as_ref().is_some_and(|(program, _)| program.is(&bound.program))
        {
            self.kernel = Some((bound.program.clone(), Executor::new(&bound.program, self.target)));
        }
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
            (Body::Kernel(bound), Some((_, executor))) => {
                let members = &mut [Rows { tiles: positions, width: dims }, Rows { tiles: values, width: 1 }];
                let outcome = executor.run(&mut Block {
                    isa: self.target.isa,
                    inputs,
                    count,
                    members,
                    data: &bound.data,
                    scratch,
                });
                outcome.map_err(|trap| {
                    let position: Option<Vec<T>> =
                        trap.member.map(|member| member_row(members[0].tiles, dims, member).collect());
                    bound.failure(trap, position.as_deref())
                })
            }
            (Body::Closure(function), _) => {
                let position: &mut Vec<T> = scratch.get();
                for member in 0..count {
                    position.clear();
                    position.extend(member_row(positions, dims, member));
                    values[member / LANES].0[member % LANES] = function(position);
                }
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
        let tiles = positions.par_chunks_mut(dims).zip(values).enumerate().with_max_len(1);
        let evaluate_tile = |(tile, (positions, values)): (usize, (&mut [Tile<T>], &mut Tile<T>))| {
            let count = (count - tile * LANES).min(LANES);
            if let Body::Closure(function) = objective {
                let lanes = values.0[..count].par_iter_mut().enumerate().with_max_len(1);
                lanes.for_each(|(lane, value)| {
                    *value = function(&member_row(positions, dims, lane).collect::<Vec<_>>())
                });
                return None;
            }
            let inputs = Inputs { member: inputs.member + (tile * LANES) as u32, ..inputs };
            let mut scratch = unpoisoned(spread.scratch[rayon::current_thread_index().unwrap_or(0)].lock());
            let candidates = Candidates { positions, values: std::slice::from_mut(values), dims, count, inputs };
            self.evaluate(objective, candidates, &mut scratch).err()
        };
        spread.pool.install(|| tiles.find_map_first(evaluate_tile)).map_or(Ok(()), Err)
    }

    /// The values of members whose positions lie one after another.
    pub fn evaluate_list(
        &self,
        objective: &Body<'_, T>,
        list: &[T],
        dims: usize,
        inputs: Inputs,
    ) -> Result<Vec<T>, Error> {
        let count = list.len() / dims;
        let mut values = vec![Tile::default(); count.div_ceil(LANES)];
        let mut positions = vec![Tile::default(); values.len() * dims];
        for (member, position) in list.chunks_exact(dims).enumerate() {
            let (tiles, lane) = locate(dims, member);
            positions[tiles].iter_mut().zip(position).for_each(|(tile, coordinate)| tile.0[lane] = *coordinate);
        }
        let candidates = Candidates { positions: &mut positions, values: &mut values, dims, count, inputs };
        self.evaluate(objective, candidates, &mut Scratch::default())?;
        Ok(values.iter().flat_map(|tile| tile.0).take(count).collect())
    }
}
