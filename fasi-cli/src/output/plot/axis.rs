//! Axes that take any finite values. Those of plotters overflow or hang at the ends of `f64`.

use plotters::coord::ranged1d::{KeyPointHint, NoDefaultFormatting, Ranged, ValueFormatter};
use std::ops::Range;

/// The share of an axis that is left free at each end.
const PADDING: f64 = 0.04;

/// An axis with its ticks. To plotters it always runs from 0 to 1, and [`Axis::place`] maps values into that range.
#[derive(Clone)]
pub struct Axis {
    transform: Transform,
    /// The two ends of the axis, after the transform.
    low: f64,
    high: f64,
    /// Each tick is a transformed value and its label.
    ticks: Vec<(f64, String)>,
}

#[derive(Clone, Copy)]
enum Transform {
    /// Values are divided by this power of ten.
    Linear { exponent: i32 },
    /// Values become their logarithms, and zero is drawn at the decade `zero`.
    Log { zero: f64 },
}

impl Axis {
    /// A linear axis over the values, with at most about `max_ticks` ticks.
    pub fn linear(values: impl Iterator<Item = f64>, max_ticks: u32) -> Axis {
        let (least, greatest) = extremes(values).unwrap_or((0.0, 1.0));
        let magnitude = least.abs().max(greatest.abs());
        let exponent = if magnitude == 0.0 { 0 } else { magnitude.log10().floor() as i32 };
        let mut low = in_units(least, exponent);
        let mut high = in_units(greatest, exponent);
        // So narrow a range is widened, because its labels would differ only by rounding errors.
        if high - low < 1e-12 {
            low -= 0.5;
            high += 0.5;
        }
        let (multiple, power) = round_step((high - low) * (1.0 + 2.0 * PADDING) / f64::from(max_ticks));
        let step = multiple * 10f64.powi(power);
        let mut axis = Axis::padded(Transform::Linear { exponent }, low, high);
        let ticks = ((axis.low / step).ceil() as i64..=(axis.high / step).floor() as i64).map(|n| n as f64 * step);
        axis.ticks = ticks.map(|tick| (tick, linear_label(tick, exponent, power))).collect();
        axis
    }

    /// A linear axis from zero, with ticks at whole numbers.
    pub fn counting(greatest: u64, max_ticks: u32) -> Axis {
        Axis::linear([0.0, greatest.max(max_ticks.into()) as f64].into_iter(), max_ticks)
    }

    /// A log axis, if no value is negative and they span two decades. Zero gets the lowest tick.
    pub fn log(values: impl Iterator<Item = f64> + Clone, max_ticks: u32) -> Option<Axis> {
        let (least, greatest) = extremes(values.clone().filter(|&value| value > 0.0))?;
        if greatest / least < 100.0 || values.clone().any(|value| value < 0.0) {
            return None;
        }
        let low = least.log10();
        let high = greatest.log10();
        let (multiple, power) = round_step(((high - low) / f64::from(max_ticks)).max(1.0));
        let step = multiple as i32 * 10i32.pow(power as u32);
        let first = (low / f64::from(step)).floor() as i32;
        let last = (high / f64::from(step)).ceil() as i32;
        let zero = f64::from((first - 1) * step);
        let has_zero = values.into_iter().any(|value| value == 0.0);

        let mut axis = Axis::padded(Transform::Log { zero }, if has_zero { zero } else { low }, high);
        let is_plain = low >= -4.0 && high < 6.0;
        let label = |decade: i32| match is_plain {
            true => format!("{:.*}", (-decade).max(0) as usize, 10f64.powi(decade)),
            false if decade == 0 => "1".to_owned(),
            false => format!("1e{decade}"),
        };
        let decades = (first..=last).map(|n| (f64::from(n * step), label(n * step)));
        let ticks = decades.chain(has_zero.then(|| (zero, "0".to_owned())));
        axis.ticks = ticks.filter(|(tick, _)| (axis.low..=axis.high).contains(tick)).collect();
        Some(axis)
    }

    fn padded(transform: Transform, low: f64, high: f64) -> Axis {
        let padding = PADDING * (high - low);
        Axis { transform, low: low - padding, high: high + padding, ticks: Vec::new() }
    }

    /// Where a value lies, from 0 to 1.
    pub fn place(&self, value: f64) -> f64 {
        self.share(match self.transform {
            Transform::Linear { exponent } => in_units(value, exponent),
            Transform::Log { zero } => value.log10().max(zero),
        })
    }

    fn share(&self, transformed: f64) -> f64 {
        (transformed - self.low) / (self.high - self.low)
    }

    /// The length of the longest label, in characters.
    pub fn label_len(&self) -> u32 {
        self.ticks.iter().map(|(_, label)| label.len() as u32).max().unwrap_or(0)
    }

    /// Drops ticks until there is room for their labels side by side in a line of `chars`.
    pub fn thinned(mut self, chars: u32) -> Axis {
        let room = (chars / (self.label_len() + 2)).max(1) as usize;
        let every = self.ticks.len().div_ceil(room).max(1);
        self.ticks = self.ticks.into_iter().step_by(every).collect();
        self
    }
}

impl Ranged for Axis {
    type FormatOption = NoDefaultFormatting;
    type ValueType = f64;

    fn map(&self, place: &f64, (start, end): (i32, i32)) -> i32 {
        start + (place * f64::from(end - start)).round() as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        let ticks = self.ticks.iter().filter(|_| !hint.weight().allow_light_points());
        ticks.map(|(tick, _)| self.share(*tick)).collect()
    }

    fn range(&self) -> Range<f64> {
        0.0..1.0
    }
}

impl ValueFormatter<f64> for Axis {
    fn format_ext(&self, place: &f64) -> String {
        let tick = self.ticks.iter().find(|(tick, _)| self.share(*tick) == *place);
        tick.map(|(_, label)| label.clone()).unwrap_or_default()
    }
}

fn extremes(values: impl Iterator<Item = f64>) -> Option<(f64, f64)> {
    values.map(|value| (value, value)).reduce(|(least, greatest), (value, _)| (least.min(value), greatest.max(value)))
}

/// Divides by a power of ten. It takes two steps, because the whole power may not fit in an `f64`.
fn in_units(value: f64, exponent: i32) -> f64 {
    value * 10f64.powi(-exponent / 2) * 10f64.powi(-exponent - -exponent / 2)
}

/// The least step of 1, 2 or 5 times a power of ten that is no less than `step`.
fn round_step(step: f64) -> (f64, i32) {
    let power = step.log10().floor() as i32;
    let multiple = [1.0, 2.0, 5.0].into_iter().find(|multiple| multiple * 10f64.powi(power) >= step);
    multiple.map_or((1.0, power + 1), |multiple| (multiple, power))
}

/// `tick` is in units of 10^`exponent`, and its last digit that counts is that of 10^`power`.
fn linear_label(tick: f64, exponent: i32, power: i32) -> String {
    let decimals = |power: i32| (-power).max(0) as usize;
    match exponent {
        _ if tick == 0.0 => "0".to_owned(),
        -3..=6 => format!("{:.*}", decimals(power + exponent), tick * 10f64.powi(exponent)),
        _ if tick.abs() == 10.0 => format!("{:.*}e{}", decimals(power), tick / 10.0, exponent + 1),
        _ => format!("{tick:.*}e{exponent}", decimals(power)),
    }
}
