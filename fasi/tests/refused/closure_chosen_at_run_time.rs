#[fasi::fitness]
fn cost(x: &[f64]) -> f64 {
    let wave = if x[0] > 0.0 { f64::sin } else { f64::cos };
    wave(x[1])
}

fn main() {
    cost::objective();
}
