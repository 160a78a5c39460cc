//! A swarm of descents. It is the default algorithm, and also runs any one local solver.
//!
//! Families of descents and runs of the portfolio are crews, which work alone through a round. Between rounds a [`Team`]
//! takes in what they found, and decides what each may spend next. For a black box, a round is one batch of one kind of crew.

mod branching;
mod census;
mod choice;
mod descent;
mod differences;
mod evolution;
mod family;
mod finding;
mod front;
mod joins;
mod lane;
mod lattice;
mod relaxation;
mod smooth;
mod starts;
mod team;
mod work;

use super::host::{HostAlgorithm, Initial, Optimizer, Space, check_population};
use super::local::Kind;
use super::nsga2::Nsga2;
use super::portfolio::{Mix, Portfolio};
use crate::outcome::{Error, ErrorDetail, require};
use crate::problem::Order;
use crate::stored::checkpoint as stored;
use choice::MOST_FOR_MODELS;
use front::FrontSearch;
use std::sync::Arc;
use team::Team;

/// SQP keeps several matrices of this size squared.
const MOST_FOR_NAMED_SQP: usize = 2000;

/// Descents by one solver, or with `None` the default algorithm.
#[derive(Clone, Copy)]
pub struct Descents(pub Option<Kind>);

impl HostAlgorithm for Descents {
    fn name(&self) -> String {
        let name = match self.0 {
            None => "auto",
            Some(Kind::Lbfgs) => "l-bfgs",
            Some(Kind::Marquardt) => "levenberg-marquardt",
            Some(Kind::Sqp) => "sqp",
            Some(Kind::Lagrangian) => "augmented-lagrangian",
            Some(Kind::TrustRegion) => "trust-region",
        };
        name.to_owned()
    }

    fn stops_by_itself(&self) -> bool {
        true
    }

    fn check(&self, population: Option<usize>, dims: usize) -> Result<(), Error> {
        let (most_dims, numbers_each) = match self.0 {
            None => return Mix::Auto.check(population, dims),
            Some(Kind::Sqp) => (MOST_FOR_NAMED_SQP, dims),
            Some(Kind::TrustRegion) => (MOST_FOR_MODELS, 5 * dims),
            Some(_) => (usize::MAX, 1),
        };
        require!(
            ErrorDetail::setting("algorithm") => dims <= most_dims,
            "{} takes at most {most_dims} variables, not {dims}; the default algorithm takes any number",
            self.name()
        );
        check_population(population.unwrap_or(1), 1, dims, dims.saturating_mul(numbers_each))
    }

    fn highest_order(&self) -> Option<Order> {
        match self.0 {
            None | Some(Kind::Marquardt) => Some(Order::Curvature),
            Some(Kind::TrustRegion) => None,
            Some(_) => Some(Order::Slopes),
        }
    }

    fn start(&self, space: &Space, initial: Initial) -> Box<dyn Optimizer> {
        // A descent would chase the noise.
        if self.0.is_none() && (initial.is_noisy || space.terrain.insight.is_random) {
            return Mix::Auto.start(space, initial);
        }
        Box::new(Team::new(self.0, space, initial))
    }

    fn restore(&self, space: &Space, stored: stored::Optimizer) -> Option<Box<dyn Optimizer>> {
        match stored {
            // Before there were descents, this was all of the default algorithm, and it goes on as it began.
            stored::Optimizer::Portfolio(portfolio) if self.0.is_none() => Some(Box::new(Portfolio::from(*portfolio))),
            other => Some(Box::new(Team::restore(space, other)?)),
        }
    }

    fn for_several_objectives(&self) -> Option<Arc<dyn HostAlgorithm>> {
        self.0.is_none().then(|| Arc::new(FrontSearch(Nsga2::default())) as _)
    }
}
