// Merges what the groups of `map_particle` found. There is a group for each dimension of each run.

/// The threads in a group of `reduce_global`.
const REDUCERS: usize = argument("reducers");
/// The neighbouring groups whose sums one of those threads adds, a power of two.
const LEAVES: usize = argument("leaves");

const GROUP_VALUE: Memory<Real> = Memory::global("group_value");
const GROUP_KEY: Memory<u32> = Memory::global("group_key");
const GROUP_FAULT: Memory<u64> = Memory::global("group_fault");
/// A row of `REDUCERS` for each leaf, so that they are read as they lie.
const GROUP_SUM: Memory<Real> = Memory::global("group_sum");

/// The one term that leaves every sum as it is.
const NOTHING: Real = -0.0;

/// Each group posts its best member, and as many runners-up as the algorithm reads.
fn post_rank(place: Place, position: usize, rank: Rank) {
    GROUP_VALUE.set(place.group_of_all() * (1 + RUNNERS) + position, rank.value);
    GROUP_KEY.set(place.group_of_all() * (1 + RUNNERS) + position, rank.key);
}

/// Gives every thread the best of the posted ranks, as `filter` leaves them.
fn best_posted(run: usize, filter: impl Fn(Rank) -> Rank) -> Rank {
    let (mut best, mut next, posted) = (Rank::last(), thread(), GROUPS * (1 + RUNNERS));
    while next < posted {
        best = best
            .or(filter(Rank { value: GROUP_VALUE.get(run * posted + next), key: GROUP_KEY.get(run * posted + next) }));
        next += REDUCERS;
    }
    best_in_group(best)
}

fn sum_index(run: usize, dim: usize, leaf: usize, reducer: usize) -> usize {
    ((run * DIMS + dim) * LEAVES + leaf) * REDUCERS + reducer
}

fn post_sum(place: Place, dim: usize, total: Real) {
    let group = place.group as u32;
    let shift = (LEAVES as u32).trailing_zeros();
    let leaf = group & (LEAVES as u32 - 1);
    let reducer = mirrored(group >> shift, REDUCERS);
    GROUP_SUM.set(sum_index(place.run, dim, leaf as usize, reducer as usize), total);
}

fn set_mean(run: usize, dim: usize, total: Real) {
    // The specified order fills the last run of 128 with +0, which shows if every term is -0.
    let filled = total + if POPULATION % 128 == 0 { NOTHING } else { 0.0 };
    vector(MEAN, run).set(dim, filled / POPULATION as Real);
}

/// Adds this thread's leaves pairwise, eight at a time so that their loads overlap.
fn sum_of_leaves(run: usize, dim: usize) -> Real {
    let first_group = mirrored(thread() as u32, REDUCERS) as usize * LEAVES;
    let (mut left_siblings, mut total) = ([NOTHING; 24], NOTHING);
    for eight in 0..LEAVES.div_ceil(8) {
        let leaf = |position: usize| {
            let leaf = 8 * eight + position;
            let exists = (leaf < LEAVES) & (first_group + leaf < GROUPS);
            let sum = GROUP_SUM.get_if(exists, sum_index(run, dim, leaf, thread()));
            if exists { sum } else { NOTHING }
        };
        total = ((leaf(0) + leaf(1)) + (leaf(2) + leaf(3))) + ((leaf(4) + leaf(5)) + (leaf(6) + leaf(7)));
        let mut level = 0;
        while eight >> level & 1 == 1 {
            total = left_siblings[level] + total;
            level += 1;
        }
        left_siblings[level] = total;
    }
    total
}

/// Once a run has stopped, this finds the same leader again and changes nothing.
pub fn reduce_global() {
    let run = (group() as u32 / DIMS as u32) as usize;
    let dim = (group() as u32 % DIMS as u32) as usize;
    let leader = best_posted(run, |rank| rank);
    let mut winner = leader;
    for rank in 0..RUNNERS {
        barrier();
        let ahead = winner;
        winner = best_posted(run, |posted| posted.if_behind(ahead));
        if thread() == 0 {
            runner_up(run, rank).set(dim, Place::of(run, winner.key & !SOUND).row(BEST).get(dim));
        }
    }
    if READS_MEAN {
        set_term(0, sum_of_leaves(run, dim));
        sum_in_group(1, |_, total| set_mean(run, dim, total));
    }
    if thread() == 0 {
        let place = Place::of(run, leader.key & !SOUND);
        vector(LEADER, run).set(dim, place.row(BEST).get(dim));
        if dim == 0 && !is_stopped(run) {
            judge(run, FIRST, leader.value, GROUP_FAULT.get(place.group_of_all()));
        }
    }
}
