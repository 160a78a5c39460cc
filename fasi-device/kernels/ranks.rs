// Finds the best of a group's members.

/// Set in the key of a member that has not failed. One that has ranks first, and so is reported.
const SOUND: u32 = 1 << 31;

/// The best of each warp. Without shuffles, every thread's own rank follows those.
const RANK_SLOTS: usize = if has_shuffles() { 32 } else { 32 + WIDTH };
const RANK_VALUE: Memory<Real> = Memory::group("rank_value", RANK_SLOTS);
const RANK_KEY: Memory<u32> = Memory::group("rank_key", RANK_SLOTS);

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

    fn is_a_member(self) -> bool {
        self.key != u32::MAX
    }

    fn place(self, run: usize) -> Place {
        Place::of(run, self.key & !SOUND)
    }

    fn put(self, index: usize) {
        RANK_VALUE.set(index, self.value);
        RANK_KEY.set(index, self.key);
    }

    fn at(index: usize) -> Rank {
        Rank { value: RANK_VALUE.get(index), key: RANK_KEY.get(index) }
    }

    /// The best in each run of so many lanes. The whole warp must call it.
    fn across_lanes(self, lanes: usize) -> Rank {
        let step = |own: Rank, distance: usize| {
            let lane = thread() ^ distance;
            if distance < lanes { own.or(Rank { value: shuffle(own.value, lane), key: shuffle(own.key, lane) }) } else { own }
        };
        step(step(step(step(step(self, 16), 8), 4), 2), 1)
    }
}

fn best_stored(first: usize, count: usize) -> Rank {
    (1..count).fold(Rank::at(first), |best, next| best.or(Rank::at(first + next)))
}

/// Gives every thread the best rank of the first `holders`, a power of two. A barrier must come before the next call.
fn best_in_group(own: Rank, holders: usize) -> Rank {
    let warps = holders.div_ceil(32);
    let lanes = holders.min(32);
    if has_shuffles() {
        if thread() < 32 * warps {
            let best = own.across_lanes(lanes);
            if thread() % 32 == 0 {
                best.put(thread() / 32);
            }
        }
        barrier();
        Rank::at(thread() % warps).across_lanes(warps)
    } else {
        own.put(32 + thread());
        barrier();
        if thread() < warps {
            best_stored(32 + 32 * thread(), lanes).put(thread());
        }
        barrier();
        best_stored(0, warps)
    }
}
