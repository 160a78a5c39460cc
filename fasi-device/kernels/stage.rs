// Calls an algorithm's stage, and keeps what `fasi_lang::stage` says that it may read.

const READS_STATE: bool = argument("reads_state");
const READS_MEAN: bool = argument("reads_mean");
const READS_RING: bool = argument("reads_ring");
const READS_EVERYONE: bool = argument("reads_everyone");
const RUNNERS: usize = argument("runners");
const SETTING_COUNT: usize = argument("setting_count");
/// Only a user's move can.
const MOVE_CAN_FAIL: bool = argument("move_can_fail");

const STAGE: Code = Code::named("map_dimension");
const SETTINGS: Memory<Real> = Memory::global("settings");
const PROGRESS: Memory<Real> = Memory::private("progress", 1);
const POPULATION_COLUMN: Memory<u64> = Memory::private("population_column", 1);

/// The members' bests in their own order. Each run has two copies, which iterations write in turn.
const EVERYONE: Memory<Real> = Memory::global("everyone");
/// The coordinates, the value and the first number of the state. `build.rs` defines `EXTRA_ROWS`.
const EVERYONE_ROWS: usize = DIMS + EXTRA_ROWS;
/// The best members after the leader, for each run.
const RUNNERS_UP: Memory<Real> = Memory::global("runners_up");

/// What a stage is given that differs between the scatter and later moves.
struct Surroundings {
    low: View<Real>,
    high: View<Real>,
    leader: View<Real>,
    settings: View<Real>,
    progress: Real,
}

fn copy_after(run: usize, iteration: u64) -> usize {
    2 * run + (iteration % 2) as usize
}

/// One member's best as it was after some iteration.
fn shared_best(copy: usize, member: u32) -> View<Real> {
    EVERYONE.view(copy * EVERYONE_ROWS * POPULATION + member as usize, POPULATION, DIMS)
}

fn share_best(place: Place, iteration: u64, best: View<Real>, value: Real) {
    let this_copy = copy_after(place.run, iteration);
    let member = place.member();
    if READS_RING | READS_EVERYONE {
        let row = shared_best(this_copy, member);
        copy(best, row);
        row.set(DIMS, value);
        if READS_EVERYONE {
            row.set(DIMS + 1, if READS_STATE { place.row(STATE).get(0) } else { 0.0 });
        }
    }
}

fn best_in_ring(copy: usize, member: u32) -> u32 {
    let rank = |key: u32| Rank { value: shared_best(copy, key).get(DIMS), key };
    let last = POPULATION as u32 - 1;
    let left = if member == 0 { last } else { member - 1 };
    let right = if member == last { 0 } else { member + 1 };
    rank(member).or(rank(left)).or(rank(right)).key
}

fn runner_up(run: usize, rank: usize) -> View<Real> {
    vector(RUNNERS_UP, run * RUNNERS + rank)
}

/// Gives 0, or one more than the site at which the move failed.
fn map_dimension(place: Place, iteration: u64, position: View<Real>, best: View<Real>, around: Surroundings) -> u32 {
    // The trial is in the iteration's high bits, which leave its parity be.
    let last_copy = copy_after(place.run, iteration + 1);
    let member = place.member();
    let ring_best = shared_best(last_copy, if READS_RING { best_in_ring(last_copy, member) } else { member });
    let everyone = EVERYONE.view(last_copy * EVERYONE_ROWS * POPULATION, 1, EVERYONE_ROWS * POPULATION);
    PROGRESS.set(0, around.progress);
    POPULATION_COLUMN.set(0, POPULATION as u64);
    let Surroundings { low, high, leader, settings, .. } = around;
    let state = place.row(STATE);
    let mean = vector(MEAN, place.run);
    let progress = PROGRESS.view(0, 1, 1);
    let population = POPULATION_COLUMN.view(0, 1, 1);
    let runners_up = RUNNERS_UP.view(place.run * RUNNERS * DIMS, 1, RUNNERS * DIMS);
    // `build.rs` checks this list against the table.
    let arrays = (
        position, state, best, ring_best, low, high, leader, mean, settings, progress, everyone, population, runners_up,
    );
    let step_cap = if MOVE_CAN_FAIL { STEP_CAP } else { u64::MAX };
    STAGE.call(SEED.get(place.run), iteration, step_cap, member, arrays)
}

/// Starts every run of the launch afresh.
pub fn scatter() {
    let place = Place::here();
    let run = place.run;
    let position = place.row(POSITION);
    if (place.group == 0) & (place.thread == 0) {
        begin(run);
    }
    if (place.member() as usize) < POPULATION {
        let low = frame(run, Side::StartLow);
        let high = frame(run, Side::StartHigh);
        let leader = frame(run, Side::Centre);
        let around = Surroundings { low, high, leader, settings: frame(run, Side::IsCentred), progress: 0.0 };
        map_dimension(place, 0, position, place.row(BEST), around);
        copy(position, place.row(BEST));
        BEST_VALUE.set(place.slot(), Real::NAN);
        if READS_STATE {
            (0..DIMS).for_each(|dim| place.row(STATE).set(dim, 0.0));
        }
    }
}
