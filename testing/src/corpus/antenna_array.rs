//! Peak side-lobe level, in decibels, of a symmetric linear antenna array.

#[fasi::fitness]
pub mod model {
    use std::f32::consts::TAU;

    pub fn cost(x: &[f32], beam_half_width: u32) -> f32 {
        let (amplitudes, gaps) = x.split_at(x.len() / 2);
        let positions: Vec<f32> = gaps
            .iter()
            .scan(-0.25, |at, gap| {
                *at += gap;
                Some(*at)
            })
            .collect();
        let pattern = |degrees: f32| -> f32 {
            let u = degrees.to_radians().sin();
            std::iter::zip(amplitudes, &positions).map(|(a, p)| a * (TAU * p * u).cos()).sum()
        };
        let worst =
            (beam_half_width..=90).step_by(2).map(|deg| pattern(deg as f32).abs()).fold(f32::MIN_POSITIVE, f32::max);
        20.0 * (worst / pattern(0.0)).log10()
    }
}

case! {
    bounds: [vec![0.2..=1.0; 5], vec![0.35..=0.75; 5]].concat(),
    data: { beam_half_width: 12 },
    exact: false,
}
