// What both networks share. A group takes one query, and its threads stride over the nodes.

const NODES: usize = argument("nodes");
const ARCS: usize = argument("arcs");
const THREADS: usize = argument("threads");
/// Whether a query's state is in group memory. If it does not fit there, each group has a stretch of `SPILLED`.
const IS_RESIDENT: bool = argument("is_resident");
const RESIDENT_WORDS: usize = argument("resident_words");
const STATE_WORDS: usize = argument("state_words");

/// Arcs are in the order of their tails. `ENTERING` lists them in the order of their heads.
const FIRST_LEAVING: Memory<u32> = Memory::global("first_leaving");
const FIRST_ENTERING: Memory<u32> = Memory::global("first_entering");
const ENTERING: Memory<u32> = Memory::global("entering");
const TAILS: Memory<u32> = Memory::global("tails");
const HEADS: Memory<u32> = Memory::global("heads");
const COSTS: Memory<f32> = Memory::global("costs");
const QUERIES: Memory<u32> = Memory::global("queries");
/// For each query: its steps, and its count of arcs or `NONE`.
const REPORTS: Memory<u32> = Memory::global("reports");
/// For each query: room for `NODES` arcs.
const PATHS: Memory<u32> = Memory::global("paths");
const SPILLED: Memory<f32> = Memory::global("spilled");
const RESIDENT: Memory<f32> = Memory::group("resident", RESIDENT_WORDS);
const PARTS: Memory<f32> = Memory::group("parts", THREADS);

const NONE: u32 = u32::MAX;

fn load(index: usize) -> f32 {
    if IS_RESIDENT { RESIDENT.get(index) } else { SPILLED.get(group() * STATE_WORDS + index) }
}

fn store(index: usize, value: f32) {
    if IS_RESIDENT { RESIDENT.set(index, value) } else { SPILLED.set(group() * STATE_WORDS + index, value) }
}

fn for_own(count: usize, mut take: impl FnMut(usize)) {
    let mut index = thread();
    while index < count {
        take(index);
        index += THREADS;
    }
}

fn for_leaving(node: usize, mut take: impl FnMut(usize)) {
    for arc in FIRST_LEAVING.get(node) as usize..FIRST_LEAVING.get(node + 1) as usize {
        take(arc);
    }
}

fn for_entering(node: usize, mut take: impl FnMut(usize)) {
    for place in FIRST_ENTERING.get(node) as usize..FIRST_ENTERING.get(node + 1) as usize {
        take(ENTERING.get(place) as usize);
    }
}

/// Gives every thread the sum of all their terms. It is a barrier too.
fn group_sum(term: f32) -> f32 {
    PARTS.set(thread(), term);
    barrier();
    let mut stride = THREADS / 2;
    while stride > 0 {
        if thread() < stride {
            PARTS.set(thread(), PARTS.get(thread()) + PARTS.get(thread() + stride));
        }
        barrier();
        stride /= 2;
    }
    let total = PARTS.get(0);
    barrier();
    total
}

/// Follows each node's chosen arc, for the first thread. Gives the count of arcs or `NONE`, and their cost.
fn walk(from: usize, to: usize, choice_at: impl Fn(usize) -> u32) -> (u32, f32) {
    let (mut here, mut hops, mut length) = (from, 0, Sum { total: 0.0, lost: 0.0 });
    while thread() == 0 && here != to && hops < NODES {
        let arc = choice_at(here);
        if arc == NONE {
            break;
        }
        PATHS.set(group() * NODES + hops, arc);
        (here, hops, length) = (HEADS.get(arc as usize) as usize, hops + 1, length.plus(COSTS.get(arc as usize)));
    }
    (if here == to { hops as u32 } else { NONE }, length.total)
}

fn report(steps: u32, hops: u32) {
    if thread() == 0 {
        REPORTS.set(2 * group(), steps);
        REPORTS.set(2 * group() + 1, hops);
    }
}
