//! Dynamic-time-warping distance between a piecewise knee-angle template and a recorded stride.

#[fasi::fitness]
pub mod model {
    use std::cmp::{max, min};

    pub fn cost(x: &[f64], stride: &[f32], band: usize) -> f64 {
        let [duration, knots @ ..] = x else {
            return f64::NAN;
        };
        // The candidate decides how many frames each segment of the template lasts.
        let frames = *duration as usize;
        let mut template = vec![];
        for pair in knots.windows(2) {
            template.extend((0..frames).map(|f| pair[0] + (pair[1] - pair[0]) * f as f64 / frames as f64));
        }
        template.push(*knots.last().unwrap());

        let (n, m) = (template.len(), stride.len());
        let band = max(band, n.abs_diff(m));
        let mut table = vec![vec![f64::INFINITY; m + 1]; n + 1];
        table[0][0] = 0.0;
        let distance = 'warp: {
            for i in 1..=n {
                for j in max(1, i.saturating_sub(band))..=min(m, i + band) {
                    let best = table[i - 1][j - 1].min(table[i - 1][j]).min(table[i][j - 1]);
                    table[i][j] = best + (template[i - 1] - stride[j - 1] as f64).abs();
                }
                if table[i].iter().all(|d| !d.is_finite() || *d > 400.0) {
                    break 'warp 400.0 + 20.0 * (n - i) as f64;
                }
            }
            table[n][m]
        };
        distance / (n + m) as f64
    }
}

case! {
    bounds: std::iter::once(2.0..=6.0).chain(vec![0.0..=70.0; 6]),
    data: { stride: &stride(), band: 4 },
    exact: true,
}

fn stride() -> Vec<f32> {
    (0..22)
        .map(|i| {
            let bump = |centre: f32, height: f32| (height - 2.0 * (i as f32 - centre).powi(2)).max(0.0);
            5.0 + bump(4.0, 15.0) + bump(15.0, 55.0)
        })
        .collect()
}
