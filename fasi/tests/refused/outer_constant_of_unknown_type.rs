const WEIGHTS: [f32; 2] = [0.1, 0.2];

#[fasi::fitness]
fn cost(x: &[f64]) -> f64 {
    (0..2).map(|i| (WEIGHTS[i] * 3.0) as f64 * x[i]).sum()
}

fn main() {
    cost::objective();
}
