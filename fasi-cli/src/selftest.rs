//! `fasi selftest`: the conformance suite, and then throughput.

use crate::arguments::{Place, PlatformName, Selftest};
use crate::failure::{Failure, bad_input};
use crate::platform::{self, AnyPlatform};
use crate::print;
use crate::settings::Settings;
use fasi::builtins::Builtin;
use fasi::{Board, Bounds, Knobs, Qpso};
use fasi_device::Accelerator;
use fasi_testing::conformance::{self, Check};
use std::panic::{self, AssertUnwindSafe};
use std::time::{Duration, Instant};

/// Members and dimensions.
const SHAPES: [(usize, usize); 5] = [(48_000, 4), (1024, 32), (64, 10), (4096, 1000), (1 << 20, 32)];
const FUNCTIONS: [&str; 2] = ["sphere", "rastrigin"];
const ITERATIONS: u64 = 1000;
const LONGEST: Duration = Duration::from_millis(500);
const REPEATS: usize = 3;
/// The least that QPSO can move for a coordinate: it reads the position and the best, and writes the position.
const LEAST_BYTES: usize = 3 * size_of::<f32>();

pub fn run(Selftest { place, only }: &Selftest) -> Result<(), Failure> {
    if place.platform == PlatformName::Fpga {
        bad_input!(
            "a bitstream holds one search, and the suite has hundreds; compare that search with --platform fpga-sim"
        );
    }
    // The corpus has objectives that are too large for a small chip, and long `Vec`s.
    let board =
        place.board.clone().or((place.platform == PlatformName::FpgaSim).then(|| Board::AlveoU250.name().to_owned()));
    let platform = match platform::open(&Place { board, ..place.clone() }, None, Settings::new(&[])?)? {
        AnyPlatform::Fpga(fpga) => AnyPlatform::Fpga(fpga.vec_capacity(1024)),
        other => other,
    };
    let is_wanted = |name: &str| only.as_ref().is_none_or(|text| name.contains(&text.replace('_', " ")));
    let mut checks: Vec<Check<AnyPlatform>> = conformance::checks();
    checks
        .extend(platform.accelerator().map(|_| ("shuffles_barriers_and_atomics_work", check_group_profile as fn(&_))));
    checks.retain(|(name, _)| is_wanted(&name.replace('_', " ")));
    let cases = FUNCTIONS.into_iter().flat_map(|function| SHAPES.map(|shape| (function, shape)));
    let named = cases.map(|(function, (members, dims))| {
        (format!("throughput {function} {members}x{dims}"), function, (members, dims))
    });
    // A simulation's speed says nothing of a chip's.
    let cases: Vec<_> = named.filter(|(name, ..)| is_wanted(name) && place.platform != PlatformName::FpgaSim).collect();
    if checks.is_empty() && cases.is_empty() {
        bad_input!("--only {}: no step has that in its name", only.as_deref().unwrap_or_default());
    }
    print(platform.accelerator().map_or(place.platform.name(), |device| &device.properties().name))?;
    match check_all(&checks, &platform)? {
        0 => {}
        failed => return Err(Failure::other(format!("{failed} of {} checks failed", checks.len()))),
    }
    let bandwidth =
        platform.accelerator().filter(|_| !cases.is_empty()).map(Accelerator::copy_bandwidth).transpose()?;
    if let Some(bandwidth) = bandwidth {
        print(&format!("copy bandwidth {:.1} GB/s, read and written", bandwidth / 1e9))?;
    }
    for (name, function, shape) in cases {
        print(&format!("{name:32} {}", throughput(&platform, function, shape, bandwidth)?))?;
    }
    Ok(())
}

fn check_group_profile(platform: &AnyPlatform) {
    platform.accelerator().into_iter().try_for_each(Accelerator::check_group_profile).unwrap();
}

/// Gives the number that failed.
fn check_all(checks: &[Check<AnyPlatform>], platform: &AnyPlatform) -> Result<usize, Failure> {
    let mut failed = 0;
    for (name, check) in checks {
        // The suite is made of tests, which fail by panicking.
        let (started, hook) = (Instant::now(), panic::take_hook());
        panic::set_hook(Box::new(|_| {}));
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| check(platform)));
        panic::set_hook(hook);
        let cause = outcome.err().map(|payload| match payload.downcast::<String>() {
            Ok(message) => *message,
            Err(payload) => payload.downcast_ref::<&str>().copied().unwrap_or_default().to_owned(),
        });
        let (verdict, detail) = match cause {
            None => ("ok", String::new()),
            Some(cause) if cause.contains("has no f64") => ("skipped", ": it needs f64".to_owned()),
            Some(cause) => ("FAILED", format!(": {cause}")),
        };
        failed += usize::from(verdict == "FAILED");
        print(&format!("{verdict:7} {:5.1} s  {}{detail}", started.elapsed().as_secs_f64(), name.replace('_', " ")))?;
    }
    Ok(failed)
}

/// QPSO's best speed in a few searches, once its group size is tuned.
fn throughput(
    platform: &AnyPlatform,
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
    let (mut solver, mut speed) = (search().iterations(ITERATIONS).time_limit(LONGEST).prepare(platform)?, 0.0);
    for _ in 0..REPEATS {
        speed = solver.solve()?.evaluations_per_second().max(speed);
    }
    let share = bandwidth.map(|bandwidth| {
        format!("  {:5.1}% of copy bandwidth", 100.0 * speed * (dims * LEAST_BYTES) as f64 / bandwidth)
    });
    Ok(format!("{:10.2} M evaluations/s{}{}", speed / 1e6, share.unwrap_or_default(), groups.unwrap_or_default()))
}
