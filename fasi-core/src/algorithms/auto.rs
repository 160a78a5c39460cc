//! The default algorithm as users name it. Its workings are in `descents`.

use super::definition::{Definition, Method};
use super::descents::Descents;
use crate::outcome::Error;
use crate::real::Real;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// The default algorithm, which needs nothing but bounds.
///
/// It runs a swarm of descents, each by the local solver that suits the problem, from fresh starts at several scales and from hops
/// and crosses of the best. CMA-ES and L-SHADE work beside them, and take over where slopes are of no use. With no budget it
/// stops once further starts no longer help. For several objectives it is [`Nsga2`](crate::Nsga2), with descents to meet any constraints.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Auto {}

impl Definition for Auto {
    fn presets() -> Vec<(&'static [&'static str], Self)> {
        vec![(&["auto"], Auto::default())]
    }

    fn method<T: Real>(&self) -> Result<Method<T>, Error> {
        Ok(Method::Host(Arc::new(Descents(None))))
    }
}
