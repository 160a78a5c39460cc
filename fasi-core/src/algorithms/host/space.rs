//! The coordinates that host algorithms work in.

use super::terrain::{Extent, Insight, Mapping, Terrain};
use crate::algorithms::portable::Chart;
use crate::problem::{Domain, Problem, Scale};
use crate::real::{Real, widened};
use crate::stored::{portfolio as stored, stored_as};
use fasi_lang::math::{asinh_f64 as asinh, sinh_f64 as sinh};

/// The logarithmic view reaches down to this share of a range's largest magnitude.
const KNEE: f64 = 1e-8;
/// The share of a range over which the fold bends back from each wall.
const BEND: f64 = 1.0 / 40.0;
/// Bounds beyond this are shrunk by it, so that no sum overflows.
const HUGE: f64 = 1e300;
const SHRINK: f64 = 1024.0;

/// The variables that are not fixed, or the first if all are. A coordinate is a variable as it is searched, so that of a
/// log-scaled variable is its logarithm, that of a stepped or listed one is its index, and neither an index nor an
/// integer is yet rounded.
pub struct Space {
    variables: Vec<FreeVariable>,
    /// The machine epsilon of the objective's type.
    pub epsilon: f64,
    /// Whether every variable is fixed.
    pub is_a_point: bool,
    /// Whether the problem has constraints, and so scores that jump at the edge of the feasible region.
    pub is_constrained: bool,
    pub terrain: Terrain,
}

#[derive(Clone, Copy)]
struct FreeVariable {
    dim: usize,
    low: f64,
    high: f64,
    scale: Scale,
    /// What a coordinate is multiplied by. It is 1 unless the bounds are huge.
    unit: f64,
}

/// How an algorithm spaces its steps along each coordinate.
#[derive(Clone, Copy, PartialEq)]
pub enum Scaling {
    /// Evenly.
    Linear,
    /// Evenly in the logarithm of each magnitude, for variables that may be far smaller than their bounds.
    Logarithmic,
}

stored_as!(enum Scaling => stored::Scaling { Linear, Logarithmic });

/// The range of one coordinate under a [`Scaling`].
#[derive(Clone, Copy)]
pub struct Axis {
    pub low: f64,
    pub high: f64,
    pub is_integer: bool,
    /// Where the logarithm gives way to a straight line, if the axis is logarithmic.
    knee: Option<f64>,
}

impl Space {
    pub(crate) fn new<T: Real>(problem: &Problem<'_, T>, insight: Insight) -> Space {
        let domain = &problem.domain;
        let variable = |dim: usize| {
            let low: f64 = domain.searched().low[dim].into();
            let high: f64 = domain.searched().high[dim].into();
            let unit = if low.abs().max(high.abs()) > HUGE { SHRINK } else { 1.0 };
            // To an algorithm, an index is an integer like any other.
            let scale = if domain.scale(dim) == Scale::Listed { Scale::Integer } else { domain.scale(dim) };
            FreeVariable { dim, low: low / unit, high: high / unit, scale, unit }
        };
        let mut variables: Vec<FreeVariable> = (0..domain.dims())
            .filter(|dim| domain.limits().low[*dim] < domain.limits().high[*dim])
            .map(variable)
            .collect();
        let is_a_point = variables.is_empty();
        variables.extend(is_a_point.then(|| FreeVariable { low: 0.0, high: 1.0, ..variable(0) }));
        let epsilon = if size_of::<T>() == 4 { f32::EPSILON.into() } else { f64::EPSILON };
        let extents = variables.iter().map(|variable| variable.extent(domain)).collect();
        let terrain = Terrain::new(problem.scorer(), domain.dims(), extents, epsilon, insight);
        Space { variables, epsilon, is_a_point, is_constrained: problem.outputs().is_constrained(), terrain }
    }

    pub fn dims(&self) -> usize {
        self.variables.len()
    }

    pub fn axes(&self, scaling: Scaling) -> Vec<Axis> {
        let axis = |&FreeVariable { low, high, scale, .. }: &FreeVariable| {
            let knee = Some(KNEE * low.abs().max(high.abs()))
                .filter(|knee| scaling == Scaling::Logarithmic && scale == Scale::Linear && knee.is_normal());
            let plain = Axis { low, high, is_integer: scale == Scale::Integer, knee: None };
            let warped = Axis { knee, ..plain };
            // The logarithm of a narrow range far from zero would only lose digits.
            if high - low > 0.5 * low.abs().max(high.abs()) {
                Axis { low: warped.scaled(low), high: warped.scaled(high), ..warped }
            } else {
                plain
            }
        };
        self.variables.iter().map(axis).collect()
    }

    /// The user's points, for coordinates that lie one point after another.
    pub(crate) fn decode<T: Real>(&self, domain: &Domain<T>, coordinates: &[f64]) -> Vec<T> {
        let mut points = domain.limits().low.repeat(coordinates.len() / self.dims());
        for (point, coordinates) in points.chunks_mut(domain.dims()).zip(coordinates.chunks(self.dims())) {
            for (variable, coordinate) in self.variables.iter().zip(coordinates) {
                point[variable.dim] = domain.decode(variable.dim, coordinate * variable.unit);
            }
        }
        points
    }

    /// What a device needs in order to decode and to score. No variable may be an integer.
    pub(crate) fn chart<T: Real>(&self, domain: &Domain<T>) -> Chart {
        let Terrain { scorer, extents, .. } = &self.terrain;
        let factor = |extent: &Extent| if let Mapping::Linear(factor) = extent.mapping { factor } else { 0.0 };
        Chart {
            is_maximised: scorer.is_maximised,
            constraints: scorer.outputs.constraints as u64,
            equality_tolerance: scorer.equality_tolerance,
            variables: extents.iter().map(|extent| extent.dim as f64).collect(),
            factors: extents.iter().map(factor).collect(),
            least: widened(&domain.limits().low),
            most: widened(&domain.limits().high),
        }
    }

    /// The coordinates of one of the user's points.
    pub(crate) fn encode<T: Real>(&self, domain: &Domain<T>, point: &[f64]) -> Vec<f64> {
        self.variables
            .iter()
            .map(|variable| {
                (domain.encode(variable.dim, point[variable.dim]) / variable.unit).clamp(variable.low, variable.high)
            })
            .collect()
    }
}

impl FreeVariable {
    /// Its range without the margins that a swarm needs.
    fn extent<T: Real>(&self, domain: &Domain<T>) -> Extent {
        let FreeVariable { dim, low, high, scale, unit } = *self;
        match scale {
            Scale::Linear => Extent { low, high, dim, mapping: Mapping::Linear(unit) },
            Scale::Log => {
                let [low, high] =
                    [&domain.limits().low, &domain.limits().high].map(|side| domain.encode(dim, side[dim].into()));
                // The limits themselves must be within reach, however the logarithm and its inverse round.
                let margin = 4.0 * f64::EPSILON * low.abs().max(high.abs()).max(1.0);
                Extent { low: low - margin, high: high + margin, dim, mapping: Mapping::Logarithm }
            }
            _ => Extent { low: low.ceil(), high: high.floor(), dim, mapping: Mapping::Whole },
        }
    }
}

impl Axis {
    pub fn width(&self) -> f64 {
        self.high - self.low
    }

    /// Where a coordinate lies on this axis.
    pub fn scaled(&self, coordinate: f64) -> f64 {
        self.knee.map_or(coordinate, |knee| asinh(coordinate / knee))
    }

    /// Undoes [`Axis::scaled`].
    pub fn coordinate(&self, scaled: f64) -> f64 {
        self.knee.map_or(scaled, |knee| knee * sinh(scaled))
    }

    /// Maps the whole line smoothly onto the range, so that an optimum on a wall is an ordinary one.
    pub fn fold(&self, mut x: f64) -> f64 {
        let bend = BEND * self.width();
        let least = self.low - bend;
        let greatest = self.high + bend;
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

    /// Undoes [`Axis::fold`].
    pub fn unfold(&self, scaled: f64) -> f64 {
        let bend = BEND * self.width();
        match scaled {
            _ if scaled < self.low + bend => {
                self.low - bend + 2.0 * bend * ((scaled - self.low).max(0.0) / bend).sqrt()
            }
            _ if scaled > self.high - bend => {
                self.high + bend - 2.0 * bend * ((self.high - scaled).max(0.0) / bend).sqrt()
            }
            _ => scaled,
        }
    }
}
