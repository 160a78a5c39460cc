//! Where one solve may look and where it begins, in the search's own type.

use crate::platform::{Body, Region, Run, require};
use crate::{Bounds, Error, Real};

/// A warm start. The centre's memory is kept while there is none.
#[derive(Clone, Debug, Default)]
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

pub(crate) struct Frame<T> {
    bounds: Region<T>,
    start: Region<T>,
    centre: Vec<T>,
    is_centred: bool,
}

impl<T: Real> Frame<T> {
    pub fn new(given: &Bounds, start: &Start<T>) -> Result<Self, Error> {
        let mut bounds = Region::default();
        given.round_into(&mut bounds)?;
        let mut frame = Frame { start: bounds.clone(), centre: bounds.low.clone(), bounds, is_centred: false };
        frame.place_start(start).map(|()| frame)
    }

    pub fn dims(&self) -> usize {
        self.centre.len()
    }

    /// On an error the old bounds stay. Otherwise the start must be placed again.
    pub fn set_bounds(&mut self, bounds: &Bounds) -> Result<(), Error> {
        bounds.round_into(&mut self.start)?;
        std::mem::swap(&mut self.bounds, &mut self.start);
        Ok(())
    }

    pub fn place_start(&mut self, wanted: &Start<T>) -> Result<(), Error> {
        self.is_centred = wanted.spread.is_some();
        let Some(spread) = wanted.spread else {
            self.start.low.clone_from(&self.bounds.low);
            self.start.high.clone_from(&self.bounds.high);
            return Ok(());
        };
        let (given, dims) = (wanted.centre.len(), self.dims());
        require!(given == dims, "the start has {given} coordinates, but the bounds have {dims}");
        require!(spread.is_finite() && spread >= 0.0, "the start's spread must be finite and at least 0, not {spread}");
        self.start.clear();
        for (dim, centre) in wanted.centre.iter().enumerate() {
            let (centre, low, high): (f64, f64, f64) =
                ((*centre).into(), self.bounds.low[dim].into(), self.bounds.high[dim].into());
            require!(!centre.is_nan(), "coordinate {} of the start is NaN", dim + 1);
            let (centre, reach) = (centre.clamp(low, high), spread * (high / 2.0 - low / 2.0) * 2.0);
            self.centre[dim] = T::nearest(centre);
            self.start.push(T::nearest((centre - reach).max(low)), T::nearest((centre + reach).min(high)));
        }
        Ok(())
    }

    pub fn run<'a>(&'a self, objective: &'a Body<'a, T>, seed: u64, step_cap: u64) -> Run<'a, T> {
        let centre = self.is_centred.then_some(self.centre.as_slice());
        Run { objective, bounds: &self.bounds, start: &self.start, centre, seed, step_cap }
    }
}
