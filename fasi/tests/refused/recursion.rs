#[fasi::fitness]
mod model {
    fn factorial(n: u32) -> f64 {
        if n == 0 { 1.0 } else { n as f64 * factorial(n - 1) }
    }

    pub fn cost(x: &[f64]) -> f64 {
        x[0] / factorial(5)
    }
}

fn main() {
    model::cost::objective();
}
