//! Restarts CMA-ES in several regimes, and for `Auto` runs the other searchers between them.
//!
//! Nothing here depends on the budget, so a short search is the beginning of a long one.

use super::attempt::{Attempt, most_generations};
use super::chart::{Chart, Ruler, Space};
use super::cma::{Cma, ranking};
use super::descent::Descent;
use super::dice::Dice;
use super::ledger::{Ledger, Regime};
use super::progress::Ending;
use super::recipe::{Recipe, Restarts};
use super::shade::Shade;
use super::sweep::Sweep;
use crate::Stop;
use crate::race::FINALISTS;
use crate::score::Score;
use serde::{Deserialize, Serialize};

/// The first step, as a share of each range.
const FIRST_STEP: f64 = 0.2;
const RESTART_STEP: f64 = 0.15;
const SMALL_STEPS: [f64; 2] = [0.07, 0.0014];
const POLISHING_STEP: f64 = 1e-4;
const MOST_DOUBLINGS: u32 = 9;
/// No batch has more coordinates than this, unless the population is set.
const MOST_COORDINATES: usize = 1 << 22;
/// A descent keeps a matrix of this size squared.
const MOST_TO_DESCEND: usize = 500;
/// A larger population averages noise away.
const NOISY_LAMBDA: usize = 4;
/// L-SHADE's first run has this many members and evaluations for each variable. Later ones are longer.
const SHADE_MEMBERS: usize = 4;
const SHADE_EVALUATIONS: u64 = 700;
/// With no budget, the search goes on for this many evaluations for each variable after its last real gain, at least.
const PATIENCE: u64 = 10_000;
/// It ends at ten times that, or here.
const MOST_EVALUATIONS: u64 = 2_000_000;

/// A run that has the search to itself, but for L-SHADE's turns.
#[derive(Clone, Serialize, Deserialize)]
enum Searcher {
    Cma(Box<Attempt>),
    /// With the best score when it began.
    Descent(Box<Descent>, Score),
    Sweep(Sweep),
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Portfolio {
    ledger: Ledger,
    least_batch: usize,
    /// Where the first run begins, and with what share of each range as its step.
    start: Option<(Vec<f64>, Option<f64>)>,
    current: Option<((Regime, Chart), Searcher)>,
    shade: Option<(Chart, Shade)>,
    is_shades_turn: bool,
    wants_polish: bool,
    /// Where the latest runs of CMA-ES ended.
    centres: Vec<Vec<f64>>,
}

impl Portfolio {
    pub fn new(
        recipe: Recipe,
        space: &Space,
        population: Option<usize>,
        is_noisy: bool,
        start: Option<(Vec<f64>, Option<f64>)>,
    ) -> Portfolio {
        // The other regimes keep the best draw, lucky or not.
        let recipe =
            if is_noisy && recipe != Recipe::CmaEs(Restarts::Never) { Recipe::CmaEs(Restarts::Ipop) } else { recipe };
        // A descent's batches are small, whatever is asked for.
        let descends = population.is_none() && space.dims() <= MOST_TO_DESCEND;
        Portfolio {
            ledger: Ledger::new(recipe, descends),
            least_batch: population
                .unwrap_or(Cma::usual_lambda(space.dims()) * if is_noisy { NOISY_LAMBDA } else { 1 }),
            start,
            current: None,
            shade: None,
            is_shades_turn: false,
            wants_polish: false,
            centres: Vec::new(),
        }
    }

    /// A bound on the next batch.
    pub fn largest_batch(&self, space: &Space) -> usize {
        let of_shade = self.shade.as_ref().map_or(usize::MAX, |(_, shade)| shade.size());
        match self.current.as_ref().map(|(_, searcher)| searcher) {
            _ if self.is_shades_turn => of_shade,
            Some(Searcher::Cma(attempt)) => attempt.batch(),
            Some(Searcher::Descent(..)) => space.dims() + 3,
            Some(Searcher::Sweep(sweep)) => sweep.batch(),
            None => usize::MAX,
        }
    }

    fn capped(&self, batch: usize, space: &Space) -> usize {
        batch.min(MOST_COORDINATES / space.dims()).max(self.least_batch)
    }

    pub fn ask(&mut self, space: &Space, dice: &mut Dice) -> Vec<f64> {
        if self.is_shades_turn {
            let run = self.shade.take().unwrap_or_else(|| self.new_shade(space));
            let (chart, shade) = self.shade.insert(run);
            return shade.ask(&space.rulers(*chart), dice);
        }
        let current = self.current.take().unwrap_or_else(|| self.new_run(space, dice));
        match &mut self.current.insert(current).1 {
            Searcher::Cma(attempt) => attempt.ask(space, dice),
            Searcher::Descent(descent, _) => descent.ask(&space.rulers(Chart::Plain)),
            Searcher::Sweep(sweep) => sweep.ask(&space.rulers(Chart::Plain)),
        }
    }

    fn new_shade(&self, space: &Space) -> (Chart, Shade) {
        let (dims, finished) = (space.dims(), self.ledger.runs(Regime::Shade));
        let growth = 1 << (finished / 2).min(MOST_DOUBLINGS);
        let sizes = [self.capped((SHADE_MEMBERS * dims).clamp(40, 500) * growth, space), self.least_batch];
        let chart = if finished % 2 == 1 { Chart::Logarithmic } else { Chart::Plain };
        (chart, Shade::new(sizes, (SHADE_EVALUATIONS * (dims * growth) as u64).max(100 * self.least_batch as u64)))
    }

    fn new_run(&mut self, space: &Space, dice: &mut Dice) -> ((Regime, Chart), Searcher) {
        let wants_sweep = self.ledger.recipe == Recipe::Auto && self.ledger.runs(Regime::Sweep) == 0;
        let best = self.ledger.incumbent.as_ref().filter(|_| wants_sweep);
        let sweep = best.map(|best| Sweep::new(best.coordinates.clone(), best.score, self.least_batch));
        if let Some(sweep) = sweep.filter(|sweep| sweep.batch() <= MOST_COORDINATES / space.dims()) {
            return ((Regime::Sweep, Chart::Plain), Searcher::Sweep(sweep));
        }
        let regime = if std::mem::take(&mut self.wants_polish) { Regime::Polish } else { self.ledger.next() };
        let chart = if matches!(regime, Regime::Scaled | Regime::Polish) { Chart::Logarithmic } else { Chart::Plain };
        let searcher = if regime == Regime::Descent {
            let position = (0..space.dims()).map(|_| dice.uniform()).collect();
            Searcher::Descent(Box::new(Descent::new(position, space.epsilon)), self.ledger.best_score())
        } else {
            let cma = self.new_cma((regime, chart), space, dice);
            Searcher::Cma(Box::new(Attempt::new(chart, cma, self.ledger.best_score(), self.least_batch)))
        };
        ((regime, chart), searcher)
    }

    fn new_cma(&mut self, (regime, chart): (Regime, Chart), space: &Space, dice: &mut Dice) -> Cma {
        let runs = f64::from(self.ledger.runs(Regime::Large));
        // In `Auto`, other regimes do the work of the smaller populations.
        let doublings = if self.ledger.recipe == Recipe::Auto && runs > 0.0 { 2.0 + 0.8 * runs } else { runs }
            .min(MOST_DOUBLINGS.into());
        let (mut doublings, mut step) = match regime {
            Regime::Large => (doublings, if runs == 0.0 { FIRST_STEP } else { RESTART_STEP }),
            Regime::Small => (
                (doublings - 1.0) * dice.uniform().powi(2),
                SMALL_STEPS[0] * (SMALL_STEPS[1] / SMALL_STEPS[0]).powf(dice.uniform()),
            ),
            Regime::Scaled => (doublings * dice.uniform(), FIRST_STEP * 0.1f64.powf(dice.uniform())),
            _ => (1.0, POLISHING_STEP),
        };
        let mut origin =
            self.ledger.incumbent.as_ref().filter(|_| regime == Regime::Polish).map(|best| best.coordinates.clone());
        // Most wide bounds are ten or a hundred times too wide, and not a million.
        let is_near_the_bounds = regime == Regime::Scaled && !self.ledger.runs(regime).is_multiple_of(3);
        if is_near_the_bounds {
            let zoom = 0.01f64.powf(dice.uniform());
            let shrunk =
                |ruler: &Ruler| (zoom * (ruler.low + dice.uniform() * ruler.width())).clamp(ruler.low, ruler.high);
            (origin, step, doublings) = (Some(space.rulers(Chart::Plain).iter().map(shrunk).collect()), 0.03, 1.0);
        }
        if let Some((start, spread)) = self.start.take() {
            (origin, step) = (Some(start), spread.map_or(step, |spread| (spread / 2.0).clamp(1e-9, FIRST_STEP)));
        }
        let rulers = space.rulers(chart);
        let mean = match origin {
            Some(origin) => {
                rulers.iter().zip(origin).map(|(ruler, coordinate)| ruler.unfold(ruler.mark(coordinate))).collect()
            }
            None => rulers.iter().map(|ruler| ruler.low + (0.1 + 0.8 * dice.uniform()) * ruler.width()).collect(),
        };
        let lambda = self.capped((self.least_batch as f64 * doublings.exp2()) as usize, space);
        Cma::new(lambda, mean, rulers.iter().map(Ruler::width).map(|width| step * width).collect(), space.epsilon)
    }

    pub fn tell(&mut self, space: &Space, coordinates: &[f64], scores: &[Score], dice: &mut Dice) {
        let order = ranking(scores);
        let (point, best) = (&coordinates[order[0] * space.dims()..][..space.dims()], scores[order[0]]);
        let (finder, ending) = match (&mut self.shade, &mut self.current) {
            (Some((chart, shade)), _) if self.is_shades_turn => {
                self.ledger.enter(space, (Regime::Shade, *chart), scores.len(), point, best);
                shade.tell(scores, dice);
                ((Regime::Shade, *chart), shade.is_over(space.epsilon).then_some(Ending::Unfinished))
            }
            (_, current) => {
                let (finder, searcher) = current.as_mut().expect("a batch is asked for first");
                self.ledger.enter(space, *finder, scores.len(), point, best);
                let rival = self.ledger.best_score();
                let ending = match searcher {
                    Searcher::Cma(attempt) => attempt.tell(space, scores, &order, rival),
                    Searcher::Descent(descent, to_beat) => {
                        descent.tell(scores);
                        let is_known = rival == *to_beat && self.ledger.rediscovers(space, point);
                        (is_known || descent.is_over(rival)).then_some(Ending::Unfinished)
                    }
                    Searcher::Sweep(sweep) => {
                        sweep.tell(coordinates, scores);
                        sweep.is_over(&space.rulers(Chart::Plain)).then_some(Ending::Unfinished)
                    }
                };
                (*finder, ending)
            }
        };
        if let Some(ending) = ending {
            self.end_run(space, finder, ending, best);
        }
        // The first run of CMA-ES and the sweep have the search to themselves, since they are often all that is needed.
        let is_urgent = self.wants_polish || matches!(self.current, Some(((Regime::Polish | Regime::Sweep, _), _)));
        self.is_shades_turn = self.ledger.owes_shade() && self.ledger.runs(Regime::Large) > 0 && !is_urgent;
    }

    /// `last` is the best score of its last batch.
    fn end_run(&mut self, space: &Space, finder: (Regime, Chart), ending: Ending, last: Score) {
        self.ledger.end_run(finder.0, last, space.epsilon);
        let rival = self.ledger.best_score();
        let has_taken_the_lead = match self.current.take_if(|_| !self.is_shades_turn).map(|(_, searcher)| searcher) {
            Some(Searcher::Cma(attempt)) => {
                self.centres.insert(0, attempt.centre(space));
                self.centres.truncate(FINALISTS / 2);
                rival.is_level_with(last, 1e-3)
            }
            Some(Searcher::Descent(_, to_beat)) => rival < to_beat,
            Some(Searcher::Sweep(_)) => true,
            None => self.shade.take().is_some() && rival.is_level_with(last, 1e-3),
        };
        let leads = has_taken_the_lead && self.ledger.incumbent.as_ref().is_some_and(|best| best.finder == finder);
        self.wants_polish |= self.ledger.recipe == Recipe::Auto && ending == Ending::Unfinished && leads;
    }

    /// Why the search should end by itself, if it should.
    pub fn own_stop(&self, space: &Space, has_budget: bool) -> Option<Stop> {
        let (total, last_gain) = (self.ledger.total(), self.ledger.last_gain());
        let patience = (PATIENCE * space.dims().max(3) as u64).max(500 * self.least_batch as u64);
        if self.ledger.recipe == Recipe::CmaEs(Restarts::Never) && self.ledger.runs(Regime::Large) > 0 {
            let generations = total / self.least_batch as u64;
            let was_given_up = generations as f64 > most_generations(space.dims(), self.least_batch);
            Some(if was_given_up { Stop::Effort } else { Stop::Converged })
        } else if has_budget {
            None
        } else if space.is_a_point || total - last_gain >= patience.max(last_gain) {
            Some(Stop::Converged)
        } else {
            (total >= (10 * patience).min(MOST_EVALUATIONS.max(patience / 5))).then_some(Stop::Effort)
        }
    }

    /// The means of the latest runs, which noise has not chosen.
    pub fn finalists(&self, space: &Space) -> impl Iterator<Item = Vec<f64>> {
        let current =
            if let Some((_, Searcher::Cma(attempt))) = &self.current { Some(attempt.centre(space)) } else { None };
        current.into_iter().chain(self.centres.iter().cloned())
    }
}
