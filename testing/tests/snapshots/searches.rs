//! The results of whole searches. Each number is printed in the shortest form that gives back its bits.
//!
//! Host algorithms are left out, because they use the system's maths library.

use crate::compare::assert_snapshots;
use crate::objectives::{LEVELS, TIMES, decay, noisy_bowl, shelf_bounds, shelves, sphere};
use fasi::prelude::*;
use fasi::{Algorithm, Real, Search};

fn outcome<T: Real>(search: Search<'_, T>, algorithm: impl Algorithm) -> String {
    let found = search.algorithm(algorithm).population(20).seed(7).run(&Cpu::default()).unwrap();
    format!(
        "{:?} at {:?}; {} evaluations, {} iterations, {:?}",
        found.value(),
        found.position(),
        found.evaluations(),
        found.iterations(),
        found.stop()
    )
}

/// A line for each kind of search. Between them they also end in each way that repeats.
fn outcomes(name: &str, algorithm: impl Algorithm + Copy) -> String {
    let ball = || fasi::minimize(sphere::objective(), Bounds::uniform(3, -4.0..=5.0));
    let fit = || decay::objective(&TIMES, &LEVELS);
    let rates = || Bounds::new([1.0..=9.0, 0.01..=10.0]);
    let noisy = || fasi::minimize(noisy_bowl::objective(), Bounds::uniform(2, -3.0..=3.0));
    let lines = [
        ("plain", outcome(ball().iterations(12), algorithm)),
        ("budget", outcome(fasi::minimize(fit(), rates()).evaluations(333), algorithm)),
        ("target", outcome(ball().iterations(60).target(0.05), algorithm)),
        ("stall", outcome(ball().iterations(60).stall(2), algorithm)),
        ("maximised", outcome(fasi::maximize(fit(), rates()).iterations(1), algorithm)),
        ("scaled", outcome(fasi::minimize(fit(), rates().integer(0).log(1)).iterations(12), algorithm)),
        ("constrained", outcome(fasi::maximize(shelves::objective(), shelf_bounds()).iterations(12), algorithm)),
        ("noisy", outcome(noisy().noisy(8).evaluations(1500), algorithm)),
        ("start", outcome(ball().start(&[1.0, 2.0, -1.0], 0.1).iterations(12), algorithm)),
        ("start_at", outcome(ball().start_at(&[3.0, 3.0, 3.0]).start_at(&[0.5, 1.0, -0.5]).iterations(12), algorithm)),
    ];
    lines.iter().map(|(kind, outcome)| format!("{name} {kind}: {outcome}\n")).collect()
}

#[test]
fn every_swarm_algorithm_keeps_its_bits() {
    let soma = |migration| Soma::default().migration(migration);
    let all = [
        outcomes("qpso", Qpso::default()),
        outcomes("pso", Pso::default()),
        outcomes("pso-ring", Pso::default().topology(Topology::Ring)),
        outcomes("de", De::default()),
        outcomes("ga", Ga::default()),
        outcomes("soma", soma(Migration::AllToOne)),
        outcomes("soma-all-to-rand", soma(Migration::AllToRand)),
        outcomes("soma-all-to-all", soma(Migration::AllToAll)),
    ];

    assert_snapshots("searches", [("swarms.txt".to_owned(), all.join("\n"))]);
}
