#[fasi::fitness]
mod model {
    #[allow(dead_code)]
    fn cost(x: &[f64]) -> f64 {
        x[0]
    }
}

fn main() {
    println!();
}
