#[fasi::fitness]
fn cost(x: &[f64]) -> f64 {
    let (mut gains, mut losses) = (vec![0.0], vec![0.0]);
    let side = if x[0] > 0.0 { &mut gains } else { &mut losses };
    side.push(x[1]);
    gains.iter().sum::<f64>() - 2.0 * losses.iter().sum::<f64>()
}

fn main() {
    cost::objective();
}
