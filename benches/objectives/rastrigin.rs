use std::f32::consts::TAU;

fn rastrigin(x: &[f32]) -> f32 {
    x.iter().map(|v| v * v - 10.0 * (TAU * v).cos() + 10.0).sum()
}
