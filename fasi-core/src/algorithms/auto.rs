//! The default algorithm as users name it. Its workings are in `portfolio`.

use super::definition::{Definition, Method};
use super::portfolio::Mix;
use crate::outcome::Error;
use crate::real::Real;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// The default algorithm, which needs nothing but bounds.
///
/// It restarts CMA-ES with large and with small populations, also on a logarithmic view of the
/// variables, gives part of its time to BFGS, L-SHADE and a search along each variable, and polishes what they find. With no budget it stops
/// once restarts no longer help. For several objectives it is [`Nsga2`](crate::Nsga2).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Auto {}

impl Definition for Auto {
    fn presets() -> Vec<(&'static [&'static str], Self)> {
        vec![(&["auto"], Auto::default())]
    }

    fn method<T: Real>(&self) -> Result<Method<T>, Error> {
        Ok(Method::Host(Arc::new(Mix::Auto)))
    }
}
