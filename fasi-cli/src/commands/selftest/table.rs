//! Prints the timings as a Markdown table, a row as soon as it has been measured.

use super::timings::Timing;
use crate::failure::Failure;
use crate::output::print;
use crate::platform::ChosenPlatform;
use fasi::Cpu;

/// A column of speeds.
struct Column<'a> {
    heading: String,
    platform: &'a ChosenPlatform,
}

fn row(name: &str, unit: &str, cells: impl IntoIterator<Item = String>) -> Result<(), Failure> {
    let cells: String = cells.into_iter().map(|cell| format!(" {cell:>15} |")).collect();
    print(&format!("| {name:38} | {unit:15} |{cells}"))
}

/// With three significant digits at least.
fn number(value: f64) -> String {
    format!("{value:.0$}", (2.0 - value.log10().floor()).clamp(0.0, 6.0) as usize)
}

/// The speed, or why it was not measured.
fn measure(timing: &Timing, platform: &ChosenPlatform) -> Result<Result<f64, &'static str>, Failure> {
    if platform.accelerator().is_some_and(|device| !timing.precision.suits(device.properties())) {
        return Ok(Err("needs f64"));
    }
    match (timing.measure)(platform) {
        Err(failure) if failure.is_bad_input() => Ok(Err("does not fit")),
        speed => speed.map(Ok),
    }
}

/// Beside any other platform stand all the CPU's threads.
pub fn print_table(timings: &[Timing], name: &str, platform: &ChosenPlatform) -> Result<(), Failure> {
    let cpu = ChosenPlatform::Cpu(Cpu::default());
    let mut columns = vec![Column { heading: name.to_owned(), platform }];
    if !matches!(platform, ChosenPlatform::Cpu(_)) {
        let threads = std::thread::available_parallelism().map_or(1, usize::from);
        columns.push(Column { heading: format!("cpu, {threads} threads"), platform: &cpu });
    }
    let ratio = (columns.len() > 1).then(|| "ratio".to_owned());
    let headings: Vec<String> = columns.iter().map(|column| column.heading.clone()).chain(ratio).collect();
    print("")?;
    row(&format!("FASI {}", env!("CARGO_PKG_VERSION")), "unit", headings.clone())?;
    row("---", "---", headings.iter().map(|_| "---:".to_owned()))?;
    for timing in timings {
        let speeds = columns.iter().map(|column| measure(timing, column.platform)).collect::<Result<Vec<_>, _>>()?;
        let ratio = match speeds[..] {
            [Ok(own), Ok(other)] => Some(Ok(own / other)),
            [_, _] => Some(Err("")),
            _ => None,
        };
        row(
            &timing.name,
            timing.unit,
            speeds.into_iter().chain(ratio).map(|cell| cell.map_or_else(String::from, number)),
        )?;
    }
    Ok(())
}
