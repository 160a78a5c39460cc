//! Restarts CMA-ES in several regimes, and shares the evaluations between them and L-SHADE.
//!
//! Nothing here depends on the budget, so a short search is the beginning of a long one.

use super::chart::{Chart, Ruler, Space};
use super::cma::{Cma, ranking};
use super::dice::Dice;
use super::progress::{Ending, Progress};
use super::recipe::{Recipe, Restarts};
use super::shade::Shade;
use super::sweep::Sweep;
use crate::sampler::FINALISTS;
use crate::score::Score;
use serde::{Deserialize, Serialize};

/// The first step, as a share of each range.
const FIRST_STEP: f64 = 0.2;
const POLISHING_STEP: f64 = 1e-4;
const MOST_DOUBLINGS: u32 = 9;
/// No batch has more coordinates than this, unless the population is set.
const MOST_COORDINATES: usize = 1 << 22;
/// A larger population averages noise away.
const NOISY_LAMBDA: usize = 4;
/// L-SHADE's first run has this many members and evaluations for each variable. Later ones are longer.
const SHADE_MEMBERS: usize = 18;
const SHADE_EVALUATIONS: u64 = 3000;
/// With no budget, the search goes on for this many evaluations for each variable after its last real gain, at least.
const PATIENCE: u64 = 10_000;
/// It ends at ten times that, or here.
const MOST_EVALUATIONS: u64 = 2_000_000;
/// A gain is real if some coordinate moves by more than this share of itself.
const REAL_MOVE: f64 = 1e-4;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
enum Regime {
    /// Twice the population each time.
    Large,
    /// A small population with a small step.
    Small,
    /// On the logarithmic chart.
    Scaled,
    /// From the best point, with steps relative to its coordinates.
    Polish,
    Shade,
    Sweep,
}

#[derive(Clone, Serialize, Deserialize)]
struct Attempt {
    regime: Regime,
    chart: Chart,
    cma: Cma,
    progress: Progress,
}

#[derive(Clone, Serialize, Deserialize)]
struct Incumbent {
    coordinates: Vec<f64>,
    score: Score,
    /// Who found its basin, and on which chart.
    finder: (Regime, Chart),
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Portfolio {
    recipe: Recipe,
    least_batch: usize,
    /// Where the first run begins, and with what share of each range as its step.
    start: Option<(Vec<f64>, Option<f64>)>,
    attempt: Option<Attempt>,
    shade: Option<(Chart, Shade)>,
    sweep: Option<Sweep>,
    /// The evaluations and the finished runs of each regime.
    spent: [u64; 6],
    finished: [u32; 6],
    is_shades_turn: bool,
    incumbent: Option<Incumbent>,
    wants_polish: bool,
    /// The evaluations up to the last real gain, and the point that it reached.
    last_gain: (u64, Vec<f64>),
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
        Portfolio {
            // The other regimes keep the best draw, lucky or not.
            recipe: if is_noisy && recipe != Recipe::CmaEs(Restarts::Never) {
                Recipe::CmaEs(Restarts::Ipop)
            } else {
                recipe
            },
            least_batch: population
                .unwrap_or(Cma::usual_lambda(space.dims()) * if is_noisy { NOISY_LAMBDA } else { 1 }),
            start,
            attempt: None,
            shade: None,
            sweep: None,
            spent: [0; 6],
            finished: [0; 6],
            is_shades_turn: false,
            incumbent: None,
            wants_polish: false,
            last_gain: (0, Vec::new()),
            centres: Vec::new(),
        }
    }

    /// A bound on the next batch.
    pub fn largest_batch(&self) -> usize {
        if let Some(sweep) = &self.sweep {
            return sweep.batch();
        }
        let of_shade = self
            .shade
            .as_ref()
            .map_or(if self.recipe == Recipe::Auto { usize::MAX } else { 0 }, |(_, shade)| shade.size());
        self.attempt.as_ref().map_or(usize::MAX, |attempt| attempt.cma.lambda).max(of_shade)
    }

    fn capped(&self, batch: usize, space: &Space) -> usize {
        batch.min(MOST_COORDINATES / space.dims()).max(self.least_batch)
    }

    fn total(&self) -> u64 {
        self.spent.iter().sum()
    }

    /// A regime's share of the evaluations. Whatever found the best basin gets more.
    fn share(&self, regime: Regime) -> f64 {
        let finder = self.incumbent.as_ref().map(|incumbent| incumbent.finder);
        match (self.recipe, regime) {
            (_, Regime::Large) => 1.0,
            (Recipe::CmaEs(Restarts::Bipop), Regime::Small) => 1.0,
            (Recipe::Auto, Regime::Small) => 0.5,
            (Recipe::Auto, Regime::Scaled) if finder.is_some_and(|(_, chart)| chart == Chart::Logarithmic) => 1.0,
            (Recipe::Auto, Regime::Scaled) => 0.1,
            (Recipe::Auto, Regime::Shade) => 0.7,
            _ => 0.0,
        }
    }

    pub fn ask(&mut self, space: &Space, dice: &mut Dice) -> Vec<f64> {
        if let Some(sweep) = &self.sweep {
            return sweep.ask(&space.rulers(Chart::Plain));
        }
        let shares: f64 =
            [Regime::Large, Regime::Small, Regime::Scaled, Regime::Shade].map(|regime| self.share(regime)).iter().sum();
        // The first run of CMA-ES has the search to itself, since it is often all that is needed.
        let is_owed =
            (self.spent[Regime::Shade as usize] as f64) < self.total() as f64 * self.share(Regime::Shade) / shares;
        let is_polishing =
            self.wants_polish || self.attempt.as_ref().is_some_and(|attempt| attempt.regime == Regime::Polish);
        self.is_shades_turn =
            is_owed && self.finished[Regime::Large as usize] > 0 && !(is_polishing && self.shade.is_none());
        if self.is_shades_turn {
            let run = self.shade.take().unwrap_or_else(|| self.new_shade(space));
            let (chart, shade) = self.shade.insert(run);
            return shade.ask(&space.rulers(*chart), dice);
        }
        let attempt = self.attempt.take().unwrap_or_else(|| self.new_attempt(space, dice));
        let Attempt { cma, chart, .. } = self.attempt.insert(attempt);
        cma.ask(&space.rulers(*chart), dice)
    }

    fn new_shade(&self, space: &Space) -> (Chart, Shade) {
        let (dims, finished) = (space.dims(), self.finished[Regime::Shade as usize]);
        let growth = 1 << (finished / 2).min(MOST_DOUBLINGS);
        let sizes = [self.capped((SHADE_MEMBERS * dims).clamp(40, 500) * growth, space), self.least_batch];
        let chart = if finished % 2 == 1 { Chart::Logarithmic } else { Chart::Plain };
        (chart, Shade::new(sizes, (SHADE_EVALUATIONS * (dims * growth) as u64).max(100 * self.least_batch as u64)))
    }

    fn new_attempt(&mut self, space: &Space, dice: &mut Dice) -> Attempt {
        let debt = |regime: &Regime| {
            if self.share(*regime) > 0.0 {
                self.spent[*regime as usize] as f64 / self.share(*regime)
            } else {
                f64::INFINITY
            }
        };
        let next =
            [Regime::Large, Regime::Small, Regime::Scaled].into_iter().min_by(|a, b| debt(a).total_cmp(&debt(b)));
        let polished = self.incumbent.as_ref().filter(|_| std::mem::take(&mut self.wants_polish));
        let regime = if polished.is_some() { Regime::Polish } else { next.unwrap_or(Regime::Large) };
        let chart = if matches!(regime, Regime::Scaled | Regime::Polish) { Chart::Logarithmic } else { Chart::Plain };
        let doublings = f64::from(self.finished[Regime::Large as usize].min(MOST_DOUBLINGS));
        let (doublings, mut step) = match regime {
            Regime::Large => (doublings, FIRST_STEP),
            Regime::Small => ((doublings - 1.0) * dice.uniform().powi(2), FIRST_STEP * 0.01f64.powf(dice.uniform())),
            Regime::Scaled => (doublings * dice.uniform(), FIRST_STEP * 0.1f64.powf(dice.uniform())),
            Regime::Polish | Regime::Shade | Regime::Sweep => (1.0, POLISHING_STEP),
        };
        let (rulers, mut origin) = (space.rulers(chart), polished.map(|incumbent| incumbent.coordinates.clone()));
        if let Some((start, spread)) = self.start.take() {
            (origin, step) = (Some(start), spread.map_or(step, |spread| (spread / 2.0).clamp(1e-9, FIRST_STEP)));
        }
        let mean = match origin {
            Some(origin) => {
                rulers.iter().zip(origin).map(|(ruler, coordinate)| ruler.unfold(ruler.mark(coordinate))).collect()
            }
            None => rulers.iter().map(|ruler| ruler.low + (0.1 + 0.8 * dice.uniform()) * ruler.width()).collect(),
        };
        let lambda = self.capped((self.least_batch as f64 * doublings.exp2()) as usize, space);
        let steps = rulers.iter().map(Ruler::width).map(|width| step * width).collect();
        Attempt { regime, chart, cma: Cma::new(lambda, mean, steps, space.epsilon), progress: Progress::default() }
    }

    pub fn tell(&mut self, space: &Space, coordinates: &[f64], scores: &[Score], dice: &mut Dice) {
        let order = ranking(scores);
        let (best, median) = (scores[order[0]], scores[order[order.len() / 2]]);
        let finder = match (&self.shade, &self.attempt) {
            _ if self.sweep.is_some() => (Regime::Sweep, Chart::Plain),
            (Some((chart, _)), _) if self.is_shades_turn => (Regime::Shade, *chart),
            (_, attempt) => {
                attempt.as_ref().map(|attempt| (attempt.regime, attempt.chart)).expect("a batch is asked for first")
            }
        };
        self.spent[finder.0 as usize] += scores.len() as u64;
        self.consider(space, &coordinates[order[0] * space.dims()..][..space.dims()], best, finder);
        let rival = self.incumbent.as_ref().map_or(Score::WORST, |incumbent| incumbent.score);
        let ending = match (&mut self.shade, &mut self.attempt) {
            _ if self.sweep.is_some() => {
                self.sweep.iter_mut().for_each(|sweep| sweep.tell(coordinates, scores));
                self.sweep.take_if(|sweep| sweep.is_over(&space.rulers(Chart::Plain))).map(|_| Ending::Unfinished)
            }
            (Some((_, shade)), _) if self.is_shades_turn => {
                shade.tell(scores, dice);
                self.shade.take_if(|(_, shade)| shade.is_over(space.epsilon)).map(|_| Ending::Unfinished)
            }
            (_, Some(Attempt { cma, chart, progress, .. })) => {
                let (rulers, n) = (space.rulers(*chart), space.dims());
                cma.tell(&rulers, &order);
                progress.add(best, median);
                let is_overdue =
                    cma.generation as f64 > 300.0 + 150.0 * (n as f64 + 3.0).powi(2) / (cma.lambda as f64).sqrt();
                let ending = cma.has_converged(&rulers, space.epsilon).then_some(Ending::Converged);
                let ending = ending.or((cma.is_degenerate() || is_overdue).then_some(Ending::Unfinished));
                let ending = ending.or_else(|| progress.ending((30 * n).div_ceil(cma.lambda), rival, space.epsilon));
                if ending.is_some() {
                    self.centres.insert(0, cma.centre(&rulers));
                    self.centres.truncate(FINALISTS / 2);
                    self.attempt = None;
                }
                ending
            }
            _ => None,
        };
        if let Some(ending) = ending {
            self.finished[finder.0 as usize] += 1;
            // Only a run that has just taken the lead, and did not finish the job, is worth polishing.
            let leads = self.incumbent.as_ref().is_some_and(|incumbent| {
                incumbent.finder == finder && (finder.0 == Regime::Sweep || incumbent.score.is_level_with(best, 1e-3))
            });
            self.wants_polish |= self.recipe == Recipe::Auto && ending == Ending::Unfinished && leads;
            if self.recipe == Recipe::Auto && self.finished[Regime::Sweep as usize] == 0 {
                let sweep = self
                    .incumbent
                    .as_ref()
                    .map(|best| Sweep::new(best.coordinates.clone(), best.score, self.least_batch));
                self.sweep = sweep.filter(|sweep| sweep.batch() <= MOST_COORDINATES / space.dims());
            }
        }
    }

    fn consider(&mut self, space: &Space, coordinates: &[f64], score: Score, mut finder: (Regime, Chart)) {
        let known = self.incumbent.as_ref();
        if known.is_some_and(|known| known.score <= score) {
            return;
        }
        let (rulers, earlier) = (space.rulers(Chart::Plain), &self.last_gain.1);
        let has_moved = |dim: usize| {
            (coordinates[dim] - earlier[dim]).abs()
                > REAL_MOVE * coordinates[dim].abs().clamp(1e-8 * rulers[dim].width(), rulers[dim].width())
        };
        let is_real = known
            .is_none_or(|known| !known.score.is_level_with(score, space.epsilon) && (0..space.dims()).any(has_moved));
        if let Some(known) = known.filter(|_| !is_real || finder.0 == Regime::Polish) {
            finder = known.finder;
        }
        if is_real {
            self.last_gain = (self.total(), coordinates.to_vec());
        }
        self.incumbent = Some(Incumbent { coordinates: coordinates.to_vec(), score, finder });
    }

    /// Whether the search should end by itself.
    pub fn is_settled(&self, space: &Space, has_budget: bool) -> bool {
        let (total, patience) =
            (self.total(), (PATIENCE * space.dims().max(3) as u64).max(500 * self.least_batch as u64));
        let is_idle = total - self.last_gain.0 >= patience.max(self.last_gain.0)
            || total >= (10 * patience).min(MOST_EVALUATIONS.max(patience / 5));
        let has_had_its_run =
            self.recipe == Recipe::CmaEs(Restarts::Never) && self.finished[Regime::Large as usize] > 0;
        has_had_its_run || (!has_budget && (is_idle || space.is_a_point))
    }

    /// The means of the latest runs, which noise has not chosen.
    pub fn finalists(&self, space: &Space) -> impl Iterator<Item = Vec<f64>> {
        let current = self.attempt.as_ref().map(|attempt| attempt.cma.centre(&space.rulers(attempt.chart)));
        current.into_iter().chain(self.centres.iter().cloned())
    }
}
