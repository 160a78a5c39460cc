//! Counts the minima that descents have found, to tell when more starts are unlikely to find a better one.

use super::finding::{Finding, Minimum};
use super::starts::Move;
use crate::algorithms::portable::Ending;
use crate::outcome::Score;
use serde::{Deserialize, Serialize};

/// Past this many, a new minimum is counted as seen once, and not listed.
const MOST_LISTED: usize = 1024;
/// The most confirmations of one minimum.
const MOST_CONFIRMATIONS: u32 = 4;
/// Minima that differ by less than this many times the precision that they were found to are one.
const BLUR: f64 = 100.0;

#[derive(Default, Serialize, Deserialize)]
pub struct Census {
    pub best: Option<Minimum>,
    /// Whether the test of optimality has held at the best minimum.
    pub is_optimal: bool,
    /// Whether it has held for a confirmation. A descent from far away can pass it only because its start was steep.
    pub is_confirmed: bool,
    /// The confirmations of the best minimum that have been begun.
    pub confirmations: u32,
    /// The descents that have ended, and of those the ones from fresh starts.
    pub ended: u64,
    pub fresh: u64,
    /// The fresh starts that had ended when the best minimum was found.
    pub fresh_at_gain: u64,
    /// The fresh starts that have reached it since.
    at_best: u64,
    /// The fresh starts that found no slope, or got stuck on one.
    pub fruitless: u64,
    /// The minima that fresh starts have found, in order, each with whether it has been found again.
    listed: Vec<(Score, bool)>,
    seen_once: u64,
    /// The families that have ended, and those of them that had reached the best minimum.
    pub families: u64,
    pub agreeing: u64,
}

impl Census {
    pub fn best_score(&self) -> Option<Score> {
        self.best.as_ref().map(|best| best.finding.score)
    }

    /// Takes a point that may be the best, and says whether it is a real gain.
    pub fn offer(&mut self, minimum: Minimum) -> bool {
        let finding = minimum.finding;
        if finding.score == Score::WORST {
            return false;
        }
        let is_gain = self.best.as_ref().is_none_or(|best| finding.beats(&best.finding));
        let is_refinement = finding.origin == Move::Confirm && finding.ending != Ending::Flat;
        if is_gain {
            self.is_optimal = false;
            self.is_confirmed = false;
            self.agreeing = 0;
            self.at_best = 0;
            self.fresh_at_gain = self.fresh;
            // A confirmation that gains must be confirmed in turn, but not for ever.
            self.confirmations = if is_refinement { self.confirmations } else { 0 };
        }
        let best = self.best.take().filter(|best| best.finding.score <= finding.score);
        let is_level = best.as_ref().is_none_or(|best| finding.is_level_with(&best.finding));
        // Around 0 there is always a finer scale, so a confirmation that finds nothing better there is enough.
        let is_last_word = is_refinement && (!is_gain || self.confirmations >= MOST_CONFIRMATIONS);
        let is_fine_enough = finding.is_resolved || is_last_word;
        let has_passed =
            is_level && finding.ending == Ending::Optimal && is_fine_enough && finding.score.violation == 0.0;
        self.is_optimal |= has_passed;
        self.is_confirmed |= has_passed && is_last_word;
        self.best = best.or(Some(minimum));
        is_gain
    }

    pub fn wants_confirmation(&self, is_frugal: bool) -> bool {
        let most = |best: &Minimum| if best.finding.ending == Ending::Flat { 1 } else { MOST_CONFIRMATIONS };
        let is_trusted = if is_frugal { self.is_optimal } else { self.is_confirmed };
        !is_trusted && self.best.as_ref().is_some_and(|best| self.confirmations < most(best))
    }

    /// `precision` is the share of its lag to which the minimum was found.
    pub fn count(&mut self, finding: &Finding, precision: f64) {
        self.ended += 1;
        if !finding.origin.is_fresh() {
            return;
        }
        self.fresh += 1;
        self.at_best += u64::from(self.best.as_ref().is_some_and(|best| finding.is_level_with(&best.finding)));
        let is_infeasible = finding.score.violation > 0.0;
        if finding.ending == Ending::Flat || (finding.ending == Ending::Stalled && !is_infeasible) {
            self.fruitless += 1;
            return;
        }
        let lag = if is_infeasible {
            1e3 * finding.score.violation
        } else {
            self.best_score().map_or(0.0, |best| finding.score.distance(best))
        };
        let tolerance = (BLUR * precision * lag).max(if is_infeasible { 0.0 } else { 4.0 * finding.resolution });
        let place = self.listed.partition_point(|(score, _)| *score < finding.score);
        let neighbours = place.saturating_sub(1)..self.listed.len().min(place + 1);
        match self.listed[neighbours].iter_mut().find(|(score, _)| score.distance(finding.score) <= tolerance) {
            Some((_, is_repeated)) => self.seen_once -= u64::from(!std::mem::replace(is_repeated, true)),
            None => {
                self.seen_once += 1;
                if self.listed.len() < MOST_LISTED {
                    self.listed.insert(place, (finding.score, false));
                }
            }
        }
    }

    pub fn count_family(&mut self, legacy: &Finding) {
        self.families += 1;
        self.agreeing += u64::from(self.best.as_ref().is_some_and(|best| legacy.is_level_with(&best.finding)));
    }

    /// Good and Turing's estimate of the chance that a fresh start ends somewhere new.
    pub fn chance_of_news(&self) -> f64 {
        (self.seen_once + self.fruitless) as f64 / self.fresh.max(1) as f64
    }

    /// The share of the fresh starts since the best minimum was found that have ended elsewhere.
    pub fn share_astray(&self) -> f64 {
        1.0 - self.at_best as f64 / (self.fresh - self.fresh_at_gain).max(1) as f64
    }

    /// Whether the starts so far have all ended alike.
    pub fn is_unanimous(&self) -> bool {
        self.listed.len() <= 1 && self.fruitless == 0
    }

    /// Whether slopes are of little use on this problem.
    pub fn is_rough(&self) -> bool {
        2 * self.fruitless > self.fresh
    }
}
