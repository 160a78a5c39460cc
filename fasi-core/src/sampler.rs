//! Evaluates points for the host: start points, a host algorithm's batches, and a search's conclusion.

use crate::frame::Frame;
use crate::noise::Noise;
use crate::objective::Body;
use crate::platform::{Evaluate, Platform, require};
use crate::race::Race;
use crate::score::{Score, Tried, widened};
use crate::settings::Settings;
use crate::tally::Tally;
use crate::{Error, Real};
use fasi_lang::Inputs;
use fasi_lang::random::LASTING_STREAMS;

/// Unless the user names the samples, the end of a noisy search takes at most one part in so many of the budget.
const MOST_OF_BUDGET: u64 = 4;

type Factory<T> = dyn Fn(&Body<'_, T>, usize) -> Result<Box<dyn Evaluate<T>>, Error> + Send;

/// A platform's evaluator for the user's objective, made when it is first needed.
pub(crate) struct Evaluators<T: Real> {
    factory: Box<Factory<T>>,
    users: Option<Box<dyn Evaluate<T>>>,
}

impl<T: Real> Evaluators<T> {
    pub fn on(platform: impl Platform) -> Self {
        Evaluators { factory: Box::new(move |objective, dims| platform.evaluator(objective, dims)), users: None }
    }

    pub fn for_users(&mut self, objective: &Body<'_, T>, dims: usize) -> Result<&mut dyn Evaluate<T>, Error> {
        let evaluator = self.users.take().map_or_else(|| (self.factory)(objective, dims), Ok)?;
        Ok(&mut **self.users.insert(evaluator))
    }

    pub fn forget(&mut self) {
        self.users = None;
    }
}

pub(crate) struct Sampler<'s, 'a, T: Real> {
    pub settings: &'s Settings<'a, T>,
    evaluators: &'s mut Evaluators<T>,
    dims: usize,
    seed: u64,
}

impl<'s, 'a, T: Real> Sampler<'s, 'a, T> {
    pub fn new(settings: &'s Settings<'a, T>, evaluators: &'s mut Evaluators<T>, dims: usize, seed: u64) -> Self {
        Sampler { settings, evaluators, dims, seed }
    }

    pub fn outputs(&self) -> usize {
        self.settings.objective.0.outputs().count()
    }

    /// No two calls follow the same number of evaluations, and no swarm's iteration has this bit, so each has streams of its own.
    pub fn inputs(&self, evaluations: u64) -> Inputs {
        Inputs {
            seed: self.seed,
            iteration: evaluations | LASTING_STREAMS,
            step_cap: self.settings.step_cap,
            member: 0,
        }
    }

    pub fn another_evaluator(&self, objective: &Body<'_, T>) -> Result<Box<dyn Evaluate<T>>, Error> {
        (self.evaluators.factory)(objective, self.dims)
    }

    /// The outputs of points that lie one after another. They are added to the count of `evaluations`.
    pub fn evaluate(&mut self, points: &[T], evaluations: &mut u64) -> Result<Vec<T>, Error> {
        let (objective, inputs, count) =
            (&self.settings.objective.0, self.inputs(*evaluations), points.len() / self.dims);
        let mut outputs = vec![T::default(); count * self.outputs()];
        self.evaluators.for_users(objective, self.dims)?.evaluate(objective, points, inputs, &mut outputs)?;
        *evaluations += count as u64;
        Ok(outputs)
    }

    /// Of several objectives, the first decides.
    pub fn score<U: Real>(&self, outputs: &[U]) -> Score {
        let (objectives, constraints) = outputs.split_at(self.settings.objective.0.outputs().objectives);
        let is_defined =
            objectives.iter().all(|value| Score::new(*value, &[], self.settings.is_maximised) != Score::WORST);
        if is_defined { Score::new(outputs[0], constraints, self.settings.is_maximised) } else { Score::WORST }
    }

    pub fn tried<U: Real>(&self, position: &[T], outputs: &[U]) -> Tried {
        let (values, constraints) = outputs.split_at(self.settings.objective.0.outputs().objectives);
        Tried {
            position: widened(position),
            values: widened(values),
            constraints: widened(constraints),
            score: self.score(outputs),
        }
    }

    /// Keeps back the evaluations that the start points and the conclusion need.
    ///
    /// A noisy search concludes with a race, which draws `length` times its samples and takes the target over.
    pub fn reserve(
        &self,
        tally: &mut Tally<'_, T>,
        starts: usize,
        confirms: bool,
        length: usize,
    ) -> Result<Option<Race>, Error> {
        let Settings { samples, noise, .. } = *self.settings;
        let mut reserved = samples.map_or(confirms.into(), |samples| length * samples) as u64;
        if let Some(budget) = &mut tally.limits.evaluations {
            if samples.is_some() && noise == Noise::Detected {
                reserved = reserved.min(*budget / MOST_OF_BUDGET).max(1);
            }
            let least = reserved + starts as u64 + 1;
            require!(
                *budget >= least,
                "an evaluation budget of {budget} is too small: with its start points and its final evaluations, this search needs {least}"
            );
            *budget -= reserved;
        }
        let race = samples.map(|_| Race { draws: reserved, target: tally.target() });
        if race.is_some() {
            tally.limits.target = None;
        }
        Ok(race)
    }

    pub fn try_starts(
        &mut self,
        starts: &[&[T]],
        frame: &Frame<T>,
        evaluations: &mut u64,
    ) -> Result<Vec<Tried>, Error> {
        if starts.is_empty() {
            return Ok(Vec::new());
        }
        let points = starts.iter().map(|start| frame.admissible(start)).collect::<Result<Vec<_>, _>>()?;
        let outputs = self.evaluate(&points.concat(), evaluations)?;
        Ok(points
            .iter()
            .zip(outputs.chunks(self.outputs()))
            .map(|(point, outputs)| self.tried(point, outputs))
            .collect())
    }

    /// Evaluates a swarm's best point once more, since a swarm keeps neither its constraints nor, if it fails them, its value.
    pub fn confirm(&mut self, tally: &mut Tally<'_, T>) -> Result<(), Error> {
        let solution = &mut *tally.solution;
        let outputs = self.evaluate(&solution.position, &mut solution.evaluations)?;
        solution.take(&self.tried(&solution.position, &outputs));
        Ok(())
    }
}
