//! Sums over members in the one order that all platforms share, however the work was split.
//!
//! Within a run of [`SUM_RUN`] members the stride halves. The runs are then the leaves of a binary
//! tree, and a worker reduces its own leaves to the few whole subtrees that they make.

use fasi_core::Real;
use fasi_core::platform::SUM_RUN;
use fasi_core::simd::{LANES, Simd, Tile, Vector};

const RUN_TILES: usize = SUM_RUN / LANES;

/// A whole subtree: `1 << level` runs, beginning at run `index << level`.
#[derive(Clone, Copy)]
struct Subtree {
    level: u32,
    index: usize,
}

/// The sums, for each dimension, of consecutive runs.
pub struct Sums<T> {
    subtrees: Vec<Subtree>,
    /// `dims` numbers for each subtree.
    totals: Vec<T>,
    dims: usize,
}

#[inline(always)]
fn sum_of_run<S: Simd, T: Real>([a, b, c, d, e, f, g, h]: [T::Lanes<S>; RUN_TILES]) -> T {
    let [w, x, y, z] = a.add(e).add(c.add(g)).add(b.add(f).add(d.add(h))).quarter_sums();
    (w + y) + (x + z)
}

impl<T: Real> Sums<T> {
    /// With room for any consecutive `runs`, so that adding them never allocates.
    pub fn new(dims: usize, runs: usize) -> Self {
        let most = runs.min(2 * runs.checked_ilog2().unwrap_or(0) as usize + 2);
        Sums { subtrees: Vec::with_capacity(most), totals: vec![T::default(); most * dims], dims }
    }

    pub fn clear(&mut self) {
        self.subtrees.clear();
    }

    /// The `combine_group` stage for one run. Lanes past its last member must hold zero.
    #[inline(always)]
    pub fn add_run<S: Simd>(&mut self, simd: S, index: usize, tiles: &[Tile<T>]) {
        let dims = self.dims;
        let totals = &mut self.totals[self.subtrees.len() * dims..][..dims];
        let zero = T::Lanes::splat(simd, T::default());
        // All but the last run are whole, and a loop of their own then tests no index.
        if tiles.len() == RUN_TILES * dims {
            let rows: [&[Tile<T>]; RUN_TILES] = std::array::from_fn(|row| &tiles[row * dims..][..dims]);
            for dim in 0..dims {
                let mut lanes = [zero; RUN_TILES];
                for (lanes, row) in lanes.iter_mut().zip(rows) {
                    *lanes = Vector::load(simd, &row[dim]);
                }
                totals[dim] = sum_of_run::<S, T>(lanes);
            }
        } else {
            for (dim, total) in totals.iter_mut().enumerate() {
                let mut lanes = [zero; RUN_TILES];
                for (row, lanes) in lanes.iter_mut().enumerate() {
                    if let Some(tile) = tiles.get(row * dims + dim) {
                        *lanes = Vector::load(simd, tile);
                    }
                }
                *total = sum_of_run::<S, T>(lanes);
            }
        }
        self.settle(0, index);
    }

    /// Appends the runs that follow these.
    pub fn append(&mut self, later: &Sums<T>) {
        for (subtree, totals) in later.subtrees.iter().zip(later.totals.chunks_exact(self.dims)) {
            self.totals[self.subtrees.len() * self.dims..][..self.dims].copy_from_slice(totals);
            self.settle(subtree.level, subtree.index);
        }
    }

    /// Takes in the subtree whose totals were just written, joining it to its left siblings.
    #[inline(always)]
    pub fn settle(&mut self, level: u32, index: usize) {
        let mut subtree = Subtree { level, index };
        while subtree.index % 2 == 1 && self.subtrees.last().is_some_and(|left| left.level == subtree.level) {
            self.subtrees.pop();
            self.add_next_to(self.subtrees.len());
            subtree = Subtree { level: subtree.level + 1, index: subtree.index / 2 };
        }
        self.subtrees.push(subtree);
    }

    #[inline(always)]
    fn add_next_to(&mut self, position: usize) {
        let (left, right) = self.totals[position * self.dims..].split_at_mut(self.dims);
        left.iter_mut().zip(right).for_each(|(left, right)| *left = *left + *right);
    }

    /// Ends the sum of a whole swarm, and writes its mean.
    pub fn finish(&mut self, population: usize, mean: &mut [T]) {
        (0..self.subtrees.len().saturating_sub(1)).rev().for_each(|position| self.add_next_to(position));
        let count = T::nearest(population as f64);
        mean.iter_mut().zip(&self.totals).for_each(|(mean, total)| *mean = *total / count);
        self.clear();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use fasi_core::Rng;
    use fasi_core::simd::Isa;

    /// The order as it is specified, with no regard for speed.
    fn specified_sum(values: &[f32]) -> f32 {
        let run_sum = |run: &[f32]| {
            let mut run = [run, &vec![0.0; SUM_RUN - run.len()]].concat();
            while run.len() > 1 {
                let (low, high) = run.split_at(run.len() / 2);
                run = low.iter().zip(high).map(|(a, b)| a + b).collect();
            }
            run[0]
        };
        let mut level: Vec<f32> = values.chunks(SUM_RUN).map(run_sum).collect();
        while level.len() > 1 {
            level = level.chunks(2).map(|pair| pair.iter().sum()).collect();
        }
        level[0]
    }

    #[test]
    fn every_split_gives_the_specified_sum() {
        let mut rng = Rng::new(7);
        for _ in 0..300 {
            let values: Vec<f32> = (0..1 + rng.below(9000)).map(|_| rng.normal_f32() * 1e3).collect();
            let tiles: Vec<_> = values
                .chunks(LANES)
                .map(|lanes| Tile(std::array::from_fn(|lane| lanes.get(lane).copied().unwrap_or(0.0))))
                .collect();
            let runs: Vec<_> = tiles.chunks(RUN_TILES).enumerate().collect();
            for isa in Isa::available() {
                let mut whole = Sums::new(1, runs.len());
                for share in runs.chunks(1 + rng.below(40) as usize) {
                    let mut part = Sums::new(1, share.len());
                    for (index, run) in share {
                        fasi_core::simd::vectorised!(isa, simd => part.add_run(simd, *index, run));
                    }
                    whole.append(&part);
                }
                let mut mean = [0.0];
                whole.finish(values.len(), &mut mean);
                assert_eq!(mean[0], specified_sum(&values) / values.len() as f32);
            }
        }
    }
}
