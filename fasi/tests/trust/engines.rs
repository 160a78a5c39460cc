//! Every engine takes a search along the same course, and the result names the one that did.

use crate::outcome;
use fasi::prelude::*;
use fasi::{Engine, InstructionSet, Lbfgs, Search};

const ENGINES: [Engine; 4] = [Engine::Fastest, Engine::Macro, Engine::Jit, Engine::Interpreter];

#[fasi::fitness]
mod models {
    pub fn tank(x: &[f64; 3]) -> (f64, [f64; 1]) {
        (x[0] * x[1].ln() - (x[2] - 1.5).powi(2), [x[0] + x[1] - 20.0])
    }

    pub fn decay(p: &[f64; 2], ts: &[f64]) -> f64 {
        ts.iter().map(|t| (p[0] * (-p[1] * t).exp() - 3.0 / (1.0 + t)).powi(2)).sum()
    }

    /// It fails only near its minimum, which no first batch comes close to.
    pub fn pitfall(x: &[f64; 2]) -> f64 {
        let distance = (x[0] - 7.0).abs() + (x[1] - 2.0).abs();
        assert!(distance > 1e-4, "too near");
        distance
    }
}

fn on(engine: Engine) -> Cpu {
    Cpu::default().threads(1).engine(engine)
}

fn assert_alike<'a>(search: impl Fn() -> Search<'a, f64>) {
    let defined = search().run(&on(Engine::Reference)).unwrap();
    for engine in ENGINES {
        assert_eq!(outcome(&search().run(&on(engine)).unwrap()), outcome(&defined), "{engine}");
    }
}

/// The populations fill the widest lanes, leave a tile over, and leave part of one. The budget cuts the last iteration short.
#[test]
fn a_fused_trial_decodes_ranks_and_keeps_as_the_stages_do() {
    let bounds = Bounds::new([1.0..=15.0, 0.1..=100.0, -4.0..=4.0]).integer(0).log(1);
    for (name, choose) in
        crate::algorithms().into_iter().filter(|(name, _)| ["qpso", "pso-ring", "de", "soma"].contains(name))
    {
        println!("{name}");
        for population in [5, 64, 83] {
            let search = || fasi::maximize(models::tank::objective(), bounds.clone()).population(population);
            assert_alike(|| choose(search()).evaluations(2500).history().seed(2));
        }
    }
}

#[test]
fn a_lone_descent_adds_its_terms_in_order() {
    for rows in [3, 16, 101] {
        let ts = Vec::from_iter((0..rows).map(|row| f64::from(row) / 9.0));
        let search = || fasi::minimize(models::decay::objective(&ts), Bounds::uniform(2, 0.0..=5.0));
        assert_alike(|| search().algorithm(Lbfgs::default()).evaluations(40).seed(1));
    }
}

#[test]
fn a_failure_within_a_fused_trial_names_the_users_point() {
    let bounds = Bounds::new([1.0..=900.0, 0.0..=5.0]).log(0);
    let search =
        || fasi::minimize(models::pitfall::objective(), bounds.clone()).algorithm(Qpso::default()).population(12);
    let messages = ENGINES.map(|engine| search().seed(1).run(&on(engine)).unwrap_err().to_string());
    assert!(messages[0].contains("too near") && messages.iter().all(|message| *message == messages[0]), "{messages:?}");
}

#[test]
fn a_result_names_its_engine() {
    let ts = [0.0, 1.0, 2.0];
    let search = || fasi::minimize(models::decay::objective(&ts), Bounds::uniform(2, 0.0..=5.0)).evaluations(200);
    let engine_of = |search: Search<'_, f64>, cpu: Cpu| search.run(&cpu).unwrap().engine();
    let has_lanes = InstructionSet::available().count() > 1;
    let compiled = |engine| Some(if has_lanes { engine } else { Engine::Interpreter });
    let swarm = || search().algorithm(Qpso::default());
    assert_eq!(engine_of(swarm(), on(Engine::Fastest)), compiled(Engine::Jit));
    assert_eq!(engine_of(swarm(), on(Engine::Macro)), compiled(Engine::Macro));
    assert_eq!(engine_of(search(), on(Engine::Jit)), compiled(Engine::Jit));
    // Derivatives are compiled only for a search that is long enough to gain by it.
    assert_eq!(engine_of(search().evaluations(5), on(Engine::Fastest)), Some(Engine::Interpreter));
    assert_eq!(engine_of(search().evaluations(20_000), on(Engine::Fastest)), compiled(Engine::Jit));
    // The macro makes no code for derivatives.
    assert_eq!(engine_of(search(), on(Engine::Macro)), Some(Engine::Interpreter));
    let portable = on(Engine::Jit).instruction_set(InstructionSet::Portable);
    assert_eq!(engine_of(swarm(), portable), Some(Engine::Interpreter));
    let closure = fasi::minimize(fasi::from_fn(|x: &[f64]| x[0]), Bounds::uniform(1, 0.0..=1.0));
    assert_eq!(engine_of(closure, on(Engine::Fastest)), None);
}
