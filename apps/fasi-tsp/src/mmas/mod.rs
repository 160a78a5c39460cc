//! MAX-MIN Ant System with focused ants and Lin-Kernighan.
//!
//! All the ants of an iteration start from one tour. Their proposals are then taken in order, as far as each still
//! fits, so the result does not depend on how they were shared among threads. After each round the tour is merged into the
//! best, and an ant builds a whole new one from the trails.

mod ant;
mod array_tour;
mod cities;
mod construction;
mod graph;
mod local_search;
mod merge;
mod round;
mod trails;

pub use cities::Cities;

use crate::costs::Cost;
use crate::state::SearchState;
use ant::{Proposal, Workspace};
use array_tour::ArrayTour;
use fasi_core::{Rng, Stop};
use graph::{Graph, Node};
use local_search::LocalSearch;
use rayon::prelude::*;
use round::Round;
use trails::Trails;

/// A colony has an ant for so many nodes, so that they seldom get in each other's way.
const NODES_FOR_EACH_ANT: usize = 32;
const LEAST_ANTS: usize = 16;

struct Colony<'a> {
    graph: &'a Graph,
    trails: Trails,
    tour: ArrayTour,
    length: Cost,
    workspaces: Vec<Workspace>,
    ants: usize,
}

/// `start` is a tour to begin from.
pub fn run(cities: Cities, start: Option<Vec<usize>>, state: &mut SearchState<'_>) {
    let graph = &Graph::new(state.instance, cities);
    let ants = (graph.nodes / NODES_FOR_EACH_ANT).max(LEAST_ANTS);
    let workspace = |_| Workspace { tour: ArrayTour::default(), search: LocalSearch::new(graph.nodes) };
    let workspaces = (0..rayon::current_num_threads().min(ants)).map(workspace).collect();
    let mut colony =
        Colony { graph, trails: Trails::new(graph), tour: ArrayTour::default(), length: 0, workspaces, ants };
    let nearest_neighbours = || {
        construction::whole_tour(graph, |node, is_open| {
            graph.candidates(node).iter().map(|(other, _)| *other).find(|other| is_open(*other))
        })
    };
    let alarm = state.alarm();
    let bound = graph.lower_bound();
    let seed = state.best.seed();
    colony.settle_on(start.map_or_else(nearest_neighbours, |order| graph.nodes_along(&order)), &alarm);
    let mut best = Vec::new();
    let mut round = Round::first(graph.nodes);
    let mut shortest = Cost::MAX;
    loop {
        if colony.length < shortest {
            shortest = colony.length;
            best = colony.tour.order.clone();
            state.offer(graph.cities_along(&best));
            round.note_record();
        }
        if shortest <= bound {
            return state.end_as_optimal();
        }
        if !state.goes_on() {
            return;
        }
        let iteration = state.best.iterations();
        if round.is_over() {
            best = merge::merge(graph, [&best, &colony.tour.order]);
            shortest = graph.length(&best);
            round = round.next();
            state.offer(graph.cities_along(&best));
            let mut rng = Rng::stream(seed, iteration, u32::MAX);
            let order =
                construction::whole_tour(graph, |node, is_open| colony.trails.choose(graph, node, is_open, &mut rng));
            colony.settle_on(order, &alarm);
        }
        let mean_edge = colony.length as f64 / state.instance.cities() as f64;
        colony.go_out((seed, iteration), round.tolerance() * mean_edge, &alarm);
        round.count(ants);
        state.count_iteration(ants);
    }
}

impl Colony<'_> {
    /// Takes a tour, and makes it a local optimum if there is time.
    fn settle_on(&mut self, order: Vec<Node>, alarm: &impl Fn() -> Option<Stop>) {
        let search = &mut self.workspaces[0].search;
        search.wake(order.iter().copied());
        self.tour = ArrayTour::new(order);
        for steps in 0u64.. {
            self.tour.forget_changes();
            if (steps % 256 == 255 && alarm().is_some()) || search.step(self.graph, &mut self.tour).is_none() {
                break;
            }
        }
        self.length = self.graph.length(&self.tour.order);
    }

    /// An ant's proposal may lengthen the tour by up to `tolerance`.
    fn go_out(&mut self, (seed, iteration): (u64, u64), tolerance: f64, alarm: &(impl Fn() -> Option<Stop> + Sync)) {
        let Colony { graph, ref trails, ref tour, ants, .. } = *self;
        let share = ants.div_ceil(self.workspaces.len());
        let send_share = |(index, workspace): (usize, &mut Workspace)| {
            workspace.tour.copy_from(tour);
            let own = (index * share..ants).take(share).take_while(|ant| ant % 64 != 63 || alarm().is_none());
            let send = |ant: usize| {
                let rng = &mut Rng::stream(seed, iteration, ant as u32);
                workspace.send_ant(graph, trails, (tolerance * f64::from(rng.f32())) as Cost, rng)
            };
            own.filter_map(send).collect::<Vec<_>>()
        };
        let mut proposals: Vec<Proposal> =
            self.workspaces.par_iter_mut().enumerate().flat_map_iter(send_share).collect();
        proposals.sort_by_key(|proposal| -proposal.gain);
        for Proposal { exchanges, gain } in proposals {
            if exchanges
                .into_iter()
                .all(|exchange| self.tour.allows(exchange).then(|| self.tour.exchange(exchange)).is_some())
            {
                self.length -= gain;
                self.tour.forget_changes();
            }
            self.tour.undo_to(0);
        }
        self.trails.reinforce(graph, &self.tour);
    }
}
