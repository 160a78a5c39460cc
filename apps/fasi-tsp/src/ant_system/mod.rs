//! Dorigo's Ant System, in which every ant builds a whole tour.

mod cpu;
mod device;

pub use device::DeviceColony;

use crate::Instance;
use crate::costs::Costs;
use crate::state::{Limits, SearchState};
use fasi_core::Error;
use fasi_core::platform::require;
use fasi_device::Accelerator;
use rayon::prelude::*;

/// It keeps five matrices.
const MOST_CITIES: usize = 8192;
const MOST_STEPS: usize = 1 << 28;
/// Pheromone and closeness each stay within this factor of 1, so that no weight underflows and no sum overflows.
const RANGE: f32 = 1e12;
/// Deposits are in fixed point, so that their order does not matter. If every ant lays a tour as short as the nearest
/// neighbours', an edge gets this.
const FULL_DEPOSIT: f32 = (1 << 29) as f32;
/// The iterations that a device spends on the default algorithm's first tour.
const FIRST_TOUR_ITERATIONS: u64 = 3;

/// The settings of Ant System; see [`Search::ant_system`](crate::Search::ant_system).
///
/// An ant goes on to an unvisited city with a chance in proportion to `τ^α / d^β`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct AntSystem {
    pub(crate) ants: Option<usize>,
    alpha: f64,
    beta: f64,
    evaporation: f64,
    candidates: Option<usize>,
    roulette: Roulette,
    width: usize,
    is_fused: bool,
}

/// How an ant draws its next city.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Roulette {
    /// SS-Roulette, by a scan and a stencil. Each city has exactly its share.
    #[default]
    ScanStencil,
    /// I-Roulette: each weight is multiplied by a draw of its own, and the largest wins. It is greedier.
    Independent,
}

impl Default for AntSystem {
    fn default() -> Self {
        AntSystem {
            ants: None,
            alpha: 1.0,
            beta: 2.0,
            evaporation: 0.5,
            candidates: None,
            roulette: Roulette::ScanStencil,
            width: 32,
            is_fused: true,
        }
    }
}

impl AntSystem {
    /// The ants, by default one for each city.
    pub fn ants(self, ants: usize) -> Self {
        AntSystem { ants: Some(ants), ..self }
    }

    /// `α`, the power of the pheromone, by default 1.
    pub fn alpha(self, alpha: f64) -> Self {
        AntSystem { alpha, ..self }
    }

    /// `β`, the power of closeness, by default 2.
    pub fn beta(self, beta: f64) -> Self {
        AntSystem { beta, ..self }
    }

    /// `ρ`, the share of the pheromone that evaporates in an iteration, by default 0.5.
    pub fn evaporation(self, evaporation: f64) -> Self {
        AntSystem { evaporation, ..self }
    }

    /// On the CPU, an ant draws among this many nearest cities, by default 20, and takes the heaviest of the rest
    /// if it has visited those. With 0 it draws among all, as it does on a device.
    pub fn candidates(self, candidates: usize) -> Self {
        AntSystem { candidates: Some(candidates), ..self }
    }

    /// By default [`Roulette::ScanStencil`].
    pub fn roulette(self, roulette: Roulette) -> Self {
        AntSystem { roulette, ..self }
    }

    /// On a device, the threads that share an ant: a warp of 32, which is the default, or a pair of warps, 64.
    pub fn width(self, width: usize) -> Self {
        AntSystem { width, ..self }
    }

    /// On a device, whether each ant deposits as soon as its tour closes, as by default, or another kernel does.
    pub fn fused(self, is_fused: bool) -> Self {
        AntSystem { is_fused, ..self }
    }

    pub(crate) fn check(self, instance: &Instance, is_on_a_device: bool) -> Result<(), Error> {
        let cities = instance.cities();
        let AntSystem { ants, alpha, beta, evaporation, width, .. } = self;
        require!(
            cities <= MOST_CITIES,
            "Ant System takes at most {MOST_CITIES} cities, not {cities}; use the default algorithm"
        );
        require!(instance.fixed.edges.is_empty(), "Ant System does not keep fixed edges; use the default algorithm");
        let most_ants = (MOST_STEPS / cities).min(1 << 20);
        require!(
            ants.is_none_or(|ants| (1..=most_ants).contains(&ants)),
            "for {cities} cities there must be from 1 to {most_ants} ants"
        );
        require!(
            [alpha, beta].iter().all(|power| (0.0..=100.0).contains(power)),
            "alpha and beta must be from 0 to 100"
        );
        require!((0.0..=1.0).contains(&evaporation), "evaporation must be from 0 to 1, not {evaporation}");
        require!(width == 32 || width == 64, "the width must be 32 or 64, not {width}");
        require!(
            !is_on_a_device || self.candidates.unwrap_or(0) == 0,
            "on a device ants draw among all cities; leave out the candidates"
        );
        require!(is_on_a_device || width == 32 && self.is_fused, "the width, and fusing, are settings for a device");
        Ok(())
    }
}

/// What both kinds of colony start from. The pheromone starts at 1.
pub struct ColonySetup {
    pub settings: AntSystem,
    pub cities: usize,
    pub ants: usize,
    pub is_symmetric: bool,
    pub costs: Vec<u32>,
    /// `1 / d^β`, with the mean edge of the nearest neighbours' tour at 1.
    pub closeness: Vec<f32>,
    /// The length of that tour.
    pub usual_length: f32,
}

impl ColonySetup {
    pub fn new(settings: AntSystem, instance: &Instance) -> ColonySetup {
        let cities = instance.cities();
        let all = Costs::new(instance, &(0..instance.cities()).collect::<Vec<_>>());
        let costs = all.matrix();
        let usual_length = all.nearest_neighbour_length().max(1) as f32;
        let usual_edge = usual_length / cities as f32;
        let of_cost = |cost: &u32| power(usual_edge / (*cost as f32).max(1e-3 * usual_edge), settings.beta as f32);
        let closeness = costs.par_iter().map(of_cost).collect();
        ColonySetup {
            settings,
            cities,
            ants: settings.ants.unwrap_or(cities),
            is_symmetric: instance.is_symmetric(),
            costs,
            closeness,
            usual_length,
        }
    }

    /// Whether every tour is as long as every other.
    fn is_flat(&self) -> bool {
        self.costs.iter().enumerate().all(|(index, cost)| *cost == self.costs[1] || index % (self.cities + 1) == 0)
    }
}

#[inline]
fn power(base: f32, exponent: f32) -> f32 {
    match exponent {
        1.0 => base,
        2.0 => base * base,
        _ => base.powf(exponent),
    }
    .clamp(1.0 / RANGE, RANGE)
}

trait Colony {
    /// Builds and deposits, and gives the length of each ant's tour. If `must_stop`, those may be only the first few.
    fn go_out(&mut self, seed: u64, iteration: u64, must_stop: &(dyn Fn() -> bool + Sync)) -> Result<Vec<u64>, Error>;
    fn tour_of(&mut self, ant: usize) -> Result<Vec<u32>, Error>;
}

pub fn run(settings: AntSystem, device: Option<&Accelerator>, state: &mut SearchState<'_>) -> Result<(), Error> {
    let setup = &ColonySetup::new(settings, state.instance);
    if setup.is_flat() {
        state.offer((0..setup.cities).collect());
        state.end_as_optimal();
        return Ok(());
    }
    let mut colony: Box<dyn Colony> = match device {
        Some(device) => Box::new(DeviceColony::new(setup, device)?),
        None => Box::new(cpu::CpuColony::new(setup)),
    };
    let mut best = u64::MAX;
    let alarm = state.alarm();
    while best == u64::MAX || state.goes_on() {
        let lengths = colony.go_out(state.best.seed(), state.best.iterations(), &|| alarm().is_some())?;
        state.count_iteration(lengths.len());
        let (length, ant) = lengths.into_iter().zip(0..).min().expect("there is an ant");
        if length < best {
            best = length;
            state.offer(colony.tour_of(ant)?.into_iter().map(|city| city as usize).collect());
        }
    }
    Ok(())
}

/// A tour for the default algorithm to start from, if Ant System can take the instance.
pub fn first_tour(device: &Accelerator, outer: &SearchState<'_>) -> Result<Option<Vec<usize>>, Error> {
    let settings = AntSystem::default().ants(outer.instance.cities().min(256));
    if settings.check(outer.instance, true).is_err() {
        return Ok(None);
    }
    let limits = Limits {
        iterations: Some(FIRST_TOUR_ITERATIONS),
        time: outer.limits.time.map(|limit| limit / 4),
        interrupt: outer.limits.interrupt.clone(),
        ..Limits::default()
    };
    let mut state = SearchState::new(outer.instance, limits, outer.best.seed());
    run(settings, Some(device), &mut state).map(|()| Some(state.best.order().to_vec()))
}
