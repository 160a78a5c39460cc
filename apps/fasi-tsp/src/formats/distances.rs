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
    /// The table as a matrix, if it names its cities twice, or is square and has one entry all along its diagonal.
    pub fn of(table: &'a Table) -> Option<Matrix<'a>> {
        let cities = table.rows();
        let others = table.width().checked_sub(cities)?;
        let names_in = |column: usize| (0..cities).map(|row| table.text(row, column)).collect::<Vec<_>>();
        let header = table.header().unwrap_or_default();
        let by_name = |labels: usize| {
            let headings =
                header.iter().map(|name| name.to_lowercase()).zip(0..).filter(|(_, column)| *column != labels);
            let mut places: HashMap<String, usize> = headings.collect();
            let columns = (0..cities).map(|row| places.remove(&table.text(row, labels).to_lowercase()));
            let columns = columns.collect::<Option<_>>()?;
            Some(Matrix { table, columns, names: Some(names_in(labels)), is_named_twice: true })
        };
        let by_place = || {
            let diagonal = |row: usize| table.text(row, others + row);
            // Two points, with or without names, are a square too.
            let is_matrix = others <= 1 && cities > 2 && (1..cities).all(|row| diagonal(row) == diagonal(0));
            let headings = table.header().map(|names| names.iter().map(String::as_str).collect());
            let names = if others == 1 { Some(names_in(0)) } else { headings };
            is_matrix.then(|| Matrix {
                table,
                columns: (others..table.width()).collect(),
                names,
                is_named_twice: false,
            })
        };
        [0, table.width() - 1].into_iter().find_map(by_name).or_else(by_place)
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
                let first = excerpt(first);
                let other = excerpt(other);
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
