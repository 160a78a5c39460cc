// Takes one step of each descent, between two launches of `evaluate`. Task `n` has that kernel's point `n`.

const DESCENT: Code = Code::named("descent");
/// The solver that the kernel has. It leaves the tasks of others alone.
const SOLVER: u32 = argument("solver");
const FREE_DIMS: usize = argument("free_dims");
const OWN_OUTPUTS: usize = argument("own_outputs");
/// The numbers of a descent's state, of its workspace, of its rivals and of a run's chart.
const STATE_WORDS: usize = argument("state_words");
const WORK_WORDS: usize = argument("work_words");
const RIVAL_WORDS: usize = argument("rival_words");
const CHART_WORDS: usize = argument("chart_words");
/// The descents that share a warp, and whose numbers are therefore interleaved.
const INTERLEAVED: usize = argument("interleaved");
/// Whether slopes may be NaN because a tape has overflowed, and whether the kernel that mends that is being launched.
const HAS_TAPE: bool = argument("has_tape");
const HAS_TAPELESS: bool = argument("has_tapeless");

const DESCENTS: Memory<f64> = Memory::global("descents");
const WORKSPACES: Memory<f64> = Memory::global("workspaces");
const RIVALS: Memory<f64> = Memory::global("rivals");
const CHARTS: Memory<f64> = Memory::global("charts");
/// For each task: its slot, its solver, and the steps that it may still take.
const TASK_SLOTS: Memory<u32> = Memory::global("task_slots");
const TASK_SOLVERS: Memory<u32> = Memory::global("task_solvers");
const STEPS_LEFT: Memory<u32> = Memory::global("steps_left");
const ORDERS: Memory<u64> = Memory::private("orders", 5);

/// The words of some slots' states on their way to or from the host, and which those are.
const PARCEL: Memory<f64> = Memory::global("parcel");
const PARCEL_SLOTS: Memory<u32> = Memory::global("parcel_slots");
const FIRST_WORD: usize = argument("first_word");
const PARCEL_WORDS: usize = argument("parcel_words");

fn own_row(memory: Memory<f64>, words: usize, number: usize) -> View<f64> {
    memory.unbounded(number / INTERLEAVED * INTERLEAVED * words + number % INTERLEAVED, INTERLEAVED)
}

/// Widens a point's row, in the form that `Differentiator::settle` gives it. Says whether its tape has overflowed.
fn fetch_row(task: usize, row: View<f64>) -> bool {
    let given = VALUES.view(task, COUNT, OUTPUTS);
    let each = OUTPUTS / OWN_OUTPUTS - 1;
    let mut has_a_value = false;
    let mut has_a_slope = false;
    for output in 0..OWN_OUTPUTS {
        let value = given.get(output) as f64;
        row.set(output, value);
        has_a_value |= value.is_finite();
        for index in OWN_OUTPUTS + output * each..OWN_OUTPUTS + (output + 1) * each {
            let derivative = if value.is_finite() { given.get(index) as f64 + 0.0 } else { f64::NAN };
            row.set(index, derivative);
            has_a_slope |= !derivative.is_nan();
        }
    }
    HAS_TAPE & has_a_value & !has_a_slope
}

pub fn descend() {
    let task = FIRST_POINT + group() * group_size() + thread();
    if task >= END_POINT || TASK_SOLVERS.get(task) != SOLVER {
        return;
    }
    let want = WANTS.get(task);
    let is_evaluated = (want == WANTS_SLOPES) | (HAS_TAPELESS & (want == WANTS_TAPELESS));
    if !is_evaluated & (want != WANTS_A_POINT) {
        return;
    }
    let work = own_row(WORKSPACES, WORK_WORDS, task);
    if is_evaluated {
        if FAULTS.get(task) != 0 {
            return WANTS.set(task, want | IS_HELD_UP);
        }
        if fetch_row(task, work) & (want == WANTS_SLOPES) {
            return WANTS.set(task, WANTS_TAPELESS);
        }
    }
    ORDERS.set(0, FREE_DIMS as u64);
    ORDERS.set(1, OWN_OUTPUTS as u64);
    ORDERS.set(2, DIMS as u64);
    ORDERS.set(3, OUTPUTS as u64);
    ORDERS.set(4, is_evaluated as u64);
    let state = own_row(DESCENTS, STATE_WORDS, TASK_SLOTS.get(task) as usize);
    let rivals = RIVALS.unbounded(task * RIVAL_WORDS, 1);
    let chart = CHARTS.unbounded(RUNS.get(task) as usize * CHART_WORDS, 1);
    DESCENT.call(true, 0, 0, u64::MAX, 0, (state, work, rivals, chart, ORDERS.view(0, 1, 5)));

    let steps_left = STEPS_LEFT.get(task) - is_evaluated as u32;
    STEPS_LEFT.set(task, steps_left);
    // A state's first word says whether it has ended.
    WANTS.set(task, if (steps_left == 0) | (state.get(0) != 0.0) { WANTS_NOTHING } else { WANTS_SLOPES });
    (0..DIMS).for_each(|dim| POINTS.set(dim * COUNT + task, work.get(OUTPUTS + dim) as Real));
}

/// A group for each slot of the parcel.
pub fn unpack_descents() {
    let state = own_row(DESCENTS, STATE_WORDS, PARCEL_SLOTS.get(group()) as usize);
    every(thread(), group_size(), STATE_WORDS, |word| {
        state.set(word, PARCEL.get_if(word < PARCEL_WORDS, group() * PARCEL_WORDS + word));
    });
}

pub fn pack_descents() {
    let state = own_row(DESCENTS, STATE_WORDS, PARCEL_SLOTS.get(group()) as usize);
    every(thread(), group_size(), PARCEL_WORDS, |word| PARCEL.set(group() * PARCEL_WORDS + word, state.get(FIRST_WORD + word)));
}
