//! Softened Coulomb energy of equal charges confined to a sphere.

#[fasi::fitness]
pub mod model {
    const CHARGES: usize = 8;

    pub fn cost(angles: &[f32; 2 * CHARGES]) -> f32 {
        let p: [[f32; 3]; CHARGES] = std::array::from_fn(|i| {
            let (st, ct) = angles[2 * i].sin_cos();
            let (sp, cp) = angles[2 * i + 1].sin_cos();
            [st * cp, st * sp, ct]
        });
        let mut energy = 0.0;
        for i in 1..CHARGES {
            for j in 0..i {
                let d2 = (0..3).fold(0.01, |s, k| s + (p[i][k] - p[j][k]).powi(2));
                energy += 1.0 / f32::sqrt(d2);
            }
        }
        energy
    }
}

case! {
    bounds: (0..8).flat_map(|_| [0.0..=std::f64::consts::PI, 0.0..=std::f64::consts::TAU]),
    data: {},
    exact: false,
}
