//! L-BFGS as users name it. Its workings are in `local`.

use super::definition::{Definition, Method};
use super::descents::Descents;
use super::local::Kind;
use crate::outcome::Error;
use crate::real::Real;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// L-BFGS with bounds: a local solver whose time and memory are linear in the number of variables.
///
/// With constraints it is the inner solver of an [`AugmentedLagrangian`](crate::AugmentedLagrangian).
///
/// ```
/// use fasi_core::{Bounds, Lbfgs, builtins, minimize};
///
/// let search = minimize(builtins::rosenbrock::objective(), Bounds::uniform(2, -5.0..=5.0));
/// let local = search.algorithm(Lbfgs::default()).start_at(&[-1.2, 1.0]);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Lbfgs {}

impl Definition for Lbfgs {
    fn presets() -> Vec<(&'static [&'static str], Self)> {
        vec![(&["l-bfgs", "lbfgs", "l-bfgs-b"], Lbfgs::default())]
    }

    fn method<T: Real>(&self) -> Result<Method<T>, Error> {
        Ok(Method::Host(Arc::new(Descents(Some(Kind::Lbfgs)))))
    }
}
