//! Elastic-net logistic regression of loan defaults on applicant features.

#[fasi::fitness]
pub mod model {
    fn softplus(z: f32) -> f32 {
        z.max(0.0) + (-z.abs()).exp().ln_1p()
    }

    pub fn cost(coef: &[f32], features: &[[f32; 4]], defaulted: &[u8], lambda: f32) -> f32 {
        let (intercept, weights) = coef.split_first().expect("an intercept");
        let mut loss = 0f32;
        for (row, &label) in features.iter().zip(defaulted.iter()) {
            let z = intercept + row.iter().zip(weights).map(|(&f, &w)| f * w).sum::<f32>();
            loss += match label {
                0 => softplus(z),
                1 => 3.0 * softplus(-z),
                _ => unreachable!("labels are 0 or 1"),
            };
        }
        let l1: f32 = weights.iter().copied().map(f32::abs).sum();
        let l2: f32 = weights.iter().map(|w| w * w).sum();
        loss / features.len() as f32 + lambda * (l1 + 0.5 * l2)
    }
}

case! {
    bounds: vec![-3.0..=3.0; 5],
    data: { features: &features(), defaulted: &labels(), lambda: 0.01 },
    exact: false,
}

fn features() -> Vec<[f32; 4]> {
    (0..48).map(|i| [7, 11, 17, 23].map(|p| ((i + 2) * p % 31) as f32 / 15.0 - 1.0)).collect()
}

fn labels() -> Vec<u8> {
    features().iter().map(|f| u8::from(f[0] - 0.7 * f[2] + f[1] * f[3] > 0.4)).collect()
}
