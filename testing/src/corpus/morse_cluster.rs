//! Potential energy of a small atomic cluster bound by the Morse pair potential.

#[fasi::fitness]
pub mod model {
    use std::ops::Sub;

    #[derive(Clone, Copy)]
    struct Vec3 {
        x: f64,
        y: f64,
        z: f64,
    }

    impl Sub for Vec3 {
        type Output = Vec3;

        fn sub(self, other: Vec3) -> Vec3 {
            Vec3 { x: self.x - other.x, y: self.y - other.y, z: self.z - other.z }
        }
    }

    impl Vec3 {
        fn norm(self) -> f64 {
            (self.x * self.x + self.y * self.y + self.z * self.z).sqrt()
        }
    }

    pub fn cost(coords: &[f64], range: f64) -> f64 {
        debug_assert!(coords.len().is_multiple_of(3));
        let atoms: Vec<_> = coords.chunks_exact(3).map(|c| Vec3 { x: c[0], y: c[1], z: c[2] }).collect();
        atoms
            .iter()
            .enumerate()
            .flat_map(|(i, &a)| atoms[i + 1..].iter().map(move |&b| (a - b).norm()))
            .map(|r| {
                let e = (range * (1.0 - r)).exp();
                (1.0 - e) * (1.0 - e)
            })
            .sum()
    }
}

case! {
    bounds: vec![-1.5..=1.5; 21],
    data: { range: 3.0 },
    exact: false,
}
