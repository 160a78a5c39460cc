// Deposits and evaporation. Deposits are in fixed point, so the order of the atomics changes nothing.

const IS_SYMMETRIC: bool = argument("is_symmetric");
/// Whether `ALPHA` is 1.
const IS_LINEAR: bool = argument("is_linear");
const ALPHA: f32 = argument("alpha");
const KEPT: f32 = argument("kept");
const RANGE: f32 = argument("range");
const FULL_DEPOSIT: f32 = argument("full_deposit");
const USUAL_LENGTH: f32 = argument("usual_length");

const DEPOSITS: Memory<u32> = Memory::global("deposits");
const PHEROMONE: Memory<f32> = Memory::global("pheromone");
const CLOSENESS: Memory<f32> = Memory::global("closeness");

/// Deposits on the edge that leaves one step of an ant's tour.
fn lay(ant: usize, step: usize, length: u64) {
    let after = if step + 1 < CITIES { step + 1 } else { 0 };
    let from = TOURS.get(ant * CITIES + step) as usize;
    let to = TOURS.get(ant * CITIES + after) as usize;
    let amount = (FULL_DEPOSIT / ANTS as f32 * (USUAL_LENGTH / length as f32).min(4.0)) as u32;
    DEPOSITS.fetch_add(from * CITIES + to, amount);
    if IS_SYMMETRIC {
        DEPOSITS.fetch_add(to * CITIES + from, amount);
    }
}

/// A thread for each edge of each tour.
pub fn deposit() {
    let edge = group() * group_size() + thread();
    if edge < ANTS * CITIES {
        lay(edge / CITIES, edge % CITIES, LENGTHS.get(edge / CITIES));
    }
}

/// A thread for each pair of cities.
pub fn refresh() {
    let edge = group() * group_size() + thread();
    if edge < CITIES * CITIES {
        let level = (PHEROMONE.get(edge) * KEPT + DEPOSITS.get(edge) as f32 / FULL_DEPOSIT).max(1.0 / RANGE);
        let appeal = if IS_LINEAR { level } else { level.powf(ALPHA).max(1.0 / RANGE).min(RANGE) };
        PHEROMONE.set(edge, level);
        DEPOSITS.set(edge, 0);
        WEIGHTS.set(edge, appeal * CLOSENESS.get(edge));
    }
}
