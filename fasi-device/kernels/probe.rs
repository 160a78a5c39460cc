// Exercises the parts of the group profile that the swarm's kernels leave out. `src/probes.rs` checks it.

const WORDS: Memory<u32> = Memory::global("words");
const PREFIX_SUMS: Memory<u64> = Memory::global("prefix_sums");
/// The sum, the least and the greatest of the words, then the sum of all that a swap displaced, then its last word.
const TALLIES: Memory<u32> = Memory::global("tallies");
const GROUP_TOTAL: Memory<u32> = Memory::group("group_total", 1);

pub fn probe() {
    let slot = group() * group_size() + thread();
    let lane = thread() % 32;
    let word = WORDS.get(slot);
    let mut prefix = word as u64;
    for level in 0..5 {
        let earlier = shuffle(prefix, lane.wrapping_sub(1 << level));
        prefix += if lane >= 1 << level { earlier } else { 0 };
    }
    PREFIX_SUMS.set(slot, prefix);
    if thread() == 0 {
        GROUP_TOTAL.set(0, 0);
    }
    barrier();
    GROUP_TOTAL.fetch_add(0, word);
    barrier();
    if thread() == 0 {
        TALLIES.fetch_add(0, GROUP_TOTAL.get(0));
    }
    TALLIES.fetch_min(1, word);
    TALLIES.fetch_max(2, word);
    TALLIES.fetch_add(3, TALLIES.swap(4, word));
}
