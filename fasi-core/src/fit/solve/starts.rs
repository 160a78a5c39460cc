//! Where a global fit's descents begin, and the box that its search looks in, when the user has not said.

use crate::fit::data_set::Sample;
use crate::fit::plan::{Parameter, Plan, least_positive};
use crate::problem::{Bounds, Scale};
use crate::real::Real;
use fasi_lang::ir::Type;
use fasi_lang::math::{exp_f64, ln_f64, pow_f64};
use fasi_lang::random::Rng;
use std::cell::OnceCell;
use std::f64::consts::TAU;

/// The share of the draws for an open range that are negative. Most models are written for positive parameters.
const NEGATIVE: f64 = 0.2;
/// The share of the draws for a closed range that are even. The rest are of the data's sizes, if the range has those.
const EVEN: f64 = 0.7;
/// A search looks this many times as far from zero as the best descent ended, or as the data reach.
const REACH: f64 = 4.0;

pub fn given<'s, T: Real>(plan: &'s Plan<T>, sample: &'s Sample<'_, T>) -> Option<&'s [T]> {
    sample.start.as_deref().or(plan.settings.start.as_deref())
}

pub fn is_global<T: Real>(plan: &Plan<T>, sample: &Sample<'_, T>) -> bool {
    plan.free() > 0 && !(plan.is_local && given(plan, sample).is_some())
}

pub fn clamped<T: Real>(plan: &Plan<T>, point: &[T]) -> Vec<T> {
    plan.parameters.iter().zip(point).map(|(parameter, x)| parameter.clamp((*x).into())).collect()
}

/// The finite numbers of one column, in order.
struct Spread(Vec<f64>);

impl Spread {
    fn of(numbers: impl Iterator<Item = f64>) -> Option<Spread> {
        let mut numbers: Vec<f64> = numbers.filter(|number| number.is_finite()).collect();
        numbers.sort_by(f64::total_cmp);
        numbers.dedup();
        (numbers.len() > 1).then_some(Spread(numbers))
    }

    fn span(&self) -> f64 {
        self.0[self.0.len() - 1] - self.0[0]
    }

    fn largest(&self) -> f64 {
        self.0[0].abs().max(self.0[self.0.len() - 1].abs())
    }

    fn any(&self, rng: &mut Rng) -> f64 {
        self.0[rng.below(self.0.len() as u32) as usize]
    }

    /// Anything from the span down to the usual distance between neighbours.
    fn width(&self, rng: &mut Rng) -> f64 {
        self.span() * pow_f64(self.0.len() as f64, -rng.f64())
    }

    /// The median distance between neighbours.
    fn spacing(&self) -> f64 {
        let mut steps: Vec<f64> = self.0.windows(2).map(|pair| pair[1] - pair[0]).collect();
        steps.sort_by(f64::total_cmp);
        steps[steps.len() / 2]
    }
}

/// The sizes that a data set suggests. A parameter is most often a height, a place, a width, a rate, a slope or a pure number.
pub struct Sizes {
    inputs: Vec<Spread>,
    observed: Option<Spread>,
}

impl Sizes {
    pub fn of<T: Real>(plan: &Plan<T>, sample: &Sample<'_, T>) -> Sizes {
        let all: Vec<usize> = (0..sample.data.len()).collect();
        let columns = if plan.model.form.predicts() { &plan.model.row_columns[..] } else { &all };
        let spread = |column: &usize| {
            let column = &sample.data[*column];
            let number = |row| f64::from_bits(column.get(row).cast(Type::F64).bits);
            Spread::of((0..column.len() as u64).map(number))
        };
        Sizes {
            inputs: columns.iter().filter_map(spread).collect(),
            observed: Spread::of(sample.observed.iter().map(|y| (*y).into())),
        }
    }

    fn draw(&self, rng: &mut Rng) -> f64 {
        let unit = Spread(vec![0.0, 1.0]);
        let x = self.inputs.get(rng.below(self.inputs.len().max(1) as u32) as usize).unwrap_or(&unit);
        let y = self.observed.as_ref().unwrap_or(x);
        let blur = exp_f64(rng.normal_f64());
        let size = match rng.below(10) {
            0 | 1 => return x.any(rng),
            2 => return y.any(rng),
            3 => y.span() * blur,
            4 => x.width(rng),
            5 | 6 => 3.0 / x.width(rng),
            7 => y.span() * pow_f64(x.width(rng), if rng.f64() < 0.7 { -1.0 } else { 1.0 }),
            8 => blur,
            _ => blur * blur * blur,
        };
        if rng.f64() < NEGATIVE { -size } else { size }
    }

    /// A finite box that has the point well inside it, where the bounds allow.
    pub fn box_around<T: Real>(&self, plan: &Plan<T>, point: &[T]) -> Bounds {
        let data = self.inputs.iter().chain(&self.observed).map(Spread::largest).fold(1.0, f64::max);
        let limit = T::at_most(f64::MAX).into() / 4.0;
        let range = |(parameter, x): (&Parameter<T>, &T)| {
            let x: f64 = (*x).into();
            let [low, high] = parameter.range();
            let reach = (REACH * x.abs().max(data)).min(limit);
            let low = match low {
                _ if parameter.scale == Scale::Log && low == least_positive::<T>() => (1e-6 * x.min(1.0)).max(low),
                _ if low.is_finite() => low,
                _ => -reach,
            };
            low..=if high.is_finite() { high } else { reach }
        };
        let ranges = plan.parameters.iter().zip(point).map(range);
        match &plan.settings.bounds {
            Some(bounds) => bounds.with_ranges(ranges),
            None => Bounds::new(ranges),
        }
    }

    /// Points that may fit just as well as this one: with a sign changed, or with a phase, a frequency or a period that
    /// evenly spaced rows cannot tell from it.
    pub fn twins<T: Real>(&self, plan: &Plan<T>, point: &[T]) -> Vec<Vec<T>> {
        let rates = self.inputs.iter().take(2).flat_map(|input| [TAU, 1.0].map(|turn| turn / input.spacing()));
        let rates: Vec<f64> = rates.collect();
        let fold = |x: f64, period: f64| x - period * (x / period).round();
        let mut twins = Vec::new();
        for (dim, parameter) in plan.parameters.iter().enumerate().filter(|(_, parameter)| parameter.is_continuous()) {
            let x: f64 = point[dim].into();
            let [low, high] = parameter.range();
            let aliases = rates.iter().flat_map(|rate| [fold(x, *rate).abs(), fold(x.recip(), *rate).abs().recip()]);
            for other in [-x, fold(x, TAU)].into_iter().chain(aliases) {
                let is_new = (other.abs() / x.abs() - 1.0).abs() > 1e-6 || other == -x;
                if is_new && other != x && other.is_finite() && (low..=high).contains(&other) {
                    twins.push([&point[..dim], &[T::nearest(other)], &point[dim + 1..]].concat());
                }
            }
        }
        // A change of sign may be half a turn of a phase.
        let continuous = || (0..point.len()).filter(|dim| plan.parameters[*dim].is_continuous());
        for negative in
            continuous().filter(|dim| point[*dim] < T::default() && plan.parameters[*dim].high > -point[*dim]).take(4)
        {
            for phase in continuous().filter(|dim| *dim != negative && point[*dim].into().abs() <= TAU).take(8) {
                let mut twin = point.to_vec();
                twin[negative] = -point[negative];
                twin[phase] = T::nearest(fold(point[phase].into() + 0.5 * TAU, TAU));
                twins.push(twin);
            }
        }
        twins
    }
}

/// An endless series of starts, which depends only on the seed and the sample.
pub fn draws<T: Real>(plan: &Plan<T>, sample: &Sample<'_, T>) -> impl Iterator<Item = Vec<T>> {
    let sizes = OnceCell::new();
    let mut rng = Rng::new(plan.seed);
    std::iter::repeat_with(move || {
        let sizes = sizes.get_or_init(|| Sizes::of(plan, sample));
        plan.parameters.iter().map(|parameter| draw(parameter, sizes, &mut rng)).collect()
    })
}

fn draw<T: Real>(parameter: &Parameter<T>, sizes: &Sizes, rng: &mut Rng) -> T {
    let [low, high] = parameter.range();
    let share = rng.f64();
    let size = sizes.draw(rng);
    let is_inside = (low..=high).contains(&size);
    let is_closed = high.is_finite() && low.is_finite() && low != least_positive::<T>();
    let x = match parameter.scale {
        Scale::Integer => (low.ceil() + share * (high.floor() - low.ceil())).round(),
        Scale::Listed => low,
        Scale::Log if is_closed => exp_f64(ln_f64(low) * (1.0 - share) + ln_f64(high) * share),
        _ if is_inside && (!is_closed || rng.f64() > EVEN) => size,
        _ if low.is_finite() && high.is_finite() => low * (1.0 - share) + high * share,
        _ if low.is_finite() => low + size.abs(),
        _ => high - size.abs(),
    };
    parameter.clamp(x)
}
