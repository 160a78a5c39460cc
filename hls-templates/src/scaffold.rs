//! The files of a project other than the kernel and its test bench.

use std::sync::LazyLock;

use serde::Serialize;
use tera::{Context, Tera};

use crate::model::Model;
use crate::{Block, Host, engine};

/// Pairs each path in a project with the template that is stored under the same path.
macro_rules! templates {
    ($($path:literal),* $(,)?) => {
        [$(($path, include_str!(concat!("../templates/", $path, ".tera")))),*]
    };
}

static TEMPLATES: LazyLock<Tera> = LazyLock::new(|| {
    engine::load(&templates![
        "Makefile",
        "README.md",
        "REGISTERS.md",
        "driver/fasi_driver.c",
        "driver/fasi_driver.h",
        "driver/fasi_pynq.py",
        "hls_config.cfg",
        "link.cfg",
        "scripts/block_design.tcl",
        "scripts/hls.tcl",
        "scripts/run_jtag.tcl",
    ])
});

/// What the kernel does when it is started.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Job {
    /// It runs iterations of a swarm and returns the best point.
    Search,
    /// It returns the objective's value at each of the points that it is given.
    Evaluate,
}

/// A kernel as seen from outside: all that the scripts and drivers need to know.
#[derive(Clone, Debug, PartialEq)]
pub struct Scaffold {
    /// What drives the kernel.
    pub host: Host,
    /// What the kernel does.
    pub job: Job,
    /// The FPGA, in letters, digits, `.`, `_` and `-`.
    pub part: String,
    /// The clock that the kernel is built for.
    pub clock_mhz: f64,
    /// The README's heading, in any text.
    pub title: String,
    /// A plain-text table of the predicted figures, for the README.
    pub prediction: String,
    /// Identifies the kernel, so that a driver can refuse another bitstream.
    pub fingerprint: u64,
    /// What the host writes.
    pub arguments: Block,
    /// What the host reads.
    pub results: Block,
    /// A complete arguments block for the job as emitted.
    pub defaults: Vec<u32>,
}

impl Scaffold {
    /// Renders each file as its path relative to the project, and its text.
    ///
    /// # Panics
    ///
    /// If `defaults` is not the size of `arguments`, if a field's name is not a lower-case identifier, or if the part,
    /// board or platform holds a character other than a letter, a digit or one of `._-:/`.
    pub fn files(&self) -> Vec<(String, String)> {
        assert_eq!(self.defaults.len(), self.arguments.words, "the defaults must fill the arguments block");
        let context = Context::from_serialize(&Model::of(self)).expect("the model is a struct");
        let render = |path| TEMPLATES.render(path, &context).unwrap_or_else(|error| panic!("{path}: {error:?}"));
        let mut files: Vec<_> = self.template_paths().into_iter().map(|path| (path.into(), render(path))).collect();
        if !matches!(self.host, Host::Card { .. }) {
            files.push(("driver/default_arguments.inc".into(), initialiser(&self.defaults)));
        }
        files
    }

    fn template_paths(&self) -> Vec<&'static str> {
        let common = ["README.md", "Makefile", "hls_config.cfg", "scripts/hls.tcl"];
        let registers = ["REGISTERS.md", "driver/fasi_driver.h", "driver/fasi_driver.c"];
        match self.host {
            Host::Zynq7000 { .. } | Host::ZynqUltraScale { .. } => {
                [&common[..], &registers, &["scripts/block_design.tcl", "driver/fasi_pynq.py"]].concat()
            }
            Host::JtagToAxi { .. } => {
                [&common[..], &registers, &["scripts/block_design.tcl", "scripts/run_jtag.tcl"]].concat()
            }
            Host::Card { .. } => [&common[..], &["link.cfg"]].concat(),
            Host::Custom => [&common[..], &registers].concat(),
        }
    }
}

/// The body of a C array, without comments, so that the Python and Tcl drivers can read the same file.
fn initialiser(words: &[u32]) -> String {
    let line = |words: &[u32]| words.iter().map(|word| format!("{word:#010x},")).collect::<Vec<_>>().join(" ") + "\n";
    words.chunks(8).map(line).collect()
}
