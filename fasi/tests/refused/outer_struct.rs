struct Plant {
    gain: f64,
}

#[fasi::fitness]
fn cost(x: &[f64], plant: &Plant) -> f64 {
    x[0] * plant.gain
}

fn main() {
    cost::objective(&Plant { gain: 2.0 });
}
