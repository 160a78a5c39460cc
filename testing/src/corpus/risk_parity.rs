//! Spread of the risk contributions of a portfolio, given a row-major covariance matrix.

#[fasi::fitness]
pub mod model {
    pub fn cost(w: &[f32], covariance: &[f32]) -> f32 {
        let n = w.len();
        debug_assert_eq!(covariance.len(), n * n);
        let contributions: Vec<f32> = covariance
            .chunks(n)
            .zip(w)
            .map(|(row, wi)| wi * row.iter().zip(w).map(|(c, wj)| c * wj).sum::<f32>())
            .collect();
        let variance: f32 = contributions.iter().sum();
        let (lo, hi) =
            contributions.iter().fold((f32::INFINITY, f32::NEG_INFINITY), |(lo, hi), &c| (lo.min(c), hi.max(c)));
        let invested = w.iter().copied().reduce(|a, b| a + b).unwrap_or_default();
        (hi - lo) / variance + (invested - 1.0).abs()
    }
}

case! {
    bounds: vec![0.01..=0.5; 5],
    data: { covariance: &covariance() },
    exact: true,
}

fn covariance() -> Vec<f32> {
    let vols = [0.05, 0.09, 0.16, 0.21, 0.3];
    (0..25)
        .map(|k| {
            let (i, j) = (k / 5, k % 5);
            vols[i] * vols[j] * if i == j { 1.0 } else { 0.3 }
        })
        .collect()
}
