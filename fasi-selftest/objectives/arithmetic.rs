// The objectives of the checks of the language and the maths. `Real` is defined when they are translated.

/// The function that `x[2]` chooses, of `x[0]` and `x[1]`. In `f32`, none of these needs `f64`.
pub fn aperiodic(x: &[Real]) -> Real {
    let a = x[0];
    let b = x[1];
    match x[2] as u32 {
        0 => a.asin(),
        1 => a.acos(),
        2 => a.atan(),
        3 => a.atan2(b),
        4 => a.sinh(),
        5 => a.cosh(),
        6 => a.tanh(),
        7 => a.asinh(),
        8 => a.acosh(),
        9 => a.atanh(),
        10 => a.exp(),
        11 => a.exp2(),
        12 => a.exp_m1(),
        13 => a.ln(),
        14 => a.log2(),
        15 => a.log10(),
        16 => a.ln_1p(),
        17 => a.cbrt(),
        18 => a.powf(b),
        19 => a.hypot(b),
        20 => a % b,
        21 => a / b,
        22 => a.sqrt(),
        23 => a.mul_add(b, -a),
        // This must be rounded twice.
        24 => a * b - a,
        25 => a.floor() + b.ceil(),
        26 => a.trunc() - b.round_ties_even(),
        27 => a.round(),
        28 => a.min(b) - 0.5 * a.max(b),
        // A cast saturates, and takes NaN to 0.
        29 => (a as i32) as Real + (b as u8) as Real,
        30 => (a as u64) as Real - (b as i64) as Real,
        _ => unreachable!(),
    }
}

/// As `aperiodic`, for the functions that reduce a large angle in `f64`.
pub fn periodic(x: &[Real]) -> Real {
    match x[2] as u32 {
        0 => x[0].sin(),
        1 => x[0].cos(),
        2 => x[0].tan(),
        _ => unreachable!(),
    }
}

/// A number that changes with any bit of any part, and that either float holds exactly.
fn digest(parts: &[u64]) -> Real {
    let mix = |hash: u64, part: &u64| (hash.rotate_left(29) ^ part).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (parts.iter().fold(0, mix) >> 40) as Real
}

/// Integers of every width, at and past their limits.
pub fn integers(x: &[Real]) -> Real {
    let byte = (x[0] * 40.0) as i8;
    let small = (x[1] * 40.0) as i8;
    let short = (x[2] * 2e4) as u16;
    let word = (x[3] * 7e8) as i32;
    let long = (x[4] * 3e18) as i64;
    let wide = (x[5].abs() * 5e18) as u64;
    digest(&[
        byte.wrapping_mul(small) as u64,
        byte.saturating_sub(small) as u64,
        byte.checked_div(small).unwrap_or(7) as u64,
        (byte >> 3) as u64,
        (!short).rotate_left(5) as u64,
        (short as i16).wrapping_neg() as u64,
        short.leading_zeros() as u64,
        word.rem_euclid(1000) as u64,
        (word.wrapping_shl(short as u32) | 5) as u64,
        (word as u32 / (short as u32 + 1)) as u64,
        (word as u32).count_ones() as u64,
        (long / (word as i64 * 2 + 1)) as u64,
        (long >> (short & 63)) as u64,
        long.abs_diff(word as i64),
        wide % (short as u64 + 1),
        wide.trailing_zeros() as u64,
        (wide < long as u64) as u64 + 2 * ((wide as i64) <= long) as u64,
        (wide as Real).copysign(x[0]).to_bits() as u64,
    ])
}

enum Step {
    Skip,
    Scale(Real),
    Shift { by: Real, times: u32 },
}

fn step_for(v: Real) -> Option<Step> {
    match v as i32 {
        -3 => None,
        0 => Some(Step::Skip),
        n if n < 0 => Some(Step::Scale(v)),
        n => Some(Step::Shift { by: v.fract(), times: n as u32 }),
    }
}

fn follow(x: &[Real]) -> Option<Real> {
    let mut total = 1.0;
    'steps: for v in x {
        match step_for(*v)? {
            Step::Skip => continue,
            Step::Scale(factor) => total *= factor,
            Step::Shift { by, times } => {
                for _ in 0..times {
                    total += by;
                    if total > 4.0 && by > 0.3 {
                        break 'steps;
                    }
                }
            }
        }
    }
    Some(total)
}

/// Branches, loops and early exits on which neighbouring points disagree.
pub fn control_flow(x: &[Real]) -> Real {
    let Some(total) = follow(x) else { return x[0] };
    let mut n = (x[1].abs() * 10.0) as u32 + 1;
    let mut steps = 0;
    while n != 1 {
        n = if n % 2 == 0 { n / 2 } else { 3 * n + 1 };
        steps += 1;
    }
    let first_large = x.iter().position(|v| *v > 2.0 || *v < -2.5).unwrap_or(9);
    total + steps as Real + 0.25 * first_large as Real
}

const WEIGHTS: [[Real; 3]; 2] = [[0.5, -1.25, 2.0], [3.0, 0.1, -0.75]];

/// Tables, arrays and `Vec`s, with indices and lengths that depend on the point.
pub fn containers(x: &[Real]) -> Real {
    let mut bins = [0.0; 4];
    for v in x {
        bins[v.abs() as usize % 4] += v;
    }
    let mut kept: Vec<Real> = x.iter().copied().filter(|v| *v > -1.0).collect();
    kept.sort_by(|a, b| a.total_cmp(b));
    let largest = kept.pop().unwrap_or(0.5);
    kept.insert(kept.len() / 2, bins[1]);
    let gaps = kept.windows(2).fold(0.0, |sum, pair| 0.5 * sum + (pair[1] - pair[0]));
    let row = WEIGHTS[(largest > 3.0) as usize];
    let weighted: Real = row.iter().zip(bins.iter().rev()).map(|(weight, bin)| weight * bin).sum();
    gaps + weighted * largest
}

/// Its gradient needs a tape, which lanes fill at different rates, and a guard where the root is of zero.
pub fn recurrence(x: &[Real]) -> Real {
    let mut state = x.to_vec();
    let mut total = 0.0;
    for i in 1..x.len() {
        while state[i].abs() < 9.0 {
            state[i] = state[i] * (1.5 + x[0] * x[0]) + state[i - 1] * 0.01;
            if state[i].abs() < 0.1 {
                break;
            }
            total += (total * -0.1 - state[i].abs()).exp();
        }
    }
    total + x[1].max(0.0).sqrt()
}
