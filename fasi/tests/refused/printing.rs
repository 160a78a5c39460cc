#[fasi::fitness]
fn cost(x: &[f64], scale: f64) -> f64 {
    println!("trying {x:?}");
    x[0] * scale
}

fn main() {
    cost::objective(2.0);
}
