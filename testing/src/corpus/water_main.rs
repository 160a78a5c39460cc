//! Lifetime cost of a pumped water main built from catalogue pipe sizes.

#[fasi::fitness]
pub mod model {
    use std::f64::consts::FRAC_PI_4;

    const DIAMETERS: [f64; 6] = [0.15, 0.2, 0.25, 0.3, 0.4, 0.5];
    const VISCOSITY: f64 = 1.0e-6;

    #[derive(Clone, Copy)]
    enum Material {
        Plastic,
        Iron,
        Concrete,
    }

    impl Material {
        fn for_size(size: usize) -> Material {
            match size {
                0 | 1 => Material::Plastic,
                2..=4 => Material::Iron,
                _ => Material::Concrete,
            }
        }

        const fn roughness(self) -> f64 {
            match self {
                Self::Plastic => 1.5e-6,
                Self::Iron => 2.6e-4,
                Self::Concrete => 1e-3,
            }
        }
    }

    /// Colebrook's equation by fixed-point iteration.
    fn friction(reynolds: f64, relative_roughness: f64) -> f64 {
        if reynolds < 2300.0 {
            return 64.0 / reynolds;
        }
        let mut s = 7.0;
        for _ in 0..6 {
            s = -2.0 * f64::log10(relative_roughness / 3.7 + 2.51 * s / reynolds);
        }
        s.powi(-2)
    }

    pub fn cost(sizes: &[f64], lengths: &[f64], draws: &[f64]) -> f64 {
        let (mut flow, mut head, mut capital) = (0.0, 25.0, 0.0);
        for (i, size) in sizes.iter().enumerate().rev() {
            let size = (size.floor() as usize).min(DIAMETERS.len() - 1);
            let d = DIAMETERS[size];
            flow += draws[i];
            let v = flow / (FRAC_PI_4 * d * d);
            let f = friction(v * d / VISCOSITY, Material::for_size(size).roughness() / d);
            head += f * lengths[i] / d * v * v / (2.0 * 9.81);
            capital += 900.0 * d.powf(1.4) * lengths[i];
        }
        let kilowatts = 9.81 * flow * head / 0.75;
        (capital + 4000.0 * kilowatts.cbrt().powi(2) + 6500.0 * kilowatts) / 1e6
    }
}

case! {
    bounds: vec![0.0..=6.0; 5],
    data: { lengths: &[900.0, 650.0, 1200.0, 400.0, 750.0], draws: &[0.03, 0.02, 0.025, 0.01, 0.0005] },
    exact: false,
}
