//! Fabrication cost of a welded cantilever under shear, bending, deflection and buckling limits.

#[fasi::fitness]
pub mod model {
    const LENGTH: f64 = 14.0;

    pub struct Steel {
        pub young: f64,
        pub shear_modulus: f64,
        pub max_shear: f64,
        pub max_stress: f64,
    }

    fn excess(value: f64, limit: f64) -> f64 {
        if value <= limit { 0.0 } else { value / limit - 1.0 }
    }

    pub fn cost(x: &[f64], steel: &Steel, load: f64) -> f64 {
        assert_eq!(x.len(), 4);
        let (h, l, t, b) = (x[0], x[1], x[2], x[3]);
        let &Steel { young, shear_modulus, .. } = steel;

        let throat = std::f64::consts::SQRT_2 * h * l;
        let radius = (l / 2.0).hypot((h + t) / 2.0);
        let polar = 2.0 * throat * (l.powi(2) / 12.0 + ((h + t) / 2.0).powi(2));
        let direct = load / throat;
        let torsion = load * (LENGTH + l / 2.0) * radius / polar;
        let tau = (direct.powi(2) + direct * torsion * l / radius + torsion.powi(2)).sqrt();
        let sigma = 6.0 * load * LENGTH / (b * t.powi(2));
        let delta = 4.0 * load * LENGTH.powi(3) / (young * t.powi(3) * b);
        let buckling = {
            let euler = 4.013 * young * t * b.powi(3) / 6.0 / LENGTH.powi(2);
            euler * (1.0 - t / (2.0 * LENGTH) * (young / (4.0 * shear_modulus)).sqrt())
        };

        let mut penalty = excess(tau, steel.max_shear);
        penalty += excess(sigma, steel.max_stress);
        penalty += excess(delta, 0.25);
        penalty += excess(load, buckling);
        penalty += excess(h, b);
        1.10471 * h.powi(2) * l + 0.04811 * t * b * (LENGTH + l) + 50.0 * penalty
    }
}

case! {
    bounds: [0.1..=2.0, 0.1..=10.0, 0.1..=10.0, 0.1..=2.0],
    data: { steel: &steel(), load: 6000.0 },
    exact: false,
}

fn steel() -> model::Steel {
    model::Steel { young: 30e6, shear_modulus: 12e6, max_shear: 13_600.0, max_stress: 30_000.0 }
}
