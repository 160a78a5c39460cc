//! Sequential quadratic programming as users name it. Its workings are in `local`.

use super::definition::{Definition, Method};
use super::descents::Descents;
use super::local::Kind;
use crate::outcome::Error;
use crate::real::Real;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// Sequential quadratic programming: a local solver for constraints and equalities, in at most 2,000 variables.
///
/// A step takes the cube of the variables. With no constraints it is BFGS with bounds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Sqp {}

impl Definition for Sqp {
    fn presets() -> Vec<(&'static [&'static str], Self)> {
        vec![(&["sqp"], Sqp::default())]
    }

    fn method<T: Real>(&self) -> Result<Method<T>, Error> {
        Ok(Method::Host(Arc::new(Descents(Some(Kind::Sqp)))))
    }
}
