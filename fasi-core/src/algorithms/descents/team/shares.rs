//! How many crews a team has, and what each may spend in a round.

use super::Team;
use crate::algorithms::descents::descent::Descent;
use crate::algorithms::descents::evolution::Evolution;
use crate::algorithms::descents::family::{Brief, Family};
use crate::algorithms::descents::work::Work;
use crate::algorithms::host::{Optimizer, Space};
use crate::algorithms::portfolio::Portfolio;
use crate::simd::LANES;

/// The crews of a round, which is as many threads as a search can use unless its population is set.
const MOST_CREWS: usize = 16;
/// The most runs of the portfolio, and the families that go on beside them while they lead.
const MOST_EVOLUTIONS: usize = 12;
/// On a black box, descents that are behind get this many evaluations for each of the portfolio.
const TRAILING_SHARE: f64 = 0.1;
/// The lanes hold at most about this many numbers between them.
const MOST_NUMBERS: usize = 1 << 23;
/// A round adds at most this share to the work so far, so that a target is not overshot by much.
const ROUND_GROWTH: f64 = 0.1;
/// The most work that a crew does in a round, and the most steps, each of which a device has to launch.
const MOST_WORK_A_ROUND: f64 = 3e6;
const MOST_STEPS_A_ROUND: f64 = 64.0;
/// A portfolio that leads does this many times the work of the descents.
const LEADING_SHARE: usize = 3;
/// Above this chance that a fresh start finds a new minimum, there are too many to count, and hops matter more.
const MUCH_NEWS: f64 = 0.3;
/// The least share of the starts that are fresh, while minima are counted and once they are not.
const FRESH_SHARES: [f64; 2] = [0.7, 0.05];

/// A round on a kernel.
struct Shares {
    /// The families that work, and the steps that each of their lanes takes.
    families: usize,
    steps: u64,
    /// The runs of the portfolio that work, and the evaluations that each is granted.
    evolutions: usize,
    credit: f64,
}

impl Team {
    fn wanted_lanes(&self, space: &Space) -> usize {
        let (Some(work), None, None) = (self.work(space), self.solver, self.population) else {
            return self.population.unwrap_or(1);
        };
        let ended = self.census.ended as usize;
        let wanted = match self.is_thrifty {
            true => ended / 4,
            // Lanes that cost next to nothing are filled from the start.
            false => ((work.tile / work.step) as usize).min(LANES).max(2 * ended),
        };
        let terrain = &space.terrain;
        let numbers_a_point = space.dims() + terrain.order().width(terrain.user_dims, terrain.outputs());
        // A solver keeps about thirty vectors.
        let numbers_a_lane = 30 * space.dims() + numbers_a_point * Descent::largest_batch(terrain);
        let lanes = wanted.min(MOST_NUMBERS / numbers_a_lane).min(MOST_CREWS * LANES);
        if lanes > LANES { lanes / LANES * LANES } else { lanes.max(1) }
    }

    /// Adds the lanes and the runs of the portfolio that the search has grown into.
    pub(super) fn recruit(&mut self, space: &Space) {
        let lanes = self.wanted_lanes(space);
        for number in 0..lanes.div_ceil(LANES) {
            if number == self.families.len() {
                self.families.push(Family::new(self.seed, number as u32));
            }
            self.families[number].widen((lanes - number * LANES).min(LANES));
        }
        let dims = space.dims() as u64;
        let is_slow = self.spent.descending > 150 * (dims + 1) && self.census.ended == 0;
        if self.solver.is_some()
            || (self.census.is_unanimous() && !is_slow && self.census.fresh < self.survey_size(space))
        {
            return;
        }
        // Each further run waits longer than the last.
        let has_earned_another = self.work(space).is_some()
            && self.favours_evolution(space)
            && self.evolutions.len() < MOST_EVOLUTIONS
            && self.spent.evolving > 2000 * dims * (self.evolutions.len() as u64).pow(2);
        if self.evolutions.is_empty() || has_earned_another {
            let number = self.evolutions.len() as u32;
            let batch = self.population.or(self.work(space).map(|_| LANES << (number % 4)));
            self.evolutions.push(Evolution::new(Portfolio::beside_descents(space, batch), self.seed, number));
        }
    }

    /// Each crew gets about the same work, so that threads end a round together.
    fn shares(&self, work: Work, space: &Space) -> Shares {
        let is_favoured = self.favours_evolution(space);
        let evolutions = if is_favoured { self.evolutions.len() } else { self.evolutions.len().min(1) };
        let families = match self.population {
            Some(_) => self.families.len(),
            // The first family has the confirmation, which is all that the search still needs.
            None if self.is_awaited(space) && !self.is_overtaken() => 1,
            None if is_favoured && !self.is_overtaken() => evolutions.div_ceil(LEADING_SHARE),
            None => MOST_CREWS - evolutions,
        };
        let families = families.clamp(1, self.families.len());
        let each = (ROUND_GROWTH * self.spent.work / (families + evolutions) as f64).min(MOST_WORK_A_ROUND);
        let steps = (each / work.family_step()).clamp(1.0, MOST_STEPS_A_ROUND).floor();
        let families_worth = match is_favoured {
            true => (LEADING_SHARE as f64 / evolutions.max(1) as f64).max(1.0),
            false => families as f64 / (MOST_CREWS - 1) as f64,
        };
        let credit = families_worth * steps * work.family_step() / work.evolved_point;
        Shares { families, steps: steps as u64, evolutions, credit }
    }

    /// Tells each crew what it may spend in the coming round.
    pub(super) fn brief(&mut self, space: &Space) {
        let is_counting = self.census.fresh < self.survey_size(space) || self.census.chance_of_news() < MUCH_NEWS;
        let fresh_share = if self.solver.is_some() { 1.0 } else { FRESH_SHARES[usize::from(!is_counting)] };
        let odds = self.record.odds(fresh_share);
        let best = self.census.best_score();
        let brief =
            Brief { allowance: 0, best, odds, precision: self.precision(space), is_counting, solver: self.solver };
        let Some(work) = self.work(space) else { return self.take_turns(space, &brief) };
        let shares = self.shares(work, space);
        for (number, family) in self.families.iter_mut().enumerate() {
            let allowance = if number < shares.families { shares.steps * family.lanes() as u64 } else { 0 };
            family.brief = Brief { allowance, ..brief.clone() };
        }
        self.evolutions[..shares.evolutions].iter_mut().for_each(|evolution| evolution.credit += shares.credit);
    }

    /// On a black box, gives one batch to the descents or to the portfolio, whichever has had less than its share.
    fn take_turns(&mut self, space: &Space, brief: &Brief) {
        let share = if self.favours_evolution(space) { TRAILING_SHARE } else { 1.0 };
        let is_due = self.spent.descending as f64 <= share * self.spent.evolving as f64 || self.is_awaited(space);
        let is_descents_turn = is_due || self.evolutions.is_empty();
        self.evolutions.iter_mut().for_each(|evolution| evolution.credit = f64::from(!is_descents_turn));
        self.families
            .iter_mut()
            .for_each(|family| family.brief = Brief { allowance: is_descents_turn.into(), ..brief.clone() });
    }

    /// A crew's last batch may go past its share.
    pub(super) fn most_evaluations_in_a_round(&self, space: &Space) -> usize {
        let lanes: usize = self.families.iter().map(Family::lanes).sum();
        let shares = self.work(space).map(|work| self.shares(work, space));
        let largest = if shares.is_some() { Portfolio::largest_possible_batch } else { Portfolio::largest_batch };
        let batches = self.evolutions.iter().map(|evolution| largest(&evolution.portfolio, space));
        let last_batches = lanes * Descent::largest_batch(&space.terrain) + batches.sum::<usize>();
        last_batches
            + shares
                .map_or(0, |shares| shares.steps as usize * lanes + shares.evolutions * shares.credit.ceil() as usize)
    }
}
