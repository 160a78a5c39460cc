//! A table with a row for each city.

use super::degrees::{self, EAST_WEST, Hemispheres, NORTH_SOUTH};
use super::distances::Matrix;
use crate::instance::fault_of;
use crate::metric::Metric;
use crate::{Instance, Label};
use fasi_core::Error;
use fasi_table::{ColumnKind, Content, Table, TableOptions, excerpt};
use std::collections::HashSet;

const LATITUDE: &[&str] = &["latitude", "lat"];
const LONGITUDE: &[&str] = &["longitude", "lon", "lng", "long"];
const AXES: [&[&str]; 3] = [&["x", "easting"], &["y", "northing"], &["z"]];
const UNITS: [&str; 8] = ["km", "m", "cm", "mm", "um", "mi", "ft", "yd"];
/// The first of these that a table has is taken.
const LABELS: [&str; 9] = ["id", "node", "name", "city", "label", "place", "town", "stop", "site"];

struct Columns {
    metric: Metric,
    axes: Vec<usize>,
    label: Option<usize>,
}

pub fn parse(content: &Content, options: &TableOptions) -> Result<Instance, Error> {
    let file = content.name();
    let names_latitude = |lines: &[Vec<&str>]| {
        lines[0].iter().flat_map(|heading| words(heading)).any(|word| LATITUDE.contains(&word.as_str()))
    };
    // Degrees with a letter or with minutes are no numbers, so only the header shows where such a table is.
    let of_angles = || Table::of_words(content, options, names_latitude).ok().filter(|table| table.header().is_some());
    let table = match Table::of(content, options) {
        Ok(table) if table.header().is_none() => of_angles().unwrap_or(table),
        Err(error) if error.is_for_lack_of_numbers() => of_angles().ok_or(error).map_err(Error::input)?,
        other => other.map_err(Error::input)?,
    };
    let has_header = table.header().is_some();
    let mut instance = match (Matrix::of(&table), Columns::of(&table)) {
        (Some(matrix), columns) if matrix.is_named_twice || !has_header || columns.is_err() => matrix.read(file)?,
        (_, Ok(columns)) => of_points(file, &table, &columns)?,
        (_, Err(cause)) => return Err(Error::input(format!("{file}: {cause}"))),
    };
    instance.warnings.splice(0..0, table.warnings().iter().cloned());
    instance.summary = Some(table.summary());
    Ok(instance)
}

fn of_points(file: &str, table: &Table, Columns { metric, axes, label }: &Columns) -> Result<Instance, Error> {
    let mut points = vec![[0.0; 3]; table.rows()];
    for (axis, column) in axes.iter().copied().enumerate() {
        let values = if *metric == Metric::GreatCircle {
            angles(file, table, column, [NORTH_SOUTH, EAST_WEST][axis])?
        } else if unit_of(table, column) == unit_of(table, axes[0]) {
            table.numbers(column).map_err(Error::input)?.values
        } else {
            return Err(Error::input(format!(
                "{file}: columns {} and {} have different units",
                axes[0] + 1,
                column + 1
            )));
        };
        points.iter_mut().zip(values).for_each(|(point, value)| point[axis] = value);
    }
    let mut faults = points.iter().enumerate().filter_map(|(row, point)| Some((row, fault_of(point, *metric)?)));
    if let Some((row, fault)) = faults.next() {
        return Err(Error::input(format!("{file}:{}: {fault}", table.line(row))));
    }
    let mut instance = Instance::between(points, *metric).map_err(|error| Error::input(format!("{file}: {error}")))?;
    match label.map(|column| labels(&(0..table.rows()).map(|row| table.text(row, column)).collect::<Vec<_>>())) {
        Some(Ok(labels)) => instance.labels = labels,
        Some(Err(row)) => instance.warnings.push(format!(
            "{file}:{}: this city's name is empty or repeated, so the cities are counted from 1 instead",
            table.line(row)
        )),
        None => {}
    }
    Ok(instance)
}

/// The unit in a column's cells, or else in its heading.
fn unit_of(table: &Table, column: usize) -> Option<&str> {
    let in_heading =
        || table.header()?[column].split(|c: char| !c.is_alphanumeric()).skip(1).find(|word| UNITS.contains(word));
    table.unit(column).or_else(in_heading)
}

/// A column of latitudes or of longitudes, in decimal degrees.
fn angles(file: &str, table: &Table, column: usize, hemispheres: Hemispheres) -> Result<Vec<f64>, Error> {
    let is_plain = table.unit(column).is_none() && table.kind(column) == ColumnKind::Number;
    if let Some(numbers) = table.numbers(column).ok().filter(|_| is_plain) {
        // The hemispheres may have a column of their own.
        let letters = hemispheres.map(String::from);
        let is_letter =
            |row: usize, other: usize| letters.iter().any(|letter| table.text(row, other).eq_ignore_ascii_case(letter));
        let beside = Some(column + 1)
            .filter(|other| *other < table.width() && (0..table.rows()).all(|row| is_letter(row, *other)));
        let is_negative =
            |row: usize| beside.is_some_and(|other| table.text(row, other).eq_ignore_ascii_case(&letters[1]));
        return Ok((0..)
            .zip(numbers.values)
            .map(|(row, value)| if is_negative(row) { -value.abs() } else { value })
            .collect());
    }
    let angle = |row: usize| {
        let text = table.text(row, column);
        degrees::parse(text, hemispheres).ok_or_else(|| {
            let [positive, negative] = hemispheres;
            Error::input(format!(
                "{file}:{}: {} in column {} is not a number of degrees, such as -12.5, 12.5 {negative} or 12°30'{positive}",
                table.line(row),
                excerpt(text),
                column + 1
            ))
        })
    };
    (0..table.rows()).map(angle).collect()
}

/// The cities' labels, or else the first city whose name is empty or repeated.
pub fn labels(names: &[&str]) -> Result<Vec<Label>, usize> {
    let mut seen = HashSet::from([""]);
    if let Some(city) = names.iter().position(|name| !seen.insert(name)) {
        return Err(city);
    }
    // `007` is a name.
    let number = |name: &&str| name.parse().ok().filter(|number: &i64| number.to_string() == *name).map(Label::Number);
    let numbers = names.iter().map(number).collect::<Option<_>>();
    Ok(numbers.unwrap_or_else(|| names.iter().map(|name| Label::Name((*name).to_owned())).collect()))
}

/// `Latitude (deg)` and `x_coord` count by their words, less these.
const FILLERS: [&str; 9] = ["coord", "coordinate", "pos", "position", "deg", "degrees", "m", "mm", "km"];

fn words(heading: &str) -> Vec<String> {
    heading
        .to_lowercase()
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty() && !FILLERS.contains(word))
        .map(String::from)
        .collect()
}

impl Columns {
    /// A heading that merely contains a name, as `pickup_lat` does, counts only if no others will do.
    fn of(table: &Table) -> Result<Columns, String> {
        let headings = || table.header().unwrap_or_default().iter().map(|heading| words(heading));
        let exact: Vec<_> = headings().map(|words| if words.len() == 1 { words } else { Vec::new() }).collect();
        Columns::among(table, &exact).or_else(|_| Columns::among(table, &headings().collect::<Vec<_>>()))
    }

    fn among(table: &Table, headings: &[Vec<String>]) -> Result<Columns, String> {
        let all_named = |names: &[&str]| -> Vec<usize> {
            (0..headings.len())
                .filter(|column| headings[*column].iter().any(|word| names.contains(&word.as_str())))
                .collect()
        };
        let named = |names: &[&str]| match all_named(names)[..] {
            [first, second, ..] => {
                Err(format!("columns {} and {} could both be `{}`; rename one", first + 1, second + 1, names[0]))
            }
            ref found => Ok(found.first().copied()),
        };
        let is_text = |column: &usize| table.kind(*column) != ColumnKind::Number || table.numbers(*column).is_err();
        let (metric, axes) = if let (Some(north), Some(east)) = (named(LATITUDE)?, named(LONGITUDE)?) {
            (Metric::GreatCircle, vec![north, east])
        } else if let (Some(x), Some(y)) = (named(AXES[0])?, named(AXES[1])?) {
            (Metric::Straight, [x, y].into_iter().chain(named(AXES[2])?).collect())
        } else {
            let counts_rows = |column| {
                table.numbers(column).is_ok_and(|found| {
                    found.values[0] <= 1.0 && found.values.windows(2).all(|pair| pair[1] == pair[0] + 1.0)
                })
            };
            let has_label = table.width() == 3 && (is_text(&0) || counts_rows(0));
            return match table.width() - usize::from(has_label) {
                2 if headings.is_empty() => Ok(Columns { metric: Metric::Straight, axes: vec![table.width() - 2, table.width() - 1], label: has_label.then_some(0) }),
                _ => Err("this is not TSPLIB, and as a table it needs a header with `x` and `y`, or with `latitude` and `longitude`, or to be a square matrix of distances".to_owned()),
            };
        };
        let others = || (0..table.width()).filter(|column| !axes.contains(column));
        let label = LABELS
            .iter()
            .find_map(|name| others().find(|column| all_named(&[name]).contains(column)))
            .or_else(|| others().find(is_text));
        Ok(Columns { metric, axes, label })
    }
}
