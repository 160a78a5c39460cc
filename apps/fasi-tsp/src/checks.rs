//! Checks of the device kernels, for the tests and for `fasi selftest`. Each panics if the device fails it.

use crate::ant_system::{ColonySetup, DeviceColony};
use crate::{AntSystem, Instance, Roulette};
use fasi_core::Rng;
use fasi_device::Accelerator;

const BINS: usize = 40;
/// With 39 degrees of freedom, chance passes this once in a million times.
const CRITICAL: f64 = 96.0;

/// Every form of the kernels, by name.
pub fn variants() -> Vec<(String, AntSystem)> {
    let mut all = Vec::new();
    for (name, roulette) in [("SS", Roulette::ScanStencil), ("I", Roulette::Independent)] {
        for (width, (deposit, is_fused)) in
            [32, 64].into_iter().flat_map(|width| [("fused", true), ("apart", false)].map(|form| (width, form)))
        {
            all.push((
                format!("{name}-roulette {width} {deposit}"),
                AntSystem::default().roulette(roulette).width(width).fused(is_fused),
            ));
        }
    }
    all
}

/// Cities all over a square.
pub fn scattered(cities: usize, seed: u64) -> Instance {
    let mut rng = Rng::new(seed);
    Instance::from_points(&(0..cities).map(|_| [rng.f64(), rng.f64()]).collect::<Vec<_>>()).expect("they are finite")
}

/// Tours are permutations of their length, and leave just the pheromone that they should.
pub fn tours_and_deposits_are_right(device: &Accelerator, cities: usize) {
    let mut rng = Rng::new(2);
    let one_way = Instance::from_matrix(
        &(0..cities).map(|_| (0..cities).map(|_| rng.below(99)).collect()).collect::<Vec<Vec<u32>>>(),
    )
    .unwrap();
    let planar = scattered(cities, 1);
    for ((name, settings), instance) in variants().into_iter().zip([&planar, &one_way, &one_way].into_iter().cycle()) {
        check_iteration(
            device,
            &name,
            settings.ants(3).alpha(if instance.is_symmetric() { 1.0 } else { 1.5 }),
            instance,
        );
    }
}

/// The same where a thread's visited bits take more than a word.
pub fn a_long_tour_is_right(device: &Accelerator) {
    check_iteration(device, "1030 cities", AntSystem::default().ants(1), &scattered(1030, 3));
}

fn check_iteration(device: &Accelerator, name: &str, settings: AntSystem, instance: &Instance) {
    let setup = ColonySetup::new(settings, instance);
    let cities = instance.cities();
    let (tours, lengths, pheromone) =
        DeviceColony::new(&setup, device).and_then(|mut colony| colony.observe(3)).unwrap();
    let mut expected = vec![0.5; cities * cities];
    for (tour, length) in tours.chunks(cities).zip(lengths) {
        assert!((0..cities as u32).all(|city| tour.contains(&city)), "{name}: {tour:?} leaves a city out");
        let edges = || (0..cities).map(|step| [tour[step], tour[(step + 1) % cities]].map(|city| city as usize));
        assert_eq!(length, edges().map(|[from, to]| u64::from(setup.costs[from * cities + to])).sum::<u64>(), "{name}");
        for [from, to] in edges().chain(edges().filter(|_| setup.is_symmetric).map(|[from, to]| [to, from])) {
            expected[from * cities + to] += setup.usual_length / length as f32 / setup.ants as f32;
        }
    }
    let is_right = pheromone.iter().zip(expected).all(|(level, expected)| (level - expected).abs() < 1e-5);
    assert!(is_right, "{name}: the pheromone is wrong");
}

/// Pheromone shortens the tours, and the order of the atomics changes nothing.
pub fn ants_learn_and_repeat(device: &Accelerator) {
    let instance = scattered(40, 7);
    let after = |settings: AntSystem| {
        crate::shortest(&instance).ant_system(settings.ants(16)).iterations(25).seed(1).run(device).unwrap()
    };
    let fused = after(AntSystem::default());
    let apart = after(AntSystem::default().fused(false));
    assert_eq!(fused.order(), apart.order());
    assert!(fused.length() < 0.85 * after(AntSystem::default().alpha(0.0)).length(), "the pheromone does not help");
}

/// Where each draw of each ant fell in the exact distribution of that step, which is uniform if the roulette is right.
fn chi_square(device: &Accelerator, settings: AntSystem, cities: usize, draws: usize) -> f64 {
    let setup = ColonySetup::new(settings.ants(draws.div_ceil(cities)), &scattered(cities, 4));
    let (tours, ..) = DeviceColony::new(&setup, device).and_then(|mut colony| colony.observe(5)).unwrap();
    let mut counts = [0.0; BINS];
    let mut rng = Rng::new(6);
    for rest in tours.chunks(cities).flat_map(|tour| (0..cities - 1).map(move |step| &tour[step..])) {
        // In order of weight, a bias towards heavy cities or light ones shows at the ends.
        let key = |city: &u32| (f64::from(setup.closeness[rest[0] as usize * cities + *city as usize]), *city);
        let chosen = key(&rest[1]);
        let open = rest[1..].iter().map(key);
        let below: f64 = open.clone().filter(|other| *other < chosen).map(|(weight, _)| weight).sum();
        let share = (below + rng.f64() * chosen.0) / open.map(|(weight, _)| weight).sum::<f64>();
        counts[(share * BINS as f64) as usize % BINS] += 1.0;
    }
    let expected = counts.iter().sum::<f64>() / BINS as f64;
    counts.iter().map(|count| (count - expected).powi(2) / expected).sum()
}

/// SS-Roulette passes a chi-square test of this many draws, which I-Roulette fails.
pub fn roulette_is_exact(device: &Accelerator, cities: usize, draws: usize) {
    for width in [32, 64] {
        let statistic = chi_square(device, AntSystem::default().width(width), cities, draws);
        assert!(statistic < CRITICAL, "SS-Roulette on {width} threads has a chi-square of {statistic}");
    }
    assert!(
        chi_square(device, AntSystem::default().roulette(Roulette::Independent), cities, draws) > CRITICAL,
        "the test cannot tell I-Roulette from the exact one"
    );
}
