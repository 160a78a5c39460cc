//! A shard's stages with a gap where the objective would be, for a swarm whose points someone else evaluates.
//!
//! The shard is the whole swarm, and one group.

use super::{Shard, Work};
use crate::tiles::{member_row, set_member_row};
use fasi_core::platform::Rows;
use fasi_core::simd::{LANES, vectorised};
use fasi_core::{Error, Real};
use fasi_lang::Inputs;

impl<T: Real> Shard<T> {
    /// Moves the first `count` members, and gives their variables one after another, with the inputs for the objective.
    pub fn propose(&mut self, work: Work<'_, T>, iteration: u64, count: usize) -> Result<(Vec<T>, Inputs), Error> {
        let members = 0..count;
        self.map_dimension(work, &members, iteration)?;
        let inputs = self.inputs(work, &members, iteration);
        let tiles = self.tiles_of(&members);
        let positions = Rows { tiles: &mut self.position[tiles], width: self.dims };
        let variables = work.code.transform.decode(work.run.transform, positions, count, &mut self.variables);
        Ok((members.flat_map(|member| member_row(variables, self.dims, member)).collect(), inputs))
    }

    /// Takes those members' outputs, and keeps their better positions.
    pub fn accept(&mut self, work: Work<'_, T>, outputs: &[T]) {
        let width = work.run.objective.outputs().count();
        let count = outputs.len() / width;
        let ranks = &mut self.value[..count.div_ceil(LANES)];
        let (tiles, scratch) = self.outputs.sized(ranks.len() * width);
        outputs.chunks_exact(width).enumerate().for_each(|(member, row)| set_member_row(tiles, member, row));
        work.code.transform.rank(Rows { tiles, width }, ranks, count, scratch);
        vectorised!(work.code.isa, simd => self.keep(simd, &(0..count)));
    }

    /// Does the shard's reductions once every trial of an iteration has been accepted.
    pub fn end_iteration(&mut self, work: Work<'_, T>) {
        let members = 0..self.count;
        vectorised!(work.code.isa, simd => self.combine_group(simd, &members));
        self.conclude();
    }
}
