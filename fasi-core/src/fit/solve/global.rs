//! Finds each sample's best minimum, and those that rival it.
//!
//! A global fit has four steps. Scouts descend from starts that suit the data, which shows where an open range matters.
//! An ordinary search then looks all over a box around the best. Descents finish its minima and the scouts'. Last, the
//! best is compared with its twins, and of those that fit equally well the plainest is kept.

use super::Progress;
use super::profile::visible_errors;
use super::starts::{self, Sizes};
use crate::fit::lanes::{Descents, End, Lanes};
use crate::fit::result::{Fit, Rival, Standing};
use crate::outcome::{Error, ErrorKind, Solution, Stop};
use crate::real::Real;
use crate::search::{BatchRun, minimize};

/// The scouts where every range is closed, and where one is open. There are fewer if they would each pass many rows.
const SCOUTS: [usize; 2] = [32, 256];
const FEWEST_SCOUTS: usize = 16;
const SCOUTED_ROWS: usize = 1 << 20;
const SCOUT_STEPS: u64 = 48;
/// The most scouts that are taken to their end.
const FINALISTS: usize = 8;
/// The scouts, the search and the last descents each have this share of a time limit.
const STAGE: f64 = 1.0 / 3.0;
const MOST_TWIN_ROUNDS: usize = 4;
/// Values that differ by less than this share are equal.
const TIE: f64 = 1e-8;
const MOST_RIVALS: usize = 3;
/// A rival is at least this many standard errors away in some parameter.
const APART: f64 = 3.0;

/// What a sample's fit has done and seen besides its last descent.
#[derive(Default)]
pub struct Survey<T> {
    pub is_global: bool,
    pub evaluations: u64,
    pub without_gradients: u64,
    pub iterations: u64,
    /// Why the search ended, if a limit cut it short.
    pub stop: Option<Stop>,
    /// Whether the search gave up at its own limit, or at a point that it could not show to be a minimum.
    pub is_unfinished: bool,
    pub failure: Option<Error>,
    /// Where descents have converged, the best first.
    minima: Vec<Rival<T>>,
}

/// Gives each sample its best descent. With `earlier`, the global ones are searched again and the rest stay as they are.
pub fn locate<T: Real>(lanes: &mut Lanes<'_, T>, earlier: Option<Progress<T>>) -> Result<Progress<T>, Error> {
    let plan = lanes.plan;
    let (earlier, surveys) = earlier.map(|Progress { best, surveys }| (best, surveys)).unzip();
    let fresh = |sample| Survey { is_global: starts::is_global(plan, sample), ..Survey::default() };
    let mut surveys: Vec<_> = surveys.unwrap_or_else(|| lanes.samples.iter().map(fresh).collect());
    let globals: Vec<usize> = (0..surveys.len()).filter(|sample| surveys[*sample].is_global).collect();
    let found = search_all_over(lanes, &globals, earlier.as_ref(), &mut surveys)?;
    let mut best = Descents::new(plan.dims());
    let fixed: Vec<T> = plan.parameters.iter().map(|parameter| parameter.low).collect();
    let mut next_global = 0..;
    for (index, sample) in lanes.samples.iter().enumerate() {
        match &earlier {
            _ if surveys[index].is_global => best.adopt(&found, next_global.next().unwrap_or_default()),
            Some(earlier) => best.adopt(earlier, index),
            None => best.add(lanes, index, starts::given(plan, sample).unwrap_or(&fixed), None),
        }
    }
    best.run_until(lanes, lanes.deadline(1.0))?;
    Ok(Progress { best, surveys })
}

/// Gives a descent for each of these samples.
fn search_all_over<T: Real>(
    lanes: &mut Lanes<'_, T>,
    samples: &[usize],
    earlier: Option<&Descents<T>>,
    surveys: &mut [Survey<T>],
) -> Result<Descents<T>, Error> {
    let plan = lanes.plan;
    let mut best = Descents::new(plan.dims());
    if samples.is_empty() {
        return Ok(best);
    }
    let sizes: Vec<Sizes> = samples.iter().map(|sample| Sizes::of(plan, &lanes.samples[*sample])).collect();
    let scouts = scout(lanes, samples, earlier)?;
    let scouted = ranked(&scouts, samples);
    scouts.ends().for_each(|end| surveys[end.sample].evaluations += end.evaluations);
    let leaders: Vec<End<'_, T>> = scouted.iter().map(|order| scouts.get(order[0])).collect();

    let mut finalists = Descents::new(plan.dims());
    let has_lists = plan.parameters.iter().any(|parameter| parameter.is_discrete());
    for ((sample, order), outcome) in samples.iter().zip(&scouted).zip(search(lanes, &leaders, &sizes)?) {
        for point in surveys[*sample].take_in(outcome) {
            finalists.add(lanes, *sample, &point, None);
        }
        // A scout's discrete parameters are only a guess, so it counts only if the search has found nothing.
        let has_any = finalists.len() > 0 && finalists.get(finalists.len() - 1).sample == *sample;
        let most = if has_lists { usize::from(!has_any) } else { FINALISTS };
        distinct(&scouts, order).take(most).for_each(|end| finalists.add(lanes, *sample, end.point, None));
    }

    let deadline = lanes.deadline(STAGE);
    let mut tried = 0;
    let mut winners = vec![usize::MAX; samples.len()];
    for round in 0.. {
        finalists.run_until(lanes, deadline)?;
        (tried..finalists.len())
            .map(|index| finalists.get(index))
            .for_each(|end| surveys[end.sample].evaluations += end.evaluations);
        tried = finalists.len();
        for ((order, winner), sizes) in ranked(&finalists, samples).iter().zip(&mut winners).zip(&sizes) {
            let end = finalists.get(order[0]);
            let is_news = *winner == usize::MAX || !is_same(&end, &finalists.get(*winner));
            *winner = order[0];
            if is_news && round < MOST_TWIN_ROUNDS && matches!(end.stop, Stop::Converged | Stop::Effort) {
                let sample = end.sample;
                sizes.twins(plan, end.point).iter().for_each(|twin| finalists.add(lanes, sample, twin, None));
            }
        }
        if tried == finalists.len() {
            break;
        }
    }
    for (order, scouted) in ranked(&finalists, samples).into_iter().zip(&scouted) {
        let winner = finalists.get(order[0]);
        let minima = distinct(&finalists, &order).skip(1).filter(|end| end.stop == Stop::Converged);
        let survey = &mut surveys[winner.sample];
        survey.minima =
            minima.map(|end| Rival { position: end.point.to_vec(), value: T::nearest(end.value()) }).collect();
        // A minimum that the scouts found, and that the search could not better, has been confirmed.
        let has_found_it =
            |scout: &usize| scouts.get(*scout).value() <= winner.value() * (1.0 + 1e-3) + winner.rounding();
        survey.is_unfinished &= !scouted.first().is_some_and(has_found_it);
        survey.evaluations -= winner.evaluations;
        best.adopt(&finalists, order[0]);
    }
    Ok(best)
}

fn scout<T: Real>(
    lanes: &mut Lanes<'_, T>,
    samples: &[usize],
    earlier: Option<&Descents<T>>,
) -> Result<Descents<T>, Error> {
    let plan = lanes.plan;
    let is_open = plan.parameters.iter().any(|parameter| parameter.range().iter().any(|end| end.is_infinite()));
    let mut scouts = Descents::new(plan.dims());
    for index in samples.iter().copied() {
        let sample = &lanes.samples[index];
        let count = (SCOUTED_ROWS / sample.observed.len()).clamp(FEWEST_SCOUTS, SCOUTS[usize::from(is_open)]);
        let known = [starts::given(plan, sample), earlier.map(|earlier| earlier.get(index).point)];
        let starts = known.into_iter().flatten().map(<[T]>::to_vec).chain(starts::draws(plan, sample));
        starts.take(count).for_each(|start| scouts.add(lanes, index, &start, None));
    }
    scouts.run_within(lanes, SCOUT_STEPS, lanes.deadline(STAGE))?;
    Ok(scouts)
}

/// Runs the ordinary search for each leader's sample.
fn search<T: Real>(
    lanes: &Lanes<'_, T>,
    leaders: &[End<'_, T>],
    sizes: &[Sizes],
) -> Result<Vec<Result<Solution<T>, Error>>, Error> {
    let plan = lanes.plan;
    let settings = &plan.settings;
    let mut runs = Vec::new();
    for (leader, sizes) in leaders.iter().zip(sizes) {
        runs.push((lanes.objective(leader.sample)?, sizes.box_around(plan, leader.point), leader.point));
    }
    let mut search = minimize(runs[0].0.clone(), runs[0].1.clone()).step_cap(settings.step_cap).keeping_minima();
    if let Some(choose) = &settings.algorithm {
        search = choose(search);
    }
    if let Some(budget) = settings.evaluations {
        search = search.evaluations(budget);
    }
    if let Some(limit) = settings.time_limit {
        search = search.time_limit(limit.mul_f64(STAGE));
    }
    if let Some(flag) = &settings.interrupt {
        search = search.interrupt_with(flag.clone());
    }
    if let [(.., start)] = runs[..] {
        return Ok(vec![search.seed(plan.seed).start(start, 1.0).run(lanes.platform)]);
    }
    let run = |(objective, bounds, start)| {
        BatchRun::default().objective(objective).bounds(bounds).start(start, 1.0).seed(plan.seed)
    };
    search.run_batch(runs.into_iter().map(run), lanes.platform)
}

impl<T: Real> Survey<T> {
    /// Notes what a search has done, and gives its minima.
    fn take_in(&mut self, outcome: Result<Solution<T>, Error>) -> Vec<Vec<T>> {
        let found = match outcome {
            Ok(found) => found,
            Err(error) => {
                // The descents can say better why there is no value.
                self.failure = Some(error).filter(|error| error.kind() != ErrorKind::NothingFound);
                return Vec::new();
            }
        };
        self.evaluations += found.evaluations;
        self.without_gradients += found.evaluations - found.gradients;
        self.iterations += found.iterations;
        self.is_unfinished = found.stop == Stop::Effort;
        // A search spends any budget that it is given, so only an interrupt means that it was not done.
        self.stop = Some(found.stop).filter(|stop| *stop == Stop::Interrupted);
        [found.position].into_iter().chain(found.minima.into_iter().map(|(_, position)| position)).collect()
    }
}

/// The descents of each of these samples, the best first. Of those that tie for the best, the plainest is first.
fn ranked<T: Real>(descents: &Descents<T>, samples: &[usize]) -> Vec<Vec<usize>> {
    let mut orders = vec![Vec::new(); samples.len()];
    for (index, end) in descents.ends().enumerate() {
        orders[samples.partition_point(|sample| *sample < end.sample)].push(index);
    }
    for order in &mut orders {
        order.sort_by(|a, b| descents.get(*a).value().total_cmp(&descents.get(*b).value()));
        let lowest = descents.get(order[0]);
        let ties = order.partition_point(|index| is_tie(&descents.get(*index), &lowest));
        let key = |index: &usize| (descents.get(*index).stop != Stop::Converged, oddness(&descents.get(*index)));
        order[..ties].sort_by(|a, b| key(a).0.cmp(&key(b).0).then(key(a).1.total_cmp(&key(b).1)));
    }
    orders
}

fn is_tie<T: Real>(a: &End<'_, T>, b: &End<'_, T>) -> bool {
    (a.value() - b.value()).abs() <= TIE * b.value() + 100.0 * a.rounding().max(b.rounding())
}

/// It is least for the lowest frequency and phase, and for positive parameters.
fn oddness<T: Real>(end: &End<'_, T>) -> f64 {
    end.sensitivity() * (1.0 + 0.5 * end.point.iter().filter(|x| **x < T::default()).count() as f64)
}

fn is_same<T: Real>(a: &End<'_, T>, b: &End<'_, T>) -> bool {
    let is_close = |(a, b): (&T, &T)| (*a - *b).into().abs() <= 1e-3 * (*a).into().abs().max((*b).into().abs());
    a.point.iter().zip(b.point).all(is_close)
}

/// The descents in this order, without those that ended where an earlier one did.
fn distinct<'d, T: Real>(descents: &'d Descents<T>, order: &'d [usize]) -> impl Iterator<Item = End<'d, T>> {
    let mut seen: Vec<End<'d, T>> = Vec::new();
    order.iter().map(|index| descents.get(*index)).filter(move |end| {
        let is_new = !seen.iter().any(|other| is_same(end, other));
        seen.extend(is_new.then_some(*end));
        is_new
    })
}

/// The minima that lie within the confidence level of the best, but outside what its standard errors allow.
///
/// Only one of each value is given, since a symmetry of the model gives every minimum twins.
pub fn rivals<T: Real>(fit: &Fit<T>, best: &End<'_, T>, survey: &Survey<T>) -> Vec<Rival<T>> {
    if survey.minima.is_empty() {
        return Vec::new();
    }
    let value: f64 = fit.value().into();
    let reach = fit.plan.quantile(fit.rows);
    let limit = value * (1.0 + TIE) + reach * reach * fit.noise.rise;
    let errors = visible_errors(fit, best);
    let is_apart = |rival: &Rival<T>| {
        (0..errors.len()).filter(|dim| fit.standings[*dim] == Standing::Estimated).any(|dim| {
            let [own, other]: [f64; 2] = [fit.position()[dim].into(), rival.position[dim].into()];
            (own - other).abs() > APART * errors[dim] + 1e-6 * own.abs()
        })
    };
    let mut rivals: Vec<_> =
        survey.minima.iter().filter(|rival| rival.value.into() <= limit && is_apart(rival)).cloned().collect();
    rivals.dedup_by(|a, b| (a.value - b.value).into().abs() <= 1e-4 * fit.noise.rise + TIE * value);
    rivals.truncate(MOST_RIVALS);
    rivals
}
