//! The box that a search stays in.

use crate::outcome::{Error, Variable, require};
use crate::real::Real;
use serde::{Deserialize, Serialize};
use std::ops::RangeInclusive;

/// The most variables that a search may have.
const MOST_DIMS: usize = 1 << 24;

/// The range of each variable. No point outside is ever evaluated; equal ends fix a variable.
///
/// The ranges are checked when a search starts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Unchecked")]
pub struct Bounds {
    /// One for each variable, or one for all.
    ranges: Vec<RangeInclusive<f64>>,
    dims: usize,
    /// The variables that are not linear.
    scales: Vec<(usize, Scale)>,
}

/// [`Bounds`] as they come from another machine.
#[derive(Deserialize)]
struct Unchecked {
    ranges: Vec<RangeInclusive<f64>>,
    dims: usize,
    scales: Vec<(usize, Scale)>,
}

impl TryFrom<Unchecked> for Bounds {
    type Error = Error;

    fn try_from(Unchecked { ranges, dims, scales }: Unchecked) -> Result<Bounds, Error> {
        require!([1, dims].contains(&ranges.len()), "{dims} variables cannot have {} ranges", ranges.len());
        Ok(Bounds { ranges, dims, scales })
    }
}

/// How a variable is searched. The numbers of the variants are part of a checkpoint's identity.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Scale {
    Linear,
    Integer,
    Log,
}

impl Bounds {
    /// A range for each variable.
    ///
    /// ```
    /// assert_eq!(fasi_core::Bounds::new([0.0..=1000.0, 0.0..=0.01]).dims(), 2);
    /// ```
    pub fn new<B: Into<f64>>(ranges: impl IntoIterator<Item = RangeInclusive<B>>) -> Bounds {
        let ranges: Vec<_> =
            ranges.into_iter().map(RangeInclusive::into_inner).map(|(low, high)| low.into()..=high.into()).collect();
        Bounds { dims: ranges.len(), ranges, scales: Vec::new() }
    }

    /// The same range for `dims` variables.
    pub fn uniform<B: Into<f64>>(dims: usize, range: RangeInclusive<B>) -> Bounds {
        Bounds { dims, ..Bounds::new([range]) }
    }

    /// Has a variable, counted from 0, take only the whole numbers in its range.
    ///
    /// ```
    /// let teeth_and_width = fasi_core::Bounds::new([12.0..=60.0, 0.5..=4.0]).integer(0);
    /// ```
    #[must_use]
    pub fn integer(mut self, variable: usize) -> Bounds {
        self.scales.push((variable, Scale::Integer));
        self
    }

    /// Searches a variable, counted from 0, evenly in its logarithm. Its range must be above 0.
    #[must_use]
    pub fn log(mut self, variable: usize) -> Bounds {
        self.scales.push((variable, Scale::Log));
        self
    }

    /// The scale of each variable, or nothing if all are linear.
    pub(crate) fn scales(&self) -> Result<Vec<Scale>, Error> {
        let mut scales = vec![Scale::Linear; if self.scales.is_empty() { 0 } else { self.dims }];
        for &(index, scale) in &self.scales {
            let variable = Variable(index);
            let dims = self.dims;
            require!(variable.detail() => index < dims, "there is no {variable} (at index {index}): the bounds have {dims}");
            let earlier = std::mem::replace(&mut scales[index], scale);
            let agrees = [Scale::Linear, scale].contains(&earlier);
            require!(variable.detail() => agrees, "{variable} cannot be both an integer and log-scaled");
        }
        Ok(scales)
    }

    /// The number of variables.
    pub fn dims(&self) -> usize {
        self.dims
    }

    /// The range of each variable, in order.
    pub fn ranges(&self) -> impl ExactSizeIterator<Item = RangeInclusive<f64>> {
        (0..self.dims).map(|dim| self.ranges[dim.min(self.ranges.len() - 1)].clone())
    }

    /// Checks the ranges and rounds them inward, reusing the memory of `region`.
    pub(crate) fn round_into<T: Real>(&self, region: &mut Region<T>) -> Result<(), Error> {
        require!(self.dims > 0, "the bounds are empty: a search needs at least one variable");
        require!(self.dims <= MOST_DIMS, "{} variables are more than the limit of {MOST_DIMS}", self.dims);
        region.clear();
        for (index, range) in self.ranges().enumerate() {
            let variable = Variable(index);
            let (low, high) = range.into_inner();
            let given = format_args!("{low:?} to {high:?}");
            require!(variable.detail() => !low.is_nan() && !high.is_nan(), "the bounds of {variable} are NaN: {given}");
            require!(
                variable.detail() => low.is_finite() && high.is_finite(),
                "the bounds of {variable} are infinite: {given}; a search needs a finite box"
            );
            require!(variable.detail() => low <= high, "the bounds of {variable} are reversed: {low:?} is above {high:?}");
            // A fixed value that the type cannot hold means the nearest that it can.
            let (least, greatest) =
                if low == high { (T::nearest(low), T::nearest(low)) } else { (T::at_least(low), T::at_most(high)) };
            require!(
                variable.detail() => least <= greatest && least.into().is_finite(),
                "the bounds of {variable} hold no {} value: {given}; widen them, or use f64",
                T::TYPE.name()
            );
            region.push(least, greatest);
        }
        Ok(())
    }
}

/// A box in the search's own type.
#[derive(Clone, Debug, Default)]
pub struct Region<T> {
    /// The least value of each variable.
    pub low: Vec<T>,
    /// The greatest value of each variable.
    pub high: Vec<T>,
}

impl<T> Region<T> {
    pub(crate) fn clear(&mut self) {
        self.low.clear();
        self.high.clear();
    }

    pub(crate) fn push(&mut self, low: T, high: T) {
        self.low.push(low);
        self.high.push(high);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decoded_bounds_have_a_range_for_each_variable_or_one_for_all() {
        let decoded = |ranges, dims| {
            let bounds = Bounds { ranges: vec![0.0..=1.0; ranges], dims, scales: Vec::new() };
            postcard::from_bytes::<Bounds>(&postcard::to_allocvec(&bounds).unwrap()).is_ok_and(|again| again == bounds)
        };
        assert!(decoded(1, 3) && decoded(3, 3) && !decoded(0, 1) && !decoded(2, 3));
    }
}
