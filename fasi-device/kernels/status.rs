// How far each run has got, and the rules that stop it between the host's visits.

const TARGET: Real = argument("target");
const STALL: u64 = argument("stall");

const LEADER_VALUE: Memory<Real> = Memory::global("leader_value");
const STATUS: Memory<u64> = Memory::global("status");

/// The words of a run's status, in the order of `src/swarms.rs`.
#[derive(Clone, Copy)]
enum Status {
    Iteration,
    LastImproved,
    Fault,
    IsStopped,
}

fn status(run: usize, word: Status) -> usize {
    run * (Status::IsStopped as usize + 1) + word as usize
}

fn is_stopped(run: usize) -> bool {
    STATUS.get(status(run, Status::IsStopped)) != 0
}

fn begin(run: usize) {
    LEADER_VALUE.set(run, Real::NAN);
    STATUS.set(status(run, Status::LastImproved), 0);
    STATUS.set(status(run, Status::IsStopped), 0);
}

/// One thread calls this with the leader's value when an iteration ends.
fn judge(run: usize, iteration: u64, value: Real, fault: u64) {
    let has_improved = is_better(value, LEADER_VALUE.get(run));
    let last_improved = if has_improved { iteration } else { STATUS.get(status(run, Status::LastImproved)) };
    let stops = (fault != 0) | (value <= TARGET) | (iteration - last_improved >= STALL);
    LEADER_VALUE.set(run, value);
    STATUS.set(status(run, Status::Iteration), iteration);
    STATUS.set(status(run, Status::LastImproved), last_improved);
    STATUS.set(status(run, Status::Fault), fault);
    STATUS.set(status(run, Status::IsStopped), stops as u64);
}
