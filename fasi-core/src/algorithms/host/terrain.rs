//! What is known of a problem before any point is evaluated, beyond the ranges of its variables.

use crate::problem::{Order, Scorer};

/// The shape of a problem, as descents need it.
#[derive(Clone)]
pub struct Terrain {
    pub(crate) scorer: Scorer,
    /// The number of the user's variables, with those that are fixed.
    pub user_dims: usize,
    /// One for each coordinate.
    pub extents: Vec<Extent>,
    /// The coordinates that are continuous, and those that are whole numbers.
    pub continuous: Vec<usize>,
    pub integers: Vec<usize>,
    /// The machine epsilon of the objective's type.
    pub epsilon: f64,
    pub insight: Insight,
}

/// The values that one coordinate can take.
#[derive(Clone, Copy)]
pub struct Extent {
    pub low: f64,
    pub high: f64,
    /// Which of the user's variables it is.
    pub dim: usize,
    pub mapping: Mapping,
}

/// How a coordinate becomes the user's variable.
#[derive(Clone, Copy, PartialEq)]
pub enum Mapping {
    /// It is multiplied by this.
    Linear(f64),
    /// It is the variable's binary logarithm.
    Logarithm,
    /// It is a whole number.
    Whole,
}

/// What the compiler has found out. Of a closure it knows nothing.
#[derive(Clone, Default)]
pub struct Insight {
    /// There is one if crews can run the objective's kernel by themselves.
    pub kernel: Option<KernelFacts>,
    /// The `t` of each constraint that is `|h| - t`. The list may end early.
    pub bands: Vec<Option<f64>>,
    /// Whether the objective draws random numbers.
    pub is_random: bool,
}

#[derive(Clone, Copy)]
pub struct KernelFacts {
    /// What descents are given with each value.
    pub order: Order,
    /// The operations in one evaluation.
    pub operations: u64,
}

impl Terrain {
    pub(crate) fn new(
        scorer: Scorer,
        user_dims: usize,
        extents: Vec<Extent>,
        epsilon: f64,
        insight: Insight,
    ) -> Terrain {
        let (integers, continuous) = (0..extents.len()).partition(|index| extents[*index].mapping == Mapping::Whole);
        Terrain { scorer, user_dims, extents, continuous, integers, epsilon, insight }
    }

    pub fn dims(&self) -> usize {
        self.extents.len()
    }

    pub fn outputs(&self) -> usize {
        self.scorer.outputs.count()
    }

    /// What descents are given with each value.
    pub fn order(&self) -> Order {
        self.insight.kernel.map_or(Order::Values, |kernel| kernel.order)
    }

    /// What makes the objective's value one to minimise.
    pub fn sign(&self) -> f64 {
        if self.scorer.is_maximised { -1.0 } else { 1.0 }
    }
}

impl Extent {
    pub fn width(&self) -> f64 {
        self.high - self.low
    }

    /// The derivative of the user's variable by the coordinate.
    pub fn stretch(&self, coordinate: f64) -> f64 {
        match self.mapping {
            Mapping::Linear(factor) => factor,
            Mapping::Logarithm => std::f64::consts::LN_2 * fasi_lang::math::exp2_f64(coordinate),
            Mapping::Whole => 0.0,
        }
    }

    /// The nearest value that the coordinate can take.
    pub fn nearest(&self, coordinate: f64) -> f64 {
        let coordinate = if self.mapping == Mapping::Whole { coordinate.round_ties_even() } else { coordinate };
        coordinate.max(self.low).min(self.high)
    }
}
