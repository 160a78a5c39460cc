//! One descent: a local solver in the continuous variables and discrete moves in the integers, in turn until neither gains.

use super::finding::{Finding, Minimum};
use super::lattice::Lattice;
use super::smooth::{Smooth, Workspaces};
use super::starts::Start;
use crate::algorithms::host::{Answers, BatchRng, Terrain};
use crate::algorithms::local::Kind;
use crate::algorithms::portable::{Ending, Progress, Rest, Rivals, Store, Trail, pack, unpack};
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

    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// Until it has ended, this has the best score that it has met so far.
    pub fn finding(&self) -> &Finding {
        &self.best.finding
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
        workspace: &mut Workspaces,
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
                if finding.come_to_rest(terrain, smooth.course.rest(ending), rivals) {
                    smooth.position(terrain, point);
                }
                if finding.score == Score::WORST {
                    return true;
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

/// For a descent that takes its steps on a device, and so has no integers.
impl Descent {
    fn parts(&mut self) -> (&mut Minimum, &mut Smooth) {
        let Phase::Smooth(smooth) = &mut self.phase else { unreachable!("a descent with integers stays on the host") };
        (&mut self.best, smooth)
    }

    /// Its state as a device holds it.
    pub fn packed(&mut self) -> Vec<f64> {
        let (Minimum { finding, point, .. }, Smooth { course, .. }) = self.parts();
        let mut trail = Trail::blank(course.frame.size(), &mut Store::default());
        trail.point.copy_from_slice(point);
        let mut words = Vec::new();
        pack(&mut Progress { evaluations: finding.evaluations, score: finding.score, ..Progress::blank() }, &mut words);
        pack(&mut trail, &mut words);
        pack(course, &mut words);
        words
    }

    /// Takes up a device's state, whose progress it has heard.
    pub fn unpack(&mut self, words: &[f64]) {
        let (best, Smooth { course, .. }) = self.parts();
        let mut trail = Trail::blank(course.frame.size(), &mut Store::default());
        unpack(course, unpack(&mut trail, unpack(&mut Progress::blank(), words)));
        best.point = trail.point;
    }

    /// Takes what a device reports. Says whether it has ended, with its last point to stand for its minimum.
    pub fn hear(&mut self, terrain: &Terrain, progress: Progress, rivals: &Rivals) -> bool {
        let finding = &mut self.best.finding;
        finding.evaluations = progress.evaluations;
        finding.score = progress.score;
        progress.has_ended && finding.come_to_rest(terrain, progress.rest, rivals)
    }

    pub fn set_point(&mut self, point: Vec<f64>) {
        self.best.point = point;
    }
}

impl Finding {
    /// Follows a local solver's last step. Says whether its last point, and not its best, is to stand for the minimum.
    fn come_to_rest(&mut self, terrain: &Terrain, rest: Rest, rivals: &Rivals) -> bool {
        let Rest { ending, value, resolution, is_resolved } = rest;
        *self = Finding { ending, resolution, is_resolved, ..*self };
        let reached = Score { violation: 0.0, value };
        if self.score == Score::WORST {
            self.ending = Ending::Flat;
        } else if ending == Ending::Settled && terrain.integers.is_empty() && rivals.best <= self.score {
            // Its last point may miss a constraint by a hair. It only stands for a minimum, and is never the result.
            self.score = Score { value: value.max(rivals.best.value), ..reached };
            return true;
        } else if ending == Ending::Optimal && self.score.distance(reached) > 1e3 * resolution.max(1e-7 * value.abs()) {
            // The test held at another point than its best.
            self.ending = Ending::Stalled;
        }
        false
    }
}
