//! Power lost to Gaussian wakes in a wind farm layout, averaged over a wind rose.

#[fasi::fitness]
pub mod model {
    const DIAMETER: f64 = 120.0;
    /// Direction in degrees, speed in m/s and probability.
    static ROSE: [(f64, f64, f64); 4] = [(10.0, 8.0, 0.15), (100.0, 6.5, 0.1), (215.0, 10.5, 0.45), (280.0, 12.5, 0.3)];

    fn megawatts(speed: f64) -> f64 {
        match speed {
            ..3.0 => 0.0,
            v @ 3.0..11.0 => 3.6 * ((v - 3.0) / 8.0).powi(3),
            _ => 3.6,
        }
    }

    fn deficit(downwind: f64, across: f64) -> Option<f64> {
        (downwind > 0.0).then(|| {
            let width = 0.35 * DIAMETER + 0.04 * downwind;
            let onset = (downwind / DIAMETER).tanh();
            0.05 * onset * (DIAMETER / width).powi(2) * (-0.5 * (across / width).powi(2)).exp()
        })
    }

    pub fn cost(layout: &[f64]) -> f64 {
        let (turbines, _) = layout.as_chunks::<2>();
        let mut ideal = 0.0;
        let mut actual = 0.0;
        for &(direction, speed, probability) in &ROSE {
            let (s, c) = direction.to_radians().sin_cos();
            for (i, [x, y]) in turbines.iter().enumerate() {
                let squares: f64 = turbines
                    .iter()
                    .enumerate()
                    .filter(|&(j, _)| j != i)
                    .filter_map(|(_, [ox, oy])| {
                        let (dx, dy) = (x - ox, y - oy);
                        deficit(dx * c + dy * s, dy * c - dx * s)
                    })
                    .map(|d| d * d)
                    .sum();
                ideal += probability * megawatts(speed);
                actual += probability * megawatts(speed * (1.0 - squares.sqrt()));
            }
        }
        ideal / actual
    }
}

case! {
    bounds: vec![0.0..=1200.0; 14],
    data: {},
    exact: false,
}
