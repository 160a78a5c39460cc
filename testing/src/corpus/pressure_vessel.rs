//! Material and welding cost of a cylindrical pressure vessel with hemispherical heads.

#[fasi::fitness]
pub mod model {
    use std::f64::consts::PI;

    /// Plate is rolled in sixteenths of an inch.
    const GAUGE: f64 = 0.0625;

    pub fn cost(x: &[f64; 4], min_volume: f64) -> f64 {
        let [shell, head, r, l] = *x;
        let shell = (shell / GAUGE).ceil() * GAUGE;
        let head = (head / GAUGE).ceil() * GAUGE;

        let price =
            0.6224 * shell * r * l + 1.7781 * head * r * r + 3.1661 * shell * shell * l + 19.84 * shell * shell * r;
        let volume = PI * r * r * l + 4.0 / 3.0 * PI * r * r * r;
        let g = [0.0193 * r - shell, 0.00954 * r - head, 1.0 - volume / min_volume, l / 240.0 - 1.0];
        price + 1e5 * g.iter().map(|v| v.max(0.0)).sum::<f64>()
    }
}

case! {
    bounds: [0.0625..=6.0, 0.0625..=6.0, 10.0..=200.0, 10.0..=250.0],
    data: { min_volume: 1_296_000.0 },
    exact: true,
}
