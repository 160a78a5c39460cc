//! Ant System on CPU cores: ants shared among threads, and each roulette across SIMD lanes.

use super::{Colony, ColonySetup, FULL_DEPOSIT, RANGE, Roulette, power};
use crate::candidates::bring_forward;
use fasi_core::simd::{Isa, vectorised};
use fasi_core::{Error, Rng};
use rayon::prelude::*;

const LANES: usize = 8;
/// The ants that a thread moves together.
const IN_STEP: usize = 4;
const STEPS_BETWEEN_CHECKS: usize = 20_000;
const USUAL_CANDIDATES: usize = 20;
/// How many of a city's heaviest edges are ranked, for an ant whose candidates are all visited.
const RANKED: usize = 64;
/// With fewer cities or ants, ranking costs more than the reading of whole rows that it saves.
const LEAST_TO_RANK: usize = 4 * RANKED;

/// So many choices, as a SIMD register holds them. Padding weighs nothing.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Choices {
    weights: [f32; LANES],
    cities: [u32; LANES],
}

pub struct CpuColony<'a> {
    setup: &'a ColonySetup,
    isa: Isa,
    pheromone: Vec<f32>,
    weights: Vec<f32>,
    deposits: Vec<u32>,
    /// How many candidates each city has, and a row of them for each.
    candidates: usize,
    choices: Vec<Choices>,
    /// For each city, none or the far ends of its `RANKED` heaviest edges, in order.
    ranked: Vec<Vec<u32>>,
    tours: Vec<u32>,
}

impl<'a> CpuColony<'a> {
    pub fn new(setup: &'a ColonySetup) -> Self {
        let ColonySetup { cities, ants, ref costs, .. } = *setup;
        let candidates = Some(setup.settings.candidates.unwrap_or(USUAL_CANDIDATES))
            .filter(|count| (1..cities).contains(count))
            .unwrap_or(cities - 1);
        let of_city = |(city, row): (usize, &[u32])| {
            let mut others: Vec<_> = row
                .iter()
                .zip(0..)
                .filter(|(_, other)| *other != city as u32)
                .map(|(cost, other)| (i64::from(*cost), other))
                .collect();
            bring_forward(&mut others, candidates);
            let lanes = |nearest: &[(i64, u32)]| Choices {
                cities: std::array::from_fn(|lane| nearest.get(lane).map_or(city as u32, |other| other.1)),
                ..Choices::default()
            };
            others[..candidates].chunks(LANES).map(lanes).collect::<Vec<_>>()
        };
        let choices = costs.par_chunks(cities).enumerate().flat_map_iter(of_city).collect();
        let edges = cities * cities;
        let isa = Isa::available().next().expect("there is always the portable one");
        let pheromone = vec![1.0; edges];
        let weights = vec![0.0; edges];
        let deposits = vec![0; edges];
        let tours = vec![0; ants * cities];
        let is_ranked = cities.min(ants) >= LEAST_TO_RANK && candidates < RANKED;
        let ranked = vec![vec![0; if is_ranked { RANKED } else { 0 }]; cities];
        let mut colony = CpuColony { setup, isa, pheromone, weights, deposits, candidates, choices, ranked, tours };
        colony.refresh(1.0);
        colony
    }

    /// Evaporates, takes in the deposits and works out the weights.
    fn refresh(&mut self, kept: f32) {
        let ColonySetup { cities, closeness, settings, .. } = self.setup;
        let isa = self.isa;
        let rows = (
            self.pheromone.par_chunks_mut(*cities),
            self.weights.par_chunks_mut(*cities),
            self.deposits.par_chunks_mut(*cities),
            closeness.par_chunks(*cities),
            self.choices.par_chunks_mut(self.candidates.div_ceil(LANES)),
            &mut self.ranked,
        );
        rows.into_par_iter().for_each(|(pheromone, weights, deposits, closeness, choices, ranked)| {
            vectorised!(isa, _simd => {
                for (level, deposit) in pheromone.iter_mut().zip(&mut *deposits) {
                    *level = (*level * kept + std::mem::take(deposit) as f32 / FULL_DEPOSIT).max(1.0 / RANGE);
                }
                let all = weights.iter_mut().zip(&*pheromone).zip(closeness);
                match settings.alpha as f32 {
                    1.0 => all.for_each(|((weight, level), closeness)| *weight = level * closeness),
                    alpha => all.for_each(|((weight, level), closeness)| *weight = power(*level, alpha) * closeness),
                }
            });
            choices.iter_mut().for_each(|choices| choices.weights = choices.cities.map(|city| weights[city as usize]));
            rank(weights, ranked);
        });
    }

    /// Builds a few tours in step, since each step of one has to wait for the last.
    #[inline(always)]
    fn build(&self, tours: &mut [u32], lengths: &mut [u64], walkers: &mut [Ant], rng_of: impl Fn(usize) -> Rng) {
        let cities = self.setup.cities;
        let row_len = self.candidates.div_ceil(LANES);
        let is_independent = self.setup.settings.roulette == Roulette::Independent;
        for (ant, (tour, walker)) in tours.chunks_mut(cities).zip(&mut *walkers).enumerate() {
            (0..)
                .zip(tour.iter_mut().zip(&mut walker.places))
                .for_each(|(city, (in_tour, place))| (*in_tour, *place) = (city, city));
            walker.open.fill(1.0);
            walker.rng = rng_of(ant);
            walker.here = walker.rng.below(cities as u32) as usize;
        }
        for step in 0..cities {
            for (tour, Ant { here, places, open, sums, .. }) in tours.chunks_mut(cities).zip(&mut *walkers) {
                let place = places[*here];
                let displaced = tour[step];
                tour[place as usize] = displaced;
                places[displaced as usize] = place;
                open[*here] = 0.0;
                tour[step] = *here as u32;
                *sums = lane_sums(&self.choices[*here * row_len..][..row_len], open);
            }
            // A whole step is too long for the processor to overlap with the next ant's, but half a step is not.
            for ((tour, length), Ant { here, open, sums, rng, .. }) in
                tours.chunks(cities).zip(&mut *lengths).zip(&mut *walkers)
            {
                let row = &self.choices[*here * row_len..][..row_len];
                let drawn = if is_independent { independently(row, open, rng) } else { by_scan(row, open, sums, rng) };
                let next = match drawn {
                    Some(city) => city,
                    None if step + 1 == cities => tour[0],
                    None => self.ranked[*here]
                        .iter()
                        .copied()
                        .find(|city| open[*city as usize] > 0.0)
                        .unwrap_or_else(|| heaviest(&self.weights[*here * cities..][..cities], &tour[step + 1..])),
                };
                // Here nothing waits for this read, which often misses the cache.
                *length += u64::from(self.setup.costs[*here * cities + next as usize]);
                *here = next as usize;
            }
        }
    }
}

/// An ant on its way. Its tour holds the unvisited cities after the visited.
#[derive(Clone)]
struct Ant {
    here: usize,
    /// Where each unvisited city is in the tour.
    places: Vec<u32>,
    /// 1 for an unvisited city, and else 0.
    open: Vec<f32>,
    /// Of the weights of the choices from here.
    sums: [f32; LANES],
    rng: Rng,
}

fn edges(tour: &[u32]) -> impl Iterator<Item = (usize, usize)> {
    let closing = (tour[tour.len() - 1], tour[0]);
    tour.windows(2).map(|pair| (pair[0], pair[1])).chain([closing]).map(|(from, to)| (from as usize, to as usize))
}

/// The length of `open` is a power of two, so that no index needs a check.
#[inline(always)]
fn open_weights(choices: &Choices, open: &[f32]) -> [f32; LANES] {
    let mask = open.len().checked_sub(1).expect("there are cities");
    std::array::from_fn(|lane| choices.weights[lane] * open[choices.cities[lane] as usize & mask])
}

#[inline(always)]
fn lane_sums(row: &[Choices], open: &[f32]) -> [f32; LANES] {
    let mut sums = [0.0; LANES];
    for choices in row {
        let weights = open_weights(choices, open);
        sums = std::array::from_fn(|lane| sums[lane] + weights[lane]);
    }
    sums
}

/// Draws a lane by the lanes' sums, and then one of that lane's cities.
#[inline(always)]
fn by_scan(row: &[Choices], open: &[f32], sums: &[f32; LANES], rng: &mut Rng) -> Option<u32> {
    let mut ends = *sums;
    (1..LANES).for_each(|lane| ends[lane] += ends[lane - 1]);
    if ends[LANES - 1] == 0.0 {
        return None;
    }
    // A draw is below 1 by more than rounding can make up, so it never passes the last weight.
    let draw = rng.f32() * ends[LANES - 1];
    let lane = ends.iter().map(|end| usize::from(*end <= draw)).sum::<usize>() % LANES;
    let draw = rng.f32() * sums[lane];
    let mut end = 0.0;
    let mut passed = 0;
    for choices in row {
        end += choices.weights[lane] * open[choices.cities[lane] as usize];
        passed += usize::from(end <= draw);
    }
    Some(row[passed].cities[lane])
}

#[inline(always)]
fn independently(row: &[Choices], open: &[f32], rng: &mut Rng) -> Option<u32> {
    let mut best = (0.0, 0);
    for choices in row {
        let bids = open_weights(choices, open).map(|weight| weight * (1.0 - rng.f32()));
        best = bids.into_iter().zip(choices.cities).fold(best, |best, bid| if bid.0 > best.0 { bid } else { best });
    }
    (best.0 > 0.0).then_some(best.1)
}

/// Weights are positive, so their bits are in the same order.
#[inline(always)]
fn key(weights: &[f32], city: u32) -> u64 {
    u64::from(weights[city as usize].to_bits()) << 32 | u64::from(city)
}

#[inline(always)]
fn heaviest(weights: &[f32], cities: &[u32]) -> u32 {
    cities.iter().fold(0, |best, city| key(weights, *city).max(best)) as u32
}

/// Fills `ranked` with the heaviest cities. The least of those that it held bounds the search, if they differ.
fn rank(weights: &[f32], ranked: &mut [u32]) {
    let Some(least) = ranked.iter().map(|city| weights[*city as usize]).reduce(f32::min) else { return };
    let least = if ranked[0] == ranked[1] { 0.0 } else { least };
    let mut keys: Vec<u64> =
        (0..).zip(weights).filter(|(_, weight)| **weight >= least).map(|(city, _)| !key(weights, city)).collect();
    keys.select_nth_unstable(ranked.len() - 1);
    keys[..ranked.len()].sort_unstable();
    ranked.iter_mut().zip(keys).for_each(|(city, key)| *city = !key as u32);
}

impl Colony for CpuColony<'_> {
    fn go_out(&mut self, seed: u64, iteration: u64, must_stop: &(dyn Fn() -> bool + Sync)) -> Result<Vec<u64>, Error> {
        let &ColonySetup { cities, ants, usual_length, is_symmetric, settings, .. } = self.setup;
        let mut tours = std::mem::take(&mut self.tours);
        let walkers = || {
            vec![
                Ant {
                    here: 0,
                    places: vec![0; cities],
                    open: vec![0.0; cities.next_power_of_two()],
                    sums: [0.0; LANES],
                    rng: Rng::new(0)
                };
                IN_STEP
            ]
        };
        let wave = IN_STEP * rayon::current_num_threads() * (STEPS_BETWEEN_CHECKS / cities).max(1);
        let mut built = 0;
        let mut lengths = vec![0; ants];
        while built < ants && (built == 0 || !must_stop()) {
            let end = (built + wave).min(ants);
            let parts = (
                tours[built * cities..end * cities].par_chunks_mut(IN_STEP * cities),
                lengths[built..end].par_chunks_mut(IN_STEP),
            );
            parts.into_par_iter().enumerate().for_each_init(walkers, |walkers, (index, (tours, lengths))| {
                let rng_of = |ant| Rng::stream(seed, iteration, (built + index * IN_STEP + ant) as u32);
                vectorised!(self.isa, _simd => self.build(tours, lengths, walkers, rng_of));
            });
            built = end;
        }
        lengths.truncate(built);
        for (tour, length) in tours.chunks(cities).zip(&lengths) {
            let amount = (FULL_DEPOSIT / ants as f32 * (usual_length / *length as f32).min(4.0)) as u32;
            edges(tour).for_each(|(from, to)| {
                self.deposits[from * cities + to] += amount;
                if is_symmetric {
                    self.deposits[to * cities + from] += amount;
                }
            });
        }
        self.tours = tours;
        self.refresh(1.0 - settings.evaporation as f32);
        Ok(lengths)
    }

    fn tour_of(&mut self, ant: usize) -> Result<Vec<u32>, Error> {
        Ok(self.tours[ant * self.setup.cities..][..self.setup.cities].to_vec())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ranking_is_the_order_in_which_the_heaviest_would_be_taken() {
        let mut rng = Rng::new(1);
        let mut ranked = [0; RANKED];
        for _ in 0..5 {
            let weights: Vec<f32> = (0..200).map(|_| rng.below(50) as f32).collect();
            rank(&weights, &mut ranked);
            let mut left: Vec<u32> = (0..200).collect();
            for city in ranked {
                assert_eq!(city, heaviest(&weights, &left));
                left.retain(|other| *other != city);
            }
        }
    }
}
