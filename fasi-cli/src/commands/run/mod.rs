//! The command line.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand, ValueEnum};
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::time::Duration;

/// Swarm optimisation of a Rust function, with no compile step
#[derive(Parser)]
#[command(name = "fasi", version)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Search for an objective's best value
    #[command(after_help = RUN_NOTES)]
    Run(Box<Run>),
    /// Evaluate an objective at one point
    Eval(Box<Eval>),
    /// Write a search's kernels for a device, or its Vitis HLS project for an FPGA
    Emit(Box<Emit>),
    /// Set Vitis's synthesis report beside the prediction, and fail if the design falls short
    HlsReport(HlsReport),
    /// Find a short round trip through cities, by ant colony optimisation
    Tsp(crate::tsp::Tsp),
    /// Find shortest paths in a network, by Dijkstra's algorithm or a Hopfield network
    Route(crate::route::Routing),
    /// Evolve a neural network for a table, and predict with it
    #[command(subcommand)]
    Nn(crate::nn::Nn),
    /// Evaluate for the searches on a NATS server
    Worker(crate::cluster::Worker),
    /// List what searches can run on
    Devices(Devices),
    /// Check a platform against the CPU's bits, and then measure it
    Selftest(Selftest),
}

const RUN_NOTES: &str = "\
Names for --set:
  the function's scalar parameters, and fields of its structs as in motor.inertia
  cma-es:    restarts (bipop, ipop, never)
  de:        tournament
  ga:        tournament, crossover, mutations
  qpso:      beta_start, beta_end
  pso:       inertia, cognitive, social, topology (global, ring)
  soma*:     path_length, step, prt
  stopping:  stall, horizon, schedule, step_cap
  tuning:    group_size, tune (true, false), reducers, instruction_set, engine
  FPGA:      lanes, clock_mhz, log_table (true, false), vec_capacity; for a custom part, lut, ff, dsp, bram

Examples:
  fasi run rastrigin --dims 10 --seed 1
  fasi run fit.rs --bounds 0:1000,0:0.01 --data ts=data.csv:time --data ys=data.csv:2
  fasi run fit.rs --bounds 0:1000,0:0.01 --data ts=all.csv:t --data ys=all.csv:y --group-by sample
  fasi run --command './simulate --fast' --copies 8 --params design.csv --evaluations 2000 --checkpoint design.ckpt
  fasi run griewank --algorithm soma --runs 30 --platform cuda";

#[derive(Args)]
pub struct Common {
    /// A .rs file, or a built-in: sphere, schwefel-2.22, ackley, griewank, rastrigin, schwefel-2.26, alpine, salomon, rosenbrock
    #[arg(required_unless_present = "command", conflicts_with = "command")]
    pub objective: Option<String>,
    /// A program in place of the objective: it reads a line of numbers and prints its value, again and again
    #[arg(long, value_name = "'PROGRAM ARGS'", conflicts_with_all = ["function", "data"])]
    pub command: Option<String>,
    /// How many constraints the program prints after its objectives
    #[arg(long, value_name = "N", requires = "command", value_parser = count::<u16>)]
    pub constraints: Option<u16>,
    /// How many objectives the program prints
    #[arg(long, value_name = "N", requires = "command", value_parser = count::<u16>)]
    pub objectives: Option<u16>,
    /// The most seconds that the program may take for a point
    #[arg(long, value_name = "S", requires = "command", value_parser = seconds)]
    pub timeout: Option<Duration>,
    /// Give this value to a point at which the program dies, hangs or prints rubbish, and go on; nan ranks last
    #[arg(long, value_name = "V", requires = "command", allow_hyphen_values = true)]
    pub penalty: Option<f64>,
    /// Which function, if the file has several
    #[arg(long, value_name = "NAME")]
    pub function: Option<String>,
    /// Fill a data parameter from a table; COLUMN is a header name or a number from 1
    #[arg(long, value_name = "PARAM=FILE[:COLUMN[,COLUMN...]]", value_parser = assignment)]
    pub data: Vec<Assignment>,
    /// Set a scalar parameter of the function, an algorithm parameter or a knob
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    pub set: Vec<Assignment>,
    #[command(flatten)]
    pub place: Place,
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub tables: crate::table_flags::TableFlags,
}

#[derive(Args, Clone)]
pub struct Place {
    /// Where to run
    #[arg(long, value_enum, ignore_case = true, default_value_t = PlatformName::Cpu)]
    pub platform: PlatformName,
    /// Which of the platform's devices, as numbered by `fasi devices` [default: 0]
    #[arg(long, value_name = "N")]
    pub device: Option<usize>,
    /// The FPGA: kcu105, u250, u280, u55c, kv260, zcu104, pynq-z2, or a part's name [default: kcu105]
    #[arg(long, value_name = "NAME")]
    pub board: Option<String>,
    /// The bitstream for --platform fpga
    #[arg(long, value_name = "FILE")]
    pub xclbin: Option<PathBuf>,
}

/// Where an application runs. None of them runs on an FPGA.
#[derive(Args)]
pub struct Machine {
    /// Where to run
    #[arg(long, ignore_case = true, default_value = "cpu", value_parser = application_platform())]
    pub platform: PlatformName,
    /// Which of the platform's devices, as numbered by `fasi devices` [default: 0]
    #[arg(long, value_name = "N")]
    pub device: Option<usize>,
    /// The most threads to use [default: one for each core]
    #[arg(long, value_name = "N")]
    pub threads: Option<usize>,
}

impl Machine {
    pub fn place(&self) -> Place {
        Place { platform: self.platform, device: self.device, board: None, xclbin: None }
    }
}

fn application_platform() -> impl TypedValueParser<Value = PlatformName> {
    PossibleValuesParser::new(["cpu", "cuda", "opencl"]).try_map(|name| PlatformName::from_str(&name, true))
}

#[derive(Args)]
#[command(allow_negative_numbers = true)]
pub struct Run {
    #[command(flatten)]
    pub common: Common,
    /// The number of variables [default: as the bounds or the function say; 30 for a built-in]
    #[arg(long, value_name = "D")]
    pub dims: Option<usize>,
    /// The range of each variable, or one range for all [default for a built-in: its usual range]
    #[arg(long, value_name = "LO:HI[,LO:HI...]", value_delimiter = ',', allow_hyphen_values = true, value_parser = range)]
    pub bounds: Vec<RangeInclusive<f64>>,
    /// A table of the variables: name, low, high, and optionally scale (linear, log, integer) and start
    #[arg(long, value_name = "FILE", conflicts_with_all = ["bounds", "dims", "integer", "log"])]
    pub params: Option<PathBuf>,
    /// The variables that take whole numbers, counted from 1
    #[arg(long, value_name = "I[,I...]", value_delimiter = ',')]
    pub integer: Vec<usize>,
    /// The variables to search in their logarithm, counted from 1
    #[arg(long, value_name = "I[,I...]", value_delimiter = ',')]
    pub log: Vec<usize>,
    /// A point that the result is no worse than; may be repeated
    #[arg(long, value_name = "X1,X2,...", allow_hyphen_values = true)]
    pub start: Vec<String>,
    /// Search for the highest value
    #[arg(long, visible_alias = "maximise")]
    pub maximize: bool,
    #[command(flatten)]
    pub noise: crate::search::Noise,
    /// The algorithm [default: auto; qpso for an FPGA and for emit]
    #[arg(long, value_name = "NAME", value_enum, ignore_case = true)]
    pub algorithm: Option<AlgorithmName>,
    /// The number of members [default: the algorithm's own]
    #[arg(long, value_name = "N", value_parser = count::<usize>)]
    pub population: Option<usize>,
    /// Stop after this many iterations [without a budget, auto and cma-es stop by themselves, and the rest at 2000]
    #[arg(long, value_name = "T", value_parser = count::<u64>)]
    pub iterations: Option<u64>,
    /// Stop after exactly this many evaluations
    #[arg(long, value_name = "E", value_parser = count::<u64>)]
    pub evaluations: Option<u64>,
    /// Stop after this much time
    #[arg(long, value_name = "S")]
    pub seconds: Option<f64>,
    /// Stop at this value or better
    #[arg(long, value_name = "V", allow_hyphen_values = true)]
    pub target: Option<f64>,
    /// Repeat an earlier search [default: a new seed, which is reported]
    #[arg(long, value_name = "S", value_parser = count::<u64>)]
    pub seed: Option<u64>,
    /// The most threads to use [default: one for each core]
    #[arg(long, value_name = "N")]
    pub threads: Option<usize>,
    /// Run this many copies of the --command at once, which must not share a file [default: --threads, or else 1]
    #[arg(long, value_name = "N", requires = "command", conflicts_with_all = ["threads", "cluster"], value_parser = copies)]
    pub copies: Option<usize>,
    #[command(flatten)]
    pub remote: crate::cluster::Remote,
    /// Search N times, with seeds that count up from --seed, and print a row for each
    #[arg(long, value_name = "N", value_parser = count::<usize>)]
    pub runs: Option<usize>,
    /// Search once for each value in this column of the data, and print a row for each
    #[arg(long, value_name = "COLUMN")]
    pub group_by: Option<String>,
    /// Save the search or the batch to this file as it goes, and go on from the file if it exists
    #[arg(long, value_name = "FILE")]
    pub checkpoint: Option<PathBuf>,
    /// The seconds between checkpoints [default: 60; 1 with --command]
    #[arg(long, value_name = "S", requires = "checkpoint", value_parser = seconds)]
    pub checkpoint_every: Option<Duration>,
    /// Go on from the checkpoint without checking that the program still gives the stored values
    #[arg(long, requires = "checkpoint")]
    pub trust_values: bool,
    /// Write each improvement, or the Pareto front, to this CSV file
    #[arg(long, value_name = "FILE.csv", conflicts_with_all = ["runs", "group_by"])]
    pub history: Option<PathBuf>,
    /// Draw the convergence, or the Pareto front
    #[arg(long, value_name = "FILE.svg|png", conflicts_with_all = ["runs", "group_by"])]
    pub plot: Option<PathBuf>,
    #[command(flatten)]
    pub force: crate::outputs::Force,
}

impl Run {
    pub fn is_batch(&self) -> bool {
        self.runs.is_some() || self.group_by.is_some()
    }
}

#[derive(Args)]
#[command(allow_negative_numbers = true)]
pub struct Emit {
    /// What to write
    #[arg(value_enum, ignore_case = true)]
    pub language: Language,
    #[command(flatten)]
    pub run: Run,
    /// The folder to write into
    #[arg(long, value_name = "DIR")]
    pub out: PathBuf,
    /// The same as --force: replace files even if they have been edited
    #[arg(long)]
    pub overwrite: bool,
    /// For hls: a kernel that evaluates given points, as `fasi eval` needs on a card
    #[arg(long)]
    pub evaluate_only: bool,
}

#[derive(Args)]
pub struct HlsReport {
    /// Vitis's csynth.xml
    pub report: PathBuf,
    /// The project's folder [default: the nearest above the report]
    #[arg(long, value_name = "DIR")]
    pub project: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub struct Devices {
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub struct Selftest {
    #[command(flatten)]
    pub place: Place,
    /// Run only the steps whose names contain this, such as `throughput`
    #[arg(long, value_name = "TEXT")]
    pub only: Option<String>,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Language {
    Hls,
    Ptx,
    Opencl,
}

#[derive(Args)]
pub struct Eval {
    #[command(flatten)]
    pub common: Common,
    /// The point
    #[arg(long, value_name = "X1,X2,...", required = true, value_delimiter = ',', allow_hyphen_values = true)]
    pub at: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum PlatformName {
    Cpu,
    Cuda,
    Opencl,
    FpgaSim,
    Fpga,
}

impl PlatformName {
    pub fn name(self) -> &'static str {
        match self {
            PlatformName::Cpu => "cpu",
            PlatformName::Cuda => "cuda",
            PlatformName::Opencl => "opencl",
            PlatformName::FpgaSim => "fpga-sim",
            PlatformName::Fpga => "fpga",
        }
    }
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum AlgorithmName {
    Auto,
    #[value(alias = "cmaes", alias = "cma")]
    CmaEs,
    #[value(alias = "nsga-ii")]
    Nsga2,
    De,
    Ga,
    Qpso,
    Pso,
    PsoRing,
    #[value(alias = "soma-all-to-one")]
    Soma,
    SomaAllToRand,
    SomaAllToAll,
}

/// `NAME=VALUE`.
#[derive(Clone)]
pub struct Assignment {
    pub name: String,
    pub value: String,
}

pub fn assignment(text: &str) -> Result<Assignment, &'static str> {
    match text.split_once('=') {
        Some((name, value)) if !name.trim().is_empty() && !value.is_empty() => {
            Ok(Assignment { name: name.trim().replace('-', "_"), value: value.to_owned() })
        }
        _ => Err("expected a name, `=` and a value"),
    }
}

fn range(text: &str) -> Result<RangeInclusive<f64>, String> {
    let (low, high) = text.split_once(':').ok_or("expected bounds as LO:HI, such as -5:5")?;
    let number = |text: &str| text.trim().parse::<f64>().map_err(|_| format!("the bound `{text}` is not a number"));
    Ok(number(low)?..=number(high)?)
}

pub fn copies(text: &str) -> Result<usize, &'static str> {
    count(text).ok().filter(|copies| (1..=4096).contains(copies)).ok_or("expected a number of copies from 1 to 4096")
}

pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    text.trim()
        .parse()
        .ok()
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
        .ok_or("expected a number of seconds, from 0 to 1e19")
}

/// A whole number, which may be written as `1_000_000` or `1e6`.
pub fn count<N: TryFrom<u64>>(text: &str) -> Result<N, &'static str> {
    /// Up to here, a float that is whole is also exact.
    const EXACT: f64 = (1u64 << 53) as f64;
    let text = text.trim().replace('_', "");
    let from_float =
        || text.parse::<f64>().ok().filter(|number| (0.0..=EXACT).contains(number) && number.fract() == 0.0);
    let number = text.parse().ok().or_else(|| from_float().map(|number| number as u64));
    number.and_then(|number| N::try_from(number).ok()).ok_or("expected a whole number from 0 to 2^64 - 1")
}
