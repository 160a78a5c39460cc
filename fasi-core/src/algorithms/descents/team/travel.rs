//! Whether a team's descents can take their steps on a device, and what they need there.

use super::Team;
use crate::algorithms::descents::choice::solver_for;
use crate::algorithms::descents::descent::Descent;
use crate::algorithms::descents::starts::Start;
use crate::algorithms::host::{BatchRng, Space};
use crate::algorithms::local::Kind;
use crate::algorithms::portable::{Size, Store, Workspace};
use crate::backend::FleetSize;
use crate::problem::Order;

/// One thread of a device is some hundreds of times slower than a core, and a launch cannot be less than a step.
const MOST_WORK_A_STEP: f64 = 1e5;
/// SQP's matrices grow with the square of this, and every descent on a device has its own.
const MOST_DIMS_AND_ROWS: usize = 256;

impl Team {
    pub(super) fn needs_of_a_device(&self, space: &Space) -> Option<FleetSize> {
        let terrain = &space.terrain;
        let size = Size { dims: terrain.dims(), rows: terrain.outputs() - 1 };
        let usual = solver_for(terrain, self.solver, 0.0);
        let can_travel = self.order != Order::Values
            && terrain.integers.is_empty()
            && usual.on_a_device().is_some()
            && self.work(space)?.step <= MOST_WORK_A_STEP
            && (!usual.is_dense() || size.dims + size.rows <= MOST_DIMS_AND_ROWS);
        if !can_travel {
            return None;
        }
        let state_words = |kind: Kind| {
            Descent::new(terrain, kind, Start::first(terrain, true, &mut BatchRng::new(0, 0))).packed().len()
        };
        let workspace = &mut Store::default();
        Workspace::blank(size, usual.is_dense(), workspace);
        Some(FleetSize {
            dims: size.dims,
            user_dims: terrain.user_dims,
            outputs: terrain.outputs(),
            order: self.order,
            lanes: self.lanes_after(u32::MAX.into(), space),
            state_words: state_words(usual).max(self.second_solver().map_or(0, state_words)),
            workspace_words: workspace.taken,
        })
    }
}
