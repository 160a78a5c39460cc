// What the threads of one ant do together. They are a warp, or a pair of warps that is a whole group.

const WIDTH: usize = argument("width");
const PAIR_SUMS: Memory<f32> = Memory::group("pair_sums", 2);
const PAIR_WORDS: Memory<u32> = Memory::group("pair_words", 2);

fn lane() -> usize {
    thread() % WIDTH
}

/// The sum of a warp's terms up to this thread's.
fn warp_scan(term: f32) -> f32 {
    let (mut sum, own) = (term, thread() % 32);
    for level in 0..5 {
        let earlier = shuffle(sum, own.wrapping_sub(1 << level));
        sum += if own >= 1 << level { earlier } else { 0.0 };
    }
    sum
}

/// The same over the ant, and the sum of all.
fn scan(term: f32) -> (f32, f32) {
    let sum = warp_scan(term);
    if WIDTH == 32 {
        return (sum, shuffle(sum, 31));
    }
    if thread() % 32 == 31 {
        PAIR_SUMS.set(thread() / 32, sum);
    }
    barrier();
    let first = PAIR_SUMS.get(0);
    let second = PAIR_SUMS.get(1);
    barrier();
    (if thread() < 32 { sum } else { first + sum }, first + second)
}

fn warp_least(own: u32) -> u32 {
    (0..5).fold(own, |least, level| least.min(shuffle(least, thread() ^ 1 << level)))
}

/// Gives both warps a word from each.
fn swap_in_pair(word: u32) -> (u32, u32) {
    if thread() % 32 == 0 {
        PAIR_WORDS.set(thread() / 32, word);
    }
    barrier();
    let both = (PAIR_WORDS.get(0), PAIR_WORDS.get(1));
    barrier();
    both
}

fn least(own: u32) -> u32 {
    if WIDTH == 32 {
        return warp_least(own);
    }
    let (first, second) = swap_in_pair(warp_least(own));
    first.min(second)
}

/// The word of one of the ant's threads.
fn word_of(owner: usize, own: u32) -> u32 {
    if WIDTH == 32 {
        return shuffle(own, owner);
    }
    let (first, second) = swap_in_pair(shuffle(own, owner));
    if owner < 32 { first } else { second }
}
