//! Which column of a table of variables holds what.

use super::switch::Switch;
use super::variable::Ends;
use fasi_table::{Table, excerpt};

/// What a column holds. A file with no header has the first five roles, in this order.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Name,
    Low,
    High,
    Scale,
    Start,
    /// The start, unless another column gives that.
    Value,
    Vary,
    Fixed,
    IsLog,
    IsInteger,
    /// A formula that ties the variable to others, as lmfit has.
    Formula,
    Step,
    /// A list, as `a|b|c`.
    Values,
}

/// Each role's usual heading, and then its synonyms.
const HEADINGS: [(Role, &[&str]); 13] = [
    (Role::Name, &["name", "variable", "var", "parameter", "param", "variablename", "parametername"]),
    (Role::Low, &["low", "lo", "min", "minimum", "lower", "lowerbound", "lowerlimit", "lb", "from"]),
    (Role::High, &["high", "hi", "max", "maximum", "upper", "upperbound", "upperlimit", "ub", "to"]),
    (Role::Scale, &["scale", "type", "kind", "scaling"]),
    (
        Role::Start,
        &["start", "initial", "init", "x0", "guess", "initialvalue", "initialguess", "startvalue", "initvalue"],
    ),
    (Role::Value, &["value", "val", "nominal", "nominalvalue", "default"]),
    (Role::Vary, &["vary", "varied", "free", "fit", "fitted", "optimize", "optimise", "estimate", "active", "refine"]),
    (Role::Fixed, &["fixed", "fix", "frozen", "freeze", "constant", "const", "hold", "locked", "lock"]),
    (Role::IsLog, &["log", "logscale"]),
    (Role::IsInteger, &["integer", "int"]),
    (Role::Formula, &["expr", "expression"]),
    (Role::Step, &["step", "stepsize", "increment"]),
    (Role::Values, &["values", "choices", "categories", "allowedvalues"]),
];

const EXPECTED: &str = "name, low, high and optionally scale, step, values, start and vary";

pub struct Columns {
    pub name: usize,
    /// The bounds may be absent only if they may be open, or if there is a column of values.
    pub low: Option<usize>,
    pub high: Option<usize>,
    pub step: Option<usize>,
    pub values: Option<usize>,
    pub scale: Option<usize>,
    pub start: Option<usize>,
    /// The columns that say whether a variable is fixed, each with what its `yes` means.
    pub switches: Vec<(usize, Switch)>,
    pub is_log: Option<usize>,
    pub is_integer: Option<usize>,
    pub formula: Option<usize>,
}

impl Columns {
    pub fn of(table: &Table, ends: Ends, notes: &mut Vec<String>) -> Result<Columns, String> {
        let roles = roles(table, notes)?;
        let find = |role| roles.iter().position(|found| *found == Some(role));
        let required = |role| {
            find(role).ok_or_else(|| format!("there is no column `{}`; the columns must be {EXPECTED}", heading(role)))
        };
        let are_optional = ends == Ends::MayBeOpen || find(Role::Values).is_some();
        let bound = |role| if are_optional { Ok(find(role)) } else { required(role).map(Some) };
        let mut columns = Columns {
            name: required(Role::Name)?,
            low: bound(Role::Low)?,
            high: bound(Role::High)?,
            step: find(Role::Step),
            values: find(Role::Values),
            scale: find(Role::Scale),
            start: find(Role::Start).or(find(Role::Value)),
            switches: [(Role::Vary, Switch::Varied), (Role::Fixed, Switch::Fixed)]
                .into_iter()
                .filter_map(|(role, yes)| Some((find(role)?, yes)))
                .collect(),
            is_log: find(Role::IsLog),
            is_integer: find(Role::IsInteger),
            formula: find(Role::Formula),
        };

        let is_unread = |column: &usize| match roles[*column] {
            Some(Role::Value) => find(Role::Start).is_some(),
            role => role.is_none(),
        };
        for column in (0..table.width()).filter(is_unread) {
            let cells = (0..table.rows()).map(|row| table.text(row, column)).filter(|text| !text.is_empty());
            let cells: Vec<&str> = cells.collect();
            let heading = table.header().map(|header| &header[column]).filter(|heading| !heading.is_empty());
            let label = heading.map_or((column + 1).to_string(), |heading| excerpt(heading));
            if cells.is_empty() {
                continue;
            } else if cells.iter().all(|text| Switch::named(text).is_some()) {
                columns.switches.push((column, Switch::Varied));
            } else if cells.iter().all(|text| super::switch::is_yes_or_no(text)) {
                return Err(format!(
                    "column {label} says yes or no of each variable; head it `vary` or `fixed` if that is what it \
                     means, or else remove it"
                ));
            } else {
                notes.push(format!("column {label} is ignored; those that are read are {EXPECTED}"));
            }
        }
        Ok(columns)
    }
}

/// Whether these are the headings of a table that has a column of values.
pub fn names_values(headings: &[&str]) -> bool {
    let roles: Vec<Role> = headings.iter().filter_map(|heading| role_of(heading)).collect();
    roles.len() > 1 && roles.contains(&Role::Values)
}

/// The role of each column.
fn roles(table: &Table, notes: &mut Vec<String>) -> Result<Vec<Option<Role>>, String> {
    let header = table.header().unwrap_or_default();
    let roles: Vec<Option<Role>> = header.iter().map(|heading| role_of(heading)).collect();
    if roles.iter().all(Option::is_none) {
        if !header.is_empty() {
            let header = excerpt(&header.join(", "));
            notes.push(format!(
                "{header} was taken for the header but names no known column, so the columns are read as name, low, \
                 high, scale and start"
            ));
        }
        return Ok((0..table.width()).map(|column| HEADINGS[..5].get(column).map(|(role, _)| *role)).collect());
    }
    for (role, _) in HEADINGS {
        let mut named = header.iter().zip(&roles).filter(|(_, found)| **found == Some(role));
        if let (Some((first, _)), Some((second, _))) = (named.next(), named.next()) {
            let first = excerpt(first);
            let second = excerpt(second);
            return Err(format!("the columns {first} and {second} both mean `{}`; keep one", heading(role)));
        }
    }
    // pandas writes its index as a first column with no heading, and that column then holds the names.
    let has_name = roles.contains(&Some(Role::Name));
    let is_index = |column: usize| column == 0 && header[0].is_empty() && !has_name;
    Ok((0..).zip(roles).map(|(column, role)| if is_index(column) { Some(Role::Name) } else { role }).collect())
}

fn heading(role: Role) -> &'static str {
    HEADINGS[role as usize].1[0]
}

/// Finds the role that a heading names, ignoring case, spaces, punctuation, a leading `is` and a remark in brackets.
fn role_of(heading: &str) -> Option<Role> {
    let before_remark = heading.split(['(', '[']).next().unwrap_or_default();
    let plain: String = before_remark.to_lowercase().chars().filter(|c| c.is_alphanumeric()).collect();
    let plain = plain.strip_prefix("is").unwrap_or(&plain);
    HEADINGS.iter().find(|(_, names)| names.contains(&plain)).map(|(role, _)| *role)
}
