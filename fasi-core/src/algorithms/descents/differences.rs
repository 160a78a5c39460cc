//! Slopes from finite differences, for an objective that the compiler cannot see.

use crate::algorithms::host::matrix::{difference, largest};
use crate::algorithms::portable::Frame;
use serde::{Deserialize, Serialize};

/// The widths of a nudge, over the usual. The wider ones are for a function with few good digits, as when a program prints six.
const WIDTHS: [f64; 3] = [1.0, 300.0, 1e5];
/// After a step shorter than this, a nudge shrinks with the step, down to this share of the usual.
const SHORT_STEP: f64 = 1e-3;
const FINEST: f64 = 0.01;

/// How a descent takes its differences.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Differences {
    /// Whether it goes to both sides, which is dearer and more exact.
    pub is_central: bool,
    /// Which of the widths it takes.
    width: usize,
    /// The share of the usual nudge that is taken. It falls once the steps are so short that a nudge would blur them.
    fineness: f64,
    /// Where slopes were last wanted.
    last_position: Vec<f64>,
    /// The outputs at the point whose slopes are wanted. There are none between gradients.
    centre: Vec<f64>,
    /// The outputs after each variable's nudge, and then after the opposite ones.
    sides: Vec<f64>,
}

impl Differences {
    pub fn is_waiting(&self) -> bool {
        !self.centre.is_empty()
    }

    pub fn begin(&mut self, position: &[f64], outputs: &[f64]) {
        let step = largest(&difference(position, &self.last_position));
        self.fineness = if step > 0.0 { (step / SHORT_STEP).clamp(FINEST, 1.0) } else { 1.0 };
        position.clone_into(&mut self.last_position);
        self.centre = outputs.to_vec();
    }

    /// Goes on to the next width, if there is one.
    pub fn widen(&mut self) -> bool {
        let is_possible = self.width + 1 < WIDTHS.len();
        self.width += usize::from(is_possible);
        is_possible
    }

    /// A variable's nudge, and its second one. That goes the other way if there is room.
    fn nudges(&self, frame: &Frame, position: &[f64], dim: usize) -> [f64; 2] {
        let x = position[dim];
        let (below, above) = (x - frame.low[dim], frame.high[dim] - x);
        let factor = if self.width == 0 { self.fineness } else { WIDTHS[self.width] };
        let usual = frame.epsilon.sqrt() * x.abs().clamp(0.1, 1.0);
        let size = (factor * usual.max(1e3 * frame.epsilon * x.abs())).min(below.max(above) / 2.0);
        let first = if above < below { -size } else { size };
        [first, if below.min(above) >= size { -first } else { 2.0 * first }].map(|nudge| (x + nudge) - x)
    }

    /// The variable and its new value, for each point that is to be evaluated next.
    pub fn ask<'a>(&'a self, frame: &'a Frame, position: &'a [f64]) -> impl Iterator<Item = (usize, f64)> + 'a {
        let done = usize::from(!self.sides.is_empty());
        let sides = done..if self.is_central { 2 } else { done + 1 };
        sides.flat_map(move |side| {
            (0..position.len()).map(move |dim| (dim, position[dim] + self.nudges(frame, position, dim)[side]))
        })
    }

    /// Takes the outputs at those points. Once it has enough, it gives those at the centre, and fills in a gradient for each.
    pub fn tell(
        &mut self,
        frame: &Frame,
        position: &[f64],
        outputs: impl Iterator<Item = f64>,
        slopes: &mut Vec<f64>,
    ) -> Option<Vec<f64>> {
        self.sides.extend(outputs);
        let (dims, count) = (position.len(), self.centre.len());
        let rise = |side: usize, dim: usize, output: usize| {
            self.sides[(side * dims + dim) * count + output] - self.centre[output]
        };
        let has_both = self.sides.len() == 2 * dims * count;
        let is_flat = (0..dims).all(|dim| rise(0, dim, 0) == 0.0);
        if is_flat && self.width + 1 < WIDTHS.len() && frame.rows.is_empty() {
            self.width = WIDTHS.len() - 1;
            self.is_central = true;
            self.sides.clear();
            return None;
        }
        // Beside the kink of `|h| - t`, every nudge seems to go uphill.
        let is_at_a_kink = |output: usize| {
            let rises = (0..dims).map(|dim| rise(0, dim, output));
            let (least, greatest) =
                rises.fold((0.0f64, 0.0f64), |(least, greatest), rise| (least.min(rise), greatest.max(rise)));
            frame.rows.at(output - 1).may_be_folded()
                && self.centre[output].abs() < greatest
                && -least < 0.25 * greatest
        };
        if !has_both && ((1..count).any(is_at_a_kink) || self.sides.iter().any(|output| !output.is_finite())) {
            return None;
        }
        slopes.clear();
        for output in 0..count {
            slopes.extend((0..dims).map(|dim| {
                let [first, second] = self.nudges(frame, position, dim);
                let one = rise(0, dim, output);
                let other = if has_both { rise(1, dim, output) } else { f64::NAN };
                let may_cross = output > 0
                    && frame.rows.at(output - 1).may_be_folded()
                    && self.centre[output].abs() < one.max(other);
                match (one.is_finite(), other.is_finite()) {
                    (_, false) => one / first,
                    (false, true) => other / second,
                    // The nudge that rises more has stayed on the centre's side of any kink.
                    _ if may_cross && first * second < 0.0 => {
                        if one > other {
                            one / first
                        } else {
                            other / second
                        }
                    }
                    _ if may_cross && other > 2.01 * one => (one - other) / first,
                    _ => (one * second / first - other * first / second) / (second - first),
                }
            }));
        }
        self.sides.clear();
        Some(std::mem::take(&mut self.centre))
    }
}
