//! A shard's stages as separate passes over all its members.

use super::{Shard, Work};
use fasi_core::Real;
use fasi_core::simd::vectorised;

/// The three parts of the original dataflow.
#[derive(Clone, Copy)]
pub enum Pass {
    Move,
    Evaluate,
    Communicate,
}

impl<T: Real> Shard<T> {
    pub fn pass(&mut self, work: Work<'_, T>, pass: Pass) {
        let isa = work.code.isa;
        let iteration = work.shared.iteration.index;
        let mut groups = self.groups(work.code.group_size);
        match pass {
            Pass::Move => {
                self.begin(work);
                self.failure = groups.try_for_each(|group| self.map_dimension(work, &group, iteration)).err();
            }
            Pass::Evaluate => {
                let evaluated = groups.try_for_each(|group| {
                    self.evaluate(work, &group, iteration).map(|()| vectorised!(isa, simd => self.keep(simd, &group)))
                });
                self.failure = self.failure.take().or(evaluated.err());
            }
            Pass::Communicate => {
                vectorised!(isa, simd => for group in groups { self.combine_group(simd, &group) });
                self.conclude();
            }
        }
    }
}
