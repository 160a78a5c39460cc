#[fasi::fitness]
fn cost(x: &[f32]) -> f32 {
    let square: &dyn Fn(f32) -> f32 = &|v| v * v;
    square(x[0])
}

fn main() {
    cost::objective();
}
