// The arithmetic of training, which the CPU's code includes too.

/// The table has `TABLE_LEN` values of tanh, so many to a unit.
const TABLE_LEN: usize = 4096;
const TABLE_DENSITY: f32 = 512.0;
/// Below this a class's score counts as nothing, which keeps subnormal numbers away.
const LEAST_SCORE: f32 = -30.0;

/// Lambert's continued fraction, within 1e-5 of tanh.
#[inline(always)]
fn fast_tanh(x: f32) -> f32 {
    let x = x.clamp(-6.29, 6.29);
    let s = x * x;
    x * (34_459_424.0 + s * (4_729_725.0 + s * (135_135.0 + s * (990.0 + s))))
        / (34_459_424.0 + s * (16_216_200.0 + s * (945_945.0 + s * (13_860.0 + s * 45.0))))
}

#[inline(always)]
fn table_index(x: f32) -> usize {
    ((x.abs() * TABLE_DENSITY + 0.5) as usize).min(TABLE_LEN - 1)
}

/// Gives the new weight and the new mean of its gradient's squares.
#[inline(always)]
fn rmsprop(weight: f32, mean_square: f32, gradient: f32, rate: f32) -> (f32, f32) {
    let mean_square = 0.9 * mean_square + 0.1 * (gradient * gradient + 1e-16);
    (weight - rate * gradient / mean_square.sqrt(), mean_square)
}
