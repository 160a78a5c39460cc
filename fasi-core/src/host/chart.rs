//! The coordinates that host algorithms work in.

use crate::Real;
use crate::bounds::Scale;
use crate::frame::Frame;
use serde::{Deserialize, Serialize};

/// The logarithmic view reaches down to this share of a range's largest magnitude.
const KNEE: f64 = 1e-8;
/// The share of a range over which the fold bends back from each wall.
const BEND: f64 = 1.0 / 40.0;
/// Bounds beyond this are shrunk by it, so that no sum overflows.
const HUGE: f64 = 1e300;
const SHRINK: f64 = 1024.0;

/// The variables that are not fixed, or else the first.
pub struct Space {
    axes: Vec<Axis>,
    /// Of the objective's type.
    pub epsilon: f64,
    /// Whether every variable is fixed.
    pub is_a_point: bool,
}

#[derive(Clone, Copy)]
pub struct Axis {
    dim: usize,
    pub low: f64,
    pub high: f64,
    pub scale: Scale,
    unit: f64,
}

/// A way of looking at the space.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Chart {
    Plain,
    /// Even in the logarithm of each magnitude, for variables that may be far smaller than their bounds.
    Logarithmic,
}

/// An axis as a chart shows it.
#[derive(Clone, Copy)]
pub struct Ruler {
    pub low: f64,
    pub high: f64,
    pub is_integer: bool,
    /// Where the logarithm gives way to a straight line, if the ruler is logarithmic.
    knee: Option<f64>,
}

impl Space {
    pub fn new<T: Real>(frame: &Frame<T>) -> Space {
        let axis = |dim: usize| {
            let (low, high): (f64, f64) = (frame.searched().low[dim].into(), frame.searched().high[dim].into());
            let unit = if low.abs().max(high.abs()) > HUGE { SHRINK } else { 1.0 };
            Axis { dim, low: low / unit, high: high / unit, scale: frame.scale(dim), unit }
        };
        let mut axes: Vec<Axis> =
            (0..frame.dims()).filter(|dim| frame.limits().low[*dim] < frame.limits().high[*dim]).map(axis).collect();
        let is_a_point = axes.is_empty();
        axes.extend(is_a_point.then(|| Axis { low: 0.0, high: 1.0, ..axis(0) }));
        Space { axes, epsilon: if size_of::<T>() == 4 { f32::EPSILON.into() } else { f64::EPSILON }, is_a_point }
    }

    pub fn dims(&self) -> usize {
        self.axes.len()
    }

    pub fn rulers(&self, chart: Chart) -> Vec<Ruler> {
        let ruler = |&Axis { low, high, scale, .. }: &Axis| {
            let knee = Some(KNEE * low.abs().max(high.abs()))
                .filter(|knee| chart == Chart::Logarithmic && scale == Scale::Linear && knee.is_normal());
            let plain = Ruler { low, high, is_integer: scale == Scale::Integer, knee: None };
            let warped = Ruler { knee, ..plain };
            // The logarithm of a narrow range far from zero would only lose digits.
            if high - low > 0.5 * low.abs().max(high.abs()) {
                Ruler { low: warped.mark(low), high: warped.mark(high), ..warped }
            } else {
                plain
            }
        };
        self.axes.iter().map(ruler).collect()
    }

    /// The user's points, for coordinates that lie one point after another.
    pub fn decode<T: Real>(&self, frame: &Frame<T>, coordinates: &[f64]) -> Vec<T> {
        let mut points = frame.limits().low.repeat(coordinates.len() / self.dims());
        for (point, coordinates) in points.chunks_mut(frame.dims()).zip(coordinates.chunks(self.dims())) {
            for (axis, coordinate) in self.axes.iter().zip(coordinates) {
                point[axis.dim] = frame.nearest(
                    axis.dim,
                    if axis.scale == Scale::Log { coordinate.exp2() } else { coordinate * axis.unit },
                );
            }
        }
        points
    }

    pub fn encode<T: Real>(&self, frame: &Frame<T>, point: &[T]) -> Vec<f64> {
        self.axes
            .iter()
            .map(|axis| (frame.encode(axis.dim, point[axis.dim]) / axis.unit).clamp(axis.low, axis.high))
            .collect()
    }
}

impl Ruler {
    pub fn width(&self) -> f64 {
        self.high - self.low
    }

    /// Where a coordinate lies on it.
    pub fn mark(&self, coordinate: f64) -> f64 {
        self.knee.map_or(coordinate, |knee| (coordinate / knee).asinh())
    }

    pub fn coordinate(&self, mark: f64) -> f64 {
        self.knee.map_or(mark, |knee| knee * mark.sinh())
    }

    /// Maps the whole line smoothly onto the range, so that an optimum on a wall is an ordinary one.
    pub fn fold(&self, mut x: f64) -> f64 {
        let bend = BEND * self.width();
        let (least, greatest) = (self.low - bend, self.high + bend);
        if !(least..=greatest).contains(&x) {
            let span = greatest - least;
            x = greatest - ((x - least).rem_euclid(2.0 * span) - span).abs();
        }
        match x {
            _ if x < self.low + bend => self.low + bend * ((x - least) / (2.0 * bend)).powi(2),
            _ if x > self.high - bend => self.high - bend * ((greatest - x) / (2.0 * bend)).powi(2),
            _ => x,
        }
    }

    pub fn unfold(&self, mark: f64) -> f64 {
        let bend = BEND * self.width();
        match mark {
            _ if mark < self.low + bend => self.low - bend + 2.0 * bend * ((mark - self.low).max(0.0) / bend).sqrt(),
            _ if mark > self.high - bend => self.high + bend - 2.0 * bend * ((self.high - mark).max(0.0) / bend).sqrt(),
            _ => mark,
        }
    }
}
