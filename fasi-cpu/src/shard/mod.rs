//! One worker's share of the swarm, and the stages that it runs alone.
//!
//! Arrays hold a tile for each dimension of sixteen members, then the same for the next sixteen.
//! A group of members goes through every stage while it is in the cache.

mod exchange;
mod external;
#[cfg(feature = "instruments")]
pub mod passes;

use crate::best::{Best, Members};
use crate::evaluator::{Candidates, Evaluator, Spread};
use crate::kernel_runner::KernelRunner;
use crate::memory::allocate;
use crate::ring::Ring;
use crate::shared_inputs::SharedInputs;
use crate::sums::Sums;
use crate::transform::{StageMemory, TransformCode};
use crate::trial::{Buffers, FusedTrial};
use fasi_core::platform::{Block, Reads, Rows, Run, SUM_RUN, Scratch, Stage};
use fasi_core::simd::{Blender, Isa, LANES, Mask, Simd, Tile, Vector, vectorised};
use fasi_core::{Error, Real};
use fasi_lang::Inputs;
use fasi_lang::stage::PerMember;
use std::ops::Range;

/// With rows this short, blending a tile costs less than mispredicting whether it needs it.
const ALWAYS_BLEND: usize = 12;

#[inline]
fn split(members: Range<usize>, size: usize) -> impl Iterator<Item = Range<usize>> {
    let starts = std::iter::successors(Some(members.start), move |start| Some(start + size));
    starts.map_while(move |start| (start < members.end).then(|| start..members.end.min(start + size)))
}

/// What all shards run.
pub struct Code<T: Real> {
    pub isa: Isa,
    pub scatter: KernelRunner<T>,
    pub map_dimension: KernelRunner<T>,
    /// What `map_dimension` was made from.
    pub stage: Stage<T>,
    pub evaluator: Evaluator<T>,
    pub transform: TransformCode<T>,
    /// All of those but the scatter in one, if the run has that.
    pub trial: FusedTrial<T>,
    /// A multiple of [`SUM_RUN`].
    pub group_size: usize,
    /// How many members of a group go through all their trials together: a whole number of tiles.
    pub trial_size: usize,
}

/// What a shard needs for one iteration.
#[derive(Clone, Copy)]
pub struct Work<'a, T: Real> {
    pub code: &'a Code<T>,
    pub run: &'a Run<'a, T>,
    pub shared: &'a SharedInputs,
    pub spread: Option<&'a Spread<'a>>,
}

/// The working memory of each kernel.
#[derive(Default)]
struct Scratches {
    stage: Scratch,
    objective: Scratch,
    trial: Scratch,
}

pub struct Shard<T> {
    first: usize,
    count: usize,
    dims: usize,
    position: Vec<Tile<T>>,
    state: Vec<Tile<T>>,
    /// Padding lanes stay zero, so that sums need no mask.
    best: Vec<Tile<T>>,
    /// Padding lanes stay NaN, so that none leads.
    best_value: Vec<Tile<T>>,
    /// The ranks of the members that have just been evaluated.
    value: Vec<Tile<T>>,
    scratch: Scratches,
    /// Their decoded variables and their outputs, if the run has those stages.
    variables: StageMemory<T>,
    outputs: StageMemory<T>,
    pub ring: Option<Ring<T>>,
    pub leader: Best<T>,
    pub sums: Option<Sums<T>>,
    /// The shard's first and last members, if there is a ring.
    pub ends: [Best<T>; 2],
    pub failure: Option<Error>,
}

impl<T: Real> Shard<T> {
    /// The shard of these members, the first of which begins a run.
    pub fn new(members: Range<usize>, dims: usize, group_size: usize, reads: &[Reads]) -> Result<Self, Error> {
        let count = members.len();
        let has_ring = reads.contains(&Reads::RingBest);
        let tiles = count.div_ceil(LANES);
        let ends = || [(); 2].map(|()| Best::none(if has_ring { dims } else { 0 }));
        let mut best_value = allocate(tiles)?;
        best_value.fill(Tile([T::nearest(f64::NAN); LANES]));
        Ok(Shard {
            first: members.start,
            count,
            dims,
            position: allocate(tiles * dims)?,
            state: allocate(if reads.contains(&Reads::State) { tiles * dims } else { 0 })?,
            best: allocate(tiles * dims)?,
            best_value,
            value: allocate(tiles.min(group_size / LANES))?,
            scratch: Scratches::default(),
            variables: StageMemory::default(),
            outputs: StageMemory::default(),
            ring: if has_ring { Some(Ring { best: allocate(tiles * dims)?, outside: ends() }) } else { None },
            leader: Best::none(dims),
            sums: reads.contains(&Reads::Mean).then(|| Sums::new(dims, count.div_ceil(SUM_RUN))),
            ends: ends(),
            failure: None,
        })
    }

    pub fn count(&self) -> usize {
        self.count
    }

    /// Gets ready for an iteration.
    #[inline]
    pub fn begin(&mut self, work: Work<'_, T>) {
        let nan = T::nearest(f64::NAN);
        let isa = work.code.isa;
        let Shard { first, count, dims, .. } = *self;
        if work.shared.iteration.index == 0 {
            self.best_value.fill(Tile([nan; LANES]));
            self.state.fill(Tile::default());
            self.leader.value = nan;
            self.leader.member = first;
            self.failure = None;
        } else if let Some(ring) = &mut self.ring {
            let members = Members { positions: &self.best, values: &self.best_value, first, count, dims };
            vectorised!(isa, simd => ring.gather(simd, members));
        }
        self.sums.iter_mut().for_each(Sums::clear);
    }

    /// Everything up to `reduce_group`. A failed move or evaluation is left in `failure`.
    pub fn iterate(&mut self, work: Work<'_, T>) {
        self.begin(work);
        let isa = work.code.isa;
        let first = self.first;
        for group in self.groups(work.code.group_size) {
            for batch in split(group.clone(), if work.spread.is_some() { group.len() } else { work.code.trial_size }) {
                for (iteration, members) in work.shared.iteration.trials() {
                    let batch = batch.start..batch.end.min(members.saturating_sub(first));
                    if batch.is_empty() {
                        break;
                    }
                    if let Err(error) = self.trial(work, &batch, iteration) {
                        self.failure = Some(error);
                        return;
                    }
                }
            }
            vectorised!(isa, simd => self.combine_group(simd, &group));
        }
        self.conclude();
    }

    /// Both map stages.
    #[inline]
    fn trial(&mut self, work: Work<'_, T>, batch: &Range<usize>, iteration: u64) -> Result<(), Error> {
        let Work { code, run, shared, spread } = work;
        if iteration > 0 && spread.is_none() {
            let inputs = self.inputs(work, batch, iteration);
            let (mut members, scratch) = self.buffers(batch, |scratch| &mut scratch.trial);
            if let Some(outcome) = code.trial.run(run, shared, &mut members, (inputs, batch.len()), scratch) {
                return outcome;
            }
        }
        self.map_dimension(work, batch, iteration)?;
        self.evaluate(work, batch, iteration)?;
        vectorised!(code.isa, simd => self.keep(simd, batch));
        Ok(())
    }

    /// Copies out the members that the reducer needs.
    #[inline]
    fn conclude(&mut self) {
        let Shard { first, count, dims, .. } = *self;
        let members = Members { positions: &self.best, values: &self.best_value, first, count, dims };
        self.leader.take(members, self.leader.member - first);
        if self.ring.is_some() {
            self.ends[0].take(members, 0);
            self.ends[1].take(members, count - 1);
        }
    }

    #[inline]
    pub fn groups(&self, size: usize) -> impl Iterator<Item = Range<usize>> + use<T> {
        split(0..self.count, size)
    }

    fn tiles_of(&self, group: &Range<usize>) -> Range<usize> {
        group.start / LANES * self.dims..group.end.div_ceil(LANES) * self.dims
    }

    fn inputs(&self, work: Work<'_, T>, group: &Range<usize>, iteration: u64) -> Inputs {
        let Run { seed, step_cap, .. } = *work.run;
        Inputs { seed, iteration, step_cap, member: (self.first + group.start) as u32 }
    }

    /// The rows of some members, with the memory of the kernel that is to work on them.
    #[inline]
    fn buffers(
        &mut self,
        group: &Range<usize>,
        scratch: fn(&mut Scratches) -> &mut Scratch,
    ) -> (Buffers<'_, T>, &mut Scratch) {
        let range = self.tiles_of(group);
        let width = self.dims;
        // An array that the stage does not read is empty.
        let rows = |array| match <[_]>::get_mut(array, range.clone()) {
            Some(tiles) => Rows { tiles, width },
            None => Rows { tiles: &mut [], width: 0 },
        };
        let ring_best = self.ring.as_mut().map_or(&mut [][..], |ring| &mut ring.best);
        let mut members: Buffers<'_, T> = std::array::from_fn(|_| Rows { tiles: &mut [], width: 0 });
        members[PerMember::Position as usize] = rows(&mut self.position);
        members[PerMember::State as usize] = rows(&mut self.state);
        members[PerMember::Best as usize] = rows(&mut self.best);
        members[PerMember::RingBest as usize] = rows(ring_best);
        members[PerMember::ALL.len()] = Rows { tiles: &mut self.best_value[group.start / LANES..], width: 1 };
        (members, scratch(&mut self.scratch))
    }

    #[inline]
    pub fn map_dimension(&mut self, work: Work<'_, T>, group: &Range<usize>, iteration: u64) -> Result<(), Error> {
        let inputs = self.inputs(work, group, iteration);
        let (mut members, scratch) = self.buffers(group, |scratch| &mut scratch.stage);
        let members = &mut members[..PerMember::ALL.len()];
        let stage = if inputs.iteration == 0 { &work.code.scatter } else { &work.code.map_dimension };
        let data = &work.shared.columns;
        let block = &mut Block { isa: work.code.isa, inputs, count: group.len(), members, data, scratch };
        // The scatter checks only the lengths of what it is given, so a failure is the move's.
        stage.run(block).map_err(|trap| work.code.stage.failure(&work.code.stage.program.kernel()[trap.site]))
    }

    /// The first half of `map_particle`: decodes the positions, evaluates the objective, and ranks its outputs.
    #[inline]
    pub fn evaluate(&mut self, work: Work<'_, T>, group: &Range<usize>, iteration: u64) -> Result<(), Error> {
        let Work { code, run, spread, .. } = work;
        let dims = self.dims;
        let count = group.len();
        let inputs = self.inputs(work, group, iteration);
        let tiles = self.tiles_of(group);
        let positions = Rows { tiles: &mut self.position[tiles], width: dims };
        let positions = code.transform.decode(run.transform, positions, count, &mut self.variables);
        let mut evaluate = |values: &mut [Tile<T>]| {
            let candidates = Candidates { positions, values, dims, count, inputs };
            match spread {
                Some(spread) => code.evaluator.evaluate_spread(run.objective, candidates, spread),
                None => code.evaluator.evaluate(run.objective, candidates, &mut self.scratch.objective),
            }
        };
        let ranks = &mut self.value[..count.div_ceil(LANES)];
        if !code.transform.ranks() {
            return evaluate(ranks);
        }
        let width = run.objective.outputs().count();
        let (outputs, scratch) = self.outputs.sized(ranks.len() * width);
        evaluate(outputs)?;
        code.transform.rank(Rows { tiles: outputs, width }, ranks, count, scratch);
        Ok(())
    }

    /// The rest of `map_particle`.
    #[inline(always)]
    pub fn keep<S: Simd>(&mut self, simd: S, group: &Range<usize>) {
        let dims = self.dims;
        let tiles = self.tiles_of(group);
        let positions = &self.position[tiles.clone()];
        let bests = &mut self.best[tiles];
        let best_values = &mut self.best_value[group.start / LANES..group.end.div_ceil(LANES)];
        for (tile, (values, best_value)) in self.value.iter().zip(best_values).enumerate() {
            let new = T::Lanes::load(simd, values);
            let old = T::Lanes::load(simd, best_value);
            // A member that has seen only NaN has nothing worth keeping, so its best follows it.
            let better = new.is_lt(old).or(old.is_ne(old)).and(Mask::first(simd, group.len() - tile * LANES));
            if dims > ALWAYS_BLEND && !better.any() {
                continue;
            }
            let blender = Blender::new(simd, better);
            *best_value = blender.blend(new, old).to_tile();
            for (best, position) in bests[tile * dims..][..dims].iter_mut().zip(&positions[tile * dims..][..dims]) {
                *best = blender.blend(T::Lanes::load(simd, position), Vector::load(simd, best)).to_tile();
            }
        }
    }

    /// Finds the group's leader, and sums its best positions. Each run joins the shard's total at once, which is `reduce_group`.
    #[inline(always)]
    pub fn combine_group<S: Simd>(&mut self, simd: S, group: &Range<usize>) {
        let ranks = &self.best_value[group.start / LANES..group.end.div_ceil(LANES)];
        self.leader.challenge(simd, ranks, self.first + group.start);
        let tiles = self.tiles_of(group);
        if let Some(sums) = &mut self.sums {
            for (run, tiles) in self.best[tiles].chunks(SUM_RUN / LANES * self.dims).enumerate() {
                sums.add_run(simd, (self.first + group.start) / SUM_RUN + run, tiles);
            }
        }
    }
}
