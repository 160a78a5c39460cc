//! Many descents, each in a lane, taken to their ends in launches that stay short.

use super::Lanes;
use super::kernels::Template;
use crate::fit::templates::double as record;
use crate::outcome::{Error, Stop};
use crate::real::Real;
use fasi_lang::derive::Care;
use std::time::{Duration, Instant};

/// A launch should take about this long, so that a limit or Ctrl-C is heard and a desktop's watchdog is not woken.
const LAUNCH: Duration = Duration::from_millis(40);
/// The first launch takes at most so many steps, and fewer if it would pass so many rows through one lane.
const FIRST_STEPS: usize = 12;
const FIRST_ROWS: usize = 1 << 16;

/// Descents that have yet to run, or that have.
pub struct Descents<T> {
    dims: usize,
    width: usize,
    records: Vec<T>,
    courses: Vec<Course>,
    failures: Vec<(usize, Error)>,
}

struct Course {
    sample: usize,
    evaluations: u64,
    stop: Stop,
}

/// Where a descent has got to.
#[derive(Clone, Copy)]
pub struct End<'a, T> {
    pub sample: usize,
    pub point: &'a [T],
    pub evaluations: u64,
    /// [`Stop::Failed`] if it has no value.
    pub stop: Stop,
    rest: &'a [T],
}

impl<'a, T: Real> End<'a, T> {
    /// It is infinite if the descent failed.
    pub fn value(&self) -> f64 {
        if self.stop == Stop::Failed { f64::INFINITY } else { self.rest[record::VALUE].into() }
    }

    /// How much rounding may have changed the value.
    pub fn rounding(&self) -> f64 {
        self.rest[record::ROUNDING].into()
    }

    /// How much the predictions change when each parameter changes by the same share of itself.
    pub fn sensitivity(&self) -> f64 {
        self.rest[record::SENSITIVITY].into()
    }

    /// The slopes, as `templates::cell` describes.
    pub fn triangle(&self) -> &'a [T] {
        &self.rest[record::TRIANGLE..]
    }
}

impl<T: Real> Descents<T> {
    pub fn new(dims: usize) -> Self {
        let width = Template::Descend(Care::Plain).output_width(dims, 0);
        Descents { dims, width, records: Vec::new(), courses: Vec::new(), failures: Vec::new() }
    }

    pub fn len(&self) -> usize {
        self.courses.len()
    }

    /// Adds one that starts at this point, moved within the bounds. It leaves the `held` parameter as it is.
    pub fn add(&mut self, lanes: &Lanes<'_, T>, sample: usize, start: &[T], held: Option<usize>) {
        let end = self.records.len() + self.width;
        let parameters = &lanes.plan.parameters;
        self.records.extend(parameters.iter().zip(start).map(|(parameter, x)| parameter.clamp((*x).into())));
        let scale = |dim: usize| if parameters[dim].is_continuous() && held != Some(dim) { 0.0 } else { f64::INFINITY };
        let settings = [record::FIRST_DAMPING, record::FIRST_GROWTH, lanes.samples[sample].loss_scale];
        self.records.extend((0..self.dims).map(scale).chain(settings).map(T::nearest));
        self.records.resize(end, T::default());
        self.courses.push(Course { sample, evaluations: 1, stop: Stop::Running });
    }

    /// Adds one that has ended elsewhere.
    pub fn adopt(&mut self, other: &Descents<T>, index: usize) {
        self.records.extend_from_slice(&other.records[index * self.width..][..self.width]);
        self.failures.extend(other.failure(index).map(|error| (self.courses.len(), error.clone())));
        self.courses.push(Course { ..other.courses[index] });
    }

    pub fn get(&self, index: usize) -> End<'_, T> {
        let Course { sample, evaluations, stop } = self.courses[index];
        let record = &self.records[index * self.width..][..self.width];
        End { sample, point: &record[..self.dims], evaluations, stop, rest: &record[2 * self.dims..] }
    }

    pub fn ends(&self) -> impl Iterator<Item = End<'_, T>> {
        (0..self.len()).map(|index| self.get(index))
    }

    /// The assertion or the check that failed in a descent, if one did.
    pub fn failure(&self, index: usize) -> Option<&Error> {
        let place = self.failures.binary_search_by_key(&index, |(failed, _)| *failed).ok()?;
        Some(&self.failures[place].1)
    }

    /// Takes each that has not yet run to its end.
    pub fn run(&mut self, lanes: &mut Lanes<'_, T>) -> Result<(), Error> {
        self.run_until(lanes, None)
    }

    pub fn run_until(&mut self, lanes: &mut Lanes<'_, T>, deadline: Option<Instant>) -> Result<(), Error> {
        self.run_within(lanes, 200 * (self.dims as u64 + 1), deadline)
    }

    /// As [`Descents::run_until`], with at most so many steps.
    pub fn run_within(
        &mut self,
        lanes: &mut Lanes<'_, T>,
        own_limit: u64,
        deadline: Option<Instant>,
    ) -> Result<(), Error> {
        let budget = lanes.plan.settings.evaluations.map(|budget| budget - 1).filter(|budget| *budget <= own_limit);
        let (mut left, at_the_limit) = budget.map_or((own_limit, Stop::Effort), |budget| (budget, Stop::Evaluations));
        let mut steps = (FIRST_ROWS / lanes.layout.rows.max(1)).clamp(1, FIRST_STEPS) as u64;
        let mut running: Vec<usize> =
            (0..self.len()).filter(|index| self.courses[*index].stop == Stop::Running).collect();
        while !running.is_empty() {
            let began = Instant::now();
            steps = steps.min(left);
            self.launch(lanes, &running, steps, lanes.care)?;
            left -= steps;
            running.retain(|index| self.courses[*index].stop == Stop::Running);
            if let Some(stop) = if left == 0 { Some(at_the_limit) } else { lanes.plan.reason_to_stop(deadline) } {
                running.drain(..).for_each(|index| self.courses[index].stop = stop);
            }
            steps = if began.elapsed() < LAUNCH { 2 * steps } else { (steps / 2).max(1) };
        }
        self.failures.sort_by_key(|(index, _)| *index);
        Ok(())
    }

    fn launch(&mut self, lanes: &mut Lanes<'_, T>, running: &[usize], steps: u64, care: Care) -> Result<(), Error> {
        let head = Template::Descend(care).input_width(self.dims);
        let state = |index: &usize| (self.courses[*index].sample, &self.records[index * self.width..][..head]);
        let records =
            lanes.launch(Template::Descend(care), &running.iter().map(state).collect::<Vec<_>>(), steps + 1)?;
        let mut unguarded = Vec::new();
        for (lane, index) in running.iter().enumerate() {
            let new = records.get(lane);
            let [trials, ending]: [f64; 2] =
                [record::TRIALS, record::ENDING].map(|field| new[2 * self.dims + field].into());
            if ending == record::UNGUARDED {
                unguarded.push(*index);
                continue;
            }
            let course = &mut self.courses[*index];
            course.evaluations += trials as u64;
            course.stop = match ending {
                record::RUNNING => Stop::Running,
                record::CONVERGED => Stop::Converged,
                record::STALLED => Stop::Effort,
                _ => Stop::Failed,
            };
            if course.stop != Stop::Failed {
                self.records[index * self.width..][..self.width].copy_from_slice(new);
            }
        }
        self.failures.extend(records.failures.into_iter().map(|(lane, error)| (running[lane], error)));
        if 4 * unguarded.len() > running.len() {
            lanes.care = Care::Guarded;
        }
        if unguarded.is_empty() { Ok(()) } else { self.launch(lanes, &unguarded, steps, Care::Guarded) }
    }
}
