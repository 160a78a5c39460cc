//! When a search with no budget ends.

use super::Team;
use crate::algorithms::descents::family::Family;
use crate::algorithms::descents::finding::Finding;
use crate::algorithms::host::Space;
use crate::algorithms::portfolio::{most_evaluations, patience};
use crate::outcome::Stop;

/// A search makes as many fresh starts as this much work pays for, within these limits, before it trusts them.
const WORK_OF_A_SURVEY: f64 = 4e6;
const FRESH_STARTS: [f64; 2] = [24.0, 256.0];
/// The minima have all been seen once a fresh start has less than this chance of finding another.
const LITTLE_NEWS: f64 = 0.03;
/// Where there are too many to see them all, a search does at least this much work.
const LEAST_WORK_AMONG_MANY: f64 = 2e8;
/// FASI's own limit, where it knows the work.
const MOST_WORK: f64 = 7e9;

impl Team {
    pub(super) fn stop(&self, space: &Space) -> Option<Stop> {
        let is_spent = self.spent.descending + self.spent.evolving >= most_evaluations(space, self.population)
            || (self.spent.work >= MOST_WORK && self.census.fresh as f64 >= FRESH_STARTS[0]);
        if space.is_a_point {
            Some(Stop::Converged)
        } else if !self.is_unsettled() && self.has_stopped_gaining(space) {
            Some(if self.census.is_optimal { Stop::Converged } else { Stop::Effort })
        } else {
            is_spent.then_some(Stop::Effort)
        }
    }

    /// The fresh starts that must have ended before their agreement counts.
    pub(super) fn survey_size(&self, space: &Space) -> u64 {
        let affordable =
            self.work(space).map_or(0.0, |_| WORK_OF_A_SURVEY * self.census.ended as f64 / self.spent.work.max(1.0));
        affordable.clamp(FRESH_STARTS[0], FRESH_STARTS[1]) as u64
    }

    /// Whether a descent that is still under way has gone below the best minimum.
    pub(super) fn is_overtaken(&self) -> bool {
        let Some(best) = self.census.best.as_ref().map(|best| best.finding) else { return false };
        let mut scores = self.families.iter().flat_map(Family::scores);
        scores.any(|score| Finding { score, ..best }.beats(&best))
    }

    /// Whether the best point has yet to be tested.
    fn is_unsettled(&self) -> bool {
        self.is_confirming || self.is_overtaken()
    }

    /// Whether only that test stands between the search and its end.
    pub(super) fn is_awaited(&self, space: &Space) -> bool {
        self.is_unsettled() && !self.is_thrifty && self.has_stopped_gaining(space)
    }

    /// Whether further starts have stopped finding better.
    fn has_stopped_gaining(&self, space: &Space) -> bool {
        let Team { census, spent, spent_at_gain, .. } = self;
        let is_feasible = census.best_score().is_some_and(|best| best.violation == 0.0);
        if self.solver.is_some() {
            return census.fresh >= self.population.unwrap_or(1) as u64
                && (is_feasible || census.fresh as f64 >= FRESH_STARTS[0]);
        }
        let evolved_since = spent.evolving - spent_at_gain.evolving;
        if self.favours_evolution() && evolved_since >= patience(space, self.population).max(spent_at_gain.evolving) {
            return true;
        }
        let has_seen_all = census.fresh
            >= (self.survey_size(space) * if is_feasible { 1 } else { 8 }).max(2 * census.fresh_at_gain)
            && census.chance_of_news() <= LITTLE_NEWS
            && !self.is_evolution_ahead;
        // Families are independent, so many that end alike say more than one that hops for long.
        let is_agreed = (census.agreeing >= 12 && 4 * census.agreeing >= 3 * census.families)
            || (census.agreeing >= 8 && census.families >= 100);
        let has_tried_enough = self.work(space).is_none() || spent.work >= LEAST_WORK_AMONG_MANY;
        has_seen_all
            || (is_agreed && has_tried_enough && !census.is_rough() && spent.descending >= 2 * spent_at_gain.descending)
    }
}
