//! Where descents begin: afresh at several scales, or by a hop or a cross from minima that are known.

use super::finding::Minimum;
use crate::algorithms::host::matrix::largest;
use crate::algorithms::host::{BatchRng, Extent, Mapping, Terrain};
use fasi_lang::math::pow_f64 as pow;
use serde::{Deserialize, Serialize};

/// The first step of a descent, as a share of a long one.
const USUAL_REACH: f64 = 0.15;
/// The widest hop moves each variable by up to this share of its range, and each other by half as much as the last.
const WIDEST_HOP: f64 = 0.4;
const HOPS: u8 = 5;
/// A range wider than this stands for no bounds at all, and the first descent looks only so far from 0.
const UNBOUNDED: f64 = 1e9;
const USUAL_SIZE: f64 = 10.0;
/// This share of the logarithmic draws reach so much further down than the rest, for units such as farads.
const DEEP_DRAWS: f64 = 0.2;
const DEEPER: f64 = 1e-8;
/// Bounds that are far from 0 are shrunk towards their middle, by as much as this.
const LEAST_ZOOM: f64 = 0.02;
/// A confirmation begins this share of a long step from the point that it is to confirm.
/// Each later one begins nearer by the second factor, in case the basin is narrower than that.
const CONFIRMING_STEP: [f64; 2] = [1e-3, 0.05];

/// A way to choose a start.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Move {
    /// Evenly within the bounds.
    Even,
    /// Some variables evenly in the logarithm of their magnitude.
    Logarithmic,
    /// Within bounds that are all shrunk by one factor: towards 0, or if none is near it towards the middle.
    Zoomed,
    /// Every variable moves a little. A higher number is a shorter hop.
    Hop(u8),
    /// Some variables move by a share of their own size, which may be tiny.
    Nudge,
    /// A few variables are drawn again.
    Redraw,
    /// Some variables come from another minimum.
    Cross,
    /// An integer or two take a step, or two exchange their values.
    Discrete,
    /// Beside the best point, to test it and to resolve it more finely.
    Confirm,
}

pub struct Start {
    pub origin: Move,
    pub point: Vec<f64>,
    /// A long step for each coordinate.
    pub sizes: Vec<f64>,
    /// The share of that which the first step takes.
    pub reach: f64,
    /// 1 for the first confirmation of a point, 2 for the second, and so on. It is 0 for any other start.
    pub rigour: u32,
}

impl Move {
    /// Those that a search chooses among.
    pub fn all() -> impl Iterator<Item = Move> + Clone {
        use Move::*;
        [Even, Logarithmic, Zoomed, Nudge, Redraw, Cross, Discrete].into_iter().chain((0..HOPS).map(Hop))
    }

    /// Whether its start owes nothing to earlier descents.
    pub fn is_fresh(self) -> bool {
        matches!(self, Move::Even | Move::Logarithmic | Move::Zoomed)
    }

    pub fn suits(self, terrain: &Terrain) -> bool {
        match self {
            Move::Logarithmic => terrain.extents.iter().any(has_scales),
            Move::Zoomed => terrain.extents.iter().any(has_scales) || terrain.integers.is_empty(),
            Move::Nudge => !terrain.continuous.is_empty(),
            Move::Cross => terrain.dims() > 1,
            Move::Discrete => !terrain.integers.is_empty(),
            _ => true,
        }
    }
}

/// Whether a range has magnitudes far below its largest.
fn has_scales(extent: &Extent) -> bool {
    matches!(extent.mapping, Mapping::Linear(_))
        && extent.nearest(0.0).abs() < 0.1 * extent.low.abs().max(extent.high.abs())
}

/// Whether a range spans so many magnitudes that it says nothing of the variable's size.
pub fn is_vast(extent: &Extent) -> bool {
    has_scales(extent) && depth(extent) <= 1e-6
}

/// The least magnitude worth drawing in a range, over its largest. However wide the range, that reaches below 1.
fn depth(extent: &Extent) -> f64 {
    let largest = extent.low.abs().max(extent.high.abs());
    (1e-4 * largest).min(0.1).max(extent.nearest(0.0).abs()) / largest
}

fn evenly(extent: &Extent, rng: &mut BatchRng) -> f64 {
    let margin = if extent.mapping == Mapping::Whole { 0.5 } else { 0.0 };
    extent.nearest(extent.low - margin + rng.uniform() * (extent.width() + 2.0 * margin))
}

fn logarithmically(extent: &Extent, rng: &mut BatchRng) -> f64 {
    let side = if evenly(extent, rng) < 0.0 { extent.low } else { extent.high };
    let may_be_deep = extent.nearest(0.0) == 0.0 && rng.uniform() < DEEP_DRAWS;
    extent.nearest(side * pow(depth(extent) * if may_be_deep { DEEPER } else { 1.0 }, rng.uniform()))
}

fn signed(rng: &mut BatchRng) -> f64 {
    2.0 * rng.uniform() - 1.0
}

/// Rounds an integer at random, so that a hop shorter than 1 still moves it now and then.
fn landed(extent: &Extent, x: f64, rng: &mut BatchRng) -> f64 {
    let x = if extent.mapping == Mapping::Whole { (x + rng.uniform()).floor() } else { x };
    // A continuous variable bounces back, since a start on a bound is often a singular one.
    extent.nearest(if extent.mapping == Mapping::Whole { x } else { 2.0 * extent.nearest(x) - x })
}

impl Start {
    fn across_the_bounds(terrain: &Terrain, origin: Move, point: Vec<f64>) -> Start {
        Start {
            origin,
            point,
            sizes: terrain.extents.iter().map(Extent::width).collect(),
            reach: USUAL_REACH,
            rigour: 0,
        }
    }

    /// At a point that the user gave. `spread` is the share of each range that is in doubt.
    pub fn given(terrain: &Terrain, point: &[f64], spread: Option<f64>) -> Start {
        let point = point.iter().zip(&terrain.extents).map(|(x, extent)| extent.nearest(*x)).collect();
        let mut start = Start::across_the_bounds(terrain, Move::Even, point);
        for (size, x) in start.sizes.iter_mut().zip(&start.point) {
            // The point says more about a variable's size than bounds that are far wider.
            *size = size.min(1e3 * if *x == 0.0 { 1e3 } else { x.abs() });
        }
        start.reach = spread.filter(|spread| *spread > 0.0).map_or(USUAL_REACH, |spread| spread.min(USUAL_REACH));
        start
    }

    /// The first start of a search. If there may be time for only one descent, the middle of the bounds is the best guess.
    pub fn first(terrain: &Terrain, is_central: bool, rng: &mut BatchRng) -> Start {
        let (point, sizes) = (terrain.extents.iter())
            .map(|extent| {
                let anchor = extent.nearest(0.0);
                let near = Extent {
                    low: extent.nearest(anchor - USUAL_SIZE),
                    high: extent.nearest(anchor + USUAL_SIZE),
                    ..*extent
                };
                let extent = if extent.width() > UNBOUNDED * anchor.abs().max(1.0) { &near } else { extent };
                // The very middle is often a saddle or a singular point.
                let central = extent.nearest(extent.low + (0.5 + 1e-3 * signed(rng)) * extent.width());
                (if is_central { central } else { evenly(extent, rng) }, extent.width())
            })
            .unzip();
        Start { origin: Move::Even, point, sizes, reach: USUAL_REACH, rigour: 0 }
    }

    pub fn fresh(terrain: &Terrain, origin: Move, rng: &mut BatchRng) -> Start {
        let point = terrain.extents.iter().map(|extent| evenly(extent, rng)).collect();
        let mut start = Start::across_the_bounds(terrain, origin, point);
        let draw = rng.uniform();
        let is_near_zero = terrain.extents.iter().any(has_scales);
        for (dim, extent) in terrain.extents.iter().enumerate() {
            match origin {
                Move::Zoomed if !is_near_zero => {
                    start.zoom(dim, extent.low.midpoint(extent.high), pow(LEAST_ZOOM, draw))
                }
                _ if !has_scales(extent) => {}
                Move::Zoomed => start.zoom(dim, extent.nearest(0.0), pow(depth(extent), draw)),
                Move::Logarithmic if rng.uniform() < 0.3 + draw => start.redraw_logarithmically(extent, dim, rng),
                _ => {}
            }
        }
        start
    }

    fn zoom(&mut self, dim: usize, anchor: f64, factor: f64) {
        self.point[dim] = anchor + factor * (self.point[dim] - anchor);
        self.sizes[dim] *= factor;
    }

    fn redraw_logarithmically(&mut self, extent: &Extent, dim: usize, rng: &mut BatchRng) {
        self.point[dim] = logarithmically(extent, rng);
        self.sizes[dim] = extent.width().min(4.0 * self.point[dim].abs());
    }

    /// From a known minimum. A cross takes from `other` too.
    pub fn from_known(terrain: &Terrain, origin: Move, base: &Minimum, other: &Minimum, rng: &mut BatchRng) -> Start {
        let mut start = Start::across_the_bounds(terrain, origin, base.point.clone());
        let dims = terrain.dims();
        if !matches!(origin, Move::Hop(_)) {
            start.sizes = base.fitted_sizes(terrain, |size| size);
        }
        match origin {
            Move::Hop(halvings) => {
                let share = WIDEST_HOP / f64::from(1 << halvings);
                for (x, extent) in start.point.iter_mut().zip(&terrain.extents) {
                    *x = landed(extent, *x + share * extent.width() * signed(rng), rng);
                }
                start.reach = share.min(USUAL_REACH);
            }
            Move::Nudge => {
                let share = 3.0 * pow(1e-4, rng.uniform());
                let forced = terrain.continuous[rng.below(terrain.continuous.len())];
                let chance = rng.uniform();
                for dim in terrain.continuous.iter().copied() {
                    if dim == forced || rng.uniform() < chance {
                        let x = start.point[dim];
                        start.point[dim] = landed(&terrain.extents[dim], x + share * x * signed(rng), rng);
                    }
                }
            }
            Move::Redraw => {
                // Neighbours often belong together, as the coordinates of a body or the parameters of a peak do.
                let first = rng.below(dims);
                for dim in first..dims.min(first + 1 + rng.below(3.min(dims.div_ceil(2)))) {
                    let extent = &terrain.extents[dim];
                    start.point[dim] = evenly(extent, rng);
                    start.sizes[dim] = extent.width();
                    if has_scales(extent) && rng.uniform() < 0.3 {
                        start.redraw_logarithmically(extent, dim, rng);
                    }
                }
            }
            Move::Cross => {
                let (first, length) = (rng.below(dims), 1 + rng.below(dims - 1));
                for dim in (first..first + length).map(|dim| dim % dims) {
                    start.point[dim] = other.point[dim];
                    start.sizes[dim] = start.sizes[dim].max(other.sizes[dim]);
                }
            }
            _ => start.move_integers(terrain, rng),
        }
        start
    }

    fn move_integers(&mut self, terrain: &Terrain, rng: &mut BatchRng) {
        let Start { point, reach, .. } = self;
        *reach = if terrain.continuous.is_empty() { 0.0 } else { 0.02 };
        for _ in 0..=rng.below(3) {
            let [a, b] = [(); 2].map(|()| terrain.integers[rng.below(terrain.integers.len())]);
            let extent = &terrain.extents[a];
            if point[a] != point[b] && rng.uniform() < 0.5 {
                (point[a], point[b]) = (extent.nearest(point[b]), terrain.extents[b].nearest(point[a]));
            } else {
                let goes_down = point[a] == extent.high || (point[a] > extent.low && rng.uniform() < 0.5);
                point[a] = extent.nearest(point[a] + if goes_down { -1.0 } else { 1.0 });
            }
        }
    }

    /// Beside the best point, with steps that suit its coordinates.
    pub fn confirming(terrain: &Terrain, best: &Minimum, rigour: u32, rng: &mut BatchRng) -> Start {
        let finest = largest(&best.point).max(1.0);
        let sizes =
            best.fitted_sizes(terrain, |size| if best.finding.is_resolved { size } else { finest.min(1e-4 * size) });
        let reach = CONFIRMING_STEP[0] * pow(CONFIRMING_STEP[1], f64::from(rigour - 1));
        let mut point = best.point.clone();
        for dim in terrain.continuous.iter().copied() {
            point[dim] = landed(&terrain.extents[dim], point[dim] + reach * sizes[dim] * signed(rng), rng);
        }
        Start { origin: Move::Confirm, point, sizes, reach, rigour }
    }
}

impl Minimum {
    /// Its long steps after `shrink`, but no shorter than its own coordinates or longer than their ranges.
    fn fitted_sizes(&self, terrain: &Terrain, shrink: impl Fn(f64) -> f64) -> Vec<f64> {
        let size = |((size, x), extent): ((&f64, &f64), &Extent)| shrink(*size).max(x.abs()).min(extent.width());
        self.sizes.iter().zip(&self.point).zip(&terrain.extents).map(size).collect()
    }
}
