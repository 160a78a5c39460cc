//! The part of a descent that moves the continuous variables. It scales them for a local solver, and gets it its slopes.

use super::differences::Differences;
use crate::algorithms::host::{Answers, Terrain};
use crate::algorithms::local::{AnySolver, Kind};
use crate::algorithms::portable::rows::{Row, Rows};
use crate::algorithms::portable::{
    Course, Ending, Frame, LONG_STEP, Need, Rivals, Solver, Store, Workspace, minimised,
};
use crate::problem::Order;
use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
pub struct Smooth {
    kind: Kind,
    pub course: Course<AnySolver>,
    differences: Differences,
    /// The outputs at the solver's position, if slopes come from differences.
    outputs: Vec<f64>,
}

/// Memory that the descents of one problem share: for solvers without matrices, and for those with.
#[derive(Clone, Default)]
pub struct Workspaces([Option<Workspace>; 2]);

/// The rows that a problem's solvers begin with.
pub fn rows(terrain: &Terrain) -> Vec<Row> {
    let outputs = terrain.scorer.outputs;
    let band = |index: usize| terrain.insight.bands.get(index).copied().flatten();
    let constraints = (0..outputs.constraints).map(|index| band(index).map_or(Row::Inequality, Row::Band));
    constraints
        .chain(std::iter::repeat_n(Row::Equality(terrain.scorer.equality_tolerance), outputs.equalities))
        .collect()
}

fn power_of_two_below(size: f64) -> f64 {
    f64::from_bits(size.clamp(1e-300, 1e300).to_bits() & f64::INFINITY.to_bits())
}

impl Smooth {
    /// `sizes` has a long step for each coordinate, and `reach` is the share of it that the first step takes.
    pub fn new(terrain: &Terrain, kind: Kind, point: &[f64], sizes: &[f64], reach: f64) -> Smooth {
        let width = |dim: &usize| terrain.extents[*dim].width();
        let zoom = terrain.continuous.iter().map(|dim| sizes[*dim] / width(dim)).fold(0.0, f64::max);
        // A few pairs cannot undo sizes that differ by chance, as a dense Hessian can.
        let size =
            |dim: &usize| if matches!(kind, Kind::Lbfgs | Kind::Lagrangian) { zoom * width(dim) } else { sizes[*dim] };
        let units: Vec<f64> = terrain.continuous.iter().map(|dim| power_of_two_below(1.4 * size(dim))).collect();
        let scaled = |of: &dyn Fn(usize) -> f64| -> Vec<f64> {
            terrain.continuous.iter().zip(&units).map(|(dim, unit)| of(*dim) / unit).collect()
        };
        let store = &mut Store::default();
        let mut frame = Frame {
            low: scaled(&|dim| terrain.extents[dim].low),
            high: scaled(&|dim| terrain.extents[dim].high),
            rows: Rows::blank(terrain.outputs() - 1, store),
            epsilon: terrain.epsilon,
            has_dear_slopes: terrain.order() == Order::Values,
        };
        rows(terrain).into_iter().enumerate().for_each(|(index, row)| frame.rows.set(index, row));
        let solver = AnySolver::new(kind, &frame, scaled(&|dim| point[dim]), reach);
        let patience = kind.patience(units.len());
        let course = Course::new(units, frame, solver, patience, store);
        Smooth { kind, course, differences: Differences::default(), outputs: Vec::new() }
    }

    /// Appends its next points, whose integers are those of `point`.
    pub fn ask(&self, terrain: &Terrain, point: &[f64], coordinates: &mut Vec<f64>) {
        let trial = &self.course.solver.iterate().trial;
        let mut append = |nudge: Option<(usize, f64)>| {
            let start = coordinates.len();
            coordinates.extend_from_slice(point);
            self.write(terrain, trial, &mut coordinates[start..]);
            if let Some((index, x)) = nudge {
                coordinates[start + terrain.continuous[index]] = x * self.course.units[index];
            }
        };
        if self.differences.is_waiting() {
            self.differences.ask(&self.course.frame, trial).map(Some).for_each(append);
        } else {
            append(None);
        }
    }

    fn write(&self, terrain: &Terrain, scaled: &[f64], point: &mut [f64]) {
        let units = &self.course.units;
        terrain.continuous.iter().zip(scaled).zip(units).for_each(|((dim, x), unit)| point[*dim] = x * unit);
    }

    /// Puts the solver's position into `point`.
    pub fn position(&self, terrain: &Terrain, point: &mut [f64]) {
        self.write(terrain, &self.course.solver.iterate().position, point);
    }

    pub fn tell(
        &mut self,
        terrain: &Terrain,
        answers: Answers<'_>,
        rivals: &Rivals,
        Workspaces(workspaces): &mut Workspaces,
    ) -> Option<Ending> {
        let is_dense = self.kind.is_dense();
        let blank = || Workspace::blank(self.course.frame.size(), is_dense, &mut Store::default());
        let workspace = workspaces[usize::from(is_dense)].get_or_insert_with(blank);
        if terrain.order() == Order::Values {
            return self.tell_values(terrain, answers, rivals, workspace);
        }
        let point = answers.point(0);
        let chain = |index: usize| {
            let dim = terrain.continuous[index];
            (terrain.extents[dim].dim, terrain.extents[dim].stretch(point[dim]))
        };
        self.course.tell_exactly((answers.row(0), terrain.user_dims), terrain.sign(), chain, rivals, workspace)
    }

    /// For a function whose slopes must come from differences.
    fn tell_values(
        &mut self,
        terrain: &Terrain,
        answers: Answers<'_>,
        rivals: &Rivals,
        workspace: &mut Workspace,
    ) -> Option<Ending> {
        let course = &mut self.course;
        let outputs = |index: usize| &answers.row(index)[..terrain.outputs()];
        let need = if self.differences.is_waiting() {
            let sides = (0..answers.len()).map(outputs);
            let sides =
                sides.flat_map(|side| [minimised(side, terrain.sign())].into_iter().chain(side[1..].iter().copied()));
            let trial = &course.solver.iterate().trial;
            self.outputs = self.differences.tell(&course.frame, trial, sides, &mut workspace.slopes)?;
            workspace.outputs.copy_from_slice(&self.outputs);
            let need = course.give_slopes(workspace);
            course.after_choosing(need, workspace)
        } else {
            let need = course.tell_values(outputs(0), terrain.sign(), workspace);
            match course.after_choosing(need, workspace) {
                Need::Slopes => {
                    self.differences.begin(&course.solver.iterate().trial, &workspace.outputs);
                    return None;
                }
                Need::Values if self.kind != Kind::TrustRegion => return None,
                need => need,
            }
        };
        course.note_step();
        if need == Need::Nothing { self.conclude(rivals) } else { course.give_up(rivals) }
    }

    /// Follows the solver's last step. A descent that matters goes on with better differences, if it can.
    fn conclude(&mut self, rivals: &Rivals) -> Option<Ending> {
        let at = self.course.solver.iterate();
        let verdict = self.course.verdict();
        let matters = rivals.is_beaten_by(at.value) || !rivals.may_settle;
        if !matters || self.outputs.is_empty() || verdict == Ending::Flat {
            return Some(verdict);
        }
        if !self.differences.is_central {
            self.differences.is_central = true;
            self.differences.begin(&at.trial, &self.outputs);
        } else if verdict == Ending::Stalled && self.differences.widen() {
            // The function's own rounding may have spoilt the slopes, and so all that the solver has learnt.
            self.course.solver = AnySolver::new(self.kind, &self.course.frame, at.position.clone(), LONG_STEP);
        } else {
            return Some(verdict);
        }
        None
    }
}
