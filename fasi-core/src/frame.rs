//! Where one solve may look and where it begins, in the search's own type.

use crate::bounds::Scale;
use crate::platform::{Body, Region, Run, require};
use crate::{Bounds, Error, Real};
use fasi_lang::math::log2_f64 as log2;
use serde::{Deserialize, Serialize};

/// Lets a swarm reach the very ends of a log-scaled range, despite rounding.
const LOG_MARGIN: f64 = 1e-4;

/// A warm start. The centre's memory is kept while there is none.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Start<T> {
    pub centre: Vec<T>,
    pub spread: Option<f64>,
}

impl<T: Real> Start<T> {
    pub fn set(&mut self, centre: &[T], spread: f64) {
        centre.clone_into(&mut self.centre);
        self.spread = Some(spread);
    }
}

#[derive(Clone)]
pub(crate) struct Frame<T> {
    /// What a swarm moves in: wider than the user's for an integer, and logarithms where it is log-scaled.
    bounds: Region<T>,
    /// The user's own, if any variable has a scale.
    limits: Region<T>,
    scales: Vec<Scale>,
    start: Region<T>,
    centre: Vec<T>,
    is_centred: bool,
}

impl<T: Real> Frame<T> {
    pub fn new(given: &Bounds, start: &Start<T>) -> Result<Self, Error> {
        let (bounds, limits, scales, region, centre) = Default::default();
        let mut frame = Frame { bounds, limits, scales, start: region, centre, is_centred: false };
        frame.set_bounds(given)?;
        frame.centre.clone_from(&frame.bounds.low);
        frame.place_start(start).map(|()| frame)
    }

    pub fn dims(&self) -> usize {
        self.centre.len()
    }

    /// One for each variable, or none if all are linear.
    pub fn scales(&self) -> &[Scale] {
        &self.scales
    }

    pub fn scale(&self, dim: usize) -> Scale {
        self.scales.get(dim).copied().unwrap_or(Scale::Linear)
    }

    /// The least and greatest values that the objective is given.
    pub fn limits(&self) -> &Region<T> {
        if self.scales.is_empty() { &self.bounds } else { &self.limits }
    }

    pub fn searched(&self) -> &Region<T> {
        &self.bounds
    }

    /// On an error the old bounds stay. Otherwise the start must be placed again.
    pub fn set_bounds(&mut self, bounds: &Bounds) -> Result<(), Error> {
        bounds.round_into(&mut self.start)?;
        let (scales, mut limits) = (bounds.scales()?, Region::default());
        for ((dim, scale), range) in scales.iter().enumerate().zip(bounds.ranges()) {
            let (mut low, mut high): (f64, f64) = (self.start.low[dim].into(), self.start.high[dim].into());
            let (number, given) = (dim + 1, format_args!("{:?} to {:?}", range.start(), range.end()));
            let searched = match scale {
                Scale::Linear => [low, high],
                Scale::Integer => {
                    (low, high) = (low.ceil() + 0.0, high.floor() + 0.0);
                    require!(low <= high, "the bounds of variable {number} hold no integer: {given}");
                    [low - 0.5, high + 0.5]
                }
                Scale::Log => {
                    require!(low > 0.0, "variable {number} is log-scaled, so its bounds must be above 0, not {given}");
                    [log2(low) - LOG_MARGIN, log2(high) + LOG_MARGIN]
                }
            };
            limits.push(T::nearest(low), T::nearest(high));
            [self.start.low[dim], self.start.high[dim]] = searched.map(T::nearest);
        }
        std::mem::swap(&mut self.bounds, &mut self.start);
        (self.scales, self.limits) = (scales, limits);
        Ok(())
    }

    /// The nearest point that the objective may be given.
    pub fn admissible(&self, point: &[T]) -> Result<Vec<T>, Error> {
        self.check_start(point)?;
        Ok(point.iter().enumerate().map(|(dim, x)| self.nearest(dim, (*x).into())).collect())
    }

    /// The nearest value that a variable may have.
    pub fn nearest(&self, dim: usize, x: f64) -> T {
        let x = if self.scale(dim) == Scale::Integer { x.round_ties_even() + 0.0 } else { x };
        T::nearest(x.max(self.limits().low[dim].into()).min(self.limits().high[dim].into()))
    }

    /// Where in the searched bounds a variable's value lies.
    pub fn encode(&self, dim: usize, x: T) -> f64 {
        let x = self.nearest(dim, x.into()).into();
        if self.scale(dim) == Scale::Log { log2(x) } else { x }
    }

    fn check_start(&self, point: &[T]) -> Result<(), Error> {
        let (given, dims) = (point.len(), self.dims());
        require!(given == dims, "the start has {given} coordinates, but the bounds have {dims}");
        let undefined = point.iter().position(|x| (*x).into().is_nan());
        require!(undefined.is_none(), "coordinate {} of the start is NaN", undefined.unwrap_or(0) + 1);
        Ok(())
    }

    pub fn place_start(&mut self, wanted: &Start<T>) -> Result<(), Error> {
        self.is_centred = wanted.spread.is_some();
        let Some(spread) = wanted.spread else {
            self.start.low.clone_from(&self.bounds.low);
            self.start.high.clone_from(&self.bounds.high);
            return Ok(());
        };
        self.check_start(&wanted.centre)?;
        require!(spread.is_finite() && spread >= 0.0, "the start's spread must be finite and at least 0, not {spread}");
        self.start.clear();
        for (dim, centre) in wanted.centre.iter().enumerate() {
            let (centre, low, high): (f64, f64, f64) =
                (self.encode(dim, *centre), self.bounds.low[dim].into(), self.bounds.high[dim].into());
            let (centre, reach) = (centre.clamp(low, high), spread * (high / 2.0 - low / 2.0) * 2.0);
            self.centre[dim] = T::nearest(centre);
            self.start.push(T::nearest((centre - reach).max(low)), T::nearest((centre + reach).min(high)));
        }
        Ok(())
    }

    pub fn run<'a>(&'a self, objective: &'a Body<'a, T>, seed: u64, step_cap: u64) -> Run<'a, T> {
        let centre = self.is_centred.then_some(self.centre.as_slice());
        Run {
            objective,
            bounds: &self.bounds,
            start: &self.start,
            centre,
            seed,
            step_cap,
            resume: None,
            is_saved: false,
        }
    }
}
