//! A column's cells as numbers.

use crate::cell::date_time::DateTime;
use crate::cell::number::{is_number, split_unit, without_unit};
use crate::cell::{self, Kind};
use crate::decimal::Decimals;
use crate::error::{CellFault, excerpt};
use crate::grid::{Cell, Origin};
use crate::options::DateOrder;

const DAY: f64 = 86_400.0;

/// What most cells of a column hold.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ColumnKind {
    /// Numbers, perhaps with a unit.
    Number,
    /// Dates, perhaps with a time.
    Date,
    /// Times of day, or lengths of time.
    Time,
    /// Words.
    Text,
}

/// How a column is converted, which is the same for any of its rows.
#[derive(Debug, Clone)]
pub(crate) enum Format {
    Plain,
    /// Every number has this unit. It is dropped, except that a percentage is divided by 100.
    Unit(String),
    Dates {
        order: Option<DateOrder>,
        has_times: bool,
    },
    Times {
        has_seconds: bool,
    },
}

/// Where dates and times are counted from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Epoch {
    FirstRow,
    /// 1970 for a date, in days, and midnight for a time, in seconds.
    Fixed,
}

impl Format {
    pub(crate) fn of<'a>(kind: Kind, cells: impl Iterator<Item = Cell<'a>> + Clone, order: Option<DateOrder>) -> Self {
        let mut usual = cells.filter(move |cell| cell.kind == kind).map(|cell| cell.text);
        match kind {
            Kind::Quantity => usual.find_map(split_unit).map_or(Self::Plain, |first| Self::Unit(first.unit.to_owned())),
            Kind::DateTime => {
                let mut moments = usual.clone().filter_map(DateTime::parse);
                if moments.clone().all(|moment| moment.day.is_none()) {
                    return Self::Times { has_seconds: usual.any(|text| text.matches([':', '.', ',']).count() > 1) };
                }
                let order = order.or_else(|| moments.clone().find_map(|moment| moment.day?.shown_order()));
                Self::Dates { order, has_times: moments.any(|moment| moment.seconds.is_some()) }
            }
            _ => Self::Plain,
        }
    }

    /// The cell's day since 1970, or 0 if it is no date, and its value or its seconds. That is NaN if it is missing.
    pub(crate) fn read(&self, cell: Cell, decimals: Decimals) -> Result<(i32, f64), CellFault> {
        if cell.kind == Kind::Empty || (cell.kind == Kind::Neutral && cell::is_missing(cell.text)) {
            return Ok((0, f64::NAN));
        }
        match self {
            Self::Plain => Ok((0, number(cell.text, cell.origin, decimals)?)),
            Self::Unit(unit) => {
                let Some(quantity) = split_unit(cell.text) else {
                    // Zero is the same in any unit.
                    let value = number(cell.text, cell.origin, decimals)?;
                    return if value == 0.0 { Ok((0, value)) } else { Err(CellFault::OtherUnit(excerpt(unit))) };
                };
                if quantity.unit != unit {
                    return Err(CellFault::OtherUnit(excerpt(unit)));
                }
                let value = number(quantity.number, cell.origin, decimals)?;
                let value = if quantity.is_negated { -value } else { value };
                Ok((0, if unit == "%" { hundredth(value) } else { value }))
            }
            Self::Dates { order, .. } => {
                let moment = DateTime::parse(cell.text).ok_or(CellFault::NotADate)?;
                let day = moment.day.ok_or(CellFault::NotADate)?;
                let day = match order {
                    Some(order) => day.under(*order).ok_or(CellFault::MixedDateOrders)?,
                    None => day.certain().ok_or(CellFault::DayOrMonth)?,
                };
                Ok((day, moment.seconds.unwrap_or(0.0)))
            }
            Self::Times { .. } => {
                Ok((0, DateTime::parse(cell.text).and_then(|moment| moment.seconds).ok_or(CellFault::NotADate)?))
            }
        }
    }

    /// The numbers for what [`Format::read`] gave, and how they were converted. `first` is the first cell's text.
    pub(crate) fn convert(&self, read: Vec<(i32, f64)>, epoch: Epoch, first: &str) -> (Vec<f64>, Option<String>) {
        let (first_day, first_seconds) = read.iter().copied().find(|(_, value)| !value.is_nan()).unwrap_or((0, 0.0));
        let since_first =
            |(day, seconds): (i32, f64)| DAY * f64::from(day - first_day) + to_nanoseconds(seconds - first_seconds);
        let first = excerpt(first);
        let values = read.into_iter();
        let (values, note): (Vec<f64>, _) = match (self, epoch) {
            (Self::Plain, _) => return (values.map(|(_, value)| value).collect(), None),
            (Self::Unit(unit), _) if unit == "%" => {
                (values.map(|(_, value)| value).collect(), "percentages, which were divided by 100".to_owned())
            }
            (Self::Unit(unit), _) => {
                (values.map(|(_, value)| value).collect(), format!("numbers in {}", excerpt(unit)))
            }
            (Self::Dates { .. }, Epoch::Fixed) => (
                values.map(|(day, seconds)| f64::from(day) + seconds / DAY).collect(),
                "dates, which were read as days since 1970".to_owned(),
            ),
            (Self::Dates { has_times: true, .. }, Epoch::FirstRow) => (
                values.map(since_first).collect(),
                format!("dates and times, which were read as seconds since the first, {first}"),
            ),
            (Self::Dates { .. }, Epoch::FirstRow) => (
                values.map(|read| since_first(read) / DAY).collect(),
                format!("dates, which were read as days since the first, {first}"),
            ),
            (Self::Times { has_seconds }, _) => {
                let times = if *has_seconds { "times" } else { "hours and minutes" };
                match epoch {
                    Epoch::Fixed => (
                        values.map(|(_, value)| value).collect(),
                        format!("{times}, which were read as seconds since midnight"),
                    ),
                    Epoch::FirstRow => {
                        let mut seconds: Vec<f64> = values.map(|(_, value)| value).collect();
                        let restart =
                            unwind(&mut seconds).map(|hours| format!(", on a clock that starts again after {hours} h"));
                        let note = format!(
                            "{times}, which were read as seconds since the first, {first}{}",
                            restart.unwrap_or_default()
                        );
                        (seconds.into_iter().map(|value| since_first((first_day, value))).collect(), note)
                    }
                }
            }
        };
        (values, Some(note))
    }
}

/// Drops the rounding error of a difference of two times.
fn to_nanoseconds(seconds: f64) -> f64 {
    (seconds * 1e9).round() / 1e9
}

/// Moves the decimal point, since `value / 100.0` would round a second time.
fn hundredth(value: f64) -> f64 {
    format!("{value}e-2").parse().unwrap_or(value)
}

/// Lets a clock that starts again go on counting, and gives the hours after which it did.
///
/// It has started again only if it otherwise goes forward, and the step across the new start is like the others.
fn unwind(seconds: &mut [f64]) -> Option<u32> {
    let known = || seconds.iter().filter(|value| !value.is_nan());
    let steps = || known().zip(known().skip(1)).map(|(from, to)| to - from);
    let longest = steps().fold(0.0, f64::max);
    let latest = known().copied().fold(0.0, f64::max);
    // Minutes and seconds, a clock without AM and PM, and a day. The second shows up to 12:59.
    let (hours, _) = [(1, 1), (12, 13), (24, 24)].into_iter().find(|(_, limit)| latest < f64::from(limit * 3600))?;
    let period = f64::from(hours * 3600);
    let is_new_start = |step: f64| step < -period / 2.0 && step + period <= (1.5 * longest).max(period / 24.0);
    if steps().all(|step| step >= 0.0) || !steps().all(|step| step >= 0.0 || is_new_start(step)) {
        return None;
    }
    let mut last = f64::NEG_INFINITY;
    let mut starts = 0.0;
    for value in seconds.iter_mut().filter(|value| !value.is_nan()) {
        starts += f64::from(*value < last);
        last = *value;
        *value += period * starts;
    }
    Some(hours)
}

fn number(text: &str, origin: Origin, decimals: Decimals) -> Result<f64, CellFault> {
    let value = if origin == Origin::Stored { text.parse().ok() } else { decimals.parse(text) };
    match (value, decimals) {
        (Some(value), _) if value.is_infinite() && text.contains(|c: char| c.is_ascii_digit()) => {
            Err(CellFault::Overflow)
        }
        (Some(value), _) => Ok(value),
        _ if !is_number(text) && is_number(without_unit(text)) => Err(CellFault::StrayUnit),
        _ if !is_number(text) => Err(CellFault::NotANumber),
        (None, Decimals::Given(_)) => Err(CellFault::NotTheGivenMark),
        (None, Decimals::Shown(_, other)) => Err(CellFault::MixedMarks(other)),
        (None, Decimals::LikelyPoint | Decimals::Unknown) => Err(CellFault::DecimalsOrThousands),
    }
}
