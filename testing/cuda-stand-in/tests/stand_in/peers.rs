//! The hand-written kernels of `../shared/peers` beside the repository, which have run on a real H200, as nvcc
//! compiles them.

use std::io::Write;
use std::path::Path;
use std::process::Command;

use fasi_cuda_stand_in::Status;

use crate::nvidia::tools;
use crate::support::{Buffer, H200, Module, last_fault, ok, with_variables};

/// Both files let many threads store one result.
const ALLOWANCES: (&str, &str) = ("FASI_STAND_IN_ALLOW", "same-value-stores");

fn with_peer(file: &str, body: impl FnOnce(&str)) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/peers").join(file);
    if !path.exists() {
        // The test harness would hide `eprintln!` in a test that passes.
        let mut stderr = std::io::stderr();
        return writeln!(stderr, "skipped: ../shared/peers/{file} is absent").unwrap();
    }
    with_variables(&[H200, ALLOWANCES], || {
        let mut nvcc = Command::new(tools().expect("FASI_NVIDIA_TOOLS is not set").join("bin/nvcc"));
        let output = nvcc.args(["-O3", "-arch=sm_90", "-ptx", "-o", "-"]).arg(path).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        body(&String::from_utf8(output.stdout).unwrap());
    });
}

/// Two 32-bit fields of a structure.
fn pair(first: u32, second: u32) -> u64 {
    u64::from(second) << 32 | u64::from(first)
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Design {
    Registers,
    Streamed,
    Sliced,
}

#[derive(Clone, Copy, Debug)]
struct Search {
    design: Design,
    rastrigin: bool,
    members: u32,
    dimensions: u32,
    shape: (u32, u32),
}

impl Search {
    fn kernel(self) -> String {
        let rastrigin = u8::from(self.rastrigin);
        let resident = u8::from(self.design == Design::Registers);
        match self.design {
            Design::Sliced => format!("_Z6slicedILb{rastrigin}EEv5Swarm"),
            _ => format!("_Z9by_memberILi{}ELb{rastrigin}ELb{resident}EEv5Swarm", self.dimensions),
        }
    }

    fn term(self, x: f32) -> f32 {
        if self.rastrigin { x * x - 10.0 * (std::f32::consts::TAU * x).cos() + 10.0 } else { x * x }
    }

    /// Gives the result, having checked it against the members' best positions if they are in memory. An error is
    /// the fault's description.
    fn run(self, module: &Module, iterations: u32) -> Result<f32, String> {
        let Self { design, members, dimensions, shape, .. } = self;
        // The first iteration loads these three, though it makes no use of what it finds.
        let [x, p, shared] = [members * dimensions, members * dimensions, 2 * dimensions]
            .map(|count| Buffer::of(&vec![f32::NAN; count as usize]));
        let [value, posted, result] =
            [members, 2 * (2 * dimensions + 2) * shape.0, 1].map(|count| Buffer::uninitialised(4 * count as usize));
        let limit: f32 = if self.rastrigin { 5.12 } else { 100.0 };
        let swarm = [
            pair(members, dimensions),
            pair(iterations, limit.to_bits()),
            x.0,
            p.0,
            value.0,
            posted.0,
            shared.0,
            result.0,
        ];
        let dynamic_shared = if design == Design::Sliced { 35 * 4 * dimensions } else { 0 };
        if module.launch_together(&self.kernel(), shape, dynamic_shared, &[&swarm]) != Status::Success {
            return Err(last_fault());
        }
        let result = result.read::<f32>(1)[0];
        if design != Design::Registers {
            let best = self.least_value(&p.read((members * dimensions) as usize));
            // The device's cosine is not the host's.
            let tolerance = if self.rastrigin { 1e-4 } else { 0.0 };
            assert!((result - best).abs() <= tolerance, "{self:?} gives {result}, not {best}");
        }
        Ok(result)
    }

    /// Positions lie in tiles of 32 members, with a row for each dimension.
    fn least_value(self, positions: &[f32]) -> f32 {
        let value = |tile: &[f32], lane| tile.iter().skip(lane).step_by(32).map(|&x| self.term(x)).sum();
        let tiles = positions.chunks(32 * self.dimensions as usize);
        tiles.flat_map(|tile| (0..32).map(move |lane| value(tile, lane))).fold(f32::INFINITY, f32::min)
    }
}

#[test]
#[ignore = "needs nvcc"]
fn qpso_converges_in_each_design() {
    with_peer("qpso_cuda.cu", |ptx| {
        let module = &Module::try_load(ptx).unwrap();
        for (design, members, dimensions, shape) in [
            (Design::Registers, 64, 4, (1, 64)),
            (Design::Registers, 160, 10, (3, 64)),
            (Design::Streamed, 128, 4, (1, 64)),
            (Design::Streamed, 224, 10, (3, 64)),
            (Design::Sliced, 64, 5, (1, 64)),
            (Design::Sliced, 160, 11, (3, 96)),
        ] {
            let sphere = Search { design, rastrigin: false, members, dimensions, shape };
            let [scattered, converged] = [1, 200].map(|iterations| sphere.run(module, iterations).unwrap());
            assert!(scattered > 10.0 && converged < 1e-6, "{sphere:?} goes from {scattered} to {converged}");
            let rastrigin = Search { rastrigin: true, ..sphere };
            assert!(rastrigin.run(module, 60).unwrap() < rastrigin.run(module, 1).unwrap(), "{rastrigin:?}");
        }
        check_grid_sync(ptx, module);
    });
}

/// The grid's sync needs its release, its acquire, and the workspace of a cooperative launch.
fn check_grid_sync(ptx: &str, module: &Module) {
    let search = Search { design: Design::Streamed, rastrigin: false, members: 128, dimensions: 4, shape: (2, 64) };
    for order in [".release", ".acquire"] {
        let weakened = Module::try_load(&ptx.replace(order, ".relaxed")).unwrap();
        assert!(search.run(&weakened, 1).unwrap_err().starts_with("global-race"));
    }
    search.run(module, 1).unwrap();
    assert_eq!(module.launch("_Z8barriersi", 2, 32, &[3]), Status::LaunchFailed);
    assert!(last_fault().starts_with("trap"));
    ok(module.launch_together("_Z8barriersi", (2, 32), 0, &[&[3]]));
}

#[test]
#[ignore = "needs nvcc"]
fn fits_agree_with_rust() {
    with_peer("fit_cuda.cu", |ptx| {
        let module = &Module::try_load(ptx).unwrap();
        check_decay(module);
        check_spots(module);
    });
}

/// Seeded numbers between 0 and 1.
fn uniform() -> impl FnMut() -> f64 {
    let mut state = 1u64;
    move || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 11) as f64 / (1u64 << 53) as f64
    }
}

fn check_decay(module: &Module) {
    const MEMBERS: u32 = 5;
    const ROWS: u32 = 2500;
    let mut uniform = uniform();
    let t: Vec<_> = (0..ROWS).map(|row| 10.0 * f64::from(row) / f64::from(ROWS)).collect();
    let y: Vec<_> = t.iter().map(|t| 3.0 * (-0.7 * t).exp() + 0.45 + 0.1 * uniform()).collect();
    let b: Vec<_> = (0..3 * MEMBERS).map(|_| 3.0 * uniform()).collect();
    let inputs = [&b, &t, &y].map(|values| Buffer::of(values));
    let sums = |kernel, blocks, threads| {
        let value = Buffer::uninitialised(8 * MEMBERS as usize);
        let fit = [pair(MEMBERS, ROWS), inputs[0].0, inputs[1].0, inputs[2].0, value.0];
        ok(module.launch_shaped(kernel, [blocks, 1, 1], [threads, 1, 1], 0, &[&fit]));
        value.read::<f64>(MEMBERS as usize)
    };
    let by_thread = sums("_Z17thread_per_member3Fit", 1, 32);
    assert_eq!(sums("_Z14block_in_order3Fit", MEMBERS, 256), by_thread);
    for found in [by_thread, sums("_Z13block_by_tree3Fit", MEMBERS, 1024)] {
        for (found, b) in found.into_iter().zip(b.chunks(3)) {
            let expected: f64 = t.iter().zip(&y).map(|(t, y)| (y - b[0] * (-b[1] * t).exp() - b[2]).powi(2)).sum();
            assert!((found / expected - 1.0).abs() < 1e-13, "{found} is not {expected}");
        }
    }
}

fn check_spots(module: &Module) {
    const FITS: usize = 1000;
    let mut uniform = uniform();
    let mut pixels = vec![0f32; 25 * FITS];
    for fit in 0..FITS {
        let centre = [1.5 + uniform(), 1.5 + uniform()];
        for pixel in 0..25 {
            let distance = ((pixel % 5) as f64 - centre[0]).hypot((pixel / 5) as f64 - centre[1]);
            let noise = (0..12).map(|_| uniform()).sum::<f64>() - 6.0;
            pixels[pixel * FITS + fit] = (500.0 * (-distance * distance / 2.0).exp() + 10.0 + 5.0 * noise) as f32;
        }
    }
    let pixels = Buffer::of(&pixels);
    let squares = Buffer::uninitialised(4 * FITS);
    ok(module.launch("_Z5spotsiPKfPf", FITS.div_ceil(128) as u32, 128, &[FITS as u64, pixels.0, squares.0]));
    // A variance of 25 in each of 20 degrees of freedom. The standard error of the mean is 5.
    let mean = squares.read::<f32>(FITS).iter().sum::<f32>() / FITS as f32;
    assert!((mean - 500.0).abs() < 20.0, "{mean}");
}
