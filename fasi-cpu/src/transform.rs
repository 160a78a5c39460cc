//! Runs the stages before and after the objective over a block of members. The objective's own code stays as it is.

use crate::kernel_runner::{KernelRunner, Target};
use fasi_core::Real;
use fasi_core::platform::{Block, Program, Ranking, Rows, Scratch, Transform};
use fasi_core::simd::Tile;
use fasi_lang::{Column, Inputs};

/// The code of the stages that the run in hand has.
pub struct TransformCode<T: Real> {
    target: Target,
    dims: usize,
    decode: Option<(Program<T>, KernelRunner<T>)>,
    /// With the number of outputs that it ranks.
    ranking: (Ranking, usize),
    rank: Option<KernelRunner<T>>,
    rank_data: Vec<Column>,
}

impl<T: Real> TransformCode<T> {
    pub fn new(target: Target, dims: usize) -> Self {
        TransformCode { target, dims, decode: None, ranking: Default::default(), rank: None, rank_data: Vec::new() }
    }

    /// Gets ready for a run. If it has the same stages as the last, there is nothing to do.
    pub fn adopt(&mut self, transform: Transform<'_, T>, outputs: usize) {
        if let Some(program) = transform.decoder.map(|decoder| decoder.program())
            && !self.decode.as_ref().is_some_and(|(last, _)| last.is(&program))
        {
            self.decode = Some((program.clone(), KernelRunner::new(&program, self.target, &[self.dims; 2])));
        }
        if (transform.ranking, outputs) != self.ranking {
            self.ranking = (transform.ranking, outputs);
            self.rank =
                transform.ranking.program().map(|program| KernelRunner::new(&program, self.target, &[outputs, 1]));
            self.rank_data = transform.ranking.columns::<T>();
        }
    }

    /// Whether the objective's outputs need ranking. If not, its one output is the rank.
    pub fn ranks(&self) -> bool {
        self.rank.is_some()
    }

    /// The user's variables of `count` members. These are their positions themselves if no variable has a scale.
    #[inline]
    pub fn decode<'t>(
        &self,
        transform: Transform<'_, T>,
        positions: Rows<'t, T>,
        count: usize,
        memory: &'t mut StageMemory<T>,
    ) -> &'t mut [Tile<T>] {
        let Some((decoder, (_, decode))) = transform.decoder.zip(self.decode.as_ref()) else { return positions.tiles };
        let (tiles, scratch) = memory.sized(positions.tiles.len());
        let width = positions.width;
        let mut rows = [positions, Rows { tiles, width }];
        self.run(decode, &mut rows, count, decoder.columns(), scratch);
        let [_, variables] = rows;
        variables.tiles
    }

    /// Makes a rank of each member's outputs.
    #[inline]
    pub fn rank<'t>(&self, outputs: Rows<'t, T>, ranks: &'t mut [Tile<T>], count: usize, scratch: &mut Scratch) {
        match &self.rank {
            Some(rank) => {
                self.run(rank, &mut [outputs, Rows { tiles: ranks, width: 1 }], count, &self.rank_data, scratch)
            }
            None => ranks.copy_from_slice(outputs.tiles),
        }
    }

    #[inline]
    fn run(
        &self,
        stage: &KernelRunner<T>,
        members: &mut [Rows<'_, T>],
        count: usize,
        data: &[Column],
        scratch: &mut Scratch,
    ) {
        let inputs = Inputs { seed: 0, iteration: 0, step_cap: u64::MAX, member: 0 };
        let block = &mut Block { isa: self.target.isa, inputs, count, members, data, scratch };
        stage.run(block).expect("these stages have no checks");
    }
}

/// One thread's memory for a stage. It grows on first use and is then kept, so that a search does not allocate.
#[derive(Default)]
pub struct StageMemory<T> {
    tiles: Vec<Tile<T>>,
    scratch: Scratch,
}

impl<T: Real> StageMemory<T> {
    /// This many tiles for the stage's rows, and its kernel's working memory.
    #[inline]
    pub fn sized(&mut self, tiles: usize) -> (&mut [Tile<T>], &mut Scratch) {
        if self.tiles.len() < tiles {
            self.tiles.resize(tiles, Tile::default());
        }
        (&mut self.tiles[..tiles], &mut self.scratch)
    }
}
