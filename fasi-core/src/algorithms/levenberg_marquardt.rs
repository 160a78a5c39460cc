//! Levenberg-Marquardt as users name it. Its workings are in `local`.

use super::definition::{Definition, Method};
use super::descents::Descents;
use super::local::Kind;
use crate::outcome::Error;
use crate::real::Real;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// Levenberg-Marquardt with bounds: a local solver for a sum of squares in at most 32 variables.
///
/// The compiler finds the residuals in the objective. Where it sees no sum of squares, as in a closure, or where there
/// are constraints, a quasi-Newton estimate of the curvature takes their place.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct LevenbergMarquardt {}

impl Definition for LevenbergMarquardt {
    fn presets() -> Vec<(&'static [&'static str], Self)> {
        vec![(&["levenberg-marquardt", "lm"], LevenbergMarquardt::default())]
    }

    fn method<T: Real>(&self) -> Result<Method<T>, Error> {
        Ok(Method::Host(Arc::new(Descents(Some(Kind::Marquardt)))))
    }
}
