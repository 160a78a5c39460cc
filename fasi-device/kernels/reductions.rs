// The paper's low-sequential-ID reduction. At each step the lower half of the threads takes in the
// upper half, so warps are either busy or idle and neighbouring threads use neighbouring banks.
// The whole group must call these, and its size must be a power of two.

/// The most threads that a group may have.
const MOST_THREADS: usize = argument("most_threads");
/// How many sums are made at once.
const ROWS: usize = argument("rows");

const RANK_VALUE: Memory<Real> = Memory::group("rank_value", MOST_THREADS);
const RANK_KEY: Memory<u32> = Memory::group("rank_key", MOST_THREADS);
const TERMS: Memory<Real> = Memory::group("terms", ROWS * MOST_THREADS);

/// The threads that finish a reduction with shuffles.
fn lanes() -> usize {
    if has_shuffles() { 32 } else { 1 }
}

/// `step` is given the lane to take in.
fn across_warp<T>(own: T, step: impl Fn(T, usize) -> T) -> T {
    let lane = thread();
    if has_shuffles() {
        step(step(step(step(step(own, lane ^ 16), lane ^ 8), lane ^ 4), lane ^ 2), lane ^ 1)
    } else {
        own
    }
}

/// NaN ranks below every number.
fn is_better(a: Real, b: Real) -> bool {
    (a < b) | (b.is_nan() & !a.is_nan())
}

/// A value, and a key of which the lower wins a tie.
#[derive(Clone, Copy)]
struct Rank {
    value: Real,
    key: u32,
}

impl Rank {
    fn or(self, other: Rank) -> Rank {
        let wins = is_better(other.value, self.value) | (!is_better(self.value, other.value) & (other.key < self.key));
        if wins { other } else { self }
    }

    /// Itself if it ranks after another, and otherwise what ranks last of all.
    fn if_behind(self, other: Rank) -> Rank {
        if self.or(other).key == self.key { Rank::last() } else { self }
    }

    fn last() -> Rank {
        Rank { value: Real::NAN, key: u32::MAX }
    }

    fn put(self, index: usize) {
        RANK_VALUE.set(index, self.value);
        RANK_KEY.set(index, self.key);
    }

    fn at(index: usize) -> Rank {
        Rank { value: RANK_VALUE.get(index), key: RANK_KEY.get(index) }
    }
}

/// Gives every thread the best rank of any. A barrier must come before the next call.
fn best_in_group(own: Rank) -> Rank {
    let (mut best, mut stride) = (own, group_size() / 2);
    while stride >= lanes() {
        if (stride <= thread()) & (thread() < 2 * stride) {
            best.put(thread());
        }
        barrier();
        if thread() < stride {
            best = best.or(Rank::at(thread() + stride));
        }
        stride /= 2;
    }
    if thread() < lanes() {
        let best = across_warp(best, |own, lane| {
            own.or(Rank { value: shuffle(own.value, lane), key: shuffle(own.key, lane) })
        });
        if thread() == 0 {
            best.put(0);
        }
    }
    barrier();
    Rank::at(0)
}

/// Gives this thread's term of one of the sums.
fn set_term(row: usize, term: Real) {
    TERMS.set(row * group_size() + thread(), term);
}

/// Adds up the first `rows` sums, and has one thread call `take` with each.
fn sum_in_group(rows: usize, take: impl Fn(usize, Real)) {
    barrier();
    let mut stride = group_size() / 2;
    while stride >= lanes() {
        if thread() < stride {
            for row in 0..rows {
                let own = row * group_size() + thread();
                TERMS.set(own, TERMS.get(own) + TERMS.get(own + stride));
            }
        }
        barrier();
        stride /= 2;
    }
    let (mut row, lane) = (thread() / lanes(), thread() % lanes());
    while row < rows {
        let total = across_warp(TERMS.get(row * group_size() + lane), |own, lane| own + shuffle(own, lane));
        if lane == 0 {
            take(row, total);
        }
        row += group_size() / lanes();
    }
    barrier();
}
