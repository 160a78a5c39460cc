//! Phases 3 and 4: the fitness of a topology, and of initial weights. It depends on nothing but the point and the [`Trials`].

use super::{Stream, trial};
use crate::data::Subsets;
use crate::network::{self, Network, Samples, activations, layers, mean};
use crate::train::{Initialisation, MOST_JUDGED, Monitor, Trainer, TrainingPlan};
use crate::{Evolver, Fitness, Settings, Topology};
use fasi_core::platform::{Closure, Outputs, require};
use fasi_core::{Bounds, De, Error, Ga, Nsga2, Objective, Search, Tradeoff, minimize};
use fasi_cpu::Cpu;
use fasi_device::Accelerator;
use serde::{Deserialize, Serialize};
use std::sync::Arc;
use std::time::{Duration, Instant};

/// The name under which a worker offers [`Trials::objective`].
pub const HANDLER: &str = "network-trainer";
const LAST_SEED: u16 = u16::MAX;
/// Members and generations.
const NESTED: (usize, u64) = (4, 1);
pub const WEIGHTS_SEARCH: (usize, u64) = (8, 3);
/// A smaller network is chosen if its error is within this factor of the least.
const TOLERANCE: f64 = 1.03;
/// How long an interrupted search may still train.
const LAST_TRAINING: Duration = Duration::from_millis(500);

/// All that a fitness depends on. A worker on another machine is sent this.
#[derive(Clone, Serialize, Deserialize)]
pub struct Trials {
    pub(crate) samples: Samples,
    pub(crate) subsets: Subsets,
    pub(crate) settings: Settings,
    pub(crate) seed: u64,
    pub(crate) initialisation: Initialisation,
    /// In phase 4, where a point is the initial weights for these layers.
    pub(crate) hidden: Option<[usize; 2]>,
}

impl Trials {
    /// For the wire.
    pub fn encode(&self) -> Vec<u8> {
        postcard::to_allocvec(self).expect("writing to memory cannot fail")
    }

    /// Undoes [`Trials::encode`], and trusts nothing.
    pub fn decode(bytes: &[u8]) -> Result<Trials, Error> {
        let trials: Trials = postcard::from_bytes(bytes)
            .map_err(|error| Error::input(format!("the training data is malformed: {error}")))?;
        let Trials { samples, subsets: Subsets { training, validation, optimisation }, settings, hidden, .. } = &trials;
        Settings { hidden: hidden.unwrap_or(settings.hidden), ..settings.clone() }.check().and(settings.check())?;
        let is_sound = (1..=crate::data::MOST_INPUTS).contains(&samples.width)
            && (1..=crate::data::MOST_CLASSES).contains(&samples.outputs)
            && samples.targets.len() == samples.count() * samples.outputs
            && [training, validation, optimisation]
                .iter()
                .all(|rows| rows.iter().max().is_some_and(|last| (*last as usize) < samples.count()));
        require!(is_sound, "the training data is malformed: its parts do not fit together");
        Ok(trials)
    }

    /// Tells apart the searches that checkpoints belong to, so it is part of their format.
    /// A new setting may join it only where that is not at its default.
    pub(crate) fn checksum(&self) -> u32 {
        let Trials {
            samples,
            subsets: Subsets { training, validation, optimisation },
            settings,
            seed,
            initialisation,
            hidden,
        } = self;
        let Settings {
            // These show in the samples and the subsets.
            task: _,
            ignore: _,
            keep: _,
            categories: _,
            merge_spellings: _,
            test_share: _,
            // A search may go on with more generations, with other later phases, or on another device.
            generations: _,
            phases: _,
            tile: _,
            hidden: widest,
            fitness,
            initialisations,
            population,
            evolver,
            steps,
            batch,
            rate,
            table_tanh,
        } = settings;
        let parts = (
            (samples.width, &samples.inputs, samples.outputs, &samples.targets, samples.has_classes),
            (training, validation, optimisation, seed, hidden),
            (widest, fitness, initialisations, population, evolver, steps, batch, rate, table_tanh),
        );
        let mut bytes = postcard::to_allocvec(&parts).expect("writing to memory cannot fail");
        bytes.extend((*initialisation == Initialisation::Sampled).then_some(1));
        crc32fast::hash(&bytes)
    }

    /// Error and connections in phase 3, and the error in phase 4.
    pub fn outputs(&self) -> Outputs {
        Outputs { objectives: if self.hidden.is_some() { 1 } else { 2 }, ..Outputs::VALUE }
    }

    /// The fitness.
    pub fn objective(self: Arc<Self>, device: Option<Accelerator>) -> Objective<'static, f32> {
        self.watched_objective(device, Arc::default())
    }

    pub(crate) fn watched_objective(
        self: Arc<Self>,
        device: Option<Accelerator>,
        monitor: Arc<Monitor>,
    ) -> Objective<'static, f32> {
        let outputs = self.outputs();
        let call = move |point: &[f32], values: &mut [f32]| {
            let trainer = self.trainer(device.as_ref(), &monitor);
            if let Some(hidden) = self.hidden {
                let start = Network { sizes: self.samples.sizes(hidden).into(), weights: point.to_vec() };
                require!(layers(&start.sizes)[2].span().end == point.len(), "the weights do not fit the network");
                return self.error_from(trainer, &start, 0).map(|error| values[0] = error as f32);
            }
            let fits = |width: f32, layer: usize| (1..=self.settings.hidden[layer]).contains(&(width as usize));
            require!(point.len() == 3 && fits(point[0], 0) && fits(point[1], 1), "{point:?} is not a topology");
            let topology = self.topology(point, f64::NAN);
            values.copy_from_slice(&[self.judge(trainer, topology)?.0 as f32, topology.connections as f32]);
            Ok(())
        };
        Closure::point_by_point(outputs, call).into()
    }

    pub(crate) fn trainer<'a>(&'a self, device: Option<&'a Accelerator>, monitor: &'a Monitor) -> Trainer<'a> {
        Trainer { samples: &self.samples, settings: &self.settings, device, monitor }
    }

    pub(crate) fn topology(&self, point: &[f32], error: f64) -> Topology {
        let hidden = [point[0] as usize, point[1] as usize];
        Topology {
            hidden,
            seed: point[2] as u64,
            connections: network::connections(&self.samples.sizes(hidden)),
            error,
        }
    }

    pub(crate) fn train_from(&self, trainer: Trainer<'_>, start: &Network, member: u32) -> Result<Network, Error> {
        trainer.train(start, trial(&trainer, &self.subsets), &mut Stream::Individual.rng(!self.seed, member))
    }

    /// The error of a trained network, which is kept if it is the best so far.
    fn error_of(&self, trainer: Trainer<'_>, network: Network) -> Result<f64, Error> {
        let rows = &self.subsets.optimisation;
        let error = mean(&trainer.losses(&network, &rows[..rows.len().min(MOST_JUDGED)])?);
        trainer.monitor.offer(error, network);
        Ok(error)
    }

    fn error_from(&self, trainer: Trainer<'_>, start: &Network, member: u32) -> Result<f64, Error> {
        self.error_of(trainer, self.train_from(trainer, start, member)?)
    }

    fn start(&self, topology: Topology, member: u32) -> Network {
        let rng = &mut Stream::Individual.rng(self.seed_of(topology), member);
        self.initialisation.network(&self.samples.sizes(topology.hidden), &self.samples, &self.subsets.training, rng)
    }

    fn seed_of(&self, topology: Topology) -> u64 {
        self.seed ^ topology.seed << 32
    }

    /// The model of an interrupted search: the best network that it has trained here, or this topology after a short
    /// training if that is better. The generations may have run on a cluster, or before a checkpoint.
    pub(crate) fn best_so_far(&self, trainer: Trainer<'_>, topology: Topology) -> Result<Network, Error> {
        let best = trainer.monitor.take_best();
        let trainer = Trainer { monitor: &Monitor::default(), ..trainer };
        let plan = TrainingPlan { deadline: Some(Instant::now() + LAST_TRAINING), ..trial(&trainer, &self.subsets) };
        let last = trainer.train(&self.start(topology, 0), plan, &mut Stream::Individual.rng(!self.seed, 0))?;
        for network in best.into_iter().chain([last]) {
            self.error_of(trainer, network)?;
        }
        Ok(trainer.monitor.take_best().expect("one has been offered"))
    }

    /// A topology's error, and its best initial weights.
    pub(crate) fn judge(&self, trainer: Trainer<'_>, topology: Topology) -> Result<(f64, Network), Error> {
        let seed = self.seed_of(topology);
        let sizes = self.samples.sizes(topology.hidden);
        let start = |member| self.start(topology, member);
        let starts = match self.settings.fitness {
            Fitness::Mean | Fitness::Best => (0..self.settings.initialisations as u32).map(start).collect(),
            Fitness::Autoencoder => vec![self.pretrained(trainer, start(0), seed)?],
            Fitness::Nested(evolver) => {
                let of_weights = |weights: &[f32]| Network { sizes: sizes.into(), weights: weights.to_vec() };
                let call = |weights: &[f32], values: &mut [f32]| {
                    self.error_from(trainer, &of_weights(weights), 0).map(|error| values[0] = error as f32)
                };
                let search =
                    weights_search(Closure::point_by_point(Outputs::VALUE, call).into(), &start(0), evolver, NESTED);
                let found = search.seed(seed).run(&Cpu::default().threads(1))?;
                return Ok((found.value().into(), of_weights(found.position())));
            }
        };
        let errors = starts
            .iter()
            .zip(0..)
            .map(|(start, member)| self.error_from(trainer, start, member))
            .collect::<Result<Vec<_>, _>>()?;
        let (least, start) =
            errors.iter().zip(starts).min_by(|a, b| a.0.total_cmp(b.0)).expect("there is an initialisation");
        Ok((if self.settings.fitness == Fitness::Mean { mean(&errors) } else { *least }, start))
    }

    /// Trains each hidden layer to keep what the one before it gives.
    fn pretrained(&self, trainer: Trainer<'_>, mut network: Network, seed: u64) -> Result<Network, Error> {
        let rng = &mut Stream::Replicator.rng(seed, 1);
        let rows = &self.subsets.training[..self.subsets.training.len().min(MOST_JUDGED)];
        let all: Vec<u32> = (0..rows.len() as u32).collect();
        for (index, layer) in layers(&network.sizes).into_iter().enumerate().take(2) {
            let seen = rows.iter().flat_map(|row| {
                activations(&network.sizes, &network.weights, self.samples.input(*row)).swap_remove(index)
            });
            let samples = &Samples::to_replicate(layer.inputs, seen.map(|activation| activation as f32).collect());
            let plan = TrainingPlan { jitter: 0.1, ..TrainingPlan::plain(&all, self.settings.steps.div_ceil(4)) };
            let coder = Trainer { samples, ..trainer }.train(
                &Network::random(&[layer.inputs, layer.outputs, layer.inputs], rng),
                plan,
                rng,
            )?;
            network.weights[layer.span()].copy_from_slice(&coder.weights[..layer.span().len()]);
        }
        Ok(network)
    }

    pub(crate) fn topology_search<'a>(&self, objective: Objective<'a, f32>) -> Search<'a, f32> {
        let [first, second] = self.settings.hidden.map(|widest| widest as f32);
        let bounds = Bounds::new([1.0..=first, 1.0..=second, 0.0..=LAST_SEED.into()]).integer(0).integer(1).integer(2);
        minimize(objective, bounds)
            .algorithm(Nsga2::default())
            .population(self.settings.population)
            .iterations(self.settings.generations)
    }

    /// The front, the smallest first, and the smallest that is about as good as any.
    pub(crate) fn choose(&self, front: &[Tradeoff<f32>]) -> (Vec<Topology>, Topology) {
        let front: Vec<_> =
            front.iter().rev().map(|point| self.topology(&point.position, point.values[0].into())).collect();
        let best = front[front.len() - 1];
        let chosen = front.iter().copied().find(|point| point.error <= TOLERANCE * best.error).unwrap_or(best);
        (front, chosen)
    }
}

/// Its result is no worse than `start`.
pub fn weights_search<'a>(
    objective: Objective<'a, f32>,
    start: &Network,
    evolver: Evolver,
    (members, generations): (usize, u64),
) -> Search<'a, f32> {
    let limits = layers(&start.sizes)
        .into_iter()
        .flat_map(|layer| start.weights[layer.span()].iter().map(move |weight| layer.limit().max(weight.abs())));
    let search = minimize(objective, Bounds::new(limits.map(|limit| -limit..=limit)))
        .start_at(&start.weights)
        .population(members)
        .iterations(generations);
    match evolver {
        Evolver::Ga => search.algorithm(Ga::default()),
        Evolver::De => search.algorithm(De::default()),
    }
}
