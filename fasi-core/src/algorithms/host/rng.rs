//! The random numbers of one batch.

use fasi_lang::math::{ln_f64 as ln, tan_f64 as tan};
use fasi_lang::random::Rng;

/// Each batch has a stream of its own, so a checkpoint need not hold one.
pub struct BatchRng {
    rng: Rng,
    spare_normal: Option<f64>,
}

impl BatchRng {
    pub fn new(seed: u64, batch: u64) -> BatchRng {
        BatchRng { rng: Rng::stream(seed, batch, 0), spare_normal: None }
    }

    /// The stream of one batch of a crew, which no other crew shares.
    pub fn of_crew(seed: u64, crew: u32, batch: u64) -> BatchRng {
        BatchRng { rng: Rng::stream(seed, batch, crew + 1), spare_normal: None }
    }

    /// A uniform number between 0 and 1.
    pub fn uniform(&mut self) -> f64 {
        (f64::from(self.rng.u32()) + 0.5) / 4_294_967_296.0
    }

    pub fn below(&mut self, count: usize) -> usize {
        self.rng.below(count as u32) as usize
    }

    /// A standard normal number, by Marsaglia's polar method, which is several times quicker than the generator's own.
    pub fn normal(&mut self) -> f64 {
        if let Some(spare) = self.spare_normal.take() {
            return spare;
        }
        loop {
            let a = 2.0 * self.uniform() - 1.0;
            let b = 2.0 * self.uniform() - 1.0;
            let square = a * a + b * b;
            if square < 1.0 {
                let scale = (-2.0 * ln(square) / square).sqrt();
                self.spare_normal = Some(b * scale);
                return a * scale;
            }
        }
    }

    pub fn cauchy(&mut self) -> f64 {
        tan(std::f64::consts::PI * (self.uniform() - 0.5))
    }
}
