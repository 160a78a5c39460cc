//! Follows the profile of the loss along a parameter, which is its least value with that parameter held.

use super::Outcome;
use crate::fit::lanes::{Descents, End, Lanes};
use crate::fit::loss::Loss;
use crate::fit::result::{Fit, Standing};
use crate::fit::templates::{double, single};
use crate::outcome::Error;
use crate::real::Real;
use std::borrow::Cow;

/// An error this many times its parameter may come from a plateau, where the slopes promise a rise that never comes.
const DOUBTFUL: f64 = 3.0;
/// A profile that rises by less than this share of what the error predicts is flat.
const FLAT: f64 = 0.05;
const FLAT_AT_AN_EDGE: f64 = 0.2;
const MOST_ROUNDS: usize = 40;
/// The share to which an interval's end is found.
const PRECISION: f64 = 1e-4;
/// While the end is not yet bracketed, each probe goes at most this many times as far as the last.
const MOST_GROWTH: f64 = 4.0;

/// The rise of the loss at one standard error. Without noise it would be lost in rounding.
fn rise<T: Real>(fit: &Fit<T>, best: &End<'_, T>) -> f64 {
    fit.noise.rise.max(1e4 * best.rounding())
}

fn moved<T: Real>(point: &[T], dim: usize, to: f64) -> Vec<T> {
    [&point[..dim], &[T::nearest(to)], &point[dim + 1..]].concat()
}

/// The standard errors, or what they would be with enough noise to show above the rounding.
pub fn visible_errors<'f, T: Real>(fit: &'f Fit<T>, best: &End<'_, T>) -> Cow<'f, [f64]> {
    let rise = rise(fit, best);
    if rise == fit.noise.rise {
        return fit.standard_errors[..].into();
    }
    fit.factors.variances().iter().map(|variance| (variance * rise).sqrt()).collect()
}

fn least_mean<T: Real>() -> f64 {
    if size_of::<T>() == 4 { single::LEAST_MEAN.into() } else { double::LEAST_MEAN }
}

/// Whether some count's mean is all but zero. The slopes there make a parameter that moves that mean look certain.
fn has_a_zero_mean<T: Real>(fit: &Fit<T>) -> bool {
    fit.loss() == Loss::Poisson && fit.fitted().iter().any(|mean| (*mean).into() < 2.0 * least_mean::<T>())
}

/// Takes the error from each parameter whose profile turns out to be flat.
pub fn test_doubtful_errors<T: Real>(
    lanes: &mut Lanes<'_, T>,
    best: &Descents<T>,
    outcomes: &mut [Outcome<T>],
) -> Result<(), Error> {
    let mut probes = Descents::new(lanes.plan.dims());
    // For each probe, its parameter, and what that is if the profile rises by less than some share.
    let mut doubts = Vec::new();
    for (end, outcome) in best.ends().zip(outcomes.iter()) {
        let Ok(fit) = outcome else { continue };
        let is_at_an_edge = has_a_zero_mean(fit);
        for (dim, error) in visible_errors(fit, &end).iter().enumerate() {
            let x: f64 = end.point[dim].into();
            // Such an error at an edge is tiny, and one from a plateau is vast.
            let is_vast = *error > DOUBTFUL * x.abs().max(1.0);
            let doubt = match fit.standings[dim] {
                Standing::Estimated if is_at_an_edge && !is_vast => (dim, Standing::AtZeroMean, FLAT_AT_AN_EDGE),
                Standing::Estimated if *error > DOUBTFUL * x.abs() => (dim, Standing::Undetermined, FLAT),
                _ => continue,
            };
            let [low, high] = lanes.plan.parameters[dim].range();
            for to in [x - error, x + error].into_iter().filter(|to| (low..=high).contains(to)) {
                probes.add(lanes, end.sample, &moved(end.point, dim, to), Some(dim));
                doubts.push(doubt);
            }
        }
    }
    probes.run(lanes)?;
    for (probe, (dim, standing, share)) in probes.ends().zip(doubts) {
        let end = best.get(probe.sample);
        if let Ok(fit) = &mut outcomes[probe.sample]
            && probe.value() - end.value() < share * rise(fit, &end)
        {
            fit.standings[dim] = standing;
            fit.standard_errors[dim] = f64::NAN;
        }
    }
    Ok(())
}

/// The search for one end of one interval. It follows the root of the profile's rise, which is nearly linear.
struct Walk<T> {
    sample: usize,
    dim: usize,
    /// 0 for the lower end, and 1 for the upper.
    side: usize,
    from: f64,
    /// The distance to the bound.
    room: f64,
    /// The root of the rise at which the interval ends.
    goal: f64,
    /// The furthest probe inside the interval and the nearest outside it, each as its distance and its root.
    inner: (f64, f64),
    outer: Option<(f64, f64)>,
    inner_point: Vec<T>,
    /// The distance to try next.
    next: f64,
}

impl<T: Real> Walk<T> {
    fn place(&self, distance: f64) -> f64 {
        if self.side == 0 { self.from - distance } else { self.from + distance }
    }

    /// Takes the probe at `next`, and gives the distance of the interval's end if that is now known.
    fn advance(&mut self, root: f64, point: &[T], round: usize) -> Option<f64> {
        if (root - self.goal).abs() <= PRECISION * self.goal {
            return Some(self.next);
        } else if root < self.goal {
            self.inner = (self.next, root);
            self.inner_point = point.to_vec();
            self.outer.take_if(|(far, _)| *far <= self.next);
        } else {
            self.outer = Some((self.next, root));
        }
        let (near, near_root) = self.inner;
        let Some((far, far_root)) = self.outer else {
            // It aims a little beyond the end, so as to bracket it.
            self.next = (near * (1.02 * self.goal / near_root).min(MOST_GROWTH)).min(self.room);
            return (near >= self.room || round + 1 == MOST_ROUNDS).then_some(self.room);
        };
        // Where the model had no value at a probe's start, it may have one now that the other parameters have moved.
        if far_root.is_infinite() && root < self.goal && round + 1 < MOST_ROUNDS {
            self.next = far;
            return None;
        }
        let share = (self.goal - near_root) / (far_root - near_root);
        // Interpolation alone can creep, so every third probe halves the bracket.
        self.next = near + (far - near) * if share > 0.0 && round % 3 != 2 { share } else { 0.5 };
        (far - near <= PRECISION * near || round + 1 == MOST_ROUNDS).then_some(self.next)
    }
}

/// Gives each fit its profile-likelihood intervals.
pub fn find_intervals<T: Real>(
    lanes: &mut Lanes<'_, T>,
    best: &Descents<T>,
    outcomes: &mut [Outcome<T>],
) -> Result<(), Error> {
    let plan = lanes.plan;
    let mut walks = Vec::new();
    for (end, fit) in
        best.ends().zip(outcomes.iter_mut()).filter_map(|(end, outcome)| Some((end, outcome.as_mut().ok()?)))
    {
        fit.profile_intervals = vec![[f64::NAN; 2]; plan.dims()];
        let reach = plan.quantile(fit.rows);
        let goal = reach * rise(fit, &end).sqrt();
        for (dim, parameter) in
            plan.parameters.iter().enumerate().filter(|(_, parameter)| parameter.is_continuous() && goal > 0.0)
        {
            let from: f64 = end.point[dim].into();
            let guesses = [reach * fit.standard_errors[dim], 0.1 * from.abs(), 1e-3];
            let first = guesses.into_iter().find(|guess| *guess > 0.0).unwrap_or_default();
            for (side, bound) in parameter.range().into_iter().enumerate() {
                let room = (bound - from).abs();
                let inner_point = end.point.to_vec();
                let next = first.min(room);
                walks.push(Walk {
                    sample: end.sample,
                    dim,
                    side,
                    from,
                    room,
                    goal,
                    inner: (0.0, 0.0),
                    outer: None,
                    inner_point,
                    next,
                });
            }
        }
    }
    for round in 0..MOST_ROUNDS {
        let mut probes = Descents::new(plan.dims());
        for walk in &walks {
            probes.add(lanes, walk.sample, &moved(&walk.inner_point, walk.dim, walk.place(walk.next)), Some(walk.dim));
        }
        probes.run(lanes)?;
        // A descent that was cut short would make an interval too narrow.
        if plan.is_interrupted() {
            break;
        }
        let mut probes = probes.ends();
        walks.retain_mut(|walk| {
            let Some((probe, Ok(fit))) = probes.next().zip(outcomes.get_mut(walk.sample)) else { return false };
            let root = (probe.value() - best.get(walk.sample).value()).max(0.0).sqrt();
            let Some(distance) = walk.advance(root, probe.point, round) else { return true };
            let bound = plan.parameters[walk.dim].range()[walk.side];
            fit.profile_intervals[walk.dim][walk.side] =
                if distance >= walk.room { bound } else { walk.place(distance) };
            false
        });
    }
    Ok(())
}
