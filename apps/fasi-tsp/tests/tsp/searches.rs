use crate::assert_is_a_tour;
use fasi_core::{Rng, Stop};
use fasi_cpu::Cpu;
use fasi_tsp::checks::scattered;
use fasi_tsp::{AntSystem, Instance, Roulette, Search, shortest};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

fn random_matrix(cities: usize, is_symmetric: bool, seed: u64) -> Instance {
    let entry = |a: usize, b: usize| {
        let (a, b) = if is_symmetric { (a.min(b), a.max(b)) } else { (a, b) };
        Rng::stream(seed, a as u64, b as u32).below(1000)
    };
    Instance::from_matrix(&(0..cities).map(|a| (0..cities).map(|b| entry(a, b)).collect()).collect::<Vec<Vec<u32>>>())
        .unwrap()
}

fn held_karp(instance: &Instance) -> f64 {
    let cities = instance.cities();
    let mut best = vec![vec![f64::INFINITY; cities]; 1 << cities];
    best[1][0] = 0.0;
    for (set, last) in (1..1 << cities).flat_map(|set| (0..cities).map(move |last| (set, last))) {
        for next in (0..cities).filter(|next| set >> next & 1 == 0) {
            let length = best[set][last] + instance.distance(last, next);
            best[set | 1 << next][next] = length.min(best[set | 1 << next][next]);
        }
    }
    (0..cities).map(|last| best[(1 << cities) - 1][last] + instance.distance(last, 0)).fold(f64::INFINITY, f64::min)
}

fn solve(search: Search<'_>) -> fasi_tsp::Tour {
    search.seed(1).run(&Cpu::default()).unwrap()
}

#[test]
fn small_instances_get_the_exact_optimum() {
    for seed in 0..40 {
        let instance = random_matrix(4 + seed as usize % 10, seed % 3 == 0, seed);
        let tour = solve(shortest(&instance).iterations(200));
        assert_is_a_tour(&instance, &tour);
        assert_eq!(tour.length(), held_karp(&instance), "seed {seed}");
    }
}

#[test]
fn a_seed_repeats_on_any_number_of_threads() {
    let systems = [AntSystem::default(), AntSystem::default().candidates(0).roulette(Roulette::Independent)];
    for instance in [scattered(700, 1), random_matrix(90, false, 2)] {
        for system in systems.map(|system| Some(system.ants(30))).into_iter().chain([None]) {
            let [one, others @ ..] = [1, 2, 5].map(|threads| {
                let search = shortest(&instance).seed(3).iterations(if system.is_some() { 4 } else { 150 });
                system.into_iter().fold(search, Search::ant_system).run(&Cpu::default().threads(threads)).unwrap()
            });
            assert_is_a_tour(&instance, &one);
            assert!(others.iter().all(|other| other.order() == one.order()), "{system:?}");
        }
    }
}

#[test]
fn trivial_instances_end_at_once_with_a_proof() {
    let few = (1..=4).map(|cities| scattered(cities, 1));
    let coincident = Instance::from_points(&[[2.0, 3.0]; 5000]).unwrap();
    let in_three_places = Instance::from_points(&[[0.0, 0.0], [1.0, 5.0], [4.0, 1.0]].repeat(500)).unwrap();
    for instance in few.chain([coincident, in_three_places, Instance::from_matrix(&[[7; 60]; 60]).unwrap()]) {
        for search in [shortest(&instance), shortest(&instance).ant_system(AntSystem::default())] {
            let tour = solve(search);
            assert_is_a_tour(&instance, &tour);
            assert_eq!((tour.stop(), tour.iterations()), (Stop::Converged, 0));
        }
    }
}

#[test]
fn fixed_edges_are_kept() {
    for mut instance in [scattered(7, 1), scattered(80, 2), random_matrix(7, false, 3), random_matrix(50, false, 4)] {
        let edges = [[0, 5], [5, 2], [6, 3]];
        edges.iter().for_each(|&[from, to]| instance.fix_edge(from, to).unwrap());
        assert!(instance.clone().fix_edge(2, 0).is_err() && instance.clone().fix_edge(5, 1).is_err());
        let tour = solve(shortest(&instance).iterations(100));
        assert_is_a_tour(&instance, &tour);
        let round = [tour.order(), &[0]].concat();
        let takes = |edge: [usize; 2]| round.windows(2).any(|step| step == edge);
        assert!(
            edges.iter().all(|&[from, to]| takes([from, to]) || instance.is_symmetric() && takes([to, from])),
            "{round:?}"
        );
    }
}

#[test]
fn a_missing_edge_is_avoided() {
    let entry = |a: usize, b: usize| {
        if [1, 7, 11].contains(&((b + 30 - a) % 30)) { (a * b % 13) as f64 } else { f64::INFINITY }
    };
    let rows: Vec<Vec<f64>> = (0..30).map(|a| (0..30).map(|b| entry(a, b)).collect()).collect();
    assert!(solve(shortest(&Instance::from_matrix(&rows).unwrap()).iterations(300)).length().is_finite());
}

#[test]
fn pheromone_shortens_the_tours_of_ant_system() {
    let instance = scattered(100, 5);
    let [blind, usual] =
        [0.0, 1.0].map(|alpha| solve(shortest(&instance).ant_system(AntSystem::default().alpha(alpha)).iterations(40)));
    assert!(usual.length() < 0.8 * blind.length());
}

#[test]
fn an_interrupted_search_has_a_tour() {
    let instance = scattered(3000, 1);
    let tour = solve(shortest(&instance).interrupt_with(Arc::new(AtomicBool::new(true))));
    assert_is_a_tour(&instance, &tour);
    assert_eq!(tour.stop(), Stop::Interrupted);
}
