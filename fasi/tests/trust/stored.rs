//! Checkpoints as releases wrote them. Each must open for ever, so a sample is never changed: a new version adds a folder.

use fasi::Search;
use fasi::prelude::*;
use std::path::Path;

const SEED: u64 = 77;
const SAVED_AT: u64 = 40;

#[fasi::fitness]
mod problems {
    pub fn valley(x: &[f64]) -> f64 {
        x.windows(2).map(|pair| 100.0 * (pair[1] - pair[0] * pair[0]).powi(2) + (1.0 - pair[0]).powi(2)).sum()
    }

    pub fn fenced(x: &[f64]) -> (f64, [f64; 1]) {
        (valley(x), [x[0] + x[1] - 1.5])
    }

    pub fn shaky(x: &[f64], rng: &mut fasi::Rng) -> f64 {
        x[0] * x[0] + x[1] * x[1] + 2.0 * rng.f64() - 1.0
    }

    pub fn torn(x: &[f64]) -> [f64; 2] {
        [valley(x), x[0] * x[0]]
    }
}

fn search(name: &str) -> Search<'static, f64> {
    let (bounds, valley) = (Bounds::uniform(3, -2.0..=2.0), problems::valley::objective());
    match name {
        "qpso" => fasi::minimize(valley, bounds).algorithm(Qpso::default()).population(8).horizon(400),
        "pso" => {
            fasi::minimize(problems::fenced::objective(), bounds.integer(2)).algorithm(Pso::default()).population(8)
        }
        "de" => fasi::minimize(valley, bounds).algorithm(De::default()).population(8),
        "cma-es" => fasi::minimize(valley, bounds).algorithm(CmaEs::default()),
        "nsga2" => fasi::minimize(problems::torn::objective(), bounds).population(8),
        _ => fasi::minimize(valley, bounds),
    }
    .history()
}

#[test]
fn the_checkpoints_of_version_1_open_and_go_on() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["qpso", "pso", "de", "cma-es", "nsga2", "auto"] {
        let sample =
            Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/trust/stored/1").join(name).with_extension("ckpt");
        std::fs::copy(sample, folder.path().join(name)).unwrap();
        let resume = |iterations| {
            search(name)
                .iterations(iterations)
                .checkpoint(Checkpoint::new(folder.path().join(name)))
                .run(&Cpu::default())
                .unwrap()
        };
        let (stored, continued) = (resume(SAVED_AT), resume(10 * SAVED_AT));
        assert_eq!((stored.seed(), stored.iterations()), (SEED, SAVED_AT), "{name}");
        assert_eq!(stored.value(), problems::valley(stored.position()), "{name}");
        assert!(stored.history().len() > 1 && continued.history().starts_with(stored.history()), "{name}");
        assert!(continued.evaluations() > stored.evaluations() && continued.value() <= stored.value(), "{name}");
    }
}

/// These searches trusted their draws.
#[test]
fn a_random_objective_of_version_1_goes_on_as_noisy_or_as_it_began() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["lucky-qpso", "lucky-auto"] {
        let search = || {
            let search = fasi::minimize(problems::shaky::objective(), Bounds::uniform(2, -2.0..=2.0));
            if name == "lucky-qpso" { search.algorithm(Qpso::default()).population(8).horizon(400) } else { search }
        };
        let resume = |search: Search<'_, f64>| {
            let sample = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/trust/stored/1/{name}.ckpt"));
            std::fs::copy(sample, folder.path().join(name)).unwrap();
            search.checkpoint(Checkpoint::new(folder.path().join(name))).run(&Cpu::default()).unwrap()
        };
        let stored = resume(search().ignore_noise().iterations(0));
        assert!(stored.iterations() == SAVED_AT && stored.seed() == SEED && stored.value() < -0.8, "{name}");
        for iterations in [SAVED_AT, 10 * SAVED_AT] {
            let found = resume(search().iterations(iterations));
            let truth: f64 = found.position().iter().map(|x| x * x).sum();
            assert_eq!((found.iterations(), found.seed()), (iterations, SEED), "{name}");
            assert!((found.value() - truth).abs() < 4.0 * found.standard_error().unwrap(), "{name}: {found:?}");
        }
    }
}
