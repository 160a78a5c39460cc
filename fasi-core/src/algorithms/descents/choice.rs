//! Which solver a descent gets, and which way of starting.

use super::finding::Finding;
use super::starts::Move;
use crate::algorithms::host::{BatchRng, Terrain};
use crate::algorithms::local::Kind;
use crate::problem::Order;
use serde::{Deserialize, Serialize};

/// With exact slopes and no constraints, a dense Hessian pays for itself up to this many variables.
const MOST_DENSE: usize = 24;
/// SQP's step takes the cube of the variables, and their square for each row.
const MOST_FOR_SQP: usize = 200;
const MOST_ROWS_FOR_SQP: usize = 1000;
/// A quadratic model's step takes the cube of four times the variables.
pub const MOST_FOR_MODELS: usize = 100;
const MOST_FOR_MODELS_BY_DEFAULT: usize = 8;

/// A result counts for this much of itself after each later one of its kind.
const MEMORY: f64 = 0.999;

/// The solver for a descent. `draw` is uniform between 0 and 1, and is 0 for the first descent of a search.
///
/// A solver that the user has named gives way to its nearest relative where the problem has what it cannot take.
pub fn solver_for(terrain: &Terrain, named: Option<Kind>, draw: f64) -> Kind {
    let dims = terrain.continuous.len();
    let rows = terrain.outputs() - 1;
    let fits_sqp = dims <= MOST_FOR_SQP && rows <= MOST_ROWS_FOR_SQP;
    let quasi_newton = match terrain.order() {
        _ if rows > 0 => {
            if fits_sqp {
                Kind::Sqp
            } else {
                Kind::Lagrangian
            }
        }
        Order::Values if fits_sqp => Kind::Sqp,
        _ if dims <= MOST_DENSE => Kind::Sqp,
        _ => Kind::Lbfgs,
    };
    match named {
        Some(Kind::Lbfgs) if rows > 0 => Kind::Lagrangian,
        Some(Kind::Lagrangian) if rows == 0 => Kind::Lbfgs,
        Some(Kind::Marquardt) | None if terrain.order() == Order::Curvature => Kind::Marquardt,
        None if terrain.order() == Order::Values && rows == 0 && dims <= MOST_FOR_MODELS_BY_DEFAULT && draw < 0.5 => {
            Kind::TrustRegion
        }
        Some(Kind::Marquardt) | None => quasi_newton,
        Some(kind) => kind,
    }
}

/// What each way of starting has cost grown families, and how often it has gained. Old results fade.
#[derive(Clone, Serialize, Deserialize)]
pub struct Record {
    moves: Vec<Results>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Results {
    way: Move,
    tries: f64,
    evaluations: f64,
    gains: f64,
}

/// The chance of each way of starting.
#[derive(Clone, Default)]
pub struct Odds {
    weights: Vec<(Move, f64)>,
    /// The least share of the starts that are fresh.
    fresh_share: f64,
}

impl Record {
    pub fn new(terrain: &Terrain) -> Record {
        let untried = |way| Results { way, tries: 0.0, evaluations: 0.0, gains: 0.0 };
        Record { moves: Move::all().filter(|way| way.suits(terrain)).map(untried).collect() }
    }

    pub fn enter(&mut self, finding: &Finding, has_gained: bool) {
        if let Some(results) = self.moves.iter_mut().find(|results| results.way == finding.origin) {
            results.tries = MEMORY * results.tries + 1.0;
            results.evaluations = MEMORY * results.evaluations + finding.evaluations as f64;
            results.gains = MEMORY * results.gains + f64::from(has_gained);
        }
    }

    /// Favours the ways with the most gains for each evaluation, and gives up none.
    pub fn odds(&self, fresh_share: f64) -> Odds {
        let total = |part: fn(&Results) -> f64| 1.0 + self.moves.iter().map(part).sum::<f64>();
        let usual_cost = total(|results| results.evaluations) / total(|results| results.tries);
        let rate = |results: &Results| (results.gains + 0.5) / (results.evaluations / usual_cost + 10.0);
        let best = self.moves.iter().map(rate).fold(0.0, f64::max);
        let weight = |results: &Results| {
            let share = rate(results) / best;
            (results.way, 0.01 + share * share)
        };
        Odds { weights: self.moves.iter().map(weight).collect(), fresh_share }
    }
}

impl Odds {
    /// A fresh start, unless there is something to hop from.
    pub fn draw(&self, can_hop: bool, rng: &mut BatchRng) -> Move {
        let must_be_fresh = !can_hop || rng.uniform() < self.fresh_share;
        let allowed = self.weights.iter().filter(|(way, _)| way.is_fresh() || !must_be_fresh);
        let mut left = rng.uniform() * allowed.clone().map(|(_, weight)| weight).sum::<f64>();
        let mut passed = allowed.map(|(way, weight)| {
            left -= weight;
            (*way, left)
        });
        passed.find(|(_, left)| *left <= 0.0).map_or(Move::Even, |(way, _)| way)
    }
}
