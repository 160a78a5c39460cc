//! How a swarm is dealt out to groups. `kernels/layout.rs` is the other half.

use crate::buffers::Need;
use crate::device::Properties;
use crate::launch::size;
use fasi_core::Real;
use fasi_core::platform::{EXTRA_ROWS, Plan, Reads, SUM_RUN};
use fasi_lang::group::WARP;
use fasi_lang::ir::Scalar;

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

    pub fn scalars(&self) -> [(&'static str, Scalar); 7] {
        let Layout { population, dims, width, groups, sum_run, reducers, leaves, .. } = *self;
        [
            ("population", population),
            ("dims", dims),
            ("width", width),
            ("groups", groups),
            ("sum_run", sum_run),
            ("reducers", reducers),
            ("leaves", leaves),
        ]
        .map(|(name, count)| (name, size(count)))
    }

    /// The buffers of this many runs, apart from the objective's.
    pub fn needs<T: Real>(&self, plan: &Plan<T>, runs: usize) -> Vec<Need> {
        let reads = |wanted: Reads| u128::from(plan.dataflow.map_dimension.reads.contains(&wanted));
        let [real, slots, groups, dims, population, sums] =
            [size_of::<T>(), self.slots(), self.groups, self.dims, self.population, self.leaves * self.reducers]
                .map(|count| count as u128);
        let runners = plan.dataflow.map_dimension.runners_up as u128;
        let each = [
            ("position", slots * dims * real),
            ("best", slots * dims * real),
            ("state", reads(Reads::State) * slots * dims * real),
            ("best_value", slots * real),
            (
                "everyone",
                (reads(Reads::RingBest) | reads(Reads::Everyone)) * 2 * population * (dims + EXTRA_ROWS as u128) * real,
            ),
            ("runners_up", runners * dims * real),
            ("group_value", groups * (1 + runners) * real),
            ("group_key", groups * (1 + runners) * 4),
            ("group_fault", groups * 8),
            ("group_sum", reads(Reads::Mean) * u128::from(!self.is_alone()) * sums * dims * real),
            ("seed", 8),
            ("frame", (5 * dims + 1) * real),
            ("leader", dims * real),
            ("mean", dims * real),
            ("leader_value", real),
            ("status", 4 * 8),
        ];
        let settings = ("settings", plan.dataflow.settings.len() as u128 * real);
        each.into_iter().map(|(name, bytes)| (name, bytes * runs as u128)).chain([settings]).collect()
    }
}
