// Merges what the groups of `map_particle` have posted into the leader and the mean.

/// The dimensions that one group merges.
const MERGED_DIMS: usize = argument("merged_dims");
/// The threads that share one dimension's sum, and the neighbouring groups that each adds. Both are powers of two.
const REDUCERS: usize = argument("reducers");
const LEAVES: usize = argument("leaves");

const POSTED_VALUE: Memory<Real> = Memory::global("posted_value");
const POSTED_KEY: Memory<u32> = Memory::global("posted_key");
const POSTED_POSITION: Memory<Real> = Memory::global("posted_position");
/// Each reducer's first leaf, then each one's second, so that they are read as they lie.
const POSTED_SUM: Memory<Real> = Memory::global("posted_sum");

const MERGED_TERMS: Memory<Real> = Memory::group("merged_terms", MERGED_DIMS * pitch(REDUCERS));
const MERGED_SUBTOTALS: Memory<Real> = Memory::group("merged_subtotals", MERGED_DIMS * pitch(REDUCERS.div_ceil(32)));

/// What the groups of one run post in one iteration.
#[derive(Clone, Copy)]
struct Posts {
    set: usize,
}

impl Posts {
    /// Where a group's best member goes, or its first runner-up, and so on.
    fn index(self, group: u32, position: usize) -> usize {
        (self.set * GROUPS + group as usize) * (1 + RUNNERS) + position
    }

    fn set_rank(self, group: u32, position: usize, rank: Rank) {
        POSTED_VALUE.set(self.index(group, position), rank.value);
        POSTED_KEY.set(self.index(group, position), rank.key);
    }

    fn position(self, group: u32, position: usize) -> View<Real> {
        vector(POSTED_POSITION, self.index(group, position))
    }

    fn sums(self, leaf: usize, reducer: usize) -> View<Real> {
        vector(POSTED_SUM, (self.set * LEAVES + leaf) * REDUCERS + reducer)
    }

    fn set_sum(self, group: u32, dim: usize, total: Real) {
        let reducer = group >> (LEAVES as u32).trailing_zeros();
        self.sums((group & (LEAVES as u32 - 1)) as usize, reducer as usize).set(dim, total);
    }

    /// Gives every thread the best of the posted ranks, as `filter` leaves them.
    fn best(self, filter: impl Fn(Rank) -> Rank) -> Rank {
        let posted = GROUPS * (1 + RUNNERS);
        let mut best = Rank::last();
        for round in 0..posted.div_ceil(WIDTH) {
            // Taking the last one again does no harm, and with no branch the loads overlap.
            let index = self.index(0, (round * WIDTH + thread()).min(posted - 1));
            best = best.or(filter(Rank { value: POSTED_VALUE.get(index), key: POSTED_KEY.get(index) }));
        }
        best_in_group(best, WIDTH)
    }

    fn position_of(self, run: usize, rank: Rank) -> View<Real> {
        let group = rank.place(run).tile / TILES as u32;
        let is_at = |position: usize| POSTED_KEY.get(self.index(group, position)) == rank.key;
        self.position(group, (0..RUNNERS).fold(0, |found, runner| if is_at(1 + runner) { 1 + runner } else { found }))
    }

    /// Merges `rows` dimensions from the `first` on, and gives the leader's rank.
    fn merge(self, run: usize, first: usize, rows: usize) -> Rank {
        among_threads(if READS_MEAN { MERGED_DIMS * REDUCERS } else { 0 }, |job| {
            let row = job % MERGED_DIMS;
            let reducer = job / MERGED_DIMS;
            let sum = sum_of_many(LEAVES, |leaf| {
                let exists = (row < rows) & (reducer * LEAVES + leaf < GROUPS);
                let sum = self.sums(leaf, reducer).get_if(exists, first + row);
                if exists { sum } else { NOTHING }
            });
            MERGED_TERMS.set(row * pitch(REDUCERS) + padded(reducer), sum);
        });
        let take_position = |rank: Rank, to: View<Real>| {
            let from = self.position_of(run, rank);
            among_threads(MERGED_DIMS, |row| {
                if row < rows {
                    to.set(first + row, from.get(first + row));
                }
            });
        };
        let best = self.best(|rank| rank);
        take_position(best, leader(run));
        if READS_MEAN {
            merge_sums(run, first, rows);
        }
        let mut ahead = best;
        for runner in 0..RUNNERS {
            barrier();
            let last = ahead;
            ahead = self.best(|rank| rank.if_behind(last));
            take_position(ahead, runner_up(run, runner));
        }
        best
    }
}

fn merge_sums(run: usize, first: usize, rows: usize) {
    let runs = REDUCERS.div_ceil(32);
    let set_mean = |row: usize, total: Real| {
        if row < rows {
            mean(run).set(first + row, mean_of(total));
        }
    };
    sum_runs(MERGED_TERMS, MERGED_DIMS, REDUCERS, |row, place, sum| {
        if runs == 1 { set_mean(row, sum) } else { MERGED_SUBTOTALS.set(row * pitch(runs) + place, sum) }
    });
    if runs > 1 {
        barrier();
        sum_runs(MERGED_SUBTOTALS, MERGED_DIMS, runs, |row, _, total| set_mean(row, total));
    }
}

/// Once a run has stopped or paused, this finds the same leader again and changes nothing.
pub fn reduce_global() {
    let groups = DIMS.div_ceil(MERGED_DIMS) as u32;
    let run = (group() as u32 / groups) as usize;
    let first = (group() as u32 % groups) as usize * MERGED_DIMS;
    let best = Posts { set: run }.merge(run, first, MERGED_DIMS.min(DIMS - first));
    if (first == 0) & (thread() == 0) {
        let standing = Standing::load(run);
        if !standing.is_stopped & !standing.is_paused() {
            standing.after(run, best).store(run);
        }
    }
}
