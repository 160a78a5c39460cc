//! What a Hopfield network is given, on the CPU or on a device, and how its answer becomes a route.

use crate::arcs::{Arcs, Weights};
use crate::{Network, Preset, Route, Status};

/// What the networks work from.
#[derive(Clone, Copy)]
pub struct Problem<'a> {
    pub network: &'a Network,
    pub arcs: &'a Arcs,
    pub weights: &'a Weights,
    pub preset: Preset,
    /// The size of the multipliers network's steps, as a share of their full size.
    pub pace: f32,
}

impl Problem<'_> {
    /// Validates the arcs that a network chose, if it chose any.
    pub fn answer(&self, ends: [usize; 2], arcs: Option<&[u32]>, steps: u32) -> Route {
        let Some(arcs) = arcs else { return Route::without_a_path(Status::Unsettled, steps) };
        let status = if self.preset == Preset::Multipliers { Status::Shortest } else { Status::Valid };
        Route::along(
            self.network,
            ends,
            arcs.iter().map(|arc| self.weights.links[*arc as usize] as usize),
            status,
            steps,
        )
    }
}
