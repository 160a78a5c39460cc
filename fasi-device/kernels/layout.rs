// Which thread has which member, and where a swarm's arrays lie. `src/layout.rs` chooses the numbers.

const DIMS: usize = argument("dims");
const POPULATION: usize = argument("population");
/// The threads in a group of `map_particle`, a power of two.
const WIDTH: usize = argument("width");
/// The groups that one run has.
const GROUPS: usize = argument("groups");
/// The members within which a sum halves its stride.
const SUM_RUN: usize = argument("sum_run");

// Each group has a row of `WIDTH` for each dimension, so a warp's accesses are consecutive.
const POSITION: Memory<Real> = Memory::global("position");
const BEST: Memory<Real> = Memory::global("best");
const STATE: Memory<Real> = Memory::global("state");
const BEST_VALUE: Memory<Real> = Memory::global("best_value");

// One of these for each run.
const SEED: Memory<u64> = Memory::global("seed");
const LEADER: Memory<Real> = Memory::global("leader");
const MEAN: Memory<Real> = Memory::global("mean");
/// A vector for each `Side`, and then 1 if the start has a centre.
const FRAME: Memory<Real> = Memory::global("frame");

#[derive(Clone, Copy)]
enum Side {
    Low,
    High,
    StartLow,
    StartHigh,
    Centre,
    IsCentred,
}

fn frame(run: usize, side: Side) -> View<Real> {
    FRAME.view(run * (Side::IsCentred as usize * DIMS + 1) + side as usize * DIMS, 1, DIMS)
}

fn vector(memory: Memory<Real>, run: usize) -> View<Real> {
    memory.view(run * DIMS, 1, DIMS)
}

fn copy(from: View<Real>, to: View<Real>) {
    for dim in 0..DIMS {
        to.set(dim, from.get(dim));
    }
}

/// Reverses the bits of an index below `count`, which is a power of two.
fn mirrored(index: u32, count: usize) -> u32 {
    (index.reverse_bits() >> 1) >> (31 - (count as u32).trailing_zeros())
}

/// Halving the stride adds neighbours of the mirrored order. This goes from a member to its leaf in
/// the swarm's one tree of sums, and back.
fn mirrored_in_run(index: u32) -> u32 {
    let within = SUM_RUN as u32 - 1;
    index & !within | mirrored(index & within, SUM_RUN)
}

/// A thread of `map_particle`. A group of any width holds a whole subtree, so no width changes a sum.
#[derive(Clone, Copy)]
struct Place {
    run: usize,
    /// Counted within the run.
    group: usize,
    thread: usize,
}

impl Place {
    fn here() -> Place {
        let all = group() as u32;
        let each = GROUPS as u32;
        Place { run: (all / each) as usize, group: (all % each) as usize, thread: thread() }
    }

    fn of(run: usize, member: u32) -> Place {
        let leaf = mirrored_in_run(member);
        let width = WIDTH as u32;
        Place { run, group: (leaf / width) as usize, thread: mirrored(leaf % width, WIDTH) as usize }
    }

    /// Past the population, the thread is idle.
    fn member(self) -> u32 {
        let first = (self.group * WIDTH) as u32;
        let thread = self.thread as u32;
        if WIDTH == SUM_RUN { first + thread } else { mirrored_in_run(first + mirrored(thread, WIDTH)) }
    }

    fn group_of_all(self) -> usize {
        self.run * GROUPS + self.group
    }

    fn slot(self) -> usize {
        self.group_of_all() * WIDTH + self.thread
    }

    fn row(self, memory: Memory<Real>) -> View<Real> {
        memory.view(self.group_of_all() * WIDTH * DIMS + self.thread, WIDTH, DIMS)
    }
}
