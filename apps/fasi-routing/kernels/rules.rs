// The networks' constants and rules, which the CPU's code includes too.

/// Steps between readings of the multipliers network.
const STEPS_A_ROUND: u32 = 8;
/// No neuron's bias is above minus this, so that links which cost nothing carry no circulation.
const LEAST_DAMPING: f32 = 3.0;
/// A little under the 0.01% that is promised, for rounding.
const TOLERANCE: f32 = 9e-5;
/// The bits of `EXP_ONE + x * EXP_SLOPE`, moved left by `EXP_SHIFT`, are those of `-exp(x)` to 6%.
/// The certificate needs no more.
const EXP_SLOPE: f32 = std::f32::consts::LOG2_E;
const EXP_ONE: f32 = 256.0 + 127.0;
const EXP_SHIFT: u32 = 8;
/// A lower cost that is not 0 is raised to this, so a path that is nearly as cheap cannot be certified.
pub const LEAST_COST: f32 = 1e-30;
/// Keeps outputs normal numbers.
const LARGEST_INPUT: f32 = 60.0;

/// What a node's integrator takes in of its imbalance in a step, if its potential takes in `pace`.
fn gain_at(pace: f32) -> f32 {
    0.75 * pace * pace
}

/// Kahan's sum, since a device may have no `f64`.
#[derive(Clone, Copy)]
struct Sum {
    total: f32,
    lost: f32,
}

impl Sum {
    fn plus(self, term: f32) -> Sum {
        let total = self.total + (term - self.lost);
        Sum { total, lost: (total - self.total) - (term - self.lost) }
    }
}

/// Whether a path is shortest to the tolerance, by the duality of linear programmes. Any potentials give a bound:
/// their `rise` from source to destination, less the `excess` of each arc's rise over its cost.
/// The costs in those are multiplied by `scale`, and no two paths differ by less than `quantum`.
fn is_certified(length: f32, rise: f32, excess: f32, scale: f32, quantum: f32) -> bool {
    let bound = ((rise - excess - 2e-6 * rise.abs()) / scale).max(0.0);
    length - bound <= (TOLERANCE * bound).max(0.9 * quantum) && (length == 0.0 || length > 1e10 * LEAST_COST)
}

/// What potentials are multiplied by when the costs double. Only that part of their rise doubles which is due to costs.
fn sharpening(rise: f32, excess: f32) -> f32 {
    if rise > excess { 2.0 - excess / rise } else { 1.0 }
}

/// Whether to double every cost. That parts ties and cheap links, but would shake a network that has
/// not settled, and in the end leave no precision.
fn should_sharpen(imbalance: f32, rise: f32, steps: u32) -> bool {
    let steps = steps as f32;
    imbalance < 1.0 && rise < (steps * (2.0 + steps * steps / 900.0)).min(4e6)
}

/// The paper's μ3, μ4 and μ5, and its A, B and C, which are equal.
const FLOW: f32 = 2500.0;
const DECISION: f32 = 475.0;
const CLOSING: f32 = 2500.0;
const STEP: f32 = 0.001;
/// The paper's network has settled once no output changes by this.
const SETTLED: f32 = 1e-5;
const PAPER_STEPS: u32 = 5000;

/// The input that a neuron starts with, the same for a query on every platform.
fn noise(from: u32, to: u32, neuron: u32) -> f32 {
    (Rng::stream(from as u64, to as u64, neuron).f32() - 0.5) * 4e-4
}
