//! Writes a design as C++ for Vitis HLS. The templates hold the skeleton, and the lane code is printed from the IR.

mod folded;
mod scope;
mod straight;

use crate::design::{Design, Form, RING, tree};
use crate::lane::{Role, can_fail};
use crate::plan::operators::DEEPEST_LUTRAM;
use crate::ports::Ports;
use fasi_lang::ir::Type;
use fasi_lang::random::TRIAL_SHIFT;
use hls_templates::Job;
use hls_templates::kernel::{Input, KernelDescription};
use scope::{Library, type_name};
use sha2::{Digest, Sha256};

/// A kernel's C++.
pub struct Source {
    pub files: Vec<(&'static str, String)>,
    /// Stands for the files, and so for all that a bitstream fixes.
    pub fingerprint: u64,
}

impl Source {
    pub fn of(design: &Design) -> Source {
        let mut kernel = describe(design);
        let digest =
            kernel.files().into_iter().fold(Sha256::new(), |digest, (_, text)| digest.chain_update(text)).finalize();
        let fingerprint = digest[..8].iter().fold(0, |bits, byte| bits << 8 | u64::from(*byte));
        kernel.fingerprint = format!("{fingerprint:016x}");
        Source { files: kernel.files(), fingerprint }
    }

    /// The label of each pipelined loop over groups, with the II that it asks for.
    pub fn pipelined_loops(&self) -> Vec<(String, u64)> {
        let lines: Vec<&str> = self.files.iter().flat_map(|(_, text)| text.lines()).collect();
        let of_pair = |pair: &[&str]| {
            let interval = pair[1].strip_prefix("#pragma HLS pipeline II=")?.parse().ok()?;
            let (label, head) = pair[0].split_once(": for (")?;
            (head.contains("< GROUPS") || head.contains("< SLOTS")).then(|| (label.trim().to_owned(), interval))
        };
        lines.windows(2).filter_map(of_pair).collect()
    }
}

pub fn job(design: &Design) -> Job {
    if design.problem.algorithm.is_some() { Job::Search } else { Job::Evaluate }
}

fn describe(design: &Design) -> KernelDescription {
    let problem = &design.problem;
    let (arguments, results) = Ports::of(&design.problem).blocks();
    let has_state = problem.algorithm.is_some_and(|needs| needs.has_state);
    let has_mean = problem.algorithm.is_some_and(|needs| needs.has_mean);
    let mut library = Library::default();
    let mut lookups = Vec::new();
    let mut code: String =
        design.scatter.iter().map(|scatter| folded::print(scatter, (1, 1), false, &mut library)).collect();
    match &design.form {
        Form::Pipelined(lanes) => {
            code.extend(lanes.each().map(|lane| straight::print(lane, has_state, &mut library, &mut lookups)))
        }
        Form::Folded { code: lanes, sharing, .. } => {
            code.extend(
                lanes.each().map(|lane| folded::print(lane, (design.lanes, *sharing), has_state, &mut library)),
            );
        }
    }
    let input =
        |name: &str, ty: Type, len| Input { name: name.to_owned(), ty: type_name(ty), len, words: ty.bytes() / 4 };
    let mut inputs = Vec::new();
    if let Some(needs) = problem.algorithm {
        inputs.extend([("centred", 1), ("settings", needs.settings)].map(|(name, len)| input(name, problem.real, len)));
        inputs.extend(
            ["low", "high", "start_low", "start_high", "centre"].map(|name| input(name, problem.real, problem.dims)),
        );
    }
    inputs.extend(
        problem.columns.iter().enumerate().map(|(column, (ty, len))| input(&Role::Objective.column(column), *ty, *len)),
    );
    KernelDescription {
        job: job(design),
        is_card: design.settings.board.is_card(),
        is_double: problem.real == Type::F64,
        is_folded: matches!(design.form, Form::Folded { .. }),
        has_state,
        has_mean,
        outputs: problem.outputs,
        move_can_fail: design.meaning().map_dimension.is_some_and(can_fail),
        runners_up: problem.algorithm.map_or(0, |needs| needs.runners_up),
        sizes: vec![
            ("POPULATION", problem.population),
            ("DIMS", problem.dims),
            ("LANES", design.lanes),
            ("GROUPS", design.groups()),
            ("SLOTS", design.slots()),
            ("RING", RING),
            ("TRIAL_SHIFT", TRIAL_SHIFT as usize),
        ],
        storage: if design.groups() as u64 <= DEEPEST_LUTRAM { "lutram" } else { "bram" },
        ring: RING,
        fingerprint: String::new(),
        arguments,
        results,
        inputs,
        lookups,
        trees: [("lanes", "LANES", design.lanes), ("ring", "RING", RING)].map(|over| trees(over, has_mean)).concat(),
        lane_code: library.definitions() + &code,
    }
}

/// The functions that find the best of some ranks, and the sum of some terms.
fn trees((name, size, leaves): (&str, &str, usize), has_mean: bool) -> String {
    let function = |head: String, ty: &str, leaf: &dyn Fn(usize) -> String, combine: &str| {
        let mut lines = String::new();
        let mut count = 0;
        let root = tree((0..leaves).map(leaf).collect(), |a, b| {
            count += 1;
            lines += &format!("    const {ty} node{count} = {combine}({a}, {b});\n");
            format!("node{count}")
        });
        format!("static {ty} {head} {{\n#pragma HLS inline\n{lines}    return {root};\n}}\n\n")
    };
    let head = format!("best_of_{name}(const real_bits keys[{size}], const uint32_t members[{size}])");
    let best = function(head, "Rank", &|leaf| format!("Rank{{keys[{leaf}], members[{leaf}]}}"), "better");
    let sum =
        function(format!("sum_of_{name}(const real terms[{size}])"), "real", &|leaf| format!("terms[{leaf}]"), "add");
    if has_mean { best + &sum } else { best }
}
