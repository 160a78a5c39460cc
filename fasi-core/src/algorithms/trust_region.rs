//! The trust-region method as users name it. Its workings are in `local`.

use super::definition::{Definition, Method};
use super::descents::Descents;
use super::local::Kind;
use crate::outcome::Error;
use crate::real::Real;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// A trust region on quadratic models: a local solver for dear evaluations, with constraints, in at most 100 variables.
///
/// It takes no derivatives and no differences, so it also suits a program that prints few digits. It follows an equality
/// that is given as one, and not one that is written with `abs`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TrustRegion {}

impl Definition for TrustRegion {
    fn presets() -> Vec<(&'static [&'static str], Self)> {
        vec![(&["trust-region"], TrustRegion::default())]
    }

    fn method<T: Real>(&self) -> Result<Method<T>, Error> {
        Ok(Method::Host(Arc::new(Descents(Some(Kind::TrustRegion)))))
    }
}
