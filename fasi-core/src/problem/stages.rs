//! The source of the stages before and after an objective. The same text runs in SIMD lanes, on devices and on the host.

pub use kernels::*;

#[fasi_macros::lane_kernels]
mod kernels {
    /// The numbers of `Scale::Integer`, `Scale::Log` and `Scale::Listed`.
    pub const INTEGER: u32 = 1;
    pub const LOG: u32 = 2;
    pub const LISTED: u32 = 3;

    const FRACTION_BITS: u32 = Real::MANTISSA_DIGITS - 1;
    const EXPONENT_BITS: u32 = Bits::BITS - Real::MANTISSA_DIGITS;
    const EXPONENT_BIAS: u32 = (1 << (EXPONENT_BITS - 1)) - 1;

    /// The sixteen highest octaves of the finite numbers stand for violations. These are the bits of the first of them.
    pub const LEAST_VIOLATION: Bits = ((2 * EXPONENT_BIAS - 15) as Bits) << FRACTION_BITS;
    /// A violation loses this many bits to fit those octaves.
    pub const VIOLATION_SHIFT: u32 = EXPONENT_BITS - 4;

    /// Turns a swarm's position into the user's variables.
    pub fn decode(position: &[Real], variables: &mut [Real], low: &[Real], high: &[Real], scales: &[u32]) {
        for dim in 0..position.len() {
            if scales[dim] == LOG {
                variables[dim] = clamp(power_of_two(position[dim]), low[dim], high[dim]);
            } else if scales[dim] == INTEGER {
                // Adding zero keeps a negative zero from the user.
                variables[dim] = clamp(position[dim].round_ties_even() + 0.0, low[dim], high[dim]);
            } else {
                variables[dim] = position[dim];
            }
        }
    }

    /// The same where some variables are listed. Each of those is an index up to its `last`, into `values` from its `first` on.
    #[allow(clippy::too_many_arguments, reason = "each is a buffer or a column of the kernel")]
    pub fn decode_with_lists(
        position: &[Real],
        variables: &mut [Real],
        low: &[Real],
        high: &[Real],
        scales: &[u32],
        first: &[Real],
        last: &[Real],
        values: &[Real],
    ) {
        decode(position, variables, low, high, scales);
        for dim in 0..position.len() {
            if scales[dim] == LISTED {
                let index = first[dim] + clamp(position[dim].round_ties_even(), 0.0, last[dim]);
                variables[dim] = values[index as u32 as usize];
            }
        }
    }

    fn clamp(x: Real, low: Real, high: Real) -> Real {
        let raised = if low < x { x } else { low };
        if raised < high { raised } else { high }
    }

    /// `2^exponent` to within 4e-6. It uses plain arithmetic, which has the same bits on an FPGA.
    fn power_of_two(exponent: Real) -> Real {
        // From this number up to twice it, the fraction's bits count in ones, which saves a slow conversion to an integer.
        const UNITS: Real = ((1 as Bits) << FRACTION_BITS) as Real;
        let whole = exponent.floor();
        let rest = exponent - whole;
        let fraction = (((0.013552 * rest + 0.052032) * rest + 0.241384) * rest + 0.693032) * rest + 1.0;
        let biased = whole + (UNITS + EXPONENT_BIAS as Real);
        let field = if UNITS < biased { biased } else { UNITS };
        fraction * Real::from_bits(field.to_bits() << FRACTION_BITS)
    }

    /// Makes the number that a swarm minimises from a value to minimise and its constraints.
    pub fn rank_constrained_minimum(outputs: &[Real], rank: &mut [Real]) {
        rank[0] = constrained(outputs[0], outputs);
    }

    /// The same for a value to maximise.
    pub fn rank_constrained_maximum(outputs: &[Real], rank: &mut [Real]) {
        rank[0] = constrained(-outputs[0], outputs);
    }

    /// The same for a value to maximise that has no constraints.
    pub fn rank_maximum(outputs: &[Real], rank: &mut [Real]) {
        rank[0] = -outputs[0];
    }

    /// The same for a value to minimise whose outputs are equalities from the index `first` on.
    pub fn rank_minimum_with_equalities(outputs: &[Real], rank: &mut [Real], first: u32, tolerance: Real) {
        rank[0] = with_equalities(outputs[0], outputs, first, tolerance);
    }

    /// The same for a value to maximise.
    pub fn rank_maximum_with_equalities(outputs: &[Real], rank: &mut [Real], first: u32, tolerance: Real) {
        rank[0] = with_equalities(-outputs[0], outputs, first, tolerance);
    }

    /// The violation of them all stands as one constraint.
    fn with_equalities(value: Real, outputs: &[Real], first: u32, tolerance: Real) -> Real {
        let mut violation: Real = 0.0;
        for (index, output) in outputs.iter().enumerate().skip(1) {
            let constraint = if index < first as usize { *output } else { output.abs() - tolerance };
            violation += if constraint <= 0.0 { 0.0 } else { constraint };
        }
        constrained(value, &[value, violation])
    }

    /// A feasible point ranks by its value, and any other by its violation, moved up above every value.
    fn constrained(value: Real, outputs: &[Real]) -> Real {
        let mut violation: Real = 0.0;
        for constraint in &outputs[1..] {
            // NaN is not met, and spreads to the sum.
            violation += if *constraint <= 0.0 { 0.0 } else { *constraint };
        }
        let highest_feasible = Real::from_bits(LEAST_VIOLATION - 1);
        let feasible = if highest_feasible < value { highest_feasible } else { value };
        let infeasible = Real::from_bits(LEAST_VIOLATION.wrapping_add(violation.to_bits() >> VIOLATION_SHIFT));
        let rank = if violation == 0.0 { feasible } else { infeasible };
        if (value < Real::INFINITY) & (violation < Real::INFINITY) { rank } else { Real::NAN }
    }
}
