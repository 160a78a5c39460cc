//! Mean reflectance of a multilayer anti-reflection coating, by characteristic matrices.

#[fasi::fitness]
pub mod model {
    use std::f64::consts::TAU;
    use std::ops::{Add, Mul, Neg};

    #[derive(Clone, Copy)]
    struct Complex(f64, f64);

    impl Complex {
        const ONE: Self = Self(1.0, 0.0);
        const I: Self = Self(0.0, 1.0);

        fn norm_sqr(&self) -> f64 {
            self.0.mul_add(self.0, self.1 * self.1)
        }
    }

    impl Add for Complex {
        type Output = Self;
        fn add(self, rhs: Self) -> Self {
            Self(self.0 + rhs.0, self.1 + rhs.1)
        }
    }

    impl Neg for Complex {
        type Output = Self;
        fn neg(self) -> Self {
            Self(-self.0, -self.1)
        }
    }

    impl Mul for Complex {
        type Output = Self;
        fn mul(self, Self(c, d): Self) -> Self {
            let Self(a, b) = self;
            Self(a * c - b * d, a * d + b * c)
        }
    }

    impl Mul<f64> for Complex {
        type Output = Self;
        fn mul(self, k: f64) -> Self {
            Self(self.0 * k, self.1 * k)
        }
    }

    fn reflectance(layers: &[f64], substrate: f64, wavelength: f64) -> f64 {
        let start = (Complex::ONE, Complex(substrate, 0.0));
        let indices = [2.35, 1.38].into_iter().cycle();
        let (b, c) = layers.iter().rev().zip(indices).fold(start, |(b, c), (d, n)| {
            let (sin, cos) = (TAU * n * d / wavelength).sin_cos();
            (b * cos + Complex::I * c * (sin / n), Complex::I * b * (n * sin) + c * cos)
        });
        (b + -c).norm_sqr() / (b + c).norm_sqr()
    }

    pub fn cost(thickness: &[f64], substrate: f64) -> f64 {
        let band = (400..=700).step_by(20);
        let samples = band.clone().count();
        band.map(|nm| reflectance(thickness, substrate, nm as f64)).sum::<f64>() / samples as f64
    }
}

case! {
    bounds: vec![5.0..=180.0; 6],
    data: { substrate: 1.52 },
    exact: false,
}
