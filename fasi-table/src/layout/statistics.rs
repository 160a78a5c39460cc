//! Whether a row's values summarise other rows, and how likely that is by chance.

use crate::cell::Kind;
use crate::cell::number::{parse, without_unit};
use crate::grid::{Cell, Origin};
use crate::options::DecimalMark;

/// A value, with the place of its last written digit.
#[derive(Clone, Copy)]
pub(super) struct WrittenNumber {
    pub(super) value: f64,
    resolution: f64,
}

impl WrittenNumber {
    pub(super) fn of(cell: Cell, mark: DecimalMark) -> Option<Self> {
        let text = if cell.kind == Kind::Quantity { without_unit(cell.text) } else { cell.text };
        let mark = if cell.origin == Origin::Stored { DecimalMark::Point } else { mark };
        let value = parse(text, mark).filter(|value| value.is_finite())?;
        let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let decimal = if mark == DecimalMark::Point { '.' } else { ',' };
        let decimals = mantissa.rsplit_once(decimal).map_or(0, |(_, fraction)| fraction.len()) as i32;
        let place = exponent.parse::<i32>().unwrap_or(0).saturating_sub(decimals);
        Some(Self { value, resolution: 10f64.powi(place).max(1e-12 * value.abs()) })
    }

    pub(super) fn has_fraction(self) -> bool {
        self.resolution < 1.0
    }

    /// Whether it is this value, rounded. `terms` values that were rounded themselves went into that.
    fn shows(self, value: f64, terms: usize) -> bool {
        let slack = if self.resolution < 1.0 { (terms as f64).sqrt().min(4.0) } else { 0.0 };
        (self.value - value).abs() <= self.resolution * (0.5001 + 0.5 * slack)
    }

    /// The gap between values like it. People choose round numbers, so those meet by chance more often.
    fn grain(self) -> f64 {
        let mut grain = self.resolution;
        while grain >= 1.0 && grain < self.value.abs() && self.value % (10.0 * grain) == 0.0 {
            grain *= 10.0;
        }
        grain
    }
}

/// The running totals of one column.
#[derive(Clone, Copy)]
pub(super) struct Totals {
    count: usize,
    nonzero: usize,
    sum: f64,
    low: f64,
    high: f64,
    /// The last three values.
    recent: [f64; 3],
}

impl Default for Totals {
    fn default() -> Self {
        Self { count: 0, nonzero: 0, sum: 0.0, low: f64::INFINITY, high: f64::NEG_INFINITY, recent: [f64::NAN; 3] }
    }
}

impl Totals {
    pub(super) fn add(&mut self, value: f64) {
        self.count += 1;
        self.nonzero += usize::from(value != 0.0);
        self.sum += value;
        self.recent = [self.recent[1], self.recent[2], value];
        self.low = self.low.min(value);
        self.high = self.high.max(value);
    }

    /// If it is the sum, the chance that an ordinary value would be.
    pub(super) fn as_sum(&self, written: WrittenNumber) -> Option<f64> {
        let spread = self.sum.abs().max(self.high - self.low);
        // Two terms add up to a third far more often than several do.
        let rarity = if self.nonzero > 2 { 0.2 } else { 1.0 };
        // In 0, 5, 10, 15 the last is the sum of the rest.
        let [a, b, c] = self.recent;
        let goes_on = written.shows(c + (c - b), 0) && written.shows(c + (b - a), 0);
        let chance = if self.nonzero < 2 || goes_on { 1.0 } else { (rarity * written.grain() / spread).min(1.0) };
        (self.count > 0 && written.shows(self.sum, self.count)).then_some(chance)
    }

    /// If it is the mean, the chance that an ordinary value would be. Values crowd around their mean.
    pub(super) fn as_mean(&self, written: WrittenNumber) -> Option<f64> {
        let is_mean = self.count > 1 && written.shows(self.sum / self.count as f64, 0);
        // Whole numbers that are mostly the same have that as their mean.
        let chance = if written.resolution < 1.0 { 2.0 * written.grain() / (self.high - self.low) } else { 0.5 };
        is_mean.then_some(if self.high > self.low { chance.min(1.0) } else { 1.0 })
    }
}

/// The other figures that people put below a column: its extremes, median, spread and count.
pub(super) struct ColumnStatistics(Vec<f64>);

impl ColumnStatistics {
    pub(super) fn of(mut values: Vec<f64>) -> Self {
        if values.len() < 2 {
            return Self(Vec::new());
        }
        values.sort_unstable_by(f64::total_cmp);
        let last = values.len() - 1;
        let count = values.len() as f64;
        let mean = values.iter().sum::<f64>() / count;
        let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
        let median = values[last / 2].midpoint(values[values.len() / 2]);
        let mut figures = vec![count, values[0], values[last], values[last] - values[0], median, mean];
        for variance in [squares / count, squares / (count - 1.0)] {
            let deviation = variance.sqrt();
            figures.extend([variance, deviation, deviation / count.sqrt(), deviation / mean, 100.0 * deviation / mean]);
        }
        Self(figures)
    }

    pub(super) fn include(&self, written: WrittenNumber) -> bool {
        self.0.iter().any(|figure| written.shows(*figure, 1))
    }
}
