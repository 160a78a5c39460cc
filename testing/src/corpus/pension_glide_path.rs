//! Monte Carlo expected utility of a pension pot whose equity share changes with age.

#[fasi::fitness]
pub mod model {
    const PATHS: usize = 12;

    fn equity_growth(rng: &mut fasi::Rng) -> f32 {
        let crash = if rng.f32() < 0.04 { -0.3 } else { 0.0 };
        (0.055 + 0.16 * rng.normal_f32() + crash).exp()
    }

    pub fn cost(shares: &[f32], years: usize, aversion: f32, rng: &mut fasi::Rng) -> f32 {
        let stage = years.div_ceil(shares.len());
        let mut pots = [1.0f32; PATHS];
        for pot in &mut pots {
            for year in 0..years {
                let share = shares[year / stage];
                let bonds = 1.02 + (0.03 * rng.normal_f64()) as f32;
                *pot *= share * equity_growth(rng) + (1.0 - share) * bonds;
                *pot += 0.1;
            }
        }
        let power = 1.0 - aversion;
        let utility = pots.map(|pot| pot.powf(power)).iter().sum::<f32>() / PATHS as f32;
        -utility.powf(power.recip())
    }
}

case! {
    bounds: vec![0.0..=1.0; 4],
    data: { years: 22, aversion: 3.0 },
    exact: false,
    stochastic: true,
}
