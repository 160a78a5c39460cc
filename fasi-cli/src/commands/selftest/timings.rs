//! What `fasi selftest` measures.

use crate::failure::Failure;
use crate::platform::ChosenPlatform;
use fasi::builtins::rastrigin;
use fasi::{Algorithm, BatchRun, Bounds, Knobs, Pso, Qpso};
use fasi_routing::{Preset, Router};
use fasi_selftest::Precision;
use fasi_selftest::descents::{problems, readings};
use fasi_tsp::AntSystem;
use std::time::{Duration, Instant};

/// The population and the number of variables of each swarm that is timed.
const SHAPES: [(usize, usize); 9] = [
    (48_000, 4),
    (1024, 32),
    (64, 10),
    (4096, 1000),
    (2100, 100),
    (65_536, 32),
    (65_536, 100),
    (1 << 20, 32),
    (1 << 24, 4),
];
const ITERATIONS: u64 = 1000;
/// A measurement is repeated so often, but not once it has taken this long. One search of it stops then too.
const REPEATS: usize = 3;
const LONGEST: Duration = Duration::from_millis(400);
/// The default search begins with few descents, and needs this long to reach its full number.
const LONGEST_DESCENDING: Duration = Duration::from_secs(2);
const ATOMS: usize = 38;
const FITS: u32 = 256;
/// The published timings of Ant System use this many cities, so ours can be compared with them.
const CITIES: usize = 1002;

type Speed = Result<f64, Failure>;

/// Something whose speed can be measured on any platform. More is always better.
pub struct Timing {
    pub name: String,
    pub unit: &'static str,
    pub precision: Precision,
    pub measure: Box<dyn Fn(&ChosenPlatform) -> Speed>,
}

impl Timing {
    fn new(name: String, unit: &'static str, measure: impl Fn(&ChosenPlatform) -> Speed + 'static) -> Timing {
        Timing { name, unit, precision: Precision::Single, measure: Box::new(measure) }
    }

    fn in_f64(self) -> Timing {
        Timing { precision: Precision::Double, ..self }
    }
}

/// Only a device has several variants of Ant System.
pub fn all(is_for_a_device: bool) -> Vec<Timing> {
    let mut all = Vec::new();
    all.extend(SHAPES.map(|shape| swarm("qpso", Qpso::default(), shape)));
    all.extend(SHAPES.map(|shape| swarm("pso", Pso::default(), shape)));
    for lanes in [None, Some(4096)] {
        let population = lanes.map(|lanes| format!(", population {lanes}")).unwrap_or_default();
        let name = format!("auto {ATOMS} atoms{population}");
        all.push(Timing::new(name, "k evaluations/s", move |platform| cluster(platform, lanes)).in_f64());
    }
    all.push(Timing::new(format!("auto batch of {FITS} fits"), "fits/s", fits).in_f64());
    let variants = if is_for_a_device { fasi_tsp::checks::variants() } else { Vec::new() };
    for (name, settings) in [("default".to_owned(), AntSystem::default())].into_iter().chain(variants) {
        let name = format!("tsp {CITIES} cities, {name}");
        all.push(Timing::new(name, "tours/s", move |platform| tours(platform, settings)));
    }
    for (name, preset) in [("multipliers", Preset::Multipliers), ("paper", Preset::Paper)] {
        let name = format!("routing 14 nodes, {name}");
        all.push(Timing::new(name, "k queries/s", move |platform| queries(platform, preset)));
    }
    for sizes in [[64, 64, 32, 10], [78, 256, 256, 10]] {
        let name = format!("nn {}", sizes.map(|size| size.to_string()).join("-"));
        all.push(Timing::new(name, "k samples/s", move |platform| {
            let steps = if is_on_a_cpu(platform) { 10 } else { 400 };
            Ok(fasi_neuro::checks::samples_per_second(&sizes, 200, steps, platform.accelerator())? / 1e3)
        }));
    }
    all
}

/// Whether the OpenCL device is really a CPU, which is slow at these kernels and so is given less work.
fn is_on_a_cpu(platform: &ChosenPlatform) -> bool {
    platform.accelerator().is_some_and(|device| device.properties().is_cpu)
}

/// The best of a few tries. The first may have had to compile.
fn best_of(mut speed: impl FnMut() -> Speed) -> Speed {
    let mut best = speed()?;
    let started = Instant::now();
    for _ in (0..REPEATS).take_while(|_| started.elapsed() < LONGEST) {
        best = best.max(speed()?);
    }
    Ok(best)
}

/// On Rastrigin's function in `f32`, in the shape that FASI chooses without trying others.
fn swarm(name: &str, algorithm: impl Algorithm + Copy + 'static, (members, dims): (usize, usize)) -> Timing {
    Timing::new(format!("{name} {members}x{dims}"), "M evaluations/s", move |platform| {
        let mut knobs = Knobs::default();
        knobs.tune = Some(false);
        let search = fasi::minimize(rastrigin::objective(), Bounds::uniform(dims, -5.12..=5.12)).algorithm(algorithm);
        let search = search.population(members).knobs(knobs).iterations(ITERATIONS).time_limit(LONGEST).seed(1);
        let mut solver = search.prepare(platform)?;
        best_of(|| Ok(solver.solve()?.evaluations_per_second() / 1e6))
    })
}

fn cluster(platform: &ChosenPlatform, lanes: Option<usize>) -> Speed {
    let search = || fasi::minimize(problems::cluster::objective(), Bounds::uniform(3 * ATOMS, -2.0..=2.0)).seed(1);
    let search = || lanes.into_iter().fold(search(), |search, lanes| search.population(lanes));
    // This compiles.
    search().evaluations(1).run(platform)?;
    Ok(search().time_limit(LONGEST_DESCENDING).run(platform)?.evaluations_per_second() / 1e3)
}

/// Each is a whole search, of three parameters and 25 readings.
fn fits(platform: &ChosenPlatform) -> Speed {
    let objective = |run: u32| problems::decay::objective(&readings(25, 0.1 + f64::from(run) / f64::from(FITS)));
    let runs = || (0..FITS).map(|run| BatchRun::default().objective(objective(run)).seed(run.into()));
    let search = || fasi::minimize(objective(0), Bounds::uniform(3, 0.0..=9.0));
    search().iterations(2).run_batch(runs(), platform)?;
    let started = Instant::now();
    search().run_batch(runs(), platform)?.into_iter().try_for_each(|found| found.map(drop))?;
    Ok(f64::from(FITS) / started.elapsed().as_secs_f64())
}

/// The network is the size of NSFNET.
fn queries(platform: &ChosenPlatform, preset: Preset) -> Speed {
    let mut router = Router::new(fasi_routing::checks::scattered(14, 1, |length, _| length), preset, platform)?;
    let queries = fasi_routing::checks::all_pairs(14).repeat(20);
    router.route(0, 1)?;
    let started = Instant::now();
    router.routes(&queries)?;
    Ok(queries.len() as f64 / started.elapsed().as_secs_f64() / 1e3)
}

/// The time of a first iteration, which prepares and compiles, is left out.
fn tours(platform: &ChosenPlatform, settings: AntSystem) -> Speed {
    let instance = fasi_tsp::checks::scattered(CITIES, 1);
    let settings = settings.ants(if is_on_a_cpu(platform) { 16 } else { CITIES });
    let search = || fasi_tsp::shortest(&instance).ant_system(settings).seed(1);
    let first = search().iterations(1).run(platform).and_then(|_| search().iterations(1).run(platform))?;
    let whole = search().time_limit(2 * first.elapsed() + LONGEST).run(platform)?;
    Ok((whole.ants() - first.ants()) as f64 / whole.elapsed().saturating_sub(first.elapsed()).as_secs_f64())
}
