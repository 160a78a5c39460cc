//! Runs the phases in turn.

use super::Search;
use super::prepare::Prepared;
use crate::data::Subsets;
use crate::model::Contents;
use crate::network::Network;
use crate::phases::trials::{WEIGHTS_SEARCH, weights_search};
use crate::phases::{finish, inputs, is_a_gain, rows};
use crate::train::Trainer;
use crate::{Found, Model, Phase, Progress, Split, Trials};
use fasi_core::platform::{fresh_seed, require};
use fasi_core::{Checkpoint, Error, Objective, Platform, Solution};
use fasi_cpu::Cpu;
use fasi_device::Site;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

struct Run<'a, 'b, P> {
    search: &'a Search<'b>,
    platform: &'a P,
    site: Site,
    seed: u64,
}

pub fn run(search: &Search<'_>, platform: &impl Platform) -> Result<Found, Error> {
    let (started, seed) = (Instant::now(), search.seed.or_else(|| search.stored_seed()).unwrap_or_else(fresh_seed));
    let site = if search.remote.is_some() { Site::beside(platform) } else { Site::of(platform) }?;
    let (run, mut prepared) = (Run { search, platform, site, seed }, search.prepare(seed)?);
    if let Some(folder) = &search.checkpoint {
        std::fs::create_dir_all(folder).map_err(|error| {
            Error::input(format!("cannot make the checkpoint folder {}: {error}", folder.display()))
        })?;
    }
    if run.is_due(Phase::Inputs) && prepared.schema.inputs.len() > 1 {
        run.choose_inputs(&mut prepared)?;
    }
    let filtered = if run.is_due(Phase::Rows) { run.filter_rows(&mut prepared.trials)? } else { Vec::new() };
    let Prepared { schema, trials, rows, test_rows } = prepared;
    let (front, topology) = match search.settings.hidden.map(|width| width as f32) {
        _ if run.is_due(Phase::Topology) => {
            let found = run.evolve(Phase::Topology, &trials, search.settings.generations, |objective| {
                trials.topology_search(objective)
            })?;
            trials.choose(found.front())
        }
        [first, second] => (Vec::new(), trials.topology(&[first, second, 0.0], f64::NAN)),
    };
    let trainer = trials.trainer(run.site.device.as_ref());
    let mut start = trials.judge(trainer, topology)?.1;
    if run.is_due(Phase::Weights) {
        let describe = |objective| weights_search(objective, &start, search.settings.evolver, WEIGHTS_SEARCH);
        let found = run.evolve(
            Phase::Weights,
            &Trials { hidden: Some(topology.hidden), ..trials.clone() },
            WEIGHTS_SEARCH.1,
            describe,
        )?;
        start = Network { weights: found.position().to_vec(), ..start };
    }
    let (is_interrupted, all) = (search.is_interrupted(), trials.subsets.all());
    let (network, final_training) = match run.is_due(Phase::Final) {
        true => run
            .site
            .threads
            .install(|| finish::train(trainer, &start, &all, seed))
            .map(|(network, how)| (network, Some(how)))?,
        false => (trials.train_from(trainer, &start, 0)?, None),
    };
    require!(network.weights.iter().all(|weight| weight.is_finite()), "training diverged; set a lower rate");
    let (model, Subsets { training, validation, optimisation }) =
        (Model(Contents { schema, network }), &trials.subsets);
    Ok(Found {
        test: model.score(search.test.map_or(search.data, |test| model.0.schema.reading(test)), &test_rows)?,
        model,
        front,
        rows: Split {
            training: training.len(),
            validation: validation.len(),
            optimisation: optimisation.len(),
            test: test_rows.len(),
        },
        filtered_lines: filtered.into_iter().map(|sample| search.data.table.line(rows[sample as usize])).collect(),
        final_training,
        is_interrupted,
        seed,
        elapsed: started.elapsed(),
    })
}

impl Search<'_> {
    fn checkpoint_of(&self, phase: Phase) -> Option<Checkpoint> {
        self.checkpoint
            .as_ref()
            .map(|folder| Checkpoint::new(folder.join(format!("{phase}.ckpt"))).every(Duration::ZERO))
    }

    fn stored_seed(&self) -> Option<u64> {
        Phase::ALL.iter().find_map(|phase| self.checkpoint_of(*phase)?.stored_seed())
    }
}

impl<P: Platform> Run<'_, '_, P> {
    fn is_due(&self, phase: Phase) -> bool {
        self.search.settings.phases.contains(&phase) && !self.search.is_interrupted()
    }

    fn cpu(&self) -> Cpu {
        Cpu::default().threads(self.site.threads.current_num_threads())
    }

    /// Gives a phase's search the seed, the checkpoint and the watchers.
    fn watched<'s>(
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
        let Some(checkpoint) = self.search.checkpoint_of(phase) else { return search };
        search.checkpoint(checkpoint.label(trials.checksum().to_string()))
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
            None => self
                .watched(describe(Arc::new(trials.clone()).objective(self.site.device.clone())), phase, trials, last)
                .run(&self.cpu()),
        }
    }

    fn choose_inputs(&self, Prepared { schema, trials, .. }: &mut Prepared) -> Result<(), Error> {
        let search = inputs::search(&schema.inputs, &trials.samples, &trials.subsets.training);
        let found = self.watched(search, Phase::Inputs, trials, inputs::GENERATIONS).run(&self.cpu())?;
        let (chosen, dropped): (Vec<_>, Vec<_>) =
            schema.inputs.iter().zip(found.position()).partition(|(_, coordinate)| inputs::is_chosen(coordinate));
        if dropped.is_empty() || !self.is_due(Phase::Inputs) {
            return Ok(());
        }
        let (samples, trainer) = (
            inputs::narrowed(&schema.inputs, &trials.samples, found.position()),
            trials.trainer(self.site.device.as_ref()),
        );
        let (after, seed) = (Trainer { samples: &samples, ..trainer }, self.seed);
        let columns: Vec<usize> = dropped.iter().map(|(input, _)| input.column).collect();
        if self.site.threads.install(|| is_a_gain((trainer, &trials.subsets), (after, &trials.subsets), seed))? {
            self.search.note_columns("left out by the delta test", &columns);
            (schema.inputs, trials.samples) = (chosen.into_iter().map(|(input, _)| input.clone()).collect(), samples);
        } else {
            self.search
                .note_columns("the delta test would leave these out, but networks do no better without them", &columns);
        }
        Ok(())
    }

    fn filter_rows(&self, trials: &mut Trials) -> Result<Vec<u32>, Error> {
        let (trainer, seed) = (trials.trainer(self.site.device.as_ref()), self.seed);
        let (suspects, mut kept) = (rows::suspects(trainer, seed)?, trials.subsets.clone());
        if suspects.is_empty() {
            return Ok(suspects);
        }
        for part in [&mut kept.training, &mut kept.validation, &mut kept.optimisation] {
            part.retain(|row| suspects.binary_search(row).is_err());
        }
        if !self.site.threads.install(|| is_a_gain((trainer, &trials.subsets), (trainer, &kept), seed))? {
            self.search.note(format!(
                "the replicator network doubts {} of the rows, but networks do no better without them",
                suspects.len()
            ));
            return Ok(Vec::new());
        }
        self.search.note(format!("the replicator network leaves out {} of the rows", suspects.len()));
        trials.subsets = kept;
        Ok(suspects)
    }
}
