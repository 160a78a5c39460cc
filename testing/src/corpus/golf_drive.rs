//! Launch conditions that land a spinning golf ball on the pin, flown through drag and wind.

#[fasi::fitness]
pub mod model {
    use std::ops::{Add, AddAssign, Mul};

    #[derive(Debug, Clone, Copy, Default)]
    struct V2 {
        x: f64,
        y: f64,
    }

    impl Add for V2 {
        type Output = V2;
        fn add(self, o: V2) -> V2 {
            V2 { x: self.x + o.x, y: self.y + o.y }
        }
    }

    impl AddAssign for V2 {
        fn add_assign(&mut self, o: V2) {
            *self = *self + o;
        }
    }

    impl Mul<V2> for f64 {
        type Output = V2;
        fn mul(self, v: V2) -> V2 {
            V2 { x: self * v.x, y: self * v.y }
        }
    }

    const GRAVITY: V2 = V2 { x: 0.0, y: -9.81 };
    const DT: f64 = 0.04;

    pub fn cost(launch: &[f64], pin: f64, headwind: f64) -> f64 {
        let speed = launch[0];
        let mut vel = V2 { x: speed, y: speed * launch[1] };
        let mut pos = V2::default();
        let mut lift = launch[2];
        let mut carry = None;
        let mut t = 0.0;

        while carry.is_none() && t < 15.0 {
            let air = V2 { x: vel.x + headwind, ..vel };
            let q = 0.019 * (air.x * air.x + air.y * air.y).sqrt();
            let normal = V2 { x: -air.y, y: air.x };
            vel += DT * (GRAVITY + (-0.25 * q) * air + (lift * q) * normal);
            let before = pos;
            pos += DT * vel;
            if pos.y < 0.0 {
                carry = Some(before.x + (pos.x - before.x) * before.y / (before.y - pos.y));
            }
            lift *= 0.998;
            t += DT;
        }
        match carry {
            Some(d) if d < pin - 25.0 => pin - d + 40.0, // in the water
            Some(d) => (d - pin).abs() + 0.05 * speed,
            None => 1e3,
        }
    }
}

case! {
    bounds: [35.0..=75.0, 0.1..=0.7, 0.05..=0.25],
    data: { pin: 175.0, headwind: 3.0 },
    exact: true,
}
