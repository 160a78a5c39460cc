//! Three standard design problems, each a cost with constraints. `fasi run` reads this file as it is.

#[fasi::fitness]
pub mod cost {
    use std::f64::consts::PI;

    /// The two thicknesses are whole sixteenths of an inch.
    pub fn pressure_vessel(x: &[f64; 4]) -> (f64, [f64; 3]) {
        let shell = x[0] / 16.0;
        let head = x[1] / 16.0;
        let radius = x[2];
        let length = x[3];
        let material = 0.6224 * shell * radius * length + 1.7781 * head * radius * radius;
        let welding = shell * shell * (3.1661 * length + 19.84 * radius);
        let volume = PI * radius * radius * (length + 4.0 / 3.0 * radius);
        (material + welding, [0.0193 * radius - shell, 0.00954 * radius - head, 1_296_000.0 - volume])
    }

    pub fn spring(x: &[f64; 3]) -> (f64, [f64; 4]) {
        let [wire, coil, turns] = *x;
        let deflection = 1.0 - coil.powi(3) * turns / (71785.0 * wire.powi(4));
        let shear =
            (4.0 * coil - wire) * coil / (12566.0 * wire.powi(3) * (coil - wire)) + 1.0 / (5108.0 * wire * wire) - 1.0;
        let surge = 1.0 - 140.45 * wire / (coil * coil * turns);
        ((turns + 2.0) * coil * wire * wire, [deflection, shear, surge, (wire + coil) / 1.5 - 1.0])
    }

    /// The pinion has a whole number of teeth.
    #[allow(clippy::approx_constant, reason = "the published optimum is for these digits")]
    pub fn speed_reducer(x: &[f64; 7]) -> (f64, [f64; 11]) {
        let [face, module, teeth, l1, l2, d1, d2] = *x;
        let gears = 0.7854 * face * module * module * (3.3333 * teeth * teeth + 14.9334 * teeth - 43.0934);
        let shafts = 7.4777 * (d1.powi(3) + d2.powi(3)) + 0.7854 * (l1 * d1 * d1 + l2 * d2 * d2);
        let pitch = module * teeth;
        let stress = |length: f64, diameter: f64, torque: f64| {
            ((745.0 * length / pitch).powi(2) + torque).sqrt() / diameter.powi(3)
        };
        let loads = [
            27.0 / (face * module * pitch),
            397.5 / (face * pitch * pitch),
            1.93 * l1.powi(3) / (pitch * d1.powi(4)),
            1.93 * l2.powi(3) / (pitch * d2.powi(4)),
            stress(l1, d1, 16.9e6) / 110.0,
            stress(l2, d2, 157.5e6) / 85.0,
            pitch / 40.0,
            5.0 * module / face,
            face / (12.0 * module),
            (1.5 * d1 + 1.9) / l1,
            (1.1 * d2 + 1.9) / l2,
        ];
        (gears - 1.508 * face * (d1 * d1 + d2 * d2) + shafts, loads.map(|load| load - 1.0))
    }
}
