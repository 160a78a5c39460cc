//! How a swarm is dealt out to groups. `kernels/layout.rs` is the other half.

use crate::buffers::Need;
use crate::kernels;
use fasi_core::Real;
use fasi_core::platform::device::Properties;
use fasi_core::platform::{EXTRA_ROWS, Plan, Reads, SUM_RUN};
use fasi_lang::group::WARP;
use fasi_lang::group::handle::Scalars;

/// The group size of a swarm that needs several groups, until it is tuned.
pub const USUAL_WIDTH: usize = SUM_RUN;
/// Up to here, a swarm is one group unless it is tuned otherwise.
const USUALLY_ALONE: usize = 256;
const MOST_REDUCERS: usize = 256;
/// The most that a position may take of a GPU's registers. Its best takes as much again.
const RESIDENT_BYTES: usize = 256;
/// The group memory for the terms of sums. OpenCL promises 32 KiB in all.
const TERM_BYTES: usize = 16 << 10;
const MOST_ROWS: usize = 8;
/// The words of a run's status, as `kernels/status.rs` has them.
pub const STATUS_WORDS: usize = 4;

/// The numbers that `kernels/` calls by the same names.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    pub population: usize,
    pub dims: usize,
    pub width: usize,
    pub groups: usize,
    pub sum_run: usize,
    pub rows: usize,
    pub reducers: usize,
    pub most_reducers: usize,
    pub leaves: usize,
    pub is_resident: bool,
}

/// The powers of two that make sense as a swarm's group size, least first.
pub fn widths(population: usize, device: &Properties) -> impl Iterator<Item = usize> + use<> {
    let most = (1 << device.most_threads.ilog2()).min(population.next_power_of_two().max(WARP as usize));
    (most.min(WARP as usize).ilog2()..=most.ilog2()).map(|power| 1 << power)
}

impl Layout {
    /// With groups of the nearest size to `wanted` that makes sense.
    pub fn new<T: Real>(plan: &Plan<T>, wanted: Option<usize>, device: &Properties) -> Layout {
        let Plan { population, dims, .. } = *plan;
        let wanted = wanted.unwrap_or(if population <= USUALLY_ALONE { population } else { USUAL_WIDTH });
        let width = widths(population, device).reduce(|so_far, next| if so_far < wanted { next } else { so_far });
        let width = width.expect("there is always one");
        // A smaller swarm would only add zeros in the first steps of its one run.
        let sum_run = population.next_power_of_two().max(width).min(SUM_RUN);
        let groups = population.next_multiple_of(width.max(sum_run)) / width;
        let most_reducers = MOST_REDUCERS.min(1 << device.most_threads.ilog2());
        let reducers = groups.next_power_of_two().max(WARP as usize).min(most_reducers);
        // A CPU has a cache instead, and its compiler is slow over long kernels.
        let is_resident = !device.is_cpu && dims * size_of::<T>() <= RESIDENT_BYTES;
        Layout {
            population,
            dims,
            width,
            groups,
            sum_run,
            rows: (TERM_BYTES / (width * size_of::<T>())).clamp(1, MOST_ROWS),
            reducers,
            most_reducers,
            leaves: groups.next_power_of_two().div_ceil(reducers),
            is_resident,
        }
    }

    pub fn is_alone(&self) -> bool {
        self.groups == 1
    }

    /// The threads of one run.
    pub fn slots(&self) -> usize {
        self.groups * self.width
    }

    /// A member's group and its thread in that, as `Place::of` has them.
    pub fn place_of(&self, member: usize) -> (usize, usize) {
        let mirrored = |index: usize, count: usize| {
            (index % count).reverse_bits().checked_shr(usize::BITS - count.ilog2()).unwrap_or(0)
        };
        let leaf = member - member % self.sum_run + mirrored(member, self.sum_run);
        (leaf / self.width, mirrored(leaf, self.width))
    }

    pub fn scalars<T: Real>(&self) -> Scalars<T> {
        Scalars::default()
            .with(kernels::POPULATION, self.population)
            .with(kernels::DIMS, self.dims)
            .with(kernels::WIDTH, self.width)
            .with(kernels::GROUPS, self.groups)
            .with(kernels::SUM_RUN, self.sum_run)
            .with(kernels::REDUCERS, self.reducers)
            .with(kernels::LEAVES, self.leaves)
    }

    /// The buffers of this many runs, apart from the objective's.
    pub fn needs<T: Real>(&self, plan: &Plan<T>, runs: usize) -> Vec<Need<T>> {
        let reads = |wanted: Reads| u128::from(plan.dataflow.map_dimension.reads.contains(&wanted));
        let runs = runs as u128;
        let dims = self.dims as u128;
        let runners = plan.dataflow.map_dimension.runners_up as u128;
        let slots = runs * self.slots() as u128;
        let groups = runs * self.groups as u128;
        let sums = runs * u128::from(!self.is_alone()) * (self.leaves * self.reducers) as u128;
        // A ring finds its neighbours in the copies of everyone too.
        let copies = runs * 2 * (reads(Reads::RingBest) | reads(Reads::Everyone));
        vec![
            Need::of(kernels::POSITION, slots * dims),
            Need::of(kernels::BEST, slots * dims),
            Need::of(kernels::STATE, reads(Reads::State) * slots * dims),
            Need::of(kernels::BEST_VALUE, slots),
            Need::of(kernels::EVERYONE, copies * self.population as u128 * (dims + EXTRA_ROWS as u128)),
            Need::of(kernels::RUNNERS_UP, runs * runners * dims),
            Need::of(kernels::GROUP_VALUE, groups * (1 + runners)),
            Need::of(kernels::GROUP_KEY, groups * (1 + runners)),
            Need::of(kernels::GROUP_FAULT, groups),
            Need::of(kernels::GROUP_SUM, reads(Reads::Mean) * sums * dims),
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
