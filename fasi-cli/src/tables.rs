//! The files that `--data` names, each read once and split as `--group-by` says.

use crate::arguments::Assignment;
use crate::failure::{Failure, bad_input, tell};
use fasi_table::Table;
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::Path;

pub struct Tables {
    files: BTreeMap<String, File>,
    /// In the order in which they first appear. There are none without `--group-by`.
    groups: Vec<String>,
}

struct File {
    table: Table,
    /// The column that splits it, and each group's rows. A file without that column is whole for every group.
    split: Option<(usize, HashMap<String, Vec<usize>>)>,
    /// For each column, the rows that were read and held no number.
    missing: RefCell<BTreeMap<usize, BTreeSet<usize>>>,
}

/// The rows of a file that one objective gets.
#[derive(Clone, Copy)]
pub struct Part<'a> {
    pub file: &'a str,
    whole: &'a File,
    rows: Option<&'a [usize]>,
}

/// Splits `FILE[:COLUMNS]`. Either part may hold a colon, so the file is whichever prefix exists.
pub fn split_source(source: &str) -> (&str, Option<&str>) {
    let mut splits = source.match_indices(':').map(|(colon, _)| (&source[..colon], Some(&source[colon + 1..])));
    let last = splits.clone().next_back();
    let whole = (source, None);
    Some(whole)
        .filter(|_| Path::new(source).exists())
        .or_else(|| splits.find(|(file, _)| Path::new(file).exists()))
        .or(last)
        .unwrap_or(whole)
}

impl Tables {
    pub fn read(data: &[Assignment], group_by: Option<&str>) -> Result<Tables, Failure> {
        let (mut files, mut groups, mut seen, mut refusal) = (BTreeMap::new(), Vec::new(), HashSet::new(), None);
        for name in data.iter().map(|assignment| split_source(&assignment.value).0) {
            if files.contains_key(name) {
                continue;
            }
            let table = Table::read(Path::new(name))?;
            table.warnings().iter().for_each(|warning| tell("warning", warning));
            // `Sample` in one file and `sample` in another are surely one column.
            let in_any_case = |selector: &str| {
                let names = table
                    .header()?
                    .iter()
                    .enumerate()
                    .filter(|(_, name)| name.to_lowercase() == selector.trim().to_lowercase());
                Some(names.map(|(column, _)| column).collect::<Vec<_>>()).filter(|all| all.len() == 1)?.pop()
            };
            let find = |selector| table.column(selector).or_else(|error| in_any_case(selector).ok_or(error));
            let column = match group_by.map(|selector| (selector.trim(), find(selector))) {
                Some((selector, Err(error)))
                    if table.header().is_some_and(|names| names.iter().any(|name| name == selector)) =>
                {
                    bad_input!("--group-by: {error}")
                }
                Some((_, column)) => column.map_err(|error| refusal.get_or_insert(error)).ok(),
                None => None,
            };
            if let Some(row) =
                column.and_then(|column| (0..table.rows()).find(|row| table.text(*row, column).trim().is_empty()))
            {
                bad_input!(
                    "{name}:{}: --group-by finds no group in this row; if cells were merged, fill them down",
                    table.line(row)
                );
            }
            let split = column.map(|column| {
                let mut rows: HashMap<String, Vec<usize>> = HashMap::new();
                for row in 0..table.rows() {
                    let group = table.text(row, column).trim();
                    groups.extend(seen.insert(group.to_owned()).then(|| group.to_owned()));
                    rows.entry(group.to_owned()).or_default().push(row);
                }
                (column, rows)
            });
            files.insert(name.to_owned(), File { table, split, missing: RefCell::default() });
        }
        for (name, _) in files.iter().filter(|(_, file)| file.split.is_none() && !groups.is_empty()) {
            tell("note", &format!("{name} has no column to group by, so every group gets all of it"));
        }
        match refusal {
            _ if group_by.is_none() || !groups.is_empty() => Ok(Tables { files, groups }),
            Some(error) => bad_input!("--group-by: {error}"),
            None => bad_input!("--group-by splits the tables of --data, and there are none"),
        }
    }

    /// Each group, or else one `None` for all the rows.
    pub fn groups(&self) -> impl Iterator<Item = Option<&str>> {
        self.groups.iter().map(|group| Some(group.as_str())).chain(self.groups.is_empty().then_some(None))
    }

    /// What a group gets of `FILE[:COLUMNS]`, and the columns.
    pub fn part<'a>(&'a self, source: &'a str, group: Option<&str>) -> Result<(Part<'a>, Option<&'a str>), Failure> {
        let (file, selectors) = split_source(source);
        let Some(whole) = self.files.get(file) else { bad_input!("{file} changed while it was being read") };
        let rows = match whole.split.as_ref().zip(group) {
            Some(((_, rows), group)) if !rows.contains_key(group) => {
                bad_input!("{file} has no row for the group `{group}`")
            }
            split => split.map(|((_, rows), group)| rows[group].as_slice()),
        };
        Ok((Part { file, whole, rows }, selectors))
    }

    pub fn warn_of_missing_cells(&self) {
        for (file, File { table, missing, .. }) in &self.files {
            for (column, rows) in missing.borrow().iter() {
                let name =
                    table.header().map_or_else(|| (column + 1).to_string(), |header| format!("`{}`", header[*column]));
                let cells = if rows.len() == 1 { "cell, which arrives" } else { "cells, which arrive" };
                tell("warning", &format!("{file}: column {name} has {} empty or NA {cells} as NaN", rows.len()));
            }
        }
    }
}

impl<'a> Part<'a> {
    pub fn table(&self) -> &'a Table {
        &self.whole.table
    }

    pub fn len(&self) -> usize {
        self.rows.map_or(self.table().rows(), <[usize]>::len)
    }

    fn row(&self, position: usize) -> usize {
        self.rows.map_or(position, |rows| rows[position])
    }

    /// The line in the file of one of its rows.
    pub fn line(&self, position: usize) -> usize {
        self.table().line(self.row(position))
    }

    /// Every column but the one that names the groups.
    pub fn data_columns(&self) -> Vec<usize> {
        (0..self.table().width())
            .filter(|column| self.whole.split.as_ref().is_none_or(|(key, _)| key != column))
            .collect()
    }

    pub fn numbers(&self, column: usize) -> Result<Vec<f64>, Failure> {
        let rows = || (0..self.len()).map(|position| self.row(position));
        let numbers = self.table().numbers_in(column, rows())?;
        if numbers.missing > 0 {
            let empty = rows().zip(&numbers.values).filter(|(_, value)| value.is_nan()).map(|(row, _)| row);
            self.whole.missing.borrow_mut().entry(column).or_default().extend(empty);
        }
        Ok(numbers.values)
    }
}
