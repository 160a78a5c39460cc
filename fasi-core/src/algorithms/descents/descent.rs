//! One descent: a local solver in the continuous variables and discrete moves in the integers, in turn until neither gains.

use super::finding::{Ending, Finding, Minimum, Rivals};
use super::lattice::Lattice;
use super::smooth::{Smooth, Workspace};
use super::starts::{Move, Start};
use crate::algorithms::host::{Answers, BatchRng, Terrain};
use crate::algorithms::local::Kind;
use crate::outcome::Score;
use serde::{Deserialize, Serialize};

/// The most times that it goes back from the integers to the continuous variables.
const MOST_TURNS: u32 = 30;

#[derive(Clone, Serialize, Deserialize)]
pub struct Descent {
    kind: Kind,
    reach: f64,
    rigour: u32,
    /// The best point that it has evaluated, and how the local solver last ended.
    best: Minimum,
    phase: Phase,
    turns: u32,
}

#[derive(Clone, Serialize, Deserialize)]
enum Phase {
    Smooth(Box<Smooth>),
    Lattice(Box<Lattice>),
}

impl Descent {
    pub fn new(terrain: &Terrain, kind: Kind, Start { origin, point, sizes, reach, rigour }: Start) -> Descent {
        let phase = match terrain.continuous.is_empty() {
            true => Phase::Lattice(Box::new(Lattice::new(terrain, reach, rigour))),
            false => Phase::Smooth(Box::new(Smooth::new(terrain, kind, &point, &sizes, reach))),
        };
        let finding = Finding {
            score: Score::WORST,
            ending: Ending::Optimal,
            origin,
            resolution: 0.0,
            is_resolved: true,
            evaluations: 0,
        };
        Descent { kind, reach, rigour, best: Minimum { finding, point, sizes }, phase, turns: 0 }
    }

    /// A bound on the points that one `ask` gives.
    pub fn largest_batch(terrain: &Terrain) -> usize {
        let differences = if terrain.insight.kernel.is_some() { 1 } else { 2 * terrain.continuous.len() };
        differences.max(Lattice::largest_batch(terrain))
    }

    pub fn origin(&self) -> Move {
        self.best.finding.origin
    }

    /// The best score that it has met so far.
    pub fn score(&self) -> Score {
        self.best.finding.score
    }

    pub fn into_minimum(self) -> Minimum {
        self.best
    }

    /// Appends the coordinates of its next points.
    pub fn ask(&mut self, terrain: &Terrain, rng: &mut BatchRng, coordinates: &mut Vec<f64>) {
        match &mut self.phase {
            Phase::Smooth(smooth) => smooth.ask(terrain, &self.best.point, coordinates),
            Phase::Lattice(lattice) => lattice.ask(terrain, &self.best.point, rng, coordinates),
        }
    }

    /// Takes the answers at those points, and says whether it has ended.
    pub fn tell(
        &mut self,
        terrain: &Terrain,
        answers: Answers<'_>,
        rivals: &Rivals,
        workspace: &mut Workspace,
    ) -> bool {
        let Minimum { finding, point, sizes } = &mut self.best;
        finding.evaluations += answers.len() as u64;
        let leader = answers.best();
        let is_better = answers.scores[leader] < finding.score;
        match &mut self.phase {
            Phase::Smooth(smooth) => {
                if is_better {
                    finding.score = answers.scores[leader];
                    point.copy_from_slice(answers.point(leader));
                }
                let Some(ending) = smooth.tell(terrain, answers, rivals, workspace) else { return false };
                *finding =
                    Finding { ending, resolution: smooth.resolution(), is_resolved: smooth.is_resolved(), ..*finding };
                if finding.score == Score::WORST {
                    finding.ending = Ending::Flat;
                    return true;
                }
                let mut last = point.clone();
                let reached = smooth.position(terrain, &mut last);
                if ending == Ending::Settled && terrain.integers.is_empty() && rivals.best <= finding.score {
                    // Its last point may miss a constraint by a hair. It only stands for a minimum, and is never the result.
                    finding.score = Score { value: reached.value.max(rivals.best.value), ..reached };
                    *point = last;
                } else if ending == Ending::Optimal
                    && finding.score.distance(reached) > 1e3 * finding.resolution.max(1e-7 * reached.value.abs())
                {
                    // The test held at another point than its best.
                    finding.ending = Ending::Stalled;
                }
                if !terrain.integers.is_empty() {
                    let reach = if self.turns == 0 { self.reach } else { 0.0 };
                    self.phase = Phase::Lattice(Box::new(Lattice::new(terrain, reach, self.rigour)));
                }
                terrain.integers.is_empty()
            }
            Phase::Lattice(lattice) => {
                let is_over = lattice.tell(terrain, answers, point, &mut finding.score);
                if is_over && lattice.has_moved() && !terrain.continuous.is_empty() && self.turns < MOST_TURNS {
                    self.turns += 1;
                    self.phase = Phase::Smooth(Box::new(Smooth::new(terrain, self.kind, point, sizes, self.reach)));
                    return false;
                }
                if is_over && terrain.continuous.is_empty() {
                    finding.resolution = Score::rounding(finding.score.measure(), terrain.epsilon);
                    finding.ending = if lattice.has_seen_a_change() { Ending::Optimal } else { Ending::Flat };
                }
                let is_untested =
                    !lattice.is_thorough(terrain) || (lattice.has_moved() && !terrain.continuous.is_empty());
                if is_over && is_untested && finding.ending == Ending::Optimal {
                    finding.ending = Ending::Stalled;
                }
                is_over
            }
        }
    }
}
