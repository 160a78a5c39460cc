// The paper's version 3: one tiled matrix product, whose mode says what is fused into it. A group is a tile of the result.
// Everything stays in `STATE` between steps. Each layer's activations end with a column of ones, for the biases.

const TILE: usize = argument("tile");
const HAS_TABLE: bool = argument("has_table");

const MODE: u32 = argument("mode");
const GATHER: u32 = 0;
const HIDDEN: u32 = 1;
const LINEAR: u32 = 2;
const SQUARED_ERROR: u32 = 3;
const CROSS_ENTROPY: u32 = 4;
const BACKWARD: u32 = 5;

/// The result is `ROWS` by `COLUMNS`. Each matrix has a start in `STATE`, and strides.
const ROWS: usize = argument("rows");
const COLUMNS: usize = argument("columns");
const INNER: usize = argument("inner");
const LEFT: usize = argument("left");
const LEFT_DOWN: usize = argument("left_down");
const LEFT_ACROSS: usize = argument("left_across");
const RIGHT: usize = argument("right");
const RIGHT_DOWN: usize = argument("right_down");
const RIGHT_ACROSS: usize = argument("right_across");
const RESULT: usize = argument("result");
const RESULT_DOWN: usize = argument("result_down");
/// The other matrix that the mode reads.
const EXTRA: usize = argument("extra");
const EXTRA_DOWN: usize = argument("extra_down");
/// Where the batch begins in `ORDER`.
const FIRST: usize = argument("first");
const RATE: f32 = argument("rate");
const DECAY: f32 = argument("decay");
const JITTER: f32 = argument("jitter");

const STATE: Memory<f32> = Memory::global("state");
const INPUTS: Memory<f32> = Memory::global("inputs");
const TARGETS: Memory<f32> = Memory::global("targets");
const NOISE: Memory<f32> = Memory::global("noise");
const TABLE: Memory<f32> = Memory::global("table");
/// For each sample: its row, and where its noise begins.
const ORDER: Memory<u32> = Memory::global("order");
/// The extra column keeps a transposed store free of bank conflicts.
const LEFT_TILE: Memory<f32> = Memory::group("left_tile", TILE * (TILE + 1));
const RIGHT_TILE: Memory<f32> = Memory::group("right_tile", TILE * (TILE + 1));

/// Neighbouring threads take neighbouring words, whichever way the matrix lies.
fn place_in_tile(across: usize) -> (usize, usize) {
    if across == 1 { (thread() / TILE, thread() % TILE) } else { (thread() % TILE, thread() / TILE) }
}

fn element(is_inside: bool, index: usize) -> f32 {
    let loaded = STATE.get_if(is_inside, index);
    if is_inside { loaded } else { 0.0 }
}

fn product(top: usize, left: usize) -> f32 {
    let mut sum = 0.0;
    for tile in 0..INNER.div_ceil(TILE) {
        let (down, across) = place_in_tile(LEFT_ACROSS);
        let row = top + down;
        let inner = tile * TILE + across;
        LEFT_TILE.set(
            down * (TILE + 1) + across,
            element(row < ROWS && inner < INNER, LEFT + row * LEFT_DOWN + inner * LEFT_ACROSS),
        );
        let (down, across) = place_in_tile(RIGHT_ACROSS);
        let inner = tile * TILE + down;
        let column = left + across;
        RIGHT_TILE.set(
            down * (TILE + 1) + across,
            element(inner < INNER && column < COLUMNS, RIGHT + inner * RIGHT_DOWN + column * RIGHT_ACROSS),
        );
        barrier();
        for inner in 0..TILE {
            sum = LEFT_TILE
                .get(thread() / TILE * (TILE + 1) + inner)
                .mul_add(RIGHT_TILE.get(inner * (TILE + 1) + thread() % TILE), sum);
        }
        barrier();
    }
    sum
}

fn probability(row: usize, column: usize) -> f32 {
    let score = |class: usize| STATE.get(EXTRA + row * EXTRA_DOWN + class);
    let highest = (0..COLUMNS).fold(f32::MIN, |highest, class| highest.max(score(class)));
    let weight = |class: usize| (score(class) - highest).max(LEAST_SCORE).exp();
    weight(column) / (0..COLUMNS).fold(0.0, |sum, class| sum + weight(class))
}

fn finish(row: usize, column: usize, sum: f32) -> f32 {
    let extra = EXTRA + row * EXTRA_DOWN + column;
    let sample = 2 * (FIRST + row);
    if MODE == GATHER {
        INPUTS.get(ORDER.get(sample) as usize * COLUMNS + column)
            + JITTER * NOISE.get(ORDER.get(sample + 1) as usize + column)
    } else if MODE == HIDDEN {
        if HAS_TABLE { TABLE.get(table_index(sum)).copysign(sum) } else { fast_tanh(sum) }
    } else if MODE == LINEAR {
        sum
    } else if MODE == SQUARED_ERROR || MODE == CROSS_ENTROPY {
        let output = if MODE == CROSS_ENTROPY { probability(row, column) } else { STATE.get(extra) };
        (output - TARGETS.get(ORDER.get(sample) as usize * COLUMNS + column)) / ROWS as f32
    } else if MODE == BACKWARD {
        let activation = STATE.get(extra);
        sum * (1.0 - activation * activation)
    } else {
        // The sum is a weight's gradient, and the last row holds the biases.
        let weight = STATE.get(RESULT + row * RESULT_DOWN + column);
        let gradient = sum + if row + 1 < ROWS { DECAY * weight } else { 0.0 };
        let (weight, mean_square) = rmsprop(weight, STATE.get(extra), gradient, RATE);
        STATE.set(extra, mean_square);
        weight
    }
}

pub fn train() {
    let top = group() / COLUMNS.div_ceil(TILE) * TILE;
    let left = group() % COLUMNS.div_ceil(TILE) * TILE;
    let row = top + thread() / TILE;
    let column = left + thread() % TILE;
    let sum = product(top, left);
    if row < ROWS && column < COLUMNS {
        STATE.set(RESULT + row * RESULT_DOWN + column, finish(row, column, sum));
    }
}
