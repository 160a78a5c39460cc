// Builds tours. Lane `l` of an ant owns the cities `l`, `l + WIDTH` and so on, which are its column, with a bit for each.
// Every ant takes the same steps, so a device without shuffles can use barriers instead.

const CITIES: usize = argument("cities");
const ANTS: usize = argument("ants");
/// The words of a column's bits.
const WORDS: usize = argument("words");
const SEED: u64 = argument("seed");
const ITERATION: u64 = argument("iteration");
const IS_FUSED: bool = argument("is_fused");
const IS_INDEPENDENT: bool = argument("is_independent");

const COSTS: Memory<u32> = Memory::global("costs");
/// They stay as they are for the whole iteration, whatever is deposited.
const WEIGHTS: Memory<f32> = Memory::global("weights");
const TOURS: Memory<u32> = Memory::global("tours");
const LENGTHS: Memory<u64> = Memory::global("lengths");
/// Only its owner touches a word.
const UNVISITED: Memory<u32> = Memory::group("unvisited", WORDS * 64);

/// Calls `take` with each city of this lane's column and its weight, which is 0 once it is visited.
fn for_column(here: usize, mut take: impl FnMut(usize, f32)) {
    for word in 0..WORDS {
        let bits = UNVISITED.get(word * 64 + thread());
        for bit in 0..(CITIES.div_ceil(WIDTH) - word * 32).min(32) {
            let city = (word * 32 + bit) * WIDTH + lane();
            let is_open = bits >> bit & 1 == 1;
            let weight = WEIGHTS.get_if(is_open, here * CITIES + city);
            take(city, if is_open { weight } else { 0.0 });
        }
    }
}

/// The stencil. The least key is that of the first with a weight whose sum is past the draw, or if rounding leaves
/// none, of the last with a weight.
fn stencil(index: usize, weight: f32, is_past: bool) -> u32 {
    if weight == 0.0 {
        u32::MAX
    } else if is_past {
        index as u32
    } else {
        u32::MAX - 1 - index as u32
    }
}

fn index_of(key: u32) -> usize {
    key.min(u32::MAX - 1 - key) as usize
}

/// SS-Roulette, in two levels: a column by the columns' sums, and then one of its cities.
fn by_scan(here: usize, rng: &mut Rng) -> usize {
    let mut own = 0.0;
    for_column(here, |_, weight| own += weight);
    let (sum, total) = scan(own);
    let column = index_of(least(stencil(lane(), own, rng.f32() * total < sum)));
    let draw = rng.f32() * f32::from_bits(word_of(column, own.to_bits()));
    let (mut carry, mut key) = (0.0, u32::MAX);
    for word in 0..WORDS {
        let row = word * 32 + thread() % 32;
        let bits = word_of(column, UNVISITED.get(word * 64 + thread()));
        let is_open = bits >> (thread() % 32) & 1 == 1;
        let loaded = WEIGHTS.get_if(is_open, here * CITIES + row * WIDTH + column);
        let weight = if is_open { loaded } else { 0.0 };
        let sum = carry + warp_scan(weight);
        (key, carry) = (key.min(stencil(row, weight, draw < sum)), shuffle(sum, 31));
    }
    index_of(warp_least(key)) * WIDTH + column
}

/// I-Roulette. The bits of positive numbers are in their order.
fn independently(here: usize, rng: &mut Rng) -> usize {
    let (mut best, mut winner) = (0.0, 0);
    for_column(here, |city, weight| {
        let bid = weight * (1.0 - rng.f32());
        (best, winner) = if bid > best { (bid, city) } else { (best, winner) };
    });
    let highest = !least(!best.to_bits());
    least(if best.to_bits() == highest { winner as u32 } else { u32::MAX }) as usize
}

pub fn construct() {
    let ant = (group() * group_size() + thread()) / WIDTH;
    let mut shared_rng = Rng::stream(SEED, ITERATION, ant as u32);
    let mut own_rng = Rng::stream(!SEED, ITERATION, (ant * WIDTH + lane()) as u32);
    let rows = (CITIES + WIDTH - 1 - lane()) / WIDTH;
    for word in 0..WORDS {
        let count = rows.saturating_sub(word * 32).min(32);
        UNVISITED.set(word * 64 + thread(), ((1u64 << count) - 1) as u32);
    }
    let start = shared_rng.below(CITIES as u32) as usize;
    let (mut here, mut length) = (start, 0u64);
    for step in 0..CITIES - 1 {
        if here % WIDTH == lane() {
            let word = here / WIDTH / 32 * 64 + thread();
            let bit = here / WIDTH % 32;
            UNVISITED.set(word, UNVISITED.get(word) & !(1 << bit));
            TOURS.set(ant * CITIES + step, here as u32);
        }
        let next = if IS_INDEPENDENT { independently(here, &mut own_rng) } else { by_scan(here, &mut shared_rng) };
        (length, here) = (length + COSTS.get(here * CITIES + next) as u64, next);
    }
    length += COSTS.get(here * CITIES + start) as u64;
    if lane() == 0 {
        TOURS.set(ant * CITIES + CITIES - 1, here as u32);
        LENGTHS.set(ant, length);
    }
    if IS_FUSED {
        barrier();
        for row in 0..if ant < ANTS { rows } else { 0 } {
            lay(ant, row * WIDTH + lane(), length);
        }
    }
}

const CHOSEN: usize = argument("chosen");
const COPIED: Memory<u32> = Memory::global("copied");

pub fn copy_tour() {
    let step = group() * group_size() + thread();
    if step < CITIES {
        COPIED.set(step, TOURS.get(CHOSEN * CITIES + step));
    }
}
