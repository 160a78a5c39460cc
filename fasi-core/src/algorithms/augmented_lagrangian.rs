//! The augmented Lagrangian as users name it. Its workings are in `local`.

use super::definition::{Definition, Method};
use super::descents::Descents;
use super::local::Kind;
use crate::outcome::Error;
use crate::real::Real;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// An augmented Lagrangian around [`Lbfgs`](crate::Lbfgs): a local solver for constrained problems that are too large for
/// [`Sqp`](crate::Sqp). It needs more evaluations, and far less time for each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct AugmentedLagrangian {}

impl Definition for AugmentedLagrangian {
    fn presets() -> Vec<(&'static [&'static str], Self)> {
        vec![(&["augmented-lagrangian"], AugmentedLagrangian::default())]
    }

    fn method<T: Real>(&self) -> Result<Method<T>, Error> {
        Ok(Method::Host(Arc::new(Descents(Some(Kind::Lagrangian)))))
    }
}
