//! Estimates how long things take, in about nanoseconds of one core.
//!
//! A search shares out its effort by these, and never by the clock, so that one seed gives one result everywhere.

use super::choice::solver_for;
use crate::algorithms::host::Terrain;
use crate::algorithms::local::Kind;
use crate::problem::Order;
use crate::simd::LANES;

/// What one of a kernel's operations takes for each lane of a full tile.
const OPERATION: f64 = 0.2;

#[derive(Clone, Copy)]
pub struct Work {
    /// A tile of points with their derivatives. One point takes as long.
    pub tile: f64,
    /// A local solver's step.
    pub step: f64,
    /// A point of CMA-ES or L-SHADE, with its evaluation.
    pub evolved_point: f64,
}

impl Work {
    /// `None` for an objective whose cost cannot be known. Each evaluation is then taken to be dear.
    pub fn of(terrain: &Terrain, named: Option<Kind>) -> Option<Work> {
        let kernel = terrain.insight.kernel?;
        let dims = terrain.dims() as f64;
        let outputs = terrain.outputs() as f64;
        let value = OPERATION * kernel.operations as f64;
        let with_derivatives = match kernel.order {
            Order::Values => 1.0,
            Order::Slopes => 1.0 + (2.5 * outputs).min(dims),
            Order::Curvature => 1.5 + 0.5 * dims,
        };
        let algebra = match solver_for(terrain, named, 0.0) {
            _ if terrain.continuous.is_empty() => 0.0,
            Kind::Lbfgs | Kind::Lagrangian => 15.0 * dims,
            _ => dims * dims * (3.0 + 0.1 * dims + outputs),
        };
        let correlations = if dims <= 100.0 { dims * dims } else { 0.0 };
        Some(Work {
            tile: LANES as f64 * value * with_derivatives,
            step: 300.0 + 8.0 * dims * outputs + algebra,
            evolved_point: value + 100.0 + 40.0 * dims + correlations,
        })
    }

    /// A step of every lane of a full family.
    pub fn family_step(&self) -> f64 {
        self.tile + LANES as f64 * self.step
    }
}
