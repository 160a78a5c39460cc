// Moves and evaluates each member, and combines each group. A swarm that is one group needs nothing
// more, and so runs many iterations in a launch.

const FIRST: u64 = argument("first");
const ITERATIONS: u64 = argument("iterations");
const TRIALS: u64 = argument("trials");
const TRIAL_SHIFT: u32 = argument("trial_shift");
const IN_MOVE: u32 = argument("in_move");
const BUDGET: u64 = argument("budget");
const HORIZON: Real = argument("horizon");
const IS_ALONE: bool = argument("is_alone");
/// Whether a member's position and best stay in registers from the start of a launch to its end.
const IS_RESIDENT: bool = argument("is_resident");

const OWN_POSITION: Memory<Real> = Memory::private("own_position", if IS_RESIDENT { DIMS } else { 0 });
const OWN_BEST: Memory<Real> = Memory::private("own_best", if IS_RESIDENT { DIMS } else { 0 });

/// Set in the key of a member that has not failed. One that has ranks first, and so is reported.
const SOUND: u32 = 1 << 31;

/// Where a thread keeps its member during a launch.
#[derive(Clone, Copy)]
struct Member {
    place: Place,
    exists: bool,
    position: View<Real>,
    best: View<Real>,
}

/// How the member has fared.
struct Record {
    best_value: Real,
    has_improved: bool,
    /// Whether its position is its best.
    is_at_best: bool,
    fault: u64,
}

impl Member {
    fn at(place: Place) -> Member {
        let row = |own: Memory<Real>, memory| if IS_RESIDENT { own.view(0, 1, DIMS) } else { place.row(memory) };
        let exists = (place.member() as usize) < POPULATION;
        Member { place, exists, position: row(OWN_POSITION, POSITION), best: row(OWN_BEST, BEST) }
    }

    fn load(self) -> Record {
        if IS_RESIDENT & self.exists {
            copy(self.place.row(POSITION), self.position);
            copy(self.place.row(BEST), self.best);
            if self.position.get(0).is_nan() {
                copy(self.best, self.position);
            }
        }
        let best_value = if self.exists { BEST_VALUE.get(self.place.slot()) } else { Real::NAN };
        Record { best_value, has_improved: false, is_at_best: false, fault: 0 }
    }

    fn store(self, record: &Record) {
        if IS_RESIDENT & self.exists {
            // No coordinate is ever NaN, so one can stand for "see the best", and no row is stored twice.
            let position = self.place.row(POSITION);
            position.set(0, if record.is_at_best { Real::NAN } else { self.position.get(0) });
            if !record.is_at_best {
                (1..DIMS).for_each(|dim| position.set(dim, self.position.get(dim)));
            }
        }
        if record.has_improved {
            BEST_VALUE.set(self.place.slot(), record.best_value);
            if IS_RESIDENT {
                copy(self.best, self.place.row(BEST));
            }
        }
    }

    /// Every trial of one iteration. The budget is spent a trial at a time, lowest members first.
    fn migrate(self, record: &mut Record, iteration: u64) {
        let Place { run, .. } = self.place;
        let member = self.place.member();
        let earlier_trials = if iteration == 0 { 0 } else { 1 + (iteration - 1) * TRIALS };
        for trial in 0..TRIALS {
            let is_affordable = (earlier_trials + trial) * POPULATION as u64 + (member as u64) < BUDGET;
            if !is_affordable | (record.fault != 0) | ((iteration == 0) & (trial > 0)) {
                break;
            }
            let clock = iteration | trial << TRIAL_SHIFT;
            let mut failed_site = 0;
            if iteration > 0 {
                let low = frame(run, Side::Low);
                let high = frame(run, Side::High);
                let leader = vector(LEADER, run);
                let settings = SETTINGS.view(0, 1, SETTING_COUNT);
                let progress = (iteration as Real / HORIZON).min(1.0);
                let around = Surroundings { low, high, leader, settings, progress };
                failed_site = map_dimension(self.place, clock, self.position, self.best, around);
            }
            let (value, fault) = objective(self.position, run, self.place.slot(), (SEED.get(run), clock, member));
            let fault = if MOVE_CAN_FAIL & (failed_site != 0) { (failed_site | IN_MOVE) as u64 } else { fault };
            // A member that has seen only NaN has nothing worth keeping, so its best follows it.
            record.is_at_best = (value < record.best_value) | record.best_value.is_nan() | (fault != 0);
            if record.is_at_best {
                copy(self.position, self.best);
                record.best_value = if fault == 0 { value } else { Real::NEG_INFINITY };
                (record.has_improved, record.fault) = (true, fault);
            }
        }
    }

    fn combine_group(self, record: &Record, iteration: u64) {
        let place = self.place;
        let key = self.place.member() | if record.fault == 0 { SOUND } else { 0 };
        let own = Rank { value: record.best_value, key };
        let mut winner = best_in_group(own);
        if winner.key == key {
            if IS_ALONE {
                copy(self.best, vector(LEADER, place.run));
                judge(place.run, iteration, own.value, record.fault);
            } else {
                post_rank(place, 0, own);
                GROUP_FAULT.set(place.group_of_all(), record.fault);
            }
        }
        for rank in 0..RUNNERS {
            barrier();
            winner = best_in_group(own.if_behind(winner));
            if winner.key == key {
                if IS_ALONE { copy(self.best, runner_up(place.run, rank)) } else { post_rank(place, 1 + rank, own) }
            }
        }
        for chunk in 0..if READS_MEAN { DIMS.div_ceil(ROWS) } else { 0 } {
            let first = chunk * ROWS;
            let rows = ROWS.min(DIMS - chunk * ROWS);
            for row in 0..rows {
                set_term(row, if self.exists { self.best.get(first + row) } else { NOTHING });
            }
            sum_in_group(rows, |row, total| {
                if IS_ALONE { set_mean(place.run, first + row, total) } else { post_sum(place, first + row, total) }
            });
        }
    }
}

pub fn map_particle() {
    let place = Place::here();
    if is_stopped(place.run) {
        return;
    }
    let member = Member::at(place);
    let mut record = member.load();
    for step in 0..ITERATIONS {
        if member.exists {
            member.migrate(&mut record, FIRST + step);
            share_best(place, FIRST + step, member.best, record.best_value);
        }
        member.combine_group(&record, FIRST + step);
        if IS_ALONE {
            barrier();
            if is_stopped(place.run) {
                break;
            }
        }
    }
    member.store(&record);
}
