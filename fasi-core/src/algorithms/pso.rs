//! Particle swarm optimisation with an inertia weight.

use super::definition::{Definition, Method, Options};
use crate::backend::Dataflow;
use crate::outcome::{Error, ErrorDetail, require};
use crate::real::Real;
use serde::{Deserialize, Serialize};

/// Particle swarm optimisation.
///
/// Each coordinate's velocity becomes `w v + c₁r₁(p - x) + c₂r₂(g - x)`, where `p` is the member's
/// best position, `g` the best in its [`Topology`], and `r₁` and `r₂` are uniform on [0, 1).
/// Velocities start at zero, and one that would leave the box is reversed and halved.
///
/// ```
/// use fasi_core::{Pso, Topology};
/// let ring = Pso::default().topology(Topology::Ring).inertia(0.6);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pso {
    inertia: f64,
    cognitive: f64,
    social: f64,
    topology: Topology,
}

/// Whose best position a member is drawn to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Topology {
    /// The whole swarm's, which converges quickly.
    #[default]
    Global,
    /// That of the member and the two beside it, which explores for longer.
    Ring,
}

impl Default for Pso {
    /// Clerc and Kennedy's constriction coefficients.
    fn default() -> Self {
        Pso { inertia: 0.7298, cognitive: 1.49618, social: 1.49618, topology: Topology::Global }
    }
}

impl Pso {
    /// `w`, by default 0.7298.
    #[must_use]
    pub fn inertia(self, inertia: f64) -> Self {
        Pso { inertia, ..self }
    }

    /// `c₁`, by default 1.49618.
    #[must_use]
    pub fn cognitive(self, cognitive: f64) -> Self {
        Pso { cognitive, ..self }
    }

    /// `c₂`, by default 1.49618.
    #[must_use]
    pub fn social(self, social: f64) -> Self {
        Pso { social, ..self }
    }

    /// By default [`Topology::Global`].
    #[must_use]
    pub fn topology(self, topology: Topology) -> Self {
        Pso { topology, ..self }
    }
}

impl Definition for Pso {
    fn presets() -> Vec<(&'static [&'static str], Self)> {
        vec![(&["pso"], Pso::default()), (&["pso-ring"], Pso::default().topology(Topology::Ring))]
    }

    fn configure(self, options: &mut dyn Options) -> Result<Self, Error> {
        let topologies = [("global", Topology::Global), ("ring", Topology::Ring)];
        Ok(Pso {
            inertia: options.number("inertia")?.unwrap_or(self.inertia),
            cognitive: options.number("cognitive")?.unwrap_or(self.cognitive),
            social: options.number("social")?.unwrap_or(self.social),
            topology: options.choice("topology", &topologies)?.unwrap_or(self.topology),
        })
    }

    fn method<T: Real>(&self) -> Result<Method<T>, Error> {
        require!(ErrorDetail::setting("inertia") => self.inertia.is_finite(), "PSO's inertia must be a finite number, not {}", self.inertia);
        for (name, pull) in [("cognitive", self.cognitive), ("social", self.social)] {
            require!(ErrorDetail::setting(name) => pull.is_finite() && pull >= 0.0,
                "PSO's {name} coefficient must be finite and at least 0, not {pull}"
            );
        }
        let (map_dimension, least_population) = match self.topology {
            Topology::Global => (stages::pso(), 2),
            Topology::Ring => (stages::pso_ring(), 3),
        };
        Ok(Method::Swarm(Dataflow {
            least_population,
            ..Dataflow::new(map_dimension, vec![self.inertia, self.cognitive, self.social])
        }))
    }
}

#[fasi_macros::stages]
mod stages {
    fn fly(
        x: Real,
        velocity: &mut Real,
        [best, guide]: [Real; 2],
        [low, high]: [Real; 2],
        [inertia, cognitive, social]: [Real; 3],
        word: u32,
    ) -> Real {
        let own_pull = (word >> 16) as i32 as Real * (cognitive / 65536.0);
        let guide_pull = (word & 0xffff) as i32 as Real * (social / 65536.0);
        let step = guide_pull.mul_add(guide - x, own_pull.mul_add(best - x, inertia * *velocity));
        let moved = x + step;
        // Left as it is, the velocity would hold the member against the wall.
        *velocity = if (low <= moved) & (moved <= high) { step } else { -0.5 * step };
        moved
    }

    pub fn pso(
        #[position] x: Real,
        #[state] velocity: &mut Real,
        #[best] best: Real,
        #[leader] guide: Real,
        #[low] low: Real,
        #[high] high: Real,
        #[setting] inertia: Real,
        #[setting] cognitive: Real,
        #[setting] social: Real,
        #[word] word: u32,
    ) -> Real {
        fly(x, velocity, [best, guide], [low, high], [inertia, cognitive, social], word)
    }

    pub fn pso_ring(
        #[position] x: Real,
        #[state] velocity: &mut Real,
        #[best] best: Real,
        #[ring_best] guide: Real,
        #[low] low: Real,
        #[high] high: Real,
        #[setting] inertia: Real,
        #[setting] cognitive: Real,
        #[setting] social: Real,
        #[word] word: u32,
    ) -> Real {
        fly(x, velocity, [best, guide], [low, high], [inertia, cognitive, social], word)
    }
}
