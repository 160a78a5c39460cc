#[fasi::fitness]
fn cost(x: &[f64]) -> f64 {
    let (mut gains, mut losses) = (0.0, 0.0);
    let side = if x[0] > 0.0 { &mut gains } else { &mut losses };
    *side += x[1];
    gains - 2.0 * losses
}

fn main() {
    cost::objective();
}
