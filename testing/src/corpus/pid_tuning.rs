//! Time-weighted step-response error of a saturating PID loop around a plant with dead time.

#[fasi::fitness]
pub mod model {
    const DT: f64 = 0.05;
    const DELAY: usize = 6;

    #[derive(Default)]
    struct Pid {
        kp: f64,
        ki: f64,
        kd: f64,
        integral: f64,
        last_error: Option<f64>,
    }

    impl Pid {
        const LIMIT: f64 = 3.0;

        fn update(&mut self, error: f64) -> f64 {
            let slope = self.last_error.map_or(0.0, |last| (error - last) / DT);
            self.last_error = Some(error);
            let raw = self.kp * error + self.ki * self.integral + self.kd * slope;
            let out = raw.clamp(-Self::LIMIT, Self::LIMIT);
            // Anti-windup: stop integrating while pushing against the limit.
            if out == raw || error.signum() != raw.signum() {
                self.integral += error * DT;
            }
            out
        }
    }

    pub fn cost(gains: &[f64; 3], lags: &[f64; 2], steps: usize) -> f64 {
        let &[kp, ki, kd] = gains;
        let mut pid = Pid { kp, ki, kd, ..Default::default() };
        let mut pipe = [0.0; DELAY];
        let (mut inner, mut y) = (0.0, 0.0);
        let (mut itae, mut peak) = (0.0, 0.0_f64);

        for n in 0..steps {
            let u = std::mem::replace(&mut pipe[n % DELAY], pid.update(1.0 - y));
            inner += DT * (u - inner) / lags[0];
            y += DT * (inner - y) / lags[1];
            if y > 1.8 {
                return 500.0 + (steps - n) as f64;
            }
            peak = peak.max(y);
            itae += n as f64 * DT * (1.0 - y).abs() * DT;
        }
        itae + 10.0 * (peak - 1.05).max(0.0)
    }
}

case! {
    bounds: [0.0..=8.0, 0.0..=5.0, 0.0..=2.0],
    data: { lags: &[0.4, 1.5], steps: 240 },
    exact: true,
}
