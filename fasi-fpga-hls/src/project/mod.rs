//! A whole Vitis HLS project.

mod folder;
mod prediction;

pub use prediction::{OperatorUse, PipelinedLoop, Prediction};

use crate::host::{BuiltDesign, Replay, Target, search_arguments};
use crate::ports::Port;
use crate::print;
use fasi_core::platform::{BoundKernel, DEFAULT_ITERATIONS, DEFAULT_STEP_CAP, Driver, Plan, Run};
use fasi_core::{Error, Real};
use fasi_lang::Inputs;
use hls_templates::{Scaffold, kernel};
use std::path::Path;
use std::sync::Arc;

/// The points at which the lengths of loops are counted.
const SAMPLED_POINTS: u64 = 8;
/// The test bench's iterations. Three reach all the hardware, and co-simulation is slow.
const TESTED_ITERATIONS: u64 = 3;
/// Its evaluations are cut short past about this many clocks of one lane.
const TESTED_CLOCKS: u64 = 2_000_000;

/// The kernel's C++ with its test bench, scripts and drivers. [`Fpga::project`](crate::Fpga::project) makes one.
#[derive(Clone, Debug)]
pub struct HlsProject {
    files: Vec<(String, String)>,
    prediction: Prediction,
}

impl HlsProject {
    pub(crate) fn of_search<T: Real>(
        built: &Arc<BuiltDesign>,
        plan: &Plan<T>,
        run: &Run<'_, T>,
        driver: &Driver<'_, T>,
    ) -> Result<Self, Error> {
        let objective = run.objective.kernel()?;
        let layout = &built.ports.arguments;
        let last = driver.last_iteration().unwrap_or(DEFAULT_ITERATIONS);
        let defaults = search_arguments(built, plan, run, driver.rules(0), last)?;
        let mut tested = defaults.clone();
        layout.write(&mut tested, Port::Budget, [SAMPLED_POINTS]);
        let prediction = Prediction::of(built, &Replay::loop_steps(built, &tested)?, plan.trials, last);
        let each = if prediction.folded { prediction.ii } else { plan.dims as u64 };
        layout.write(&mut tested, Port::LastIteration, [last.min(TESTED_ITERATIONS)]);
        layout.write(&mut tested, Port::Budget, [driver.rules(0).budget.min(TESTED_CLOCKS.div_ceil(each))]);
        let mut session = Target::Replayed.session(built)?;
        let expected = session.call(&tested)?;
        expected.check_move(&plan.dataflow.map_dimension)?;
        expected.check(objective, || expected.reals(Port::Position).collect())?;
        Ok(HlsProject::new(built, &objective.file, prediction, defaults, kernel::testbench(&tested, expected.words)))
    }

    pub(crate) fn of_evaluation<T: Real>(
        built: &Arc<BuiltDesign>,
        objective: &BoundKernel<T>,
        example: &[T],
    ) -> Result<Self, Error> {
        let arguments = built.evaluation_arguments(
            objective,
            example,
            Inputs { seed: 0, iteration: 0, step_cap: DEFAULT_STEP_CAP, member: 0 },
        );
        let mut session = Target::Replayed.session(built)?;
        let expected = session.call(&arguments)?;
        expected.check(objective, || example.to_vec())?;
        let prediction = Prediction::of(built, &Replay::loop_steps(built, &arguments)?, 1, 0);
        let testbench = kernel::testbench(&arguments, expected.words);
        Ok(HlsProject::new(built, &objective.file, prediction, arguments, testbench))
    }

    fn new(
        BuiltDesign { design, source, ports }: &BuiltDesign,
        file: &str,
        prediction: Prediction,
        defaults: Vec<u32>,
        testbench: String,
    ) -> Self {
        let (arguments, results) = ports.blocks();
        let board = &design.settings.board;
        let scaffold = Scaffold {
            host: board.host(),
            job: print::job(design),
            outputs: design.problem.outputs,
            part: board.part().name,
            clock_mhz: design.settings.clock_mhz,
            title: format!("{} on {}", Path::new(file).file_name().unwrap_or_default().display(), board.name()),
            prediction: prediction.to_string(),
            fingerprint: source.fingerprint,
            arguments,
            results,
            defaults,
        };
        let mut files: Vec<_> = source.files.iter().map(|(name, text)| (format!("src/{name}"), text.clone())).collect();
        files.push(("test/testbench.cpp".to_owned(), testbench));
        files.push((
            Prediction::FILE.to_owned(),
            serde_json::to_string_pretty(&prediction).expect("it is plain data") + "\n",
        ));
        files.extend(scaffold.files());
        HlsProject { files, prediction }
    }

    /// What the planner expects of it.
    pub fn prediction(&self) -> &Prediction {
        &self.prediction
    }

    /// Each file's path within the project, and its text.
    pub fn files(&self) -> impl Iterator<Item = (&str, &str)> {
        self.files.iter().map(|(path, text)| (path.as_str(), text.as_str()))
    }

    /// Writes it into a folder, which may hold an earlier project.
    ///
    /// # Errors
    ///
    /// If that would replace a file that FASI did not write or that has been edited since. Nothing is written then.
    pub fn write(&self, folder: impl AsRef<Path>) -> Result<(), Error> {
        folder::write(folder.as_ref(), &self.files, folder::EditedFiles::Keep)
    }

    /// As [`HlsProject::write`], but replaces edited files too.
    pub fn overwrite(&self, folder: impl AsRef<Path>) -> Result<(), Error> {
        folder::write(folder.as_ref(), &self.files, folder::EditedFiles::Replace)
    }
}
