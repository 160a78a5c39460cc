//! What the text of one cell can mean.

pub(crate) mod date_time;
pub(crate) mod number;

use date_time::DateTime;
use number::{is_number, split_unit};

/// A cell's kind is all that the search for a table knows of it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Empty,
    /// `NA`, `inf` and their kin, which may stand in any column and say nothing of it.
    Neutral,
    Number,
    /// A number with a unit, a currency or a percent sign.
    Quantity,
    /// A date, a time or both.
    DateTime,
    /// More like a mistyped number (`1.2.3`, `#DIV/0!`, `-`) than a name.
    Damaged,
    Word,
}

impl Kind {
    pub(crate) fn of(text: &str) -> Kind {
        if text.is_empty() {
            Kind::Empty
        } else if !text.bytes().any(|byte| byte.is_ascii_digit())
            && (text.is_ascii() || !text.contains(number::FULL_WIDTH_DIGITS))
        {
            Kind::without_digits(text)
        } else if number::is_plain(text) || is_number(text) {
            Kind::Number
        } else if DateTime::parse(text).is_some() {
            Kind::DateTime
        } else if split_unit(text).is_some() {
            Kind::Quantity
        } else if resembles_number(text) {
            Kind::Damaged
        } else {
            Kind::Word
        }
    }

    fn without_digits(text: &str) -> Kind {
        if is_missing(text) || text.parse::<f64>().is_ok() {
            Kind::Neutral
        } else if starts_with_spreadsheet_error(text)
            || text.chars().all(|c| matches!(c, '-' | '\u{2013}' | '\u{2014}' | '.' | '…'))
        {
            Kind::Damaged
        } else {
            Kind::Word
        }
    }

    pub(crate) fn is_value(self) -> bool {
        matches!(self, Kind::Number | Kind::Quantity | Kind::DateTime)
    }
}

const MISSING: &[&str] = &["", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "-nan", "null", "none", "?"];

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
    text.starts_with('#') && ERRORS.iter().any(|error| text.starts_with(error))
}

/// The parts of a line under every separator at once, for when the right one is not known.
pub(crate) fn words(line: &str) -> impl Iterator<Item = &str> + Clone {
    line.split([' ', '\t', ',', ';', '|', '"']).filter(|word| !word.is_empty())
}

/// Whether the text is more like a mistyped number (`1.2.3`, `1O.5`) than a name (`x1`, `2nd try`).
fn resembles_number(text: &str) -> bool {
    let digits = text.bytes().filter(u8::is_ascii_digit).count();
    let letters = text.chars().filter(|c| c.is_alphabetic()).count();
    let mostly_digits = if text.starts_with(char::is_alphabetic) {
        digits > letters && text.contains(['.', ',']) && !text.contains([' ', ':', '='])
    } else {
        digits >= letters
    };
    mostly_digits || starts_with_spreadsheet_error(text)
}

/// Whether the text could stand in a row of units.
pub(crate) fn is_unit(text: &str) -> bool {
    const SYMBOLS: &str = "- # 1 s ms us ns sec min h hr d day days yr year years m km cm mm um nm in ft \
        g kg mg t lb l L ml mL mol M mM K C F deg rad Hz kHz MHz GHz rpm N kN Nm Pa hPa kPa MPa GPa \
        bar mbar psi atm J kJ MJ eV keV W kW MW kWh V mV kV A mA ohm Ohm T dB ppm ppb counts a.u. \
        m2 m3 USD EUR";
    // Accountants write a negative number in brackets.
    let enclosed = text.trim_matches(['(', ')', '[', ']']);
    is_missing(text)
        || (text.starts_with(['(', '[']) && (!is_number(enclosed) || enclosed == "1"))
        || (text.chars().count() <= 10 && text.contains(['/', '%', '°', 'µ', 'μ', '²', '³', '^', 'Ω', '$', '€', '£']))
            && !Kind::of(text).is_value()
        || SYMBOLS.split(' ').any(|symbol| symbol == text)
}

/// `2.0` as `2`, since a program that meets one gap writes a whole column of labels that way.
pub fn without_zero_fraction(label: &str) -> &str {
    let (whole, fraction) = label.split_once('.').unwrap_or((label, ""));
    if whole.parse::<i64>().is_ok() && fraction.bytes().all(|digit| digit == b'0') { whole } else { label }
}
