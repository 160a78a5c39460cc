//! Which column of a table of variables holds what.

use super::quoted;
use fasi_table::Table;

/// Each role's name and then its synonyms, in the order of a file with no header.
const ROLES: [&[&str]; 5] = [
    &["name", "variable", "var", "parameter", "param", "variablename", "parametername"],
    &["low", "lo", "min", "minimum", "lower", "lowerbound", "lowerlimit", "lb", "from"],
    &["high", "hi", "max", "maximum", "upper", "upperbound", "upperlimit", "ub", "to"],
    &["scale", "type", "kind", "scaling"],
    &["start", "initial", "init", "x0", "guess", "initialvalue", "initialguess", "startvalue"],
];

const EXPECTED: &str = "name, low, high and optionally scale and start";

pub struct Columns {
    pub name: usize,
    pub low: usize,
    pub high: usize,
    pub scale: Option<usize>,
    pub start: Option<usize>,
}

impl Columns {
    pub fn of(table: &Table, notes: &mut Vec<String>) -> Result<Columns, String> {
        let found = match table.header() {
            Some(header) if header.iter().any(|heading| role_of(heading).is_some()) => by_heading(header)?,
            header => {
                if let Some(header) = header {
                    notes.push(format!(
                        "{} was taken for the header but names no known column, so the columns are read as {EXPECTED}",
                        quoted(&header.join(", "))
                    ));
                }
                std::array::from_fn(|role| (role < table.width()).then_some(role))
            }
        };
        let required = |role: usize| {
            found[role]
                .ok_or_else(|| format!("there is no column `{}`; the columns must be {EXPECTED}", ROLES[role][0]))
        };
        let columns =
            Columns { name: required(0)?, low: required(1)?, high: required(2)?, scale: found[3], start: found[4] };

        let is_used = |column: usize| (0..table.rows()).any(|row| !table.text(row, column).is_empty());
        for column in (0..table.width()).filter(|&column| !found.contains(&Some(column)) && is_used(column)) {
            let heading = table.header().map(|header| &header[column]).filter(|heading| !heading.is_empty());
            let label = heading.map_or((column + 1).to_string(), |heading| quoted(heading));
            notes.push(format!("column {label} is ignored; those that are read are {EXPECTED}"));
        }
        Ok(columns)
    }
}

fn by_heading(header: &[String]) -> Result<[Option<usize>; 5], String> {
    let mut found = [None; 5];
    for (column, heading) in header.iter().enumerate() {
        if let Some(role) = role_of(heading)
            && let Some(earlier) = found[role].replace(column)
        {
            let (first, second) = (quoted(&header[earlier]), quoted(heading));
            return Err(format!("the columns {first} and {second} both mean `{}`; keep one", ROLES[role][0]));
        }
    }
    Ok(found)
}

/// Case, spaces, punctuation and a remark in brackets do not count.
fn role_of(heading: &str) -> Option<usize> {
    let before_remark = heading.split(['(', '[']).next().unwrap_or_default();
    let plain: String = before_remark.to_lowercase().chars().filter(|c| c.is_alphanumeric()).collect();
    ROLES.iter().position(|names| names.contains(&plain.as_str()))
}
