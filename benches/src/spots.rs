//! Fits Gaussian spots of 5x5 pixels from one start, on one thread. `benches/fits.py` sets this beside SciPy.

use crate::measure::Outcome;
use fasi::{Cpu, Rng, Stop};
use std::io::Write;
use std::ops::ControlFlow;
use std::path::Path;
use std::time::Instant;

const PIXELS: usize = 25;
const START: [f64; 5] = [400.0, 2.0, 2.0, 1.2, 5.0];

#[fasi::model]
fn spot(&[height, x0, y0, width, floor]: &[f64; 5], x: f64, y: f64) -> f64 {
    floor + height * (-((x - x0).powi(2) + (y - y0).powi(2)) / (2.0 * width * width)).exp()
}

fn places() -> [Vec<f64>; 2] {
    [(0..PIXELS).map(|pixel| (pixel % 5) as f64).collect(), (0..PIXELS).map(|pixel| (pixel / 5) as f64).collect()]
}

/// Each spot is somewhere in the middle pixel, with normal noise of 1% of its height.
fn pixels(count: usize) -> Vec<f64> {
    let mut rng = Rng::new(1);
    let [xs, ys] = places();
    let mut pixels = Vec::with_capacity(count * PIXELS);
    for _ in 0..count {
        let truth = [500.0, 1.5 + rng.f64(), 1.5 + rng.f64(), 1.0, 10.0];
        let noisy = xs.iter().zip(&ys).map(|(x, y)| spot(&truth, *x, *y) + 5.0 * rng.normal_f64());
        pixels.extend(noisy.map(|counts| (100.0 * counts).round() / 100.0));
    }
    pixels
}

/// Prints the seconds that all the fits take, with their errors and residuals, and with the building of the kernels.
pub fn run(count: usize) -> Outcome<()> {
    let pixels = pixels(count);
    let [xs, ys] = places();
    let mut converged = 0;
    let began = Instant::now();
    fasi::fit_each(spot::model(&xs, &ys), pixels.chunks(PIXELS)).start_at(&START).stream(
        &Cpu::default().threads(1),
        |_, fit| {
            converged += usize::from(fit.is_ok_and(|fit| fit.stop() == Stop::Converged));
            ControlFlow::Continue(())
        },
    )?;
    println!(r#"{{"seconds": {}, "converged": {converged}}}"#, began.elapsed().as_secs_f64());
    Ok(())
}

/// Writes the same spots as a table.
pub fn write(count: usize, path: &Path) -> Outcome<()> {
    let mut file = std::io::BufWriter::new(std::fs::File::create(path)?);
    writeln!(file, "spot,x,y,counts")?;
    for (index, counts) in pixels(count).into_iter().enumerate() {
        writeln!(file, "{},{},{},{counts}", index / PIXELS, index % 5, index % PIXELS / 5)?;
    }
    Ok(file.flush()?)
}
