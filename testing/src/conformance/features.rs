//! What a search may ask for beyond a plain minimum.

use super::{assert_same, probes};
use crate::grey_wolf::pack::grey_wolf;
use crate::reference::reference_for;
use fasi::builtins::{rastrigin, sphere};
use fasi::prelude::*;
use fasi::{ErrorKind, Objective, Platform, Real, Search};
use fasi_core::platform::Reads;

#[fasi::fitness]
mod models {
    pub fn batch_profit(x: &[f64]) -> (f64, [f64; 2]) {
        assert!(x[0] == x[0].round() && x[1] >= 1e-6);
        (x[0] * x[2] - (x[1].ln() + 7.0).powi(2), [x[0] + x[2] - 9.5, 0.5 - x[2]])
    }

    pub fn shaky(x: &[f32], noise: f32, rng: &mut fasi::Rng) -> f32 {
        x[0] * x[0] + noise * (rng.f32() - 0.5)
    }

    pub fn two_homes(x: &[f32]) -> [f32; 2] {
        [x[0] * x[0] + x[1] * x[1], (x[0] - 1.0).powi(2) + x[1] * x[1]]
    }
}

type Choice<T> = fn(Search<'static, T>) -> Search<'static, T>;

/// Each with whether it reads every member's best, which a platform may refuse.
fn algorithms<T: Real>() -> [(&'static str, Choice<T>, bool); 6] {
    [
        ("pso", |search| search.algorithm(Pso::default()), false),
        ("grey wolf", |search| search.algorithm(grey_wolf(2.0)), false),
        ("de", |search| search.algorithm(De::default()), true),
        ("ga", |search| search.algorithm(Ga::default()), true),
        ("auto", |search| search.algorithm(Auto::default()), false),
        ("cma-es", |search| search.algorithm(CmaEs::default()), false),
    ]
}

/// DE, the GA, a user's own algorithm, and the host algorithms.
pub fn further_algorithms_give_the_reference_bits<P: Platform>(platform: &P) {
    fn compare<T: Real>(platform: &impl Platform, objective: &Objective<'static, T>, population: usize) {
        for (name, choose, reads_everyone) in algorithms() {
            let search = fasi::minimize(objective.clone(), Bounds::uniform(3, -5.0..=5.0));
            let [ours, reference] = [search, fasi::minimize(objective.clone(), Bounds::uniform(3, -5.0..=5.0))]
                .map(|search| choose(search).population(population).evaluations(9 * population as u64 + 5).seed(0));
            let found = ours.run(platform);
            if reads_everyone && !platform.provides(Reads::Everyone) {
                let error = found.unwrap_err();
                assert!(error.kind() == ErrorKind::InvalidInput && error.to_string().contains("DE, the GA"), "{error}");
                continue;
            }
            let context = format!("{name}, {population} members");
            assert_same(&found.unwrap(), &reference.run(&reference_for(platform)).unwrap(), &context);
        }
    }
    compare(platform, &probes::terraces::objective(), 7);
    compare(platform, &probes::terraces::objective(), 300);
    compare(platform, &probes::shifted_wave::objective(0.7), 33);

    let hunt = fasi::minimize(sphere::objective(), Bounds::uniform(3, -5.0..=9.0)).algorithm(grey_wolf(2.0));
    assert!(hunt.population(33).iterations(60).seed(1).run(platform).unwrap().value() < 1e-8);

    let search = || fasi::minimize(models::two_homes::objective(), Bounds::uniform(2, -2.0..=2.0));
    let [ours, reference] = [(); 2].map(|()| search().algorithm(Nsga2::default()).iterations(9).seed(1));
    let found = ours.run(platform).unwrap();
    assert!(found.front().len() > 20 && found.front() == reference.run(&reference_for(platform)).unwrap().front());
}

/// A maximum over an integer and a log-scaled variable, under constraints.
pub fn scales_and_constraints_give_the_reference_bits<P: Platform>(platform: &P) {
    let bounds = Bounds::new([0.5..=12.5, 1e-6..=1.0, 0.0..=9.0]).integer(0).log(1);
    for (name, choose, _) in [algorithms()[0], algorithms()[4]] {
        let search = || choose(fasi::maximize(models::batch_profit::objective(), bounds.clone()));
        let [ours, reference] = [(); 2].map(|()| search().population(40).iterations(40).seed(2));
        let found = ours.run(platform).unwrap();
        assert!(found.is_feasible() && found.value() > 21.5, "{name}: {found:?}");
        assert_same(&found, &reference.run(&reference_for(platform)).unwrap(), name);
    }
}

/// An FPGA keeps its swarm to itself, and says so.
pub fn a_checkpoint_goes_on_with_the_same_bits<P: Platform>(platform: &P) {
    let folder = tempfile::tempdir().unwrap();
    for (population, (name, choose, _)) in
        [20, 300].into_iter().flat_map(|members| algorithms().map(|each| (members, each))).take(10)
    {
        let search = |iterations| {
            let search = choose(fasi::minimize(rastrigin::objective(), Bounds::uniform(3, -5.0..=5.0)));
            search.population(population).horizon(9).iterations(iterations).seed(3)
        };
        let checkpoint = Checkpoint::new(folder.path().join(format!("{name} {population}")));
        let begun = search(4).checkpoint(checkpoint.clone()).run(platform);
        if platform.is_fixed_function() {
            return assert!(begun.unwrap_err().to_string().contains("checkpoint"));
        }
        assert_eq!(begun.unwrap().iterations(), 4);
        let whole = search(9).run(&reference_for(platform)).unwrap();
        assert_same(
            &search(9).checkpoint(checkpoint).run(platform).unwrap(),
            &whole,
            &format!("{name}, {population} members"),
        );
    }
}

/// Alone and in a batch. Told to ignore the noise, a swarm draws in its own kernel and nowhere else.
pub fn a_random_objective_gets_a_mean_and_the_reference_bits<P: Platform>(platform: &P) {
    for (name, choose, _) in [algorithms()[0], algorithms()[4]] {
        let search = || {
            let search = fasi::minimize(models::shaky::objective(2.0), Bounds::new([-3.0..=3.0]));
            choose(search).population(20).iterations(10).seed(1)
        };
        let found = search().run(platform).unwrap();
        let bias = f64::from(found.value() - found.position()[0].powi(2));
        assert!(bias.abs() < 4.0 * found.standard_error().unwrap(), "{name}: {found:?}");
        assert_same(&found, &search().run(&reference_for(platform)).unwrap(), name);
        let batch = search().run_batch([BatchRun::default(), BatchRun::default()], platform).unwrap();
        assert_same(batch[1].as_ref().unwrap(), &found, name);

        let batch = search().ignore_noise().run_batch([BatchRun::default()], platform).unwrap();
        let lucky = batch[0].as_ref().unwrap();
        assert!(lucky.value() < -0.7 && lucky.standard_error().is_none(), "{name}: {lucky:?}");
        assert_same(lucky, &search().ignore_noise().run(&reference_for(platform)).unwrap(), name);
    }
}
