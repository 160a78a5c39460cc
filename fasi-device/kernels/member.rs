// One member: where it is kept while a group works on it, and its trials.

/// The trials of each iteration that this launch makes. They are not all of them only if that would take too long.
const FIRST_TRIAL: u64 = argument("first_trial");
const END_TRIAL: u64 = argument("end_trial");
const TRIALS: u64 = argument("trials");
const TRIAL_SHIFT: u32 = argument("trial_shift");
const IN_MOVE: u32 = argument("in_move");
const BUDGET: u64 = argument("budget");
const HORIZON: Real = argument("horizon");
/// Where the positions and states of a tile are copied to, if anywhere. The bests then go to the group's memory.
const IS_IN_REGISTERS: bool = argument("is_in_registers");
const IS_IN_GROUP: bool = argument("is_in_group");
const IS_RESIDENT: bool = IS_IN_REGISTERS | IS_IN_GROUP;

const OWN_DIMS: usize = if IS_IN_REGISTERS { DIMS } else { 0 };
const OWN_POSITION: Memory<Real> = Memory::private("own_position", OWN_DIMS);
const OWN_STATE: Memory<Real> = Memory::private("own_state", OWN_DIMS);

const TILE_DIMS: usize = if IS_IN_GROUP { DIMS } else { 0 };
const TILE_POSITION: Memory<Real> = Memory::group("tile_position", TILE_DIMS * TILE);
const TILE_STATE: Memory<Real> = Memory::group("tile_state", TILE_DIMS * TILE);
/// Those of all the group's tiles. They lie as the terms of sums do, and so are added up where they are.
const GROUP_BEST: Memory<Real> = Memory::group("group_best", COPIED_DIMS * pitch(MEMBERS));

/// An owner says here whether its member's position is to become its best.
const IS_KEPT: Memory<u32> = Memory::group("is_kept", TILE);
/// The fault, or 0, of each member whose best value is minus infinity.
const MEMBER_FAULT: Memory<u64> = Memory::global("member_fault");

#[derive(Clone, Copy)]
struct Member {
    place: Place,
    seed: u64,
    position: View<Real>,
    best: View<Real>,
    state: View<Real>,
}

/// How the member has fared. Only its owner knows the first two.
struct Record {
    best_value: Real,
    has_failed: bool,
    has_improved: bool,
    /// Whether its position is its best.
    is_at_best: bool,
}

impl Member {
    fn at(place: Place, seed: u64) -> Member {
        let kept = |own: Memory<Real>, in_tile: View<Real>, memory| {
            if IS_IN_REGISTERS {
                own.view(0, 1, DIMS)
            } else if IS_IN_GROUP {
                in_tile
            } else {
                place.row(memory)
            }
        };
        Member {
            place,
            seed,
            position: kept(OWN_POSITION, TILE_POSITION.view(place.column, TILE, DIMS), POSITION),
            best: if IS_RESIDENT { GROUP_BEST.view(padded(place.within_group()), pitch(MEMBERS), DIMS) } else { place.row(BEST) },
            state: kept(OWN_STATE, TILE_STATE.view(place.column, TILE, DIMS), STATE),
        }
    }

    fn load(self) -> Record {
        let place = self.place;
        let mut record = Record { best_value: Real::NAN, has_failed: false, has_improved: false, is_at_best: false };
        if IS_RESIDENT {
            let is_at_best = place.row(POSITION).get(0).is_nan();
            own_dims(|dim| {
                let position = place.row(POSITION).get(dim);
                let best = place.row(BEST).get(dim);
                self.position.set(dim, if is_at_best { best } else { position });
                self.best.set(dim, best);
                if READS_STATE {
                    self.state.set(dim, place.row(STATE).get(dim));
                }
            });
        }
        if slice() == 0 {
            record.best_value = BEST_VALUE.get(place.slot());
            // A failure stops the run at the end of its iteration.
            let may_have_failed = (FIRST_TRIAL > 0) & (record.best_value == Real::NEG_INFINITY);
            record.has_failed = MEMBER_FAULT.get_if(may_have_failed, place.slot()) != 0;
        }
        record
    }

    fn store(self, record: &Record) {
        let place = self.place;
        if IS_RESIDENT {
            if !record.is_at_best {
                copy(self.position, place.row(POSITION));
            } else if slice() == 0 {
                // No coordinate is ever NaN, so one can stand for "see the best", and no row is stored twice.
                place.row(POSITION).set(0, Real::NAN);
            }
            if READS_STATE {
                copy(self.state, place.row(STATE));
            }
        }
        if record.has_improved {
            if slice() == 0 {
                BEST_VALUE.set(place.slot(), record.best_value);
            }
            if IS_RESIDENT {
                // After one trial they are the same, and the position may be nearer.
                if (TRIALS == 1) & !IS_LOOPING { copy(self.position, place.row(BEST)) } else { copy(self.best, place.row(BEST)) }
            }
        }
    }

    /// This launch's trials of one iteration. The budget is spent a trial at a time, lowest members first.
    fn migrate(self, record: &mut Record, iteration: u64) {
        let place = self.place;
        let earlier_trials = if iteration == 0 { 0 } else { 1 + (iteration - 1) * TRIALS };
        let trials = if (TRIALS > 1) & (iteration == 0) { 1 } else { END_TRIAL - FIRST_TRIAL };
        for step in 0..trials {
            let trial = FIRST_TRIAL + step;
            let earlier = (earlier_trials + trial) * POPULATION as u64 + place.member() as u64;
            let is_wanted = place.is_taken() & (earlier < BUDGET) & !record.has_failed;
            self.attempt(record, iteration, iteration | trial << TRIAL_SHIFT, is_wanted);
        }
    }

    /// Moves the member, evaluates it, and keeps the position if that is better.
    fn attempt(self, record: &mut Record, iteration: u64, clock: u64, is_wanted: bool) {
        let place = self.place;
        let mut failed_site = 0;
        meet();
        if iteration > 0 {
            failed_site = map_dimension(self, clock, Surroundings::of(place.run, iteration), is_wanted);
        }
        meet();
        let inputs = (self.seed, clock, place.member());
        let (value, fault) = objective(self.position, place.run, place.slot(), inputs, is_wanted);
        let fault = if MOVE_CAN_FAIL & (failed_site != 0) { (failed_site | IN_MOVE) as u64 } else { fault };
        // A member that has seen only NaN has nothing worth keeping, so its best follows it.
        let mut is_kept = is_wanted & ((value < record.best_value) | record.best_value.is_nan() | (fault != 0));
        if is_kept & (slice() == 0) {
            record.has_failed = fault != 0;
            record.best_value = if record.has_failed { Real::NEG_INFINITY } else { value };
            if record.best_value == Real::NEG_INFINITY {
                MEMBER_FAULT.set(place.slot(), fault);
            }
        }
        if SLICES > 1 {
            if slice() == 0 {
                IS_KEPT.set(place.column, is_kept as u32);
            }
            barrier();
            is_kept = IS_KEPT.get(place.column) != 0;
        }
        record.is_at_best = is_kept | (record.is_at_best & !is_wanted);
        record.has_improved |= is_kept;
        if is_kept {
            copy(self.position, self.best);
        }
    }

    /// Only an owner's counts.
    fn rank(self, record: &Record) -> Rank {
        let key = self.place.member() | if record.has_failed { 0 } else { SOUND };
        Rank { value: record.best_value, key: if self.place.is_taken() { key } else { u32::MAX } }
    }
}
