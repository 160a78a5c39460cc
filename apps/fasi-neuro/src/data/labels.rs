//! The classes of a target or the categories of an input, and which of them a cell is.

use super::Data;
use super::listed;
use fasi_table::{excerpt, without_zero_fraction};
use serde::{Deserialize, Serialize};
use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use unicode_normalization::UnicodeNormalization;

/// In a column whose values all have fewer letters than this, case is often meant, as in `Aa` and `aa`.
const LEAST_LETTERS_OF_A_WORD: usize = 3;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Labels {
    /// That of a missing cell is the empty text.
    pub names: Vec<String>,
    pub matching: Matching,
    /// The other ways in which the table that was learnt from writes them, each with its place in `names`.
    pub spellings: Vec<(String, usize)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Matching {
    Exact,
    /// Labels match if they are the same when [`folded`].
    Loose,
}

/// The values of a column, in the order of their names.
pub struct ValueCounts {
    pub values: Vec<Value>,
    matching: Matching,
    /// What the user should know of their spellings.
    pub warning: Option<String>,
}

pub struct Value {
    /// Its commonest spelling.
    pub name: String,
    pub count: usize,
    texts: Vec<String>,
}

/// In one Unicode form, and without case, spaces or a final full stop.
pub fn folded(label: &str) -> String {
    let stem = label.strip_suffix('.').filter(|stem| stem.ends_with(char::is_alphabetic)).unwrap_or(label);
    stem.nfkc().filter(|c| !c.is_whitespace()).flat_map(char::to_lowercase).collect()
}

impl Data {
    /// A cell's label, which is empty if it is missing. `1` and `1.0` are the same. Among words, `None` and `NA`
    /// are values too, but not `?` or `NaN`, which nobody would name a class.
    pub(crate) fn label(&self, row: usize, column: usize, has_words: bool) -> &str {
        let text = self.table.text(row, column);
        let is_word = has_words && text.starts_with(char::is_alphabetic) && !matches!(text, "NaN" | "nan");
        if self.table.is_missing(row, column) && !is_word { "" } else { without_zero_fraction(text) }
    }
}

impl ValueCounts {
    pub fn of(data: &Data, column: usize, rows: &[usize], may_merge: bool) -> ValueCounts {
        let has_words = data.has_words(column, rows);
        let mut written = BTreeMap::<&str, Value>::new();
        for row in rows {
            let label = data.label(*row, column, has_words);
            let value =
                written.entry(label).or_insert_with(|| Value { name: label.into(), count: 0, texts: Vec::new() });
            let text = data.table.text(*row, column);
            if !value.texts.iter().any(|known| known == text) {
                value.texts.push(text.to_owned());
            }
            value.count += 1;
        }
        let is_word = |label: &&str| label.chars().filter(|c| c.is_alphabetic()).count() >= LEAST_LETTERS_OF_A_WORD;
        let holds_codes = !written.keys().any(is_word);
        let mut groups = BTreeMap::<String, Vec<Value>>::new();
        written.into_values().for_each(|value| groups.entry(folded(&value.name)).or_default().push(value));
        groups.values_mut().for_each(|group| group.sort_by_key(|value| Reverse(value.count)));
        let spelt =
            |group: &Vec<Value>| group.iter().map(|value| excerpt(&value.name)).collect::<Vec<_>>().join(" and ");
        let alike: Vec<String> = groups.values().filter(|group| group.len() > 1).map(spelt).collect();
        let merges = may_merge && (alike.is_empty() || !holds_codes);
        let warning = (may_merge && !alike.is_empty()).then(|| {
            let verdict = if merges {
                "and are taken as one; set merge_spellings=false to keep them apart"
            } else {
                "but are kept apart, since they are short codes"
            };
            let name = excerpt(&data.name(column));
            format!("{}: in column {name}, {} are spelt almost alike, {verdict}", data.file, listed(alike.into_iter()))
        });
        let mut values: Vec<Value> = match merges {
            true => groups.into_values().filter_map(|group| group.into_iter().reduce(Value::merged)).collect(),
            false => groups.into_values().flatten().collect(),
        };
        values.sort_by(|a, b| a.name.cmp(&b.name));
        ValueCounts { values, matching: if merges { Matching::Loose } else { Matching::Exact }, warning }
    }

    pub fn into_labels(self) -> Labels {
        let mut labels = Labels { names: Vec::new(), matching: self.matching, spellings: Vec::new() };
        for (index, Value { name, texts, .. }) in self.values.into_iter().enumerate() {
            labels.spellings.extend(texts.into_iter().filter(|text| *text != name).map(|text| (text, index)));
            labels.names.push(name);
        }
        labels
    }
}

impl Value {
    fn merged(mut self, other: Value) -> Value {
        self.count += other.count;
        self.texts.extend(other.texts);
        self
    }
}

impl Labels {
    /// Each row's place in `names`, if it has one.
    pub fn find(&self, data: &Data, column: usize, rows: &[usize]) -> Vec<Option<usize>> {
        let key = |label: &str| if self.matching == Matching::Loose { folded(label) } else { label.to_owned() };
        let places: HashMap<String, usize> = self.names.iter().map(|name| key(name)).zip(0..).collect();
        let find = |row: &usize| {
            // A `None` or `NA` that was not learnt as a value is a missing cell.
            [true, false]
                .into_iter()
                .find_map(|has_words| places.get(&key(data.label(*row, column, has_words))).copied())
        };
        rows.iter().map(find).collect()
    }

    pub fn is_consistent(&self) -> bool {
        self.spellings.iter().all(|(_, index)| *index < self.names.len())
    }
}
