//! TSPLIB's problem files. Memory follows what a file holds, and never what it claims.

use super::matrix::Layout;
use super::scanner::Scanner;
use crate::instance::{Distances, MOST_CITIES, MOST_IN_A_MATRIX, fault_of};
use crate::metric::{Metric, Point};
use crate::{Instance, Label};
use fasi_core::Error;
use fasi_table::excerpt;
use std::collections::HashMap;

/// With the coordinates that each takes.
const METRICS: [(&str, Metric, usize); 12] = [
    ("EUC_2D", Metric::Euclidean, 2),
    ("EUC_3D", Metric::Euclidean, 3),
    ("CEIL_2D", Metric::Ceiling, 2),
    ("CEIL_3D", Metric::Ceiling, 3),
    ("MAN_2D", Metric::Manhattan, 2),
    ("MAN_3D", Metric::Manhattan, 3),
    ("MAX_2D", Metric::Maximum, 2),
    ("MAX_3D", Metric::Maximum, 3),
    ("ATT", Metric::Att, 2),
    ("GEO", Metric::Geo, 2),
    ("XRAY1", Metric::Xray([1.0; 3]), 3),
    ("XRAY2", Metric::Xray([1.25, 1.5, 1.15]), 3),
];

pub fn recognises(text: &str) -> bool {
    text.lines()
        .take(1000)
        .map(|line| {
            line.trim_start_matches(['\u{feff}', ' ', '\t']).chars().take(40).collect::<String>().to_ascii_uppercase()
        })
        .any(|line| {
            let (word, rest) =
                line.split_at(line.find(|c: char| !c.is_ascii_alphabetic() && c != '_').unwrap_or(line.len()));
            // A table's title may well be `Name: depots`, but not in capitals.
            word.ends_with("_SECTION")
                || word == "EDGE_WEIGHT_TYPE"
                || (["NAME", "TYPE", "DIMENSION"].contains(&word)
                    && rest.trim_start().starts_with(':')
                    && text.contains(word))
        })
}

/// Something that a file has at most once, with its line.
type Given<T> = Option<(T, usize)>;

/// A line of a section of coordinates.
struct Row {
    id: i64,
    point: Point,
    axes: usize,
    line: usize,
}

#[derive(Default)]
struct Contents {
    name: String,
    is_asymmetric: Given<bool>,
    dimension: Given<usize>,
    /// `None` inside for a matrix.
    metric: Given<Option<(Metric, usize)>>,
    layout: Given<Option<Layout>>,
    coordinates: Given<Vec<Row>>,
    display: Given<Vec<Row>>,
    weights: Given<Vec<f64>>,
    /// What came after the last section of coordinates or weights.
    sequel: String,
    fixed: Vec<(i64, usize)>,
    warnings: Vec<String>,
}

pub fn parse(file: &str, text: &str) -> Result<Instance, Error> {
    let mut scanner = Scanner::new(file, text);
    let mut contents = Contents::default();
    while let Some(keyword) = scanner.keyword()? {
        contents.take(&keyword, &mut scanner)?;
    }
    if text.ends_with(|c: char| c.is_ascii_digit() || c == '.') && !text.ends_with("-1") {
        contents
            .warnings
            .push(scanner.error("the file stops at a number, with no line end; is it cut short?").to_string());
    }
    contents.into_instance(&scanner)
}

fn set<T>(slot: &mut Given<T>, value: T, keyword: &str, scanner: &Scanner<'_>) -> Result<(), Error> {
    match slot.replace((value, scanner.line)) {
        Some((_, earlier)) => Err(scanner.error(format!("{keyword} has been given already, at line {earlier}"))),
        None => Ok(()),
    }
}

fn rows(scanner: &mut Scanner<'_>) -> Result<Vec<Row>, Error> {
    let mut rows = Vec::new();
    while let Some(first) = scanner.word() {
        let id = scanner.integer(first)?;
        let rest = scanner.rest_of_line();
        let numbers =
            rest.split_whitespace().take(4).map(|word| scanner.number(word)).collect::<Result<Vec<_>, _>>()?;
        let point = match numbers[..] {
            [] if id == -1 => break,
            [x, y] => [x, y, 0.0],
            [x, y, z] => [x, y, z],
            _ => {
                return Err(
                    scanner.error(format!("node {id} must have two or three coordinates, but has {}", excerpt(rest)))
                );
            }
        };
        if let Some(fault) = fault_of(&point, Metric::Euclidean)
            .or((rows.len() == MOST_CITIES).then(|| format!("the limit is {MOST_CITIES} cities")))
        {
            return Err(scanner.error(fault));
        }
        rows.push(Row { id, point, axes: numbers.len(), line: scanner.line });
    }
    Ok(rows)
}

impl Contents {
    fn take(&mut self, keyword: &str, scanner: &mut Scanner<'_>) -> Result<(), Error> {
        match keyword {
            "NODE_COORD_SECTION" => set(&mut self.coordinates, rows(scanner)?, keyword, scanner)?,
            "DISPLAY_DATA_SECTION" => return set(&mut self.display, rows(scanner)?, keyword, scanner),
            "EDGE_WEIGHT_SECTION" => {
                let mut weights = Vec::new();
                while let Some(word) = scanner.word() {
                    weights.push(scanner.number(word)?);
                }
                set(&mut self.weights, weights, keyword, scanner)?;
            }
            "FIXED_EDGES_SECTION" | "FIXED_EDGES" => return scanner.nodes().map(|nodes| self.fixed.extend(nodes)),
            _ if keyword.ends_with("_SECTION") => {
                return Err(scanner.error(format!("{} is not supported", excerpt(keyword))));
            }
            _ => return self.take_value(keyword, scanner.rest_of_line(), scanner),
        }
        self.sequel = scanner.what_follows();
        Ok(())
    }

    fn take_value(&mut self, keyword: &str, value: &str, scanner: &Scanner<'_>) -> Result<(), Error> {
        let word = value.split_whitespace().next().unwrap_or_default().to_ascii_uppercase();
        let unsupported =
            |known: &str| scanner.error(format!("the {keyword} {} is not supported; {known}", excerpt(value)));
        match keyword {
            "NAME" => self.name = value.to_owned(),
            "TYPE" if word == "TSP" || word == "ATSP" => {
                set(&mut self.is_asymmetric, word == "ATSP", keyword, scanner)?
            }
            "TYPE" => return Err(unsupported("it must be TSP or ATSP")),
            "DIMENSION" => match scanner.integer(&word)? {
                cities if (1..=MOST_CITIES as i64).contains(&cities) => {
                    set(&mut self.dimension, cities as usize, keyword, scanner)?
                }
                cities => return Err(scanner.error(format!("DIMENSION must be from 1 to {MOST_CITIES}, not {cities}"))),
            },
            "EDGE_WEIGHT_TYPE" => match METRICS.iter().find(|(name, ..)| *name == word) {
                None if word != "EXPLICIT" => {
                    return Err(unsupported(&format!(
                        "there are EXPLICIT, {}",
                        METRICS.map(|(name, ..)| name).join(", ")
                    )));
                }
                known => set(&mut self.metric, known.map(|(_, metric, axes)| (*metric, *axes)), keyword, scanner)?,
            },
            "EDGE_WEIGHT_FORMAT" => match Layout::named(&word) {
                None if word != "FUNCTION" => {
                    return Err(unsupported("there are FULL_MATRIX, and those such as UPPER_ROW and LOWER_DIAG_COL"));
                }
                layout => set(&mut self.layout, layout, keyword, scanner)?,
            },
            "COMMENT" | "NODE_COORD_TYPE" | "DISPLAY_DATA_TYPE" | "EDGE_DATA_FORMAT" | "CAPACITY" => {}
            _ if self.warnings.len() < 10 => {
                self.warnings.push(scanner.error(format!("the keyword {} is ignored", excerpt(keyword))).to_string())
            }
            _ => {}
        }
        Ok(())
    }

    fn check_count(&self, rows: &[Row], section: &str, line: usize, scanner: &Scanner<'_>) -> Result<(), Error> {
        let found = rows.len();
        let cities = self.dimension.map_or(rows.len().max(1), |(cities, _)| cities);
        match rows.get(cities) {
            Some(extra) => {
                Err(scanner.error_at(extra.line, format!("DIMENSION is {cities}, but {section} has {found} nodes")))
            }
            None if found < cities => Err(scanner.error_at(
                line,
                format!("DIMENSION is {cities}, but {section} ends after {found} nodes, at {}", self.sequel),
            )),
            None => Ok(()),
        }
    }

    fn by_coordinates(&self, (metric, axes): (Metric, usize), scanner: &Scanner<'_>) -> Result<Instance, Error> {
        let (rows, line) =
            self.coordinates.as_ref().ok_or_else(|| scanner.error("the file ends with no NODE_COORD_SECTION"))?;
        if let Some(row) = rows.iter().find(|row| row.axes < axes || row.point[2] != 0.0 && axes == 2) {
            return Err(scanner.error_at(
                row.line,
                format!("node {} has {} coordinates, but the EDGE_WEIGHT_TYPE takes {axes}", row.id, row.axes),
            ));
        }
        if let Some((_, line)) = self.weights {
            return Err(scanner.error_at(line, "there are weights, but the EDGE_WEIGHT_TYPE is not EXPLICIT"));
        }
        self.check_count(rows, "NODE_COORD_SECTION", *line, scanner)?;
        let mut instance = Instance::between(rows.iter().map(|row| row.point).collect(), metric)?;
        instance.labels = rows.iter().map(|row| Label::Number(row.id)).collect();
        Ok(instance)
    }

    fn by_weights(&mut self, scanner: &Scanner<'_>) -> Result<Instance, Error> {
        let missing = |what: &str| scanner.error(format!("the file ends with no {what}, which a matrix needs"));
        let (cities, line) = self.dimension.ok_or_else(|| missing("DIMENSION"))?;
        if cities > MOST_IN_A_MATRIX {
            return Err(scanner.error_at(line, format!("a matrix has at most {MOST_IN_A_MATRIX} cities, not {cities}")));
        }
        let layout = self
            .layout
            .and_then(|(layout, _)| layout)
            .ok_or_else(|| missing("EDGE_WEIGHT_FORMAT such as FULL_MATRIX"))?;
        let (weights, line) = self.weights.take().ok_or_else(|| missing("EDGE_WEIGHT_SECTION"))?;
        let found = weights.len();
        let wanted = layout.count(cities);
        if found != wanted {
            return Err(scanner.error_at(
                line,
                format!(
                    "DIMENSION {cities} needs {wanted} weights in this format, but there are {found} before {}",
                    self.sequel
                ),
            ));
        }
        let instance =
            Instance::tabulated(layout.unpack(weights, cities)).map_err(|error| scanner.error_at(line, error))?;
        let mut pairs = (0..cities).flat_map(|a| (0..a).map(move |b| (a, b))).take_while(|_| !instance.is_symmetric());
        match (self.is_asymmetric, pairs.find(|&(a, b)| instance.distance(a, b) != instance.distance(b, a))) {
            (Some((false, line)), Some((a, b))) => Err(scanner.error_at(
                line,
                format!(
                    "the TYPE is TSP, but node {} to node {} differs from the way back; make it ATSP if that is meant",
                    a + 1,
                    b + 1
                ),
            )),
            _ => Ok(instance),
        }
    }

    fn into_instance(mut self, scanner: &Scanner<'_>) -> Result<Instance, Error> {
        let mut instance = match self.metric {
            Some((Some(metric), _)) => self.by_coordinates(metric, scanner)?,
            None if self.weights.is_none() => {
                return Err(scanner.error("the file ends with no EDGE_WEIGHT_TYPE, such as EUC_2D"));
            }
            _ => self.by_weights(scanner)?,
        };
        let mut cities = HashMap::new();
        for (city, label) in instance.labels.iter().enumerate() {
            if let (Some(earlier), Some((rows, _))) = (cities.insert(label.clone(), city), &self.coordinates) {
                return Err(scanner.error_at(
                    rows[city].line,
                    format!("node {label} has been given already, at line {}", rows[earlier].line),
                ));
            }
        }
        let city_of = |id: i64, line| {
            cities
                .get(&Label::Number(id))
                .copied()
                .ok_or_else(|| scanner.error_at(line, format!("there is no node {id}")))
        };
        let is_matrix = matches!(self.metric, None | Some((None, _)));
        if let Some((rows, line)) = self.display.as_ref().or(self.coordinates.as_ref().filter(|_| is_matrix)) {
            self.check_count(rows, "the section for drawing", *line, scanner)?;
            instance.display = vec![[0.0; 2]; cities.len()];
            for Row { id, point, line, .. } in rows {
                instance.display[city_of(*id, *line)?] = [point[0], point[1]];
            }
        }
        // An ATSP's fixed edges have a direction, even if its distances have none.
        if let (Distances::Matrix { is_symmetric, .. }, Some((true, _))) = (&mut instance.distances, self.is_asymmetric)
        {
            *is_symmetric &= self.fixed.is_empty();
        }
        for edge in self.fixed.chunks(2) {
            let &[(from, line), (to, _)] = edge else {
                return Err(scanner.error_at(edge[0].1, "this fixed edge has only one node"));
            };
            instance
                .fix_edge(city_of(from, line)?, city_of(to, line)?)
                .map_err(|error| scanner.error_at(line, error))?;
        }
        Ok(Instance { name: self.name, warnings: self.warnings, ..instance })
    }
}
