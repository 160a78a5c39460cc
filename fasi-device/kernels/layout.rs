// Which thread works for which member, and where a swarm's arrays lie. `src/layout.rs` chooses the numbers.

const DIMS: usize = argument("dims");
const POPULATION: usize = argument("population");
/// The threads in a group, a power of two.
const WIDTH: usize = argument("width");
/// The threads that work for one member. Each takes every so many of its coordinates.
const SLICES: usize = argument("slices");
/// The members that a group works on at once, which is `WIDTH / SLICES`.
const TILE: usize = argument("tile");
/// The tiles that a group takes in turn, a power of two.
const TILES: usize = argument("tiles");
const MEMBERS: usize = TILES * TILE;
/// The groups that one run has.
const GROUPS: usize = argument("groups");
/// The members within which a sum halves its stride. It is 1 if nothing is summed.
const SUM_RUN: usize = argument("sum_run");

// Each tile has a row for each dimension, so a warp's accesses are consecutive.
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

/// Which of the tile's members this thread works for.
fn column() -> usize {
    thread() % TILE
}

/// Which of that member's threads it is. The first is the member's owner.
fn slice() -> usize {
    if SLICES == 1 { 0 } else { thread() / TILE }
}

/// Visits every `stride`-th number below `count`, from `first` on.
fn every(first: usize, stride: usize, count: usize, visit: impl Fn(usize)) {
    if stride == 1 {
        (0..count).for_each(&visit);
    } else {
        for round in 0..count.div_ceil(stride) {
            let number = round * stride + first;
            if number < count {
                visit(number);
            }
        }
    }
}

/// Shares out some jobs among the whole group.
fn among_threads(count: usize, visit: impl Fn(usize)) {
    every(thread(), WIDTH, count, visit);
}

/// Visits this thread's share of a member's coordinates.
fn own_dims(visit: impl Fn(usize)) {
    if !IS_IN_GROUP || IS_LOOPING || SLICES == 1 {
        return every(slice(), SLICES, DIMS, visit);
    }
    // Global memory is waited for in every iteration here. With no branch in the first rounds, their loads overlap.
    (0..DIMS / SLICES).for_each(|round| visit(round * SLICES + slice()));
    if slice() < DIMS % SLICES {
        visit(DIMS / SLICES * SLICES + slice());
    }
}

fn copy(from: View<Real>, to: View<Real>) {
    own_dims(|dim| to.set(dim, from.get(dim)));
}

/// Lets a member's threads see what each other have stored. The whole group must call it.
fn meet() {
    if SLICES > 1 {
        barrier();
    }
}

/// Halving the stride adds neighbours of the order with reversed bits. This goes from a member to its leaf in
/// the swarm's one tree of sums, and back.
fn mirrored_in_run(index: u32) -> u32 {
    let within = SUM_RUN as u32 - 1;
    // Compilers turn the usual swaps into an instruction that Oclgrind lacks. These products fan the bits out and gather them.
    let bits = index & within;
    let byte = (bits * 0x0802 & 0x2_2110 | bits * 0x8020 & 0x8_8440).wrapping_mul(0x1_0101) >> 16 & 0xff;
    index & !within | byte >> (8 - (SUM_RUN as u32).trailing_zeros())
}

/// Where a member is. Members lie in the order of their leaves, so a group of any size holds a whole subtree.
#[derive(Clone, Copy)]
struct Place {
    run: usize,
    /// Counted within the run.
    tile: u32,
    column: usize,
}

impl Place {
    fn of(run: usize, member: u32) -> Place {
        let leaf = mirrored_in_run(member);
        Place { run, tile: leaf / TILE as u32, column: (leaf % TILE as u32) as usize }
    }

    /// Past the population, the place is empty.
    fn member(self) -> u32 {
        let first = self.tile * TILE as u32;
        let column = self.column as u32;
        // The first form is mostly the same for each of a thread's tiles.
        if TILE >= SUM_RUN { first + mirrored_in_run(column) } else { mirrored_in_run(first + column) }
    }

    fn is_taken(self) -> bool {
        (self.member() as usize) < POPULATION
    }

    fn within_group(self) -> usize {
        (self.tile % TILES as u32) as usize * TILE + self.column
    }

    fn tile_of_all(self) -> usize {
        self.run * (GROUPS * TILES) + self.tile as usize
    }

    fn slot(self) -> usize {
        self.tile_of_all() * TILE + self.column
    }

    fn row(self, memory: Memory<Real>) -> View<Real> {
        memory.view(self.tile_of_all() * (TILE * DIMS) + self.column, TILE, DIMS)
    }
}
