//! CMA-ES with restarts as users name it. Its workings are in `portfolio`.

pub use super::portfolio::Restarts;

use super::definition::{Definition, Method, Options};
use super::portfolio::Mix;
use crate::outcome::Error;
use crate::real::Real;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// Active CMA-ES. Above 100 variables it adapts only each variable's own step.
///
/// ```
/// use fasi_core::{CmaEs, Restarts};
/// let local = CmaEs::default().restarts(Restarts::Never);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct CmaEs {
    restarts: Restarts,
}

impl CmaEs {
    /// By default [`Restarts::Bipop`].
    #[must_use]
    pub fn restarts(self, restarts: Restarts) -> Self {
        CmaEs { restarts }
    }
}

impl Definition for CmaEs {
    fn presets() -> Vec<(&'static [&'static str], Self)> {
        vec![(&["cma-es", "cmaes", "cma"], CmaEs::default())]
    }

    fn configure(self, options: &mut dyn Options) -> Result<Self, Error> {
        let choices = [("bipop", Restarts::Bipop), ("ipop", Restarts::Ipop), ("never", Restarts::Never)];
        Ok(CmaEs { restarts: options.choice("restarts", &choices)?.unwrap_or(self.restarts) })
    }

    fn method<T: Real>(&self) -> Result<Method<T>, Error> {
        Ok(Method::Host(Arc::new(Mix::CmaEs(self.restarts))))
    }
}
