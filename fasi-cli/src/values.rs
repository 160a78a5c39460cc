//! Parsers for the kinds of value that several flags take.

use std::time::Duration;

/// `NAME=VALUE`.
#[derive(Clone)]
pub struct Assignment {
    pub name: String,
    pub value: String,
}

pub fn assignment(text: &str) -> Result<Assignment, &'static str> {
    match text.split_once('=') {
        Some((name, value)) if !name.trim().is_empty() && !value.is_empty() => {
            Ok(Assignment { name: name.trim().replace('-', "_"), value: value.to_owned() })
        }
        _ => Err("expected a name, `=` and a value"),
    }
}

pub fn copies(text: &str) -> Result<usize, &'static str> {
    count(text).ok().filter(|copies| (1..=4096).contains(copies)).ok_or("expected a number of copies from 1 to 4096")
}

pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    text.trim()
        .parse()
        .ok()
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
        .ok_or("expected a number of seconds, from 0 to 1e19")
}

/// A whole number, which may be written as `1_000_000` or `1e6`.
pub fn count<N: TryFrom<u64>>(text: &str) -> Result<N, &'static str> {
    /// Up to here, a float that is whole is also exact.
    const EXACT: f64 = (1u64 << 53) as f64;
    let text = text.trim().replace('_', "");
    let from_float =
        || text.parse::<f64>().ok().filter(|number| (0.0..=EXACT).contains(number) && number.fract() == 0.0);
    let number = text.parse().ok().or_else(|| from_float().map(|number| number as u64));
    number.and_then(|number| N::try_from(number).ok()).ok_or("expected a whole number from 0 to 2^64 - 1")
}
