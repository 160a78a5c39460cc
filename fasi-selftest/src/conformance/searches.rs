//! What a plain search must find, and how it must fail.

use super::probes::{self, DIMS, Hazard, SMOOTH, bowl, hazards, terraces, terraces_around, usual_bounds};
use crate::algorithms::{FEW_MEMBERS, MANY_MEMBERS};
use crate::{Algorithm, Subject, same_bits};
use fasi::builtins::rastrigin;
use fasi::{Bounds, ErrorKind, Objective, Real, Stop};

/// A whole search gives the reference's bits, and a value that is its position's.
fn compare<T: Real>(
    subject: &Subject,
    algorithm: &Algorithm<T>,
    objective: Objective<'static, T>,
    members: usize,
    dims: usize,
) {
    let bounds = Bounds::uniform(dims, -5.12..=5.12);
    let budget = algorithm.budget(members, 9);
    let search = || algorithm.minimize(objective.clone(), &bounds, members).evaluations(budget).seed(0);
    let context = format!("{members} x {dims}");
    let found = subject.run_and_compare(&search, &context);
    let value = objective.evaluate(found.position(), &subject.platform).unwrap();
    assert!(same_bits(found.value(), value), "{context}: the value is not the position's");
}

/// The populations are less than a tile, one more than two runs of a sum, and several of the CPU's groups.
pub fn one_seed_in_f32(subject: &Subject) {
    subject.for_each_algorithm(&|algorithm| {
        // With one step to a unit there are few distinct values, so ties decide who leads.
        for steps in [1.0, SMOOTH] {
            for (members, dims) in [(7, 1), (7, 33), (257, 2), (1100, DIMS)] {
                compare(subject, algorithm, terraces_around(1.0, steps), members, dims);
            }
        }
        // One more than a warp.
        compare(subject, algorithm, rastrigin::objective(), 33, *algorithm.share_of(&[33, 2, 1]));
    });
}

/// So many variables do not fit a GPU's registers.
pub fn one_seed_in_f64(subject: &Subject) {
    subject.for_each_algorithm(&|algorithm| {
        for (members, dims) in [(FEW_MEMBERS, 2), (257, 33)] {
            compare(subject, algorithm, bowl::objective(-6.0), members, dims);
        }
    });
}

/// Bounds that `f32` cannot hold, a fixed variable, and ranges wide enough to overflow.
pub fn bounds(subject: &Subject) {
    let bounds = Bounds::new([0.1..=0.7, -0.3..=-0.1, 2.5..=2.5, -3e38..=3e38, -1e300..=1e300]);
    let widest = 3e38f32.next_down();
    let fence = [[0.1, 0.7], [(-0.3f32).next_up(), -0.1], [2.5, 2.5], [-widest, widest], [f32::MIN, f32::MAX]];
    subject.for_each_algorithm(&|algorithm| {
        // With negative steps, the value falls towards the walls.
        let search = algorithm.minimize(terraces::objective(&[0.0], -0.25, &fence), &bounds, FEW_MEMBERS);
        let found = search.evaluations(1200).seed(2).run(&subject.platform).unwrap();
        assert_eq!(found.position()[2], 2.5);
    });
}

/// NaN in half the box does no harm.
pub fn nan_in_half_the_box(subject: &Subject) {
    subject.for_each_algorithm(&|algorithm| {
        let search = algorithm.minimize(bowl::objective(0.0), &Bounds::uniform(2, -9.0..=9.0), FEW_MEMBERS);
        let found = search.iterations(300).target(algorithm.tolerance).seed(3).run(&subject.platform).unwrap();
        assert!(found.stop() == Stop::Target && found.value() <= algorithm.tolerance, "{found:?}");
    });
}

pub fn nothing_found(subject: &Subject) {
    subject.for_each_algorithm(&|algorithm| {
        for centre in [f32::NAN, f32::INFINITY] {
            for members in [FEW_MEMBERS, MANY_MEMBERS] {
                let search = algorithm.minimize(terraces_around(centre, 1.0), &usual_bounds(), members);
                let error = search.iterations(3).seed(3).run(&subject.platform).unwrap_err();
                assert_eq!(error.kind(), ErrorKind::NothingFound, "{error}");
            }
        }
    });
}

/// What would panic or hang in Rust ends the search with its source line.
pub fn failures(subject: &Subject) {
    let failures = [
        (Hazard::Index, "index out of range"),
        (Hazard::Division, "division by zero"),
        (Hazard::Unwrap, "nothing is small"),
        (Hazard::EndlessLoop, "step cap"),
    ];
    let bounds = Bounds::uniform(DIMS, 1.0..=2.9);
    subject.for_each_algorithm(&|algorithm| {
        for (line, (hazard, cause)) in (probes::FAILURE_LINE..).zip(failures) {
            let search = algorithm.minimize(hazards::objective(hazard), &bounds, algorithm.few_or_many());
            let error = search.iterations(3).step_cap(100).seed(4).run(&subject.platform).unwrap_err();
            let message = error.to_string();
            assert_eq!(error.kind(), ErrorKind::Objective, "{message}");
            assert!(message.starts_with(&format!("{}:{line}:", probes::FILE)) && message.contains(cause), "{message}");
        }
    });
}

/// Padding lanes and masked lanes run code that would fail for them.
pub fn idle_lanes(subject: &Subject) {
    let bounds = Bounds::uniform(DIMS, 1.0..=9.0);
    subject.for_each_algorithm(&|algorithm| {
        let search = algorithm.minimize(hazards::objective(Hazard::Guarded), &bounds, algorithm.few_or_many());
        let found = search.iterations(5).step_cap(100).seed(5).run(&subject.platform).unwrap();
        assert_eq!(found.value(), hazards(found.position(), Hazard::Guarded));
    });
}
