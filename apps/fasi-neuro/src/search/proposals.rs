//! The changes that are kept only if networks do better with them. Each is harmful on some tables.

use super::folder::Version;
use super::prepare::Prepared;
use super::run::Run;
use crate::phases::probe::{Gain, Probe};
use crate::phases::{inputs, rows};
use crate::train::{Initialisation, MOST_INPUTS_FOR_SAMPLING, Trainer};
use crate::{Phase, Trials};
use fasi_core::{Error, Platform};

/// Sampled weights leave nothing out, so a gain this large needs no proof. That of a narrow peak is on too few rows for one.
const EVIDENT_GAIN: f64 = 0.3;

impl<P: Platform> Run<'_, '_, P> {
    fn probe<'t>(&'t self, trials: &'t Trials) -> Probe<'t> {
        let Trials { subsets, initialisation, .. } = trials;
        Probe {
            trainer: self.trainer(trials),
            subsets,
            initialisation: *initialisation,
            stops_early: true,
            seed: self.seed,
        }
    }

    fn gain(&self, before: Probe<'_>, after: Probe<'_>) -> Result<Gain, Error> {
        self.site.threads.install(|| before.gain_from(after))
    }

    fn best_initialisation(&self, probe: Probe<'_>) -> Result<Initialisation, Error> {
        if self.version == Version::One || probe.trainer.samples.width > MOST_INPUTS_FOR_SAMPLING {
            return Ok(Initialisation::Glorot);
        }
        // A wave's error often stays level for a while before it falls, which early stopping would take for the end.
        let [glorot, sampled] = [Initialisation::Glorot, Initialisation::Sampled].map(|initialisation| Probe {
            initialisation,
            stops_early: false,
            ..probe
        });
        let gain = self.gain(glorot, sampled)?;
        let is_better = gain.is_clear() || gain.share > EVIDENT_GAIN;
        Ok(if is_better { Initialisation::Sampled } else { Initialisation::Glorot })
    }

    pub fn choose_initialisation(&self, trials: &mut Trials) -> Result<(), Error> {
        trials.initialisation = self.best_initialisation(self.probe(trials))?;
        Ok(())
    }

    pub fn choose_inputs(&self, Prepared { schema, trials, .. }: &mut Prepared) -> Result<(), Error> {
        let search = inputs::search(&schema.inputs, self.trainer(trials), &trials.subsets.training);
        let found = self.watched(search, Phase::Inputs, trials, inputs::GENERATIONS).run(&self.cpu())?;
        let (chosen, dropped): (Vec<_>, Vec<_>) =
            schema.inputs.iter().zip(found.position()).partition(|(_, coordinate)| inputs::is_chosen(coordinate));
        if dropped.is_empty() || !self.is_due(Phase::Inputs)? {
            return Ok(());
        }
        let columns: Vec<usize> = dropped.iter().map(|(input, _)| input.column).collect();
        let samples = inputs::narrowed(&schema.inputs, &trials.samples, found.position());
        let before = self.probe(trials);
        let narrowed = Probe { trainer: Trainer { samples: &samples, ..before.trainer }, ..before };
        let initialisation = self.best_initialisation(narrowed)?;
        if self.gain(before, Probe { initialisation, ..narrowed })?.is_clear() {
            self.search.note_columns("left out by the delta test", &columns);
            schema.inputs = chosen.into_iter().map(|(input, _)| input.clone()).collect();
            trials.samples = samples;
            trials.initialisation = initialisation;
        } else {
            self.search
                .note_columns("the delta test would leave these out, but networks do no better without them", &columns);
        }
        Ok(())
    }

    /// Gives the lines that it leaves out.
    pub fn filter_rows(&self, Prepared { trials, rows, .. }: &mut Prepared) -> Result<Vec<usize>, Error> {
        let before = self.probe(trials);
        let mut suspects = rows::suspects(before.trainer, self.seed)?;
        if self.version != Version::One {
            suspects = rows::isolated(before.trainer, &suspects)?;
        }
        if suspects.is_empty() {
            return Ok(Vec::new());
        }
        let mut kept = trials.subsets.clone();
        for part in [&mut kept.training, &mut kept.validation, &mut kept.optimisation] {
            part.retain(|row| suspects.binary_search(row).is_err());
        }
        if !self.gain(before, Probe { subsets: &kept, ..before })?.is_clear() {
            self.search.note(format!(
                "the replicator network doubts {} of the rows, but networks do no better without them",
                suspects.len()
            ));
            return Ok(Vec::new());
        }
        trials.subsets = kept;
        let lines: Vec<_> = suspects.iter().map(|sample| self.search.data.table.line(rows[*sample as usize])).collect();
        self.search.note(format!(
            "the replicator network leaves out {} of the rows, on lines {}",
            lines.len(),
            crate::data::listed(lines.iter().map(usize::to_string))
        ));
        Ok(lines)
    }
}
