//! The one rule that says what a link costs, in every format.

use super::column::{Cells, Column, Quantity, SparseValues};
use super::draft::Draft;
use super::words::{listed, plain, without_unit, words_of};
use crate::Cost;
use fasi_core::Error;
use fasi_core::geo::great_circle_km;
use fasi_table::{ColumnKind, excerpt};

/// Names that say what the cost is. Those in one group say it equally well.
const USUAL_NAMES: [&[&str]; 4] =
    [&["cost", "routingcost"], &["weight", "metric"], &["length", "distance", "dist", "km"], &["value"]];
/// The last words of names for numbers that only tell links apart.
const IDENTIFIERS: &[&str] =
    &["id", "ids", "key", "index", "idx", "fid", "gid", "osmid", "objectid", "ref", "name", "flag", "source", "target"];
/// Words in names for numbers that make no sense summed along a path. SNDlib's `setup`, `module` and `installed` are
/// the prices of building a link.
const NOT_SUMMED: &[&str] = &[
    "capacity",
    "bandwidth",
    "speed",
    "maxspeed",
    "lanes",
    "width",
    "type",
    "class",
    "year",
    "timestamp",
    "lat",
    "latitude",
    "lon",
    "lng",
    "longitude",
    "setup",
    "module",
    "installed",
];

/// Where the costs are.
#[derive(Clone, Copy)]
pub enum Source<'d> {
    Coordinates,
    Hops,
    Column(&'d Column),
}

/// How likely a column of numbers is to be the cost, from the likeliest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum CostPriority {
    /// By its group in [`USUAL_NAMES`].
    Named(usize),
    Possible,
    /// Most links lack it.
    Rare,
    /// A capacity, a speed, or a count of the rows.
    Unlikely,
}

/// A column of numbers.
struct CostCandidate<'d> {
    column: &'d Column,
    priority: CostPriority,
    is_on_every_link: bool,
    /// Its value, if it has only one.
    constant: Option<f64>,
}

impl<'d> CostCandidate<'d> {
    fn of(column: &'d Column, draft: &Draft<'_>) -> Option<CostCandidate<'d>> {
        let links = draft.links.len();
        let name = without_unit(&column.name);
        let words = words_of(name);
        let is_identifier = words.last().is_some_and(|word| IDENTIFIERS.contains(&word.as_str()));
        if is_identifier || super::direction::is_stated_by(&column.name) {
            return None;
        }
        let mut given = 0;
        let mut numbers = 0;
        for (value, uses) in column.values(links) {
            given += uses;
            numbers += if Quantity::of(value).is_some() { uses } else { 0 };
        }
        if let Cells::OfTable(table, index) = &column.cells {
            if table.kind(*index) == ColumnKind::Date {
                return None;
            }
            numbers = numbers.max((0..links).filter(|row| table.is_number(*row, *index)).count());
        }
        let quantities = || column.values(links).map(|(value, _)| Quantity::of(value));
        let is_unlikely = words.iter().any(|word| NOT_SUMMED.contains(&word.as_str()))
            || quantities().flatten().next().is_some_and(|first| first.is_rate())
            || column.position().is_some_and(|position| draft.row_counter == Some(position - 1));
        let has_digits = || column.values(links).any(|(value, _)| value.contains(|c: char| c.is_ascii_digit()));
        // A column with damaged cells is still the cost, so that the damage is reported.
        let priority = match USUAL_NAMES.iter().position(|group| group.contains(&plain(name).as_str())) {
            Some(group) if has_digits() => CostPriority::Named(group),
            _ if numbers == 0 || 2 * numbers < given => return None,
            _ if is_unlikely => CostPriority::Unlikely,
            _ if 2 * numbers < links => CostPriority::Rare,
            _ => CostPriority::Possible,
        };
        let mut values = quantities().map(|quantity| quantity?.value());
        let constant = values.next().flatten().filter(|first| values.all(|value| value == Some(*first)));
        Some(CostCandidate { column, priority, is_on_every_link: numbers == links, constant })
    }
}

/// What the links' numbers and the nodes' places allow as a cost.
pub struct CostCandidates<'d> {
    draft: &'d Draft<'d>,
    /// The likeliest comes first.
    candidates: Vec<CostCandidate<'d>>,
}

impl<'d> CostCandidates<'d> {
    pub fn of(draft: &'d Draft<'d>) -> CostCandidates<'d> {
        let mut candidates: Vec<_> =
            draft.columns.iter().filter_map(|column| CostCandidate::of(column, draft)).collect();
        candidates.sort_by_key(|candidate| candidate.priority);
        CostCandidates { draft, candidates }
    }

    /// The cost that the user asked for.
    pub fn find(&self, cost: &Cost) -> Result<Source<'d>, Error> {
        match (cost, self.draft.unplaced()) {
            (Cost::Hops, _) => Ok(Source::Hops),
            (Cost::Kilometres, None) => Ok(Source::Coordinates),
            (Cost::Kilometres, Some(unplaced)) => self
                .column("km")?
                .map(Source::Column)
                .ok_or_else(|| self.draft.error_in_file(format!("{unplaced}; choose another cost"))),
            (Cost::Attribute(name), _) => self.column(name)?.map(Source::Column).ok_or_else(|| {
                let cause = format!("no link has a value for {}; the cost could be {}", excerpt(name), self.all());
                self.draft.error_in_file(cause)
            }),
        }
    }

    /// The cost if the user asked for none, and a warning if that passes over something.
    pub fn usual(&self) -> Result<(Source<'d>, Option<String>), Error> {
        let unplaced = self.draft.unplaced();
        let ask =
            |doubt: String| Err(self.draft.error_in_file(format!("{doubt}; give --cost with one of {}", self.all())));
        // Programs fill a column that nobody has set with zeros, and a weight with ones.
        let is_filled = |candidate: &&CostCandidate<'_>| candidate.constant != Some(0.0);
        let mut set: Vec<_> = self.candidates.iter().filter(is_filled).collect();
        if set.is_empty() && unplaced.is_some() {
            set.extend(self.candidates.iter().filter(|candidate| candidate.priority <= CostPriority::Possible));
        }
        let best = set.first().filter(|best| best.priority <= CostPriority::Possible || unplaced.is_some());
        match best {
            Some(best) if best.priority < CostPriority::Unlikely => {
                let is_rival = |other: &&&CostCandidate<'_>| {
                    other.priority == best.priority
                        || best.constant == Some(1.0) && other.priority <= CostPriority::Possible
                };
                let rivals: Vec<_> = set.iter().filter(is_rival).map(|rival| &rival.column.name).collect();
                if rivals.len() == 1 {
                    return Ok((Source::Column(best.column), None));
                }
                self.column(&best.column.name)?;
                ask(format!("{} could be the cost", listed(rivals, "or")))
            }
            Some(_) => {
                let carried = listed(set.iter().map(|candidate| &candidate.column.name), "and");
                if set.iter().any(|candidate| candidate.is_on_every_link) {
                    return ask(format!("the links carry {carried}, but nothing that is clearly a cost"));
                }
                let placed = self.draft.unplaced_among_placed().map(|cause| format!("{cause}, and "));
                let cause = format!("{}only some links carry {carried}", placed.unwrap_or_default());
                Ok((Source::Hops, Some(cause)))
            }
            None if unplaced.is_none() => Ok((Source::Coordinates, None)),
            None => Ok((Source::Hops, self.draft.unplaced_among_placed())),
        }
    }

    /// The numbers that could have been the cost in place of this one.
    pub fn besides(&self, source: Source<'_>) -> Vec<&str> {
        let is_chosen = |column| matches!(source, Source::Column(chosen) if std::ptr::eq(chosen, column));
        let others = self.candidates.iter().filter(|other| other.constant != Some(0.0) && !is_chosen(other.column));
        others
            .filter(|other| other.priority <= CostPriority::Possible)
            .map(|other| other.column.name.as_str())
            .collect()
    }

    fn all(&self) -> String {
        let kilometres = self.draft.unplaced().is_none().then_some("km");
        let carried = self.candidates.iter().map(|candidate| candidate.column.name.as_str());
        listed(kilometres.into_iter().chain(["hops"]).chain(carried), "or")
    }

    /// Capitals and a unit in brackets count only where they decide it.
    fn column(&self, name: &str) -> Result<Option<&'d Column>, Error> {
        let lower = name.to_lowercase();
        let rules: [&dyn Fn(&Column) -> bool; 4] = [
            &|column| column.name == name,
            &|column| column.name.to_lowercase() == lower,
            &|column| without_unit(&column.name).to_lowercase() == lower,
            &|column| column.position().is_some_and(|position| name.trim_start_matches('#').parse() == Ok(position)),
        ];
        let has_values = |column: &&Column| column.values(self.draft.links.len()).next().is_some();
        let matching = |rule: &dyn Fn(&Column) -> bool| -> Vec<_> {
            self.draft.columns.iter().filter(|column| rule(column)).filter(has_values).collect()
        };
        match rules.into_iter().map(matching).find(|found| !found.is_empty()).unwrap_or_default()[..] {
            [first, second, ..] => {
                let [first, second] = [first, second]
                    .map(|column| column.position().map_or(column.name.clone(), |position| position.to_string()));
                let cause = format!("two columns are called {}; give --cost {first} or --cost {second}", excerpt(name));
                Err(self.draft.error_in_file(cause))
            }
            ref found => Ok(found.first().copied()),
        }
    }
}

impl<'d> Source<'d> {
    pub fn cost(self) -> Cost {
        match self {
            Source::Coordinates => Cost::Kilometres,
            Source::Hops => Cost::Hops,
            Source::Column(column) => {
                // One name for one thing, whichever program wrote the file.
                let usual = USUAL_NAMES.concat().into_iter().find(|usual| usual.eq_ignore_ascii_case(&column.name));
                let usual = usual.filter(|usual| *usual != "routingcost");
                Cost::Attribute(usual.unwrap_or(&column.name).to_owned())
            }
        }
    }

    /// Whether its cells are durations such as `1:30`, which become seconds.
    pub fn is_in_seconds(self) -> bool {
        matches!(self, Source::Column(Column { cells: Cells::OfTable(table, index), .. }) if table.kind(*index) == ColumnKind::Time)
    }

    /// The costs of going against the links, where a column such as pgRouting's `reverse_cost` gives them.
    pub fn reverse(self, draft: &'d Draft<'_>) -> Option<Source<'d>> {
        let Source::Column(forward) = self else { return None };
        let name = plain(&forward.name);
        let mut names = ["reverse", "return", "back", "backward"]
            .into_iter()
            .flat_map(|way| [format!("{way}{name}"), format!("{name}{way}")]);
        names.find_map(|name| Source::named(&name, draft))
    }

    pub fn named(name: &str, draft: &'d Draft<'_>) -> Option<Source<'d>> {
        draft.columns.iter().find(|column| plain(&column.name) == name).map(Source::Column)
    }

    /// A cost for each link.
    pub fn values(self, draft: &Draft<'_>) -> Result<Vec<f64>, Error> {
        let column = match self {
            Source::Hops => return Ok(vec![1.0; draft.links.len()]),
            Source::Coordinates => {
                let place = |node: usize| draft.nodes[node].layout.map_or([0.0; 2], |[east, north]| [north, east]);
                return Ok(draft.links.iter().map(|link| great_circle_km(link.ends.map(place))).collect());
            }
            Source::Column(column) => column,
        };
        let values = match &column.cells {
            Cells::OfTable(table, index) => {
                // A time is a duration here, and must not count from the first row's.
                table.absolute_numbers_in(*index, 0..table.rows()).map_err(Error::input)?.values
            }
            Cells::SparseValues(listed) => listed_values(column, listed, draft)?,
        };
        match values.iter().position(|value| value.is_nan()) {
            Some(link) => Err(draft.error_at_link(link, format!("has no {}", excerpt(&column.name)))),
            None => Ok(values),
        }
    }
}

/// NaN where a link has none. All must have one unit.
fn listed_values(column: &Column, listed: &SparseValues, draft: &Draft<'_>) -> Result<Vec<f64>, Error> {
    if let Some(link) = listed.repeated_at {
        return Err(draft.error_at_link(link, format!("has two values for its {}", excerpt(&column.name))));
    }
    let mut first = None;
    let value_of = |link: usize| {
        let Some(text) = column.get(link) else { return Ok(f64::NAN) };
        let refuse = |cause: &str| {
            draft.error_at_link(link, format!("has {} for its {}, {cause}", excerpt(text), excerpt(&column.name)))
        };
        let quantity = Quantity::of(text).ok_or_else(|| refuse("which is not a number"))?;
        let (unit, example) = *first.get_or_insert((quantity.unit, text));
        if unit != quantity.unit {
            return Err(refuse(&format!("which is not in the unit of {}", excerpt(example))));
        }
        quantity.value().ok_or_else(|| refuse("which is not clearly one number"))
    };
    (0..draft.links.len()).map(value_of).collect()
}
