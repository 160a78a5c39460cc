//! The machine code of the inner loops for sm_90, beside that of the hand-written kernels in `../shared/peers`.
//!
//! The objective is the sphere, on which the rest of the code weighs most.

use crate::traffic::fit;
use fasi::builtins::sphere;
use fasi::{Bounds, Real, Search};
use fasi_cuda::ptx;
use fasi_device::Properties;
use fasi_testing::suite::by_qpso;
use std::collections::{BTreeMap, HashMap};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::process::Command;

/// The last multiplier of the generator, which FASI and the peer share.
const DRAW: &str = "0x31848bab";
const ALLOWANCE: f64 = 1.2;

/// One kernel's instructions, and the stretches of them that are loops.
struct Code {
    instructions: Vec<String>,
    loops: Vec<RangeInclusive<usize>>,
}

fn run(tool: &str, arguments: &[&str], input: &Path) -> String {
    let tools = PathBuf::from(std::env::var_os("FASI_NVIDIA_TOOLS").expect("`scripts/test` sets FASI_NVIDIA_TOOLS"));
    let output = Command::new(tools.join("bin").join(tool)).args(arguments).arg(input).output().unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert!(output.status.success(), "{text}");
    text
}

/// The listing of what `ptxas` or `nvcc` makes of a file, which must spill nothing.
fn listing(tool: &str, flags: &[&str], source: &Path) -> String {
    let binary = tempfile::NamedTempFile::new().unwrap();
    let report = run(tool, &[flags, &["-O3", "-arch=sm_90", "-o", binary.path().to_str().unwrap()]].concat(), source);
    assert!(report.lines().filter(|line| line.contains("spill")).all(|line| line.contains(" 0 bytes spill stores")));
    run("nvdisasm", &["-c"], binary.path())
}

impl Code {
    /// The kernel whose name has this in it.
    fn of(listing: &str, name: &str) -> Code {
        let text = listing.split("\n.text.").skip(1).find(|text| text.lines().next().unwrap().contains(name)).unwrap();
        let mut instructions = Vec::new();
        let mut labels = HashMap::new();
        let mut loops = BTreeMap::new();
        for line in text.lines().map(str::trim).take_while(|line| !line.starts_with("//")) {
            if let Some(label) = line.strip_suffix(':') {
                labels.insert(label, instructions.len());
            } else if line.starts_with("/*") {
                let target = line.split_once("BRA").and_then(|(_, rest)| rest.split(['(', ')']).nth(1));
                loops.extend(target.and_then(|target| Some((*labels.get(target)?, instructions.len()))));
                instructions.push(line.to_owned());
            }
        }
        Code { instructions, loops: loops.into_iter().map(|(start, end)| start..=end).collect() }
    }

    fn count(&self, stretch: &RangeInclusive<usize>, text: &str) -> usize {
        self.instructions[stretch.clone()].iter().filter(|instruction| instruction.contains(text)).count()
    }

    fn smallest_loop_with(&self, text: &str) -> Option<&RangeInclusive<usize>> {
        self.loops.iter().filter(|stretch| self.count(stretch, text) > 0).min_by_key(|stretch| self.count(stretch, ""))
    }

    /// What a thread does for one member: the code around the move, as far as a barrier or the ends of its loop.
    fn for_a_member(&self) -> f64 {
        let (start, end) = self.smallest_loop_with(DRAW).map_or((0, usize::MAX), |around| around.clone().into_inner());
        let draw = self.instructions.iter().rposition(|instruction| instruction.contains(DRAW)).unwrap();
        let is_barrier = |index: &usize| self.instructions[*index].contains("BAR.SYNC");
        ((draw..end).find(is_barrier).unwrap_or(end) - (start..draw).rfind(is_barrier).unwrap_or(start) + 1) as f64
    }

    /// What the peer's inner loop does for a coordinate, which for FASI is in stages with barriers between them: move
    /// it and make its term. If it is in global memory between iterations, also load it with its best, and store it.
    fn for_a_coordinate(&self, is_streamed: bool) -> f64 {
        let barriers = (0..self.instructions.len()).filter(|index| self.instructions[*index].contains("BAR.SYNC"));
        let barriers: Vec<usize> = barriers.collect();
        let stages: Vec<_> = barriers.windows(2).map(|ends| ends[0]..=ends[1]).collect();
        let moving = stages.iter().position(|stage| self.count(stage, DRAW) > 0).unwrap();
        let after = |text: &str, least: usize| {
            stages[moving + 1..].iter().find(|stage| self.count(stage, text) >= least).unwrap()
        };
        let resident = self.for_each(&stages[moving], "STS") + self.for_each(after("STS", 1), "STS");
        let streaming = || 2.0 * self.for_each(&stages[moving - 1], "STS") + self.for_each(after("STG", 8), "STG");
        if is_streamed { resident + streaming() } else { resident }
    }

    /// The instructions for each one of some kind: in a stage's loop, or in all of it if that has been unrolled.
    fn for_each(&self, stage: &RangeInclusive<usize>, text: &str) -> f64 {
        let is_inside =
            |stretch: &&RangeInclusive<usize>| stage.contains(stretch.start()) && stage.contains(stretch.end());
        let stretch =
            self.loops.iter().filter(is_inside).find(|stretch| self.count(stretch, text) > 0).unwrap_or(stage);
        self.count(stretch, "") as f64 / self.count(stretch, text) as f64
    }

    /// The smallest loop that has some instruction, over the number of a second that it has.
    fn loop_with(&self, text: &str, each: &str) -> f64 {
        let stretch = self.smallest_loop_with(text).unwrap();
        self.count(stretch, "") as f64 / self.count(stretch, each) as f64
    }
}

fn ours<T: Real>(search: Search<'_, T>) -> Code {
    let card = Properties { group_memory: 227 << 10, ..fasi_cuda::any_device() };
    let programs = fasi_device::programs_of(search, &card).unwrap();
    let text = ptx::print(programs.iter().find(|program| program.entry.name == "map_particle").unwrap());
    let file = tempfile::Builder::new().suffix(".ptx").tempfile().unwrap();
    std::fs::write(&file, text).unwrap();
    Code::of(&listing("ptxas", &["-v"], file.path()), "map_particle")
}

fn swarm(population: usize, dims: usize) -> Search<'static, f32> {
    by_qpso(sphere::objective(), Bounds::uniform(dims, -100.0..=100.0)).population(population)
}

#[test]
#[ignore = "needs nvcc"]
fn inner_loops_are_about_as_short_as_those_written_by_hand() {
    let peers = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/peers");
    if !peers.exists() {
        return eprintln!("skipped: there is no ../shared/peers");
    }
    let [qpso, fits] = ["qpso_cuda.cu", "fit_cuda.cu"].map(|file| listing("nvcc", &["-cubin"], &peers.join(file)));
    let compare = |name: &str, ours: f64, by_hand: f64| {
        println!("{name}: {ours:.0} instructions, and {by_hand:.0} by hand");
        assert!(ours <= ALLOWANCE * by_hand, "{name}");
    };
    let by_member = [(48_000, 4, true), (64, 10, true), (65_536, 32, false), (1 << 20, 32, false), (1 << 24, 4, false)];
    for (population, dims, is_in_registers) in by_member {
        let by_hand = Code::of(&qpso, &format!("by_memberILi{dims}ELb0ELb{}E", u8::from(is_in_registers)));
        compare(
            &format!("{population} x {dims}"),
            ours(swarm(population, dims)).for_a_member(),
            by_hand.for_a_member(),
        );
    }
    // The peer's loop takes four coordinates.
    let sliced = Code::of(&qpso, "slicedILb0E");
    let by_hand = sliced.count(sliced.smallest_loop_with(DRAW).unwrap(), "") as f64 / 4.0;
    for (population, dims, is_streamed) in
        [(1024, 32, false), (2100, 100, false), (4096, 1000, true), (65_536, 100, true)]
    {
        let ours = ours(swarm(population, dims)).for_a_coordinate(is_streamed);
        compare(&format!("{population} x {dims}"), ours, by_hand);
    }
    let [ours, by_hand] = [ours(fit(100_000)), Code::of(&fits, "block_in_order")];
    compare("a row of the fit", ours.loop_with("DFMA", "STS"), by_hand.loop_with("DFMA", "STS"));
}
