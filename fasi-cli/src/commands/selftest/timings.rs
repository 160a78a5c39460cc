//! What `fasi selftest` measures.

use crate::failure::Failure;
use crate::platform::ChosenPlatform;
use fasi::builtins::Builtin;
use fasi::{Bounds, Knobs, Qpso};
use fasi_routing::{Preset, Router};
use fasi_selftest::Precision;
use fasi_tsp::AntSystem;
use std::time::{Duration, Instant};

/// The population and the number of variables of each search that is timed.
const SHAPES: [(usize, usize); 5] = [(48_000, 4), (1024, 32), (64, 10), (4096, 1000), (1 << 20, 32)];
const FUNCTIONS: [(&str, Precision); 2] = [("sphere", Precision::Single), ("rastrigin", Precision::Double)];
const ITERATIONS: u64 = 1000;
const LONGEST: Duration = Duration::from_millis(500);
const REPEATS: usize = 3;
/// The least that QPSO can move for a coordinate: it reads the position and the best, and writes the position.
const LEAST_BYTES: usize = 3 * size_of::<f32>();
/// The published timings of Ant System use this many cities, so ours can be compared with them.
const CITIES: usize = 1002;

/// A measurement's name, and a function that makes it. The function is given the device's copy bandwidth.
pub type Timing<'a> = (String, Box<dyn Fn(Option<f64>) -> Result<String, Failure> + 'a>);

pub fn all(platform: &ChosenPlatform) -> Vec<Timing<'_>> {
    let mut all: Vec<Timing<'_>> = Vec::new();
    for (function, precision) in FUNCTIONS {
        let can_run = platform.accelerator().is_none_or(|device| precision.suits(device.properties()));
        for shape in SHAPES {
            let time = move |bandwidth| match can_run {
                true => throughput(platform, function, shape, bandwidth),
                false => Ok("skipped: it needs f64".to_owned()),
            };
            all.push((format!("throughput {function} {}x{}", shape.0, shape.1), Box::new(time)));
        }
    }
    let ant_systems = match platform {
        ChosenPlatform::Device(_) => fasi_tsp::checks::variants(),
        _ => vec![("20 candidates".to_owned(), AntSystem::default())],
    };
    for (name, settings) in ant_systems {
        all.push((format!("throughput tsp {name}"), Box::new(move |_| tours(platform, settings))));
    }
    for (name, preset) in [("multipliers", Preset::Multipliers), ("paper", Preset::Paper)] {
        all.push((format!("throughput routing {name}"), Box::new(move |_| queries(platform, preset))));
    }
    for sizes in [[64, 64, 32, 10], [78, 256, 256, 10]] {
        let name = format!("throughput nn {}", sizes.map(|size| size.to_string()).join("-"));
        let steps = if is_on_a_cpu(platform) { 10 } else { 400 };
        let speed = move || fasi_neuro::checks::samples_per_second(&sizes, 200, steps, platform.accelerator());
        all.push((name, Box::new(move |_| Ok(format!("{:10.0} samples/s", speed()?)))));
    }
    all
}

/// Whether the OpenCL device is really a CPU, which is slow at these kernels and so is given less work.
fn is_on_a_cpu(platform: &ChosenPlatform) -> bool {
    platform.accelerator().is_some_and(|device| device.properties().is_cpu)
}

/// Times routing queries on a network of 14 nodes, which is the size of NSFNET.
fn queries(platform: &ChosenPlatform, preset: Preset) -> Result<String, Failure> {
    let mut router = Router::new(fasi_routing::checks::scattered(14, 1, |length, _| length), preset, platform)?;
    let queries = fasi_routing::checks::all_pairs(14).repeat(20);
    router.route(0, 1)?;
    let started = Instant::now();
    router.routes(&queries)?;
    Ok(format!("{:10.2} µs a query on 14 nodes", 1e6 * started.elapsed().as_secs_f64() / queries.len() as f64))
}

/// The time of a first iteration, which prepares and compiles, is left out.
fn tours(platform: &ChosenPlatform, settings: AntSystem) -> Result<String, Failure> {
    let instance = fasi_tsp::checks::scattered(CITIES, 1);
    let settings = settings.ants(if is_on_a_cpu(platform) { 16 } else { CITIES });
    let search = || fasi_tsp::shortest(&instance).ant_system(settings).seed(1);
    let first = search().iterations(1).run(platform).and_then(|_| search().iterations(1).run(platform))?;
    let whole = search().time_limit(2 * first.elapsed() + LONGEST).run(platform)?;
    let speed = (whole.ants() - first.ants()) as f64 / whole.elapsed().saturating_sub(first.elapsed()).as_secs_f64();
    Ok(format!("{speed:10.0} tours/s of {CITIES} cities"))
}

/// QPSO's best speed in a few searches, once its group size is tuned.
fn throughput(
    platform: &ChosenPlatform,
    function: &str,
    (members, dims): (usize, usize),
    bandwidth: Option<f64>,
) -> Result<String, Failure> {
    let builtin = Builtin::named(function).expect("it is built in");
    let search = || {
        fasi::minimize(builtin.objective(), Bounds::uniform(dims, builtin.range()))
            .algorithm(Qpso::default())
            .population(members)
            .seed(1)
    };
    let mut knobs = Knobs::default();
    knobs.tune = Some(true);
    let groups = match search().iterations(2).knobs(knobs).run(platform) {
        Ok(found) => found.device_report().map(|report| format!("  groups of {}", report.group_size)),
        Err(error) if error.kind() == fasi::ErrorKind::InvalidInput => return Ok(format!("skipped: {error}")),
        Err(error) => return Err(error.into()),
    };
    let mut solver = search().iterations(ITERATIONS).time_limit(LONGEST).prepare(platform)?;
    let mut speed = 0.0;
    for _ in 0..REPEATS {
        speed = solver.solve()?.evaluations_per_second().max(speed);
    }
    let share = bandwidth.map(|bandwidth| {
        format!("  {:5.1}% of copy bandwidth", 100.0 * speed * (dims * LEAST_BYTES) as f64 / bandwidth)
    });
    Ok(format!("{:10.2} M evaluations/s{}{}", speed / 1e6, share.unwrap_or_default(), groups.unwrap_or_default()))
}
