//! What a search found.

use crate::{Error, ErrorKind, Real};
use std::fmt;
use std::time::Duration;

/// The best point of a search, and what it took to find.
#[derive(Clone, Debug, PartialEq)]
pub struct Solution<T> {
    pub(crate) value: T,
    pub(crate) position: Vec<T>,
    pub(crate) evaluations: u64,
    pub(crate) iterations: u64,
    pub(crate) elapsed: Duration,
    pub(crate) seed: u64,
    pub(crate) stop: Stop,
    pub(crate) device: Option<DeviceReport>,
}

/// Where the time went on a CUDA or OpenCL device. The runs of a batch that ran together share one report.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct DeviceReport {
    /// Opening the device, compiling, allocating and tuning. What an earlier search paid for is not counted again.
    pub initialisation: Duration,
    /// Copying to the device and back.
    pub transfer: Duration,
    /// Launching kernels and waiting for them.
    pub kernel: Duration,
    /// The threads in a work-group, as set or as tuned.
    pub group_size: usize,
}

/// Why a search ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stop {
    /// It has not: only a callback sees this.
    Running,
    /// The value reached the target.
    Target,
    /// It ran all its iterations.
    Iterations,
    /// It used all its evaluations.
    Evaluations,
    /// The value stopped improving.
    Stall,
    /// Its time ran out.
    Time,
    /// The callback asked it to.
    Callback,
}

impl fmt::Display for Stop {
    /// The variant's name in lower case.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

impl<T: Real> Solution<T> {
    /// Nothing found yet, in the memory of `position`.
    pub(crate) fn start(position: Vec<T>, seed: u64) -> Self {
        Solution {
            value: T::nearest(f64::NAN),
            position,
            evaluations: 0,
            iterations: 0,
            elapsed: Duration::ZERO,
            seed,
            stop: Stop::Running,
            device: None,
        }
    }

    /// Fails unless the search met a value below infinity.
    pub(crate) fn check_found(&self) -> Result<(), Error> {
        let Solution { value, evaluations, seed, .. } = *self;
        if value.into() < f64::INFINITY {
            return Ok(());
        }
        let values = if value.into().is_nan() { "NaN" } else { "infinite or NaN" };
        Err(Error::new(
            ErrorKind::NothingFound,
            format!("nothing was found: the objective was {values} at all {evaluations} points tried (seed {seed})"),
        ))
    }

    /// The objective's value at [`Solution::position`].
    pub fn value(&self) -> T {
        self.value
    }

    /// The best point.
    pub fn position(&self) -> &[T] {
        &self.position
    }

    /// How many candidates were evaluated.
    pub fn evaluations(&self) -> u64 {
        self.evaluations
    }

    /// How many times the swarm moved. Evaluating where it started is not counted.
    pub fn iterations(&self) -> u64 {
        self.iterations
    }

    /// How long the search took, leaving out its preparation.
    pub fn elapsed(&self) -> Duration {
        self.elapsed
    }

    /// Evaluations over elapsed seconds.
    pub fn evaluations_per_second(&self) -> f64 {
        self.evaluations as f64 / self.elapsed.as_secs_f64().max(1e-9)
    }

    /// The seed, which repeats the search.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// Why the search ended.
    pub fn stop(&self) -> Stop {
        self.stop
    }

    /// Where the time went, if the search ran on a device.
    pub fn device_report(&self) -> Option<&DeviceReport> {
        self.device.as_ref()
    }
}
