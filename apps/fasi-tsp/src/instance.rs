//! Cities and the distances between them.

use crate::fixed::FixedEdges;
use crate::metric::{Metric, Point};
use fasi_core::Error;
use fasi_core::platform::require;
use std::fmt;

pub const MOST_CITIES: usize = 2_000_000;
pub const MOST_IN_A_MATRIX: usize = 10_000;
/// Whole distances must stay exact in an `f64`.
const LARGEST_COORDINATE: f64 = 1e13;

/// A travelling-salesman problem. Its cities are numbered from 0, in the order in which they were given.
#[derive(Clone, Debug)]
pub struct Instance {
    pub(crate) name: String,
    pub(crate) distances: Distances,
    pub(crate) labels: Vec<Label>,
    /// Where to draw the cities, if not at their coordinates.
    pub(crate) display: Vec<[f64; 2]>,
    pub(crate) fixed: FixedEdges,
    pub(crate) warnings: Vec<String>,
    pub(crate) summary: Option<String>,
}

#[derive(Clone, Debug)]
pub enum Distances {
    Between(Vec<Point>, Metric),
    /// Row after row, with zeros on the diagonal.
    Matrix {
        entries: Vec<f64>,
        is_symmetric: bool,
    },
}

/// What a file calls a city. Without a file, cities have the numbers from 1.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Label {
    /// A whole number.
    Number(i64),
    /// Anything else.
    Name(String),
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Label::Number(number) => number.fmt(f),
            Label::Name(name) => name.fmt(f),
        }
    }
}

/// Why a point cannot be a city's.
pub fn fault_of(point: &Point, metric: Metric) -> Option<String> {
    match *point {
        _ if !point.iter().all(|x| x.abs() <= LARGEST_COORDINATE) => {
            Some(format!("a coordinate is missing, or is past ±{LARGEST_COORDINATE:e}"))
        }
        [north, ..] if metric == Metric::GreatCircle && north.abs() > 90.0 => {
            Some(format!("the latitude {north} is past ±90; are latitude and longitude swapped?"))
        }
        [_, east, _] if metric == Metric::GreatCircle && east.abs() > 360.0 => {
            Some(format!("the longitude {east} is past ±360"))
        }
        _ => None,
    }
}

impl Instance {
    /// Points in a plane, at their straight-line distances.
    pub fn from_points(points: &[[f64; 2]]) -> Result<Instance, Error> {
        Instance::between(points.iter().map(|&[x, y]| [x, y, 0.0]).collect(), Metric::Straight)
    }

    /// Degrees of latitude and longitude, at their great-circle distances in kilometres.
    pub fn from_places(places: &[[f64; 2]]) -> Result<Instance, Error> {
        Instance::between(places.iter().map(|&[north, east]| [north, east, 0.0]).collect(), Metric::GreatCircle)
    }

    /// `rows[a][b]` is the distance from `a` to `b`. It may differ from the way back, and be infinite where there is
    /// no way. The diagonal is ignored.
    pub fn from_matrix<D: Copy + Into<f64>>(rows: &[impl AsRef<[D]>]) -> Result<Instance, Error> {
        require!(rows.len() <= MOST_IN_A_MATRIX, "a matrix has at most {MOST_IN_A_MATRIX} cities, not {}", rows.len());
        for (index, row) in rows.iter().enumerate() {
            require!(
                row.as_ref().len() == rows.len(),
                "row {index} has {} distances, but there are {} rows",
                row.as_ref().len(),
                rows.len()
            );
        }
        Instance::tabulated(
            rows.iter().flat_map(|row| row.as_ref().iter().map(|distance| (*distance).into())).collect(),
        )
    }

    pub(crate) fn between(points: Vec<Point>, metric: Metric) -> Result<Instance, Error> {
        for (city, point) in points.iter().enumerate() {
            let fault = fault_of(point, metric);
            require!(fault.is_none(), "city {city}: {}", fault.unwrap_or_default());
        }
        Instance::new(points.len(), Distances::Between(points, metric))
    }

    pub(crate) fn tabulated(mut entries: Vec<f64>) -> Result<Instance, Error> {
        let cities = entries.len().isqrt();
        entries.iter_mut().step_by(cities + 1).for_each(|entry| *entry = 0.0);
        for (index, entry) in entries.iter().enumerate() {
            require!(
                *entry > f64::NEG_INFINITY,
                "the distance from city {} to city {} is {entry}",
                index / cities,
                index % cities
            );
        }
        let is_symmetric = (0..cities).all(|a| (0..a).all(|b| entries[a * cities + b] == entries[b * cities + a]));
        Instance::new(cities, Distances::Matrix { entries, is_symmetric })
    }

    fn new(cities: usize, distances: Distances) -> Result<Instance, Error> {
        require!((1..=MOST_CITIES).contains(&cities), "there must be from 1 to {MOST_CITIES} cities, not {cities}");
        let (name, display, fixed, warnings) = Default::default();
        Ok(Instance {
            name,
            distances,
            labels: (1..=cities as i64).map(Label::Number).collect(),
            display,
            fixed,
            warnings,
            summary: None,
        })
    }

    /// Makes every tour take this edge: in this direction, if the distances are not symmetric.
    ///
    /// # Errors
    ///
    /// If no tour could take it together with those that are fixed already.
    pub fn fix_edge(&mut self, from: usize, to: usize) -> Result<(), Error> {
        let cities = self.cities();
        let is_directed = !self.is_symmetric();
        require!(from.max(to) < cities, "there is no city {}: there are {cities}, counted from 0", from.max(to));
        self.fixed.add(from, to, cities, is_directed)
    }

    /// The name in its file, or else the file's own.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// How many cities there are.
    pub fn cities(&self) -> usize {
        self.labels.len()
    }

    /// What each is called.
    pub fn labels(&self) -> &[Label] {
        &self.labels
    }

    /// One line that says which lines, rows and columns were read, if it came from a table.
    pub fn summary(&self) -> Option<&str> {
        self.summary.as_deref()
    }

    /// What the user should know of how its file was read.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Whether every distance is the same both ways.
    pub fn is_symmetric(&self) -> bool {
        !matches!(self.distances, Distances::Matrix { is_symmetric: false, .. })
    }

    /// The distance from one city to another.
    ///
    /// # Panics
    ///
    /// If there is no such city.
    pub fn distance(&self, from: usize, to: usize) -> f64 {
        match &self.distances {
            Distances::Between(points, metric) => f64::from(from != to) * metric.distance(&points[from], &points[to]),
            Distances::Matrix { entries, .. } => entries[from * self.cities()..][..self.cities()][to],
        }
    }

    /// The length of a round trip through these cities.
    ///
    /// # Panics
    ///
    /// If there is no such city.
    pub fn length(&self, order: &[usize]) -> f64 {
        order
            .iter()
            .zip(order.iter().cycle().skip(1))
            .fold(0.0, |length, (from, to)| length + self.distance(*from, *to))
    }

    /// Where to draw each city, across and up, if that is known.
    pub fn layout(&self) -> Option<Vec<[f64; 2]>> {
        match &self.distances {
            _ if !self.display.is_empty() => Some(self.display.clone()),
            Distances::Between(points, metric) => {
                let mut places: Vec<_> =
                    points.iter().map(|&[a, b, _]| if metric.is_on_the_globe() { [b, a] } else { [a, b] }).collect();
                // Places round the date line are drawn side by side.
                if metric.is_on_the_globe() && places.iter().all(|[east, _]| east.abs() > 90.0) {
                    places.iter_mut().for_each(|[east, _]| *east = east.rem_euclid(360.0));
                }
                Some(places)
            }
            Distances::Matrix { .. } => None,
        }
    }
}
