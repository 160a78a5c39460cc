//! The simplex method finds local minima. The other files here hold it to what every algorithm must do.

use crate::run;
use fasi::prelude::*;

#[fasi::fitness]
mod problems {
    pub fn valley(x: &[f64]) -> f64 {
        x.windows(2).map(|pair| 100.0 * (pair[1] - pair[0] * pair[0]).powi(2) + (1.0 - pair[0]).powi(2)).sum()
    }

    pub fn in_a_disc(x: &[f64]) -> (f64, [f64; 1]) {
        (x[0] + x[1], [x[0] * x[0] + x[1] * x[1] - 2.0])
    }

    pub fn two_wells(x: &[f64]) -> f64 {
        (x[0] * x[0] - 1.0).powi(2) + 0.3 * x[0]
    }
}

#[test]
fn it_follows_a_curved_valley_and_stops_by_itself() {
    for (dims, seed) in [2, 3].into_iter().flat_map(|dims| (0..5).map(move |seed| (dims, seed))) {
        let search = fasi::minimize(problems::valley::objective(), Bounds::uniform(dims, -5.0..=5.0));
        let found = run(search.algorithm(NelderMead::default()).seed(seed));
        assert!(found.value() < 1e-20 && found.stop() == Stop::Converged, "{found:?}");
        assert!(found.evaluations() < 1000 * dims as u64, "{found:?}");
    }
}

#[test]
fn it_finds_a_maximum_on_a_constraint() {
    let search = fasi::maximize(problems::in_a_disc::objective(), Bounds::uniform(2, -5.0..=5.0));
    let found = run(search.algorithm(NelderMead::default()).seed(1));
    assert!(found.is_feasible() && (found.value() - 2.0).abs() < 1e-3, "{found:?}");
}

#[test]
fn it_does_not_take_a_wall_for_a_minimum_that_is_close_to_it() {
    for seed in 0..20 {
        let found = run(crate::in_bowl(3, [-5.0, 5.0], 0.998).algorithm(NelderMead::default()).seed(seed));
        assert!(found.value() < 1e-20 && found.stop() == Stop::Converged, "{found:?}");
    }
}

#[test]
fn it_leaves_a_wall_along_a_narrow_valley() {
    for seed in 0..20 {
        let search = fasi::minimize(problems::valley::objective(), Bounds::uniform(2, -5.0..=1.001));
        let found = run(search.algorithm(NelderMead::default()).seed(seed));
        assert!(found.value() < 1e-20, "{found:?}");
    }
}

#[test]
fn it_claims_no_minimum_among_integers_or_under_a_constraint() {
    let bounds = || Bounds::uniform(2, -5.0..=5.0);
    let stepped = fasi::minimize(problems::valley::objective(), bounds().integer(0));
    for search in [stepped, fasi::minimize(problems::in_a_disc::objective(), bounds())] {
        assert_eq!(run(search.algorithm(NelderMead::default()).seed(24)).stop(), Stop::Effort);
    }
}

#[test]
fn it_stays_in_the_basin_of_its_start_unless_it_has_a_budget_to_spend() {
    let search = || {
        let search = fasi::minimize(problems::two_wells::objective(), Bounds::new([-2.0..=2.0]));
        search.algorithm(NelderMead::default()).start_at(&[0.8]).seed(1)
    };
    assert!(run(search()).position()[0] > 0.9);
    assert!(run(search().evaluations(3000)).position()[0] < -1.0);
}
