//! Numbers as people write them.

use super::date_time::month_named;
use crate::limits::MAX_NUMBER_BYTES;
use crate::options::DecimalMark;

/// Thousands separators that never mark decimals.
const GROUP_SEPARATORS: &[char] = &[' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '\u{2019}'];
const MINUS_SIGNS: &[char] = &['-', '\u{2212}', '\u{2013}'];
const CURRENCIES: &[char] = &['$', '€', '£', '¥', '₹', '₩', '₽', '₺'];
pub(super) const FULL_WIDTH_DIGITS: &[char] = &['０', '１', '２', '３', '４', '５', '６', '７', '８', '９'];
const MAX_UNIT_CHARS: usize = 12;

/// Whether the text is a number with either decimal mark.
pub(crate) fn is_number(text: &str) -> bool {
    parse_either(text).is_some()
}

/// Whether a text that has a digit is like `-12.5`, as nearly all numbers are. This is far quicker than parsing it.
pub(crate) fn is_plain(text: &str) -> bool {
    let mut others = text.strip_prefix('-').unwrap_or(text).bytes().filter(|byte| !byte.is_ascii_digit());
    matches!((others.next(), others.next()), (None | Some(b'.'), None)) && text.len() <= MAX_NUMBER_BYTES
}

/// The value under the first mark that gives one.
pub(crate) fn parse_either(text: &str) -> Option<f64> {
    parse(text, DecimalMark::Point).or_else(|| parse(text, DecimalMark::Comma))
}

/// A number with its unit set apart.
pub(crate) struct Quantity<'a> {
    /// Whether a minus stands before a currency, as in `-$5`.
    pub(crate) is_negated: bool,
    pub(crate) number: &'a str,
    pub(crate) unit: &'a str,
}

/// Splits `3.5 kg`, `5%` or `-$1,200`.
pub(crate) fn split_unit(text: &str) -> Option<Quantity<'_>> {
    let unsigned = text.strip_prefix(MINUS_SIGNS).unwrap_or(text);
    if let Some(rest) = unsigned.strip_prefix(CURRENCIES) {
        let unit = &unsigned[..unsigned.len() - rest.len()];
        let number = rest.trim_start();
        return is_number(number).then_some(Quantity { is_negated: unsigned.len() < text.len(), number, unit });
    }
    let begins_unit = |c: char| c.is_alphabetic() || matches!(c, '%' | '°' | '℃') || CURRENCIES.contains(&c);
    // The first letter may be the `e` of an exponent.
    text.match_indices(begins_unit).take(2).find_map(|(at, _)| {
        let number = text[..at].trim_end();
        let unit = &text[at..];
        // `5k` is 5000, and `1 Mar` is a date.
        let is_unit = !matches!(unit, "k" | "bn")
            && month_named(unit).is_none()
            && unit.chars().count() <= MAX_UNIT_CHARS
            && !unit.contains(|c: char| c.is_whitespace() || matches!(c, ',' | ';' | ':' | '=' | '\'' | '"'))
            && unit.bytes().filter(u8::is_ascii_digit).count() <= 1
            && !(unit.contains('.') && unit.ends_with(|c: char| c.is_ascii_digit()))
            && !unit.strip_prefix(['e', 'E']).is_some_and(|rest| rest.starts_with(|c: char| !c.is_alphabetic()));
        (is_unit && is_number(number)).then_some(Quantity { is_negated: false, number, unit })
    })
}

/// The text of a cell's number, less any unit.
pub(crate) fn without_unit(text: &str) -> &str {
    split_unit(text).map_or(text, |quantity| quantity.number)
}

/// The value of the text if `mark` is the decimal mark. Never NaN; infinite on overflow.
pub(crate) fn parse(text: &str, mark: DecimalMark) -> Option<f64> {
    if text.len() > MAX_NUMBER_BYTES {
        return None;
    }
    if (mark == DecimalMark::Point || !text.contains('.'))
        && let Ok(value) = text.parse::<f64>()
    {
        return (!value.is_nan()).then_some(value);
    }
    if !text.is_ascii() && text.contains(FULL_WIDTH_DIGITS) {
        // These forms lie at a fixed distance from their ASCII ones.
        let narrow = |c: char| if ('！'..='～').contains(&c) { char::from((c as u32 - 0xfee0) as u8) } else { c };
        return parse(&text.chars().map(narrow).collect::<String>(), mark);
    }
    let (sign, unsigned) = match text.strip_prefix(MINUS_SIGNS) {
        Some(rest) => ("-", rest),
        None => ("", text.strip_prefix('+').unwrap_or(text)),
    };
    let (decimal, thousands) = match mark {
        DecimalMark::Point => ('.', ','),
        DecimalMark::Comma => (',', '.'),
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
        Some(("", _) | (_, "")) if mark == DecimalMark::Comma => return None,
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
