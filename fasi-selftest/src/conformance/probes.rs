//! The objectives that several checks search.
//!
//! A device compiles a kernel for each algorithm, objective and layout, and an FPGA also for each shape and length of
//! data. So the checks share few functions, steer them by their data, and keep to the same shapes where they can.

use fasi::{Bounds, Objective};

pub use functions::{FAILURE_LINE, Hazard, bowl, hazards, terraces};

/// The variables of a search that needs no particular number.
pub const DIMS: usize = 3;
/// With so many terraces to a unit, nearly every move changes the value.
pub const SMOOTH: f32 = 1e6;

/// The box of a search that needs no particular one.
pub fn usual_bounds() -> Bounds {
    Bounds::uniform(DIMS, -5.0..=5.0)
}

/// Terraces around one centre, with no fence.
pub fn terraces_around(centre: f32, steps: f32) -> Objective<'static, f32> {
    terraces::objective(&[centre], steps, &[])
}

#[fasi::fitness]
mod functions {
    /// The distance from the first centre in whole steps, and of `x[0]` from the other centres.
    ///
    /// It fails if there is no centre, or outside the fence.
    pub fn terraces(x: &[f32], centres: &[f32], steps: f32, fence: &[[f32; 2]]) -> f32 {
        for (v, [low, high]) in x.iter().zip(fence) {
            assert!(low <= v && v <= high, "the point is outside the bounds");
        }
        let distance: f32 = x.iter().map(|v| ((v - centres[0]).abs() * steps).floor()).sum();
        distance + centres.iter().skip(1).map(|centre| (x[0] - centre).powi(2)).sum::<f32>()
    }

    /// Zero where every variable is 1, and NaN where the first is below `edge`.
    pub fn bowl(x: &[f64], edge: f64) -> f64 {
        let first = (x[0] - edge).sqrt() - (1.0 - edge).sqrt();
        first * first + x.iter().skip(1).map(|v| (v - 1.0).powi(2)).sum::<f64>()
    }

    #[derive(Clone, Copy)]
    pub enum Hazard {
        Index,
        Division,
        Unwrap,
        EndlessLoop,
        Guarded,
        GrowingVec,
    }

    /// The line of the first failure. The next three follow it.
    pub const FAILURE_LINE: u32 = line!() + 4;
    /// The first four hazards fail where `x[0]` is from 2 to 3.
    pub fn hazards(x: &[f32], hazard: Hazard) -> f32 {
        match hazard {
            Hazard::Index => [1.0, 2.0][x[0] as usize],
            Hazard::Division => (10 / (x[0] as i32 - 2)) as f32,
            Hazard::Unwrap => x[..1].iter().find(|v| **v < 2.0).copied().expect("nothing is small"),
            Hazard::EndlessLoop => std::iter::successors(Some(x[0]), |v| (*v >= 2.0).then_some(*v)).count() as f32,
            Hazard::Guarded => guarded(x[0]),
            Hazard::GrowingVec => crowded(x.iter().map(|v| (v - 1.0).abs()).sum()),
        }
    }

    /// Fails or never ends at 0, which is what padding holds, and in every branch that is not taken.
    fn guarded(v: f32) -> f32 {
        let mut left = v;
        let mut doublings = 0;
        while left < 64.0 {
            left *= 2.0;
            doublings += 1;
        }
        let index = v as usize;
        let entry = if index < 3 { [9, 4, 6][index] / index } else { 20 / (index - 2) };
        (doublings + entry) as f32
    }

    /// Its `Vec` is longest near the optimum, which a search takes a while to find.
    fn crowded(distance: f32) -> f32 {
        let mut terms = Vec::new();
        while (terms.len() as f32) < (10.0 / distance).min(150.0) {
            terms.push(distance + terms.len() as f32 * 1e-6);
        }
        terms[terms.len() / 2]
    }
}

/// The file that a failure of these objectives names.
pub const FILE: &str = file!();
