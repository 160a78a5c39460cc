fn simulate(x: f64) -> f64 {
    x * x
}

#[fasi::fitness]
fn cost(x: &[f64]) -> f64 {
    simulate(x[0])
}

fn main() {
    cost::objective();
}
