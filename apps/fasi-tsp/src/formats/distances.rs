//! A table with a row and a column for each city.

use super::table::labels;
use crate::Instance;
use fasi_core::Error;
use fasi_table::{Table, excerpt};
use std::collections::HashMap;

/// A square table of distances.
pub struct Matrix<'a> {
    table: &'a Table,
    /// The column of each row's city.
    columns: Vec<usize>,
    names: Option<Vec<&'a str>>,
    /// Whether the rows and the columns have the same names, which leaves no doubt that it is a matrix.
    pub is_named_twice: bool,
}

impl<'a> Matrix<'a> {
    /// The table as a matrix, if it is square and says nothing on its diagonal, or names its cities twice.
    pub fn of(table: &'a Table) -> Option<Matrix<'a>> {
        let cities = table.rows();
        let first = table.width().checked_sub(cities).filter(|first| *first <= 1)?;
        let row_names = (first == 1).then(|| (0..cities).map(|row| table.text(row, 0)).collect::<Vec<_>>());
        let column_names = table.header().map(|header| header[first..].iter().map(String::as_str).collect::<Vec<_>>());
        let by_name = row_names.as_ref().zip(column_names.as_ref()).and_then(|(rows, columns)| {
            let mut places: HashMap<String, usize> =
                columns.iter().map(|name| name.to_lowercase()).zip(first..).collect();
            rows.iter().map(|name| places.remove(&name.to_lowercase())).collect::<Option<Vec<usize>>>()
        });
        let is_named_twice = by_name.is_some();
        let columns = by_name.unwrap_or_else(|| (first..table.width()).collect());
        let diagonal = |row: usize| table.text(row, columns[row]);
        let is_uniform = (1..cities).all(|row| diagonal(row) == diagonal(0));
        // Two points, with or without names, are a square too.
        let is_matrix = is_named_twice || (cities > 2 && is_uniform);
        is_matrix.then_some(Matrix { table, columns, names: row_names.or(column_names), is_named_twice })
    }

    pub fn read(&self, file: &str) -> Result<Instance, Error> {
        let Matrix { table, columns, .. } = self;
        let cities = table.rows();
        let mut entries = vec![0.0; cities * cities];
        let mut unit = None;
        for (to, column) in columns.iter().enumerate() {
            let others = (0..cities).filter(|from| *from != to);
            let values = table.absolute_numbers_in(*column, others.clone()).map_err(Error::input)?.values;
            others.zip(values).for_each(|(from, value)| entries[from * cities + to] = value);
            if let Some((first, other)) = table.unit(*column).map(|own| (*unit.get_or_insert(own), own))
                && first != other
            {
                let (first, other) = (excerpt(first), excerpt(other));
                return Err(Error::input(format!("{file}: some distances are in {first} and some in {other}")));
            }
        }
        self.mirror_triangle(&mut entries);
        if let Some(index) = entries.iter().position(|entry| entry.is_nan()) {
            return Err(Error::input(format!(
                "{file}:{}: column {} has no distance; write inf where there is no way",
                table.line(index / cities),
                columns[index % cities] + 1
            )));
        }
        let mut instance = Instance::tabulated(entries).map_err(|error| Error::input(format!("{file}: {error}")))?;
        match self.names.as_deref().map(labels) {
            Some(Ok(labels)) => instance.labels = labels,
            Some(Err(_)) => instance
                .warnings
                .push(format!("{file}: a city's name is empty or repeated, so the cities are counted from 1 instead")),
            None => {}
        }
        Ok(instance)
    }

    /// Fills a triangle that is wholly empty, or wholly zero, from the other.
    fn mirror_triangle(&self, entries: &mut [f64]) {
        let cities = self.columns.len();
        let pairs = || (0..cities).flat_map(|a| (0..a).map(move |b| [a * cities + b, b * cities + a]));
        for (empty, full) in [(0, 1), (1, 0)] {
            if pairs().all(|pair| entries[pair[empty]].is_nan() || entries[pair[empty]] == 0.0) {
                return pairs().for_each(|pair| entries[pair[empty]] = entries[pair[full]]);
            }
        }
    }
}
