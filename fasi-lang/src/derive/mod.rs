//! Exact derivatives of an objective, as kernels that every platform runs.
//!
//! The source is an optimised objective: member buffer 0 is the point, and each output is stored once in buffer 1. A derived
//! kernel reads the same data, gives the same bits for those outputs, and fails where the source fails. Its derivatives
//! follow the outputs in buffer 1.

mod activity;
mod directions;
mod forward;
mod link;
mod residuals;
mod reverse;
mod rules;
mod squares;
mod sweep;
mod tape;
mod tidy;

pub use link::{Gives, Length, Linking, Place, link};
pub use tape::TAPE_LIMIT;

use crate::ir::Kernel;
use crate::passes::Unrolling;
use activity::Activity;
use directions::{Directions, Seeds};
use squares::Squares;

/// The most variables for which [`gauss_newton`] gives a kernel.
pub const MOST_CURVATURE_DIMS: usize = 32;

/// The most tangents that one kernel may spell out, which bounds its size.
const MOST_TANGENTS: usize = 30_000;

/// Above this many variables, forward mode takes them in groups.
const MOST_IN_ONE_PASS: usize = 64;

/// The most variables in such a group.
const WIDEST_GROUP: usize = 16;

/// How a derived kernel treats products that are not numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Care {
    /// It leaves them, which is faster. A zero times an infinite partial then spoils a slope.
    Plain,
    /// It takes them as zero. Each number that [`Care::Plain`] does not give as NaN has the same bits.
    Guarded,
}

/// How many numbers an objective takes and gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    /// The variables.
    pub dims: usize,
    /// The outputs, constraints included.
    pub outputs: usize,
}

/// A kernel that gives the outputs and then the Jacobian, row by row. Its cost grows with the variables.
pub fn forward(objective: &Kernel, shape: Shape, care: Care) -> Kernel {
    let source = tidy::prepared(objective, shape, Unrolling::SHORT);
    let activity = Activity::of(&source);
    let one_pass = (shape.dims <= MOST_IN_ONE_PASS)
        .then(|| Directions::of(&source, &activity, Seeds::All(shape.dims), None))
        .filter(|directions| directions.total() <= MOST_TANGENTS);
    let directions = one_pass.unwrap_or_else(|| {
        let width = (MOST_TANGENTS / activity.count().max(1)).clamp(1, WIDEST_GROUP.min(shape.dims));
        Directions::of(&source, &activity, Seeds::Group(width), None)
    });
    tidy::finished(forward::derive(&source, &directions, shape, care))
}

/// As [`forward`], at a cost that grows with the outputs instead.
///
/// At a point that needs a tape of more than [`TAPE_LIMIT`] numbers, every slope is NaN.
pub fn reverse(objective: &Kernel, shape: Shape, care: Care) -> Kernel {
    let source = tidy::prepared(objective, shape, Unrolling::SHORT);
    tidy::finished(reverse::derive(&source, &Activity::of(&source), shape, care))
}

/// For a sum of squares, a kernel that gives the value, the gradient, and the Gauss-Newton approximation of the Hessian.
///
/// The last is its lower triangle, row by row, and is `2 JᵀJ` for a plain sum. There is no kernel for other objectives,
/// for more than [`MOST_CURVATURE_DIMS`] variables, or if it would be too large.
pub fn gauss_newton(objective: &Kernel, shape: Shape, care: Care) -> Option<Kernel> {
    if shape.outputs != 1 || shape.dims > MOST_CURVATURE_DIMS {
        return None;
    }
    // Unrolling shows which variables each residual has, but repeats the products of those that have them all.
    for unrolling in [Unrolling::SHORT, Unrolling::NONE] {
        let source = tidy::prepared(objective, shape, unrolling);
        let activity = Activity::of(&source);
        let squares = Squares::of(&source, &activity)?;
        let directions = Directions::of(&source, &activity, Seeds::All(shape.dims), Some(squares));
        if directions.total() <= MOST_TANGENTS {
            return Some(tidy::finished(forward::derive(&source, &directions, shape, care)));
        }
    }
    None
}

/// For a sum of squares in this many variables, a kernel that lists the residuals as [`Gives::List`] describes.
///
/// A weight on a square becomes its root on the residual. The kernel fails at a point where the squares of the residuals
/// do not add up to the objective's sum, as when a condition drops some of them.
pub fn residuals(objective: &Kernel, dims: usize) -> Option<Kernel> {
    let source = tidy::prepared(objective, Shape { dims, outputs: 1 }, Unrolling::NONE);
    let activity = Activity::of(&source);
    residuals::list(&source, &activity, &Squares::of(&source, &activity)?)
}
