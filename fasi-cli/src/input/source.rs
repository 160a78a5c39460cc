//! Reads a `.rs` file, picks its objective, and shows where a translation failed.

use crate::failure::{Failure, bad_input};
use fasi_lang::front::{Entry, ModuleFile, Role, Source, Translated, limits};
use std::fs::File;
use std::io::Read;
use std::path::Path;

/// How much of a long line is shown on each side of an error.
const CONTEXT: usize = 60;

pub fn translate(file: &str, function: Option<&str>) -> Result<Translated, Failure> {
    translate_as(file, function, Role::Objective).map(|(translated, _)| translated)
}

/// Also gives the function that was chosen.
pub fn translate_as(file: &str, function: Option<&str>, role: Role) -> Result<(Translated, syn::ItemFn), Failure> {
    let mut bytes = Vec::new();
    let reading =
        File::open(file).and_then(|opened| opened.take(limits::SOURCE_BYTES as u64 + 1).read_to_end(&mut bytes));
    if reading.map_err(|error| Failure::input(format!("cannot read {file}: {error}")))? > limits::SOURCE_BYTES {
        bad_input!("{file} is larger than the limit of {} bytes; pass large tables with --data", limits::SOURCE_BYTES);
    }
    let text = fasi_table::decode_text(&bytes);
    let in_file = |module: Option<&ModuleFile>, error: &syn::Error| {
        let (file, text) = module.map_or((file, &text), |module| (&module.name, &module.text));
        Failure::input(excerpt(file, text, error))
    };
    let mut source = Source::from_text(&text).map_err(|error| in_file(None, &error))?;
    let reading = source.read_modules(Path::new(file), bytes.len(), fasi_table::decode_text);
    reading.map_err(|failure| in_file(failure.file.as_ref(), &failure.error))?;
    let located = |error: syn::Error| in_file(source.file_of(error.span()), &error);
    let entry = choose(&source, file, function, role)?;
    Ok((source.translate(&entry, role).map_err(located)?, entry.function.clone()))
}

fn has_attribute(attributes: &[syn::Attribute], name: &str) -> bool {
    attributes.iter().any(|attribute| attribute.path().segments.last().is_some_and(|last| last.ident == name))
}

fn full_name(entry: &Entry<'_>) -> String {
    let names = entry.modules.iter().map(|module| &module.ident).chain([&entry.function.sig.ident]);
    names.map(ToString::to_string).collect::<Vec<_>>().join("::")
}

/// The named function; or else the only one that fits, among the annotated ones first, then those of the file itself,
/// and then the public ones.
fn choose<'a>(source: &'a Source, file: &str, wanted: Option<&str>, role: Role) -> Result<Entry<'a>, Failure> {
    let is_model = role == Role::Model;
    let (noun, attribute, example) = match is_model {
        true => ("model", "model", "fn line(b: &[f64; 2], x: f64) -> f64"),
        false => ("objective", "fitness", "fn cost(x: &[f64]) -> f64"),
    };
    let is_public = |entry: &Entry<'_>| !matches!(entry.function.vis, syn::Visibility::Inherited);
    let is_annotated = |entry: &Entry<'_>| {
        has_attribute(&entry.function.attrs, attribute)
            || (is_public(entry) && entry.modules.last().is_some_and(|module| has_attribute(&module.attrs, attribute)))
    };
    let list = |entries: &[Entry<'_>]| entries.iter().map(full_name).collect::<Vec<_>>().join(", ");
    let mut candidates = source.functions();
    candidates.retain(|entry| {
        !entry.function.sig.inputs.is_empty() && !entry.modules.iter().any(|module| has_attribute(&module.attrs, "cfg"))
    });
    if candidates.is_empty() {
        bad_input!("{file} has no {noun}: write a function such as `{example}`");
    }
    if let Some(wanted) = wanted {
        let all = list(&candidates);
        candidates.retain(|entry| entry.function.sig.ident == wanted || full_name(entry) == wanted);
        if candidates.is_empty() {
            bad_input!("{file} has no function `{wanted}`; it has {all}");
        }
    } else {
        // A function that returns an array is more often a helper than an objective.
        let is_single = |entry: &Entry<'a>| is_model || source.fits(entry, |outputs| outputs.objectives == 1);
        let fits = |entry: &Entry<'a>| if is_model { source.is_model(entry) } else { source.fits(entry, |_| true) };
        let is_in_first_file = |entry: &Entry<'a>| source.file_of(entry.function.sig.ident.span()).is_none();
        let preferences: [&dyn Fn(&Entry<'a>) -> bool; 5] =
            [&is_annotated, &fits, &is_in_first_file, &is_public, &is_single];
        for is_preferred in preferences {
            let preferred: Vec<_> = candidates.iter().filter(|entry| is_preferred(entry)).cloned().collect();
            candidates = if preferred.is_empty() { candidates } else { preferred };
        }
    }
    match candidates.as_slice() {
        [only] => Ok(only.clone()),
        _ => bad_input!(
            "{file} has several functions that could be the {noun}: {}; choose one with --function",
            list(&candidates)
        ),
    }
}

/// The message with its file, line and column, over the line with the token marked.
fn excerpt(file: &str, text: &str, error: &syn::Error) -> String {
    let start = error.span().start();
    let end = error.span().end();
    let message = error.to_string();
    let (cause, help) = message
        .split_once("\nhelp: ")
        .map_or((message.as_str(), String::new()), |(cause, help)| (cause, format!("\nhelp: in a program, {help}")));
    let line: Vec<char> = text
        .lines()
        .nth(start.line.saturating_sub(1))
        .unwrap_or("")
        .chars()
        .map(|c| if c == '\t' { ' ' } else { c })
        .collect();
    let from = start.column.saturating_sub(CONTEXT);
    let shown: String = line.iter().skip(from).take(2 * CONTEXT).collect();
    let width =
        (if end.line == start.line { end.column } else { line.len() }).saturating_sub(start.column).clamp(1, CONTEXT);
    let number = start.line.to_string();
    let marks = " ".repeat(start.column - from) + &"^".repeat(width);
    format!(
        "{file}:{number}:{}: {cause}\n {number} | {shown}\n {} | {marks}{help}",
        start.column + 1,
        " ".repeat(number.len())
    )
}
