//! Finds out what it can of an objective's kernel before a host algorithm begins.

use super::context::Context;
use crate::algorithms::host::{HostAlgorithm, Insight, KernelFacts};
use crate::problem::{Body, BoundKernel, Derivatives, Order, Problem, Scale};
use crate::real::Real;
use fasi_lang::ir::{Expr, Scalar, Type, UnaryOp, Value};
use fasi_lang::random::Rng;
use fasi_lang::{Arithmetic, Ieee, Inputs, interpret_with};
use std::cell::Cell;
use std::sync::{Arc, Mutex, PoisonError};

/// A Jacobian with more numbers than this is not worth having in every lane.
const LARGEST_JACOBIAN: usize = 1 << 20;
/// A probe gives up on a loop after this many steps.
const PROBE_STEP_CAP: u64 = 100_000;

/// The derivatives of the last objective that needed them. The runs of a batch mostly differ only in their data.
#[derive(Default)]
pub struct DerivativeCache<T: Real>(Mutex<Option<Arc<Derivatives<T>>>>);

impl<T: Real> DerivativeCache<T> {
    pub fn of(&self, bound: &BoundKernel<T>, dims: usize) -> Arc<Derivatives<T>> {
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        known.take_if(|known| !known.is_for(bound, dims));
        known.get_or_insert_with(|| Arc::new(Derivatives::new(bound, dims))).clone()
    }
}

/// What an algorithm's crews are to be given with each value, or `None` if it is to treat the objective as a black box.
pub fn order<T: Real>(algorithm: &dyn HostAlgorithm, Context { setup, problem, .. }: &Context<'_, T>) -> Option<Order> {
    let Body::Kernel(bound) = problem.objective.body() else { return None };
    let highest = algorithm.highest_order().filter(|_| setup.capabilities.runs_derived_kernels)?;
    let (dims, outputs) = (problem.dims(), problem.outputs().count());
    if setup.settings.noise.samples(&problem.objective).is_some() || problem.objective.is_random() {
        return None;
    }
    let limits = problem.domain.limits();
    let is_continuous = |dim: usize| {
        matches!(problem.domain.scale(dim), Scale::Linear | Scale::Log) && limits.low[dim] < limits.high[dim]
    };
    if !(0..dims).any(is_continuous) {
        Some(Order::Values)
    } else if highest == Order::Curvature && outputs == 1 && setup.derivatives.of(bound, dims).is_sum_of_squares() {
        Some(Order::Curvature)
    } else {
        (outputs == 1 || outputs.saturating_mul(dims) <= LARGEST_JACOBIAN).then_some(Order::Slopes)
    }
}

pub fn insight<T: Real>(algorithm: &dyn HostAlgorithm, context: &Context<'_, T>) -> Insight {
    let problem = &context.problem;
    let Body::Kernel(bound) = problem.objective.body() else { return Insight::default() };
    let order = order(algorithm, context);
    let constraints = problem.outputs().objectives..problem.outputs().objectives + problem.outputs().constraints;
    let mut insight = Insight { is_random: problem.objective.is_random(), ..Insight::default() };
    if let Some(order) = order {
        let counter = Probe { operations: Cell::new(0), drops_magnitudes: false };
        counter.run(problem, bound, 0);
        insight.kernel = Some(KernelFacts { order, operations: counter.operations.get() });
    }
    if !constraints.is_empty() {
        // With every magnitude taken as 0, `|h| - t` is `-t` wherever it is evaluated.
        let probe = Probe { operations: Cell::new(0), drops_magnitudes: true };
        let [first, second] = [1, 2].map(|point| probe.run(problem, bound, point));
        let band = |index: usize| (first[index] == second[index] && first[index] <= 0.0).then_some(0.0 - first[index]);
        insight.bands = constraints.map(band).collect();
    }
    insight
}

/// The arithmetic of a trial run by the reference interpreter.
struct Probe {
    operations: Cell<u64>,
    drops_magnitudes: bool,
}

impl Arithmetic for Probe {
    fn eval(&self, expr: Expr, ty: Type, operand: impl Fn(Value) -> Scalar) -> Scalar {
        /// What a function of the maths library counts as.
        const FUNCTION: u64 = 12;
        self.operations.set(self.operations.get() + if let Expr::Math(..) = expr { FUNCTION } else { 1 });
        match expr {
            Expr::Unary(UnaryOp::Abs, _) if self.drops_magnitudes => Scalar::zero(ty),
            _ => Ieee.eval(expr, ty, operand),
        }
    }
}

impl Probe {
    /// The outputs at one of a fixed series of points. They are NaN if the evaluation fails.
    fn run<T: Real>(&self, Problem { domain, .. }: &Problem<'_, T>, bound: &BoundKernel<T>, point: u32) -> Vec<f64> {
        let mut rng = Rng::stream(0, 0, point);
        let coordinate = |dim: usize| {
            let share = rng.f64();
            let [low, high]: [f64; 2] = [domain.limits().low[dim].into(), domain.limits().high[dim].into()];
            domain.nearest(dim, low * (1.0 - share) + high * share).to_word()
        };
        let mut rows = [(0..domain.dims()).map(coordinate).collect(), vec![0; bound.outputs.count()]];
        let inputs = Inputs { seed: 0, iteration: 0, step_cap: PROBE_STEP_CAP, member: 0 };
        let has_failed = interpret_with(self, bound.program.kernel(), inputs, &mut rows, &bound.data).is_err();
        rows[1].iter().map(|word| if has_failed { f64::NAN } else { T::from_word(*word).into() }).collect()
    }
}
