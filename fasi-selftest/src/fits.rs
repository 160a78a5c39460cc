//! Fits on a device have the CPU's bits, with a data set in each thread and with one for all.

use fasi::{Bounds, Cpu, DataSet, Error, Fit, Loss, Platform, Real};
use fasi_device::Accelerator;

#[fasi::model]
mod models {
    pub fn saturation(&[top, half]: &[f32; 2], dose: f32) -> f32 {
        assert!(dose >= 0.0);
        top * dose / (half + dose)
    }

    /// Euler's method for a store that leaks.
    pub fn leak(b: &[f64; 2], inflows: &[f64]) -> Vec<f64> {
        let mut level = b[0];
        let mut levels = Vec::new();
        for inflow in inflows {
            level += inflow - b[1] * level;
            levels.push(level);
        }
        levels
    }
}

/// All of a fit but its time. The debug form of a float is exact.
fn outcome<T: Real>(fit: &Result<Fit<T>, Error>) -> String {
    let whole = |fit: &Fit<T>| {
        format!("{fit:?} {:?} {:?} {}", fit.residuals(), fit.profile_intervals(), fit.solution().evaluations())
    };
    fit.as_ref().map_or_else(ToString::to_string, whole)
}

/// The sets differ in length. One has a missing value, and one fails its assertion.
fn batch(platform: &impl Platform) -> Vec<String> {
    let set = |number: u8| {
        let mut doses: Vec<f32> = (0..5 + number % 4).map(f32::from).collect();
        let mut rates: Vec<f32> =
            doses.iter().map(|dose| 3.0 * dose / (f32::from(number) + 1.0 + dose) + 0.02 * (dose % 2.0)).collect();
        rates[2] = if number == 1 { f32::NAN } else { rates[2] };
        doses[0] = if number == 2 { -1.0 } else { doses[0] };
        DataSet::new(rates).model(models::saturation::model(&doses))
    };
    let fitter = fasi::fit_each(models::saturation::model(&[]), (0..7).map(set));
    let fits = fitter.start_at(&[1.0, 1.0]).bounds(Bounds::uniform(2, 0.0..=6.0)).local().run(platform).unwrap();
    assert!(fits.iter().enumerate().all(|(number, fit)| fit.is_ok() == (number != 2)), "{fits:?}");
    fits.iter().map(outcome).collect()
}

fn robust(platform: &impl Platform) -> String {
    let inflows = [1.0, 0.0, 2.0, 0.5, 0.0, 0.0, 3.0, 1.0];
    let mut levels = models::leak(&[4.0, 0.3], &inflows);
    levels.iter_mut().zip([0.02, -0.03, 0.01, 2.0, -0.02, 0.04, 0.0, -0.01]).for_each(|(level, error)| *level += error);
    let fitter = fasi::fit(models::leak::model(&inflows), &levels).start_at(&[1.0, 0.5]);
    let fit = fitter.loss(Loss::Cauchy).loss_scale(0.1).profile().run(platform);
    assert!(fit.as_ref().is_ok_and(|fit| (fit.position()[1] - 0.3).abs() < 0.01), "{fit:?}");
    outcome(&fit)
}

/// Local fits, whose kernels hold every step. A global fit adds an ordinary search, which other checks cover.
pub fn fits_give_the_cpus_bits(device: &Accelerator) {
    assert_eq!(batch(device), batch(&Cpu::default()));
    assert_eq!(robust(device), robust(&Cpu::default()));
}
