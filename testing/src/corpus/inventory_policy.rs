//! Simulated daily cost of a reorder-point stock policy under random demand and lead times.

#[fasi::fitness]
pub mod model {
    struct Order {
        arrives: u32,
        units: i32,
    }

    pub fn cost(policy: &[f64; 2], days: u32, holding: f64, rng: &mut fasi::Rng) -> f64 {
        let reorder_at = policy[0].round_ties_even() as i32;
        let fill_to = reorder_at + policy[1] as i32;
        let mut stock = fill_to;
        let mut pending: Option<Order> = None;
        let mut total = 0.0;

        for day in 0..days {
            if let Some(order) = &pending
                && order.arrives <= day
            {
                stock += order.units;
                pending = None;
            }
            let mut demand = rng.below(9) as i32;
            if day % 7 >= 5 && rng.f64() < 0.4 {
                demand *= 2;
            }
            stock -= demand;
            total += match stock {
                ..0 => 6.0 * stock.unsigned_abs() as f64,
                0 => 0.0,
                n => holding * n as f64,
            };
            if stock <= reorder_at && pending.is_none() {
                let lead = 1 + (rng.u32() >> 30);
                pending = Some(Order { arrives: day + lead, units: fill_to - stock });
                total += 32.0;
            }
        }
        total / days as f64
    }
}

case! {
    bounds: [0.0..=40.0, 5.0..=80.0],
    data: { days: 120, holding: 0.4 },
    exact: true,
    stochastic: true,
}
