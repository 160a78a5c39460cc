//! A network made ready for queries.

use crate::arcs::{Arcs, Weights};
use crate::cpu::{self, Engine};
use crate::device::DeviceRouter;
use crate::network::fault_of;
use crate::reach::Reach;
use crate::{Link, Network, Route, Status};
use fasi_core::platform::require;
use fasi_core::{Error, Platform};
use fasi_device::Site;
use rayon::prelude::*;
use std::fmt;

/// The paper's network has a neuron for every pair of them.
const MOST_PAPER_NODES: usize = 500;
/// With less work than so many queries times arcs, waking a thread costs more than it saves.
const LEAST_SHARE: usize = 20_000;
/// At full pace the multipliers network can oscillate for ever among links that cost next to nothing. Such a query starts again at the next.
const PACES: [f32; 3] = [1.0, 0.4, 0.15];

/// Which Hopfield network finds the routes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Preset {
    /// A neuron for each direction of each link, and an integrator for each node. It certifies its answers.
    #[default]
    Multipliers,
    /// That of Bastos-Filho and others, with their parameters and a neuron for every pair of nodes. It often fails.
    Paper,
    /// The same with neurons only on links.
    PaperOnLinks,
}

/// Answers queries on one network, whose links may change their costs and fail between them.
pub struct Router {
    network: Network,
    preset: Preset,
    arcs: Arcs,
    site: Site,
    device: Option<DeviceRouter>,
    /// Each is dropped by a change, and made again for the next query.
    weights: Option<Weights>,
    reach: Option<Reach>,
}

/// What the networks work from.
#[derive(Clone, Copy)]
pub struct Problem<'a> {
    pub network: &'a Network,
    pub arcs: &'a Arcs,
    pub weights: &'a Weights,
    pub preset: Preset,
    /// One of [`PACES`].
    pub pace: f32,
}

impl Problem<'_> {
    /// Validates the arcs that a network chose, if it chose any.
    pub fn answer(&self, ends: [usize; 2], arcs: Option<&[u32]>, steps: u32) -> Route {
        let Some(arcs) = arcs else { return Route::without_a_path(Status::Unsettled, steps) };
        let status = if self.preset == Preset::Multipliers { Status::Shortest } else { Status::Valid };
        Route::along(
            self.network,
            ends,
            arcs.iter().map(|arc| self.weights.links[*arc as usize] as usize),
            status,
            steps,
        )
    }
}

impl fmt::Debug for Router {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Router").field("network", &self.network).field("preset", &self.preset).finish_non_exhaustive()
    }
}

impl Router {
    /// Builds the neurons, and on a device compiles the kernel.
    pub fn new(network: Network, preset: Preset, platform: &impl Platform) -> Result<Router, Error> {
        let nodes = network.nodes.len();
        require!(
            preset != Preset::Paper || nodes <= MOST_PAPER_NODES,
            "the paper's network takes at most {MOST_PAPER_NODES} nodes, not {nodes}"
        );
        let (arcs, site) = (Arcs::of(&network, preset), Site::of(platform)?);
        let device = site.device.as_ref().map(|device| DeviceRouter::new(device, &arcs, preset)).transpose()?;
        Ok(Router { network, preset, arcs, site, device, weights: None, reach: None })
    }

    /// The network as it is now.
    pub fn network(&self) -> &Network {
        &self.network
    }

    fn change(&mut self, link: usize) -> Result<&mut Link, Error> {
        require!(
            link < self.network.links.len(),
            "there is no link {link}: there are {}, counted from 0",
            self.network.links.len()
        );
        self.weights = None;
        Ok(&mut self.network.links[link])
    }

    /// Changes a link's cost.
    pub fn set_cost(&mut self, link: usize, cost: f64) -> Result<(), Error> {
        require!(fault_of(cost).is_none(), "link {link} {}", fault_of(cost).unwrap_or_default());
        self.change(link).map(|link| link.cost = cost)
    }

    /// Takes a link out of use, or puts it back.
    pub fn set_failed(&mut self, link: usize, has_failed: bool) -> Result<(), Error> {
        self.reach = None;
        self.change(link).map(|link| link.has_failed = has_failed)
    }

    /// Answers one query. [`Router::routes`] is far faster for each of many.
    pub fn route(&mut self, from: usize, to: usize) -> Result<Route, Error> {
        Ok(self.routes(&[[from, to]])?.remove(0))
    }

    /// Answers a query for each source and destination. No answer depends on the others, or on the threads.
    pub fn routes(&mut self, queries: &[[usize; 2]]) -> Result<Vec<Route>, Error> {
        let Router { network, preset, arcs, site, device, weights, reach } = self;
        let last = queries.as_flattened().iter().copied().max().unwrap_or(0);
        require!(last < arcs.nodes(), "there is no node {last}: there are {}, counted from 0", arcs.nodes());
        if weights.is_none() {
            let fresh = arcs.weights(network);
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
        let reach = reach.get_or_insert_with(|| Reach::of(network));
        let plain = |ends: &[usize; 2]| match ends[0] == ends[1] {
            true => Some(Route::along(network, *ends, std::iter::empty(), Status::Shortest, 0)),
            false => (!reach.connects(*ends)).then(|| Route::without_a_path(Status::Unreachable, 0)),
        };
        let mut routes: Vec<Option<Route>> = queries.iter().map(plain).collect();
        let threads = site.threads.current_num_threads();
        let share = queries
            .len()
            .div_ceil(if threads > 1 { 4 * threads } else { 1 })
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
                None => site.threads.install(|| {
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
