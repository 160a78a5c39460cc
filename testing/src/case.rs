//! Compares an objective on a platform with the untouched function that it was made from.

use crate::AnyPlatform;
use approx::relative_eq;
use fasi::{Objective, Real, Rng};
use fasi_core::platform::DEFAULT_STEP_CAP;
use fasi_lang::Inputs;
use fasi_lang::random::OBJECTIVE_STREAMS;
use fasi_selftest::{has_own_arithmetic, reference_for, same_bits};
use std::ops::RangeInclusive;

/// More than one interpreter block, and not a whole number of tiles.
const POINTS: usize = 150;
pub(crate) const INPUTS: Inputs = Inputs { seed: 11, iteration: 3, step_cap: DEFAULT_STEP_CAP, member: 5 };
/// How many epsilons a result may be off by when it depends on transcendentals.
const TOLERANCE: f64 = 2000.0;
/// With an FPGA's coarser maths, this many points may fall on the other side of some threshold.
const MOST_STRAYS: usize = 3;

/// Where an objective is sampled, and how closely it must agree.
pub struct Case {
    /// For messages.
    pub name: &'static str,
    /// The range of each variable.
    pub bounds: Vec<RangeInclusive<f64>>,
    /// Whether Rust itself defines every bit of the result.
    pub exact: bool,
}

/// Something to do with each objective, whichever its type.
pub trait Visitor {
    /// Takes one.
    fn visit<T: Real>(&mut self, case: &Case, objective: Objective<'_, T>);
}

impl Case {
    /// Points all over the box, a few coordinates of them on its walls.
    pub(crate) fn points<T: Real>(&self) -> Vec<T> {
        let mut rng = Rng::new(1);
        let mut coordinate = |range: &RangeInclusive<f64>| match rng.below(40) {
            0 => T::at_least(*range.start()),
            1 => T::at_most(*range.end()),
            _ => T::nearest(range.start() + (range.end() - range.start()) * rng.f64()),
        };
        self.bounds.iter().cycle().take(POINTS * self.bounds.len()).map(&mut coordinate).collect()
    }

    /// The platform must give the reference interpreter's bits, and the function's value.
    pub fn check<T: Real>(
        &self,
        platform: &AnyPlatform,
        objective: &Objective<'_, T>,
        function: impl Fn(&[T], &mut Rng) -> T,
    ) {
        let name = self.name;
        let dims = self.bounds.len();
        let points = self.points::<T>();
        let values =
            objective.evaluate_batch(&points, dims, INPUTS, platform).unwrap_or_else(|error| panic!("{name}: {error}"));
        let has_own_maths = has_own_arithmetic(platform);
        let reference = objective
            .evaluate_batch(&points, dims, INPUTS, &reference_for(platform))
            .unwrap_or_else(|error| panic!("{name}: {error}"));
        let epsilon: f64 = if size_of::<T>() == 4 { f32::EPSILON.into() } else { f64::EPSILON };
        let (tolerance, mut strays_left) = match has_own_maths {
            true => (epsilon.sqrt(), MOST_STRAYS),
            false => (TOLERANCE * epsilon, 0),
        };
        for (member, x) in points.chunks(dims).enumerate() {
            let value = values[member];
            let defined = reference[member];
            let expected = function(
                x,
                &mut Rng::stream(INPUTS.seed, INPUTS.iteration | OBJECTIVE_STREAMS, INPUTS.member + member as u32),
            );
            let is_close = (has_own_maths || !self.exact)
                && relative_eq!(defined.into(), expected.into(), epsilon = 0.0, max_relative = tolerance);
            if !same_bits(defined, expected) && !is_close {
                assert!(strays_left > 0, "{name} at {x:?}: the IR gives {defined:?}, but Rust gives {expected:?}");
                strays_left -= 1;
            }
            assert!(
                same_bits(value, defined),
                "{name} at {x:?}: the platform gives {value:?}, but the IR gives {defined:?}"
            );
        }
    }
}
