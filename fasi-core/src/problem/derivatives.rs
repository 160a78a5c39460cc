//! The kernels of an objective's derivatives, each built when it is first asked for.

use super::{BoundKernel, Dims};
use crate::program::Program;
use crate::real::Real;
use fasi_lang::Outputs;
use fasi_lang::derive::{Care, Shape, forward, gauss_newton, reverse};
use fasi_lang::ir::Kernel;
use serde::{Deserialize, Serialize};
use std::sync::{Arc, OnceLock};

/// How much is wanted at each point.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Order {
    /// The outputs.
    Values,
    /// The outputs, and then their Jacobian, row by row.
    Slopes,
    /// For a sum of squares: the value, the gradient, and the lower triangle of the Gauss-Newton Hessian, row by row.
    Curvature,
}

impl Order {
    /// How many numbers a point gets.
    pub fn width(self, dims: usize, outputs: usize) -> usize {
        match self {
            Order::Values => outputs,
            Order::Slopes => outputs + outputs * dims,
            Order::Curvature => 1 + dims + dims * (dims + 1) / 2,
        }
    }
}

/// A way to differentiate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Forward,
    Reverse,
    GaussNewton,
}

/// The derived kernels of one program in some number of variables. It holds no data, so searches can share it.
pub struct Derivatives<T: Real> {
    program: Program<T>,
    shape: Shape,
    /// By mode, and then by care.
    kernels: [[OnceLock<Option<Arc<Kernel>>>; 2]; 3],
}

impl<T: Real> Derivatives<T> {
    /// Builds nothing yet.
    pub fn new(bound: &BoundKernel<T>, dims: usize) -> Self {
        let shape = Shape { dims, outputs: bound.outputs.count() };
        Derivatives { program: bound.program.clone(), shape, kernels: Default::default() }
    }

    /// Whether these are the derivatives of that program, with whatever data.
    pub fn is_for(&self, bound: &BoundKernel<T>, dims: usize) -> bool {
        self.program.is(&bound.program) && self.shape == Shape { dims, outputs: bound.outputs.count() }
    }

    /// Whether [`Order::Curvature`] is available.
    pub fn is_sum_of_squares(&self) -> bool {
        self.kernel(Mode::GaussNewton, Care::Plain).is_some()
    }

    pub(crate) fn shape(&self) -> Shape {
        self.shape
    }

    /// The cheapest mode for an order. A reverse sweep costs about as much as three tangents.
    pub(crate) fn mode_for(&self, order: Order) -> Mode {
        match order {
            Order::Curvature => Mode::GaussNewton,
            _ if self.shape.dims <= 3 * self.shape.outputs + 1 => Mode::Forward,
            _ => Mode::Reverse,
        }
    }

    /// A derived kernel with the objective's data. Only [`Mode::GaussNewton`] may have none.
    pub(crate) fn bind(&self, bound: &BoundKernel<T>, mode: Mode, care: Care) -> Option<BoundKernel<T>> {
        let Shape { dims, outputs } = self.shape;
        let order = if mode == Mode::GaussNewton { Order::Curvature } else { Order::Slopes };
        Some(BoundKernel {
            program: Program::Translated(self.kernel(mode, care)?.clone()),
            dims: Dims::Known(dims),
            outputs: Outputs { objectives: order.width(dims, outputs), ..Outputs::VALUE },
            ..bound.clone()
        })
    }

    fn kernel(&self, mode: Mode, care: Care) -> Option<&Arc<Kernel>> {
        let source = self.program.kernel();
        let derive = || match mode {
            Mode::Forward => Some(forward(source, self.shape, care)),
            Mode::Reverse => Some(reverse(source, self.shape, care)),
            Mode::GaussNewton => gauss_newton(source, self.shape, care),
        };
        self.kernels[mode as usize][care as usize].get_or_init(|| derive().map(Arc::new)).as_ref()
    }
}
