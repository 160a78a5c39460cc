//! The layouts of a TSPLIB matrix.

use std::ops::Range;

/// Which columns each row lists. One triangle by columns is the other by rows.
#[derive(Clone, Copy, PartialEq)]
pub enum Layout {
    Full,
    Upper { has_diagonal: bool },
    Lower { has_diagonal: bool },
}

impl Layout {
    pub fn named(name: &str) -> Option<Layout> {
        let has_diagonal = name.contains("_DIAG");
        match name.replace("_DIAG", "").as_str() {
            "FULL_MATRIX" => Some(Layout::Full),
            "UPPER_ROW" | "LOWER_COL" => Some(Layout::Upper { has_diagonal }),
            "LOWER_ROW" | "UPPER_COL" => Some(Layout::Lower { has_diagonal }),
            _ => None,
        }
    }

    fn columns(self, row: usize, cities: usize) -> Range<usize> {
        match self {
            Layout::Full => 0..cities,
            Layout::Upper { has_diagonal } => row + usize::from(!has_diagonal)..cities,
            Layout::Lower { has_diagonal } => 0..row + usize::from(has_diagonal),
        }
    }

    pub fn count(self, cities: usize) -> usize {
        (0..cities).map(|row| self.columns(row, cities).len()).sum()
    }

    pub fn unpack(self, weights: Vec<f64>, cities: usize) -> Vec<f64> {
        if self == Layout::Full {
            return weights;
        }
        let mut entries = vec![0.0; cities * cities];
        let cells = (0..cities).flat_map(|row| self.columns(row, cities).map(move |column| (row, column)));
        for ((row, column), weight) in cells.zip(weights) {
            entries[row * cities + column] = weight;
            entries[column * cities + row] = weight;
        }
        entries
    }
}
