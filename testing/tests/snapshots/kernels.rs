//! The IR, PTX, OpenCL C and HLS C++ of a few objectives, as `fasi emit` writes them.
//!
//! None of these forms names a source file or a line, so moving code changes no snapshot.

use crate::compare::{Snapshot, assert_snapshots};
use crate::objectives::{LEVELS, TIMES, decay, halvings, shelf_bounds, shelves, sphere};
use fasi::prelude::*;
use fasi::{HlsProject, Objective, Real, Search};
use fasi_device::{Properties, programs_of};
use fasi_lang::group::Program;
use fasi_lang::passes::Masked;

/// The kernel that every platform is given, and the form in which the CPU runs it.
fn listings<T: Real>(objective: &Objective<'_, T>) -> Vec<Snapshot> {
    let kernel = objective.body().kernel().unwrap().program.kernel();
    vec![
        ("objective.ir".to_owned(), kernel.to_string()),
        ("masked.ir".to_owned(), Masked::new(kernel).kernel.to_string()),
    ]
}

/// The named kernels of a search, for CUDA and for OpenCL.
fn device_code<'a, T: Real>(search: impl Fn() -> Search<'a, T>, names: &[&str]) -> Vec<Snapshot> {
    let printed = |device: Properties, print: fn(&Program) -> String, extension: &str| {
        let programs = programs_of(search(), &device).unwrap();
        let snapshot = |name: &&str| {
            let program = programs.iter().find(|program| program.entry.name == *name).expect(name);
            (format!("{name}.{extension}"), print(program))
        };
        names.iter().map(snapshot).collect::<Vec<_>>()
    };
    let ptx = printed(fasi_cuda::any_device(), fasi_cuda::ptx::print, "ptx");
    let opencl = printed(fasi_opencl::any_device(), fasi_opencl::source::print, "cl");
    [ptx, opencl].concat()
}

/// The C++ that is synthesised.
fn hls_code(project: &HlsProject) -> Vec<Snapshot> {
    project.files().filter_map(|(path, text)| Some((path.strip_prefix("src/")?.to_owned(), text.to_owned()))).collect()
}

fn fpga() -> Fpga {
    Fpga::simulated(Board::Kcu105).lanes(2)
}

/// The swarm is too large to run at once, so it needs every kernel.
#[test]
fn sphere_under_qpso() {
    let search = || {
        fasi::minimize(sphere::objective(), Bounds::uniform(2, -5.0..=5.0))
            .algorithm(Qpso::default())
            .population(1 << 19)
    };
    let device = device_code(search, &["scatter", "map_particle", "reduce_global", "evaluate"]);
    let hls = hls_code(&fpga().project(search().population(2048)).unwrap());
    assert_snapshots("sphere", [listings(&sphere::objective()), device, hls].concat());
}

#[test]
fn a_fit_to_data_under_pso() {
    let objective = decay::objective(&TIMES, &LEVELS);
    let search =
        || fasi::minimize(objective.clone(), Bounds::uniform(2, 0.0..=5.0)).algorithm(Pso::default()).population(32);
    let device = device_code(search, &["map_particle"]);
    let hls = hls_code(&fpga().evaluation_project(&objective, &[3.0, 0.5]).unwrap());
    assert_snapshots("decay", [listings(&objective), device, hls].concat());
}

/// Its `evaluate` decodes the position and ranks the outputs, in a tenth of the lines of its `map_particle`.
#[test]
fn a_constrained_maximum_of_scaled_variables() {
    let search = || fasi::maximize(shelves::objective(), shelf_bounds()).algorithm(De::default()).population(32);
    let device = device_code(search, &["evaluate"]);
    assert_snapshots("shelves", [listings(&shelves::objective()), device].concat());
}

/// Its loop has no fixed length, so the FPGA folds it.
#[test]
fn an_evaluation_with_several_outputs() {
    let hls = hls_code(&fpga().evaluation_project(&halvings::objective(), &[5.0, 1.0]).unwrap());
    assert_snapshots("halvings", [listings(&halvings::objective()), hls].concat());
}
