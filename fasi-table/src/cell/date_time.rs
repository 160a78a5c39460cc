//! Dates and times of day.

use time::{Date, Month};

use crate::options::DateOrder;

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
const MAX_BYTES: usize = 48;
const JULIAN_DAY_OF_1970: i32 = 2_440_588;

/// A date, a time or both.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct DateTime {
    pub(crate) day: Option<Day>,
    /// Since midnight, less any zone's offset.
    pub(crate) seconds: Option<f64>,
}

/// Days since 1970 under each order, where that order gives a date.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Day {
    day_first: Option<i32>,
    month_first: Option<i32>,
}

impl Day {
    pub(crate) fn under(self, order: DateOrder) -> Option<i32> {
        match order {
            DateOrder::DayFirst => self.day_first,
            DateOrder::MonthFirst => self.month_first,
        }
    }

    /// The only order under which it is a date, as `31/01/2024` has.
    pub(crate) fn shown_order(self) -> Option<DateOrder> {
        match (self.day_first, self.month_first) {
            (Some(_), None) => Some(DateOrder::DayFirst),
            (None, Some(_)) => Some(DateOrder::MonthFirst),
            _ => None,
        }
    }

    /// The day, if the order makes no difference.
    pub(crate) fn certain(self) -> Option<i32> {
        self.day_first.filter(|_| self.day_first == self.month_first)
    }
}

impl DateTime {
    pub(crate) fn parse(text: &str) -> Option<DateTime> {
        if text.len() > MAX_BYTES {
            return None;
        }
        let Some((before, _)) = text.split_once(':') else {
            return Some(DateTime { day: Some(day(text)?), seconds: None });
        };
        let date = before.trim_end_matches(|c: char| c.is_ascii_digit());
        let seconds = Some(seconds(&text[date.len()..])?);
        if date.is_empty() {
            return Some(DateTime { day: None, seconds });
        }
        Some(DateTime { day: Some(day(date.strip_suffix(['T', ' '])?.trim_end_matches([' ', ',']))?), seconds })
    }
}

fn digits(text: &str) -> Option<u32> {
    text.bytes().all(|byte| byte.is_ascii_digit()).then(|| text.parse().ok())?
}

pub(super) fn month_named(text: &str) -> Option<u32> {
    let is_named =
        |name: &&str| text.len() >= 3 && name.get(..text.len()).is_some_and(|a| a.eq_ignore_ascii_case(text));
    MONTHS.iter().position(is_named).map(|index| index as u32 + 1)
}

/// Two digits are a year from 1969 to 2068, as in POSIX.
fn year(text: &str) -> Option<u32> {
    match (text.len(), digits(text)?) {
        (4, year) => Some(year),
        (2, year) => Some(year + if year < 69 { 2000 } else { 1900 }),
        _ => None,
    }
}

fn days_since_1970(year: u32, month: u32, day: u32) -> Option<i32> {
    let month = Month::try_from(u8::try_from(month).ok()?).ok()?;
    let date = Date::from_calendar_date(year as i32, month, u8::try_from(day).ok()?).ok()?;
    Some(date.to_julian_day() - JULIAN_DAY_OF_1970)
}

fn day(text: &str) -> Option<Day> {
    let mut parts = text.split(['-', '/', '.', ' ', ',']).filter(|part| !part.is_empty());
    let a = parts.next()?;
    let b = parts.next()?;
    let c = parts.next();
    if parts.next().is_some() || !text.starts_with(char::is_alphanumeric) {
        return None;
    }
    let has_only = |mark: char| text.chars().all(|c| c == mark || c.is_ascii_digit());
    let certain = |days: Option<i32>| days.map(|_| Day { day_first: days, month_first: days });
    let Some(c) = c else {
        // A month, as in `2024-01` or `Jan 2024`.
        return match month_named(a) {
            Some(month) if b.len() == 4 => certain(days_since_1970(year(b)?, month, 1)),
            None if has_only('-') && a.len() == 4 && b.len() == 2 => certain(days_since_1970(year(a)?, digits(b)?, 1)),
            _ => None,
        };
    };
    if let Some(month) = month_named(a) {
        return certain(days_since_1970(year(c)?, month, digits(b)?));
    }
    if let Some(month) = month_named(b) {
        let (year_text, day_text) = if a.len() == 4 { (a, c) } else { (c, a) };
        return certain(days_since_1970(year(year_text)?, month, digits(day_text)?));
    }
    if !['-', '/', '.'].into_iter().any(has_only) {
        return None;
    }
    if a.len() == 4 {
        return certain(days_since_1970(year(a)?, digits(b)?, digits(c)?));
    }
    let day_first = days_since_1970(year(c)?, digits(b)?, digits(a)?);
    if has_only('.') {
        // Nobody writes the month first between points, and `1.2.10` is a version.
        return certain(day_first.filter(|_| c.len() == 4 || text.len() == 8));
    }
    // `24-01-05` may as well begin with its year.
    if has_only('-') && c.len() == 2 {
        return None;
    }
    let month_first = days_since_1970(year(c)?, digits(a)?, digits(b)?);
    day_first.or(month_first).map(|_| Day { day_first, month_first })
}

/// `13:05`, `1:05:30.5 PM`, `13:05:30+01:00`, or minutes and seconds as in `05:30.5`.
fn seconds(text: &str) -> Option<f64> {
    let end = text.find(|c: char| !c.is_ascii_digit() && !matches!(c, ':' | '.' | ',')).unwrap_or(text.len());
    let clock = &text[..end];
    let suffix = text[end..].trim_start();
    let sexagesimal = |part: &str| {
        let whole = part.split(['.', ',']).next()?;
        part.replace(',', ".").parse::<f64>().ok().filter(|value| whole.len() == 2 && *value < 61.0)
    };
    let mut parts = clock.split(':');
    let (mut hours, minutes, seconds) = match (parts.next()?, parts.next()?, parts.next(), parts.next()) {
        (minutes, seconds, None, _) if seconds.len() > 2 => (0, f64::from(digits(minutes)?), sexagesimal(seconds)?),
        (hours, minutes, None, _) => (digits(hours)?, sexagesimal(minutes)?, 0.0),
        (hours, minutes, Some(seconds), None) => (digits(hours)?, sexagesimal(minutes)?, sexagesimal(seconds)?),
        _ => return None,
    };
    let mut offset = 0.0;
    match suffix.to_ascii_lowercase().as_str() {
        "" | "z" | "utc" | "gmt" => {}
        "am" if hours <= 12 => hours %= 12,
        "pm" if hours <= 12 => hours = hours % 12 + 12,
        zone => {
            let clock = zone.strip_prefix(['+', '-'])?.replace(':', "");
            let minutes = match (clock.len(), digits(&clock)?) {
                (2, hours) => 60 * hours,
                (4, both) => 60 * (both / 100) + both % 100,
                _ => return None,
            };
            offset = f64::from(minutes) * if zone.starts_with('-') { -60.0 } else { 60.0 };
        }
    }
    Some(3600.0 * f64::from(hours) + 60.0 * minutes - offset + seconds)
}
