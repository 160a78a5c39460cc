//! A table with a row for each city.

use crate::instance::fault_of;
use crate::metric::Metric;
use crate::{Instance, Label};
use fasi_core::Error;
use fasi_table::Table;
use std::collections::HashSet;

const LATITUDE: &[&str] = &["latitude", "lat"];
const LONGITUDE: &[&str] = &["longitude", "lon", "lng", "long"];
const AXES: [&[&str]; 3] = [&["x", "easting"], &["y", "northing"], &["z"]];
/// The first of these that a table has is taken.
const LABELS: [&str; 9] = ["id", "node", "name", "city", "label", "place", "town", "stop", "site"];

struct Columns {
    metric: Metric,
    axes: Vec<usize>,
    label: Option<usize>,
}

pub fn parse(file: &str, text: &str) -> Result<Instance, Error> {
    let table = Table::parse(file, text.as_bytes()).map_err(Error::input)?;
    let Columns { metric, axes, label } =
        Columns::of(&table).map_err(|cause| Error::input(format!("{file}: {cause}")))?;
    let mut points = vec![[0.0; 3]; table.rows()];
    for (axis, column) in axes.into_iter().enumerate() {
        points
            .iter_mut()
            .zip(table.numbers(column).map_err(Error::input)?.values)
            .for_each(|(point, value)| point[axis] = value);
    }
    if let Some((row, fault)) = points.iter().enumerate().find_map(|(row, point)| Some((row, fault_of(point, metric)?)))
    {
        return Err(Error::input(format!("{file}:{}: {fault}", table.line(row))));
    }
    let mut instance = Instance::between(points, metric).map_err(|error| Error::input(format!("{file}: {error}")))?;
    instance.warnings = table.warnings().to_vec();
    if let Some(column) = label {
        let (texts, mut seen): (Vec<&str>, _) =
            ((0..table.rows()).map(|row| table.text(row, column).trim()).collect(), HashSet::from([""]));
        // `007` is a name.
        let number =
            |text: &&str| text.parse().ok().filter(|number: &i64| number.to_string() == *text).map(Label::Number);
        match texts.iter().position(|text| !seen.insert(text)) {
            Some(row) => instance.warnings.push(format!(
                "{file}:{}: this city's name is empty or repeated, so the cities are counted from 1 instead",
                table.line(row)
            )),
            None => {
                instance.labels = texts
                    .iter()
                    .map(number)
                    .collect::<Option<_>>()
                    .unwrap_or_else(|| texts.iter().map(|text| Label::Name((*text).to_owned())).collect())
            }
        }
    }
    Ok(instance)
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
        let is_text = |column: &usize| table.numbers(*column).is_err();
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
                _ => Err("this is not TSPLIB, and as a table it needs a header with `x` and `y`, or with `latitude` and `longitude`".to_owned()),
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
