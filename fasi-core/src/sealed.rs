//! Keeps other crates from implementing the traits that have hidden items.

use crate::dataflow::Custom;
use crate::{Auto, CmaEs, De, Ga, Nsga2, Pso, Qpso, Real, Soma};

pub trait Sealed {}

macro_rules! sealed {
    ($($name:ty),*) => {$(impl Sealed for $name {})*};
}
sealed!(f32, f64, Auto, CmaEs, De, Ga, Nsga2, Pso, Qpso, Soma);

impl<const SETTINGS: usize> Sealed for Custom<SETTINGS> {}
impl<T: Real, const N: usize> Sealed for [T; N] {}
impl<Objectives: Sealed, Constraints: Sealed> Sealed for (Objectives, Constraints) {}
