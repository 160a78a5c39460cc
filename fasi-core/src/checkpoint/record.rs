//! A finished run of a batch as it is stored. A change to these types needs a new version of the batch's checkpoint.

use super::identity::witness;
use super::recheck::Sample;
use crate::batch::Entry;
use crate::objective::Body;
use crate::score::{narrowed, widened};
use crate::settings::Settings;
use crate::{DeviceReport, Improvement, Real, Schedule, Solution, Stop, Tradeoff};
use serde::de::value::{Error as NameError, StrDeserializer};
use serde::{Deserialize, Serialize};
use std::time::Duration;

#[derive(Serialize, Deserialize)]
pub(crate) struct Record {
    /// The run's position in the batch.
    pub(super) index: u64,
    /// The checksum of its bounds, start and data.
    problem: u32,
    /// The checksum of its kernel's outputs at the best point.
    witness: u32,
    seed: u64,
    value: f64,
    violation: f64,
    standard_error: Option<f64>,
    position: Vec<f64>,
    constraints: Vec<f64>,
    evaluations: u64,
    iterations: u64,
    elapsed: Duration,
    /// The name of the variant.
    stop: String,
    /// The first horizon, and each later one after the iteration from which it held.
    schedule: Option<(u64, Vec<(u64, u64)>)>,
    /// The times of initialisation, transfer and kernels, and the group size.
    device: Option<([Duration; 3], u64)>,
    /// The iteration, the evaluations, the value, the violation and the position of each improvement.
    history: Vec<(u64, u64, f64, f64, Vec<f64>)>,
    /// The values and the position of each point.
    front: Vec<(Vec<f64>, Vec<f64>)>,
}

fn checksum_of_problem<'a, T: Real>(Entry { run, frame, .. }: &Entry<'a, T>, settings: &Settings<'a, T>) -> u32 {
    let start = run.start_in(settings);
    let centre = start.spread.map(|spread| (spread, widened(&start.centre)));
    let scales: Vec<u8> = (0..frame.dims()).map(|dim| frame.scale(dim) as u8).collect();
    let limits = [&frame.limits().low, &frame.limits().high].map(|side| widened(side));
    let data = match &run.objective_in(settings).0 {
        Body::Kernel(bound) => super::identity::sum_of_data(bound),
        Body::Closure(_) => 0,
    };
    crc32fast::hash(&super::encoded(&(limits, scales, centre, data)))
}

impl Record {
    pub fn of<'a, T: Real>(entry: &Entry<'a, T>, settings: &Settings<'a, T>, found: &Solution<T>) -> Record {
        let position = widened(&found.position);
        let step = |step: &Improvement<T>| {
            (step.iteration, step.evaluations, step.value.into(), step.violation.into(), widened(&step.position))
        };
        let times = |report: DeviceReport| [report.initialisation, report.transfer, report.kernel];
        Record {
            index: entry.index as u64,
            problem: checksum_of_problem(entry, settings),
            witness: witness(&entry.run.objective_in(settings).0)(&position),
            seed: found.seed,
            value: found.value.into(),
            violation: found.violation.into(),
            standard_error: found.standard_error,
            position,
            constraints: widened(&found.constraints),
            evaluations: found.evaluations,
            iterations: found.iterations,
            elapsed: found.elapsed,
            stop: format!("{:?}", found.stop),
            schedule: found.schedule().map(|schedule| (schedule.first, schedule.changes.clone())),
            device: found.device.map(|report| (times(report), report.group_size as u64)),
            history: found.history.iter().map(step).collect(),
            front: found.front.iter().map(|point| (widened(&point.values), widened(&point.position))).collect(),
        }
    }

    /// The first thing in which this run differs from the one that is now in its place.
    pub(super) fn difference<'a, T: Real>(&self, entry: &Entry<'a, T>, settings: &Settings<'a, T>) -> Option<&str> {
        if entry.run.seed.or(settings.seed) != Some(self.seed) {
            Some("seed")
        } else if checksum_of_problem(entry, settings) != self.problem {
            Some("set of data, bounds or start")
        } else if witness(&entry.run.objective_in(settings).0)(&self.position) != self.witness {
            Some("objective or data")
        } else {
            None
        }
    }

    /// What the objective gave at the best point.
    pub(super) fn best(&self) -> Sample {
        Sample { position: self.position.clone(), outputs: vec![self.value] }
    }

    /// `None` if it is not a result that FASI could have stored.
    pub(super) fn into_solution<T: Real>(self, is_maximised: bool) -> Option<Solution<T>> {
        let step = |(iteration, evaluations, value, violation, position): (_, _, f64, f64, Vec<f64>)| Improvement {
            iteration,
            evaluations,
            value: T::nearest(value),
            violation: T::nearest(violation),
            position: narrowed(&position),
        };
        let point = |(values, position): (Vec<f64>, Vec<f64>)| Tradeoff {
            values: narrowed(&values),
            position: narrowed(&position),
        };
        let report = |([initialisation, transfer, kernel], group_size): ([Duration; 3], u64)| DeviceReport {
            initialisation,
            transfer,
            kernel,
            group_size: group_size as usize,
        };
        let mut found = Solution {
            value: T::nearest(self.value),
            violation: T::nearest(self.violation),
            standard_error: self.standard_error,
            constraints: narrowed(&self.constraints),
            evaluations: self.evaluations,
            iterations: self.iterations,
            elapsed: self.elapsed,
            stop: Stop::deserialize(StrDeserializer::<NameError>::new(&self.stop)).ok()?,
            device: self.device.map(report),
            history: self.history.into_iter().map(step).collect(),
            front: self.front.into_iter().map(point).collect(),
            ..Solution::start(narrowed(&self.position), self.seed, is_maximised)
        };
        if let Some((first, changes)) = self.schedule {
            found.schedule = Schedule { first, changes };
            found.has_schedule = true;
        }
        Some(found)
    }
}
