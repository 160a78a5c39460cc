//! When a search with no budget ends.

use super::Team;
use crate::algorithms::descents::family::Family;
use crate::algorithms::descents::finding::Finding;
use crate::algorithms::descents::starts::is_vast;
use crate::algorithms::host::Space;
use crate::algorithms::portfolio::most_evaluations;
use crate::outcome::Stop;

/// A search makes as many fresh starts as this much work pays for, within these limits, before it trusts them.
const WORK_OF_A_SURVEY: f64 = 4e6;
const FRESH_STARTS: [f64; 2] = [24.0, 256.0];
/// The minima have all been seen once a fresh start has less than this chance of finding another.
const LITTLE_NEWS: f64 = 0.03;
/// Nor do others matter if no more than this share of the starts miss the best.
const FEW_ASTRAY: f64 = 0.12;
/// Where there are too many to see them all, a search does at least this much work, or this share of its most evaluations.
const LEAST_WORK_AMONG_MANY: f64 = 2e8;
const LEAST_SHARE_OF_EVALUATIONS: f64 = 0.8;
/// The doubt where a range is vast, since most of it is a plateau on which starts agree,
/// and where the best basin is tiny, since that is a sign of others.
const DOUBTS: [f64; 2] = [0.15, 0.5];
/// FASI's own limit, where it knows the work.
const MOST_WORK: f64 = 7e9;

impl Team {
    pub(super) fn stop(&self, space: &Space) -> Option<Stop> {
        let is_spent = self.spent.descending + self.spent.evolving >= most_evaluations(space, self.population)
            || (self.spent.work >= MOST_WORK && self.census.fresh as f64 >= FRESH_STARTS[0]);
        if space.is_a_point {
            Some(Stop::Converged)
        } else if !self.is_unsettled() && self.has_stopped_gaining(space) {
            Some(if self.census.is_confirmed { Stop::Converged } else { Stop::Effort })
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

    /// From 0 to 1, how likely the problem is to have a basin that is too small for a survey to meet.
    fn doubt(&self, space: &Space) -> f64 {
        let least = if space.terrain.extents.iter().any(is_vast) { DOUBTS[0] } else { 0.0 };
        if self.census.is_unanimous() { 0.0 } else { least.max(DOUBTS[1] * self.census.share_astray().powi(4)) }
    }

    /// Whether it has made this share of the least effort for a problem with many minima. A black box owes none.
    fn has_done(&self, share: f64, space: &Space) -> bool {
        let evaluations = (self.spent.descending + self.spent.evolving) as f64;
        self.work(space).is_none()
            || self.spent.work >= share * LEAST_WORK_AMONG_MANY
            || evaluations >= share * LEAST_SHARE_OF_EVALUATIONS * most_evaluations(space, self.population) as f64
    }

    /// Whether further starts have stopped finding better.
    fn has_stopped_gaining(&self, space: &Space) -> bool {
        let Team { census, spent, spent_at_gain, .. } = self;
        let is_feasible = census.best_score().is_some_and(|best| best.violation == 0.0);
        if self.solver.is_some() {
            return census.fresh >= self.population.unwrap_or(1) as u64
                && (is_feasible || census.fresh as f64 >= FRESH_STARTS[0]);
        }
        if self.has_done(1.0, space) && self.favours_evolution(space) && self.has_evolution_dried_up(space) {
            return true;
        }
        let has_seen_all = census.fresh
            >= (self.survey_size(space) * if is_feasible { 1 } else { 8 }).max(2 * census.fresh_at_gain)
            && (census.chance_of_news() <= LITTLE_NEWS || census.share_astray() <= FEW_ASTRAY)
            && !self.is_evolution_ahead
            && self.has_done(self.doubt(space), space);
        // Families are independent, so many that end alike say more than one that hops for long.
        let is_agreed = (census.agreeing >= 12 && 4 * census.agreeing >= 3 * census.families)
            || (census.agreeing >= 8 && census.families >= 100);
        has_seen_all
            || (is_agreed
                && self.has_done(1.0, space)
                && !census.is_rough()
                && spent.descending >= 2 * spent_at_gain.descending)
    }
}
