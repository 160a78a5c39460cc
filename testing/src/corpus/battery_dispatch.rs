//! A household's daily electricity bill under an hourly battery schedule and time-of-use tariff.

#[fasi::fitness]
pub mod model {
    #[derive(Clone, Copy, PartialEq, Eq)]
    enum Mode {
        Idle,
        Charging,
        Discharging,
    }

    #[derive(Clone, Copy)]
    pub struct Battery {
        pub capacity: f32,
        pub max_power: f32,
        pub efficiency: f32,
    }

    fn tariff(hour: usize) -> f32 {
        match hour {
            0..=5 | 23 => 0.09,
            16..20 => 0.41,
            _ => 0.24,
        }
    }

    pub fn cost(plan: &[f32; 24], net_load: &[f32], battery: Battery) -> f32 {
        let initial = battery.capacity / 2.0;
        let mut stored = initial;
        let mut last = Mode::Idle;
        let mut reversals = 0;
        let mut bill = 0.0;

        for (hour, (&setpoint, &load)) in plan.iter().zip(net_load).enumerate() {
            let mode = match setpoint {
                s if s > 0.1 && stored < battery.capacity => Mode::Charging,
                s if s < -0.1 && stored > 0.0 => Mode::Discharging,
                _ => Mode::Idle,
            };
            let request = setpoint.abs() * battery.max_power;
            let grid = load
                + match mode {
                    Mode::Idle => 0.0,
                    Mode::Charging => {
                        let taken = request.min(battery.capacity - stored);
                        stored += taken;
                        taken / battery.efficiency
                    }
                    Mode::Discharging => {
                        let given = request.min(stored);
                        stored -= given;
                        -given * battery.efficiency
                    }
                };
            if mode != Mode::Idle {
                if !matches!(last, Mode::Idle) && mode != last {
                    reversals += 1;
                }
                last = mode;
            }
            bill += grid * if grid > 0.0 { tariff(hour) } else { 0.05 };
        }
        bill + 0.02 * reversals as f32 + 0.24 * (initial - stored).max(0.0)
    }
}

case! {
    bounds: vec![-1.0..=1.0; 24],
    data: { net_load: &net_load(), battery: battery() },
    exact: true,
}

fn battery() -> model::Battery {
    model::Battery { capacity: 10.0, max_power: 3.3, efficiency: 0.95 }
}

fn net_load() -> Vec<f32> {
    (0..24)
        .map(|h| {
            let solar = (3.0 - 0.5 * (h as f32 - 12.0).abs()).max(0.0);
            let demand = if (17..22).contains(&h) { 2.4 } else { 0.7 };
            demand - solar
        })
        .collect()
}
