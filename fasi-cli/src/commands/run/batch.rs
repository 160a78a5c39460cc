//! `fasi run` with `--runs` or `--group-by`: many searches, and a row for each as it ends.

use super::rows::{Printer, Row};
use super::{Run, checkpoint, search};
use crate::failure::{Failure, bad_input, tell};
use crate::input::problem::{GroupedProblem, Problem};
use crate::input::program;
use crate::output::files::OutputFiles;
use crate::output::report;
use crate::settings::{Settings, given};
use crate::{interrupt, platform};
use fasi::{BatchRun, Checkpoint, Error, Objective, Real, Search, Solution, Stop};
use fasi_core::platform::fresh_seed;
use std::ops::ControlFlow;
use std::sync::atomic::Ordering;

/// A batch is limited to this many runs, because more would take hours even to print.
const MOST_RUNS: usize = 1_000_000_000;

/// The data for one value of `--group-by`. Without that flag, one unnamed group holds all the data.
struct Group<'a> {
    name: Option<&'a str>,
    /// If the group's data cannot be searched, this says why.
    failure: Option<Failure>,
}

/// The order of a batch's runs. Each group has `repeats` runs in a row, whose seeds count up from `first_seed`.
struct RunOrder<'a> {
    groups: Vec<Group<'a>>,
    /// The positions of the groups that can be searched.
    valid: Vec<usize>,
    repeats: usize,
    first_seed: u64,
}

impl RunOrder<'_> {
    fn seed(&self, repeat: usize) -> u64 {
        self.first_seed.wrapping_add(repeat as u64)
    }
}

/// Prints each row as its run ends, and fails only if every run did or the batch could not go on.
pub fn run<T: Real>(run: &Run, problem: &Problem<T>, mut settings: Settings) -> Result<(), Failure> {
    let grouped = problem.read_groups(&run.problem, run.group_by.as_deref(), &settings)?;
    let (groups, first) = check_groups(&grouped, &mut settings)?;
    let variables = run.variables_of(problem)?;
    let repeats = run.runs.unwrap_or(1);
    let count = repeats.saturating_mul(groups.len());
    if !(1..=MOST_RUNS).contains(&count) {
        bad_input!("a batch has from 1 to {MOST_RUNS} runs, not {count}");
    }
    let mut search = search::describe(run, first, &variables, &mut settings)?;
    let outputs = search.measure()?;
    let file = checkpoint::claim(run, &mut OutputFiles::new(run.inputs(), run.force))?;
    let platform = platform::open(&run.place, run.local_threads(), settings)?;
    let saved = file.map(|file| checkpoint::begin(run, &file)).transpose()?;
    let first_seed = run.seed.or_else(|| saved.as_ref().and_then(Checkpoint::stored_batch_seed));
    let valid = (0..groups.len()).filter(|group| groups[*group].failure.is_none()).collect();
    let order = RunOrder { groups, valid, repeats, first_seed: first_seed.unwrap_or_else(fresh_seed) };
    let printer = Printer::new(run, &variables, outputs, search.is_noisy());
    let mut progress = Progress::new(run, &order, printer);
    let interrupt = interrupt::flag();
    let search = given(search, saved, Search::checkpoint).seed(order.first_seed).interrupt_with(interrupt.clone());

    let mut bound = Ok(());
    let run_of = |group: &usize| {
        // Without groups, the runs share the search's data.
        let Some(name) = order.groups[*group].name else { return Some(BatchRun::default()) };
        let (objective, _) = grouped.bind(Some(name)).map_err(|failure| bound = Err(failure)).ok()?;
        Some(BatchRun::default().objective(objective))
    };
    let seeded =
        |run| std::iter::repeat_n(run, repeats).zip(0..).map(|(run, repeat)| BatchRun::seed(run, order.seed(repeat)));
    let runs = order.valid.iter().map_while(run_of).flat_map(seeded);
    let outcome = search.stream_batch(runs, &platform, |index, outcome| {
        progress.take(index, outcome);
        if progress.printer.is_open() {
            return ControlFlow::Continue(());
        }
        // Stdout has been closed, so nobody would see the results of the runs that are still going.
        interrupt.store(true, Ordering::Relaxed);
        ControlFlow::Break(())
    });
    progress.conclude(outcome.map_err(Failure::from).and(bound), report::place(&run.place, &platform))
}

/// Binds each group in turn and keeps only the first objective, so that every warning comes before the work.
fn check_groups<'a, T: Real>(
    grouped: &'a GroupedProblem<'_, T>,
    settings: &mut Settings,
) -> Result<(Vec<Group<'a>>, Objective<'static, T>), Failure> {
    let mut groups = Vec::new();
    let mut first = None;
    for name in grouped.groups() {
        let failure = grouped.bind(name).map(|bound| _ = first.get_or_insert(bound)).err();
        groups.push(Group { name, failure });
    }
    grouped.warn_of_missing_cells();
    let (objective, left) = first.ok_or_else(|| groups[0].failure.clone().expect("no group was bound"))?;
    *settings = left;
    Ok((groups, objective))
}

/// Prints the rows in order, and counts them for the closing message.
struct Progress<'a> {
    run: &'a Run,
    order: &'a RunOrder<'a>,
    printer: Printer<'a>,
    /// The groups before this one have had their rows.
    next_group: usize,
    /// The runs that ended by themselves, with a result or a failure.
    ended: usize,
    failed: usize,
    first_failure: Option<Failure>,
}

impl<'a> Progress<'a> {
    fn new(run: &'a Run, order: &'a RunOrder<'a>, printer: Printer<'a>) -> Self {
        Progress { run, order, printer, next_group: 0, ended: 0, failed: 0, first_failure: None }
    }

    /// Prints the row of a run that has ended. `index` counts only the runs of the valid groups.
    fn take<T: Real>(&mut self, index: usize, outcome: Result<Solution<T>, Error>) {
        let RunOrder { groups, valid, repeats, .. } = self.order;
        let group = valid[index / repeats];
        let repeat = index % repeats;
        self.print_bad_groups::<T>(group);
        let (found, failure) = program::conclusion(outcome, &self.run.problem);
        self.print(Row { group: groups[group].name, seed: self.order.seed(repeat), found, failure });
        if repeat + 1 == *repeats {
            self.print_bad_groups::<T>(valid.get(index / repeats + 1).copied().unwrap_or(groups.len()));
        }
    }

    fn print_bad_groups<T: Real>(&mut self, before: usize) {
        let order = self.order;
        for Group { name, failure } in order.groups[self.next_group..before].iter() {
            for repeat in (0..order.repeats).take_while(|_| failure.is_some()) {
                self.print(Row::<T> { group: *name, seed: order.seed(repeat), found: None, failure: failure.clone() });
            }
        }
        self.next_group = before;
    }

    fn print<T: Real>(&mut self, row: Row<'_, T>) {
        self.printer.row(&row);
        self.ended += usize::from(row.found.is_none_or(|found| found.stop() != Stop::Interrupted));
        self.failed += usize::from(row.failure.is_some());
        self.first_failure = self.first_failure.take().or(row.failure);
    }

    fn conclude(mut self, outcome: Result<(), Failure>, mut fields: report::Object) -> Result<(), Failure> {
        let count = self.order.groups.len() * self.order.repeats;
        match &outcome {
            Err(failure) => fields.extend(report::object([("error", failure.message.as_str().into())])),
            Ok(()) if self.ended < count => fields.extend(report::object([("stop", "interrupted".into())])),
            Ok(()) => {}
        }
        if outcome.is_ok() || self.printer.has_begun() {
            self.printer.end(fields);
        }
        if !self.printer.is_open() {
            return self.printer.into_outcome().and(outcome);
        }
        if self.ended < count && (outcome.is_ok() || self.ended > 0) {
            let advice = if self.run.checkpoint.is_some() { "; the same command goes on from there" } else { "" };
            tell("warning", &format!("only {} of {count} runs were finished{advice}", self.ended));
        }
        match self.first_failure {
            Some(first) if self.failed == count => {
                return Err(Failure { message: format!("every run failed: {}", first.message), ..first });
            }
            Some(_) => tell("warning", &format!("{} of {count} runs failed; their rows say why", self.failed)),
            None => {}
        }
        outcome
    }
}
