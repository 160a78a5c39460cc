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
/// A lane may take this many times the steps of a typical descent in a round, and at least so many. Most descents then
/// begin and end in one round, and few lanes wait long for the rest.
const TYPICAL_DESCENTS: f64 = 1.5;
const FEWEST_STEPS: f64 = 16.0;
/// The most work in a round of up to [`MOST_CREWS`], since nothing stops a search within one.
const MOST_WORK_A_ROUND: f64 = 2e8;
/// A round of a portfolio that leads adds about this share to the work so far, and at most so many steps' worth.
const ROUND_GROWTH: f64 = 0.1;
const MOST_STEPS_WORTH: f64 = 64.0;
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
    /// The lanes that there should be once so many descents have ended.
    pub(super) fn lanes_after(&self, ended: u64, space: &Space) -> usize {
        let (Some(work), None, None) = (self.work(space), self.solver, self.population) else {
            return self.population.unwrap_or(1);
        };
        let ended = ended as usize;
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
        let lanes = self.lanes_after(self.census.ended, space);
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

    /// As many as would finish the survey, if it is under way. It may be all that the search needs.
    fn families_for_the_survey(&self, space: &Space) -> Option<usize> {
        let starts = self.survey_size(space).checked_sub(self.census.fresh).filter(|starts| *starts > 0)?;
        Some((starts as f64 / FRESH_SHARES[0] / LANES as f64).ceil() as usize)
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
            None => self.families_for_the_survey(space).unwrap_or(MOST_CREWS).min(MOST_CREWS - evolutions),
        };
        let families = families.clamp(1, self.families.len());
        let under_way = self.families.iter().flat_map(Family::scores).count();
        let typical = (self.spent.descending as f64 / (self.census.ended as f64 + 0.5 * under_way as f64)).max(1.0);
        let crews = (families + evolutions).min(MOST_CREWS) as f64;
        let affordable = (MOST_WORK_A_ROUND / crews / work.family_step()).max(1.0);
        // The first round only evaluates the starts, so that a search which fails soon after has a best point to give.
        let wanted = if self.spent.descending == 0 { 1.0 } else { (TYPICAL_DESCENTS * typical).max(FEWEST_STEPS) };
        let steps = wanted.min(affordable).floor();
        let grown = (ROUND_GROWTH * self.spent.work / crews / work.family_step()).min(MOST_STEPS_WORTH);
        let steps_worth = typical.max(if is_favoured { grown } else { 1.0 }).min(affordable);
        let families_worth = match is_favoured {
            true => (LEADING_SHARE as f64 / evolutions.max(1) as f64).max(1.0),
            false => families as f64 / (MOST_CREWS - 1) as f64,
        };
        let credit = families_worth * steps_worth * work.family_step() / work.evolved_point;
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
            let allowance = if number < shares.families { shares.steps } else { 0 };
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
