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
const OWN_SETTINGS: Memory<Real> = Memory::private("own_settings", SETTING_COUNT);
const PROGRESS: Memory<Real> = Memory::private("progress", 1);
const POPULATION_COLUMN: Memory<u64> = Memory::private("population_column", 1);

/// The members' bests in their own order. Each run has two copies, which iterations write in turn.
const EVERYONE: Memory<Real> = Memory::global("everyone");
/// The coordinates, the value and the first number of the state. `build.rs` defines `EXTRA_ROWS`.
const EVERYONE_ROWS: usize = DIMS + EXTRA_ROWS;

/// What a stage is given that differs between the scatter and later moves.
struct Surroundings {
    low: View<Real>,
    high: View<Real>,
    leader: View<Real>,
    settings: View<Real>,
    progress: Real,
}

impl Surroundings {
    fn of(run: usize, iteration: u64) -> Surroundings {
        Surroundings {
            low: lower_bounds(run),
            high: upper_bounds(run),
            leader: leader(run),
            settings: OWN_SETTINGS.view(0, 1, SETTING_COUNT),
            progress: (iteration as Real / HORIZON).min(1.0),
        }
    }
}

/// What is computed from a thread's own copy can leave the loops.
fn fetch_settings() {
    (0..SETTING_COUNT).for_each(|setting| OWN_SETTINGS.set(setting, SETTINGS.get(setting)));
}

fn copy_after(run: usize, iteration: u64) -> usize {
    2 * run + (iteration % 2) as usize
}

/// One member's best as it was after some iteration.
fn shared_best(copy: usize, member: u32) -> View<Real> {
    EVERYONE.view(copy * EVERYONE_ROWS * POPULATION + member as usize, POPULATION, DIMS)
}

fn share_best(member: Member, iteration: u64, value: Real) {
    let place = member.place;
    if (READS_RING | READS_EVERYONE) & place.is_taken() {
        let row = shared_best(copy_after(place.run, iteration), place.member());
        copy(member.best, row);
        if slice() == 0 {
            row.set(DIMS, value);
            if READS_EVERYONE {
                row.set(DIMS + 1, if READS_STATE { member.state.get(0) } else { 0.0 });
            }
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

/// Gives the owner 0, or one more than the site at which the move failed.
fn map_dimension(moved: Member, iteration: u64, around: Surroundings, is_wanted: bool) -> u32 {
    let Member { place, seed, position, best, state } = moved;
    // The trial is in the iteration's high bits, which leave its parity be.
    let last_copy = copy_after(place.run, iteration + 1);
    // The threads of an empty place may read what they would need, so they are given a member that exists.
    let member = if (SLICES == 1) | place.is_taken() { place.member() } else { 0 };
    let ring_best = shared_best(last_copy, if READS_RING & is_wanted { best_in_ring(last_copy, member) } else { member });
    let everyone = EVERYONE.view(last_copy * EVERYONE_ROWS * POPULATION, 1, EVERYONE_ROWS * POPULATION);
    PROGRESS.set(0, around.progress);
    POPULATION_COLUMN.set(0, POPULATION as u64);
    let Surroundings { low, high, leader, settings, .. } = around;
    let mean = mean(place.run);
    let progress = PROGRESS.view(0, 1, 1);
    let population = POPULATION_COLUMN.view(0, 1, 1);
    let runners_up = runners_up(place.run);
    // `build.rs` checks this list against the table.
    let arrays = (
        position, state, best, ring_best, low, high, leader, mean, settings, progress, everyone, population, runners_up,
    );
    let step_cap = if MOVE_CAN_FAIL { STEP_CAP } else { u64::MAX };
    STAGE.call(is_wanted, seed, iteration, step_cap, member, arrays)
}

/// Starts every run of the launch afresh, with a thread for each place.
pub fn scatter() {
    let places = GROUPS * MEMBERS;
    let slot = group() * group_size() + thread();
    let run = slot / places;
    let leaf = (slot % places) as u32;
    let place = Place { run, tile: leaf / TILE as u32, column: (leaf % TILE as u32) as usize };
    if slot >= SLOTS {
        return;
    }
    if leaf == 0 {
        Standing::at_first().store(run);
    }
    let member = Member::at(place, SEED.get(run));
    let low = frame(run, Side::StartLow);
    let high = frame(run, Side::StartHigh);
    let leader = frame(run, Side::Centre);
    let around = Surroundings { low, high, leader, settings: frame(run, Side::IsCentred), progress: 0.0 };
    // An empty place is summed like any other, and must add nothing.
    (0..DIMS).for_each(|dim| member.position.set(dim, NOTHING));
    map_dimension(member, 0, around, place.is_taken());
    copy(member.position, member.best);
    BEST_VALUE.set(place.slot(), Real::NAN);
    if READS_STATE {
        (0..DIMS).for_each(|dim| member.state.set(dim, 0.0));
    }
}
