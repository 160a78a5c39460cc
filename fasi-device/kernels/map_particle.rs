// Moves and evaluates each member, and has each group post its best members and its sums.
//
// If a run's groups are all running at once, each then merges every post for itself, and one launch runs many
// iterations. Otherwise a launch is one iteration, and `reduce_global` merges.

/// Whether the groups merge for themselves, and how many iterations a launch then runs.
const IS_LOOPING: bool = argument("is_looping");
const ITERATIONS: u64 = argument("iterations");
/// A swarm that is one group posts nothing, and makes its own best the leader.
const IS_ALONE: bool = argument("is_alone");
/// The groups before this one are in other launches, since one launch of them all would take too long.
const FIRST_GROUP: u32 = argument("first_group");
/// How many dimensions are summed at once. It is all of them if the members are resident.
const ROWS: usize = argument("rows");

/// The runs of 32 among a group's members, of which there are at most 32.
const RUNS_OF_TERMS: usize = MEMBERS.div_ceil(32);
const TERMS: Memory<Real> = Memory::group("terms", ROWS * pitch(MEMBERS));
const SUBTOTALS: Memory<Real> = Memory::group("subtotals", ROWS * pitch(RUNS_OF_TERMS));
const ARRIVALS: Memory<u32> = Memory::global("arrivals");

/// One of a run's groups.
#[derive(Clone, Copy)]
struct Group {
    run: usize,
    number: u32,
    seed: u64,
}

impl Group {
    fn here() -> Group {
        let all = FIRST_GROUP + group() as u32;
        let run = (all / GROUPS as u32) as usize;
        Group { run, number: all % GROUPS as u32, seed: SEED.get(run) }
    }

    fn member(self, tile: usize) -> Member {
        Member::at(Place { run: self.run, tile: self.number * TILES as u32 + tile as u32, column: column() }, self.seed)
    }

    /// Posts the sums of the members' best positions.
    fn post_sums(self, posts: Posts) {
        let post = |dim: usize, total: Real| {
            if IS_ALONE { mean(self.run).set(dim, mean_of(total)) } else { posts.set_sum(self.number, dim, total) }
        };
        for chunk in 0..if READS_MEAN { DIMS.div_ceil(ROWS) } else { 0 } {
            let first = chunk * ROWS;
            let rows = ROWS.min(DIMS - first);
            if !IS_RESIDENT {
                meet();
                let best = self.member(0).best;
                every(slice(), SLICES, rows, |row| TERMS.set(row * pitch(MEMBERS) + padded(column()), best.get(first + row)));
            }
            barrier();
            sum_runs(if IS_RESIDENT { GROUP_BEST } else { TERMS }, rows, MEMBERS, |row, run, sum| {
                if RUNS_OF_TERMS == 1 { post(first + row, sum) } else { SUBTOTALS.set(row * pitch(RUNS_OF_TERMS) + run, sum) }
            });
            barrier();
            if RUNS_OF_TERMS > 1 {
                sum_runs(SUBTOTALS, rows, RUNS_OF_TERMS, |row, _, total| post(first + row, total));
            }
        }
    }

    /// Posts the group's best member, and as many runners-up as the algorithm reads. Gives the best.
    fn post_leaders(self, posts: Posts, own: Rank) -> Rank {
        let post = |position: usize, winner: Rank| {
            let place = winner.place(self.run);
            if !IS_ALONE & (thread() == 0) {
                posts.set_rank(self.number, position, winner);
            }
            if winner.is_a_member() & (place.column == column()) {
                let best = Member::at(place, self.seed).best;
                if !IS_ALONE {
                    copy(best, posts.position(self.number, position));
                } else if position == 0 {
                    copy(best, leader(self.run));
                } else {
                    copy(best, runner_up(self.run, position - 1));
                }
            }
        };
        let best = best_in_group(own, TILE);
        post(0, best);
        let mut ahead = best;
        for runner in 0..RUNNERS {
            barrier();
            ahead = best_in_group(own.if_behind(ahead), TILE);
            post(1 + runner, ahead);
        }
        best
    }

    /// The members stay where they are from the first iteration to the last.
    fn iterate(self, mut standing: Standing) {
        let member = self.member(0);
        let mut record = member.load();
        for _ in 0..ITERATIONS {
            let iteration = standing.next_iteration();
            member.migrate(&mut record, iteration);
            if END_TRIAL < TRIALS {
                break;
            }
            share_best(member, iteration, record.best_value);
            // A group may post again while another still reads, so the iterations use two sets of posts in turn.
            let posts = Posts { set: (iteration % 2) as usize };
            self.post_sums(posts);
            let mut best = self.post_leaders(posts, member.rank(&record));
            if !IS_ALONE {
                ARRIVALS.grid_barrier();
                best = posts.merge(self.run, 0, DIMS);
            }
            barrier();
            standing = standing.after(self.run, best);
            if standing.is_stopped {
                break;
            }
        }
        member.store(&record);
        if (END_TRIAL == TRIALS) & (self.number == 0) {
            publish_vectors(self.run);
            if thread() == 0 {
                standing.store(self.run);
            }
        }
    }

    fn step(self, iteration: u64) {
        let posts = Posts { set: self.run };
        let mut best = Rank::last();
        for tile in 0..TILES {
            let member = self.member(tile);
            let mut record = member.load();
            member.migrate(&mut record, iteration);
            member.store(&record);
            if END_TRIAL == TRIALS {
                share_best(member, iteration, record.best_value);
                best = best.or(member.rank(&record));
            }
        }
        if END_TRIAL == TRIALS {
            self.post_sums(posts);
            self.post_leaders(posts, best);
        }
    }
}

pub fn map_particle() {
    let group = Group::here();
    let standing = Standing::load(group.run);
    if standing.is_stopped | (!IS_LOOPING && standing.is_paused()) {
        return;
    }
    fetch_settings();
    fetch_vectors(group.run, standing.next_iteration());
    if IS_LOOPING { group.iterate(standing) } else { group.step(standing.next_iteration()) }
}
