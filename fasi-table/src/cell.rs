//! What the text of one cell can mean.

use crate::limits::MAX_NUMBER_BYTES;

/// The character between the whole part of a number and its fraction.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mark {
    Point,
    Comma,
}

const MISSING: &[&str] = &["", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "-nan", "null", "none", "?"];

/// Thousands separators that never mark decimals.
const GROUP_SEPARATORS: &[char] = &[' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '\u{2019}'];
const MINUS_SIGNS: &[char] = &['-', '\u{2212}', '\u{2013}'];

pub(crate) fn is_missing(text: &str) -> bool {
    // `Na` is sodium.
    text != "Na" && MISSING.iter().any(|word| text.eq_ignore_ascii_case(word))
}

/// `#DIV/0!`, `#NAME?` and their kin, which must not be taken for comments or names.
pub(crate) fn starts_with_spreadsheet_error(text: &str) -> bool {
    const ERRORS: &[&str] = &[
        "#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!", "#NV", "#WERT!",
        "#ZAHL!", "#BEZUG!", "#VALEUR!", "#¡",
    ];
    ERRORS.iter().any(|error| text.starts_with(error))
}

/// The parts of a line under every separator at once, for when the right one is not known.
pub(crate) fn words(line: &str) -> impl Iterator<Item = &str> + Clone {
    line.split([' ', '\t', ',', ';', '|']).filter(|word| !word.is_empty())
}

/// Whether the text is a number with either decimal mark.
pub(crate) fn is_number(text: &str) -> bool {
    parse(text, Mark::Point).is_some() || parse(text, Mark::Comma).is_some()
}

/// Whether the text is more like a mistyped number (`1.2.3`, `1O.5`) than a name (`x1`, `2nd`).
pub(crate) fn resembles_number(text: &str) -> bool {
    let digits = text.bytes().filter(u8::is_ascii_digit).count();
    let letters = text.chars().filter(|c| c.is_alphabetic()).count();
    let mostly_digits = if text.starts_with(char::is_alphabetic) {
        digits > letters && text.contains(['.', ','])
    } else {
        digits >= letters.max(1)
    };
    mostly_digits || is_number(text) || starts_with_spreadsheet_error(text)
}

/// The value of the text if `mark` is the decimal mark. Never NaN; infinite on overflow.
pub(crate) fn parse(text: &str, mark: Mark) -> Option<f64> {
    if text.len() > MAX_NUMBER_BYTES {
        return None;
    }
    if (mark == Mark::Point || !text.contains('.'))
        && let Ok(value) = text.parse::<f64>()
    {
        return (!value.is_nan()).then_some(value);
    }
    let (sign, unsigned) = match text.strip_prefix(MINUS_SIGNS) {
        Some(rest) => ("-", rest),
        None => ("", text.strip_prefix('+').unwrap_or(text)),
    };
    let (decimal, thousands) = match mark {
        Mark::Point => ('.', ','),
        Mark::Comma => (',', '.'),
    };
    if !unsigned.starts_with(|c: char| c.is_ascii_digit() || c == decimal) {
        return None;
    }
    let (mantissa, exponent) = match unsigned.split_once(['e', 'E', 'd', 'D']) {
        Some((mantissa, exponent)) => (mantissa, Some(exponent)),
        None => (unsigned, None),
    };
    let (whole, fraction) = match mantissa.split_once(decimal) {
        // `1,` and `,1` are far more often a number beside a separator.
        Some(("", _) | (_, "")) if mark == Mark::Comma => return None,
        Some(parts) => parts,
        None => (mantissa, ""),
    };
    if !all_digits(fraction) || !(all_digits(whole) || exponent.is_none() && is_grouped(whole, thousands)) {
        return None;
    }
    let mut plain = String::with_capacity(text.len() + 1);
    plain.push_str(sign);
    plain.extend(whole.chars().filter(char::is_ascii_digit));
    plain.push('.');
    plain.push_str(fraction);
    if let Some(exponent) = exponent {
        plain.push('e');
        plain.push_str(&exponent.replace(MINUS_SIGNS, "-"));
    }
    plain.parse().ok()
}

fn all_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Whether the digits come in threes with one kind of separator, as in `12,345,678`.
fn is_grouped(whole: &str, thousands: char) -> bool {
    let is_separator = |c: &char| *c == thousands || GROUP_SEPARATORS.contains(c);
    let Some(separator) = whole.chars().find(is_separator) else {
        return false;
    };
    let mut groups = whole.split(separator);
    let first = groups.next().unwrap_or_default();
    (1..=3).contains(&first.len())
        && all_digits(first)
        && !first.starts_with('0')
        && groups.all(|group| group.len() == 3 && all_digits(group))
}
