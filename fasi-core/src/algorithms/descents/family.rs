//! A crew of descents, one to a lane, that hop from the best minima that they have found together.
//!
//! Descents begin only as a round begins, and learn of each other only as it ends, so a device can take all the steps between.
//! A family that has stopped gaining forgets its minima and starts again.

use super::choice::{Odds, solver_for};
use super::descent::Descent;
use super::finding::{Finding, Minimum};
use super::lane::{Lane, Turn};
use super::smooth::Workspaces;
use super::starts::{Move, Start};
use crate::algorithms::host::{Answers, BatchRng, Crew, Space, Terrain, Traveller};
use crate::algorithms::local::Kind;
use crate::algorithms::portable::Rivals;
use crate::outcome::Score;
use crate::problem::Order;
use crate::simd::LANES;
use serde::{Deserialize, Serialize};

/// The most minima that a family hops from.
const KEPT: usize = 8;
/// Minima whose values differ by less than this share of their lag are too alike to keep both.
const ALIKE: f64 = 1e-3;
/// A family starts again after this many descents without a gain, and so many more for each variable.
const PATIENCE: [u64; 2] = [48, 3];

#[derive(Serialize, Deserialize)]
pub struct Family {
    /// These key its generator: the search's seed, its own number, and the rounds that it has begun.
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
    /// There is one during a round.
    #[serde(skip)]
    rng: Option<BatchRng>,
    #[serde(skip)]
    workspaces: Workspaces,
}

/// What a family is told for one round.
#[derive(Clone, Default)]
pub struct Brief {
    /// The evaluations that each lane may have.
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
            rng: None,
            workspaces: Workspaces::default(),
        }
    }

    pub fn lanes(&self) -> usize {
        self.lanes.len()
    }

    /// The points that it has just asked for.
    pub fn asked(&self) -> usize {
        self.lanes.iter().flatten().map(|lane| lane.turn.asked).sum()
    }

    /// The best score of each descent that is under way.
    pub fn scores(&self) -> impl Iterator<Item = Score> {
        self.lanes.iter().flatten().map(|lane| lane.descent.finding().score)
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

    fn turn(&self, lane: usize, origin: Move) -> Turn {
        let is_confirmation = origin == Move::Confirm;
        let worst_kept = self.kept.get(KEPT - 1).map_or(Score::WORST, |kept| kept.finding.score);
        let rivals = Rivals {
            best: self.brief.best.unwrap_or(Score::WORST),
            kept: if origin.is_fresh() && self.brief.is_counting { Score::WORST } else { worst_kept },
            precision: self.brief.precision,
            may_settle: !is_confirmation,
        };
        let bar = if is_confirmation { Score::WORST } else { worst_kept };
        Turn {
            number: self.stream.1 as usize * LANES + lane,
            allowance: self.brief.allowance,
            rivals,
            bar,
            ..Turn::default()
        }
    }

    /// Gives each empty lane a descent, and each lane its turn, unless the round has begun already.
    fn begin_round(&mut self, terrain: &Terrain) {
        if self.rng.is_some() || self.brief.allowance == 0 {
            return;
        }
        let (seed, number, rounds) = self.stream;
        let mut rng = BatchRng::of_crew(seed, number, rounds);
        self.stream.2 += 1;
        for index in 0..self.lanes.len() {
            let known = self.lanes[index].take();
            let mut lane = known.unwrap_or_else(|| Lane::new(self.next_descent(terrain, &mut rng), self.generation));
            lane.turn = self.turn(index, lane.descent.finding().origin);
            self.lanes[index] = Some(lane);
        }
        self.rng = Some(rng);
    }

    /// Takes in the descents that have ended, unless the round has ended already.
    pub fn end_round(&mut self, terrain: &Terrain) {
        if self.rng.take().is_none() {
            return;
        }
        self.brief.allowance = 0;
        let turns = || self.lanes.iter().flatten().map(|lane| &lane.turn);
        self.report.evaluations = turns().map(|turn| turn.evaluations).sum();
        self.report.batches = turns().map(|turn| turn.batches).max().unwrap_or(0);
        for index in 0..self.lanes.len() {
            if let Some(lane) = self.lanes[index].take_if(|lane| lane.turn.has_ended) {
                self.take_in(terrain, lane.descent.into_minimum(), lane.generation);
            }
        }
    }

    /// The minima that it hops from.
    pub fn kept(&self) -> &[Minimum] {
        &self.kept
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
        self.begin_round(&space.terrain);
        let Some(rng) = &mut self.rng else { return };
        let before = coordinates.len();
        self.lanes.iter_mut().flatten().for_each(|lane| lane.ask(&space.terrain, rng, coordinates));
        if coordinates.len() == before {
            self.end_round(&space.terrain);
        }
    }

    fn tell(&mut self, space: &Space, mut answers: Answers<'_>) {
        self.lanes.iter_mut().flatten().for_each(|lane| lane.tell(&space.terrain, &mut answers, &mut self.workspaces));
    }

    fn travellers(&mut self, space: &Space) -> Vec<&mut dyn Traveller> {
        self.begin_round(&space.terrain);
        self.lanes.iter_mut().flatten().map(|lane| lane as _).collect()
    }
}
