//! How a swarm of some shape is dealt out to groups, and how their results are merged. `kernels/layout.rs` is the other half.

use crate::buffers::Need;
use crate::kernels;
use crate::shape::{Residence, Shape, power_below};
use fasi_core::Real;
use fasi_core::platform::device::Properties;
use fasi_core::platform::{EXTRA_ROWS, Plan, Reads, SUM_RUN};
use fasi_lang::group::handle::Scalars;

/// The words of a run's status, as `kernels/status.rs` has them.
pub const STATUS_WORDS: usize = 4;
/// One thread adds this many terms from group memory, and this many from global memory.
const RUN: usize = 32;
const LEAVES: usize = 8;
/// A group takes several tiles only if that leaves this many waves of groups, so that the last wave matters little.
const LEAST_WAVES: usize = 4;
const MOST_TILES: usize = 8;
/// The most dimensions that are summed at once, unless a whole member is.
const MOST_ROWS: usize = 8;
/// Groups merge for themselves only if each then reads no more than this many times the size of its own positions.
const MOST_MERGING: usize = 3;

/// How a swarm's iterations are launched.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Schedule {
    /// Each run is one group, which loops over iterations.
    Alone,
    /// The groups of the one run are all running at once, and loop over iterations in step.
    Cooperative,
    /// Each iteration is a launch of `map_particle` and one of `reduce_global`.
    Stepwise,
}

/// The numbers that `kernels/` calls by the same names.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    pub population: usize,
    pub dims: usize,
    pub shape: Shape,
    pub schedule: Schedule,
    pub tiles: usize,
    pub groups: usize,
    pub sum_run: usize,
    pub rows: usize,
    pub merge: Merge,
}

/// How the groups' posts are merged.
#[derive(Clone, Copy, Debug)]
pub struct Merge {
    /// The threads in a group that does so, and the dimensions that it takes.
    pub width: usize,
    pub dims: usize,
    pub reducers: usize,
    pub leaves: usize,
}

impl Layout {
    pub fn new<T: Real>(plan: &Plan<T>, runs: usize, shape: Shape, device: &Properties) -> Layout {
        let Plan { population, dims, .. } = *plan;
        let stage = &plan.dataflow.map_dimension;
        let reads_mean = stage.reads.contains(&Reads::Mean);
        let tile = shape.tile();
        // A smaller swarm would only add zeros in the first steps of its one run.
        let sum_run = if reads_mean { population.next_power_of_two().min(SUM_RUN) } else { 1 };
        let all_tiles = population.next_multiple_of(tile.max(sum_run)) / tile;

        let row_bytes = (tile + tile.div_ceil(RUN)) * size_of::<T>();
        let is_resident = shape.residence != Residence::Global;
        let rows = if is_resident { dims } else { (device.group_memory / 4 / row_bytes).clamp(1, MOST_ROWS) };
        let wave = device.wave(shape.width);
        let posted = 2 * (1 + stage.runners_up) + usize::from(reads_mean) * dims;
        let is_quickly_merged = all_tiles <= RUN * LEAVES && all_tiles * posted <= MOST_MERGING * tile * dims;
        let schedule = match all_tiles {
            1 => Schedule::Alone,
            _ if device.is_cooperative && runs == 1 && is_resident && all_tiles <= wave && is_quickly_merged => {
                Schedule::Cooperative
            }
            _ => Schedule::Stepwise,
        };
        // From tile to tile a thread keeps only its best rank, and the group keeps every member's best.
        let may_take_several =
            schedule == Schedule::Stepwise && shape.residence == Residence::Registers && stage.runners_up == 0;
        let fair_share = device.group_memory * tile / device.unit_threads;
        let most_tiles = power_below(fair_share / (dims * row_bytes)).min(RUN / tile.div_ceil(RUN)).min(MOST_TILES);
        let most_tiles = if may_take_several { most_tiles } else { 1 };
        let tiles = power_below(all_tiles.saturating_mul(runs) / (LEAST_WAVES * wave)).min(most_tiles);
        let tiles = tiles.min(power_below(all_tiles));
        let groups = all_tiles.div_ceil(tiles);
        let merge = match schedule {
            Schedule::Stepwise => Merge::apart(groups, device),
            Schedule::Alone | Schedule::Cooperative => Merge::within(groups, shape.width, dims),
        };
        Layout { population, dims, shape, schedule, tiles, groups, sum_run, rows, merge }
    }

    /// The places for members that one run has.
    pub fn slots(&self) -> usize {
        self.groups * self.tiles * self.shape.tile()
    }

    /// A member's tile and its column in that, as `Place::of` has them.
    pub fn place_of(&self, member: usize) -> (usize, usize) {
        let within = member % self.sum_run;
        let leaf = member - within + within.reverse_bits().checked_shr(usize::BITS - self.sum_run.ilog2()).unwrap_or(0);
        (leaf / self.shape.tile(), leaf % self.shape.tile())
    }

    pub fn scalars<T: Real>(&self) -> Scalars<T> {
        Scalars::default()
            .with(kernels::POPULATION, self.population)
            .with(kernels::DIMS, self.dims)
            .with(kernels::TILE, self.shape.tile())
            .with(kernels::TILES, self.tiles)
            .with(kernels::GROUPS, self.groups)
            .with(kernels::SUM_RUN, self.sum_run)
            .with(kernels::LEAVES, self.merge.leaves)
    }

    /// The buffers of this many runs, apart from the objective's.
    pub fn needs<T: Real>(&self, plan: &Plan<T>, runs: usize) -> Vec<Need<T>> {
        let reads = |wanted: Reads| u128::from(plan.dataflow.map_dimension.reads.contains(&wanted));
        let runs = runs as u128;
        let dims = self.dims as u128;
        let runners = plan.dataflow.map_dimension.runners_up as u128;
        let slots = runs * self.slots() as u128;
        let sets = match self.schedule {
            Schedule::Alone => 0,
            Schedule::Cooperative => 2,
            Schedule::Stepwise => runs,
        };
        let posts = sets * self.groups as u128 * (1 + runners);
        let sums = sets * (self.merge.leaves * self.merge.reducers) as u128;
        // A ring finds its neighbours in the copies of everyone too.
        let copies = runs * 2 * (reads(Reads::RingBest) | reads(Reads::Everyone));
        vec![
            Need::of(kernels::POSITION, slots * dims),
            Need::of(kernels::BEST, slots * dims),
            Need::of(kernels::STATE, reads(Reads::State) * slots * dims),
            Need::of(kernels::BEST_VALUE, slots),
            Need::of(kernels::MEMBER_FAULT, slots),
            Need::of(kernels::EVERYONE, copies * self.population as u128 * (dims + EXTRA_ROWS as u128)),
            Need::of(kernels::RUNNERS_UP, runs * runners * dims),
            Need::of(kernels::POSTED_VALUE, posts),
            Need::of(kernels::POSTED_KEY, posts),
            Need::of(kernels::POSTED_POSITION, posts * dims),
            Need::of(kernels::POSTED_SUM, reads(Reads::Mean) * sums * dims),
            Need::of(kernels::ARRIVALS, 1),
            Need::of(kernels::PAUSE, 1),
            Need::of(kernels::SEED, runs),
            Need::of(kernels::FRAME, runs * (5 * dims + 1)),
            Need::of(kernels::LEADER, runs * dims),
            Need::of(kernels::MEAN, runs * dims),
            Need::of(kernels::LEADER_VALUE, runs),
            Need::of(kernels::STATUS, runs * STATUS_WORDS as u128),
            Need::of(kernels::SETTINGS, plan.dataflow.settings.len() as u128),
        ]
    }
}

impl Merge {
    /// By each group of `map_particle`, for every dimension.
    fn within(groups: usize, width: usize, dims: usize) -> Merge {
        let posts = groups.next_power_of_two();
        let reducers = power_below(width / dims).max(posts / LEAVES).min(posts).min(RUN);
        Merge { width, dims, reducers, leaves: posts / reducers }
    }

    /// By `reduce_global`. Every swarm of up to 256 groups shares one form of it.
    fn apart(groups: usize, device: &Properties) -> Merge {
        let posts = groups.next_power_of_two();
        let width =
            if posts <= RUN * LEAVES { RUN * LEAVES } else { 2 * RUN * LEAVES }.min(power_below(device.most_threads));
        let reducers = (posts / LEAVES).max(RUN).min(width);
        Merge { width, dims: width / reducers, reducers, leaves: posts.div_ceil(reducers) }
    }
}
