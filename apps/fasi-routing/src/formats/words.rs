//! Names and lines, taken apart.

use fasi_table::excerpt;

/// A name in lower case without its spaces and signs, so that `From_Node` is `fromnode`.
pub fn plain(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// The words of a name in lower case, so that `linkID_2` is `link`, `id` and `2`.
pub fn words_of(name: &str) -> Vec<String> {
    let mut words = Vec::<String>::new();
    let mut previous = ' ';
    for c in name.chars() {
        let goes_on = previous.is_alphanumeric()
            && previous.is_numeric() == c.is_numeric()
            && !(previous.is_lowercase() && c.is_uppercase());
        match words.last_mut() {
            _ if !c.is_alphanumeric() => {}
            Some(word) if goes_on => word.extend(c.to_lowercase()),
            _ => words.push(c.to_lowercase().collect()),
        }
        previous = c;
    }
    words
}

/// `Length (km)` as `Length`.
pub fn without_unit(name: &str) -> &str {
    name.split(['(', '[']).next().unwrap_or(name).trim()
}

/// The lines that are neither blank nor begin with one of these signs, trimmed, each with its number from 1.
pub fn content_lines<'a>(text: &'a str, comments: &'a [char]) -> impl Iterator<Item = (usize, &'a str)> + Clone {
    (1..).zip(text.lines().map(str::trim)).filter(move |(_, line)| !line.is_empty() && !line.starts_with(comments))
}

/// The line's numbers, if it has only whole ones.
pub fn whole_numbers(line: &str) -> Option<Vec<usize>> {
    line.split([' ', '\t', ',', ';']).filter(|word| !word.is_empty()).map(|word| word.parse().ok()).collect()
}

/// Some names for a message, with `and` or `or` before the last.
pub fn listed(names: impl IntoIterator<Item = impl AsRef<str>>, conjunction: &str) -> String {
    const MOST_LISTED: usize = 12;
    let mut names = names.into_iter();
    let mut shown: Vec<_> = names.by_ref().take(MOST_LISTED).map(|name| excerpt(name.as_ref())).collect();
    shown.extend(Some(names.count()).filter(|more| *more > 0).map(|more| format!("{more} more")));
    match shown.split_last() {
        Some((last, others @ [_, ..])) => format!("{} {conjunction} {last}", others.join(", ")),
        _ => shown.concat(),
    }
}

/// `1 link`, `2 links`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
