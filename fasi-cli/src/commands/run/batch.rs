//! `fasi run` with `--runs` or `--group-by`: many searches, and a row for each as it ends.

mod rows;

use crate::arguments::Run;
use crate::failure::{Failure, bad_input, tell};
use crate::objective::{Cases, Problem};
use crate::outputs::Outputs;
use crate::settings::{Settings, given};
use crate::variables::Variables;
use crate::{checkpoint, command, interrupt, platform, report, search};
use fasi::{BatchRun, Checkpoint, Error, Objective, Real, Search, Solution, Stop};
use fasi_core::platform::fresh_seed;
use rows::{Printer, Row};
use std::ops::ControlFlow;
use std::sync::atomic::Ordering;

/// More would take hours even to print.
const MOST_RUNS: usize = 1_000_000_000;

/// A value of `--group-by`, or else all the data.
struct Group<'a> {
    name: Option<&'a str>,
    /// Why its data cannot be searched.
    failure: Option<Failure>,
}

/// The runs in the order of their rows: each group's, with seeds that count up.
struct Layout<'a> {
    groups: Vec<Group<'a>>,
    /// The positions of the groups that can be searched.
    sound: Vec<usize>,
    repeats: usize,
    first_seed: u64,
}

impl Layout<'_> {
    fn seed(&self, repeat: usize) -> u64 {
        self.first_seed.wrapping_add(repeat as u64)
    }
}

/// Prints each row as its run ends, and fails only if every run did or the batch could not go on.
pub fn run<T: Real>(run: &Run, problem: &Problem<T>, mut settings: Settings) -> Result<(), Failure> {
    let cases = problem.cases(&run.common, run.group_by.as_deref(), &settings)?;
    let (groups, first) = survey(&cases, &mut settings)?;
    let variables = Variables::of(run, problem)?;
    let repeats = run.runs.unwrap_or(1);
    let count = repeats.saturating_mul(groups.len());
    if !(1..=MOST_RUNS).contains(&count) {
        bad_input!("a batch has from 1 to {MOST_RUNS} runs, not {count}");
    }
    let outputs = first.body().outputs();
    let search = search::describe(run, first, &variables, &mut settings)?;
    let file = checkpoint::claim(run, &mut Outputs::new(run.inputs(), run.force))?;
    let platform = platform::open(&run.common.place, command::threads(run), settings)?;
    let saved = file.map(|file| checkpoint::begin(run, &file)).transpose()?;
    let first_seed = run.seed.or_else(|| saved.as_ref().and_then(Checkpoint::stored_batch_seed));
    let sound = (0..groups.len()).filter(|group| groups[*group].failure.is_none()).collect();
    let layout = Layout { groups, sound, repeats, first_seed: first_seed.unwrap_or_else(fresh_seed) };
    let printer = Printer::new(run, &variables, outputs, search.is_noisy());
    let mut progress = Progress::new(run, &layout, printer);
    let interrupt = interrupt::flag();
    let search = given(search, saved, Search::checkpoint).seed(layout.first_seed).interrupt_with(interrupt.clone());

    let mut bound = Ok(());
    let run_of = |group: &usize| {
        // Without groups, the runs share the search's data.
        let Some(name) = layout.groups[*group].name else { return Some(BatchRun::default()) };
        let (objective, _) = cases.bind(Some(name)).map_err(|failure| bound = Err(failure)).ok()?;
        Some(BatchRun::default().objective(objective))
    };
    let seeded =
        |run| std::iter::repeat_n(run, repeats).zip(0..).map(|(run, repeat)| BatchRun::seed(run, layout.seed(repeat)));
    let runs = layout.sound.iter().map_while(run_of).flat_map(seeded);
    let outcome = search.stream_batch(runs, &platform, |index, outcome| {
        progress.take(index, outcome);
        if progress.printer.is_open() {
            return ControlFlow::Continue(());
        }
        // Nobody is left to see the runs in hand.
        interrupt.store(true, Ordering::Relaxed);
        ControlFlow::Break(())
    });
    progress.conclude(outcome.map_err(Failure::from).and(bound), report::place(&run.common.place, &platform))
}

/// Binds each group in turn and keeps only the first objective, so that every warning comes before the work.
fn survey<'a, T: Real>(
    cases: &'a Cases<'_, T>,
    settings: &mut Settings,
) -> Result<(Vec<Group<'a>>, Objective<'static, T>), Failure> {
    let mut groups = Vec::new();
    let mut first = None;
    for name in cases.groups() {
        let failure = cases.bind(name).map(|bound| _ = first.get_or_insert(bound)).err();
        groups.push(Group { name, failure });
    }
    cases.warn_of_missing_cells();
    let (objective, left) = first.ok_or_else(|| groups[0].failure.clone().expect("no group was bound"))?;
    *settings = left;
    Ok((groups, objective))
}

/// What has been printed.
struct Progress<'a> {
    run: &'a Run,
    layout: &'a Layout<'a>,
    printer: Printer<'a>,
    /// The groups before this one have had their rows.
    next_group: usize,
    /// The runs that ended by themselves, with a result or a failure.
    ended: usize,
    failed: usize,
    first_failure: Option<Failure>,
}

impl<'a> Progress<'a> {
    fn new(run: &'a Run, layout: &'a Layout<'a>, printer: Printer<'a>) -> Self {
        Progress { run, layout, printer, next_group: 0, ended: 0, failed: 0, first_failure: None }
    }

    /// Takes a run by its position among those of the sound groups.
    fn take<T: Real>(&mut self, index: usize, outcome: Result<Solution<T>, Error>) {
        let Layout { groups, sound, repeats, .. } = self.layout;
        let group = sound[index / repeats];
        let repeat = index % repeats;
        self.print_bad_groups::<T>(group);
        let (found, failure) = command::conclusion(outcome, &self.run.common);
        self.print(Row { group: groups[group].name, seed: self.layout.seed(repeat), found, failure });
        if repeat + 1 == *repeats {
            self.print_bad_groups::<T>(sound.get(index / repeats + 1).copied().unwrap_or(groups.len()));
        }
    }

    fn print_bad_groups<T: Real>(&mut self, before: usize) {
        let layout = self.layout;
        for Group { name, failure } in layout.groups[self.next_group..before].iter() {
            for repeat in (0..layout.repeats).take_while(|_| failure.is_some()) {
                self.print(Row::<T> { group: *name, seed: layout.seed(repeat), found: None, failure: failure.clone() });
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
        let count = self.layout.groups.len() * self.layout.repeats;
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
