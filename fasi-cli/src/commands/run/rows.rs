//! A batch's rows on stdout, as CSV or as one JSON object that is written piece by piece.

use super::Run;
use crate::failure::Failure;
use crate::input::variables::Variables;
use crate::output::printed;
use crate::output::report::{self, Object, object};
use crate::output::tabular::{self, as_text, names, numbers, objective_names};
use fasi::{Real, Solution};
use fasi_core::platform::Outputs;
use serde_json::{Value, json};
use std::io::{self, Write};

/// The outcome of one run. A run that failed part of the way has both a result and a failure.
pub struct Row<'a, T> {
    pub group: Option<&'a str>,
    pub seed: u64,
    pub found: Option<Solution<T>>,
    pub failure: Option<Failure>,
}

pub struct Printer<'a> {
    variables: &'a Variables,
    /// The columns of the CSV. It is `None` when the rows are printed as JSON.
    columns: Option<Columns>,
    has_begun: bool,
    /// After an error, nothing more is printed.
    state: io::Result<()>,
}

struct Columns {
    header: Vec<String>,
    objectives: usize,
    is_noisy: bool,
    is_constrained: bool,
    is_timed: bool,
}

impl<'a> Printer<'a> {
    pub fn new(run: &Run, variables: &'a Variables, outputs: Outputs, is_noisy: bool) -> Self {
        let columns = (!run.format.json).then(|| Columns::new(run, variables, outputs, is_noisy));
        Printer { variables, columns, has_begun: false, state: Ok(()) }
    }

    pub fn is_open(&self) -> bool {
        self.state.is_ok()
    }

    pub fn has_begun(&self) -> bool {
        self.has_begun
    }

    pub fn row<T: Real>(&mut self, row: &Row<'_, T>) {
        let text = match &self.columns {
            Some(columns) => tabular::lines(columns.header.len(), columns.cells(row, self.variables)),
            None => format!("{}{}\n", if self.has_begun { "," } else { "" }, json_row(row, self.variables)),
        };
        self.print(&text);
    }

    /// Ends the output. In JSON, `fields` follow the list of runs; CSV has no place for them.
    pub fn end(&mut self, fields: Object) {
        let fields = report::trailing_fields(&fields);
        self.print(&if self.columns.is_some() { String::new() } else { format!("]{fields}}}\n") });
    }

    pub fn into_outcome(self) -> Result<(), Failure> {
        printed(self.state)
    }

    /// The header waits for the first row, so that a batch that is refused prints nothing.
    fn print(&mut self, text: &str) {
        let opening = match &self.columns {
            _ if self.has_begun => String::new(),
            Some(columns) => tabular::sheet(&columns.header, []),
            None => "{\"runs\":[\n".to_owned(),
        };
        self.has_begun = true;
        if self.is_open() {
            let mut stdout = io::stdout().lock();
            self.state = stdout.write_all((opening + text).as_bytes()).and_then(|()| stdout.flush());
        }
    }
}

fn json_row<T: Real>(Row { group, seed, found, failure }: &Row<'_, T>, variables: &Variables) -> Value {
    let mut fields = group.map(|group| object([("group", json!(group))])).unwrap_or_default();
    fields.extend(match found {
        Some(found) => report::solution(found, failure.as_ref(), variables, None),
        None => object([("seed", json!(seed)), ("error", json!(failure.as_ref().map(|failure| &failure.message)))]),
    });
    fields.into()
}

fn optional(is_there: bool, cell: impl ToString) -> Vec<String> {
    is_there.then(|| cell.to_string()).into_iter().collect()
}

impl Columns {
    fn new(run: &Run, variables: &Variables, outputs: Outputs, is_noisy: bool) -> Columns {
        let is_constrained = outputs.is_constrained();
        let is_timed = run.seconds.is_some();
        let header = [
            optional(run.group_by.is_some(), "group"),
            names(["seed"]),
            if outputs.objectives > 1 { objective_names(outputs.objectives) } else { names(["value"]) },
            optional(is_noisy, "standard_error"),
            optional(is_constrained, "feasible"),
            variables.labels(),
            names(["evaluations", "iterations", "stop"]),
            optional(is_timed, "repeat"),
            names(["error"]),
        ];
        Columns { header: header.concat(), objectives: outputs.objectives, is_noisy, is_constrained, is_timed }
    }

    /// Gives one line of cells for the run, or one for each point of its Pareto front.
    fn cells<T: Real>(
        &self,
        Row { group, seed, found, failure }: &Row<'_, T>,
        variables: &Variables,
    ) -> Vec<Vec<String>> {
        let mut start: Vec<String> = group.map(as_text).into_iter().chain([seed.to_string()]).collect();
        let error = failure.as_ref().map(|failure| as_text(&failure.message)).unwrap_or_default();
        let Some(found) = found else {
            start.resize(self.header.len() - 1, String::new());
            start.push(error);
            return vec![start];
        };

        let standard_error = found.standard_error().map(|error| format!("{error:?}")).unwrap_or_default();
        let line = |values: &[T], position: &[T]| {
            // With no feasible point there is no front, and only the first objective is known.
            let mut values = numbers(values);
            values.resize(self.objectives, String::new());
            [
                start.clone(),
                values,
                optional(self.is_noisy, &standard_error),
                optional(self.is_constrained, found.is_feasible()),
                tabular::point(position, variables),
                vec![found.evaluations().to_string(), found.iterations().to_string(), found.stop().to_string()],
                optional(self.is_timed, as_text(&report::repeat(found, None).unwrap_or_default())),
                vec![error.clone()],
            ]
            .concat()
        };
        match found.front() {
            [] => vec![line(&[found.value()], found.position())],
            front => front.iter().map(|point| line(&point.values, &point.position)).collect(),
        }
    }
}
