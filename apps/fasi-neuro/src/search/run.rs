//! Runs the phases in turn.

use super::Search;
use super::folder::{Folder, Version};
use super::prepare::Prepared;
use crate::data::Subsets;
use crate::model::Contents;
use crate::network::Network;
use crate::phases::finish;
use crate::phases::trials::{WEIGHTS_SEARCH, weights_search};
use crate::train::{Monitor, Trainer, interruption};
use crate::{FinalTraining, Found, Model, Phase, Progress, Split, Topology, Trials};
use fasi_core::platform::{fresh_seed, require};
use fasi_core::{Error, ErrorKind, Objective, Platform, Solution};
use fasi_cpu::Cpu;
use fasi_device::Site;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Instant;

pub(super) struct Run<'a, 'b, P> {
    pub search: &'a Search<'b>,
    platform: &'a P,
    pub site: Site,
    pub seed: u64,
    folder: Option<Folder<'a>>,
    pub version: Version,
    monitor: Arc<Monitor>,
}

/// What the phases have decided so far.
struct PhaseResults {
    filtered_lines: Vec<usize>,
    front: Vec<Topology>,
    topology: Topology,
    final_training: Option<FinalTraining>,
}

pub fn run(search: &Search<'_>, platform: &impl Platform) -> Result<Found, Error> {
    let started = Instant::now();
    let folder = search.checkpoint.as_deref().map(Folder);
    let seed = search.seed.or_else(|| folder?.stored_seed()).unwrap_or_else(fresh_seed);
    let site = if search.remote.is_some() { Site::beside(platform) } else { Site::of(platform) }?;
    let mut prepared = search.prepare(seed)?;
    let version = folder.map_or(Ok(Version::CURRENT), Folder::open)?;
    let monitor = Arc::new(Monitor::new(search.interrupt.clone()));
    let run = Run { search, platform, site, seed, folder, version, monitor };
    let [first, second] = search.settings.hidden.map(|width| width as f32);
    let topology = prepared.trials.topology(&[first, second, 0.0], f64::NAN);
    let mut results = PhaseResults { filtered_lines: Vec::new(), front: Vec::new(), topology, final_training: None };
    let outcome = run.phases(&mut prepared, &mut results);
    let Prepared { schema, trials, test_rows, .. } = prepared;
    let network = match outcome {
        Err(error) if search.is_interrupted() && error.kind() == ErrorKind::Objective => {
            trials.best_so_far(run.trainer(&trials), results.topology)
        }
        other => other,
    }?;
    require!(network.weights.iter().all(|weight| weight.is_finite()), "training diverged; set a lower rate");
    let model = Model(Contents { schema, network });
    let Subsets { training, validation, optimisation } = &trials.subsets;
    Ok(Found {
        test: model.score(search.test.map_or(search.data, |test| model.0.schema.reading(test)), &test_rows)?,
        model,
        front: results.front,
        rows: Split {
            training: training.len(),
            validation: validation.len(),
            optimisation: optimisation.len(),
            test: test_rows.len(),
        },
        filtered_lines: results.filtered_lines,
        final_training: results.final_training,
        is_interrupted: search.is_interrupted(),
        seed,
        elapsed: started.elapsed(),
    })
}

impl<P: Platform> Run<'_, '_, P> {
    /// Gives the trained network, or fails where it is interrupted.
    fn phases(&self, prepared: &mut Prepared, results: &mut PhaseResults) -> Result<Network, Error> {
        let settings = &self.search.settings;
        self.choose_initialisation(&mut prepared.trials)?;
        if self.is_due(Phase::Inputs)? && prepared.schema.inputs.len() > 1 {
            self.choose_inputs(prepared)?;
        }
        if self.is_due(Phase::Rows)? {
            results.filtered_lines = self.filter_rows(prepared)?;
        }
        let trials = &prepared.trials;
        if self.is_due(Phase::Topology)? {
            let describe = |objective| trials.topology_search(objective);
            let found = self.evolve(Phase::Topology, trials, settings.generations, describe)?;
            (results.front, results.topology) = trials.choose(found.front());
        }
        let trainer = self.trainer(trials);
        let mut start = trials.judge(trainer, results.topology)?.1;
        if self.is_due(Phase::Weights)? {
            let describe = |objective| weights_search(objective, &start, settings.evolver, WEIGHTS_SEARCH);
            let trials = &Trials { hidden: Some(results.topology.hidden), ..trials.clone() };
            start.weights = self.evolve(Phase::Weights, trials, WEIGHTS_SEARCH.1, describe)?.position().to_vec();
        }
        if !self.is_due(Phase::Final)? {
            return trials.train_from(trainer, &start, 0);
        }
        let rows = trials.subsets.all();
        let seed = self.seed;
        let (network, how) =
            self.site.threads.install(|| finish::train(trainer, &start, trials.initialisation, &rows, seed))?;
        results.final_training = Some(how);
        Ok(network)
    }

    /// Fails if the search is interrupted.
    pub fn is_due(&self, phase: Phase) -> Result<bool, Error> {
        if self.search.is_interrupted() {
            Err(interruption())
        } else {
            Ok(self.search.settings.phases.contains(&phase))
        }
    }

    pub fn trainer<'t>(&'t self, trials: &'t Trials) -> Trainer<'t> {
        trials.trainer(self.site.device.as_ref(), &self.monitor)
    }

    pub fn cpu(&self) -> Cpu {
        Cpu::default().threads(self.site.threads.current_num_threads())
    }

    /// Gives a phase's search the seed, the checkpoint and the watchers.
    pub fn watched<'s>(
        &'s self,
        search: fasi_core::Search<'s, f32>,
        phase: Phase,
        trials: &Trials,
        last: u64,
    ) -> fasi_core::Search<'s, f32> {
        let report = move |so_far: &Solution<f32>| {
            self.search.tell(Progress::Generation {
                phase,
                number: so_far.iterations(),
                last,
                error: so_far.value().into(),
            });
            if self.search.is_stopped.load(Ordering::Relaxed) {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        };
        let search = search.seed(self.seed).interrupt_with(self.search.interrupt.clone()).on_iteration(report);
        let Some(folder) = self.folder else { return search };
        search.checkpoint(folder.checkpoint(phase).label(trials.checksum().to_string()))
    }

    fn evolve(
        &self,
        phase: Phase,
        trials: &Trials,
        last: u64,
        describe: impl FnOnce(Objective<'static, f32>) -> fasi_core::Search<'static, f32>,
    ) -> Result<Solution<f32>, Error> {
        match &self.search.remote {
            Some(remote) => self.watched(describe(remote(trials)), phase, trials, last).run(self.platform),
            None => {
                let objective =
                    Arc::new(trials.clone()).watched_objective(self.site.device.clone(), self.monitor.clone());
                self.watched(describe(objective), phase, trials, last).run(&self.cpu())
            }
        }
    }
}
