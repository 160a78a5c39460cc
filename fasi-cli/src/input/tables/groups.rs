//! The groups that `--group-by` finds.

use crate::failure::{Failure, bad_input, tell};
use fasi_table::{Table, excerpt, without_zero_fraction};
use std::collections::HashMap;
use std::fmt::Arguments;

const MOST_WARNINGS: usize = 3;

/// The groups of all the tables so far.
#[derive(Default)]
pub struct Groups {
    /// The groups' names, in the order in which they first appear.
    names: Vec<String>,
    /// The places in `names` of those that differ only in their spelling.
    spellings: HashMap<String, Vec<usize>>,
    warnings: usize,
}

impl Groups {
    /// The rows of each group of one more table.
    pub fn split(&mut self, file: &str, table: &Table, column: usize) -> Result<HashMap<String, Vec<usize>>, Failure> {
        let mut rows: HashMap<String, Vec<usize>> = HashMap::new();
        // A group's rows mostly follow one another, and each such run is looked up once.
        let mut row = 0;
        while row < table.rows() {
            let group = table.text(row, column);
            let line = table.line(row);
            let run = row..(row..table.rows()).find(|next| table.text(*next, column) != group).unwrap_or(table.rows());
            row = run.end;
            if group.is_empty() {
                bad_input!(
                    "{file}:{line}: --group-by finds no group in this row; if cells were merged, fill them down"
                );
            }
            match rows.get_mut(group) {
                Some(rows) => rows.extend(run),
                None => {
                    self.add(group, format_args!("{file}:{line}"));
                    rows.insert(group.to_owned(), run.collect());
                }
            }
        }
        Ok(rows)
    }

    pub fn into_names(self) -> Vec<String> {
        self.names
    }

    fn add(&mut self, group: &str, place: Arguments<'_>) {
        let is_spelling = |c: &char| !c.is_whitespace() && *c != '_';
        let plain =
            without_zero_fraction(group.trim_end_matches('.')).to_lowercase().chars().filter(is_spelling).collect();
        let spellings = self.spellings.entry(plain).or_default();
        if spellings.iter().any(|known| self.names[*known] == group) {
            return;
        }
        if let Some(first) = spellings.first().filter(|_| self.warnings < MOST_WARNINGS) {
            self.warnings += 1;
            let first = excerpt(&self.names[*first]);
            let second = excerpt(group);
            tell(
                "warning",
                &format!("{place}: {first} and {second} are two groups; if they are one, spell them alike"),
            );
        }
        spellings.push(self.names.len());
        self.names.push(group.to_owned());
    }
}
