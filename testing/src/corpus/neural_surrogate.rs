//! Huber loss of a tiny neural network that predicts a motor's efficiency from speed and torque.

#[fasi::fitness]
pub mod model {
    /// Takes one layer's weights and biases off the front of `params`.
    fn dense<const I: usize, const O: usize>(
        params: &mut &[f32],
        input: [f32; I],
        activation: impl Fn(f32) -> f32,
    ) -> [f32; O] {
        let (layer, rest) = params.split_at(O * (I + 1));
        *params = rest;
        let mut out = [0.0; O];
        for (o, row) in out.iter_mut().zip(layer.chunks_exact(I + 1)) {
            let mut sum = row[I];
            for i in 0..I {
                sum += row[i] * input[i];
            }
            *o = activation(sum);
        }
        out
    }

    fn huber(r: f32, delta: f32) -> f32 {
        if r.abs() <= delta { 0.5 * r * r } else { delta * (r - 0.5 * delta.copysign(r)).abs() }
    }

    pub fn cost(weights: &[f32], rows: &[[f32; 3]]) -> f32 {
        let mut loss = 0.0;
        for &[speed, torque, efficiency] in rows {
            let mut params = weights;
            let hidden: [f32; 4] = dense(&mut params, [speed, torque], f32::tanh);
            let hidden = dense::<4, 3>(&mut params, hidden, |z| z.max(0.1 * z));
            let [out] = dense(&mut params, hidden, |z| 1.0 / (1.0 + (-z).exp()));
            debug_assert!(params.is_empty());
            loss += huber(out - efficiency, 0.2);
        }
        loss
    }
}

case! {
    bounds: vec![-1.5..=1.5; 31],
    data: { rows: &rows() },
    exact: false,
}

fn rows() -> Vec<[f32; 3]> {
    (0..25)
        .map(|i| {
            let (w, t) = (0.2 * (1 + i / 5) as f32, 0.2 * (1 + i % 5) as f32);
            [w, t, w * t / (w * t + 0.08 * t * t + 0.03 * w + 0.02)]
        })
        .collect()
}
