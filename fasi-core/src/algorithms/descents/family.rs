//! A crew of descents, one to a lane, that hop from the best minima that they have found together.
//!
//! A lane whose descent ends begins another at once. A family that has stopped gaining forgets its minima and starts again.

use super::choice::{Odds, solver_for};
use super::descent::Descent;
use super::finding::{Finding, Minimum, Rivals};
use super::smooth::Workspace;
use super::starts::{Move, Start};
use crate::algorithms::host::{Answers, BatchRng, Crew, Space, Terrain};
use crate::algorithms::local::Kind;
use crate::outcome::Score;
use crate::problem::Order;
use serde::{Deserialize, Serialize};

/// The most minima that a family hops from.
const KEPT: usize = 8;
/// Minima whose values differ by less than this share of their lag are too alike to keep both.
const ALIKE: f64 = 1e-3;
/// A family starts again after this many descents without a gain, and so many more for each variable.
const PATIENCE: [u64; 2] = [48, 3];

#[derive(Serialize, Deserialize)]
pub struct Family {
    /// These key its generator: the search's seed, its own number, and how often it has asked.
    stream: (u64, u32, u64),
    lanes: Vec<Option<Lane>>,
    /// The best first.
    kept: Vec<Minimum>,
    /// The descents that have ended since it started again, and since its last gain.
    age: u64,
    idle: u64,
    /// How often it has started again.
    generation: u32,
    /// The starts that it has been told to take next.
    errands: Vec<Descent>,
    #[serde(skip)]
    pub brief: Brief,
    #[serde(skip)]
    pub report: Report,
    #[serde(skip)]
    workspace: Workspace,
}

#[derive(Serialize, Deserialize)]
struct Lane {
    descent: Descent,
    generation: u32,
    /// The points of its that are being evaluated.
    #[serde(skip)]
    asked: usize,
}

/// What a family is told for one round.
#[derive(Clone, Default)]
pub struct Brief {
    /// It asks for no more once it has had this many evaluations.
    pub allowance: u64,
    pub best: Option<Score>,
    pub odds: Odds,
    /// The share of its lag to which a minimum behind the best is found.
    pub precision: f64,
    /// Whether the minima are few enough to count, so that every fresh start must be followed to its end.
    pub is_counting: bool,
    /// The solver, if the user has named one.
    pub solver: Option<Kind>,
}

/// What a family has done in one round.
#[derive(Default)]
pub struct Report {
    pub evaluations: u64,
    pub batches: u64,
    /// Each with whether it gained on a family that had minima to hop from.
    pub findings: Vec<(Finding, Option<bool>)>,
    /// The best of those, and any confirmations.
    pub minima: Vec<Minimum>,
    /// What it had reached each time that it started again.
    pub legacies: Vec<Finding>,
}

impl Family {
    pub fn new(seed: u64, number: u32) -> Family {
        Family {
            stream: (seed, number, 0),
            lanes: Vec::new(),
            kept: Vec::new(),
            age: 0,
            idle: 0,
            generation: 0,
            errands: Vec::new(),
            brief: Brief::default(),
            report: Report::default(),
            workspace: Workspace::default(),
        }
    }

    pub fn lanes(&self) -> usize {
        self.lanes.len()
    }

    /// The points that it has just asked for.
    pub fn asked(&self) -> usize {
        self.lanes.iter().flatten().map(|lane| lane.asked).sum()
    }

    /// The best score of each descent that is under way.
    pub fn scores(&self) -> impl Iterator<Item = Score> {
        self.lanes.iter().flatten().map(|lane| lane.descent.score())
    }

    pub fn widen(&mut self, lanes: usize) {
        self.lanes.resize_with(lanes.max(self.lanes.len()), || None);
    }

    /// Has the next free lane take this descent.
    pub fn send(&mut self, descent: Descent) {
        self.errands.push(descent);
    }

    /// Whether it has had enough fresh starts to hop from the best of them.
    fn is_grown(&self) -> bool {
        self.age >= 4.max(self.lanes.len() as u64 / 2) && !self.kept.is_empty()
    }

    fn next_descent(&mut self, terrain: &Terrain, rng: &mut BatchRng) -> Descent {
        self.errands.pop().unwrap_or_else(|| {
            let origin = self.brief.odds.draw(self.is_grown(), rng);
            let start = if origin.is_fresh() {
                Start::fresh(terrain, origin, rng)
            } else {
                let count = self.kept.len();
                let base = rng.below(count);
                let other = (base + 1 + rng.below(count.max(2) - 1)) % count;
                Start::from_known(terrain, origin, &self.kept[base], &self.kept[other], rng)
            };
            Descent::new(terrain, solver_for(terrain, self.brief.solver, rng.uniform()), start)
        })
    }

    fn rivals(&self, origin: Move) -> Rivals {
        let best = self.brief.best.unwrap_or(Score::WORST);
        let worst_kept = self.kept.get(KEPT - 1).filter(|_| !origin.is_fresh() || !self.brief.is_counting);
        let kept = worst_kept.map_or(Score::WORST, |kept| kept.finding.score);
        Rivals { best, kept, precision: self.brief.precision, may_settle: origin != Move::Confirm }
    }

    fn take_in(&mut self, terrain: &Terrain, minimum: Minimum, generation: u32) {
        let finding = minimum.finding;
        let is_own = generation == self.generation && finding.origin != Move::Confirm;
        let has_gained = is_own && self.kept.first().is_none_or(|best| finding.beats(&best.finding));
        self.report.findings.push((finding, (is_own && self.is_grown()).then_some(has_gained)));
        if finding.origin == Move::Confirm || self.brief.best.is_none_or(|best| finding.score < best) {
            self.report.minima.push(minimum.clone());
            self.brief.best = Some(self.brief.best.filter(|best| *best < finding.score).unwrap_or(finding.score));
        }
        if !is_own {
            return;
        }
        self.age += 1;
        self.idle = if has_gained { 0 } else { self.idle + 1 };
        let is_same = |kept: &Minimum| {
            let lag = self.brief.best.map_or(0.0, |best| finding.score.distance(best));
            finding.is_level_with(&kept.finding)
                || finding.score.distance(kept.finding.score) < ALIKE * lag.min(f64::MAX.sqrt())
        };
        if finding.score < Score::WORST {
            match self.kept.iter().position(is_same) {
                Some(same) if finding.score < self.kept[same].finding.score => self.kept[same] = minimum,
                Some(_) => {}
                None => self.kept.push(minimum),
            }
            self.kept.sort_by(|a, b| a.finding.score.order(&b.finding.score));
            self.kept.truncate(KEPT);
        }
        if self.idle >= PATIENCE[0] + PATIENCE[1] * terrain.dims() as u64 {
            self.report.legacies.extend(self.kept.first().map(|best| best.finding));
            self.kept.clear();
            (self.age, self.idle) = (0, 0);
            self.generation += 1;
        }
    }
}

impl Crew for Family {
    fn order(&self, space: &Space) -> Order {
        space.terrain.order()
    }

    fn ask(&mut self, space: &Space, coordinates: &mut Vec<f64>) {
        if self.report.evaluations >= self.brief.allowance {
            return;
        }
        let terrain = &space.terrain;
        let (seed, number, asks) = self.stream;
        let mut rng = BatchRng::of_crew(seed, number, asks);
        self.stream.2 += 1;
        for index in 0..self.lanes.len() {
            let mut lane = self.lanes[index].take().unwrap_or_else(|| Lane {
                descent: self.next_descent(terrain, &mut rng),
                generation: self.generation,
                asked: 0,
            });
            let before = coordinates.len();
            lane.descent.ask(terrain, &mut rng, coordinates);
            lane.asked = (coordinates.len() - before) / terrain.dims();
            self.lanes[index] = Some(lane);
        }
    }

    fn tell(&mut self, space: &Space, mut answers: Answers<'_>) {
        let terrain = &space.terrain;
        self.report.evaluations += answers.len() as u64;
        self.report.batches += 1;
        for index in 0..self.lanes.len() {
            let Some(mut lane) = self.lanes[index].take() else { continue };
            let rivals = self.rivals(lane.descent.origin());
            if lane.descent.tell(terrain, answers.take(lane.asked), &rivals, &mut self.workspace) {
                self.take_in(terrain, lane.descent.into_minimum(), lane.generation);
            } else {
                self.lanes[index] = Some(lane);
            }
        }
    }
}
