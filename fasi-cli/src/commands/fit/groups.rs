//! `fasi fit --group-by`: a fit for each group, and a row for each as it ends.

use super::{Job, first_good, json};
use crate::failure::{Failure, tell};
use crate::output::kinds::GROUP_COLUMNS;
use crate::output::report::{self, object};
use crate::output::tabular::{self, as_text};
use crate::output::{files, printed};
use fasi::{Fit, Real, Stop};
use serde_json::{Value, json};
use std::cell::RefCell;
use std::collections::VecDeque;
use std::io::{self, Write};
use std::ops::ControlFlow;

pub fn run<T: Real>(job: &Job<'_, T>) -> Result<(), Failure> {
    let binding = &job.binding;
    let first = first_good(binding.groups().map(|group| binding.rows(group)))?;
    let printer = RefCell::new(Printer::new(job));
    let sets = binding.groups().filter_map(|group| {
        let printer = &mut *printer.borrow_mut();
        // The next wave is read once the last has been delivered, and may take a while.
        printer.flush();
        let rows = binding.rows(group);
        printer.waiting.push_back((group.unwrap_or_default(), rows.as_ref().err().cloned()));
        Some(rows.ok()?.into_data_set())
    });
    let outcome = job.describe(fasi::fit_each(first.model, sets)).stream(&job.platform, |_, outcome| {
        let printer = &mut *printer.borrow_mut();
        printer.take(outcome.map_err(Failure::from));
        // With stdout closed and no file to write, nobody would see the rest.
        if printer.state.is_ok() || job.out.is_some() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    });
    printer.into_inner().conclude(outcome.map_err(Failure::from))
}

struct Printer<'a, T: Real> {
    job: &'a Job<'a, T>,
    /// The groups that have been read and have no row yet, each with its failure if it cannot be fitted.
    waiting: VecDeque<(&'a str, Option<Failure>)>,
    header: Vec<String>,
    /// What has yet to go to stdout, and all that is to go to the file.
    pending: Vec<u8>,
    sheet: Vec<u8>,
    /// After an error, nothing more is printed.
    state: io::Result<()>,
    rows: usize,
    failed: usize,
    warned: usize,
    is_interrupted: bool,
    first_failure: Option<Failure>,
}

impl<'a, T: Real> Printer<'a, T> {
    fn new(job: &'a Job<'a, T>) -> Self {
        let suffixes = if job.flags.profile { &["", "_error", "_low", "_high"][..] } else { &["", "_error"] };
        let labels = job.variables.labels();
        let parameters = labels.iter().flat_map(|name| suffixes.iter().map(move |suffix| format!("{name}{suffix}")));
        let header =
            ["group", "value"].map(String::from).into_iter().chain(parameters).chain(tabular::names(GROUP_COLUMNS));
        Printer {
            job,
            waiting: VecDeque::new(),
            header: header.collect(),
            pending: Vec::new(),
            sheet: Vec::new(),
            state: Ok(()),
            rows: 0,
            failed: 0,
            warned: 0,
            is_interrupted: false,
            first_failure: None,
        }
    }

    /// Prints the next fit, after the groups before it that could not be read.
    fn take(&mut self, outcome: Result<Fit<T>, Failure>) {
        self.print_unreadable();
        let (group, _) = self.waiting.pop_front().unwrap_or_default();
        self.print(group, outcome);
    }

    fn print_unreadable(&mut self) {
        while let Some((group, Some(failure))) = self.waiting.front().cloned() {
            self.waiting.pop_front();
            self.print(group, Err(failure));
        }
    }

    fn print(&mut self, group: &str, outcome: Result<Fit<T>, Failure>) {
        let Job { flags, out, variables, .. } = self.job;
        let warnings = outcome.as_ref().map(Fit::warnings).unwrap_or_default();
        if flags.format.json {
            let mut fields = object([("group", json!(group))]);
            fields.extend(match &outcome {
                Ok(fit) => json::fit(fit, variables),
                Err(failure) => object([("error", json!(failure.message))]),
            });
            _ = writeln!(self.pending, "{}{}", if self.rows == 0 { "{\"runs\":[\n" } else { "," }, Value::from(fields));
        }
        if out.is_some() || !flags.format.json {
            // The header waits for the first row, so that a batch that is refused prints nothing.
            let header = if self.rows == 0 { tabular::sheet(&self.header, []) } else { String::new() };
            let line = tabular::lines(self.header.len(), [self.cells(group, &outcome, &warnings)]);
            let text = if out.is_some() { &mut self.sheet } else { &mut self.pending };
            text.extend_from_slice(header.as_bytes());
            text.extend_from_slice(line.as_bytes());
        }
        self.rows += 1;
        self.warned += usize::from(!warnings.is_empty());
        self.failed += usize::from(outcome.is_err());
        self.is_interrupted |= outcome.as_ref().is_ok_and(|fit| fit.stop() == Stop::Interrupted);
        self.first_failure = self.first_failure.take().or(outcome.err());
    }

    fn cells(&self, group: &str, outcome: &Result<Fit<T>, Failure>, warnings: &[String]) -> Vec<String> {
        let mut cells = Vec::with_capacity(self.header.len());
        cells.push(as_text(group));
        let fit = match outcome {
            Ok(fit) => fit,
            Err(failure) => {
                cells.resize(self.header.len() - 1, String::new());
                cells.push(as_text(&failure.message));
                return cells;
            }
        };
        cells.push(tabular::cell(fit.value()));
        for (dim, value) in tabular::point(fit.position(), &self.job.variables).into_iter().enumerate() {
            cells.extend([value, tabular::cell(fit.standard_errors()[dim])]);
            cells.extend(fit.profile_intervals().into_iter().flat_map(|intervals| intervals[dim].map(tabular::cell)));
        }
        cells.extend([fit.reduced_chi_square(), fit.r_squared()].map(tabular::cell));
        cells.extend([fit.rows(), fit.rows_left_out()].map(|count| count.to_string()));
        cells.push(fit.solution().evaluations().to_string());
        cells.push(if fit.is_global() { fit.solution().seed().to_string() } else { String::new() });
        cells.extend([fit.stop().to_string(), as_text(&warnings.join("; "))]);
        cells
    }

    fn flush(&mut self) {
        if self.state.is_ok() && !self.pending.is_empty() {
            let mut stdout = io::stdout().lock();
            self.state = stdout.write_all(&self.pending).and_then(|()| stdout.flush());
        }
        self.pending.clear();
    }

    /// Fails only if every fit did, or if the batch could not go on.
    fn conclude(mut self, outcome: Result<(), Failure>) -> Result<(), Failure> {
        let Job { flags, out, binding, platform, .. } = self.job;
        if outcome.is_ok() {
            self.print_unreadable();
        }
        if self.rows == 0 {
            return outcome;
        }
        let count = binding.groups().count();
        if flags.format.json {
            let mut fields = report::place(&flags.place.place(), platform);
            match &outcome {
                Err(failure) => fields.extend(object([("error", json!(failure.message))])),
                Ok(()) if self.rows < count || self.is_interrupted => {
                    fields.extend(object([("stop", json!("interrupted"))]))
                }
                Ok(()) => {}
            }
            _ = writeln!(self.pending, "]{}}}", report::trailing_fields(&fields));
        }
        self.flush();
        let written = files::write(out.as_ref(), || &self.sheet);
        if self.rows < count && self.state.is_ok() {
            tell("warning", &format!("only {} of {count} groups were fitted", self.rows));
        }
        if self.warned > 0 {
            tell("warning", &format!("{} of {count} fits have a warning in their rows", self.warned));
        }
        let failures = match self.first_failure {
            Some(first) if self.failed == count => {
                Err(Failure { message: format!("every fit failed: {}", first.message), ..first })
            }
            Some(_) => {
                tell("warning", &format!("{} of {count} fits failed; their rows say why", self.failed));
                Ok(())
            }
            None => Ok(()),
        };
        files::all([outcome, failures, printed(self.state), written])
    }
}
