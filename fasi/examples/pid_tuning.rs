//! Tunes a PID controller for a motor with a limited drive, by simulating a step for each candidate.

use fasi::prelude::*;

#[fasi::fitness]
mod servo {
    const STEP_SECONDS: f32 = 0.002;
    const STEPS: usize = 1000;

    /// A DC motor and its load, in SI units.
    pub struct Motor {
        pub resistance: f32,
        pub inductance: f32,
        pub torque_constant: f32,
        pub inertia: f32,
        pub friction: f32,
        pub most_volts: f32,
    }

    /// Time-weighted error in turning the shaft by one radian, plus a price on overshoot and on heat.
    /// A load is applied half way through, which only the integral term can cancel.
    pub fn cost(gains: &[f32; 3], motor: &Motor) -> f32 {
        let [proportional, integral, derivative] = *gains;
        let mut angle = 0.0_f32;
        let mut speed = 0.0;
        let mut current = 0.0;
        let mut summed_error = 0.0;
        let mut cost = 0.0;
        for step in 0..STEPS {
            let error = 1.0 - angle;
            let wanted = proportional * error + integral * summed_error - derivative * speed;
            let volts = wanted.clamp(-motor.most_volts, motor.most_volts);
            if volts == wanted {
                summed_error += error * STEP_SECONDS;
            }
            let load = if step >= STEPS / 2 { 0.05 } else { 0.0 };
            let back_volts = motor.torque_constant * speed;
            current += (volts - motor.resistance * current - back_volts) * (STEP_SECONDS / motor.inductance);
            speed += (motor.torque_constant * current - motor.friction * speed - load) * (STEP_SECONDS / motor.inertia);
            angle += speed * STEP_SECONDS;
            let seconds = step as f32 * STEP_SECONDS;
            cost += (seconds * error.abs() + (-error).max(0.0) + 1e-3 * current * current) * STEP_SECONDS;
        }
        cost
    }
}

fn main() -> Result<(), fasi::Error> {
    let motor = servo::Motor {
        resistance: 2.0,
        inductance: 0.02,
        torque_constant: 0.1,
        inertia: 0.002,
        friction: 0.001,
        most_volts: 12.0,
    };
    let bounds = Bounds::new([0.0..=100.0, 0.0..=500.0, 0.0..=10.0]);
    let found = fasi::minimize(servo::cost::objective(&motor), bounds)
        .algorithm(Qpso::default())
        .population(1024)
        .iterations(500)
        .seed(1)
        .run(&Cpu::default())?;

    let gains = found.position();
    println!("Kp = {:.2}, Ki = {:.2}, Kd = {:.3}: cost {:.6}", gains[0], gains[1], gains[2], found.value());
    println!(
        "{} simulations in {:.2?}, {:.2} million a second",
        found.evaluations(),
        found.elapsed(),
        found.evaluations_per_second() / 1e6
    );
    Ok(())
}
