//! How the command knows its earlier outputs from a user's own files.

use super::tabular::{HISTORY_COLUMNS, as_text};
use csv::StringRecord;
use fasi_core::output::Kind;

/// The last columns of what `fasi fit --out` writes for a model, for a function of residuals, and for groups.
pub const FITTED_COLUMNS: [&str; 4] = ["fitted", "residual", "band_low", "band_high"];
pub const RESIDUAL_COLUMNS: [&str; 2] = ["residual_number", "residual"];
pub const GROUP_COLUMNS: [&str; 9] =
    ["reduced_chi_square", "r_squared", "rows", "rows_left_out", "evaluations", "seed", "stop", "warning", "error"];

/// The header and the first row of CSV.
fn first_records(head: &[u8]) -> (StringRecord, StringRecord) {
    let mut reader = csv::ReaderBuilder::new().has_headers(false).flexible(true).from_reader(head);
    let mut next = || reader.records().next().and_then(Result::ok).unwrap_or_default();
    (next(), next())
}

/// How many of the names, from the first, are `prefix` with 1, 2 and so on.
fn count_numbered(names: &[&str], prefix: char) -> usize {
    names.iter().zip(1..).take_while(|(name, number)| **name == format!("{prefix}{number}")).count()
}

/// Whether a cell is a number as FASI spells it: `1.0` and `0.5`, but not `1` or `0.50`.
fn is_own_number(cell: &str) -> bool {
    cell.parse::<f64>().is_ok_and(|number| format!("{number:?}") == cell)
        || cell.parse::<f32>().is_ok_and(|number| format!("{number:?}") == cell)
}

/// What `--history` writes. Users call their own columns `f1` and `f2` too, so a front must also have
/// numbered variables or those of this search.
pub fn history(variables: &[String]) -> Kind {
    let variables: Vec<String> = variables.iter().map(|name| as_text(name)).collect();
    Kind::new("a history or a front", move |head| {
        let (header, row) = first_records(head);
        let names: Vec<&str> = header.iter().collect();
        let (objectives, rest) = names.split_at(count_numbered(&names, 'f'));
        let has_variables = !rest.is_empty() && (rest == variables || count_numbered(rest, 'x') == rest.len());
        names.starts_with(&HISTORY_COLUMNS) || (objectives.len() > 1 && has_variables && row.iter().all(is_own_number))
    })
}

/// What `fasi fit --out` writes.
pub fn fit() -> Kind {
    Kind::new("the table of a fit", |head| {
        let (header, _) = first_records(head);
        let names: Vec<&str> = header.iter().collect();
        names.ends_with(&FITTED_COLUMNS) || names == RESIDUAL_COLUMNS || names.ends_with(&GROUP_COLUMNS)
    })
}

/// What `fasi nn predict` writes for a table with these ID columns.
pub fn predictions(ids: &[String]) -> Kind {
    let ids: Vec<String> = ids.iter().map(|name| as_text(name)).collect();
    Kind::new("a table of predictions", move |head| {
        let (header, _) = first_records(head);
        let is_own = |name: &str| (name.starts_with("p(") && name.ends_with(')')) || ids.iter().any(|id| id == name);
        header.get(0) == Some("prediction") && header.iter().skip(1).all(is_own)
    })
}

/// What `fasi tsp --out` writes. A published tour, or another solver's, has other comments and so is not replaced.
pub fn tour() -> Kind {
    Kind::new("a tour", |head| {
        let text = String::from_utf8_lossy(head);
        let starts = ["NAME : ", "COMMENT : Length = ", "TYPE : TOUR", "DIMENSION : ", "TOUR_SECTION"];
        let mut lines = text.lines();
        starts.iter().all(|start| lines.next().is_some_and(|line| line.starts_with(start)))
    })
}

/// What `fasi emit` writes as PTX or OpenCL C.
pub fn kernel() -> Kind {
    Kind::new("a kernel", |head| {
        let text = String::from_utf8_lossy(head);
        text.lines().next().is_some_and(|line| line.starts_with("// `") && line.contains("`, printed by FASI."))
    })
}
