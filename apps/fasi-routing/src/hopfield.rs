//! A Hopfield network, on the CPU or on a device.

use crate::arcs::{Arcs, Weights};
use crate::cpu::{self, Engine};
use crate::device::DeviceRouter;
use crate::problem::Problem;
use crate::reachability::Reachability;
use crate::{Network, Preset, Route, Status};
use fasi_core::Error;
use fasi_core::platform::require;
use fasi_device::Accelerator;
use rayon::ThreadPool;
use rayon::prelude::*;

/// The paper's network has a neuron for every pair of them.
const MOST_PAPER_NODES: usize = 500;
/// With less work than so many queries times arcs, waking a thread costs more than it saves.
const LEAST_SHARE: usize = 20_000;
/// At full pace the multipliers network can oscillate for ever among links that cost next to nothing. Such a query starts again at the next.
const PACES: [f32; 3] = [1.0, 0.4, 0.15];

pub struct Hopfield {
    preset: Preset,
    arcs: Arcs,
    device: Option<DeviceRouter>,
    /// Each is dropped by a change, and made again for the next query.
    weights: Option<Weights>,
    reachability: Option<Reachability>,
}

impl Hopfield {
    /// Builds the neurons, and on a device compiles the kernel.
    pub fn new(network: &Network, preset: Preset, device: Option<&Accelerator>) -> Result<Hopfield, Error> {
        let nodes = network.nodes.len();
        require!(
            preset != Preset::Paper || nodes <= MOST_PAPER_NODES,
            "the paper's network takes at most {MOST_PAPER_NODES} nodes, not {nodes}"
        );
        require!(
            !network.has_zones(),
            "no route may pass through this network's zones, and only the default method can keep out of them"
        );
        let arcs = Arcs::of(network, preset);
        let device = device.map(|device| DeviceRouter::new(device, &arcs, preset)).transpose()?;
        Ok(Hopfield { preset, arcs, device, weights: None, reachability: None })
    }

    pub fn forget_costs(&mut self) {
        self.weights = None;
    }

    pub fn forget_failures(&mut self) {
        self.weights = None;
        self.reachability = None;
    }

    pub fn routes(
        &mut self,
        network: &Network,
        queries: &[[usize; 2]],
        threads: &ThreadPool,
    ) -> Result<Vec<Route>, Error> {
        let Hopfield { preset, arcs, device, weights, reachability } = self;
        if weights.is_none() {
            let fresh = arcs.weights(network, cpu::LEAST_COST);
            device.iter_mut().try_for_each(|device| device.load(&fresh))?;
            *weights = Some(fresh);
        }
        let problem = Problem {
            network,
            arcs,
            weights: weights.as_ref().expect("they are fresh"),
            preset: *preset,
            pace: PACES[0],
        };
        let reachability = reachability.get_or_insert_with(|| Reachability::of(network));
        let plain = |ends: &[usize; 2]| match ends[0] == ends[1] {
            true => Some(Route::along(network, *ends, std::iter::empty(), Status::Shortest, 0)),
            false => (!reachability.connects(*ends)).then(|| Route::without_a_path(Status::Unreachable, 0)),
        };
        let mut routes: Vec<Option<Route>> = queries.iter().map(plain).collect();
        let workers = threads.current_num_threads();
        let share = queries
            .len()
            .div_ceil(if workers > 1 { 4 * workers } else { 1 })
            .max(LEAST_SHARE / arcs.count().max(1))
            .max(cpu::LANES);
        let on_the_cpu = match preset {
            Preset::Multipliers => cpu::Multipliers::answer,
            _ => cpu::Paper::answer,
        };
        for pace in PACES.into_iter().take(if *preset == Preset::Multipliers { PACES.len() } else { 1 }) {
            routes.iter_mut().for_each(|route| _ = route.take_if(|route| route.status() == Status::Unsettled));
            let problem = Problem { pace, ..problem };
            match device {
                _ if routes.iter().all(Option::is_some) => break,
                Some(device) => device.answer(problem, queries, &mut routes)?,
                None if queries.len() <= share => on_the_cpu(problem, queries, &mut routes),
                None => threads.install(|| {
                    queries
                        .par_chunks(share)
                        .zip(routes.par_chunks_mut(share))
                        .for_each(|(queries, routes)| on_the_cpu(problem, queries, routes));
                }),
            }
        }
        Ok(routes.into_iter().map(|route| route.expect("every query is answered")).collect())
    }
}
