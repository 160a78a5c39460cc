// The vectors that all of a run's members read. A group that keeps its members near it has its own copy of these too.

/// The best members after the leader, for each run.
const RUNNERS_UP: Memory<Real> = Memory::global("runners_up");

const COPIED_DIMS: usize = if IS_RESIDENT { DIMS } else { 0 };
/// The bounds, the leader and the mean of each dimension lie together, so that one load fetches them.
const VECTORS: Memory<Real> = Memory::group("vectors", 4 * COPIED_DIMS);
const GROUP_RUNNERS_UP: Memory<Real> = Memory::group("group_runners_up", RUNNERS * COPIED_DIMS);

fn nearest_copy(place: usize, original: View<Real>) -> View<Real> {
    if IS_RESIDENT { VECTORS.view(place, 4, DIMS) } else { original }
}

fn lower_bounds(run: usize) -> View<Real> {
    nearest_copy(0, frame(run, Side::Low))
}

fn upper_bounds(run: usize) -> View<Real> {
    nearest_copy(1, frame(run, Side::High))
}

fn leader(run: usize) -> View<Real> {
    nearest_copy(2, vector(LEADER, run))
}

fn mean(run: usize) -> View<Real> {
    nearest_copy(3, vector(MEAN, run))
}

fn runners_up(run: usize) -> View<Real> {
    let len = RUNNERS * DIMS;
    if IS_RESIDENT { GROUP_RUNNERS_UP.view(0, 1, len) } else { RUNNERS_UP.view(run * len, 1, len) }
}

fn runner_up(run: usize, runner: usize) -> View<Real> {
    let all = runners_up(run);
    all.memory.view(all.start + runner * DIMS, 1, DIMS)
}

/// Has the group `pass` each element of what an iteration changes between its copy and the original, in that order.
fn for_changing_vectors(run: usize, pass: impl Fn(View<Real>, View<Real>, usize)) {
    among_threads(COPIED_DIMS, |dim| {
        pass(leader(run), vector(LEADER, run), dim);
        if READS_MEAN {
            pass(mean(run), vector(MEAN, run), dim);
        }
        for runner in 0..RUNNERS {
            pass(runner_up(run, runner), vector(RUNNERS_UP, run * RUNNERS + runner), dim);
        }
    });
}

/// The whole group must call it.
fn fetch_vectors(run: usize, iteration: u64) {
    among_threads(COPIED_DIMS, |dim| {
        lower_bounds(run).set(dim, frame(run, Side::Low).get(dim));
        upper_bounds(run).set(dim, frame(run, Side::High).get(dim));
    });
    if iteration > 0 {
        for_changing_vectors(run, |copy, original, dim| copy.set(dim, original.get(dim)));
    }
    if IS_RESIDENT {
        barrier();
    }
}

fn publish_vectors(run: usize) {
    for_changing_vectors(run, |copy, original, dim| original.set(dim, copy.get(dim)));
}
