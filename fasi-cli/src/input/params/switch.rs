//! Cells that say whether a variable is varied.

use fasi_table::excerpt;

const YES: [&str; 8] = ["true", "yes", "y", "t", "on", "wahr", "ja", "vrai"];
const NO: [&str; 8] = ["false", "no", "n", "f", "off", "falsch", "nein", "faux"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Switch {
    Varied,
    Fixed,
}

impl Switch {
    /// The meaning of a word that needs no heading.
    pub fn named(text: &str) -> Option<Switch> {
        match text.to_lowercase().as_str() {
            "vary" | "varied" | "free" | "fit" | "fitted" => Some(Switch::Varied),
            "fixed" | "fix" | "frozen" | "constant" | "const" => Some(Switch::Fixed),
            _ => None,
        }
    }

    /// Reads a cell of a column whose `yes` means `self`. An empty cell is `no` if others are ticked, and else says nothing.
    pub fn read(self, text: &str, has_ticks: bool) -> Result<Switch, String> {
        let other = if self == Switch::Varied { Switch::Fixed } else { Switch::Varied };
        match Switch::named(text) {
            Some(switch) => Ok(switch),
            None if text.is_empty() && !has_ticks => Ok(Switch::Varied),
            None => Ok(if is_yes(text)? { self } else { other }),
        }
    }
}

pub fn is_tick(text: &str) -> bool {
    matches!(text, "x" | "X" | "*" | "✓" | "✔")
}

pub fn is_yes_or_no(text: &str) -> bool {
    YES.iter().chain(&NO).any(|word| text.eq_ignore_ascii_case(word))
}

pub fn is_yes(text: &str) -> Result<bool, String> {
    let is_in = |words: &[&str]| words.iter().any(|word| text.eq_ignore_ascii_case(word));
    match text.parse::<f64>() {
        Ok(1.0) => Ok(true),
        Ok(0.0) => Ok(false),
        _ if is_in(&YES) || is_tick(text) => Ok(true),
        _ if is_in(&NO) || text.is_empty() => Ok(false),
        _ => Err(format!("has {} where yes or no belongs", excerpt(text))),
    }
}
