//! The linear relaxation of picking one choice from each group, by the dual simplex method.
//!
//! That a group's weights add up to 1 takes no row. One choice of each group, its key, has whatever weight the others leave
//! (Dantzig and Van Slyke's generalised upper bounds).

use crate::algorithms::host::matrix::{add_scaled, scale};
use crate::algorithms::portable::rows::Row;

/// Rows are scaled to about 1, and a weight or an entry below this is rounding.
const ROUNDING: f64 = 1e-9;
/// A weight this near to 0 or 1 is whole.
const WHOLE: f64 = 1e-7;

/// Minimise the first output, while the others meet their rows.
pub struct Program<'a> {
    /// The outputs before anything is picked.
    pub outputs: &'a [f64],
    pub rows: &'a [Row],
    /// The choices of one group lie together, and the groups are numbered in order.
    pub choices: Vec<Choice<'a>>,
}

pub struct Choice<'a> {
    pub group: usize,
    /// What it adds to each output.
    pub changes: &'a [f64],
}

#[derive(Clone, Copy)]
enum Unknown {
    Weight { choice: usize, group: usize },
    Slack,
}

#[derive(Clone, Copy)]
struct Basic {
    unknown: Unknown,
    /// If it has to be 0, how near is enough. It is dropped once it leaves the basis.
    ceiling: Option<f64>,
}

/// A dictionary that is dual feasible, so that its value is always a lower bound.
#[derive(Clone)]
pub struct Relaxation {
    keys: Vec<usize>,
    basics: Vec<Basic>,
    /// The weight of each basic unknown, and last the negated value.
    levels: Vec<f64>,
    /// The unknowns that are 0. Each has a column: what it takes from each level, which for the last is its reduced cost.
    idle: Vec<Unknown>,
    columns: Vec<f64>,
}

impl Unknown {
    fn group(self) -> Option<usize> {
        if let Unknown::Weight { group, .. } = self { Some(group) } else { None }
    }
}

impl Relaxation {
    /// Begins with the cheapest choice of each group, whatever that does to the rows.
    pub fn new(Program { outputs, rows, choices }: &Program<'_>) -> Relaxation {
        let mut keys: Vec<usize> = Vec::new();
        for (index, choice) in choices.iter().enumerate() {
            match keys.get_mut(choice.group) {
                None => keys.push(index),
                Some(key) if choice.changes[0] < choices[*key].changes[0] => *key = index,
                Some(_) => {}
            }
        }
        let unit = |output: usize| {
            let largest = choices.iter().map(|choice| choice.changes[output].abs()).fold(0.0, f64::max);
            (output, if largest.is_normal() { largest } else { 1.0 })
        };
        let units: Vec<(usize, f64)> = (1..outputs.len()).map(unit).chain([(0, 1.0)]).collect();
        let at_keys =
            |output: usize| outputs[output] + keys.iter().map(|key| choices[*key].changes[output]).sum::<f64>();
        let levels = units.iter().map(|(output, unit)| -at_keys(*output) / unit).collect();
        let (mut idle, mut columns) = (Vec::new(), Vec::new());
        for (choice, &Choice { group, changes }) in choices.iter().enumerate() {
            if choice != keys[group] {
                let of_key = choices[keys[group]].changes;
                idle.push(Unknown::Weight { choice, group });
                columns.extend(units.iter().map(|(output, unit)| (changes[*output] - of_key[*output]) / unit));
            }
        }
        let slack = |(row, (_, unit)): (&Row, &(usize, f64))| Basic {
            unknown: Unknown::Slack,
            ceiling: if let Row::Equality(tolerance) = row { Some(tolerance / unit) } else { None },
        };
        Relaxation { basics: rows.iter().zip(&units).map(slack).collect(), keys, levels, idle, columns }
    }

    /// No whole solution has a lower value.
    pub fn bound(&self) -> f64 {
        -self.levels[self.basics.len()]
    }

    /// The numbers that it holds, which is also about the work of a pivot.
    pub fn size(&self) -> usize {
        self.columns.len() + self.keys.len() + 16 * self.levels.len()
    }

    /// Says whether it has reached an optimum below `cutoff`. It gives up once it has used up `work`.
    pub fn solve(&mut self, cutoff: f64, work: &mut usize) -> bool {
        while *work > 0 && self.bound() < cutoff {
            let Some(row) = self.leaving() else { return true };
            let Some(column) = self.entering(row) else { return false };
            self.pivot(row, column);
            *work = work.saturating_sub(self.size());
        }
        false
    }

    /// The rows whose unknowns are weights in this group.
    fn rows_of(&self, group: usize) -> impl Iterator<Item = usize> + '_ {
        (0..self.basics.len()).filter(move |row| self.basics[*row].unknown.group() == Some(group))
    }

    /// The row of the unknown that is furthest from where it may be. If that is a key, it is first given a row.
    fn leaving(&mut self) -> Option<usize> {
        let mut worst = (ROUNDING, None);
        for (row, (basic, level)) in self.basics.iter().zip(&self.levels).enumerate() {
            let miss = basic.ceiling.map_or(-level, |ceiling| level.abs() - ceiling);
            let key_miss = match basic.unknown.group().filter(|_| basic.ceiling.is_none()) {
                Some(group) => self.rows_of(group).map(|row| self.levels[row]).sum::<f64>() - 1.0,
                None => 0.0,
            };
            if miss.max(key_miss) > worst.0 {
                worst = (miss.max(key_miss), Some((row, key_miss > miss)));
            }
        }
        let (row, is_key) = worst.1?;
        if is_key {
            self.exchange_with_key(row);
        }
        Some(row)
    }

    /// The column that brings a row's level to 0 at the least cost. A tie goes to the larger pivot.
    fn entering(&self, row: usize) -> Option<usize> {
        let side = self.levels[row].signum();
        let mut best = (None, 1.0, 0.0);
        for (index, column) in self.columns.chunks_exact(self.levels.len()).enumerate() {
            let cost = column[self.basics.len()].max(f64::MIN_POSITIVE.sqrt());
            let effect = side * column[row];
            if effect > ROUNDING && cost * best.2 < best.1 * effect {
                best = (Some(index), cost, effect);
            }
        }
        best.0
    }

    fn pivot(&mut self, row: usize, column: usize) {
        let height = self.levels.len();
        let mut entering = self.columns[column * height..][..height].to_vec();
        let inverse = 1.0 / entering[row];
        for other in self.columns.chunks_exact_mut(height).chain([&mut self.levels[..]]) {
            let factor = other[row] * inverse;
            if factor != 0.0 {
                add_scaled(other, -factor, &entering);
                other[row] = factor;
            }
        }
        let leaving = std::mem::replace(&mut self.basics[row], Basic { unknown: self.idle[column], ceiling: None });
        self.idle[column] = leaving.unknown;
        scale(&mut entering, -inverse);
        entering[row] = inverse;
        self.columns[column * height..][..height].copy_from_slice(&entering);
        if leaving.ceiling.is_some() {
            self.drop_column(column);
        }
    }

    /// Makes a row's choice the key of its group, and gives the row to the old key.
    fn exchange_with_key(&mut self, row: usize) {
        let Unknown::Weight { choice, group } = self.basics[row].unknown else { return };
        let rows: Vec<usize> = self.rows_of(group).collect();
        let columns = self.columns.chunks_exact_mut(self.levels.len());
        let in_group = self.idle.iter().map(|unknown| unknown.group() == Some(group));
        for (column, is_in_group) in columns.zip(in_group).chain([(&mut self.levels[..], true)]) {
            column[row] = f64::from(is_in_group) - rows.iter().map(|row| column[*row]).sum::<f64>();
        }
        self.basics[row].unknown = Unknown::Weight { choice: std::mem::replace(&mut self.keys[group], choice), group };
    }

    fn drop_column(&mut self, column: usize) {
        let height = self.levels.len();
        let last = self.columns.len() - height;
        self.columns.copy_within(last.., column * height);
        self.columns.truncate(last);
        self.idle.swap_remove(column);
    }

    fn drop_choices(&mut self, is_dropped: impl Fn(usize, f64) -> bool) {
        for column in (0..self.idle.len()).rev() {
            let regret = self.columns[(column + 1) * self.levels.len() - 1];
            if self.idle[column].group().is_some_and(|group| is_dropped(group, regret)) {
                self.drop_column(column);
            }
        }
    }

    /// Drops the choices that would by themselves raise the bound to `cutoff`.
    pub fn tighten(&mut self, cutoff: f64) {
        let gap = cutoff - self.bound();
        self.drop_choices(|_, regret| regret >= gap);
    }

    /// The choices that have no weight, each with what it would add to the bound.
    pub fn regrets(&self) -> impl Iterator<Item = (usize, f64)> + '_ {
        let costs = self.columns.chunks_exact(self.levels.len()).map(|column| column[self.basics.len()]);
        self.idle.iter().zip(costs).filter_map(|(unknown, cost)| match unknown {
            Unknown::Weight { choice, .. } => Some((*choice, cost)),
            Unknown::Slack => None,
        })
    }

    /// A choice from each group: its key, unless another has most of the weight.
    pub fn rounded(&self) -> Vec<usize> {
        let mut picks = self.keys.clone();
        for (basic, _) in self.basics.iter().zip(&self.levels).filter(|(_, level)| **level > 0.5) {
            if let Unknown::Weight { choice, group } = basic.unknown {
                picks[group] = choice;
            }
        }
        picks
    }

    /// The rows whose choices have a fraction of a weight, each with that weight.
    pub fn fractions(&self) -> impl Iterator<Item = (usize, f64)> + '_ {
        let is_free_weight =
            |row: &usize| self.basics[*row].unknown.group().is_some() && self.basics[*row].ceiling.is_none();
        let weights = (0..self.basics.len()).filter(is_free_weight).map(|row| (row, self.levels[row]));
        weights.filter(|(_, weight)| (WHOLE..1.0 - WHOLE).contains(weight))
    }

    /// One relaxation in which a row's choice is ruled out, and one in which it is picked. Neither is solved yet.
    pub fn split(mut self, row: usize) -> [Relaxation; 2] {
        let mut without = self.clone();
        without.basics[row].ceiling = Some(0.0);
        let picked = self.basics[row].unknown.group();
        self.exchange_with_key(row);
        self.basics
            .iter_mut()
            .filter(|basic| basic.unknown.group() == picked)
            .for_each(|basic| basic.ceiling = Some(0.0));
        self.drop_choices(|group, _| Some(group) == picked);
        [without, self]
    }
}
