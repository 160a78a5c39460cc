//! `fasi selftest`: the conformance suite, and then throughput.

mod timings;

use crate::failure::{Failure, bad_input};
use crate::output::print;
use crate::platform::{self, AnyPlatform, PlatformFlags, PlatformName};
use crate::settings::Settings;
use fasi::Board;
use fasi_device::Accelerator;
use fasi_testing::{applications, conformance};
use std::panic::{self, AssertUnwindSafe};
use std::time::Instant;

#[derive(clap::Args)]
pub struct Selftest {
    #[command(flatten)]
    place: PlatformFlags,
    /// Run only the steps whose names contain this, such as `throughput`
    #[arg(long, value_name = "TEXT")]
    only: Option<String>,
}

pub fn run(Selftest { place, only }: &Selftest) -> Result<(), Failure> {
    if place.platform == PlatformName::Fpga {
        bad_input!(
            "a bitstream holds one search, and the suite has hundreds; compare that search with --platform fpga-sim"
        );
    }
    // The corpus has objectives that are too large for a small chip, and long `Vec`s.
    let board =
        place.board.clone().or((place.platform == PlatformName::FpgaSim).then(|| Board::AlveoU250.name().to_owned()));
    let platform = match platform::open(&PlatformFlags { board, ..place.clone() }, None, Settings::new(&[])?)? {
        AnyPlatform::Fpga(fpga) => AnyPlatform::Fpga(fpga.vec_capacity(1024)),
        other => other,
    };
    let is_wanted =
        |name: &str| only.as_ref().is_none_or(|text| name.replace('_', " ").contains(&text.replace('_', " ")));
    let mut checks = checks(&platform);
    checks.retain(|(name, _)| is_wanted(name));
    let mut timings = timings::all(&platform);
    // A simulation's speed says nothing of a chip's.
    timings.retain(|(name, _)| is_wanted(name) && place.platform != PlatformName::FpgaSim);
    if checks.is_empty() && timings.is_empty() {
        bad_input!("--only {}: no step has that in its name", only.as_deref().unwrap_or_default());
    }
    print(platform.accelerator().map_or(place.platform.name(), |device| &device.properties().name))?;
    match check_all(&checks)? {
        0 => {}
        failed => return Err(Failure::other(format!("{failed} of {} checks failed", checks.len()))),
    }
    let bandwidth =
        platform.accelerator().filter(|_| !timings.is_empty()).map(Accelerator::copy_bandwidth).transpose()?;
    if let Some(bandwidth) = bandwidth {
        print(&format!("copy bandwidth {:.1} GB/s, read and written", bandwidth / 1e9))?;
    }
    timings.into_iter().try_for_each(|(name, time)| print(&format!("{name:40} {}", time(bandwidth)?)))
}

type Check<'a> = (&'static str, Box<dyn Fn() + 'a>);

fn checks(platform: &AnyPlatform) -> Vec<Check<'_>> {
    fn on<P>(platform: &P, (name, check): conformance::Check<P>) -> Check<'_> {
        (name, Box::new(move || check(platform)))
    }
    let mut checks: Vec<_> = conformance::checks().into_iter().map(|check| on(platform, check)).collect();
    if let Some(device) = platform.accelerator() {
        checks.push(on(device, ("shuffles_barriers_and_atomics_work", |device| device.check_group_profile().unwrap())));
        checks.extend(applications::checks().into_iter().map(|check| on(device, check)));
    }
    checks
}

/// Gives the number that failed.
fn check_all(checks: &[Check<'_>]) -> Result<usize, Failure> {
    let mut failed = 0;
    for (name, check) in checks {
        // The suite is made of tests, which fail by panicking.
        let (started, hook) = (Instant::now(), panic::take_hook());
        panic::set_hook(Box::new(|_| {}));
        let outcome = panic::catch_unwind(AssertUnwindSafe(check));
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
