// How far each run has got, and the rules that stop it between the host's visits.

const TARGET: Real = argument("target");
const STALL: u64 = argument("stall");

const LEADER_VALUE: Memory<Real> = Memory::global("leader_value");
/// The whole numbers of each run's `Standing`, in the order of `src/swarms.rs`.
const STATUS: Memory<u64> = Memory::global("status");
const STATUS_WORDS: usize = 4;
/// No run begins this iteration. A graph has a fixed number of launches, and those past it do nothing.
const PAUSE: Memory<u64> = Memory::global("pause");

#[derive(Clone, Copy)]
struct Standing {
    /// The last iteration that has ended. Before the first, it is the largest number.
    iteration: u64,
    last_improved: u64,
    fault: u64,
    is_stopped: bool,
    /// The leader's.
    value: Real,
}

impl Standing {
    fn at_first() -> Standing {
        Standing { iteration: u64::MAX, last_improved: 0, fault: 0, is_stopped: false, value: Real::NAN }
    }

    fn load(run: usize) -> Standing {
        let word = |index: usize| STATUS.get(run * STATUS_WORDS + index);
        let value = LEADER_VALUE.get(run);
        Standing { iteration: word(0), last_improved: word(1), fault: word(2), is_stopped: word(3) != 0, value }
    }

    fn store(self, run: usize) {
        let words = STATUS.view(run * STATUS_WORDS, 1, STATUS_WORDS);
        words.set(0, self.iteration);
        words.set(1, self.last_improved);
        words.set(2, self.fault);
        words.set(3, self.is_stopped as u64);
        LEADER_VALUE.set(run, self.value);
    }

    fn next_iteration(self) -> u64 {
        self.iteration.wrapping_add(1)
    }

    fn is_paused(self) -> bool {
        self.next_iteration() >= PAUSE.get(0)
    }

    /// Once the next iteration has ended with this leader.
    fn after(self, run: usize, leader: Rank) -> Standing {
        let iteration = self.next_iteration();
        let last_improved = if is_better(leader.value, self.value) { iteration } else { self.last_improved };
        let fault = if leader.key & SOUND == 0 { MEMBER_FAULT.get(leader.place(run).slot()) } else { 0 };
        let is_stopped = (fault != 0) | (leader.value <= TARGET) | (iteration - last_improved >= STALL);
        Standing { iteration, last_improved, fault, is_stopped, value: leader.value }
    }
}
