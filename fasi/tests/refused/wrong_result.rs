#[fasi::fitness]
fn cost(x: &[f32]) -> f64 {
    x[0] as f64
}

fn main() {
    cost::objective();
}
